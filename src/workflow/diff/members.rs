//! Moves a member that is all that is used of a WGSL `let` into its definition.
//!
//! `let v = sample(..);` with uses of `v.x` becomes `let v = sample(..).x;` with uses of `v`. Without
//! this, a line that changes `v.x` once would show at every use.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::diff::{Name, Statement, Text};

/// The same lines, or `None` if none would change.
pub fn taken_early(text: &Text) -> Option<String> {
    let mut members = FxHashMap::<Name, Option<&str>>::default();
    for statement in &text.statements {
        for (at, name) in uses(statement) {
            let member = (word(statement, at + 1) == ".").then(|| word(statement, at + 2));
            members.entry(name).or_insert(member).take_if(|known| Some(*known) != member);
        }
    }
    let lets = text.statements.iter().filter(|it| is_let(it)).filter_map(|it| it.defines);
    let taken: FxHashMap<_, _> = lets.filter_map(|it| Some((it, (*members.get(&it)?)?))).collect();

    let rewritten = |statement: &Statement| {
        let span = |at: usize| statement.tokens[at].span.clone();
        let shortened = uses(statement).filter(|(_, name)| taken.contains_key(name));
        let mut edits: Vec<(Range<usize>, String)> = shortened
            .map(|(at, _)| (span(at + 1).start..span(at + 2).end, String::new()))
            .collect();
        if let Some(member) = statement.defines.and_then(|name| taken.get(&name)) {
            let (start, end) = (span(3).start, span(statement.tokens.len() - 1).start);
            let [open, close] = if is_postfix(statement) { ["", ""] } else { ["(", ")"] };
            edits.insert(0, (start..start, open.to_owned()));
            edits.push((end..end, format!("{close}.{member}")));
        }
        let mut line = statement.text.clone();
        edits.into_iter().rev().for_each(|(span, text)| line.replace_range(span, &text));
        line + "\n"
    };
    (!taken.is_empty()).then(|| text.statements.iter().map(rewritten).collect())
}

fn word(statement: &Statement, at: usize) -> &str {
    statement.tokens.get(at).map_or("", |token| &statement.text[token.span.clone()])
}

/// One `let NAME = VALUE;`, of no pointer: its member would be read at another time.
fn is_let(statement: &Statement) -> bool {
    let words = || (0..statement.tokens.len()).map(|at| word(statement, at));
    (word(statement, 0), word(statement, 2)) == ("let", "=")
        && words().position(|it| it == ";") == Some(statement.tokens.len() - 1)
        && word(statement, 3) != "&"
}

fn uses(statement: &Statement) -> impl Iterator<Item = (usize, Name)> {
    let names = statement.tokens.iter().enumerate().filter_map(|(at, it)| Some((at, it.name?)));
    names.filter(|&(at, _)| at != 1 || word(statement, 0) != "let")
}

/// Whether the value of a `let` has no operator outside its brackets.
fn is_postfix(statement: &Statement) -> bool {
    let mut depth = 0;
    (3..statement.tokens.len() - 1).map(|at| word(statement, at)).all(|word| {
        let was_inside = depth > 0;
        depth += i32::from(matches!(word, "(" | "[")) - i32::from(matches!(word, ")" | "]"));
        was_inside || depth > 0 || word == "." || word.starts_with(super::code::is_letter)
    })
}
