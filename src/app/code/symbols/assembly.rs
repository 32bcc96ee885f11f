//! The names in DXIL, the IR and SPIR-V, which have one instruction on a line.

use rustc_hash::FxHashMap;

use super::{SymbolId, SymbolKind, Symbols, is_letter, run_of, string_length};
use crate::app::code::{CodeText, Language};

/// LLVM writes the label of a numbered block as a comment.
const NUMBERED_LABEL: &str = "; <label>:";

#[derive(Default)]
struct Reader<'a> {
    symbols: Symbols,
    globals: FxHashMap<&'a str, SymbolId>,
    /// Without their `%`, which LLVM leaves off a label.
    locals: FxHashMap<&'a str, SymbolId>,
    /// Before the first function, `%` starts the name of a type.
    has_locals: bool,
}

pub fn read(code: &CodeText) -> Symbols {
    let has_locals = code.language() != Language::Llvm || code.changes().is_some();
    let mut reader = Reader { has_locals, ..Reader::default() };
    for line in 0..code.line_count() {
        let text = code.line_without_sign(line);
        reader.line(text, code.span(line).end - text.len());
    }
    reader.symbols
}

fn is_head(line: &str) -> bool {
    ["define ", "declare ", "fn "].iter().any(|word| line.starts_with(word))
}

fn is_label(line: &str) -> bool {
    let code = line.split_once(';').map_or(line, |(code, _)| code);
    line.starts_with(NUMBERED_LABEL) || !line.starts_with(' ') && code.trim_end().ends_with(':')
}

/// Functions hold blocks, and blocks hold instructions.
pub fn rank(language: Language, line: &str) -> usize {
    let op = line.split_whitespace().take(3).find(|word| word.starts_with("Op"));
    match (language, op) {
        (Language::Spirv, Some("OpLabel")) => 1,
        (Language::Spirv, Some("OpFunction" | "OpFunctionEnd") | None) => 0,
        (Language::Spirv, Some(_)) => 2,
        _ if is_label(line) => 1,
        _ if line.starts_with(' ') => 2,
        _ => 0,
    }
}

impl<'a> Reader<'a> {
    fn line(&mut self, line: &'a str, start: usize) {
        let (is_head, is_label) = (is_head(line), is_label(line));
        if is_head {
            (self.locals, self.has_locals) = (FxHashMap::default(), true);
        }
        let first = line.strip_prefix(NUMBERED_LABEL).unwrap_or(line.trim_start());
        let (mut rest, mut is_comment) = (first, false);
        while let Some(character) = rest.chars().next() {
            let is_first = rest.len() == first.len();
            let is_part = |it: char| is_letter(it) || "-.$".contains(it);
            let length = match character {
                '%' | '@' | '!' | '#' if rest[1..].starts_with('"') => {
                    1 + string_length(&rest[1..])
                }
                '%' | '@' | '!' | '#' => 1 + run_of(&rest[1..], is_part),
                '"' => string_length(rest),
                _ if is_first && is_label => run_of(rest, is_part),
                _ => run_of(rest, is_letter),
            };
            let (token, after) = rest.split_at(length.max(character.len_utf8()));
            let at = start + line.len() - rest.len();
            is_comment |= character == ';';
            let is_block = token.strip_prefix('b').is_some_and(|it| it.parse::<u32>().is_ok());
            let is_assigned = !is_comment && (after.starts_with(" = ") || after.starts_with(':'));
            let named = match character {
                _ if is_first && is_label => Some((self.local(token), true)),
                '%' | '@' | '!' | '#' if token.len() == 1 => None,
                '%' if self.has_locals && !self.globals.contains_key(token) => {
                    Some((self.local(token), is_assigned || is_head))
                }
                '%' | '!' | '#' => Some((self.global(token), is_assigned)),
                '@' => Some((self.global(token), is_assigned || is_head)),
                _ if is_block && after.starts_with('(') => Some((self.local(token), false)),
                _ if is_letter(character) && !character.is_ascii_digit() => Some((
                    self.global(token),
                    line.strip_prefix("fn ").map(str::len) == Some(rest.len()),
                )),
                _ => None,
            };
            if let Some((id, is_definition)) = named {
                self.symbols.mention(id, at..at + token.len(), is_definition);
            }
            rest = after;
        }
    }

    fn local(&mut self, token: &'a str) -> SymbolId {
        let known = self.locals.entry(token.trim_start_matches('%'));
        *known.or_insert_with(|| self.symbols.add(SymbolKind::Local))
    }

    fn global(&mut self, token: &'a str) -> SymbolId {
        *self.globals.entry(token).or_insert_with(|| self.symbols.add(SymbolKind::Global))
    }
}
