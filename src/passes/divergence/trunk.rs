//! Rules out most shaders at once: every thread runs the entry point's trunk, exactly once.

use crate::ir::{Block, CalleeId, Effect, Function, Module, Op, Terminator};

/// What is called, for an effect, anywhere else.
pub fn calls_off_the_trunk(module: &Module) -> Vec<CalleeId> {
    let mut calls = Vec::new();
    let mut add = |function: &Function, block: &Block| {
        for &value in &block.insts {
            if let Op::Call(id) = function[value].op
                && module[id].effect != Effect::Pure
            {
                calls.push(id);
            }
        }
    };
    let [entry, others @ ..] = &module.functions[..] else { return Vec::new() };
    if entry.blocks.len() > 1 {
        for_each_off_the_trunk(entry, |block| add(entry, block));
    }
    for function in others {
        function.blocks.iter().for_each(|block| add(function, block));
    }
    calls
}

/// In reverse postorder, no edge passes over a block of the trunk in either direction, and no
/// return comes before it.
fn for_each_off_the_trunk(function: &Function, mut visit: impl FnMut(&Block)) {
    let dominators = function.dominators();
    let order = dominators.reverse_postorder();
    let mut ranks = vec![0; function.blocks.len()];
    order.iter().enumerate().for_each(|(rank, block)| ranks[block.index()] = rank);
    // By rank: the end of the longest stretch of bypassed or repeated blocks that starts there.
    let mut ends = vec![0; order.len() + 1];
    let mut cover = |start: usize, end: usize| ends[start] = end.max(ends[start]);
    for (rank, &block) in order.iter().enumerate() {
        let terminator = &function[block].terminator;
        if let Terminator::Return(_) = terminator {
            cover(rank + 1, order.len());
        }
        for target in terminator.edges().map(|edge| ranks[edge.target.index()]) {
            if target > rank { cover(rank + 1, target) } else { cover(target, rank + 1) }
        }
    }
    let mut end = 0;
    for (rank, &block) in order.iter().enumerate() {
        end = ends[rank].max(end);
        if rank < end {
            visit(&function[block]);
        }
    }
}
