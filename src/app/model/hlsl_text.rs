//! The HLSL files in a shader's debug info, whose lines lead to instructions, and back.

use std::ops::Range;
use std::sync::Arc;

use super::Shader;
use crate::app::code::{CodeText, Language};
use crate::dxil::debug::{FileId, Location};
use crate::finding::InstructionId;

const TAB_COLUMNS: usize = 4;

pub struct HlslText {
    pub shader: Arc<Shader>,
    pub files: Vec<HlslFile>,
}

pub struct HlslFile {
    pub path: String,
    pub name: String,
    /// With its tabs as spaces.
    pub code: Arc<CodeText>,
    /// As it was written.
    pub original: Arc<CodeText>,
    /// Sorted. A call's line has the instructions of the function that was inlined there.
    placed: Vec<(usize, InstructionId)>,
}

impl HlslText {
    pub fn new(shader: Arc<Shader>) -> Self {
        let lines = &shader.document.debug_info().lines;
        let files = lines.files.iter().map(|file| HlslFile {
            path: file.name.replace(char::is_control, " "),
            name: file.short_name().replace(char::is_control, " "),
            code: Arc::new(CodeText::new(for_display(&file.text), Language::Hlsl)),
            original: Arc::new(CodeText::new(file.text.clone(), Language::Hlsl)),
            placed: Vec::new(),
        });
        let mut files: Vec<_> = files.collect();
        for id in lines.placed() {
            for at in lines.locations(id) {
                if let Some(file) = files.get_mut(at.file.index()) {
                    file.placed.push((at.line_index(), id));
                }
            }
        }
        for file in &mut files {
            file.placed.sort_unstable();
            file.placed.dedup();
        }
        Self { shader, files }
    }

    pub fn has_lines(&self) -> bool {
        self.files.iter().any(|file| !file.placed.is_empty())
    }

    /// The innermost first.
    pub fn locations(&self, id: InstructionId) -> impl Iterator<Item = Location> {
        self.shader.document.debug_info().lines.locations(id)
    }

    /// The lines of `file` that an instruction comes from or is called through.
    pub fn spans_of(&self, id: InstructionId, file: FileId) -> impl Iterator<Item = Range<usize>> {
        let here = self.locations(id).filter(move |at| at.file == file);
        here.filter_map(|at| self.files.get(at.file.index())?.span(at.line_index()))
    }

    /// The first line with code in a function's own body.
    pub fn start_of(&self, function: u32) -> Option<Location> {
        let ids = self.shader.document.debug_info().lines.placed();
        let own =
            ids.filter(|id| id.function == function).filter_map(|id| self.locations(id).last());
        own.min_by_key(|at| (at.file, at.line))
    }
}

impl HlslFile {
    pub fn span(&self, line: usize) -> Option<Range<usize>> {
        (line < self.code.line_count()).then(|| self.code.content(line))
    }

    pub fn instructions(
        &self,
        lines: Range<usize>,
    ) -> impl ExactSizeIterator<Item = InstructionId> {
        let [start, end] =
            [lines.start, lines.end].map(|line| self.placed.partition_point(|it| it.0 < line));
        self.placed[start..end].iter().map(|&(_, id)| id)
    }
}

fn for_display(text: &str) -> String {
    let (mut shown, mut column) = (String::with_capacity(text.len()), 0);
    for character in text.trim_start_matches('\u{feff}').chars() {
        let (character, count) = match character {
            '\t' => (' ', TAB_COLUMNS - column % TAB_COLUMNS),
            other => (other, 1),
        };
        shown.extend(std::iter::repeat_n(character, count));
        column = if character == '\n' { 0 } else { column + count };
    }
    shown
}

#[cfg(test)]
mod tests {
    #[test]
    fn tabs_go_to_the_next_stop() {
        assert_eq!(super::for_display("\u{feff}\ta\nbé\tc\t\td"), "    a\nbé  c       d");
    }
}
