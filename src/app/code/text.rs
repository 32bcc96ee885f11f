//! Immutable text, indexed by line, with its highlighting filled in as lines come into view.

use std::ops::Range;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;
use unicode_width::UnicodeWidthChar;

use super::highlight::{Language, Token, highlight};
use super::symbols::Symbols;

/// Lines that are highlighted together.
const CHUNK_LINES: usize = 16;
/// On each side of an edit, so many lines keep their colours until they are highlighted again.
const CARRIED_LINES: usize = 150;
pub(super) const TAB_COLUMNS: usize = 4;

/// What a unified diff has beside its text, whose lines start with their signs.
#[derive(Default)]
pub struct Changes {
    /// For each line, its number on its own side; none for a heading.
    pub numbers: Vec<Option<usize>>,
    /// The parts of lines that differ, in order.
    pub words: Vec<Range<usize>>,
}

/// A place in a text, which a rename or a small edit leaves about where it is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

pub struct CodeText {
    changes: Option<Changes>,
    highest_number: usize,
    text: String,
    language: Language,
    starts: Vec<usize>,
    widest: usize,
    chunks: Vec<OnceLock<Vec<Vec<Token>>>>,
    symbols: OnceLock<Symbols>,
    is_editable: bool,
    /// By line, from before an edit.
    carried: FxHashMap<usize, Vec<Token>>,
}

impl CodeText {
    pub fn new(text: String, language: Language) -> Self {
        Self::indexed(text, language, false)
    }

    /// It has an empty line after its last line's end, for the caret to go to.
    pub(super) fn editable(text: String, language: Language) -> Self {
        Self::indexed(text, language, true)
    }

