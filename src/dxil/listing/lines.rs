//! Text whose lines know what they show.

use std::fmt::{self, Display, Write};
use std::ops::Range;

use crate::bitcode::{BlockId, FunctionId, InstId};

/// A small file can use a long name or a large constant any number of times.
const MAX_BYTES: usize = 512 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LineKind {
    /// The `define` or `declare` of a function.
    Function(FunctionId),
    /// A block's label. An entry block without a name has none.
    Block(FunctionId, BlockId),
    Instruction(FunctionId, InstId),
    Other,
}

#[derive(Debug, Default)]
pub struct Lines {
    text: String,
    /// Each line's kind and its bytes, without the line break.
    lines: Vec<(LineKind, Range<usize>)>,
}

impl Lines {
    /// Adds a line, or several where `text` has line breaks, and returns their numbers.
    pub fn push(&mut self, kind: LineKind, text: impl Display) -> Range<usize> {
        let (first, mut start) = (self.count(), self.text.len());
        if write!(self, "{text}").is_err() {
            self.text.push_str("...");
        }
        for line in self.text[start..].split('\n') {
            self.lines.push((kind, start..start + line.len()));
            start += line.len() + 1;
        }
        self.text.push('\n');
        first..self.count()
    }

    pub fn other(&mut self, text: impl Display) {
        self.push(LineKind::Other, text);
    }

    /// Leaves one empty line after what is there.
    pub fn gap(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with("\n\n") {
            self.other("");
        }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn count(&self) -> usize {
        self.lines.len()
    }

    pub fn kind(&self, line: usize) -> Option<LineKind> {
        Some(self.lines.get(line)?.0)
    }

    /// The text of one or more lines that exist.
    pub fn span(&self, lines: Range<usize>) -> &str {
        &self.text[self.lines[lines.start].1.start..self.lines[lines.end - 1].1.end]
    }
}

impl Write for Lines {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        if self.text.len() > MAX_BYTES {
            return Err(fmt::Error);
        }
        self.text.write_str(text)
    }
}
