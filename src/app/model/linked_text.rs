//! A text whose lines lead to DXIL instructions, and back.

use std::borrow::Cow;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use super::Output;
use crate::app::code::{CodeText, Language};
use crate::app::dialog::Forms;
use crate::document::{self, Decompiled};
use crate::finding::InstructionId;
use crate::print::SourceMap;
use crate::targets::Target;

pub struct LinkedText {
    pub code: Arc<CodeText>,
    /// All that a line runs as or reads.
    all: Index,
    owners: Owners,
}

/// What tells the instructions that a line runs as from those that it only reads.
enum Owners {
    Unknown,
    Lines(Index),
    Spans(SourceMap),
}

struct Index {
    /// By line, the main instruction of each first.
    by_line: Vec<(usize, InstructionId)>,
    by_instruction: Vec<(InstructionId, usize)>,
}

impl LinkedText {
    pub fn new<'a>(code: CodeText, instructions_at: impl Fn(usize) -> &'a [InstructionId]) -> Self {
        Self {
            all: Index::new(&code, instructions_at),
            code: Arc::new(code),
            owners: Owners::Unknown,
        }
    }

    pub fn decompiled(decompiled: Decompiled) -> Self {
        let origins = decompiled.line_origins();
        let code = CodeText::new(decompiled.text, Language::Hlsl);
        let text = Self::new(code, |line| origins.get(line).map_or(&[], |it| it));
        Self { owners: Owners::Spans(decompiled.map), ..text }
    }

    pub fn instructions_in(
        &self,
        lines: Range<usize>,
    ) -> impl ExactSizeIterator<Item = InstructionId> {
        self.all.instructions_in(lines)
    }

    /// In ascending order. `sorted` must be too.
    pub fn lines_of(&self, sorted: &[InstructionId]) -> Vec<usize> {
        self.all.lines_of(sorted)
    }

    /// One for each run of the lines that have any of these instructions in them.
    pub fn spans_of(&self, sorted: &[InstructionId]) -> Vec<Range<usize>> {
        self.runs(&self.all.lines_of(sorted))
    }

    /// See [`SourceMap::own_spans_of`].
    pub fn own_spans_of(
        &self,
        sorted: &[InstructionId],
        absorbed: &[InstructionId],
    ) -> Vec<Range<usize>> {
        let index = match &self.owners {
            Owners::Unknown => &self.all,
            Owners::Lines(index) => index,
            Owners::Spans(map) => return map.own_spans_of(sorted, absorbed),
        };
        let mut lines = index.lines_of(sorted);
        lines.retain(|&line| {
            index
                .instructions_in(line..line + 1)
                .next()
                .is_some_and(|id| sorted.binary_search(&id).is_ok())
        });
        let firsts = index.by_instruction.chunk_by(|a, b| a.0 == b.0).map(|places| places[0]);
        lines.extend(firsts.filter(|it| absorbed.binary_search(&it.0).is_ok()).map(|it| it.1));
        lines.into_iter().map(|line| self.code.content(line)).collect()
    }

    /// What the code at a byte runs as, the main instruction first.
    pub fn owners_at(&self, offset: usize) -> Vec<InstructionId> {
        let line = self.code.line_of(offset);
        match &self.owners {
            Owners::Unknown => self.all.instructions_in(line..line + 1).collect(),
            Owners::Lines(index) => index.instructions_in(line..line + 1).collect(),
            Owners::Spans(map) => {
                let found = map.at(offset).or_else(|| map.at(self.code.content(line).start));
                found.map(|(_, ids)| ids).unwrap_or_default()
            }
        }
    }

    /// Whether [`Self::owners_at`] tells the parts of a line apart.
    pub fn has_spans(&self) -> bool {
        matches!(self.owners, Owners::Spans(_))
    }

    fn runs(&self, lines: &[usize]) -> Vec<Range<usize>> {
        let span =
            |run: &[usize]| self.code.content(run[0]).start..self.code.span(run[run.len() - 1]).end;
        lines.chunk_by(|line, next| line + 1 == *next).map(span).collect()
    }
}

impl Index {
    fn new<'a>(code: &CodeText, instructions_at: impl Fn(usize) -> &'a [InstructionId]) -> Self {
        let pairs = |line| instructions_at(line).iter().map(move |&id| (line, id));
        let by_line: Vec<_> = (0..code.line_count()).flat_map(pairs).collect();
        let mut by_instruction: Vec<_> = by_line.iter().map(|&(line, id)| (id, line)).collect();
        by_instruction.sort_unstable();
        Self { by_line, by_instruction }
    }

    fn instructions_in(&self, lines: Range<usize>) -> impl ExactSizeIterator<Item = InstructionId> {
        let [start, end] =
            [lines.start, lines.end].map(|line| self.by_line.partition_point(|it| it.0 < line));
        self.by_line[start..end].iter().map(|&(_, id)| id)
    }

    fn lines_of(&self, sorted: &[InstructionId]) -> Vec<usize> {
        let Some(&first) = sorted.first() else { return Vec::new() };
        let start = self.by_instruction.partition_point(|it| it.0 < first);
        let (mut wanted, mut lines) = (sorted.iter().peekable(), Vec::new());
        for &(id, line) in &self.by_instruction[start..] {
            while wanted.next_if(|&&next| next < id).is_some() {}
            match wanted.peek() {
                Some(&&next) if next == id => lines.push(line),
                Some(_) => {}
                None => break,
            }
        }
        lines.sort_unstable();
        lines.dedup();
        lines
    }
}

/// A translation in one target language, with that target's verdict.
pub struct TargetText {
    pub written: document::Output,
    pub text: Arc<LinkedText>,
}

impl TargetText {
    pub fn new(output: &Output, target: Target) -> Self {
        let written = output.shader.document.output(&output.translation, target);
        let code = CodeText::new(written.text().to_owned(), language_of(target));
        let owners = Owners::Lines(Index::new(&code, |line| written.owners_of(line)));
        let text = Arc::new(LinkedText {
            owners,
            ..LinkedText::new(code, |line| written.instructions_at(line))
        });
        Self { written, text }
    }
}

impl Forms for TargetText {
    fn file_contents(&self, name: &Path) -> Cow<'_, [u8]> {
        self.written.file_contents(name)
    }
}

pub fn language_of(target: Target) -> Language {
    match target {
        Target::Wgsl => Language::Wgsl,
        Target::Spirv => Language::Spirv,
        Target::Msl => Language::Msl,
        Target::Hlsl => Language::Hlsl,
        Target::Glsl => Language::Glsl,
    }
}
