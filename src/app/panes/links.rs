//! The spans of a pane's text that the selection stands for.

use std::ops::Range;

use super::{Change, Scene};
use crate::app::job::Task;
use crate::finding::InstructionId;

/// A search through more instructions than this leaves the window's thread.
const MAX_AT_ONCE: usize = 1000;

/// Sorted and disjoint. In a large shader they follow the selection a frame late.
#[derive(Default)]
pub struct Links {
    spans: Vec<Range<usize>>,
    task: Option<Task<Vec<Range<usize>>>>,
}

impl Links {
    /// `search` gets the selected instructions, and goes through `size` instructions or their code.
    pub fn find(
        &mut self,
        scene: &Scene,
        change: Change,
        size: usize,
        search: impl FnOnce(&[InstructionId]) -> Vec<Range<usize>> + Send + 'static,
    ) {
        let selected = scene.selection.instructions();
        if selected.is_empty() {
            return self.set(Vec::new());
        }
        if size <= MAX_AT_ONCE {
            return self.set(search(selected));
        }
        if change == Change::Data {
            self.spans.clear();
        }
        let selected = selected.to_vec();
        self.task = Some(scene.workers.spawn(move || merged(search(&selected))));
    }

    pub fn set(&mut self, spans: Vec<Range<usize>>) {
        *self = Self { spans: merged(spans), task: None };
    }

    /// Call it at the start of each frame.
    pub fn update(&mut self) {
        if let Some(result) = Task::take_finished(&mut self.task) {
            self.spans = result.unwrap_or_default();
        }
    }

    /// Those of the selection before, until [`Self::is_current`].
    pub fn spans(&self) -> &[Range<usize>] {
        &self.spans
    }

    pub fn is_current(&self) -> bool {
        self.task.is_none()
    }
}

/// Sorts spans, and joins those that overlap.
pub fn merged(mut spans: Vec<Range<usize>>) -> Vec<Range<usize>> {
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
