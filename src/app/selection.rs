//! The one selection that all panes share, with where it has been and the slice made from it.

use std::ops::Range;
use std::sync::{Arc, Weak};

use eframe::egui::Id;

use super::code::CodeText;
use super::history::{History, Spot};
use super::job::Same;
use super::look::counted;
use super::markup::Request;
use super::model::{Direction, Shader};
use crate::finding::InstructionId;

/// A set of DXIL instructions. Each pane maps it to its own rows, nodes or spans.
#[derive(Default)]
pub struct Selection {
    sorted: Vec<InstructionId>,
    main: Option<InstructionId>,
    /// The exact WGSL bytes, where the choice was made in the WGSL or by a validator's message.
    wgsl: Option<(Weak<CodeText>, Range<usize>)>,
    /// The pane that made the choice, which must not scroll away from under the pointer.
    origin: Option<Id>,
    revision: u64,
    pub history: History,
    /// Where the user has gone back or forward to, until its pane has put the caret there.
    pub returning: Option<Spot>,
    /// That pane, until it has been brought to the front.
    pub wanted_pane: Option<Id>,
    /// It stays while the user selects other things.
    pub slice: Option<Slice>,
    /// What the user wants to name, until the window has asked.
    pub to_mark: Option<Request>,
}

pub struct Slice {
    /// Sorted.
    pub roots: Same<Vec<InstructionId>>,
    pub direction: Direction,
    /// Sorted; `None` while they are being found.
    pub instructions: Option<Arc<Vec<InstructionId>>>,
}

impl Slice {
    pub fn summary(&self, shader: &Shader) -> String {
        let roots = match self.roots.0[..] {
            [id] => shader.instruction_name(id).to_owned(),
            ref ids => counted(ids.len(), "instruction"),
        };
        let others =
            self.instructions.as_ref().map(|all| all.len().saturating_sub(self.roots.0.len()));
        let others = others.map_or("…".to_owned(), |count| counted(count, "other"));
        match self.direction {
            Direction::Backward => format!("Slice of {roots}, fed by {others} (Escape ends it)"),
            Direction::Forward => format!("Slice of {roots}, feeding {others} (Escape ends it)"),
        }
    }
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
        (self.sorted, self.main, self.origin) = (sorted, main, origin);
        (self.wgsl, self.returning, self.revision) = (None, None, self.revision + 1);
    }

    pub fn clear(&mut self) {
        self.set([], None);
        self.slice = None;
    }

    /// Without roots, it ends the slice.
    pub fn set_slice(&mut self, mut roots: Vec<InstructionId>, direction: Direction) {
        roots.sort_unstable();
        roots.dedup();
        let slice = Slice { roots: Same(Arc::new(roots)), direction, instructions: None };
        self.slice = Some(slice).filter(|slice| !slice.roots.0.is_empty());
    }

    /// Whether there was a place to go back to.
    pub fn go_back(&mut self) -> bool {
        self.history.back().map(|spot| self.return_to(spot)).is_some()
    }

    pub fn go_forward(&mut self) {
        self.history.forward().into_iter().for_each(|spot| self.return_to(spot));
    }

    fn return_to(&mut self, spot: Spot) {
        self.set(spot.main, None);
        (self.returning, self.wanted_pane) = (Some(spot), Some(spot.pane));
    }

    /// Moves it to another shader's instructions; those without a counterpart drop out.
    pub fn carry(&mut self, counterpart: impl Fn(InstructionId) -> Option<InstructionId>) {
        let before = self.main.into_iter().chain(std::mem::take(&mut self.sorted));
        self.set(before.filter_map(&counterpart), None);
        self.history.carry(&counterpart);
        if let Some(Slice { roots, direction, .. }) = self.slice.take() {
            self.set_slice(roots.0.iter().copied().filter_map(counterpart).collect(), direction);
        }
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
