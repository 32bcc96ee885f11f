//! Each pass's effect on the IR, as a diff.

use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use similar::udiff::UnifiedHunkHeader;
use similar::{Algorithm, DiffOp, DiffTag};

use crate::app::code::{Changes, CodeText, Language};
use crate::document::Trace;
use crate::finding::InstructionId;
use crate::ir::Origin;

/// After this, a diff stays right but stops being the shortest.
const PATIENCE: Duration = Duration::from_millis(250);
const CONTEXT_LINES: usize = 3;

pub struct Passes {
    pub trace: Trace,
    /// One for each step; `None` where the IR was too large to keep.
    pub effects: Vec<Option<Effect>>,
}

pub struct Effect {
    pub added: usize,
    pub removed: usize,
    edits: Vec<DiffOp>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Side {
    #[default]
    Diff,
    Before,
    After,
}

pub struct PassText {
    pub passes: Arc<Passes>,
    pub code: Arc<CodeText>,
    /// The lines that start a stretch of the diff.
    pub headings: Vec<usize>,
    /// One for each line.
    origins: Vec<Origin>,
}

impl Passes {
    pub fn new(trace: Trace) -> Self {
        let effect = |step| {
            let [before, after] = sides(&trace, step)?.map(|side| Vec::from_iter(side.0.lines()));
            let deadline = Some(Instant::now() + PATIENCE);
            let edits = similar::capture_diff_slices_deadline(
                Algorithm::Patience,
                &before,
                &after,
                deadline,
            );
            let changes = || edits.iter().filter(|edit| edit.tag() != DiffTag::Equal);
            let added = changes().map(|edit| edit.new_range().len()).sum();
            let removed = changes().map(|edit| edit.old_range().len()).sum();
            Some(Effect { added, removed, edits })
        };
        Self { effects: (0..trace.steps.len()).map(effect).collect(), trace }
    }

    pub fn has_changed(&self, step: usize) -> bool {
        matches!(self.effects.get(step), Some(Some(effect)) if effect.added + effect.removed > 0)
    }
}

/// The text before and after a step, with the origin of each line.
fn sides(trace: &Trace, step: usize) -> Option<[(&str, &[Origin]); 2]> {
    let after = |step: usize| {
        let snapshot = trace.steps.get(step)?.after.as_ref()?;
        Some((snapshot.text.as_str(), snapshot.origins.as_slice()))
    };
    Some([step.checked_sub(1).map_or(Some(Default::default()), after)?, after(step)?])
}

/// A diff being written. Of each pair, the first is of the IR before the pass.
#[derive(Default)]
struct Patch<'a> {
    sides: [(Vec<&'a str>, &'a [Origin]); 2],
    text: String,
    changes: Changes,
    origins: Vec<Origin>,
    headings: Vec<usize>,
}

impl Patch<'_> {
    fn heading(&mut self, stretch: &[DiffOp]) {
        self.text += &format!("{}\n", UnifiedHunkHeader::new(stretch));
        self.headings.push(self.origins.len());
        self.changes.numbers.push(None);
        self.origins.push(Origin::NONE);
    }

    fn edit(&mut self, edit: &DiffOp, shown: Side) {
        let (tag, old, new) = edit.as_tag_tuple();
        let is_same = tag == DiffTag::Equal;
        if shown == Side::Before || shown == Side::Diff && !is_same {
            self.lines(if is_same { ' ' } else { '-' }, 0, &old, &new);
        }
        if shown != Side::Before {
            self.lines(if is_same { ' ' } else { '+' }, 1, &new, &old);
        }
    }

    fn lines(&mut self, sign: char, side: usize, own: &Range<usize>, other: &Range<usize>) {
        let (lines, origins) = &self.sides[side];
        for (place, line) in own.clone().enumerate() {
            self.text.push(sign);
            if sign != ' ' && own.len() == other.len() {
                let changed = differing(lines[line], self.sides[1 - side].0[other.start + place]);
                let start = self.text.len();
                self.changes.words.push(start + changed.start..start + changed.end);
            }
            self.text.extend([lines[line], "\n"]);
            self.changes.numbers.push(Some(line + 1));
            self.origins.push(origins.get(line).copied().unwrap_or_default());
        }
    }
}

