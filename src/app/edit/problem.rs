//! What a compiler or a validator says of a text.

use std::ops::Range;
use std::sync::Arc;

use crate::app::code::CodeText;
use crate::finding::Severity;

pub struct Problem {
    pub severity: Severity,
    pub place: Option<Place>,
    pub message: String,
}

/// In a draft as it was checked, which the user may have changed since.
pub struct Place {
    pub draft: usize,
    pub code: Arc<CodeText>,
    pub span: Range<usize>,
}

impl Problem {
    pub fn unplaced(message: impl ToString) -> Self {
        Self { severity: Severity::Error, place: None, message: message.to_string() }
    }
}

impl Place {
    /// The word at a line and a byte of it, both from 1. Without a column, the whole line.
    pub fn at(draft: usize, code: &Arc<CodeText>, line: u32, column: Option<u32>) -> Self {
        let (text, line) = (code.as_str(), line.saturating_sub(1) as usize);
        let whole = code.span(line);
        let span = column.map_or(code.content(line), |column| {
            let start = whole.start + column.saturating_sub(1) as usize;
            let start = text.floor_char_boundary(start.min(whole.end));
            let rest = text[start..whole.end]
                .trim_start_matches(|it: char| it.is_alphanumeric() || it == '_');
            start..whole.end - rest.len()
        });
        Self { draft, code: Arc::clone(code), span }
    }

    /// Where it is in a later text: it moves with what is typed before it.
    pub fn span_in(&self, now: &CodeText) -> Range<usize> {
        let (old, new) = (self.code.as_str().as_bytes(), now.as_str().as_bytes());
        let Range { start, end } = self.span;
        let is_before_changes = new.starts_with(&old[..start.min(old.len())]);
        let shift = |offset: usize| match is_before_changes {
            true => offset.min(new.len()),
            false => (offset + new.len()).saturating_sub(old.len()).min(new.len()),
        };
        shift(start)..shift(end)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::app::code::Language;

    #[test]
    fn a_place_is_a_word_and_follows_typing() {
        let code = |text: &str| Arc::new(CodeText::new(text.to_owned(), Language::Hlsl));
        let place = Place::at(0, &code("a;\n é = oops;\n"), 2, Some(7));
        for text in ["a;\n é = oops;\n", "\n\na;\n é = oops;\n", "a;\n é = oops;\nmore"] {
            assert_eq!(&text[place.span_in(&code(text))], "oops");
        }
        assert_eq!(Place::at(0, &code("é"), 9, Some(99)).span, 2..2);
    }
}
