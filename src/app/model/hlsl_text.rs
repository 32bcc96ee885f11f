//! The HLSL files in a shader's debug info, whose lines lead to instructions, and back.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use super::Shader;
use crate::app::code::{CodeText, Language, SymbolKind, Word};
use crate::bitcode::Operand;
use crate::dxil::debug::{FileId, Location};
use crate::dxil::{Layout, Marked};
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
    /// The user's names and notes, by line.
    pub remarks: BTreeMap<usize, Vec<String>>,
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
            remarks: BTreeMap::new(),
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
            file.code.symbols();
        }
        let mut text = Self { shader: Arc::clone(&shader), files };
        for (marked, remark) in shader.document.markup().iter() {
            if let Some((file, line)) = text.line_of(marked)
                && let Some(file) = text.files.get_mut(file.index())
            {
                file.remarks.entry(line).or_default().push(remark.summary());
            }
        }
        text
    }

    /// The line of an instruction, or that which declares a resource or a member.
    fn line_of(&self, marked: &Marked) -> Option<(FileId, usize)> {
        let document = &self.shader.document;
        let reflected = |register| Some(&document.reflection()[document.resource_at(register)?]);
        let (name, kind, owner) = match marked {
            Marked::Instruction(id) => {
                return self.locations(*id).next().map(|at| (at.file, at.line_index()));
            }
            Marked::Resource(register) => {
                (reflected(*register)?.name.as_ref()?, SymbolKind::Global, None)
            }
            Marked::Member(register, offsets) => {
                let (owner, member) = reflected(*register)?.layout.as_ref()?.member(offsets)?;
                let Layout::Struct { name, .. } = owner else { return None };
                (&member.name, SymbolKind::Member, self.definitions(name).next())
            }
        };
        // A `cbuffer` declares its members as globals, and other structs may use the same name.
        let is_candidate = |it: &(FileId, usize, SymbolKind)| {
            (it.2 == kind || it.2 == SymbolKind::Global)
                && owner.is_none_or(|owner| it.0 == owner.0 && it.1 >= owner.1)
        };
        let (file, offset, _) =
            self.definitions(name).filter(is_candidate).min_by_key(|it| (it.0, it.1))?;
        Some((file, self.files.get(file.index())?.code.line_of(offset)))
    }

    /// The file, the byte and the kind of each global or member of that name.
    pub fn definitions(&self, name: &str) -> impl Iterator<Item = (FileId, usize, SymbolKind)> {
        (0..).map(FileId).zip(&self.files).flat_map(move |(id, HlslFile { code, .. })| {
            let all = code.symbols().definitions().filter(|it| it.0 != SymbolKind::Local);
            all.filter(move |it| code.as_str()[it.1.clone()] == *name)
                .map(move |it| (id, it.1.start, it.0))
        })
    }

    /// What a variable holds at a word of a file, or else all of the word's line, the last first.
    pub fn instructions_at(&self, file: &HlslFile, word: &Word) -> Vec<InstructionId> {
        let line = file.code.line_of(word.span.start);
        let (own, info): (Vec<_>, _) =
            (file.instructions(line..line + 1).collect(), self.shader.document.debug_info());
        let is_held = |id: &InstructionId| {
            info.variables_of(*id)
                .iter()
                .any(|it| it.path.split(['.', '[']).any(|it| it == word.text))
        };
        let operands = own
            .iter()
            .filter_map(|&id| Some((id, self.shader.instruction(id)?)))
            .flat_map(|(id, it)| {
                it.kind.operands().filter_map(move |operand| match operand {
                    Operand::Inst(inst) => Some(InstructionId { index: inst.0, ..id }),
                    _ => None,
                })
            });
        [own.iter().copied().filter(is_held).collect(), operands.filter(is_held).collect()]
            .into_iter()
            .find(|ids: &Vec<_>| !ids.is_empty())
            .unwrap_or_else(|| own.iter().rev().copied().collect())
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

    /// Of many instructions. The compiler places a handle or a row of constants at any of its uses.
    pub fn own_spans_of(&self, ids: &[InstructionId], file: FileId) -> Vec<Range<usize>> {
        let own = ids.iter().filter(|&&id| !self.shader.is_shared_fetch(id));
        own.flat_map(|&id| self.spans_of(id, file)).collect()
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
