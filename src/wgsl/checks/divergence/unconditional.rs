//! Rules out most shaders at once: every thread runs the entry point's unconditional blocks, exactly once.

use crate::ir::{Block, CalleeId, Effect, Function, Module, Op, Terminator};

/// What is called, for an effect, outside those blocks.
pub fn other_calls(module: &Module) -> Vec<CalleeId> {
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
        for_each_conditional(entry, |block| add(entry, block));
    }
    for function in others {
        function.blocks.iter().for_each(|block| add(function, block));
    }
    calls
}

/// In reverse postorder, no edge passes over an unconditional block in either direction, and no
/// return comes before it.
fn for_each_conditional(function: &Function, mut visit: impl FnMut(&Block)) {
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::{Args, BlockId, Edge, Value};

    /// Each block is given by its successors; one with none returns.
    fn conditional(graph: &[&[u32]]) -> Vec<usize> {
        let edge = |target| Edge { target: BlockId(target), args: Args::new() };
        let block = |targets: &&[u32]| {
            let terminator = match **targets {
                [only] => Terminator::Jump(edge(only)),
                [a, b] => Terminator::Branch {
                    condition: Value::ABSENT,
                    then: edge(a),
                    otherwise: edge(b),
                },
                _ => Terminator::Return(Value::ABSENT),
            };
            Block { terminator, ..Block::default() }
        };
        let mut function = Function::new(String::new());
        function.blocks = graph.iter().map(block).collect();
        let mut found = Vec::new();
        for_each_conditional(&function, |block| {
            found.extend(function.blocks.iter().position(|it| std::ptr::eq(it, block)));
        });
        found.sort_unstable();
        found
    }

    #[test]
    fn unconditional_blocks_are_those_that_every_thread_runs_once() {
        assert_eq!(conditional(&[&[1], &[2], &[]]), [0; 0], "a chain");
        assert_eq!(conditional(&[&[1, 2], &[2], &[]]), [1], "an if");
        assert_eq!(conditional(&[&[1, 2], &[3], &[3], &[]]), [1, 2], "an if with an else");
        assert_eq!(conditional(&[&[1], &[1, 2], &[]]), [1], "a loop of one block");
        assert_eq!(conditional(&[&[1], &[2], &[1, 3], &[]]), [1, 2], "a loop of two");
        assert_eq!(conditional(&[&[1, 2], &[], &[3], &[]]), [1, 2, 3], "an early return");
    }
}
