//! Finds the statements and the local names in a translation's text.
//!
//! A name that is not recognised as local is compared by its spelling, which hides nothing.

use rustc_hash::FxHashMap;

use crate::diff::{Mobility, Name, Statement, Text, Token, words};

/// Before an identifier, these do not declare it.
const NO_TYPES: [&str; 4] = ["return", "else", "case", "do"];
/// What starts with one of these is no function, even with parentheses before its brace.
const NO_FUNCTIONS: [&str; 4] = ["struct", "cbuffer", "layout", "uniform"];

/// The SPIR-V ops whose names start so mean the same in any order.
const DECLARING: [&str; 5] = ["OpName", "OpType", "OpConstant", "OpDecorate", "OpMember"];

pub fn is_letter(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

fn is_identifier(word: &str) -> bool {
    word.starts_with(|first: char| first.is_alphabetic() || first == '_')
}

fn is_function(header: &[&str]) -> bool {
    header.contains(&"(") && !header.iter().any(|word| NO_FUNCTIONS.contains(word))
}

/// SPIR-V, in which every `%id` is a name.
pub fn read_assembly(source: &str) -> Text {
    let (mut text, mut names) = (Text::default(), FxHashMap::default());
    for (index, line) in source.lines().enumerate() {
        let mut statement =
            Statement { text: line.to_owned(), line: index, ..Statement::default() };
        // The bound follows from the ids.
        let compared = if line.starts_with("; Bound:") { "" } else { line };
        for span in words(compared, |it| is_letter(it) || it == '%') {
            let word = &line[span.clone()];
            let name = word
                .starts_with('%')
                .then(|| *names.entry(word).or_insert_with(|| text.add_name(word)));
            statement.tokens.push(Token { span, name });
        }
        let op = line.split_whitespace().find(|word| word.starts_with("Op")).unwrap_or_default();
        if op == "OpName" {
            // Its string is for debuggers, and is numbered as the DXIL is.
            statement.tokens.truncate(2);
        }
        if DECLARING.iter().any(|start| op.starts_with(start)) {
            statement.mobility = Mobility::Anywhere;
        }
        statement.defines = statement.tokens.first().and_then(|token| token.name);
        text.statements.push(statement);
    }
    text
}

/// WGSL, or else a language of the C family.
pub fn read(source: &str, is_wgsl: bool) -> Text {
    let mut reader = Reader { is_wgsl, ..Reader::default() };
    source.lines().enumerate().for_each(|(index, line)| reader.line(index, line));
    reader.text.statements.extend(reader.wrapped);
    reader.text
}

#[derive(Default)]
struct Reader<'a> {
    is_wgsl: bool,
    text: Text,
    /// A statement that goes on in the next line.
    wrapped: Option<Statement>,
    names: FxHashMap<&'a str, Name>,
    /// For each open brace, the spellings that it has declared, with what they meant before.
    scopes: Vec<Vec<(&'a str, Option<Name>)>>,
    /// The words since the last declaration of the module ended, up to its brace.
    header: Vec<&'a str>,
    is_in_function: bool,
    parentheses: usize,
    previous: &'a str,
}

impl<'a> Reader<'a> {
    fn line(&mut self, index: usize, line: &'a str) {
        let mut statement = match self.wrapped.take() {
            Some(begun) => Statement { text: begun.text + "\n", ..begun },
            None => Statement { line: index, ..Statement::default() },
        };
        let offset = statement.text.len();
        statement.text.push_str(line);
        let is_directive = line.trim_start().starts_with('#');
        let code = if is_directive { "" } else { line.split("//").next().unwrap_or(line) };
        let spans = words(code, is_letter);
        for (place, span) in spans.iter().enumerate() {
            let next = spans.get(place + 1).map_or("", |next| &code[next.clone()]);
            let (name, is_declared) = self.word(&code[span.clone()], next);
            statement.defines = statement.defines.or(name.filter(|_| is_declared));
            statement.tokens.push(Token { span: offset + span.start..offset + span.end, name });
        }
        if code.len() < line.len() {
            let span =
                offset + line.len() - line[code.len()..].trim_start().len()..offset + line.len();
            statement.tokens.push(Token { span, name: None });
        }
        // Where a line wraps depends on the lengths of its names.
        let is_open = self.parentheses > 0 || !matches!(self.previous, ";" | "{" | "}" | "," | ":");
        match is_open && statement.tokens.iter().any(|token| token.name.is_some()) {
            true => self.wrapped = Some(statement),
            false => self.text.statements.push(statement),
        }
    }

    /// The name that a word is, and whether it is declared here.
    fn word(&mut self, word: &'a str, next: &str) -> (Option<Name>, bool) {
        let previous = std::mem::replace(&mut self.previous, word);
        self.follow(word);
        let is_member = previous == "." || previous == ":" && !self.is_wgsl;
        if !is_identifier(word) || is_member {
            return (None, false);
        }
        let is_declared = match (self.is_wgsl, self.scopes.is_empty()) {
            (true, true) => next == ":" && self.parentheses == 1 && self.header.contains(&"fn"),
            (true, false) => self.is_in_function && matches!(previous, "let" | "var" | "const"),
            (false, true) => {
                let is_typed = is_identifier(previous) || previous == "&";
                is_typed
                    && self.parentheses == 1
                    && matches!(next, "," | ")" | "")
                    && is_function(&self.header)
            }
            (false, false) => {
                let is_typed = is_identifier(previous) && !NO_TYPES.contains(&previous);
                self.is_in_function && is_typed && matches!(next, "=" | ";" | "[")
            }
        };
        if is_declared {
            let hidden = self.names.insert(word, self.text.add_name(word));
            self.scopes.last_mut().into_iter().for_each(|scope| scope.push((word, hidden)));
        }
        (self.names.get(word).copied(), is_declared)
    }

    fn follow(&mut self, word: &'a str) {
        match word {
            "(" | "[" => self.parentheses += 1,
            ")" | "]" => self.parentheses = self.parentheses.saturating_sub(1),
            "{" => {
                if self.scopes.is_empty() {
                    self.is_in_function = is_function(&std::mem::take(&mut self.header));
                }
                return self.scopes.push(Vec::new());
            }
            "}" => {
                for (spelling, hidden) in self.scopes.pop().into_iter().flatten().rev() {
                    match hidden {
                        Some(name) => self.names.insert(spelling, name),
                        None => self.names.remove(spelling),
                    };
                }
                if self.scopes.is_empty() {
                    self.names.clear();
                    self.text.start_scope();
                }
                return;
            }
            ";" if self.scopes.is_empty() => {
                self.names.clear();
                return self.header.clear();
            }
            _ => {}
        }
        if self.scopes.is_empty() {
            self.header.push(word);
        }
    }
}
