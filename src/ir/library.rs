//! The helper functions that are written in WGSL, in `assets/helpers`.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::Effect;

/// In each file a function, with any comment above it, stands between blank lines and has none inside.
const FILES: &[&str] = &[
    include_str!("../../assets/helpers/arithmetic.wgsl"),
    include_str!("../../assets/helpers/double.wgsl"),
    include_str!("../../assets/helpers/int64.wgsl"),
    include_str!("../../assets/helpers/formats.wgsl"),
    include_str!("../../assets/helpers/waves.wgsl"),
];

static FUNCTIONS: LazyLock<FxHashMap<&'static str, (&'static str, Effect)>> = LazyLock::new(|| {
    let paragraphs = FILES.iter().flat_map(|file| file.split("\n\n")).map(str::trim);
    let functions = paragraphs.filter_map(|source| {
        let name = source.lines().find_map(|line| line.strip_prefix("fn "))?.split('(').next()?;
        let is_convergent = called_names(source).any(|called| {
            ["subgroup", "quad", "dpd", "wave_"].iter().any(|p| called.starts_with(p))
        });
        Some((name, (source, if is_convergent { Effect::Convergent } else { Effect::Pure })))
    });
    functions.collect()
});

pub fn find(name: &str) -> Option<(&'static str, Effect)> {
    FUNCTIONS.get(name).copied()
}

const IS_IN_WORD: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0u8);
    while byte.is_ascii() {
        table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
        byte += 1;
    }
    table
};

/// Each identifier and number of some WGSL outside its comments, and the text after it.
pub fn words(mut source: &str) -> impl Iterator<Item = (&str, &str)> {
    let is_in_word = |byte: u8| IS_IN_WORD[usize::from(byte)];
    std::iter::from_fn(move || {
        loop {
            source = &source[source.bytes().position(|it| is_in_word(it) || it == b'/')?..];
            let length = source.bytes().position(|it| !is_in_word(it)).unwrap_or(source.len());
            if length > 0 {
                let word;
                (word, source) = source.split_at(length);
                return Some((word, source));
            }
            source = &source[if source.starts_with("//") { source.find('\n')? } else { 1 }..];
        }
    })
}

/// Each identifier that stands directly before a parenthesis.
pub fn called_names(source: &str) -> impl Iterator<Item = &str> {
    words(source).filter_map(|(word, rest)| rest.starts_with('(').then_some(word))
}
