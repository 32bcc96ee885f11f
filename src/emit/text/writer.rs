//! The growing text: indentation, spans, and the wrapping of long lines.

use std::fmt::{Display, Write as _};

use crate::emit::source_map::Span;
use crate::ir::Origin;

const MAX_COLUMNS: usize = 100;
const INDENT: usize = 4;

/// A space at which the current line may be broken.
#[derive(Clone, Copy)]
struct Gap {
    offset: usize,
    /// How many spans are open; the fewer, the better the break.
    depth: usize,
}

/// A state to go back to, on the current line.
#[derive(Clone, Copy)]
pub struct Mark {
    text: usize,
    spans: usize,
    gaps: usize,
}

#[derive(Default)]
pub struct Writer {
    text: String,
    spans: Vec<Span>,
    open: Vec<usize>,
    gaps: Vec<Gap>,
    line_start: usize,
    /// The spans that end on the current line, in the order that they were closed.
    closed: Vec<usize>,
    pub depth: usize,
}

impl Writer {
    /// With room for the text of about this many instructions.
    pub fn sized_for(instructions: usize) -> Self {
        let (text, spans) = (2048 + 24 * instructions, 128 + 4 * instructions);
        Self {
            text: String::with_capacity(text),
            spans: Vec::with_capacity(spans),
            ..Self::default()
        }
    }

    #[inline]
    pub fn push(&mut self, text: &str) {
        self.text.push_str(text);
    }

    pub fn show(&mut self, item: impl Display) {
        // Writing to a string cannot fail.
        let _ = write!(self.text, "{item}");
    }

    /// A space, or a line break if the line turns out too long.
    pub fn gap(&mut self) {
        self.gaps.push(Gap { offset: self.text.len(), depth: self.open.len() });
        self.text.push(' ');
    }

    /// Goes before each item of a list.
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

    /// Starts a span. One with no origin takes that of the span around it.
    pub fn open(&mut self, origin: Origin) {
        let outer = self.open.last().map(|&outer| &self.spans[outer]);
        self.open_span(origin, outer.is_some_and(|outer| outer.is_declaration));
    }

    /// Starts the span of a variable or a helper function.
    pub fn open_declaration(&mut self, origin: Origin) {
        self.open_span(origin, true);
    }

    fn open_span(&mut self, mut origin: Origin, is_declaration: bool) {
        if let (Origin::NONE, Some(&outer)) = (origin, self.open.last()) {
            origin = self.spans[outer].origin;
        }
        self.open.push(self.spans.len());
        self.spans.push(Span { range: self.text.len()..self.text.len(), origin, is_declaration });
    }

    pub fn close(&mut self) {
        if let Some(span) = self.open.pop() {
            self.spans[span].range.end = self.text.len();
            self.closed.push(span);
        }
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
        self.closed.retain(|&span| span < mark.spans);
    }

    pub fn end_line(&mut self) {
        if !self.fits() {
            self.wrap();
        }
        self.text.push('\n');
        self.line_start = self.text.len();
        self.gaps.clear();
        self.closed.clear();
    }

    fn wrap(&mut self) {
        let margin = (self.depth + 1) * INDENT;
        let breaks = self.choose_breaks(margin);
        let line = self.text.split_off(self.line_start);
        let mut from = 0;
        for offset in breaks.iter().map(|offset| offset - self.line_start) {
            self.text.push_str(&line[from..offset]);
            self.text.push('\n');
            self.text.extend(std::iter::repeat_n(' ', margin));
            from = offset + 1;
        }
        self.text.push_str(&line[from..]);
        let moved = |offset: usize| offset + margin * breaks.partition_point(|&at| at < offset);
        let first = self.spans.partition_point(|span| span.range.start < self.line_start);
        self.spans[first..].iter_mut().for_each(|span| span.range.start = moved(span.range.start));
        for &span in &self.closed {
            self.spans[span].range.end = moved(self.spans[span].range.end);
        }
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
