//! Makes the graph acyclic: each loop becomes one vertex, and every exit from it a `break`.
//!
//! A loop that can go on in several ways is followed by a dispatch on a selector. An exit from
//! several loops at once sets one selector, which all of them share; a set for each loop would be quadratic.

use rustc_hash::{FxHashMap, FxHashSet};

use super::flow::{Flow, Kind, Link, Route, Survey, Vertex, VertexId};
use super::graph::BlockIndex;
use super::nest::Nest;
use super::tree::Selector;

struct Loop {
    vertex: VertexId,
    end: VertexId,
    /// Where exits go that leave this loop and stay in the one around it.
    targets: Vec<VertexId>,
    /// The least loop depth that an exit from anywhere inside gets to.
    reach: usize,
    /// Some exit leaves the loop around this one too.
    passes_on: bool,
    /// How many of this loop and those around it need a dispatch.
    dispatches: usize,
    /// The outermost loop with which this one shares its selector.
    sharer: usize,
}

impl Loop {
    fn needs_dispatch(&self) -> bool {
        self.targets.len() + usize::from(self.passes_on) > 1
    }
}

/// A link out of the loop `inner`, and out of every other one up to `level`.
struct LoopExit {
    from: VertexId,
    slot: usize,
    target: VertexId,
    inner: usize,
    level: usize,
}

/// A selector, and its value for each exit target.
struct Choice {
    selector: Selector,
    values: FxHashMap<VertexId, u32>,
    /// Only one loop tests the selector, so it is cleared before that loop and no exit sets it to 0.
    is_cleared: bool,
}

pub fn collapse_loops(flow: &mut Flow, survey: &Survey, nest: &Nest) {
    let mut loops = add_loop_vertices(flow, nest);
    let exits = redirect_links(flow, survey, nest, &mut loops);
    share_selectors(nest, &mut loops);
    let choices = select_on_exits(flow, &loops, &exits);
    for each in &loops[1..] {
        let after = match choices.get(&each.sharer) {
            Some(choice) if each.needs_dispatch() => dispatch(flow, each, choice),
            _ if each.passes_on => Some(Link::breaking()),
            _ => each.targets.first().copied().map(Link::to),
        };
        flow[each.vertex].links.extend(after);
    }
}

fn add_loop_vertices(flow: &mut Flow, nest: &Nest) -> Vec<Loop> {
    let add = |(number, &header): (usize, &VertexId)| {
        let (mut vertex, mut end) = (header, header);
        if number > 0 {
            // The dispatch of an irreducible loop has no block, so its first entry lends it one.
            let first_entry = || flow[header].successors().find_map(|entry| flow[entry].block);
            let block = flow[header].block.or_else(first_entry).unwrap_or(BlockIndex::ENTRY);
            let body;
            (body, end) = flow.add_body(header);
            vertex = flow.add(Vertex::new(Kind::Loop(block), [Link::to(body)]));
        }
        let reach = nest.tree.depth(number);
        Loop {
            vertex,
            end,
            targets: Vec::new(),
            reach,
            passes_on: false,
            dispatches: 0,
            sharer: number,
        }
    };
    nest.headers.iter().enumerate().map(add).collect()
}

fn redirect_links(
    flow: &mut Flow,
    survey: &Survey,
    nest: &Nest,
    loops: &mut [Loop],
) -> Vec<LoopExit> {
    let mut exits = Vec::new();
    let mut known_targets = FxHashSet::default();
    for &from in &survey.order {
        let inner = nest.innermost[from];
        for (slot, link) in flow[from].links.iter_mut().enumerate() {
            let mut level = nest.innermost[link.target];
            if nest.is_header(link.target) {
                if nest.tree.contains(level, inner) {
                    link.target = loops[level].end;
                } else {
                    link.target = loops[level].vertex;
                    level = nest.tree.parent(level);
                }
            }
            if level != inner {
                link.route = Route::Break;
                exits.push(LoopExit { from, slot, target: link.target, inner, level });
                loops[inner].reach = loops[inner].reach.min(nest.tree.depth(level));
                let outermost = nest.tree.child_towards(level, inner);
                if known_targets.insert((outermost, link.target)) {
                    loops[outermost].targets.push(link.target);
                }
            }
        }
    }
    exits
}

fn share_selectors(nest: &Nest, loops: &mut [Loop]) {
    for number in (1..loops.len()).rev() {
        let parent = nest.tree.parent(number);
        loops[number].passes_on = loops[number].reach < nest.tree.depth(parent);
        loops[parent].reach = loops[parent].reach.min(loops[number].reach);
    }
    for number in 1..loops.len() {
        let parent = nest.tree.parent(number);
        let furthest = nest.tree.ancestor_at(parent, loops[number].reach);
        loops[number].dispatches =
            loops[parent].dispatches + usize::from(loops[number].needs_dispatch());
        if loops[parent].dispatches > loops[furthest].dispatches {
            loops[number].sharer = loops[parent].sharer;
        }
    }
}

/// Returns the choice of each sharer that needs one.
fn select_on_exits(
    flow: &mut Flow,
    loops: &[Loop],
    exits: &[LoopExit],
) -> FxHashMap<usize, Choice> {
    let mut testers = vec![0; loops.len()];
    for each in loops.iter().filter(|each| each.needs_dispatch()) {
        testers[each.sharer] += 1;
    }
    let mut tested: Vec<_> = exits
        .iter()
        .filter(|exit| loops[exit.inner].dispatches > loops[exit.level].dispatches)
        .collect();
    tested.sort_by_key(|exit| loops[exit.inner].sharer);

    let mut choices = FxHashMap::default();
    for exits in tested.chunk_by(|a, b| loops[a.inner].sharer == loops[b.inner].sharer) {
        let mut uses: FxHashMap<VertexId, u32> = FxHashMap::default();
        for exit in exits {
            *uses.entry(exit.target).or_default() += 1;
        }
        // The commonest target gets 0; of equals the last, which tends to be the loop's own test.
        let commonest = exits.iter().max_by_key(|exit| uses[&exit.target]);
        let mut values = FxHashMap::default();
        for exit in commonest.into_iter().chain(exits) {
            let next = values.len() as u32;
            values.entry(exit.target).or_insert(next);
        }
        let sharer = loops[exits[0].inner].sharer;
        let choice = Choice {
            selector: flow.add_selector(uses.len() as u32),
            values,
            is_cleared: testers[sharer] == 1,
        };
        for exit in exits {
            let value = choice.values[&exit.target];
            if value != 0 || !choice.is_cleared {
                flow[exit.from].links[exit.slot].selects.push((choice.selector, value));
            }
        }
        choices.insert(sharer, choice);
    }
    choices
}

fn dispatch(flow: &mut Flow, each: &Loop, choice: &Choice) -> Option<Link> {
    if choice.is_cleared {
        flow[each.vertex].resets.push(choice.selector);
    }
    let mut tested: Vec<_> =
        each.targets.iter().map(|target| (choice.values[target], *target)).collect();
    tested.sort_by_key(|&(value, _)| value == 0);
    let otherwise = if each.passes_on { Link::breaking() } else { Link::to(tested.pop()?.1) };
    Some(flow.add_dispatch(choice.selector, &tested, otherwise))
}
