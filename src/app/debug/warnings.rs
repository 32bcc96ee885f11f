//! What the interpreter flags in a run, whichever engine the preview is from.

use std::sync::Arc;

use eframe::egui::{Button, Label, RichText, ScrollArea, Ui};

use super::session::Session;
use super::{STRIP_HEIGHT, strip};
use crate::app::look::{Icon, Palette, counted, icon};

const SHOWN_ROWS: f32 = 2.5;

/// Takes no room if there is nothing to say.
pub fn show(ui: &mut Ui, session: &mut Session) {
    let warnings = match session.warnings() {
        None => return,
        Some(Err(reason)) => return note(ui, &format!("Not checked for races. {reason}")),
        Some(Ok(warnings)) => Arc::clone(warnings),
    };
    warnings.notes.iter().for_each(|text| note(ui, text));
    if warnings.list.is_empty() {
        return;
    }
    let area = ScrollArea::vertical().id_salt("warnings").min_scrolled_height(0.0);
    let area = area.max_height(SHOWN_ROWS * STRIP_HEIGHT);
    area.show_rows(ui, STRIP_HEIGHT, warnings.list.len(), |ui, visible| {
        for (report, flagged) in &warnings.list[visible] {
            let finding = &report.finding;
            strip(ui, |ui| {
                icon(ui, finding.severity().into());
                let count = format!("{} {}", flagged.threads, finding.code.name());
                let hint =
                    format!("In {}. Pick the first", counted(flagged.threads as usize, "thread"));
                let buttons = [
                    (flagged.first, &*count, &*hint),
                    (flagged.other, "Other access", "Pick the thread that it races with"),
                ];
                for (moment, text, hint) in buttons {
                    if let Some(moment) = moment
                        && ui
                            .add(Button::new(RichText::new(text).small()))
                            .on_hover_text(hint)
                            .clicked()
                    {
                        session.go_to(moment);
                    }
                }
                ui.add(Label::new(RichText::new(&finding.message).small()).truncate());
            });
        }
    });
    ui.painter().hline(ui.max_rect().x_range(), ui.cursor().top(), (1.0, Palette::of(ui).border));
}

fn note(ui: &mut Ui, text: &str) {
    strip(ui, |ui| {
        icon(ui, Icon::Note);
        ui.add(Label::new(RichText::new(text).small()).truncate());
    });
}
