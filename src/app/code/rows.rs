//! The rows that a text takes on the screen: a folded line has none, and a wrapped one several.

use std::ops::Range;

use super::CodeText;
use super::text::{TAB_COLUMNS, cells};

/// What one row shows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Row {
    /// Its place among the rows.
    pub index: usize,
    pub line: usize,
    pub span: Range<usize>,
    /// The empty columns before a row that goes on with a line.
    pub indent: usize,
}

#[derive(Clone, Copy)]
struct Start {
    line: usize,
    offset: usize,
    indent: usize,
}

/// By default, each line is one row.
#[derive(Default)]
pub struct Rows {
    starts: Option<Vec<Start>>,
    pub is_wrapped: bool,
}

impl Rows {
    /// `folds` are sorted by start. Each hides its lines but the first.
    pub fn new(code: &CodeText, folds: &[Range<usize>], columns: Option<usize>) -> Self {
        let is_wrapped = columns.is_some();
        let columns = columns.filter(|&columns| columns < code.widest());
        if folds.is_empty() && columns.is_none() {
            return Self { starts: None, is_wrapped };
        }
        let (mut starts, mut folds, mut line) = (Vec::new(), folds.iter().peekable(), 0);
        while line < code.line_count() {
            let offset = code.span(line).start;
            starts.push(Start { line, offset, indent: 0 });
            if let Some(columns) = columns {
                let indent = code.column(line, code.content(line).start) + TAB_COLUMNS;
                let (indent, mut room, mut rest) =
                    (indent.min(columns / 2), columns, code.line(line));
                while let Some(length) = break_in(rest, room) {
                    (rest, room) = (&rest[length..], columns - indent);
                    starts.push(Start { line, offset: code.span(line).end - rest.len(), indent });
                }
            }
            while folds.next_if(|fold| fold.start < line).is_some() {}
            line = folds.next_if(|fold| fold.start == line).map_or(0, |it| it.end).max(line + 1);
        }
        Self { starts: Some(starts), is_wrapped }
    }

    /// At least 1.
    pub fn count(&self, code: &CodeText) -> usize {
        self.starts.as_ref().map_or(code.line_count(), Vec::len)
    }

    /// A row past the last is the last.
    pub fn get(&self, code: &CodeText, index: usize) -> Row {
        let index = index.min(self.count(code) - 1);
        let Some(starts) = &self.starts else {
            return Row { index, line: index, span: code.span(index), indent: 0 };
        };
        let Start { line, offset, indent } = starts[index];
        let next = starts.get(index + 1).filter(|next| next.line == line);
        Row { index, line, span: offset..next.map_or(code.span(line).end, |it| it.offset), indent }
    }

    /// The row of a byte or, if that is folded away, the last one before it.
    pub fn at(&self, code: &CodeText, offset: usize) -> Row {
        let index = match &self.starts {
            Some(starts) => starts.partition_point(|start| start.offset <= offset) - 1,
            None => code.line_of(offset),
        };
        self.get(code, index)
    }
}

/// The bytes of the first row, if `text` takes more than one. It ends before a comment or after a
/// space, where that leaves it a third full.
fn break_in(text: &str, columns: usize) -> Option<usize> {
    let (limit, _) = cells(text).nth(columns)?;
    let first = text.chars().next()?.len_utf8();
    let fair = |at: &usize| *at > limit / 3 && !text[..*at].trim_start().is_empty();
    let after = |marks: &[char]| text[..limit].rfind(marks).map(|at| at + 1).filter(fair);
    let comment = ["  ;", "  //"].iter().find_map(|mark| text[..limit].find(mark)).map(|at| at + 2);
    let length = comment
        .filter(fair)
        .or_else(|| after(&[' ', '\t']))
        .or_else(|| after(&['(', '[', ',', '.']))
        .unwrap_or(limit);
    Some(length.max(first)).filter(|&length| length < text.len())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::app::code::Language;

    fn shown(text: &str, folds: &[Range<usize>], columns: Option<usize>) -> Vec<String> {
        let code = CodeText::new(text.to_owned(), Language::Hlsl);
        let rows = Rows::new(&code, folds, columns);
        let spell = |index| {
            let row = rows.get(&code, index);
            assert_eq!(rows.at(&code, row.span.start), row);
            " ".repeat(row.indent) + &text[row.span]
        };
        (0..rows.count(&code)).map(spell).collect()
    }

    #[test]
    fn a_long_line_breaks_between_words_and_goes_on_indented() {
        let rows = shown("a\n  sum = first + second;\n", &[], Some(16));
        assert_eq!(rows, ["a", "  sum = first + ", "      second;"]);
        assert_eq!(shown("%1 = f(%2)  ; eye.x", &[], Some(16)), ["%1 = f(%2)  ", "    ; eye.x"]);
        assert_eq!(shown("éééééééééé", &[], Some(6)), ["éééééé", "   ééé", "   é"]);
    }

    #[test]
    fn a_fold_hides_its_lines_and_the_folds_in_them() {
        assert_eq!(shown("a\nb\nc\nd\ne\nf", &[0..3, 1..3, 4..6], None), ["a", "d", "e"]);
    }
}