impl PassText {
    pub fn new(passes: Arc<Passes>, step: usize, shown: Side) -> Self {
        let mut patch = Patch::default();
        if let Some(sides) = sides(&passes.trace, step)
            && let Some(Some(Effect { edits, .. })) = passes.effects.get(step)
        {
            patch.sides = sides.map(|(text, origins)| (text.lines().collect(), origins));
            if shown == Side::Diff {
                for stretch in similar::group_diff_ops(edits.clone(), CONTEXT_LINES) {
                    patch.heading(&stretch);
                    stretch.iter().for_each(|edit| patch.edit(edit, shown));
                }
            } else {
                edits.iter().for_each(|edit| patch.edit(edit, shown));
            }
        }
        let Patch { text, changes, origins, headings, .. } = patch;
        let code = Arc::new(CodeText::new(text, Language::Llvm).with_changes(changes));
        Self { passes, code, headings, origins }
    }

    /// The main instruction of the first line comes first.
    pub fn instructions(&self, lines: Range<usize>) -> Vec<InstructionId> {
        let origins = &self.passes.trace.origins;
        let sets = self.origins.iter().take(lines.end).skip(lines.start).copied();
        let main = sets.clone().find_map(|set| origins.main(set));
        let all = sets.flat_map(|set| origins.instructions(set));
        main.into_iter().chain(all.filter(|&id| Some(id) != main)).collect()
    }

    /// The lines whose main instruction is one of `sorted`, and the first with each of `absorbed`.
    pub fn own_spans_of(
        &self,
        sorted: &[InstructionId],
        absorbed: &[InstructionId],
    ) -> Vec<Range<usize>> {
        let holders = self.passes.trace.origins.first_holders(self.origins.iter().copied());
        let firsts =
            holders.into_iter().filter(|it| absorbed.binary_search(&it.0).is_ok()).map(|it| it.1);
        let is_own = |&line: &usize| {
            self.main_instruction(line).is_some_and(|id| sorted.binary_search(&id).is_ok())
        };
        (0..self.origins.len())
            .filter(is_own)
            .chain(firsts)
            .map(|line| self.code.content(line))
            .collect()
    }

    pub fn main_instruction(&self, line: usize) -> Option<InstructionId> {
        self.passes.trace.origins.main(*self.origins.get(line)?)
    }

    pub fn spans_of(&self, instructions: &[InstructionId]) -> Vec<Range<usize>> {
        let holds = self.passes.trace.origins.holding_any(instructions);
        let lines = self.origins.iter().enumerate().filter(|&(_, &set)| holds(set));
        lines.map(|(line, _)| self.code.content(line)).collect()
    }
}

/// What is left of `own` without the start and the end that it shares with `other`.
fn differing(own: &str, other: &str) -> Range<usize> {
    let (own, other) = (own.trim_end(), other.trim_end());
    let shared = |pairs: &mut dyn Iterator<Item = (char, char)>| -> usize {
        pairs.take_while(|(a, b)| a == b).map(|(a, _)| a.len_utf8()).sum()
    };
    let start = shared(&mut own.chars().zip(other.chars()));
    start..own.len() - shared(&mut own[start..].chars().rev().zip(other[start..].chars().rev()))
}

#[cfg(test)]
mod tests {
    use super::differing;

    #[test]
    fn a_changed_line_loses_its_shared_ends() {
        assert_eq!(differing("é = f16(x);\n", "é = f32(x);\n"), 6..8);
        assert_eq!(differing("aa", "aaa"), 2..2);
        assert_eq!(differing("aaa", "aa"), 2..3);
    }
}
