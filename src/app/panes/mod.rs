//! The panes in the middle of the window. A new kind of pane implements [`Pane`], and gets a row
//! in `kinds`.

mod annotations;
mod arrangement;
mod diff;
mod dxil;
mod findings;
mod flow;
mod graph;
mod hlsl;
pub mod kinds;
mod lines;
mod links;
mod matrix;
mod passes;
mod pickers;
mod row;
mod target;
mod tooltip;
mod wgsl;

use std::ops::Range;
use std::sync::Arc;

use eframe::egui::{Id, Ui};

use super::code::{CodeText, Mark};
use super::command::Command;
use super::debug::step::Stepping;
use super::dialog::FileRequest;
use super::job::{Same, Workers};
use super::model::{Build, Notice, Peer, Preset, Shader, Source, Subject, TargetText};
use super::selection::Selection;
use crate::document::Entry;
use crate::gpu::Gpu;
use crate::profile::{Features, Options};

pub use arrangement::{Panes, SavedPane};
pub use target::TargetChoice;

/// What a pane draws from.
pub struct Scene<'a> {
    pub workers: &'a Workers,
    pub gpu: &'a Arc<Gpu>,
    /// The adapter's features, once they are known.
    pub adapter: Option<Features>,
    pub source: &'a Source,
    pub shader: &'a Arc<Shader>,
    pub entry: Option<&'a Entry>,
    /// The toolbar's, with what the user said of this file's resources.
    pub options: &'a Options,
    pub build: &'a Build,
    /// The other stage, for a linked vertex or pixel shader.
    pub partner: Option<&'a Peer>,
    /// The open files that have been read, this one among them.
    pub peers: &'a [Peer],
    pub selection: &'a mut Selection,
    pub stepping: &'a mut Stepping,
    /// The pane being drawn.
    pub pane: Id,
    /// Whether the keyboard goes to it.
    pub has_keys: bool,
}

impl Scene<'_> {
    /// The entry point on show under `profile` or, without one, under the toolbar's.
    fn subject(&self, profile: Option<Preset>) -> Option<Subject> {
        let options = match profile {
            Some(preset) => preset.options(self.options, self.adapter)?,
            None => self.options.clone(),
        };
        Some(Subject::new(self.shader, self.entry?, options, self.partner))
    }
}

/// The text that a pane copies and exports.
pub struct Contents {
    pub code: Arc<CodeText>,
    pub extension: &'static str,
}

pub trait Pane {
    fn title(&self) -> &'static str;

    /// Controls beside the title.
    fn header(&mut self, ui: &mut Ui, scene: &Scene);

    fn ui(&mut self, ui: &mut Ui, scene: &mut Scene);

    /// Whether the pane acted on it.
    fn command(&mut self, command: Command) -> bool;

    fn contents(&self, scene: &Scene) -> Option<Contents>;

    /// A pane that has nothing to say about a shader takes no room.
    fn applies(&self, _: &Scene) -> bool {
        true
    }

    /// Whether its [header](Self::header) shows the title.
    fn draws_title(&self) -> bool {
        false
    }

    /// The dock gives its body no more than this.
    fn needed_height(&self, _: &Scene) -> Option<f32> {
        None
    }

    /// What its contents were written from, where an export may be a binary.
    fn target_text(&self) -> Option<Arc<TargetText>> {
        None
    }

    /// Takes the user's wish for another target pane.
    fn wanted_target(&mut self) -> Option<TargetChoice> {
        None
    }

    /// Takes the user's wish for a file dialog.
    fn wanted_file(&mut self) -> Option<FileRequest> {
        None
    }

    /// Its choices, for the settings file.
    fn state(&self) -> String {
        String::new()
    }

    /// `state` comes from a file, so it may be any text.
    fn restore(&mut self, _state: &str) {}
}

/// Tells a pane when what it derived from its data and the selection is out of date.
struct Follower<T>(Option<(Same<T>, u64)>);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Change {
    Data,
    /// The selection was made in this pane.
    Own,
    Other,
}

impl<T> Default for Follower<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T> Follower<T> {
    fn change(&mut self, data: &Arc<T>, scene: &Scene) -> Option<Change> {
        let revision = scene.selection.revision();
        match self.0.replace((Same(Arc::clone(data)), revision)) {
            Some((Same(before), seen)) if Arc::ptr_eq(&before, data) => {
                (seen != revision).then(|| {
                    if scene.selection.came_from(scene.pane) { Change::Own } else { Change::Other }
                })
            }
            _ => Some(Change::Data),
        }
    }
}

/// A pane's gutter marks, made again when its text or the findings change.
#[derive(Default)]
struct Marks {
    key: Option<(Same<CodeText>, Same<Vec<Notice>>)>,
    marks: Vec<Mark>,
}

impl Marks {
    fn get(
        &mut self,
        code: &Arc<CodeText>,
        notices: &Arc<Vec<Notice>>,
        place: impl Fn(&Notice) -> Option<Range<usize>>,
    ) -> &[Mark] {
        let key = Some((Same(Arc::clone(code)), Same(Arc::clone(notices))));
        if self.key != key {
            let mark = |notice: &Notice| {
                let line = code.line_of(place(notice)?.start);
                Some(Mark { line, icon: notice.severity.into(), text: notice.text() })
            };
            (self.key, self.marks) = (key, notices.iter().filter_map(mark).collect());
            self.marks.sort_by_key(|mark| mark.line);
        }
        &self.marks
    }
}
