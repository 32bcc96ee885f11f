//! Names an instruction's result after the statement that it comes from.
//!
//! The compiler forgets many variables, texture reads above all, and never names the parts of an
//! expression. But it keeps each instruction's line and column, and the source says what is
//! assigned there.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Lines;
use crate::finding::InstructionId;

/// How far a statement is followed to each side.
const MAX_LINES: usize = 6;
const MAX_LINE_BYTES: usize = 1000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StatementName {
    pub name: Arc<str>,
    /// It is all that the statement assigns, and so has the variable's own name.
    pub is_variable: bool,
}

pub type StatementNames = FxHashMap<InstructionId, StatementName>;

pub(super) fn names(lines: &Lines) -> StatementNames {
    let (mut texts, mut known) = (FxHashMap::default(), FxHashMap::default());
    let name = |id| {
        let frame = *lines.stack(id).last()?;
        let (at, file) =
            frame.location.and_then(|at| Some((at, lines.files.get(at.file.index())?)))?;
        let name = known.entry((at.file, at.line, frame.column)).or_insert_with(|| {
            let text: &Vec<_> = texts.entry(at.file).or_insert_with(|| file.text.lines().collect());
            let (statement, spot) = statement_at(text, at.line_index(), frame.column)?;
            name_in(&statement, spot, lines.function_of(&frame))
        });
        Some((id, name.clone()?))
    };
    lines.placed().filter_map(name).collect()
}

/// The statement's text, and where in it the column is.
fn statement_at(text: &[&str], line: usize, column: u32) -> Option<(String, usize)> {
    let code = |line: &&str| match line.trim_start().starts_with('#') || line.len() > MAX_LINE_BYTES
    {
        true => ";".to_owned(),
        false => line.split("//").next().unwrap_or_default().to_owned() + " ",
    };
    let before: String = text.get(line.saturating_sub(MAX_LINES)..line)?.iter().map(code).collect();
    let own = code(text.get(line)?);
    let spot = before.len() + (column as usize).checked_sub(1).filter(|&it| it < own.len())?;
    let all =
        before + &own + &text[line + 1..].iter().take(MAX_LINES).map(code).collect::<String>();
    let (head, tail) = all.split_at_checked(spot)?;
    let start = head.rfind([';', '{', '}']).map_or(0, |at| at + 1);
    let end = spot + tail.find([';', '{']).unwrap_or(tail.len());
    Some((all[start..end].to_owned(), spot - start))
}

fn is_word(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

/// The letters that no brackets enclose, with their places.
fn outermost(text: &str) -> impl Iterator<Item = (usize, char)> {
    let mut depth = 0;
    text.char_indices().filter(move |&(_, letter)| {
        let outside = depth <= 0;
        depth += i32::from(matches!(letter, '(' | '[')) - i32::from(matches!(letter, ')' | ']'));
        outside || depth <= 0
    })
}

/// The array whose brackets are still open at the end of `head`.
fn indexed_at(head: &str) -> Option<&str> {
    let mut depth = 0;
    let (open, _) = head.char_indices().rfind(|&(_, letter)| {
        depth += i32::from(letter == ']') - i32::from(letter == '[');
        depth < 0
    })?;
    head[..open].rsplit(|it| !is_word(it)).next().filter(|name| !name.is_empty())
}

fn name_in(statement: &str, spot: usize, function: &str) -> Option<StatementName> {
    let named = |stem: &str, role: &str| {
        Some(StatementName { name: format!("{stem}{role}").into(), is_variable: role.is_empty() })
    };
    if let Some(array) = indexed_at(&statement[..spot]) {
        return named(array, "_index");
    }
    let is_assignment = |&at: &usize| {
        let (left, right) = (&statement[..at], &statement[at + 1..]);
        let is_shift = left.ends_with("<<") || left.ends_with(">>");
        !right.starts_with('=') && (is_shift || !left.ends_with(['=', '!', '<', '>']))
    };
    let signs =
        || outermost(statement).filter(|it| it.1 == '=').map(|it| it.0).filter(is_assignment);
    let Some(sign) = signs().take_while(|&at| at <= spot).last().or_else(|| signs().next()) else {
        let is_result = statement[..spot].split(|it| !is_word(it)).any(|word| word == "return");
        return named(function.split('<').next()?, "_result").filter(|_| is_result);
    };
    let operator = statement[..sign].trim_end_matches(|it| "+-*/%&|^<>".contains(it)).len();
    let target = statement[..operator].trim_end();
    let is_in_path = |it: char| is_word(it) || ".[]".contains(it);
    let start = outermost(target)
        .filter(|it| !is_in_path(it.1))
        .last()
        .map_or(0, |it| it.0 + it.1.len_utf8());
    let mut path: String =
        outermost(&target[start..]).map(|it| it.1).filter(|it| !"[]".contains(*it)).collect();
    let is_swizzle =
        |lanes: &str| ["xyzw", "rgba"].iter().any(|set| lanes.chars().all(|it| set.contains(it)));
    if let Some((vector, _)) =
        path.rsplit_once('.').filter(|it| it.1.len() <= 4 && is_swizzle(it.1))
    {
        path.truncate(vector.len());
    }
    let (path, is_element) = (path.replace('.', "_"), target[start..].contains('['));
    let value = statement[sign + 1..].trim();
    // One call or one element, with no operator around it.
    let is_whole = operator == sign
        && statement[spot..].trim_end() == value
        && outermost(value).all(|it| is_in_path(it.1) || "()".contains(it.1));
    let role = match spot {
        _ if path.is_empty() || spot < target.len() => return None,
        _ if is_element => "_value",
        _ if is_whole || spot <= sign => "",
        _ => "_part",
    };
    named(&path, role)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_instruction_is_named_after_what_its_statement_assigns() {
        for (source, wanted) in [
            ("float3 colour = @albedo.Sample(s, uv + 1).rgb; // x = 1", Some("colour")),
            ("a = 1; float3 colour = albedo.Sample(s, uv @+ 1);", Some("colour_part")),
            ("float3 colour = @albedo.Sample(s, uv) * 2;", Some("colour_part")),
            ("output.lit.xyz =\r\n  a * // b;\r\n  @c;", Some("output_lit_part")),
            ("if (a <= b) sum @+= x;", Some("sum")),
            ("if (a @<= b) sum += x;", None),
            ("Out[i @+ 1] = x;", Some("Out_index")),
            ("x = a[0] + scene[b[1] @& 7];", Some("scene_index")),
            ("Out[i + 1] @= x;", Some("Out_value")),
            ("float a = 1, b = c @* 2;", Some("b_part")),
            ("{ return a @== b; }", Some("shade_result")),
            ("clip(é @- 1);", None),
        ] {
            let (before, plain) = (source.split('@').next().unwrap(), source.replace('@', ""));
            let line = before.matches('\n').count();
            let column = before.rsplit('\n').next().unwrap().len() as u32 + 1;
            let (statement, spot) =
                statement_at(&Vec::from_iter(plain.lines()), line, column).unwrap();
            let found = name_in(&statement, spot, "shade");
            assert_eq!(found.as_ref().map(|it| &*it.name), wanted, "{source}");
        }
    }
}
