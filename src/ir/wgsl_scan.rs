//! Reads what little must be known of a helper's WGSL.

use smallvec::SmallVec;

use super::{Type, Want};

const IS_IN_WORD: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0u8);
    while byte.is_ascii() {
        table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
        byte += 1;
    }
    table
};

pub fn is_in_word(byte: u8) -> bool {
    IS_IN_WORD[usize::from(byte)]
}

/// Each identifier and number of some WGSL outside its comments, and the text after it. A member's
/// name declares nothing, and is left out.
pub fn words(mut source: &str) -> impl Iterator<Item = (&str, &str)> {
    std::iter::from_fn(move || {
        loop {
            let before;
            (before, source) =
                source.split_at(source.bytes().position(|it| is_in_word(it) || it == b'/')?);
            let length = source.bytes().position(|it| !is_in_word(it)).unwrap_or(source.len());
            if length > 0 {
                let word;
                (word, source) = source.split_at(length);
                if before.ends_with('.') {
                    continue;
                }
                return Some((word, source));
            }
            source = &source[if source.starts_with("//") { source.find('\n')? } else { 1 }..];
        }
    })
}

/// Each identifier that stands directly before a parenthesis, outside comments.
pub fn called_names(mut source: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        loop {
            let before;
            (before, source) = source.split_at(memchr::memchr2(b'(', b'/', source.as_bytes())?);
            let is_call = source.starts_with('(');
            source = &source[if source.starts_with("//") { line_end(source) } else { 1 }..];
            let start = before.bytes().rposition(|it| !is_in_word(it)).map_or(0, |at| at + 1);
            if is_call && start < before.len() {
                return Some(&before[start..]);
            }
        }
    })
}

fn line_end(text: &str) -> usize {
    memchr::memchr(b'\n', text.as_bytes()).unwrap_or(text.len())
}

/// A function whose signature stands on one line, taken apart.
#[derive(Default)]
pub struct FunctionText<'a> {
    pub name: &'a str,
    pub wants: SmallVec<[Want; 8]>,
    /// The name of its result's type.
    pub result: Option<&'a str>,
    pub body: &'a str,
}

impl<'a> FunctionText<'a> {
    pub fn read(mut source: &'a str) -> Option<Self> {
        while !source.starts_with("fn ") {
            source = source.get(line_end(source) + 1..)?;
        }
        let (header, body) = source.split_at(memchr::memchr(b'{', source.as_bytes())?);
        let open = header.bytes().position(|it| it == b'(')?;
        let close = header.bytes().rposition(|it| it == b')')?;
        let mut params = header.get(open..close)?;
        let mut wants = SmallVec::new();
        while let Some(colon) = params.bytes().position(|it| it == b':') {
            params = params.get(colon + 2..)?;
            let ty;
            (ty, params) =
                params.split_at(params.bytes().position(|it| it == b',').unwrap_or(params.len()));
            wants.push(Type::parse(ty).map_or(Want::Any, Want::of));
        }
        let result = header[close..].strip_prefix(") -> ").map(str::trim_ascii_end);
        Some(Self { name: &header["fn ".len()..open], wants, result, body })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_function_is_taken_apart_and_its_comments_call_nothing() {
        let source = "// Unlike abs(x): {odd}.\n\
            fn pick(a: vec2i, b: ptr<function, u32>, c: u32) -> array<u32, 2> {\n\
            // not min(a)\n    return first(a / (c)) + bitcast<u32>(second_2(c));\n}";
        let function = FunctionText::read(source).expect("it is a function");
        assert_eq!((function.name, function.result), ("pick", Some("array<u32, 2>")));
        assert_eq!(function.wants[..], [Want::Signed, Want::Any, Want::Unsigned]);
        assert_eq!(called_names(function.body).collect::<Vec<_>>(), ["first", "second_2"]);
    }

    #[test]
    fn a_member_is_no_word() {
        let found: Vec<_> = words("return scene.count + count;").map(|(word, _)| word).collect();
        assert_eq!(found, ["return", "scene", "count"]);
    }
}
