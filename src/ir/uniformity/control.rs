//! Post-dominators, and which branches decide whether a block runs.

use std::collections::BinaryHeap;

use crate::ir::{BlockId, Function, Terminator};
use crate::structure::Dominators;

/// Blocks from which no path returns are left out, as if no edge led to them.
pub struct PostDominators {
    /// Indexed by block; none where the paths meet only by returning.
    parents: Vec<Option<BlockId>>,
    /// Indexed by block: 1 at a root of the forest, and 0 for one that is left out.
    depths: Vec<u32>,
    predecessors: Vec<Vec<BlockId>>,
}

impl PostDominators {
    pub fn of(function: &Function) -> Self {
        let count = function.blocks.len();
        let predecessors = function.predecessors();
        let returns =
            |&block: &BlockId| matches!(function[block].terminator, Terminator::Return(_));
        let returning: Vec<_> = function.block_ids().filter(returns).collect();
        // In the reversed graph, vertex 0 is the way out and vertex n + 1 is block n.
        let block_at = |vertex: BlockId| vertex.0.checked_sub(1).map(BlockId);
        let tree = Dominators::new(count + 1, |vertex| {
            let before = block_at(vertex).map_or(&returning, |block| &predecessors[block.index()]);
            before.iter().map(|block| BlockId(block.0 + 1))
        });
        let (mut parents, mut depths) = (vec![None; count], vec![0; count]);
        for &vertex in tree.reverse_postorder() {
            let Some(block) = block_at(vertex) else { continue };
            let parent = tree.immediate_dominator(vertex).and_then(block_at);
            parents[block.index()] = parent;
            depths[block.index()] = 1 + parent.map_or(0, |parent| depths[parent.index()]);
        }
        Self { parents, depths, predecessors }
    }

    /// Where all paths from `block` first meet again.
    pub fn parent(&self, block: BlockId) -> Option<BlockId> {
        self.parents[block.index()]
    }

    pub fn predecessors(&self, block: BlockId) -> &[BlockId] {
        &self.predecessors[block.index()]
    }

    pub fn depth(&self, block: BlockId) -> u32 {
        self.depths[block.index()]
    }

    /// Indexed by block: whether its branch decides, directly or not, if or how often one of `blocks` runs.
    ///
    /// This is the iterated frontier, by Sreedhar and Gao's walk from the deepest block up.
    pub fn deciding(&self, blocks: impl Iterator<Item = BlockId>) -> Vec<bool> {
        let mut children = vec![Vec::new(); self.parents.len()];
        for (block, parent) in (0..).map(BlockId).zip(&self.parents) {
            parent.iter().for_each(|parent| children[parent.index()].push(block));
        }
        let mut is_deciding = vec![false; self.parents.len()];
        let mut is_walked = is_deciding.clone();
        let mut roots: BinaryHeap<_> = blocks.map(|block| (self.depth(block), block)).collect();
        while let Some((depth, root)) = roots.pop() {
            let mut pending = vec![root];
            while let Some(block) = pending.pop() {
                if std::mem::replace(&mut is_walked[block.index()], true) {
                    continue;
                }
                for &before in &self.predecessors[block.index()] {
                    if (1..=depth).contains(&self.depth(before))
                        && !std::mem::replace(&mut is_deciding[before.index()], true)
                    {
                        roots.push((self.depth(before), before));
                    }
                }
                pending.extend(&children[block.index()]);
            }
        }
        is_deciding
    }
}
