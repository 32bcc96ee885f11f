//! Enough of C's lexer to find arrays in a header, and entry points in HLSL.

use memchr::{memchr2, memmem};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token<'a> {
    Word(&'a [u8]),
    /// An integer or a character.
    Number(u64),
    Mark(u8),
    /// What is between the quotes.
    String(&'a [u8]),
    /// A float, or an integer too wide for any array.
    Other,
}

/// Gives each token with its position. Comments and `#if 0` blocks are left out: `dxc -Fh` puts
/// its listing in one.
#[derive(Clone)]
pub struct Tokens<'a> {
    text: &'a [u8],
    position: usize,
}

impl<'a> Tokens<'a> {
    pub(super) fn new(text: &'a [u8]) -> Self {
        Self { text, position: 0 }
    }

    fn rest(&self) -> &'a [u8] {
        self.text.get(self.position..).unwrap_or_default()
    }

    fn take_while(&mut self, is_taken: impl Fn(u8) -> bool) -> &'a [u8] {
        let rest = self.rest();
        let length = rest.iter().position(|&unit| !is_taken(unit)).unwrap_or(rest.len());
        self.position += length;
        &rest[..length]
    }

    fn skip_line(&mut self) {
        self.position += memchr2(b'\n', b'\r', self.rest()).unwrap_or(self.rest().len());
    }

    fn word_on_this_line(&mut self) -> &'a [u8] {
        self.take_while(|unit| unit == b' ' || unit == b'\t');
        self.take_while(is_word)
    }

    /// The body of a `#define` may be an array, so only other directives are skipped.
    fn directive(&mut self) {
        match self.word_on_this_line() {
            b"define" => return,
            b"if" if self.word_on_this_line() == b"0" => self.skip_disabled(),
            _ => {}
        }
        self.skip_line();
    }

    fn skip_disabled(&mut self) {
        let mut depth = 1usize;
        while depth > 0 && !self.rest().is_empty() {
            self.skip_line();
            self.take_while(|unit| unit.is_ascii_whitespace());
            if self.rest().starts_with(b"#") {
                self.position += 1;
                match self.word_on_this_line() {
                    b"if" | b"ifdef" | b"ifndef" => depth += 1,
                    b"endif" => depth -= 1,
                    b"else" | b"elif" if depth == 1 => depth = 0,
                    _ => {}
                }
            }
        }
    }

    /// What follows an opening quote. An unclosed one ends with its line.
    fn quoted(&mut self, quote: u8) -> &'a [u8] {
        let rest = self.rest();
        let mut length = 0;
        while let Some(&unit) = rest.get(length).filter(|it| ![quote, b'\n', b'\r'].contains(it)) {
            length += if unit == b'\\' { 2 } else { 1 };
        }
        self.position += length + 1;
        rest.get(..length).unwrap_or(rest)
    }
}

impl<'a> Iterator for Tokens<'a> {
    type Item = (usize, Token<'a>);

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let (start, rest) = (self.position, self.rest());
            let first = *rest.first()?;
            if first.is_ascii_digit() {
                let text = self.take_while(|unit| is_word(unit) || matches!(unit, b'.' | b'\''));
                return Some((start, integer(text).map_or(Token::Other, Token::Number)));
            }
            if is_word(first) {
                return Some((start, Token::Word(self.take_while(is_word))));
            }
            self.position += 1;
            match rest {
                [b'/', b'/', ..] => self.skip_line(),
                [b'/', b'*', inside @ ..] => {
                    self.position += memmem::find(inside, b"*/").unwrap_or(inside.len()) + 3;
                }
                [b'#', ..] => self.directive(),
                [b'"', ..] => {
                    return Some((start, Token::String(self.quoted(first))));
                }
                [b'\'', ..] => {
                    let value = character(self.quoted(first));
                    return Some((start, value.map_or(Token::Other, Token::Number)));
                }
                _ if first.is_ascii_punctuation() && first != b'\\' => {
                    return Some((start, Token::Mark(first)));
                }
                _ => {}
            }
        }
    }
}

fn is_word(unit: u8) -> bool {
    unit.is_ascii_alphanumeric() || unit == b'_'
}

fn integer(mut text: &[u8]) -> Option<u64> {
    while let [digits @ .., b'u' | b'U' | b'l' | b'L'] = text {
        text = digits;
    }
    match text {
        [b'0', b'x' | b'X', digits @ ..] => in_radix(digits, 16),
        [b'0', b'b' | b'B', digits @ ..] => in_radix(digits, 2),
        [b'0', digits @ ..] => in_radix(digits, 8),
        digits => in_radix(digits, 10),
    }
}

pub(super) fn character(text: &[u8]) -> Option<u64> {
    match text {
        [b'\\', b'x', digits @ ..] => in_radix(digits, 16),
        [b'\\', b'0'..=b'7', ..] => in_radix(&text[1..], 8),
        [b'\\', letter] => {
            let control = b"abtnvfr".iter().position(|known| known == letter);
            Some(control.map_or(u64::from(*letter), |after_bell| 7 + after_bell as u64))
        }
        [unit] => Some(u64::from(*unit)),
        _ => None,
    }
}

fn in_radix(digits: &[u8], radix: u32) -> Option<u64> {
    digits.iter().filter(|&&unit| unit != b'\'').try_fold(0u64, |value, &unit| {
        value.checked_mul(radix.into())?.checked_add(char::from(unit).to_digit(radix)?.into())
    })
}
