//! Puts the functions of one WGSL text into the order of another's.
//!
//! Helpers are printed in the order of their first use, which means nothing.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::diff::Text;

/// The statements of each function with its comment and attributes, and its name.
fn functions(text: &Text) -> Vec<(&str, Range<usize>)> {
    let (mut found, mut start, mut name, mut depth) = (Vec::new(), 0, None, 0);
    for (at, statement) in text.statements.iter().enumerate() {
        let words: Vec<_> =
            statement.tokens.iter().map(|it| &statement.text[it.span.clone()]).collect();
        name = name.or(words.windows(2).find(|pair| pair[0] == "fn").map(|pair| pair[1]));
        depth += words.iter().map(|&it| i32::from(it == "{") - i32::from(it == "}")).sum::<i32>();
        if depth == 0 && matches!(words.last(), None | Some(&("}" | ";"))) {
            found.extend(name.take().map(|name| (name, start..at + 1)));
            start = at + 1;
        }
    }
    found
}

/// The functions that both have trade places. `None` if none would.
pub fn as_in(text: &Text, model: &Text) -> Option<Text> {
    let ranks: FxHashMap<_, _> =
        functions(model).into_iter().map(|it| (it.0, it.1.start)).collect();
    let shared =
        functions(text).into_iter().filter_map(|(name, span)| Some((*ranks.get(name)?, span)));
    let places: Vec<_> = shared.collect();
    let mut sorted = places.clone();
    sorted.sort_by_key(|it| it.0);
    if sorted == places {
        return None;
    }
    let (mut statements, mut done) = (Vec::new(), 0);
    for ((_, place), (_, function)) in places.into_iter().zip(sorted) {
        statements.extend_from_slice(&text.statements[done..place.start]);
        statements.extend_from_slice(&text.statements[function]);
        done = place.end;
    }
    statements.extend_from_slice(&text.statements[done..]);
    Some(Text { statements, ..text.clone() })
}
