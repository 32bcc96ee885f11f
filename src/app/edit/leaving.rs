//! Asks before changes that no file holds are dropped.

use eframe::egui::{Context, Frame, Id, Label, Modal, RichText};

use super::Which;
use crate::app::look::{Icon, icon, right_aligned};
use crate::app::model::{OpenFile, Source};

const MAX_LISTED: usize = 8;

/// What the user wants to end.
#[derive(Clone, PartialEq)]
pub enum Departure {
    Edit(Source, Which),
    File(Source),
    Window,
}

impl Departure {
    fn unsaved(&self, file: &OpenFile) -> Vec<Which> {
        let is_ended = |which: &Which| match self {
            Self::Edit(source, ended) => *source == file.source && ended == which,
            Self::File(source) => *source == file.source,
            Self::Window => true,
        };
        file.edits.unsaved().filter(is_ended).collect()
    }
}

#[derive(Default)]
pub struct Leaving {
    wanted: Option<Departure>,
    /// The edits that are being saved for it, each of which is tried once.
    tried: Option<Vec<(Source, Which)>>,
    is_asking: bool,
    has_moved: bool,
}

impl Leaving {
    pub fn want(&mut self, departure: Departure) {
        *self = Self { wanted: Some(departure), ..Self::default() };
    }

    /// Whether it goes on in the next frame, without the user or a worker.
    pub fn is_under_way(&self) -> bool {
        self.has_moved
    }

    pub fn is_asking(&self) -> bool {
        self.is_asking
    }

    /// Gives the departure once nothing would be lost by it, or the user accepts the loss.
    pub fn ui(&mut self, context: &Context, files: &mut [OpenFile]) -> Option<Departure> {
        (self.is_asking, self.has_moved) = (false, false);
        let wanted = self.wanted.as_ref()?;
        if files.iter().any(|file| file.edits.is_saving()) {
            return None;
        }
        let first = files.iter_mut().find_map(|it| Some((wanted.unsaved(it).pop()?, it)));
        let Some((which, file)) = first else { return self.wanted.take() };
        let next = (file.source.clone(), which);
        if let Some(tried) = self.tried.as_mut().filter(|tried| !tried.contains(&next)) {
            file.edits.save(&next.1);
            tried.push(next);
            self.has_moved = true;
            return None;
        }
        self.is_asking = true;
        let modal = Modal::new(Id::unique("unsaved")).show(context, |ui| {
            Frame::new().inner_margin(12).show(ui, |ui| question(ui, wanted, files)).inner
        });
        match modal.inner.or(modal.should_close().then_some(Answer::Cancel))? {
            Answer::Save => self.tried = Some(Vec::new()),
            Answer::Discard => return self.wanted.take(),
            Answer::Cancel => self.wanted = None,
        }
        (self.is_asking, self.has_moved) = (false, true);
        None
    }
}

#[derive(Clone, Copy)]
enum Answer {
    Save,
    Discard,
    Cancel,
}

fn question(ui: &mut eframe::egui::Ui, wanted: &Departure, files: &[OpenFile]) -> Option<Answer> {
    ui.set_width(440.0);
    ui.spacing_mut().item_spacing.y = 8.0;
    ui.heading("Save the changes?");
    let mut names = Vec::new();
    for file in files {
        for which in wanted.unsaved(file) {
            let drafts = file.edits.drafts(&which).iter().filter(|draft| draft.is_unsaved());
            names.extend(drafts.map(|draft| (draft.name(), file.source.name())));
        }
    }
    for (name, owner) in names.iter().take(MAX_LISTED) {
        ui.horizontal(|ui| {
            ui.add(Label::new(RichText::new(name).strong()).truncate());
            if name != owner {
                ui.add(Label::new(RichText::new(format!("of {owner}")).weak()).truncate());
            }
        });
    }
    if names.len() > MAX_LISTED {
        ui.weak(format!("and {} more", names.len() - MAX_LISTED));
    }
    for failure in files.iter().filter_map(|file| file.edits.saver.failure.as_ref()) {
        ui.horizontal_top(|ui| {
            icon(ui, Icon::Error);
            ui.add(Label::new(failure).wrap());
        });
    }
    let buttons = |ui: &mut eframe::egui::Ui| {
        let all = [
            ("Save changes", Answer::Save),
            ("Cancel", Answer::Cancel),
            ("Discard changes", Answer::Discard),
        ];
        all.map(|(text, answer)| ui.button(text).clicked().then_some(answer))
    };
    ui.horizontal(|ui| right_aligned(ui, buttons)).inner.into_iter().flatten().next()
}
