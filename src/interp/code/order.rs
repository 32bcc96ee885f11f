//! The order in which the waiting lanes of a wave take their turns.
//!
//! Blocks are ranked so that edges lead upward and each loop's blocks lie together. A back edge
//! has a rank after the last block of its loop. If the lowest rank always runs first, lanes meet
//! again at the first block that they share, and in the same iteration.

use crate::bitcode::{BlockId, Body};
use crate::structure::{BlockIndex, Dominators};

pub struct Order {
    dominators: Dominators,
    ranks: Vec<u32>,
    /// For the header of a loop, where lanes wait for the next iteration.
    repeat_ranks: Vec<u32>,
}

impl Order {
    pub fn new(body: &Body) -> Self {
        let count = body.blocks.len();
        let successors =
            |block: BlockIndex| body.successors(BlockId(block.0)).map(|it| BlockIndex(it.0));
        let dominators = Dominators::new(count, successors);
        let blocks = dominators.reverse_postorder();
        let mut predecessors = vec![Vec::new(); count];
        for &block in blocks {
            successors(block).for_each(|next| predecessors[next.index()].push(block));
        }

        // Inner loops come first, and each is then one block of the loop around it.
        let mut headers: Vec<Option<BlockIndex>> = vec![None; count];
        let mut outermost: Vec<_> = (0..count as u32).map(BlockIndex).collect();
        for &header in blocks.iter().rev() {
            let mut pending = predecessors[header.index()].clone();
            pending.retain(|&latch| dominators.dominates(header, latch));
            while let Some(mut block) = pending.pop() {
                while outermost[block.index()] != block {
                    let next = outermost[block.index()];
                    outermost[block.index()] = outermost[next.index()];
                    block = next;
                }
                if block != header {
                    (headers[block.index()], outermost[block.index()]) = (Some(header), header);
                    pending.extend(&predecessors[block.index()]);
                }
            }
        }

        // Each block takes two ranks, with those of its loop's blocks between them.
        let mut sizes = vec![2; count];
        for block in blocks.iter().rev() {
            if let Some(header) = headers[block.index()] {
                sizes[header.index()] += sizes[block.index()];
            }
        }
        let (mut ranks, mut repeat_ranks, mut top) = (vec![0; count], vec![0; count], 0);
        for block in blocks.iter().map(|block| block.index()) {
            let next = headers[block].map_or(&mut top, |header| &mut repeat_ranks[header.index()]);
            ranks[block] = *next;
            *next += sizes[block];
            repeat_ranks[block] = ranks[block] + 1;
        }
        Self { dominators, ranks, repeat_ranks }
    }

    pub fn rank(&self, from: BlockId, to: BlockId) -> u32 {
        let (source, target) = (BlockIndex(from.0), BlockIndex(to.0));
        let repeats =
            self.dominators.is_reachable(source) && self.dominators.dominates(target, source);
        if repeats { self.repeat_ranks[to.index()] } else { self.ranks[to.index()] }
    }
}
