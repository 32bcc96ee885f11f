//! The names in HLSL, WGSL, MSL and GLSL. It follows scopes, and the types of structs as far as
//! they tell whose member is meant. It expands no macro, and takes every branch of an `#if`.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{SymbolId, SymbolKind, Symbols, is_letter, run_of, string_length};
use crate::app::code::{CodeText, Language};

/// The words that can stand before a name without declaring it.
const STATEMENTS: [&str; 4] = ["return", "else", "case", "do"];
const WGSL_DECLARERS: [&str; 7] = ["let", "var", "const", "override", "fn", "struct", "alias"];
/// What these declare in their braces belongs to the scope around them.
const OPEN_BLOCKS: [&str; 5] = ["cbuffer", "tbuffer", "namespace", "uniform", "buffer"];
const MAX_TEMPLATE_TOKENS: usize = 24;

#[derive(Clone, Copy, Default)]
struct Token<'a> {
    text: &'a str,
    start: usize,
    is_in_directive: bool,
}

impl Token<'_> {
    fn is_word(self) -> bool {
        self.text.starts_with(|it: char| is_letter(it) && !it.is_ascii_digit())
    }

    fn span(self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }
}

/// Without spaces and comments.
fn tokens(text: &str) -> Vec<Token<'_>> {
    let (mut tokens, mut start, mut is_in_directive) = (Vec::<Token>::new(), 0, false);
    while let Some(character) = text[start..].chars().next() {
        let rest = &text[start..];
        let (length, is_kept) = match rest.as_bytes() {
            [b'/', b'/', ..] => (run_of(rest, |it| it != '\n'), false),
            [b'/', b'*', ..] => (rest[2..].find("*/").map_or(rest.len(), |at| at + 4), false),
            [b'"', ..] => (string_length(rest), true),
            [b':', b':', ..] | [b'-', b'>', ..] => (2, true),
            [b'0'..=b'9', ..] => (run_of(rest, |it| is_letter(it) || it == '.'), true),
            _ if is_letter(character) => (run_of(rest, is_letter), true),
            _ => (character.len_utf8(), !character.is_whitespace()),
        };
        match character {
            '#' => is_in_directive = true,
            '\n' => is_in_directive &= text[..start].trim_end_matches('\r').ends_with('\\'),
            _ => {}
        }
        tokens.extend(is_kept.then(|| Token { text: &rest[..length], start, is_in_directive }));
        start += length;
    }
    tokens
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Extent {
    #[default]
    Block,
    /// The parameters of a function, or the counter of a `for`. It ends with their body.
    Header,
    Struct(SymbolId),
}

#[derive(Default)]
struct Scope<'a> {
    extent: Extent,
    /// How many brackets are open around it.
    depth: usize,
    names: FxHashMap<&'a str, SymbolId>,
}

struct Bracket {
    /// For a brace, the line that stays when it is folded.
    head: Option<usize>,
    outer_type: Option<SymbolId>,
}

#[derive(Default)]
struct Reader<'a> {
    is_wgsl: bool,
    symbols: Symbols,
    module: FxHashMap<&'a str, SymbolId>,
    scopes: Vec<Scope<'a>>,
    brackets: Vec<Bracket>,
    /// Those outside directives, so far.
    past: Vec<Token<'a>>,
    /// By their struct. Without one, the first of that name.
    members: FxHashMap<(Option<SymbolId>, &'a str), SymbolId>,
    /// The struct that a symbol is, holds or returns.
    types: FxHashMap<SymbolId, SymbolId>,
    /// That of the expression or the type that was just read.
    current_type: Option<SymbolId>,
    /// The latest in this statement, with how many brackets are open around it.
    declared: Option<(SymbolId, usize)>,
    function: Option<SymbolId>,
    /// What the next brace opens, unless it is a block. A constant buffer's opens no scope.
    coming: Option<Option<Extent>>,
}

