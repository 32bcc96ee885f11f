//! Control dependence, from the post-dominator tree (Ferrante, Ottenstein and Warren, "The Program
//! Dependence Graph and Its Use in Optimization").

use crate::bitcode::{BlockId, Body};
use crate::structure::{BlockIndex, Dominators};

/// Each block, with a block whose branch decides whether it runs.
pub fn dependences(body: &Body) -> Vec<(BlockId, BlockId)> {
    // In the reversed graph, node 0 comes after every exit.
    let (node, sources) = (|block: BlockId| BlockIndex(block.0 + 1), body.predecessors());
    let post_dominators = |exits: &[BlockId]| {
        Dominators::new(body.blocks.len() + 1, |at| {
            at.index()
                .checked_sub(1)
                .map_or(exits, |block| &sources[block])
                .iter()
                .copied()
                .map(node)
        })
    };
    let mut exits: Vec<_> =
        body.block_ids().filter(|&it| body.successors(it).next().is_none()).collect();
    let mut tree = post_dominators(&exits);
    // An endless loop is taken to end where it goes round.
    let goes_back = |block: BlockId| body.successors(block).any(|next| next <= block);
    let endless: Vec<_> =
        body.block_ids().filter(|&it| !tree.is_reachable(node(it)) && goes_back(it)).collect();
    if !endless.is_empty() {
        exits.extend(endless);
        tree = post_dominators(&exits);
    }
    let mut all = Vec::new();
    for branch in body.block_ids() {
        let join = tree.immediate_dominator(node(branch));
        for target in body.successors(branch) {
            let above =
                std::iter::successors(Some(node(target)), |&it| tree.immediate_dominator(it));
            let decided =
                above.take_while(|&it| Some(it) != join).map_while(|it| it.0.checked_sub(1));
            all.extend(decided.map(|block| (BlockId(block), branch)));
        }
    }
    all
}
