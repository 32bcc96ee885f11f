//! Gives each cycle with several entries a single one, which dispatches on a selector.
//!
//! Collapse every subtree of the dominator tree into its root, and look at the links between
//! siblings: the graph is irreducible exactly where those form a cycle. Each link is redirected at
//! most once, so the result stays linear however the cycles nest.

use super::ancestry::Ancestry;
use super::dominators::Dominators;
use super::flow::{Flow, Link, Survey, VertexId};
use super::graph::BlockIndex;

/// Returns whether the graph was irreducible.
pub fn add_dispatches(flow: &mut Flow, survey: &Survey) -> bool {
    if survey.retreating_links(flow).all(|(from, to)| survey.dominates(to, from)) {
        return false;
    }
    let mut detours = flow.table(None);
    for entries in sibling_cycles(flow, survey) {
        let choices: Vec<_> = (0..).zip(entries).collect();
        let [tested @ .., (_, last)] = choices.as_slice() else { continue };
        let selector = flow.add_selector(choices.len() as u32);
        let dispatch = flow.add_dispatch(selector, tested, Link::to(*last)).target;
        for (value, entry) in choices {
            detours[entry] = Some((dispatch, selector, value));
        }
    }
    for &vertex in &survey.order {
        for link in &mut flow[vertex].links {
            if let Some((dispatch, selector, value)) = detours[link.target]
                && !survey.dominates(link.target, vertex)
            {
                link.target = dispatch;
                link.selects.push((selector, value));
            }
        }
    }
    true
}

/// Kosaraju's algorithm, on vertices numbered by their position in `survey.order`.
fn sibling_cycles(flow: &Flow, survey: &Survey) -> Vec<Vec<VertexId>> {
    let count = survey.order.len();
    let number = |vertex| survey.position[vertex] as usize;
    let mut tree = Ancestry::with_root();
    for parent in survey.order.iter().filter_map(|&vertex| survey.immediate_dominator(vertex)) {
        tree.add_child(number(parent));
    }

    let (mut forward, mut backward) = (vec![Vec::new(); count], vec![Vec::new(); count]);
    for &from in &survey.order {
        for to in flow[from].successors().map(number) {
            let sibling = tree.child_towards(tree.parent(to), number(from));
            if sibling != to && sibling != tree.parent(to) {
                forward[sibling].push(BlockIndex(to as u32));
                backward[to].push(sibling);
            }
        }
    }
    // The start has no siblings, so it can lead the search to every vertex.
    forward[0] = (1..count as u32).map(BlockIndex).collect();
    let search = Dominators::new(count, |vertex| forward[vertex.index()].iter().copied());

    let mut seen = vec![false; count];
    let mut cycles = Vec::new();
    for root in search.reverse_postorder() {
        let (mut members, mut stack) = (Vec::new(), vec![root.index()]);
        while let Some(member) = stack.pop() {
            if !std::mem::replace(&mut seen[member], true) {
                members.push(survey.order[member]);
                stack.extend(&backward[member]);
            }
        }
        if members.len() > 1 {
            members.sort_unstable();
            cycles.push(members);
        }
    }
    cycles
}
