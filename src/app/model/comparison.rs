//! The lines in which two translations or two listings differ, as a unified diff.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use similar::udiff::UnifiedHunkHeader;
use similar::{Algorithm, DiffOp, DiffTag, TextDiff};

use super::linked_text::language_of;
use super::{LinkedText, Subject};
use crate::app::code::{Changes, CodeText, Language};
use crate::finding::InstructionId;
use crate::targets::Target;

const CONTEXT_LINES: usize = 3;
/// After this the diff is still right, but may be longer than it need be.
const TIME_LIMIT: Duration = Duration::from_secs(2);

pub struct Comparison {
    pub text: Arc<LinkedText>,
    /// The lines that start a hunk.
    pub headings: Vec<usize>,
    pub removed: usize,
    pub added: usize,
    /// For each side, why its text is incomplete or missing.
    pub problems: [Option<String>; 2],
}

struct Side {
    text: String,
    instructions: Vec<Vec<InstructionId>>,
    problem: Option<String>,
}

impl Side {
    fn new(subject: Subject, target: Option<Target>) -> Self {
        let Some(target) = target else {
            let listing = &subject.shader.0.compact;
            let ids = |line| match listing.headings.binary_search(&line) {
                Ok(_) => Vec::new(),
                Err(_) => listing.run_at(line).into_iter().flat_map(|run| run.ids()).collect(),
            };
            let instructions = (0..listing.code.line_count()).map(ids).collect();
            return Self { text: listing.code.as_str().to_owned(), instructions, problem: None };
        };
        let output = subject.translate();
        let written = output.shader.document.output(&output.translation, target);
        let lines = 0..written.text().lines().count();
        Self {
            text: written.text().to_owned(),
            instructions: lines.map(|line| written.instructions_at(line).to_vec()).collect(),
            problem: written.reason().map(str::to_owned),
        }
    }
}

impl Comparison {
    /// Without a target, of the DXIL. Lines lead to the instructions of the first shader.
    pub fn new([old, new]: [Subject; 2], names: &[String; 2], target: Option<Target>) -> Self {
        let is_one_shader = old.shader == new.shader;
        let mut sides = [old, new].map(|subject| Side::new(subject, target));
        if !is_one_shader {
            sides[1].instructions.clear();
        }
        let mut config = TextDiff::configure();
        config.algorithm(Algorithm::Patience).timeout(TIME_LIMIT);
        let diff = config.diff_lines(&sides[0].text, &sides[1].text);
        let mut patch = Patch {
            sides: &sides,
            lines: [diff.old_slices(), diff.new_slices()],
            text: String::new(),
            changes: Changes::default(),
            instructions: Vec::new(),
            counts: [0; 2],
        };
        patch.heading(&format!("--- {}", names[0].escape_debug()));
        patch.heading(&format!("+++ {}", names[1].escape_debug()));
        let mut headings = Vec::new();
        for hunk in diff.grouped_ops(CONTEXT_LINES) {
            headings.push(patch.instructions.len());
            patch.heading(&UnifiedHunkHeader::new(&hunk).to_string());
            hunk.iter().for_each(|op| patch.op(op));
        }
        let Patch { text, changes, instructions, counts: [removed, added], .. } = patch;
        let language = target.map_or(Language::Llvm, language_of);
        let code = CodeText::new(text, language).with_changes(changes);
        let text = LinkedText::new(code, |line| instructions.get(line).copied().unwrap_or(&[]));
        let problems = sides.each_ref().map(|side| side.problem.clone());
        Self { text: Arc::new(text), headings, removed, added, problems }
    }
}

struct Patch<'a> {
    sides: &'a [Side; 2],
    lines: [&'a [&'a str]; 2],
    text: String,
    changes: Changes,
    instructions: Vec<&'a [InstructionId]>,
    counts: [usize; 2],
}

impl Patch<'_> {
    fn heading(&mut self, text: &str) {
        self.text.extend([text, "\n"]);
        self.changes.numbers.push(None);
        self.instructions.push(&[]);
    }

    fn line(&mut self, sign: char, side: usize, line: usize) {
        self.text.push(sign);
        self.text.extend([self.lines[side][line].trim_end_matches('\n'), "\n"]);
        self.changes.numbers.push(Some(line + 1));
        self.instructions.push(self.sides[side].instructions.get(line).map_or(&[], Vec::as_slice));
    }

    fn op(&mut self, op: &DiffOp) {
        let (tag, old, new) = op.as_tag_tuple();
        if tag == DiffTag::Equal {
            return old.for_each(|line| self.line(' ', 0, line));
        }
        for (side, sign, own, other) in [(0, '-', &old, &new), (1, '+', &new, &old)] {
            self.counts[side] += own.len();
            for (place, line) in own.clone().enumerate() {
                // Lines pair up only where as many come as go.
                if own.len() == other.len() {
                    let counterpart = self.lines[1 - side][other.start + place];
                    let changed = differing(self.lines[side][line], counterpart);
                    let start = self.text.len() + 1;
                    self.changes.words.push(start + changed.start..start + changed.end);
                }
                self.line(sign, side, line);
            }
        }
    }
}

/// What is left of `own` without the start and the end that it shares with `other`.
pub(super) fn differing(own: &str, other: &str) -> Range<usize> {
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
