//! A listing whose lines lead to instructions, and back.

use std::ops::Range;
use std::sync::Arc;

use crate::app::code::{CodeText, Language};
use crate::app::selection::Run;
use crate::document::{Document, compact};
use crate::dxil::listing::LineKind;
use crate::dxil::{Marked, Remark};
use crate::finding::InstructionId;

pub struct DxilText {
    pub code: Arc<CodeText>,
    /// The lines that start a function or a block.
    pub headings: Vec<usize>,
    /// What each line stands for.
    runs: Vec<Option<Run>>,
    /// The bytes of each instruction, by function; empty for one that is not listed.
    spans: Vec<Vec<Range<usize>>>,
}

impl DxilText {
    /// The whole module, as `dxlens dis` prints it, with the user's names and notes.
    pub fn full(document: &Document) -> Self {
        let listing = document.listing();
        let (mut text, mut lines) =
            (String::with_capacity(listing.text().len()), listing.lines().peekable());
        while let Some(line) = lines.next() {
            text.push_str(line.text);
            if let LineKind::Instruction(function, inst) = line.kind
                && lines.peek().is_none_or(|next| next.kind != line.kind)
                && let marked =
                    Marked::Instruction(InstructionId { function: function.0, index: inst.0 })
                && let Some(comment) = document.markup().get(&marked).and_then(Remark::comment)
            {
                text.extend(["  ; ", &comment]);
            }
            text.push('\n');
        }
        Self::new(document, text, listing.lines().map(|line| line.kind))
    }

    /// The function bodies alone, with ops by name and without types.
    pub fn compact(document: &Document) -> Self {
        let (text, kinds) = compact::print(document);
        Self::new(document, text, kinds.into_iter())
    }

    fn new(document: &Document, mut text: String, kinds: impl Iterator<Item = LineKind>) -> Self {
        let module = document.module();
        // DXIL declares no resource or member by name, so what the user said of them comes last.
        for (marked, remark) in document.markup().iter() {
            match marked {
                Marked::Instruction(_) => {}
                Marked::Resource(register) => {
                    text += &format!("; {register}: {}\n", remark.summary())
                }
                Marked::Member(register, offsets) => {
                    text += &format!("; {register} at {offsets:?}: {}\n", remark.summary());
                }
            }
        }
        let code = Arc::new(CodeText::new(text, Language::Llvm));
        let sizes =
            module.functions.iter().map(|it| it.body.as_ref().map_or(0, |it| it.insts.len()));
        let mut spans: Vec<Vec<Range<usize>>> =
            sizes.map(|size| vec![Range::default(); size]).collect();
        let mut headings = Vec::new();
        let run_of = |(line, kind)| match kind {
            LineKind::Instruction(function, inst) => {
                let id = InstructionId { function: function.0, index: inst.0 };
                let span = spans.get_mut(id.function as usize)?.get_mut(id.index as usize)?;
                let start = if span.end == 0 { code.content(line).start } else { span.start };
                *span = start..code.span(line).end;
                Some(Run::one(id))
            }
            LineKind::Block(function, block) => {
                headings.push(line);
                let indices = module[function].body.as_ref()?[block].range.clone();
                Some(Run { function: function.0, indices })
            }
            LineKind::Function(function) => {
                let indices = 0..module[function].body.as_ref()?.insts.len() as u32;
                headings.push(line);
                Some(Run { function: function.0, indices })
            }
            LineKind::Other => None,
        };
        let runs = kinds.enumerate().map(run_of).collect();
        Self { code, headings, runs, spans }
    }

    pub fn run_at(&self, line: usize) -> Option<&Run> {
        self.runs.get(line)?.as_ref()
    }

    pub fn span_of(&self, id: InstructionId) -> Option<Range<usize>> {
        let span = self.spans.get(id.function as usize)?.get(id.index as usize)?;
        (span.end > 0).then(|| span.clone())
    }

    /// Those of the instructions, and of the labels of their blocks.
    pub fn spans_with_labels(&self, ids: &[InstructionId]) -> Vec<Range<usize>> {
        let with_label = |span: Range<usize>| {
            let above = self.headings.partition_point(|&line| line < self.code.line_of(span.start));
            above
                .checked_sub(1)
                .map(|at| self.code.span(self.headings[at]))
                .into_iter()
                .chain([span])
        };
        ids.iter().filter_map(|&id| self.span_of(id)).flat_map(with_label).collect()
    }

    pub fn text_of(&self, id: InstructionId) -> &str {
        self.span_of(id).map_or("", |span| &self.code.as_str()[span])
    }
}
