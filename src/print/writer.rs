//! The growing text: indentation, spans, and the wrapping of long lines.

use std::fmt::{Display, Write as _};
use std::ops::Range;

use super::Span;
use crate::ir::{Module, Origin, Type};

const MAX_COLUMNS: usize = 100;
const INDENT: usize = 4;

/// A space at which the current line may be broken.
#[derive(Clone, Copy)]
struct Gap {
    offset: usize,
    /// How many spans are open; the fewer, the better the break.
    depth: u32,
}

/// A state to go back to, on the current line.
#[derive(Clone, Copy)]
pub struct Mark {
    text: usize,
    spans: usize,
    gaps: usize,
}

/// The innermost open span, and how many are open.
#[derive(Clone, Copy, Default)]
struct Around {
    origin: Origin,
    spans: u32,
    is_declaration: bool,
}

impl Around {
    /// Inside one more span. One with no origin takes that of the span around it.
    #[inline]
    fn then(self, origin: Origin) -> Self {
        let origin = if origin == Origin::NONE { self.origin } else { origin };
        Self { origin, spans: self.spans + 1, ..self }
    }
}

/// A span that has yet to be closed.
#[must_use]
pub struct OpenSpan {
    /// None if it has no origin, and so is not recorded.
    index: Option<u32>,
    around: Around,
}

#[derive(Default)]
pub struct Writer {
    text: String,
    spans: Vec<Span>,
    around: Around,
    gaps: Vec<Gap>,
    line_start: usize,
    pub depth: usize,
}

impl Writer {
    /// With room for the text of about this many instructions.
    pub fn sized_for(instructions: usize) -> Self {
        let (text, spans) = (2048 + 24 * instructions, 32 + 3 * instructions);
        Self {
            text: String::with_capacity(text),
            spans: Vec::with_capacity(spans),
            gaps: Vec::with_capacity(32),
            ..Self::default()
        }
    }

    #[inline(always)]
    pub fn push(&mut self, text: &str) {
        self.text.push_str(text);
    }

    /// For an operator or the like, which is too short to be worth a call of `memcpy`.
    #[inline]
    pub fn push_short(&mut self, ascii: &str) {
        ascii.bytes().for_each(|byte| self.text.push(char::from(byte & 0x7f)));
    }

    pub fn number(&mut self, number: impl itoa::Integer) {
        self.push_short(itoa::Buffer::new().format(number));
    }

    pub fn hexadecimal(&mut self, bits: u64) {
        self.push("0x");
        for digit in (0..=bits.checked_ilog2().unwrap_or(0) / 4).rev() {
            self.text.extend(char::from_digit((bits >> (4 * digit)) as u32 & 15, 16));
        }
    }

    pub fn type_name(&mut self, module: &Module, ty: Type) {
        module.write_type_name(ty, &mut self.text);
    }

    pub fn show(&mut self, item: impl Display) {
        // Writing to a string cannot fail.
        let _ = write!(self.text, "{item}");
    }

    /// A space, or a line break if the line turns out too long.
    #[inline]
    pub fn gap(&mut self) {
        self.gaps.push(Gap { offset: self.text.len(), depth: self.around.spans });
        self.text.push(' ');
    }

    /// Goes before each item of a list.
    #[inline]
    pub fn separate(&mut self, position: usize) {
        if position > 0 {
            self.text.push(',');
            self.gap();
        }
    }

    pub fn indent(&mut self) {
        (0..self.depth).for_each(|_| self.text.push_str("    "));
    }

    pub fn line(&mut self, text: &str) {
        self.indent();
        self.push(text);
        self.end_line();
    }

    /// Leaves one empty line before what comes next.
    pub fn paragraph(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with("\n\n") {
            self.end_line();
        }
    }

    #[inline]
    pub fn open(&mut self, origin: Origin) -> OpenSpan {
        let (start, around) = (self.text.len(), self.around);
        self.around = around.then(origin);
        OpenSpan { index: self.record(start..start, self.around), around }
    }

    /// Starts the span of a variable or a helper function.
    pub fn open_declaration(&mut self, origin: Origin) -> OpenSpan {
        let around = self.around;
        self.around.is_declaration = true;
        OpenSpan { around, ..self.open(origin) }
    }

    #[inline]
    fn record(&mut self, range: Range<usize>, inside: Around) -> Option<u32> {
        let Around { origin, is_declaration, .. } = inside;
        (origin != Origin::NONE).then(|| {
            self.spans.push(Span { range, origin, is_declaration });
            self.spans.len() as u32 - 1
        })
    }

    #[inline]
    pub fn close(&mut self, span: OpenSpan) {
        self.around = span.around;
        if let Some(index) = span.index {
            self.spans[index as usize].range.end = self.text.len();
        }
    }

    /// A span with no other inside.
    #[inline]
    pub fn push_spanned(&mut self, origin: Origin, text: &str) {
        let (start, around) = (self.text.len(), self.around.then(origin));
        self.record(start..start + text.len(), around);
        self.push(text);
    }

    /// Very deep code keeps half a line's width, since wrapping could not make it fit.
    fn columns(&self) -> usize {
        MAX_COLUMNS.max(self.depth * INDENT + MAX_COLUMNS / 2)
    }

    pub fn fits(&self) -> bool {
        self.text.len() - self.line_start <= self.columns()
    }

    pub fn mark(&self) -> Mark {
        Mark { text: self.text.len(), spans: self.spans.len(), gaps: self.gaps.len() }
    }

    pub fn undo(&mut self, mark: Mark) {
        self.text.truncate(mark.text);
        self.spans.truncate(mark.spans);
        self.gaps.truncate(mark.gaps);
    }

    pub fn end_line(&mut self) {
        if !self.gaps.is_empty() && !self.fits() {
            self.wrap();
        }
        self.text.push('\n');
        self.line_start = self.text.len();
        self.gaps.clear();
    }

    fn wrap(&mut self) {
        let margin = (self.depth + 1) * INDENT;
        let breaks = self.choose_breaks(margin);
        let line = self.text.split_off(self.line_start);
        let mut from = 0;
        let line_start = self.line_start;
        for offset in breaks.iter().map(|offset| offset - line_start) {
            self.text.push_str(&line[from..offset]);
            self.text.push('\n');
            self.indent();
            self.text.push_str("    ");
            from = offset + 1;
        }
        self.text.push_str(&line[from..]);
        let moved = |offset: usize| offset + margin * breaks.partition_point(|&at| at < offset);
        // A span from an earlier line ends in a brace, on a line with no gap.
        let on_line = self.spans.iter_mut().rev().take_while(|it| it.range.start >= line_start);
        on_line.for_each(|span| span.range = moved(span.range.start)..moved(span.range.end));
    }

    /// Takes the outermost gap that fills a fair part of each line, and of those the last.
    fn choose_breaks(&self, margin: usize) -> Vec<usize> {
        let mut breaks = Vec::new();
        let mut gaps = &self.gaps[..];
        let mut limit = self.line_start + self.columns();
        let room = self.columns() - margin;
        while self.text.len() > limit && !gaps.is_empty() {
            let fitting = gaps.partition_point(|gap| gap.offset <= limit);
            let cost = |&at: &usize| (gaps[at].offset + room * 2 / 3 < limit, gaps[at].depth);
            let chosen = (0..fitting).rev().min_by_key(cost).unwrap_or(0);
            breaks.push(gaps[chosen].offset);
            limit = gaps[chosen].offset + 1 + room;
            gaps = &gaps[chosen + 1..];
        }
        breaks
    }

    pub fn finish(self) -> (String, Vec<Span>) {
        (self.text, self.spans)
    }
}
