//! Changes a graph so that threads which split are printed as meeting again where they do.

use rustc_hash::FxHashMap;

use crate::ir::uniformity::PostDominators;
use crate::ir::{BlockId, Edge, Function, Terminator, Value};

/// Leaves one `return`, so that no early one parts the threads for the rest of the function.
pub fn merge_returns(function: &mut Function) {
    let is_return = |&block: &BlockId| matches!(function[block].terminator, Terminator::Return(_));
    let returning: Vec<_> = function.block_ids().filter(is_return).collect();
    let [first, _, ..] = returning[..] else { return };
    let (last, origin) = (function.add_block(), function[first].origin);
    let ty = function.result;
    let result = ty.map(|ty| function.add_param(last, ty, origin));
    function[last].terminator = Terminator::Return(result.unwrap_or(Value::ABSENT));
    function[last].origin = origin;
    for block in returning {
        let args = result.map(|_| function[block].terminator.operand()).into_iter().collect();
        function[block].terminator = Terminator::Jump(Edge { target: last, args });
    }
}

/// Gives each stretch of blocks that has no bearing on a barrier a single edge out. The `break` or
/// the selector on that edge then stands after the stretch's branches, not inside them.
pub fn close_regions(function: &mut Function, barriers: &[BlockId]) {
    let mut is_shared = PostDominators::of(function).deciding(barriers.iter().copied());
    barriers.iter().for_each(|block| is_shared[block.index()] = true);
    let dominators = function.dominators();
    // By block: the first block of its stretch.
    let mut heads = vec![BlockId::ENTRY; is_shared.len()];
    let mut leaving: Vec<((BlockId, BlockId), (BlockId, usize))> = Vec::new();
    let mut counts = FxHashMap::default();
    for &block in dominators.reverse_postorder() {
        let parent = dominators.immediate_dominator(block).filter(|it| !is_shared[it.index()]);
        let head = parent.map_or(block, |parent| heads[parent.index()]);
        heads[block.index()] = head;
        let edges = function[block].terminator.edges().enumerate();
        for (slot, edge) in edges.filter(|_| !is_shared[block.index()]) {
            if is_shared[edge.target.index()] || !dominators.dominates(head, edge.target) {
                leaving.push(((head, edge.target), (block, slot)));
                *counts.entry((head, edge.target)).or_insert(0) += 1;
            }
        }
    }
    let mut merges = FxHashMap::default();
    for (way, (block, slot)) in leaving.into_iter().filter(|(way, _)| counts[way] > 1) {
        let merge = *merges.entry(way).or_insert_with(|| add_block_before(function, way.1));
        if let Some(edge) = function[block].terminator.edge_mut(slot) {
            edge.target = merge;
        }
    }
    function.keeps_blocks_in_place = true;
}

fn add_block_before(function: &mut Function, target: BlockId) -> BlockId {
    let block = function.add_block();
    let params = function[target].params.clone().into_iter();
    let args = params.map(|old| function.add_param(block, function[old].ty, function[old].origin));
    let args = args.collect();
    function[block].terminator = Terminator::Jump(Edge { target, args });
    block
}
