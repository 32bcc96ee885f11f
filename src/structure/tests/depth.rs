//! Long chains stay shallow.

use super::oracle::checked;
use super::text::parse_graph;
use crate::structure::{Tree, structure};

/// Joins `count` copies of `link`, each given its first block's number and that of the block after the chain.
fn chain(
    count: usize,
    link: impl Fn(usize, usize) -> String,
    tail: impl Fn(usize) -> String,
) -> String {
    let width = link(0, 0).split_whitespace().count();
    let end = count * width;
    (0..count)
        .map(|index| link(index * width, end))
        .chain([tail(end)])
        .collect::<Vec<_>>()
        .join(" ")
}

#[track_caller]
fn shallow(graph: &str) -> Tree {
    let tree = checked(&parse_graph(graph));
    assert!(tree.depth < 60, "depth {}", tree.depth);
    tree
}

fn arm_to_merge(at: usize, end: usize) -> String {
    format!("{at}:{},{} {}:{}'", at + 1, at + 2, at + 1, end + 1)
}

fn merge(end: usize) -> String {
    format!("{end}:{0} {0}:", end + 1)
}

fn latch(end: usize) -> String {
    format!("{end}:0,{0} {0}:", end + 1)
}

#[test]
fn breaks_in_a_loop_are_flat() {
    let tree = shallow(&chain(500, arm_to_merge, latch));
    assert_eq!((tree.depth, tree.selectors.len()), (2, 0));
}

#[test]
fn breaks_after_wave_ops_share_one_selector() {
    let link = |at, end| format!("{at}:{},{} {}!:{}", at + 1, at + 2, at + 1, end + 1);
    assert!(shallow(&chain(500, link, latch)).selectors.len() <= 2);
}

#[test]
fn continues_need_no_selector() {
    let tail = |end| format!("{end}:{0} {0}:0,{1} {1}:", end + 1, end + 2);
    assert!(shallow(&chain(500, arm_to_merge, tail)).selectors.is_empty());
}

#[test]
fn separate_returns_are_flat() {
    let link = |at, _| format!("{at}:{},{} {}:", at + 2, at + 1, at + 1);
    assert_eq!(shallow(&chain(500, link, merge)).depth, 1);
}

#[test]
fn a_short_ladder_needs_no_selector() {
    assert!(shallow(&chain(40, arm_to_merge, merge)).selectors.is_empty());
}

#[test]
fn a_long_ladder_is_cut_into_chunks() {
    assert_eq!(shallow(&chain(3000, arm_to_merge, merge)).selectors.len(), 1);
}

#[test]
fn a_ladder_with_a_merge_for_each_rung_is_flattened() {
    let link = |at, _| {
        let outer_merge = if at == 0 { 901 } else { at - 1 };
        format!(
            "{at}:{},{} {}:{merge} {merge}:{outer_merge}",
            at + 1,
            at + 3,
            at + 1,
            merge = at + 2
        )
    };
    shallow(&chain(300, link, |end| format!("{end}:{} {}:", end - 1, end + 1)));
}

#[test]
fn returns_from_nested_ifs_are_cut_into_chunks() {
    let link =
        |at, end| format!("{at}:{},{next} {}:{}',{next}", at + 1, at + 1, end + 1, next = at + 2);
    assert_eq!(shallow(&chain(500, link, merge)).selectors.len(), 1);
}

#[test]
fn returns_from_successive_loops_are_cut_into_chunks() {
    let link = |at, end| format!("{at}:{}',{1} {1}:{at},{2}", end + 1, at + 1, at + 2);
    shallow(&chain(300, link, merge));
}

#[test]
fn switches_in_each_others_defaults_are_cut_into_chunks() {
    let link = |at, end| format!("{at}:{},{},{}", end + 1, end, at + 1);
    shallow(&chain(1500, link, latch));
}

#[test]
fn breaks_from_inside_a_switch_are_cut_into_chunks() {
    let link = |at, end| match at {
        0 => format!("0:1,{end},2 1:{end}"),
        _ => arm_to_merge(at, end),
    };
    shallow(&chain(500, link, |end| format!("{end}!:0,{0} {0}:", end + 1)));
}

#[test]
fn successive_ifs_inside_an_if_stay_there() {
    let link = |at, end| {
        format!("{at}:{},{} {}:{}", at + 1, if at == 0 { end + 1 } else { at + 2 }, at + 1, at + 2)
    };
    let tree = shallow(&chain(200, link, merge));
    assert_eq!((tree.depth, tree.selectors.len()), (2, 0));
}

#[test]
fn loops_nested_very_deep_need_no_stack_and_stay_linear() {
    // Each header may leave all the loops at once; the latches follow, innermost first.
    let count = 10_000;
    let headers = (0..count).map(|at| format!("{at}:{},{}", 2 * count, at + 1));
    let latches = (count..2 * count).map(|at| format!("{at}:{},{}", 2 * count - 1 - at, at + 1));
    let text: Vec<_> = headers.chain(latches).chain([format!("{}:", 2 * count)]).collect();
    let tree = structure(&parse_graph(&text.join(" ")));
    assert!(tree.depth as usize >= count && tree.all_nodes().len() < 15 * count);
}
