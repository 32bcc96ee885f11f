//! Finds the arrays of integers in a C header.
//!
//! Any long list of integers counts, with or without a declaration, and its values give its
//! element size: type names are too often an engine's own.

use super::{Text, Token, Tokens};

/// The smallest container is 32 bytes, in elements of at most 8.
const MIN_ELEMENTS: usize = 4;
const MAX_NAME_BYTES: usize = 256;

pub struct Array<'a> {
    pub name: Option<&'a str>,
    text: &'a Text,
    elements: Elements<'a>,
    count: usize,
    element_bytes: usize,
}

impl Array<'_> {
    pub fn size(&self) -> usize {
        self.count * self.element_bytes
    }

    pub fn bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(self.size());
        for (_, value) in self.elements.clone() {
            bytes.extend_from_slice(&value.to_le_bytes()[..self.element_bytes]);
        }
        bytes
    }

    /// Tells where in the file a byte of the array is spelled. Ask in rising order.
    pub fn locator(&self) -> impl FnMut(usize) -> usize {
        let mut elements = self.elements.clone().enumerate().peekable();
        move |byte| {
            while elements.next_if(|&(index, _)| index < byte / self.element_bytes).is_some() {}
            elements.peek().map_or(0, |&(_, (position, _))| self.text.file_offset(position))
        }
    }
}

pub fn arrays(text: &Text) -> impl Iterator<Item = Array<'_>> {
    let (mut tokens, mut declaration) = (text.tokens(), Declaration::default());
    std::iter::from_fn(move || {
        loop {
            let elements = Elements { tokens: tokens.clone(), is_over: false };
            let (mut rest, mut count, mut element_bytes) = (elements.clone(), 0, 1);
            for (_, value) in rest.by_ref() {
                count += 1;
                element_bytes = element_bytes.max(bytes_to_hold(value));
            }
            if count == 0 {
                declaration.see(tokens.next()?.1);
                continue;
            }
            tokens = rest.tokens;
            if count >= MIN_ELEMENTS {
                let name = std::mem::take(&mut declaration).name();
                return Some(Array { name, text, elements, count, element_bytes });
            }
        }
    })
}

fn bytes_to_hold(value: i128) -> usize {
    let fits = |bytes: &usize| (-1 << (bytes * 8 - 1)..1 << (bytes * 8)).contains(&value);
    [1, 2, 4].into_iter().find(fits).unwrap_or(8)
}

/// Integers between commas, each with its position. It stops before whatever else comes.
#[derive(Clone)]
struct Elements<'a> {
    tokens: Tokens<'a>,
    is_over: bool,
}

impl Iterator for Elements<'_> {
    type Item = (usize, i128);

    fn next(&mut self) -> Option<Self::Item> {
        if self.is_over {
            return None;
        }
        let mut ahead = self.tokens.clone();
        let element = match ahead.next()? {
            (position, Token::Number(value)) => (position, value.into()),
            (position, Token::Mark(b'-')) => match ahead.next()? {
                (_, Token::Number(value)) => (position, -i128::from(value)),
                _ => return None,
            },
            _ => return None,
        };
        self.tokens = ahead.clone();
        self.is_over = !matches!(ahead.next(), Some((_, Token::Mark(b','))));
        if !self.is_over {
            self.tokens = ahead;
        }
        Some(element)
    }
}

/// The name is the word before the first `[`, or else the last word.
#[derive(Default)]
struct Declaration<'a> {
    word: Option<&'a [u8]>,
    follows_word: bool,
    is_settled: bool,
}

impl<'a> Declaration<'a> {
    fn see(&mut self, token: Token<'a>) {
        match token {
            Token::Mark(b';' | b'}') => *self = Self::default(),
            Token::Mark(b'[') if self.follows_word => self.is_settled = true,
            Token::Word(word) if !self.is_settled => self.word = Some(word),
            _ => {}
        }
        self.follows_word = matches!(token, Token::Word(word) if word != b"static");
    }

    fn name(self) -> Option<&'a str> {
        str::from_utf8(self.word.filter(|word| word.len() <= MAX_NAME_BYTES)?).ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(source: &str) -> Vec<(String, Vec<u8>)> {
        let text = Text::new(source.into());
        arrays(&text).map(|it| (it.name.unwrap_or("").to_owned(), it.bytes())).collect()
    }

    #[test]
    fn every_spelling_of_an_element_is_read() {
        let source = r"char a[] = {0x44, 88u, 0102, 'C', -1, '\n', '\x7f', 0b11, /* 9, */ 1'0,};";
        assert_eq!(found(source), [("a".to_owned(), b"DXBC\xff\n\x7f\x03\n".to_vec())]);
        let words = found("DWORD w[4] ALIGN(4) = {0x43425844UL, 0, -2, 1};");
        assert_eq!(words, [("w".to_owned(), b"DXBC\0\0\0\0\xfe\xff\xff\xff\x01\0\0\0".to_vec())]);
    }

    #[test]
    fn each_kind_of_declaration_gives_its_name() {
        let source = "#include <array>\n[[maybe_unused]] const BYTE a[SIZE] = {1,2,3,4};\n\
            constexpr std::array<uint8_t, 4> b{{1,2,3,4}};\n#define C 1,2,\\\n3,4\n;1,2,3,4";
        let names: Vec<_> = found(source).into_iter().map(|(name, _)| name).collect();
        assert_eq!(names, ["a", "b", "C", ""]);
    }

    #[test]
    fn disabled_text_is_no_array() {
        let source = "#if 0\r/* it's {1,2,3,4}\r#ifdef X\r#else\r#endif\r5,6,7,8\r#endif\r\
            // 1,2,3,4\rchar *s = \"1,2,3,4\"; int kept[] = {4,3,2,1};";
        assert_eq!(found(source), [("kept".to_owned(), vec![4, 3, 2, 1])]);
    }
}
