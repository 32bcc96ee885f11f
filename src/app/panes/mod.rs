//! The panes in the middle of the window. A new kind of pane implements [`Pane`].

mod dxil;
mod flow;
mod graph;
mod row;
mod tooltip;
mod wgsl;

use std::ops::Range;
use std::sync::Arc;

use eframe::egui::{Id, Ui};

use super::code::{CodeText, Mark};
use super::command::Command;
use super::job::{Same, Workers};
use super::model::{Build, Notice, Shader};
use super::selection::Selection;
use crate::document::Entry;

pub use row::PaneRow;

/// What a pane draws from.
pub struct Scene<'a> {
    pub workers: &'a Workers,
    pub shader: &'a Arc<Shader>,
    pub entry: Option<&'a Entry>,
    pub build: &'a Build,
    pub selection: &'a mut Selection,
    /// The pane being drawn.
    pub pane: Id,
    /// Whether the keyboard goes to it.
    pub has_keys: bool,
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

/// Sorts spans, and joins those that overlap.
fn merged(mut spans: Vec<Range<usize>>) -> Vec<Range<usize>> {
    spans.sort_unstable_by_key(|span| span.start);
    spans.dedup_by(|next, kept| {
        let overlaps = next.start <= kept.end;
        if overlaps {
            kept.end = kept.end.max(next.end);
        }
        overlaps
    });
    spans
}
