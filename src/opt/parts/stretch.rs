//! Finds stretches of blocks that have one way in, and one or two ways out.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use rustc_hash::FxHashSet;

use super::crossing::defined;
use super::{LONGEST_PART, SHORTEST_PART, Staying, is_collective};
use crate::ir::{BlockId, Function, Module, Terminator};
use crate::opt::loops::innermost_loops;
use crate::structure::Dominators;

pub struct Stretch {
    /// Control enters at the first. Each comes after those that dominate it.
    pub blocks: Vec<BlockId>,
    /// Where the edges that leave it go. A second one is where it returns, breaks or continues.
    pub exits: Vec<BlockId>,
}

struct Finder<'a> {
    function: &'a Function,
    dominators: &'a Dominators,
    predecessors: Vec<Vec<BlockId>>,
    /// By block: the header of its loop.
    loops: Vec<Option<BlockId>>,
    collective: FxHashSet<BlockId>,
    /// The blocks that no further stretch can have.
    taken: FxHashSet<BlockId>,
    staying: Option<&'a Staying>,
}

/// No two share a block, and they come in the order in which they can run.
pub fn find(module: &Module, function: &Function, staying: Option<&Staying>) -> Vec<Stretch> {
    let stays = |&id: &BlockId| {
        id == BlockId::ENTRY
            || matches!(function[id].terminator, Terminator::Return(_) | Terminator::Unreachable)
            || staying.is_some_and(|staying| defined(function, id).any(|it| staying.has(it)))
    };
    let dominators = &function.dominators();
    let Some(loops) = innermost_loops(function, dominators) else { return Vec::new() };
    let mut finder = Finder {
        function,
        dominators,
        predecessors: function.predecessors(),
        loops,
        collective: function.blocks_with(|inst| is_collective(module, inst)),
        taken: function.block_ids().filter(stays).collect(),
        staying,
    };
    let mut found = Vec::new();
    for &start in dominators.reverse_postorder() {
        if let Some(stretch) = finder.longest_from(start) {
            finder.taken.extend(&stretch.blocks);
            found.push(stretch);
        }
    }
    found
}

impl Finder<'_> {
    fn takes_a_staying_value(&self, exit: BlockId) -> bool {
        let params = &self.function[exit].params;
        self.staying.is_some_and(|staying| params.iter().any(|&it| staying.has(it)))
    }

    fn longest_from(&self, start: BlockId) -> Option<Stretch> {
        let (mut blocks, mut inside, mut exits) =
            (Vec::new(), FxHashSet::default(), BTreeSet::new());
        // The blocks outside from which an edge leads past the start.
        let mut intruders = FxHashSet::default();
        // Short side branches go first, which leaves few ways out.
        let mut ready = BinaryHeap::from([Reverse((0, start))]);
        let (mut length, mut longest) = (0, None::<(usize, Vec<BlockId>)>);
        let mut most_exits = if self.staying.is_some() { 1 } else { 2 };
        while let Some(Reverse((_, block))) = ready.pop() {
            if self.taken.contains(&block) || !inside.insert(block) {
                continue;
            }
            length += self.function[block].insts.len().max(1);
            if length > LONGEST_PART {
                break;
            }
            // It might be the code after the loop, where the threads are together again.
            if self.loops[start.index()].is_some() && self.collective.contains(&block) {
                most_exits = 1;
            }
            blocks.push(block);
            exits.remove(&block);
            intruders.remove(&block);
            if block != start {
                intruders.extend(
                    self.predecessors[block.index()]
                        .iter()
                        .copied()
                        .filter(|it| !inside.contains(it)),
                );
            }
            for target in self.function[block].terminator.edges().map(|edge| edge.target) {
                if inside.contains(&target) {
                    continue;
                }
                exits.insert(target);
                let has_come = |it| inside.contains(&it) || self.dominators.dominates(target, it);
                if self.predecessors[target.index()].iter().copied().all(has_come) {
                    ready.push(Reverse((self.dominators.dominated_count(target), target)));
                }
            }
            // One way out reads better, so it is given up only for twice the length.
            let is_better = longest
                .as_ref()
                .is_none_or(|(count, ends)| exits.len() <= ends.len() || blocks.len() > 2 * count);
            if intruders.is_empty()
                && length >= SHORTEST_PART
                && is_better
                && (1..=most_exits).contains(&exits.len())
                && !exits.iter().any(|&it| self.takes_a_staying_value(it))
            {
                longest = Some((blocks.len(), exits.iter().copied().collect()));
            }
        }
        let (count, exits) = longest?;
        blocks.truncate(count);
        Some(Stretch { blocks, exits })
    }
}
