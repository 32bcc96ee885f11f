//! Who wrote a texel, an element, or what a load has read.

use eframe::egui::{Button, FontId, Label, RichText, ScrollArea, Ui, vec2};

use super::live::{Effort, Live};
use super::session::Session;
use super::strip;
use super::work::{Bound, Stages};
use crate::app::job::{Same, Workers};
use crate::app::look::{Icon, Palette, counted, icon_button, list_row};
use crate::app::stepping::spelling::{Digits, Spelled, paint_numbers};
use crate::interp::{History, Inquiry, Invocation, Moment, Place, Write};
use crate::run::Schema;

const ROW_HEIGHT: f32 = 18.0;
const SHOWN_ROWS: f32 = 2.5;

pub struct Writers {
    inquiry: Inquiry,
    /// The record that was picked, with its name.
    record: Option<(usize, String)>,
    history: Live<(Same<Bound>, Inquiry), History>,
    /// Whether the stepper has been sent to the latest write.
    is_followed: bool,
}

impl Writers {
    pub fn of_record(schema: &Schema, record: usize) -> Self {
        let start = (record * schema.stride) as u64;
        let buffer = Some((schema.buffer, schema.array_index));
        let place = Place { buffer, bytes: start..start + schema.stride as u64 };
        let name = format!("{}{}", schema.name, schema.record_name(record));
        Self::new(Inquiry::Place(place), Some((record, name)))
    }

    pub fn of_load(invocation: Invocation, step: usize) -> Self {
        Self::new(Inquiry::Load(invocation, step), None)
    }

    fn new(inquiry: Inquiry, record: Option<(usize, String)>) -> Self {
        Self { inquiry, record, history: Live::default(), is_followed: false }
    }

    pub fn record_in(&self, schema: &Schema) -> Option<usize> {
        let Inquiry::Place(place) = &self.inquiry else { return None };
        let is_its = place.buffer == Some((schema.buffer, schema.array_index));
        self.record.as_ref().filter(|_| is_its).map(|it| it.0)
    }

    pub fn effort(&mut self) -> &mut Effort {
        &mut self.history.effort
    }

    /// Gives the latest write once, when it is known.
    pub fn update(&mut self, workers: &Workers, bound: &Same<Bound>) -> Option<Moment> {
        let key = (bound.clone(), self.inquiry.clone());
        self.history.want_run(workers, &key, |(bound, it), settings| bound.0.history(it, settings));
        let latest = self.history.value()?.writes.front().map(|it| it.moment);
        latest.filter(|_| !std::mem::replace(&mut self.is_followed, true))
    }

    fn heading(&self, history: &History) -> String {
        let place = match (&self.record, &history.load) {
            (Some((_, name)), _) => name.clone(),
            (_, Some((load, name))) => format!("{name} before {} read it", load.invocation),
            _ => return "This lane has read no groupshared memory or writable resource yet".into(),
        };
        match history.count as usize {
            0 => format!("Nothing wrote {place}"),
            1 => format!("1 write to {place}"),
            count if count > history.writes.len() => {
                format!("The last {} of {count} writes to {place}", history.writes.len())
            }
            count => format!("{} to {place}, the latest first", counted(count, "write")),
        }
    }
}

fn describe(stages: &Stages, Write { moment, value }: &Write) -> String {
    let value = Spelled::new(value.iter().copied().map(Some), Digits::Few).text;
    let deed = if value.is_empty() { "updated it".to_owned() } else { format!("stored {value}") };
    let shader = stages.0.iter().find(|(_, entry)| entry.stage() == moment.stage);
    let line = shader.and_then(|(shader, _)| {
        let lines = &shader.0.document.debug_info().lines;
        Some(format!(" at {}", lines.name(lines.locations(moment.instruction).next()?)?))
    });
    format!("{} {deed}{}", moment.invocation, line.unwrap_or_default())
}

/// Takes no room until the user has asked.
pub fn show(ui: &mut Ui, session: &mut Session) {
    let Some(writers) = &session.writers else { return };
    let history = writers.history.value().cloned();
    let heading = match writers.history.latest() {
        None => "Looking for the writes…".to_owned(),
        Some(Err(reason)) => reason,
        Some(Ok(history)) => writers.heading(history),
    };
    let mut chosen = None;
    let is_closed = strip(ui, |ui| {
        let is_closed = icon_button(ui, Icon::Close, "Close the writes", None).clicked();
        if let Some((load, _)) = history.as_ref().and_then(|it| it.load.as_ref())
            && ui.add(Button::new(RichText::new("Back to the load").small())).clicked()
        {
            chosen = Some(*load);
        }
        ui.add(Label::new(RichText::new(heading).small()).truncate());
        is_closed
    });
    if let Some(history) = history.filter(|it| !it.writes.is_empty()) {
        let area = ScrollArea::vertical().id_salt("writers").min_scrolled_height(0.0);
        let area = area.max_height(SHOWN_ROWS * ROW_HEIGHT);
        area.show_rows(ui, ROW_HEIGHT, history.writes.len(), |ui, visible| {
            for write in history.writes.range(visible) {
                let text = describe(&session.stages, write);
                let is_picked = session.picked == Some(write.moment.invocation);
                let response = list_row(ui, ROW_HEIGHT, is_picked, &text);
                let rect = response.rect.shrink2(vec2(8.0, 0.0));
                paint_numbers(ui, rect, &text, FontId::monospace(12.0), Palette::of(ui).text);
                chosen = chosen.or(response.on_hover_text(text).clicked().then_some(write.moment));
            }
        });
    }
    ui.painter().hline(ui.max_rect().x_range(), ui.cursor().top(), (1.0, Palette::of(ui).border));
    chosen.into_iter().for_each(|moment| session.go_to(moment));
    session.writers.take_if(|_| is_closed);
}
