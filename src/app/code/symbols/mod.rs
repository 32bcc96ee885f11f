//! The names in a text, with where each is defined and used, and the lines that can be folded.
//!
//! They are read from the text alone, so they serve a user's source, half an edit and a diff alike.

mod assembly;
mod braced;
#[cfg(test)]
mod tests;

use std::ops::Range;

use super::{CodeText, Language};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolKind {
    /// A value, a variable, a parameter or a label of one function.
    Local,
    Global,
    Member,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct SymbolId(usize);

struct Symbol {
    kind: SymbolKind,
    definition: Option<Range<usize>>,
    /// Its part of [`Symbols::by_symbol`].
    mentions: Range<usize>,
}

/// One mention of a symbol.
#[derive(Clone)]
pub struct Name<'a> {
    pub span: Range<usize>,
    pub kind: SymbolKind,
    /// A keyword or an intrinsic has none, and nor has a name from another file.
    pub definition: Option<Range<usize>>,
    /// In the order of the text, this one and the definition among them.
    pub mentions: &'a [Range<usize>],
}

#[derive(Default)]
pub struct Symbols {
    symbols: Vec<Symbol>,
    /// In the order of the text.
    mentions: Vec<(Range<usize>, SymbolId)>,
    by_symbol: Vec<Range<usize>>,
    /// Each is a line that stays and those that it hides. They nest, and are sorted by start.
    folds: Vec<Range<usize>>,
}

impl Symbols {
    pub fn new(code: &CodeText) -> Self {
        let mut all = match code.language() {
            Language::Llvm | Language::Spirv | Language::Outline => assembly::read(code),
            _ => braced::read(code),
        };
        // The brackets of a diff do not pair up.
        if all.folds.is_empty() || code.changes().is_some() {
            all.folds = folds_by_rank(code);
        }
        all.folds.sort_unstable_by_key(|fold| (fold.start, std::cmp::Reverse(fold.end)));
        all.folds.dedup_by_key(|fold| fold.start);
        all.mentions.iter().for_each(|(_, id)| all.symbols[id.0].mentions.end += 1);
        let mut start = 0;
        for symbol in &mut all.symbols {
            (symbol.mentions, start) = (start..start, start + symbol.mentions.end);
        }
        all.by_symbol = vec![Range::default(); start];
        for (span, id) in &all.mentions {
            let own = &mut all.symbols[id.0].mentions;
            all.by_symbol[own.end] = span.clone();
            own.end += 1;
        }
        all
    }

    fn add(&mut self, kind: SymbolKind) -> SymbolId {
        self.symbols.push(Symbol { kind, definition: None, mentions: 0..0 });
        SymbolId(self.symbols.len() - 1)
    }

    /// Of several definitions, such as overloads, the first counts.
    fn mention(&mut self, id: SymbolId, span: Range<usize>, is_definition: bool) {
        if is_definition {
            self.symbols[id.0].definition.get_or_insert(span.clone());
        }
        self.mentions.push((span, id));
    }

    fn name(&self, (span, id): &(Range<usize>, SymbolId)) -> Name<'_> {
        let Symbol { kind, definition, mentions } = &self.symbols[id.0];
        let mentions = &self.by_symbol[mentions.clone()];
        Name { span: span.clone(), kind: *kind, definition: definition.clone(), mentions }
    }

    /// The name that holds a byte, or ends just before it.
    pub fn at(&self, offset: usize) -> Option<Name<'_>> {
        self.before(offset + 1).filter(|name| offset <= name.span.end)
    }

    /// The last name that starts before a byte.
    pub fn before(&self, offset: usize) -> Option<Name<'_>> {
        let count = self.mentions.partition_point(|(span, _)| span.start < offset);
        Some(self.name(&self.mentions[count.checked_sub(1)?]))
    }

    /// The first name that starts after a byte.
    pub fn after(&self, offset: usize) -> Option<Name<'_>> {
        let count = self.mentions.partition_point(|(span, _)| span.start <= offset);
        Some(self.name(self.mentions.get(count)?))
    }

    /// Every definition, in no order.
    pub fn definitions(&self) -> impl Iterator<Item = (SymbolKind, &Range<usize>)> {
        self.symbols.iter().filter_map(|it| Some((it.kind, it.definition.as_ref()?)))
    }

    pub fn folds(&self) -> &[Range<usize>] {
        &self.folds
    }

    pub fn fold_at(&self, line: usize) -> Option<&Range<usize>> {
        self.folds.get(self.folds.binary_search_by_key(&line, |fold| fold.start).ok()?)
    }
}

/// A line folds those after it that rank higher, as indented lines do.
fn folds_by_rank(code: &CodeText) -> Vec<Range<usize>> {
    let rank = |line: usize| {
        let text = code.line_without_sign(line);
        let rank = match (code.number(line), text.trim_start()) {
            (None, _) => return Some(0),
            (_, "") => return None,
            _ if matches!(code.language(), Language::Llvm | Language::Spirv) => {
                assembly::rank(code.language(), text)
            }
            (_, content) => text.len() - content.len(),
        };
        Some(rank + 1)
    };
    let ranked = (0..code.line_count()).filter_map(|line| Some((line, rank(line)?)));
    let (mut folds, mut open, mut end) = (Vec::new(), Vec::<(usize, usize)>::new(), 0);
    for (line, rank) in ranked.chain([(code.line_count(), 0)]) {
        while let Some((head, _)) = open.pop_if(|(_, own)| *own >= rank) {
            folds.extend(Some(head..end).filter(|fold| fold.len() > 1));
        }
        open.push((line, rank));
        end = line + 1;
    }
    folds
}

fn is_letter(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// How many bytes at the start of `text` are wanted.
fn run_of(text: &str, is_wanted: impl Fn(char) -> bool) -> usize {
    text.find(|character| !is_wanted(character)).unwrap_or(text.len())
}

/// The bytes of the string that `text` starts with. An open one ends with its line.
fn string_length(text: &str) -> usize {
    let inside = 1 + run_of(&text[1..], |it| it != '"' && it != '\n');
    inside + usize::from(text[inside..].starts_with('"'))
}
