//! The one selection that all panes share.

use std::ops::Range;
use std::sync::{Arc, Weak};

use eframe::egui::Id;

use super::code::CodeText;
use crate::finding::InstructionId;

/// A set of DXIL instructions. Each pane maps it to its own rows, nodes or spans.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    sorted: Vec<InstructionId>,
    main: Option<InstructionId>,
    /// The exact WGSL bytes, where the choice was made in the WGSL or by a validator's message.
    wgsl: Option<(Weak<CodeText>, Range<usize>)>,
    /// The pane that made the choice, which must not scroll away from under the pointer.
    origin: Option<Id>,
    revision: u64,
}

impl Selection {
    /// The first instruction is the main one, which panes scroll to.
    pub fn set(
        &mut self,
        instructions: impl IntoIterator<Item = InstructionId>,
        origin: Option<Id>,
    ) {
        let mut sorted: Vec<_> = instructions.into_iter().collect();
        let main = sorted.first().copied();
        sorted.sort_unstable();
        sorted.dedup();
        *self = Self { sorted, main, wgsl: None, origin, revision: self.revision + 1 };
    }

    pub fn clear(&mut self) {
        self.set([], None);
    }

    /// Moves it to another shader's instructions; those without a counterpart drop out.
    pub fn carry(&mut self, counterpart: impl Fn(InstructionId) -> Option<InstructionId>) {
        let before = self.main.into_iter().chain(std::mem::take(&mut self.sorted));
        self.set(before.filter_map(counterpart), None);
    }

    pub fn set_wgsl(&mut self, text: &Arc<CodeText>, span: Option<Range<usize>>) {
        self.wgsl = span.map(|span| (Arc::downgrade(text), span));
    }

    pub fn instructions(&self) -> &[InstructionId] {
        &self.sorted
    }

    pub fn main(&self) -> Option<InstructionId> {
        self.main
    }

    /// Only for the text that the bytes are of.
    pub fn wgsl(&self, text: &Arc<CodeText>) -> Option<Range<usize>> {
        let (own, span) = self.wgsl.as_ref()?;
        (own.as_ptr() == Arc::as_ptr(text)).then(|| span.clone())
    }

    pub fn came_from(&self, pane: Id) -> bool {
        self.origin == Some(pane)
    }

    /// Changes with every choice, so that panes can cache what they derive.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    pub fn touches(&self, run: &Run) -> bool {
        let first = InstructionId { function: run.function, index: run.indices.start };
        let next = self.sorted.get(self.sorted.partition_point(|&id| id < first));
        next.is_some_and(|&id| run.contains(id))
    }
}

/// Consecutive instructions of one function, such as a block.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Run {
    pub function: u32,
    pub indices: Range<u32>,
}

impl Run {
    pub fn one(id: InstructionId) -> Self {
        Self { function: id.function, indices: id.index..id.index + 1 }
    }

    pub fn contains(&self, id: InstructionId) -> bool {
        id.function == self.function && self.indices.contains(&id.index)
    }

    pub fn ids(&self) -> impl ExactSizeIterator<Item = InstructionId> + use<> {
        let function = self.function;
        self.indices.clone().map(move |index| InstructionId { function, index })
    }

    /// The last instruction alone: a block's terminator.
    pub fn last(&self) -> Self {
        Self { indices: self.indices.end.saturating_sub(1)..self.indices.end, ..*self }
    }
}
