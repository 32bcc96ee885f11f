//! Finds the WGSL behind each line that a back end writes.
//!
//! naga's text back ends keep no source map. So each statement and expression gets a numbered mark
//! that the back end prints before it, and that is taken out of the text again. SPIR-V carries the
//! numbers in `OpLine`.

use std::ops::Range;

use naga::{Expression, Literal, LocalVariable, Module, Span, Statement};

use super::edit::blocks;
use super::lines::{Extent, LineMap};
use super::{Input, Written};

pub struct Marks {
    /// The bytes of the WGSL that each mark stands for.
    sources: Vec<Option<Range<usize>>>,
}

/// Marks that are stores of their number to a local variable.
pub struct TextMarks {
    marks: Marks,
    variable: String,
}

impl Marks {
    /// Gives each statement a span that starts at its number, for `OpLine` to have as its column.
    pub fn as_spans(module: &mut Module, wgsl: &str) -> Self {
        let mut marks = Self { sources: Vec::new() };
        for function in blocks::functions_mut(module) {
            blocks::split_emits(function);
            let nothing = function.expressions.range_from(function.expressions.len());
            blocks::rewrite(&mut function.body, |statement, span, block| {
                let number = marks.add(span, wgsl);
                let span = Span::new(number, number + 1);
                // naga writes no `OpLine` for these.
                if statement.is_terminator() {
                    block.push(Statement::Emit(nothing.clone()), span);
                }
                block.push(statement, span);
            });
        }
        marks
    }

    pub fn count(&self) -> usize {
        self.sources.len()
    }

    pub fn source(&self, number: usize) -> Option<Range<usize>> {
        self.sources.get(number)?.clone()
    }

    /// A compound statement stands for its head only.
    fn add(&mut self, span: Span, wgsl: &str) -> u32 {
        self.sources.push(span.to_range().and_then(|range| {
            let text = wgsl.get(range.clone())?;
            let head = text.split(['{', ';']).next()?.trim_end();
            (!head.is_empty()).then_some(range.start..range.start + head.len())
        }));
        self.sources.len() as u32 - 1
    }
}

impl TextMarks {
    pub fn new(module: &mut Module, wgsl: &str) -> Self {
        let variable = unused_name(wgsl);
        let mut marks = Marks { sources: Vec::new() };
        let word = naga::Type { name: None, inner: naga::TypeInner::Scalar(naga::Scalar::U32) };
        let ty = module.types.insert(word, Span::UNDEFINED);
        for function in blocks::functions_mut(module) {
            blocks::split_emits(function);
            let local = LocalVariable { name: Some(variable.clone()), ty, init: None };
            let local = function.local_variables.append(local, Span::UNDEFINED);
            let mut append = |expression| function.expressions.append(expression, Span::UNDEFINED);
            let pointer = append(Expression::LocalVariable(local));
            blocks::rewrite(&mut function.body, |statement, span, block| {
                let value = append(Expression::Literal(Literal::U32(marks.add(span, wgsl))));
                block.push(Statement::Store { pointer, value }, Span::UNDEFINED);
                block.push(statement, span);
            });
        }
        Self { marks, variable }
    }

    /// Takes the marks out of `marked`. A mark holds until the next, or the end of its block.
    pub fn finish(&self, marked: &str, version: String, input: Input<'_>) -> Written {
        let (mut text, mut sources) = (String::with_capacity(marked.len()), Vec::new());
        let mut current = None;
        for line in marked.lines() {
            let code = line.trim_start();
            let indent = line.len() - code.len();
            if code.contains(&self.variable) {
                current = self.source_of(code).map(|source| (source, indent));
            } else if !code.is_empty() || !(text.ends_with("\n\n") || text.ends_with("{\n")) {
                current = current.filter(|&(_, depth)| indent >= depth);
                sources.push(current.as_ref().map(|(source, _)| source.clone()));
                text.push_str(line.trim_end());
                text.push('\n');
            }
        }
        let lines = LineMap::new(&sources, input.map, Extent::Whole);
        Written { text, words: Vec::new(), version, lines, loss: None }
    }

    /// `None` for the variable's declaration.
    fn source_of(&self, code: &str) -> Option<Range<usize>> {
        let (_, value) = code.strip_prefix(&self.variable)?.split_once(" = ")?;
        self.marks.source(value.strip_suffix("u;")?.parse().ok()?)
    }
}

/// A name that is no part of any other.
fn unused_name(wgsl: &str) -> String {
    const STEM: &str = "dxlensMark";
    let tails =
        wgsl.split(STEM).skip(1).map(|tail| tail.bytes().take_while(|&b| b == b'X').count());
    format!("{STEM}{}", "X".repeat(tails.max().map_or(0, |longest| longest + 1)))
}
