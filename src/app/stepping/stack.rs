//! The inlined calls that a lane is in, and the ends of lines at each depth of them.

use super::path::{Path, Turn};
use crate::dxil::debug::Stack;

impl Path {
    /// `None` for an instruction without a line.
    fn own_stack(&self, turn: Turn) -> Option<Stack> {
        let stack = self.shader().document.debug_info().lines.stack(self.instruction(turn));
        stack.iter().any(|frame| frame.location.is_some()).then_some(stack)
    }

    /// That of the nearest instruction that has a line.
    pub fn stack(&self, turn: Turn) -> Stack {
        let nearest = (0..=turn).rev().chain(turn + 1..self.len());
        let mut nearest = nearest.take_while(|_| self.has_lines());
        nearest.find_map(|turn| self.own_stack(turn)).unwrap_or_default()
    }

    pub fn has_lines(&self) -> bool {
        self.shader().document.debug_info().lines.placed().next().is_some()
    }

    /// Whether a turn is the last of its line, in the innermost function.
    pub fn ends_line(&self, turn: Turn) -> bool {
        self.own_stack(turn).is_some_and(|stack| self.leaves(turn, &stack, stack.len() - 1))
    }

    /// If a turn is the last of a line in one of the calls of `within`, the depth of that call.
    /// Deeper calls count as part of the line that makes them.
    pub fn ends_line_within(&self, turn: Turn, within: &Stack) -> Option<usize> {
        let stack = self.own_stack(turn)?;
        let shared = stack.iter().zip(within).take_while(|(a, b)| a.call == b.call).count();
        let depth = shared.saturating_sub(1);
        self.leaves(turn, &stack, depth).then_some(depth)
    }

    /// Whether the next instruction that has a line is of another one at this depth, or starts a
    /// loop of this depth again.
    fn leaves(&self, turn: Turn, stack: &Stack, depth: usize) -> bool {
        let line = |stack: &Stack| stack.get(depth).map(|frame| (frame.call, frame.location));
        let next = (turn + 1..self.len()).find_map(|it| Some((it, self.own_stack(it)?)));
        next.is_none_or(|(next, after)| {
            line(&after) != line(stack)
                || stack.len() == depth + 1 && self.instruction(next) <= self.instruction(turn)
        })
    }
}
