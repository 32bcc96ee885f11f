//! The panes in the middle of the window. A new kind of pane implements [`Pane`], and gets a row
//! in `kinds`.

mod annotations;
mod arrangement;
mod cost;
mod decompiled;
mod diff;
mod dxil;
mod edited;
mod findings;
mod flow;
mod frame;
mod graph;
mod hlsl;
pub mod kinds;
mod layouts;
mod lines;
mod links;
mod matrix;
mod navigation;
mod passes;
mod pickers;
mod saved;
mod slots;
mod target;
mod tiles;
mod tooltip;
mod variant;
mod wgsl;

use std::ops::Range;
use std::sync::Arc;

use super::code::{CodeText, Mark};
use super::job::Same;
use super::model::Notice;

pub use super::pane::{Contents, Pane, Scene, TargetChoice};
pub use arrangement::Panes;
pub use layouts::{Layout, WIDE};
pub use saved::SavedPanes;
pub use target::{target_hint, target_title};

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
