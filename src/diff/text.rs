//! A program as the comparison sees it: statements of words and names.

use std::ops::Range;

/// A value or a label, whose spelling does not matter. It indexes [`Text::spellings`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Name(pub u32);

impl Name {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone)]
pub struct Token {
    /// Within its statement's text.
    pub span: Range<usize>,
    pub name: Option<Name>,
}

/// How far a statement can move without meaning anything else.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Mobility {
    #[default]
    Fixed,
    Within(Name),
    Anywhere,
}

/// One line, or several that are wrapped for width. Only its tokens and details are compared.
#[derive(Clone, Default)]
pub struct Statement {
    pub text: String,
    /// Of its first line, from 0.
    pub line: usize,
    pub tokens: Vec<Token>,
    pub defines: Option<Name>,
    /// Runs of tokens, all of one length, whose order does not matter.
    pub commuting: Vec<Range<usize>>,
    pub mobility: Mobility,
    /// Sorted facts that the text leaves out, such as types. They are shown where they differ.
    pub details: Vec<String>,
}

#[derive(Clone, Default)]
pub struct Text {
    pub statements: Vec<Statement>,
    pub spellings: Vec<String>,
    /// The first name of each function. Those of two functions may be spelled alike.
    pub scope_starts: Vec<Name>,
}

impl Text {
    pub fn start_scope(&mut self) {
        self.scope_starts.push(Name(self.spellings.len() as u32));
    }

    pub fn scope_of(&self, name: Name) -> usize {
        self.scope_starts.partition_point(|&start| start <= name)
    }

    pub fn add_name(&mut self, spelling: &str) -> Name {
        self.spellings.push(spelling.to_owned());
        Name(self.spellings.len() as u32 - 1)
    }
}

/// Splits a line into runs of letters, with any quoted text in them, and single other characters.
/// A number keeps its point.
pub fn words(line: &str, is_letter: impl Fn(char) -> bool) -> Vec<Range<usize>> {
    let (mut found, mut characters) = (Vec::new(), line.char_indices().peekable());
    while let Some((start, first)) = characters.next() {
        if first.is_whitespace() {
            continue;
        }
        let (mut is_quoted, mut end) = (first == '"', start + first.len_utf8());
        let is_word = is_quoted || is_letter(first);
        let continues = |next: char, is_quoted: bool| {
            is_quoted || next == '"' || is_letter(next) || next == '.' && first.is_ascii_digit()
        };
        while let Some((at, next)) = characters.next_if(|it| is_word && continues(it.1, is_quoted))
        {
            is_quoted ^= next == '"';
            end = at + next.len_utf8();
        }
        found.push(start..end);
    }
    found
}