    fn indexed(text: String, language: Language, is_editable: bool) -> Self {
        let breaks = memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1);
        let breaks = breaks.filter(|&at| is_editable || at < text.len());
        let starts: Vec<_> = [0].into_iter().chain(breaks).collect();
        Self {
            changes: None,
            highest_number: starts.len(),
            widest: text.lines().map(width).max().unwrap_or(0),
            chunks: starts.chunks(CHUNK_LINES).map(|_| OnceLock::new()).collect(),
            text,
            language,
            starts,
            symbols: OnceLock::new(),
            is_editable,
            carried: FxHashMap::default(),
        }
    }

    /// The text after an edit, which does not flicker while it is highlighted again.
    pub(super) fn with_replaced(&self, range: Range<usize>, inserted: &str) -> Self {
        let text = [&self.text[..range.start], inserted, &self.text[range.end..]].concat();
        let mut edited = Self::editable(text, self.language);
        let (first, last) = (self.line_of(range.start), self.line_of(range.end));
        let new_last = edited.line_of(range.start + inserted.len());
        let above = (first.saturating_sub(CARRIED_LINES)..=first).map(|line| (line, line));
        let below = (1..CARRIED_LINES).map(|by| (last + by, new_last + by));
        let carry = |(old, new)| Some((new, self.shown_tokens(old)?.to_vec()));
        edited.carried = above.chain(below).filter_map(carry).collect();
        let start = range.start - self.starts[first];
        let tokens = edited.carried.get_mut(&first).into_iter().flatten();
        for token in tokens.filter(|token| token.end >= start) {
            token.end = (token.end + inserted.len()).saturating_sub(range.len()).max(start);
        }
        edited
    }

    pub fn with_changes(self, changes: Changes) -> Self {
        let highest_number = changes.numbers.iter().flatten().copied().max().unwrap_or(0);
        Self { changes: Some(changes), highest_number, ..self }
    }

    pub(super) fn changes(&self) -> Option<&Changes> {
        self.changes.as_ref()
    }

    pub fn is_diff(&self) -> bool {
        self.changes.is_some()
    }

    /// What the gutter shows beside a line.
    pub(super) fn number(&self, line: usize) -> Option<usize> {
        self.changes().map_or(Some(line + 1), |changes| *changes.numbers.get(line)?)
    }

    pub(super) fn highest_number(&self) -> usize {
        self.highest_number
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub(super) fn is_editable(&self) -> bool {
        self.is_editable
    }

    pub fn language(&self) -> Language {
        self.language
    }

    /// At least 1.
    pub fn line_count(&self) -> usize {
        self.starts.len()
    }

    /// The length of the longest line, in characters.
    pub fn widest(&self) -> usize {
        self.widest
    }

    /// A line's bytes without its end. A line past the last is the last.
    pub fn span(&self, line: usize) -> Range<usize> {
        let line = line.min(self.line_count() - 1);
        let start = self.starts[line];
        let end = self.starts.get(line + 1).copied().unwrap_or(self.text.len());
        start..start + self.text[start..end].trim_end_matches(['\n', '\r']).len()
    }

    pub fn line(&self, line: usize) -> &str {
        &self.text[self.span(line)]
    }

    /// Without the `+`, `-` or space that a diff puts first.
    pub(super) fn line_without_sign(&self, line: usize) -> &str {
        let is_signed = self.changes.is_some() && self.number(line).is_some();
        self.line(line).get(usize::from(is_signed)..).unwrap_or_default()
    }

    /// Too slow for the window's thread, the first time.
    pub fn symbols(&self) -> &Symbols {
        self.symbols.get_or_init(|| Symbols::new(self))
    }

    pub(super) fn known_symbols(&self) -> Option<&Symbols> {
        self.symbols.get()
    }

    pub fn position(&self, offset: usize) -> Position {
        let line = self.line_of(offset);
        Position { line, column: self.column(line, offset) }
    }

    /// A line's bytes without its indentation.
    pub fn content(&self, line: usize) -> Range<usize> {
        let span = self.span(line);
        span.end - self.line(line).trim_start().len()..span.end
    }

    /// The identifier that a byte is part of; empty if there is none.
    pub fn word_at(&self, offset: usize) -> &str {
        let is_letter = |character: char| character.is_alphanumeric() || character == '_';
        let (before, after) = self.text.split_at_checked(offset).unwrap_or_default();
        let end = before.len() + after.len() - after.trim_start_matches(is_letter).len();
        if end == before.len() {
            ""
        } else {
            &self.text[before.trim_end_matches(is_letter).len()..end]
        }
    }

    pub fn line_of(&self, offset: usize) -> usize {
        self.starts.partition_point(|&start| start <= offset) - 1
    }

    /// The lines that a range of bytes touches.
    pub fn lines_of(&self, span: &Range<usize>) -> Range<usize> {
        self.line_of(span.start)..self.line_of(span.end.saturating_sub(1).max(span.start)) + 1
    }

    /// The column of a byte, kept within the line.
    pub fn column(&self, line: usize, offset: usize) -> usize {
        let span = self.span(line);
        let end = self.text.floor_char_boundary(offset.clamp(span.start, span.end));
        width(&self.text[span.start..end])
    }

    /// The byte at a column, kept within the line.
    pub fn offset(&self, line: usize, column: usize) -> usize {
        let span = self.span(line);
        span.start + cells(self.line(line)).nth(column).map_or(span.len(), |(at, _)| at)
    }

    pub(super) fn shown_tokens(&self, line: usize) -> Option<&[Token]> {
        self.tokens(line).or_else(|| self.carried.get(&line).map(Vec::as_slice))
    }

    /// `None` until [`Self::highlight`] has covered the line.
    pub(super) fn tokens(&self, line: usize) -> Option<&[Token]> {
        self.chunks.get(line / CHUNK_LINES)?.get()?.get(line % CHUNK_LINES).map(Vec::as_slice)
    }

    /// Too slow for the window's thread.
    pub(super) fn highlight(&self, lines: Range<usize>) {
        let chunks = self.chunks.iter().enumerate().take(lines.end.div_ceil(CHUNK_LINES));
        for (index, chunk) in chunks.skip(lines.start / CHUNK_LINES) {
            let lines = index * CHUNK_LINES..self.line_count().min((index + 1) * CHUNK_LINES);
            chunk.get_or_init(|| {
                // Only people write comments that span lines.
                let before = &self.text[..self.span(lines.start).start];
                let is_written = self.language == Language::Hlsl || self.is_editable;
                let opener = (is_written && ends_in_comment(before)).then_some("/*");
                let lines = opener.into_iter().chain(lines.map(|line| self.line(line)));
                highlight(self.language, lines).split_off(opener.iter().len())
            });
        }
    }
}

