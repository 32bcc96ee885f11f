//! Finds an array's name among the tokens before it, in C, C++, C# or Rust.

use super::Token;

const MAX_NAME_BYTES: usize = 256;
/// These may come before a `[` without being the name.
const KEYWORDS: [&str; 9] =
    ["static", "byte", "sbyte", "short", "ushort", "int", "uint", "long", "ulong"];

#[derive(Default)]
pub struct Declaration<'a> {
    /// `BYTE name[]`
    before_bracket: Option<&'a [u8]>,
    /// `const NAME: &[u8]`
    before_colon: Option<&'a [u8]>,
    /// `byte[] name = new byte[]`
    before_equals: Option<&'a [u8]>,
    last_word: Option<&'a [u8]>,
    recent: [Option<Token<'a>>; 3],
    is_in_brackets: bool,
}

impl<'a> Declaration<'a> {
    pub fn see(&mut self, token: Token<'a>) {
        use Token::{Mark, Word};
        if let [Some(Word(b"const" | b"static" | b"let")), Some(Word(name)), Some(Mark(b':'))] =
            self.recent
            && token != Mark(b':')
        {
            self.before_colon = Some(name);
        }
        match (self.recent[2], token) {
            (_, Mark(b';')) if self.is_in_brackets => {}
            (_, Mark(b';' | b'}')) => *self = Self::default(),
            (Some(Word(word)), Mark(b'[')) if !KEYWORDS.iter().any(|it| it.as_bytes() == word) => {
                self.before_bracket.get_or_insert(word);
            }
            (_, Mark(b'=')) => self.before_equals = self.last_word,
            (_, Mark(b')')) => self.before_equals = None,
            (_, Word(word)) => self.last_word = Some(word),
            _ => {}
        }
        if let Mark(mark) = token {
            self.is_in_brackets = mark == b'[';
        }
        self.recent = [self.recent[1], self.recent[2], Some(token)];
    }

    pub fn name(self) -> Option<&'a str> {
        let word =
            self.before_bracket.or(self.before_colon).or(self.before_equals).or(self.last_word);
        str::from_utf8(word.filter(|word| word.len() <= MAX_NAME_BYTES)?).ok()
    }
}
