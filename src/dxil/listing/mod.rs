//! A module as LLVM's text, line by line. Function bodies are spelled as `dxc -dumpbin` does.

mod instruction;
mod lines;
mod metadata;
mod module;
mod names;
mod slots;
#[cfg(test)]
mod tests;
mod value;

use std::ops::Range;

pub use self::lines::LineKind;
use self::lines::Lines;
use self::names::{LocalNames, ModuleNames};
use self::slots::Slots;
use crate::bitcode::{BlockId, Body, FunctionId, InstId, Module, Operand};
use crate::dxil::Markup;

/// Lines count from 0. A query about an id that the module lacks gives `None`.
#[derive(Debug)]
pub struct Listing {
    lines: Lines,
    /// By `FunctionId`.
    functions: Vec<FunctionIndex>,
}

#[derive(Debug)]
struct FunctionIndex {
    header: usize,
    insts: Vec<Range<usize>>,
    names: LocalNames,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Line<'a> {
    pub kind: LineKind,
    pub text: &'a str,
}

/// All that is needed to spell anything in one function, or outside all of them.
#[derive(Clone, Copy)]
struct Printer<'a> {
    module: &'a Module,
    names: &'a ModuleNames,
    slots: &'a Slots,
    function: Option<FunctionId>,
    body: &'a Body,
    locals: &'a LocalNames,
    markup: &'a Markup,
}

impl Listing {
    #[cfg(test)]
    pub fn new(module: &Module) -> Self {
        Self::with_names(module, &Markup::new())
    }

    /// The values without a given name keep their numbers.
    pub fn with_names(module: &Module, markup: &Markup) -> Self {
        let printer = Printer {
            module,
            names: &ModuleNames::new(module),
            slots: &Slots::new(module),
            function: None,
            body: &Body::default(),
            locals: &LocalNames::default(),
            markup,
        };
        let mut lines = Lines::default();
        let functions = printer.print_module(&mut lines);
        Listing { lines, functions }
    }

    pub fn text(&self) -> &str {
        self.lines.text()
    }

    pub fn line_count(&self) -> usize {
        self.lines.count()
    }

    pub fn line(&self, index: usize) -> Option<Line<'_>> {
        Some(Line { kind: self.lines.kind(index)?, text: self.lines.span(index..index + 1) })
    }

    pub fn lines(&self) -> impl Iterator<Item = Line<'_>> {
        (0..self.line_count()).filter_map(|index| self.line(index))
    }

    /// The line of a function's `define` or `declare`.
    pub fn function_line(&self, function: FunctionId) -> Option<usize> {
        Some(self.functions.get(function.index())?.header)
    }

    /// Only a `switch` has more than one line.
    pub fn instruction_lines(&self, function: FunctionId, inst: InstId) -> Option<Range<usize>> {
        self.functions.get(function.index())?.insts.get(inst.index()).cloned()
    }

    /// An instruction's text, without its indent.
    pub fn instruction(&self, function: FunctionId, inst: InstId) -> Option<&str> {
        Some(self.lines.span(self.instruction_lines(function, inst)?).trim_start())
    }

    /// The `%name` of an argument, or of an instruction that has a result.
    pub fn value_name(&self, function: FunctionId, value: Operand) -> Option<&str> {
        self.functions.get(function.index())?.names.value(value)
    }

    /// A block's `%name`.
    pub fn block_name(&self, function: FunctionId, block: BlockId) -> Option<&str> {
        self.functions.get(function.index())?.names.blocks.get(block.index()).map(String::as_str)
    }
}