/// What fills each column of a line, with its byte there. A tab fills those up to the next stop,
/// and a CJK character fills two.
pub(super) fn cells(line: &str) -> impl Iterator<Item = (usize, char)> {
    let (mut characters, mut second_half) = (line.char_indices().peekable(), None);
    (1..).map_while(move |next_column| {
        second_half.take().or_else(|| match *characters.peek()? {
            (at, wide) if wide.width() == Some(2) => {
                second_half = Some((at, ' '));
                characters.next()
            }
            tab @ (_, '\t') if next_column % TAB_COLUMNS != 0 => Some(tab),
            _ => characters.next(),
        })
    })
}

pub(super) fn width(line: &str) -> usize {
    if line.is_ascii() && !line.contains('\t') { line.len() } else { cells(line).count() }
}

/// Whether C-like text ends after a `/*` and before its `*/`.
fn ends_in_comment(mut text: &str) -> bool {
    while let Some((_, rest)) = text.split_once('/') {
        text = match rest.split_at_checked(1) {
            Some(("/", comment)) => comment.split_once('\n').map_or("", |(_, after)| after),
            Some(("*", comment)) => match comment.split_once("*/") {
                Some((_, after)) => after,
                None => return true,
            },
            _ => rest,
        };
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_comment_is_one_to_its_end() {
        use crate::app::code::highlight::Kind;
        let text = format!("// /*\na / b; /* é\n{}*/\n{}", "if\n".repeat(20), "if\n".repeat(20));
        let code = CodeText::new(text, Language::Hlsl);
        code.highlight(0..code.line_count());
        let is_comment = |line| code.tokens(line).unwrap()[0].kind == Kind::Comment;
        assert_eq!([1, 2, 20, 23, 40].map(is_comment), [false, true, true, false, false]);
    }

    #[test]
    fn an_edit_keeps_the_colours_around_it() {
        let code = CodeText::editable("if (a) return;\n// b\n".to_owned(), Language::Hlsl);
        code.highlight(0..code.line_count());
        let ends = |code: &CodeText, line| -> Vec<_> {
            code.shown_tokens(line).unwrap().iter().map(|token| token.end).collect()
        };
        let (typed, broken) = (code.with_replaced(5..5, "bc"), code.with_replaced(14..14, "\n"));
        assert_eq!(ends(&broken, 2), ends(&code, 1));
        let carried = ends(&typed, 0);
        typed.highlight(0..1);
        assert_eq!(carried, ends(&typed, 0));
    }

    #[test]
    fn a_tab_reaches_to_the_next_stop() {
        let code = CodeText::new("a\tb\t\tc".to_owned(), Language::Hlsl);
        assert_eq!((code.column(0, 2), code.column(0, 5), code.widest()), (4, 12, 13));
        assert_eq!([3, 4, 11].map(|column| code.offset(0, column)), [1, 2, 4]);
    }

    #[test]
    fn a_cjk_character_fills_two_columns() {
        let code = CodeText::new("a水面b".to_owned(), Language::Hlsl);
        assert_eq!((code.column(0, 7), code.widest()), (5, 6));
        assert_eq!([1, 2, 3, 5].map(|column| code.offset(0, column)), [1, 1, 4, 7]);
    }

    #[test]
    fn lines_columns_and_offsets_agree() {
        let code = CodeText::new("ab\r\n  é=1\n\nz\n".to_owned(), Language::Wgsl);
        let lines: Vec<_> = (0..code.line_count()).map(|line| code.line(line)).collect();
        assert_eq!(lines, ["ab", "  é=1", "", "z"]);
        assert_eq!((code.offset(1, 3), code.column(1, 8)), (8, 3));
        assert_eq!((code.offset(1, 99), code.column(1, 7), code.column(1, 0)), (10, 2, 0));
        assert_eq!((code.content(1), code.lines_of(&(1..11))), (6..10, 0..2));
        assert_eq!(CodeText::new(String::new(), Language::Wgsl).span(5), 0..0);
    }
}
