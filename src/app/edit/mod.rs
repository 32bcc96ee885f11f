//! Editing a shader's HLSL or its WGSL. The edits belong to the open file, so they outlast any pane.
//!
//! A `draft` is one text. An `hlsl` edit has them compiled, and a `wgsl` edit has its one validated.
//! The `panel` shows either in a pane, `save` writes them, and `leaving` asks before any is dropped.

mod arguments;
mod compile;
mod compiler;
mod delayed;
mod draft;
mod encoding;
mod hlsl;
mod leaving;
mod panel;
mod problem;
mod save;
mod sources;
mod tree;
mod wgsl;

use std::path::PathBuf;
use std::sync::Arc;

use super::chrome::status::Message;
use super::code::CodeText;
use super::dialog::FileRequest;
use super::job::{Task, Workers};
use super::look::Icon;
use super::model::{Output, Shader, Source};
use crate::document::Entry;
use crate::files::{Choices, Projects};
use draft::Draft;
use save::Saver;

pub use compiler::dxc_field;
pub use hlsl::{Basis, HlslEdit};
pub use leaving::{Departure, Leaving};
pub use panel::edit_button;
pub use sources::Sources;
pub use wgsl::WgslEdit;

/// One of a file's edits.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Which {
    Hlsl,
    /// By the name of its entry point.
    Wgsl(String),
}

/// What an edit needs to know of its file.
#[derive(Clone, Copy)]
pub struct Surroundings<'a> {
    pub workers: &'a Workers,
    pub source: &'a Source,
    /// As it was last read.
    pub original: Option<&'a Arc<Shader>>,
    pub choices: &'a Choices,
    pub projects: &'a Projects,
}

/// What the window is to do for an edit.
#[derive(Default)]
pub struct Requests {
    pub file: Option<FileRequest>,
    pub message: Option<Message>,
    pub shows_preview: bool,
    /// The user wants to stop, and has yet to be asked about what is unsaved.
    pub end: Option<Which>,
    pub dxc: Option<Option<PathBuf>>,
}

#[derive(Default)]
pub struct Edits {
    pub hlsl: Option<HlslEdit>,
    wgsl: Vec<WgslEdit>,
    wanted: Option<(Basis, Option<(String, usize)>)>,
    starting: Option<Task<Result<HlslEdit, String>>>,
    saver: Saver,
    /// The one whose editor had the keys when it was last drawn.
    pub in_focus: Option<Which>,
    /// Whether they went to its text, and not to a field.
    pub is_typed_in: bool,
    pub requests: Requests,
}

impl Edits {
    pub fn is_active(&self) -> bool {
        self.hlsl.is_some() || !self.wgsl.is_empty()
    }

    /// `view` is the file and the line that the user is looking at.
    pub fn start_hlsl(&mut self, basis: Basis, view: Option<(String, usize)>) {
        if self.hlsl.is_none() && self.starting.is_none() {
            self.wanted = Some((basis, view));
        }
    }

    pub fn start_wgsl(&mut self, output: &Arc<Output>, top_line: usize) {
        if self.wgsl(output.entry()).is_none() {
            self.wgsl.push(WgslEdit::new(output, top_line));
            self.requests.shows_preview = true;
        }
    }

    pub fn wgsl(&self, entry: &Entry) -> Option<&WgslEdit> {
        self.wgsl.iter().find(|edit| edit.entry == entry.name())
    }

    pub fn wgsl_mut(&mut self, entry: &Entry) -> Option<&mut WgslEdit> {
        self.wgsl.iter_mut().find(|edit| edit.entry == entry.name())
    }

    /// The last edited WGSL that was valid, which runs in place of the translation.
    pub fn tuned(&self, entry: &Entry) -> Option<&Arc<CodeText>> {
        self.wgsl(entry)?.last_valid()
    }

    /// Whether its edited WGSL has an error, so that what ran is an earlier text.
    pub fn has_invalid_wgsl(&self, entry: &Entry) -> bool {
        self.wgsl(entry).is_some_and(|it| !it.problems.is_empty())
    }

    /// The last edited HLSL that compiled, which shows in place of the file's shader.
    pub fn compiled(&self) -> Option<&Arc<Shader>> {
        Some(&self.hlsl.as_ref()?.last_good()?.shader)
    }

    fn all(&self) -> impl Iterator<Item = Which> {
        let wgsl = self.wgsl.iter().map(|edit| Which::Wgsl(edit.entry.clone()));
        self.hlsl.iter().map(|_| Which::Hlsl).chain(wgsl)
    }

    fn drafts(&self, which: &Which) -> &[Draft] {
        let found = match which {
            Which::Hlsl => self.hlsl.as_ref().map(|edit| &edit.drafts[..]),
            Which::Wgsl(entry) => {
                let edit = self.wgsl.iter().find(|edit| edit.entry == *entry);
                edit.map(|edit| std::slice::from_ref(&edit.draft))
            }
        };
        found.unwrap_or_default()
    }

    fn draft_mut(&mut self, which: &Which, index: usize) -> Option<&mut Draft> {
        match which {
            Which::Hlsl => self.hlsl.as_mut()?.drafts.get_mut(index),
            Which::Wgsl(entry) => {
                self.wgsl.iter_mut().find(|edit| edit.entry == *entry).map(|edit| &mut edit.draft)
            }
        }
    }

    /// The draft on show.
    fn shown(&self, which: &Which) -> usize {
        self.hlsl.as_ref().filter(|_| *which == Which::Hlsl).map_or(0, |edit| edit.shown)
    }

    /// The edits with changes that no file holds.
    pub fn unsaved(&self) -> impl Iterator<Item = Which> {
        self.all().filter(|which| self.drafts(which).iter().any(Draft::is_unsaved))
    }

    /// Drops it unasked.
    pub fn end(&mut self, which: &Which) {
        self.hlsl.take_if(|_| *which == Which::Hlsl);
        self.wgsl.retain(|edit| !matches!(which, Which::Wgsl(entry) if *entry == edit.entry));
        self.saver.forget(which);
    }

    /// Starts whatever is to be compiled, validated or written, and takes what has been.
    pub fn update(&mut self, around: Surroundings) {
        if let Some((basis, view)) = self.wanted.take() {
            let (source, original) = (around.source.clone(), around.original.cloned());
            let choices = around.choices.clone();
            let start = move || HlslEdit::new(basis, &source, original, &choices, view);
            self.starting = Some(around.workers.spawn(start));
        }
        match Task::take_finished(&mut self.starting).map(|it| it.map_err(|it| it.to_string())?) {
            Some(Ok(edit)) => {
                self.requests.shows_preview = true;
                self.hlsl = Some(edit);
            }
            Some(Err(cause)) => {
                let text = format!("Cannot edit {}: {cause}", around.source.name());
                self.requests.message = Some(Message { icon: Icon::Error, text });
            }
            None => {}
        }
        self.hlsl.iter_mut().for_each(|edit| edit.update(around));
        self.wgsl.iter_mut().for_each(|edit| edit.update(around.workers));
        self.update_saving(around);
    }
}
