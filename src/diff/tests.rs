use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

/// Words that start with `%` are names.
fn text(lines: &[String]) -> Text {
    let (mut text, mut names) = (Text::default(), BTreeMap::new());
    for (line, written) in lines.iter().enumerate() {
        let token = |span: std::ops::Range<usize>| {
            let word = &written[span.clone()];
            let name = word
                .starts_with('%')
                .then(|| *names.entry(word).or_insert_with(|| text.add_name(word)));
            Token { span, name }
        };
        let tokens: Vec<_> =
            words(written, |it| !it.is_whitespace()).into_iter().map(token).collect();
        let defines = tokens.first().and_then(|token| token.name);
        text.statements.push(Statement {
            text: written.clone(),
            line,
            tokens,
            defines,
            ..Default::default()
        });
    }
    text
}

fn lines(text: &str) -> Vec<String> {
    text.split("; ").map(str::to_owned).collect()
}

/// The changed lines, with the changed words in brackets.
fn changes(old: &str, new: &str, base: Side) -> Vec<String> {
    let diff = Diff::new([&text(&lines(old)), &text(&lines(new))], base);
    let marked = |line: &Line| {
        let mut text = line.text.clone();
        for word in line.words.iter().rev() {
            text.replace_range(word.clone(), &format!("[{}]", &line.text[word.clone()]));
        }
        format!("{}{text}", line.sign.symbol())
    };
    diff.lines().filter(|line| line.sign != Sign::Kept).map(marked).collect()
}

#[test]
fn a_new_value_renumbers_nothing_and_takes_no_name_that_is_in_use() {
    let old = "%1 = in; %2 = sin %1; %3 = cos %2; out %3";
    let new = "%1 = in; %2 = abs %1; %3 = sin %2; %4 = cos %3; out %4";
    assert_eq!(
        changes(old, new, Side::Old),
        ["-%2 = sin [%1]", "+%2_new = abs %1", "+%2 = sin [%2_new]"]
    );
    assert_eq!(changes(old, new, Side::New), ["-%3 = sin [%1]", "+%2 = abs %1", "+%3 = sin [%2]"]);
}

#[test]
fn a_value_that_is_changed_once_leaves_its_many_uses_alone() {
    let uses = |name| (0..9).map(|at| format!("out {at} {name}")).collect::<Vec<_>>().join("; ");
    let (old, new) =
        (format!("%1 = in; {}", uses("%1")), format!("%1 = in; %2 = abs %1; {}", uses("%2")));
    assert_eq!(changes(&old, &new, Side::Old).len(), 3);
}

#[test]
fn operands_that_trade_places_are_a_change() {
    let of = |operands| format!("%a = in 0; %b = in 1; %c = sub {operands}; out %c");
    assert_eq!(changes(&of("%a %b"), &of("%b %a"), Side::Old).len(), 2);
}

/// With its names numbered in the order of their first use.
fn canonical(lines: &[String]) -> Vec<String> {
    let mut names = BTreeMap::new();
    let mut word = |word: &str| {
        let next = format!("%{}", names.len());
        if word.starts_with('%') {
            names.entry(word.to_owned()).or_insert(next).clone()
        } else {
            word.into()
        }
    };
    lines.iter().map(|line| line.split(' ').map(&mut word).collect::<Vec<_>>().join(" ")).collect()
}

/// As `patch` does it, by the headings.
fn patched(old: &[String], diff: &Diff) -> Vec<String> {
    let (mut done, mut result) = (0, Vec::new());
    for hunk in &diff.hunks {
        let heading = hunk.heading();
        let numbers =
            heading.split(|it: char| !it.is_ascii_digit()).filter_map(|it| it.parse().ok());
        let [old_start, old_count, new_start, new_count]: [usize; 4] =
            numbers.collect::<Vec<_>>().try_into().unwrap();
        let start = old_start - usize::from(old_count > 0);
        result.extend_from_slice(&old[done..start]);
        assert_eq!(result.len(), new_start - usize::from(new_count > 0));
        let without =
            |sign| hunk.lines.iter().filter(move |it| it.sign != sign).map(|it| it.text.clone());
        done = start + old_count;
        assert_eq!(without(Sign::Added).collect::<Vec<_>>(), old[start..done]);
        result.extend(without(Sign::Removed));
    }
    [result, old[done..].to_vec()].concat()
}

fn line() -> impl Strategy<Value = String> {
    (0..20, 0..3, 0..20, 0..20).prop_map(|(to, op, a, b)| format!("%{to} = op{op} %{a} %{b}"))
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 300, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn the_diff_turns_the_old_text_into_the_new_but_for_names(
        old in prop::collection::vec(line(), 0..40),
        edits in prop::collection::vec((0..40_usize, 0..3_usize, prop::collection::vec(line(), 0..3)), 0..4),
    ) {
        let mut new = old.clone();
        for (at, removed, added) in edits {
            new.splice(at.min(new.len())..(at + removed).min(new.len()), added);
        }
        let new = canonical(&new);
        let diff = Diff::new([&text(&old), &text(&new)], Side::Old);
        prop_assert_eq!(canonical(&patched(&old, &diff)), new);
    }
}
