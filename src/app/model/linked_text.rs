//! A text whose lines lead to DXIL instructions, and back.

use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;

use super::Output;
use crate::app::code::{CodeText, Language};
use crate::app::dialog::Forms;
use crate::document;
use crate::finding::InstructionId;
use crate::targets::Target;

pub struct LinkedText {
    pub code: Arc<CodeText>,
    /// By line, the main instruction of each first.
    by_line: Vec<(usize, InstructionId)>,
    by_instruction: Vec<(InstructionId, usize)>,
}

impl LinkedText {
    pub fn new<'a>(code: CodeText, instructions_at: impl Fn(usize) -> &'a [InstructionId]) -> Self {
        let pairs = |line| instructions_at(line).iter().map(move |&id| (line, id));
        let by_line: Vec<_> = (0..code.line_count()).flat_map(pairs).collect();
        let mut by_instruction: Vec<_> = by_line.iter().map(|&(line, id)| (id, line)).collect();
        by_instruction.sort_unstable();
        Self { code: Arc::new(code), by_line, by_instruction }
    }

    pub fn instructions_in(
        &self,
        lines: std::ops::Range<usize>,
    ) -> impl ExactSizeIterator<Item = InstructionId> {
        let [start, end] =
            [lines.start, lines.end].map(|line| self.by_line.partition_point(|it| it.0 < line));
        self.by_line[start..end].iter().map(|&(_, id)| id)
    }

    /// In ascending order. `sorted` must be too.
    pub fn lines_of(&self, sorted: &[InstructionId]) -> Vec<usize> {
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
        let text = Arc::new(LinkedText::new(code, |line| written.instructions_at(line)));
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