pub fn read(code: &CodeText) -> Symbols {
    let tokens = tokens(code.as_str());
    let mut reader = Reader { is_wgsl: code.language() == Language::Wgsl, ..Reader::default() };
    for (at, &token) in tokens.iter().enumerate() {
        if token.is_in_directive {
            reader.directive(&tokens[..at], token);
            continue;
        }
        match token.is_word() {
            true => reader.word(token, tokens.get(at + 1).map_or("", |next| next.text)),
            false => reader.punctuation(code, token),
        }
        reader.past.push(token);
    }
    reader.symbols
}

impl<'a> Reader<'a> {
    /// The token that many before the one being read.
    fn back(&self, count: usize) -> Token<'a> {
        self.past.len().checked_sub(count).map(|at| self.past[at]).unwrap_or_default()
    }

    fn directive(&mut self, before: &[Token<'a>], token: Token<'a>) {
        if token.is_word() {
            let is_defined = matches!(before, [.., a, b] if [a.text, b.text] == ["#", "define"]);
            let id = self.resolve(token.text);
            self.symbols.mention(id, token.span(), is_defined);
        }
    }

    fn find(&self, name: &str) -> Option<SymbolId> {
        let local = self.scopes.iter().rev().find_map(|scope| scope.names.get(name));
        local.or_else(|| self.module.get(name)).copied()
    }

    /// An unknown name goes into the module, where WGSL may yet define it.
    fn resolve(&mut self, name: &'a str) -> SymbolId {
        self.find(name).unwrap_or_else(|| {
            *self.module.entry(name).or_insert(self.symbols.add(SymbolKind::Global))
        })
    }

    fn word(&mut self, token: Token<'a>, next: &str) {
        let before = self.back(1).text;
        if before == "@" {
            return;
        }
        let is_member = before == "." || before == "->" && !self.is_wgsl;
        if !is_member && self.is_declared(next) {
            return self.declare(token, next);
        }
        let id = if is_member { self.member(token.text) } else { self.resolve(token.text) };
        self.symbols.mention(id, token.span(), false);
        // `const` and the like may follow a type.
        let is_qualifier = !is_member && self.back(1).is_word() && !STATEMENTS.contains(&before);
        self.current_type =
            self.types.get(&id).copied().or(self.current_type.filter(|_| is_qualifier));
        if self.is_wgsl
            && let Some((declared, depth)) = self.declared
            && let Some(ty) = self.current_type.filter(|_| depth == self.brackets.len())
        {
            self.types.insert(declared, ty);
        }
    }

    fn member(&mut self, name: &'a str) -> SymbolId {
        let is_swizzle = name.len() <= 4 && name.chars().all(|it| "xyzwrgba".contains(it));
        let own = self.current_type.and_then(|owner| self.members.get(&(Some(owner), name)));
        match own.or(self.members.get(&(None, name))).filter(|_| own.is_some() || !is_swizzle) {
            Some(&id) => id,
            None if is_swizzle => self.symbols.add(SymbolKind::Member),
            None => {
                *self.members.entry((None, name)).or_insert(self.symbols.add(SymbolKind::Member))
            }
        }
    }

    fn is_variable(&self, token: Token<'_>) -> bool {
        self.find(token.text).is_some_and(|id| {
            self.symbols.symbols[id.0].definition.is_some() && self.types.get(&id) != Some(&id)
        })
    }

    /// The word before the `<` that the last token closes, if nothing between them computes.
    fn template(&self) -> Option<Token<'a>> {
        let mut depth = 0;
        for count in 1..MAX_TEMPLATE_TOKENS {
            match self.back(count).text {
                ">" => depth += 1,
                "<" if depth == 1 => return Some(self.back(count + 1)).filter(|it| it.is_word()),
                "<" => depth -= 1,
                "," | "::" => {}
                text if text.starts_with(is_letter) => {}
                _ => break,
            }
        }
        None
    }

    /// Whether the word being read is declared here.
    fn is_declared(&self, next: &str) -> bool {
        let before = self.back(1);
        let template = || self.template().filter(|_| before.text == ">");
        if self.is_wgsl {
            let is_listed = self.scopes.last().is_some_and(|scope| scope.extent != Extent::Block);
            return WGSL_DECLARERS.contains(&before.text)
                || next == ":" && is_listed
                || before.text == ">" && template().is_some_and(|it| it.text == "var");
        }
        matches!(next, "=" | ";" | "," | ")" | "[" | ":" | "(" | "{")
            && match before.text {
                ">" => template().is_some_and(|it| !self.is_variable(it)),
                "&" | "*" => {
                    let ty = self.back(2);
                    let is_type = ty.is_word() && ty.span().end == before.start;
                    is_type && !self.is_variable(ty) && self.is_in_header()
                }
                "," => next != "(" && self.declared.is_some_and(|it| it.1 == self.brackets.len()),
                text => before.is_word() && !STATEMENTS.contains(&text),
            }
    }

    fn is_in_header(&self) -> bool {
        self.scopes.last().is_some_and(|scope| scope.extent == Extent::Header)
    }

    fn declare(&mut self, token: Token<'a>, next: &str) {
        let (names, kind, owner) = match self.scopes.last_mut() {
            None => (&mut self.module, SymbolKind::Global, None),
            Some(Scope { extent: Extent::Struct(owner), names, .. }) => {
                (names, SymbolKind::Member, Some(*owner))
            }
            Some(scope) => (&mut scope.names, SymbolKind::Local, None),
        };
        let id = *names.entry(token.text).or_insert_with(|| self.symbols.add(kind));
        self.symbols.mention(id, token.span(), true);
        if owner.is_some() {
            self.members.insert((owner, token.text), id);
            self.members.entry((None, token.text)).or_insert(id);
        }
        let before = self.back(1).text;
        if matches!(before, "struct" | "class") {
            self.coming = Some(Some(Extent::Struct(id)));
            self.types.insert(id, id);
        } else if OPEN_BLOCKS.contains(&before) {
            self.coming = Some(None);
        } else if !self.is_wgsl {
            let sibling = self.declared.filter(|_| before == ",");
            let ty = sibling.map_or(self.current_type, |it| self.types.get(&it.0).copied());
            self.types.extend(ty.map(|ty| (id, ty)));
        }
        self.declared = Some((id, self.brackets.len()));
        if next == "(" {
            (self.function, self.declared) = (Some(id), None);
            self.open_scope(Extent::Header);
        }
    }

    fn open_scope(&mut self, extent: Extent) {
        self.scopes.push(Scope { extent, depth: self.brackets.len(), ..Scope::default() });
    }

    fn punctuation(&mut self, code: &CodeText, token: Token<'_>) {
        let before = self.back(1);
        match token.text {
            "(" | "[" => {
                if before.text == "for" {
                    self.open_scope(Extent::Header);
                }
                self.brackets.push(Bracket { head: None, outer_type: self.current_type });
            }
            ")" | "]" => {
                if let Some(bracket) = self.brackets.pop_if(|it| it.head.is_none()) {
                    self.current_type = bracket.outer_type;
                }
                self.declared.take_if(|it| it.1 > self.brackets.len());
            }
            "{" => {
                if let Some(extent) = self.coming.take().unwrap_or(Some(Extent::Block)) {
                    self.open_scope(extent);
                }
                // A brace on a line of its own folds from the line before.
                let head = if matches!(before.text, ";" | "{" | "}" | "") { token } else { before };
                self.brackets
                    .push(Bracket { head: Some(code.line_of(head.start)), outer_type: None });
                self.declared.take_if(|_| before.text != "=");
            }
            "}" => {
                let head = std::iter::from_fn(|| self.brackets.pop()).find_map(|it| it.head);
                let fold = head.map(|head| head..code.line_of(token.start));
                self.symbols.folds.extend(fold.filter(|fold| fold.len() > 1));
                self.end_statement();
            }
            ";" => {
                (self.declared, self.coming) = (None, None);
                self.end_statement();
            }
            "->" if self.is_wgsl => self.declared = self.function.map(|id| (id, 0)),
            _ => {}
        }
    }

    fn end_statement(&mut self) {
        while self.scopes.pop_if(|scope| scope.depth >= self.brackets.len()).is_some() {}
        self.declared.take_if(|it| it.1 > self.brackets.len());
        self.current_type = None;
    }
}
