//! Finds stretches of blocks that have one way in and one way out.

use rustc_hash::FxHashSet;

use super::Lengths;
use crate::ir::uniformity::PostDominators;
use crate::ir::{BlockId, Function, Terminator};

pub struct Stretch {
    /// Control enters at the first. Each comes after those that dominate it.
    pub blocks: Vec<BlockId>,
    /// Where every edge that leaves it goes.
    pub exit: BlockId,
}

/// No two share a block, and they come in the order in which they can run.
pub fn find(function: &Function, lengths: Lengths) -> Vec<Stretch> {
    let (after, mut found) = (PostDominators::of(function), Vec::new());
    let mut taken = FxHashSet::from_iter([BlockId::ENTRY]);
    for &start in function.dominators().reverse_postorder() {
        if let Some(stretch) = longest_from(function, &after, start, &taken, lengths) {
            taken.extend(&stretch.blocks);
            found.push(stretch);
        }
    }
    found
}

fn longest_from(
    function: &Function,
    after: &PostDominators,
    start: BlockId,
    taken: &FxHashSet<BlockId>,
    lengths: Lengths,
) -> Option<Stretch> {
    let (mut blocks, mut inside) = (Vec::new(), FxHashSet::default());
    // The blocks outside from which an edge leads past the start.
    let mut intruders = FxHashSet::default();
    let (mut from, mut length, mut longest) = (start, 0, None);
    'grow: while let Some(exit) = after.parent(from).filter(|it| !inside.contains(it)) {
        let mut pending = vec![from];
        while let Some(block) = pending.pop() {
            if block == exit || !inside.insert(block) {
                continue;
            }
            let terminator = &function[block].terminator;
            length += function[block].insts.len().max(1);
            if length > lengths.most_part
                || taken.contains(&block)
                || matches!(terminator, Terminator::Return(_) | Terminator::Unreachable)
            {
                break 'grow;
            }
            blocks.push(block);
            intruders.remove(&block);
            let before = after.predecessors(block).iter();
            intruders.extend(before.filter(|&it| block != start && !inside.contains(it)).copied());
            pending.extend(terminator.edges().map(|edge| edge.target));
        }
        if intruders.is_empty() && length >= lengths.least_part {
            longest = Some((blocks.len(), exit));
        }
        from = exit;
    }
    let (count, exit) = longest?;
    blocks.truncate(count);
    Some(Stretch { blocks, exit })
}
