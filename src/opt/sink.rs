//! Moves each pure instruction down to the last block that comes before all its uses, within its
//! loop. Declarations get their narrowest scope, and lanes that LLVM moved apart meet again.

use std::cell::LazyCell;

use super::loops::innermost_loops;
use crate::ir::*;
use crate::structure::Dominators;

/// How far up the dominator tree a search goes before the instruction stays where it is.
const MAX_CLIMB: usize = 64;
/// Where a value without a use is needed. No block dominates it.
const NOWHERE: BlockId = BlockId(u32::MAX);

pub fn run(module: &mut Module) {
    module.for_each_function(|module, function| {
        if function.blocks.len() > 1 {
            sink(module, function);
        }
    });
}

fn sink(module: &Module, function: &mut Function) {
    let dominators = function.dominators();
    let loops = LazyCell::new(|| innermost_loops(function, &dominators));
    let mut needs =
        Needs { function, dominators: &dominators, blocks: vec![NOWHERE; function.values.len()] };
    // Each with the block that it leaves and the one that it joins. Users come before operands.
    let mut moves = Vec::new();
    for &block in dominators.reverse_postorder().iter().rev() {
        let terminator = &function[block].terminator;
        terminator.edges().for_each(|edge| edge.args.iter().for_each(|&it| needs.add(it, block)));
        needs.add(terminator.operand(), block);
        for &value in function[block].insts.iter().rev() {
            let (inst, lowest) = (&function[value], needs.blocks[value.index()]);
            let mut target = block;
            if lowest != block
                && module.effect(inst.op) == Effect::Pure
                && !matches!(inst.op, Op::KeepInLoop)
                && dominators.dominates(block, lowest)
                && !function.names.contains_key(&value)
            {
                let Some(loops) = &*loops else { return };
                let is_in_loop = |above: &BlockId| loops[above.index()] == loops[block.index()];
                target = climb(&dominators, lowest).find(is_in_loop).unwrap_or(block);
                if target != block {
                    moves.push((value, block, target));
                }
            }
            inst.args.iter().for_each(|&arg| needs.add(arg, target));
        }
    }
    if !moves.is_empty() {
        apply(function, &moves);
    }
}

/// Puts what joins a block in front of what was there.
fn apply(function: &mut Function, moves: &[(Value, BlockId, BlockId)]) {
    let mut has_left = vec![false; function.values.len()];
    let mut joining = vec![0; function.blocks.len()];
    for &(value, _, target) in moves {
        has_left[value.index()] = true;
        joining[target.index()] += 1;
    }
    for leaving in moves.chunk_by(|a, b| a.1 == b.1) {
        function[leaving[0].1].insts.retain(|value| !has_left[value.index()]);
    }
    for (block, &count) in function.blocks.iter_mut().zip(&joining).filter(|pair| *pair.1 > 0) {
        let kept = block.insts.len();
        block.insts.resize(kept + count, Value::ABSENT);
        block.insts.copy_within(..kept, count);
    }
    for &(value, _, target) in moves {
        joining[target.index()] -= 1;
        function[target].insts[joining[target.index()]] = value;
    }
}

fn climb(dominators: &Dominators, from: BlockId) -> impl Iterator<Item = BlockId> {
    std::iter::successors(Some(from), |&block| dominators.immediate_dominator(block))
        .take(MAX_CLIMB)
}

struct Needs<'a> {
    function: &'a Function,
    dominators: &'a Dominators,
    /// Indexed by value: the block that dominates all the uses seen so far.
    blocks: Vec<BlockId>,
}

impl Needs<'_> {
    #[inline]
    fn add(&mut self, value: Value, block: BlockId) {
        let known = &mut self.blocks[value.index()];
        if *known == NOWHERE {
            *known = block;
        } else if *known != block && *known != BlockId::ENTRY {
            self.widen(value, block);
        }
    }

    fn widen(&mut self, value: Value, block: BlockId) {
        let (known, dominators) = (&mut self.blocks[value.index()], self.dominators);
        let common = match self.function[value].op.is_floating() {
            true => None,
            false => climb(dominators, *known).find(|&above| dominators.dominates(above, block)),
        };
        *known = common.unwrap_or(BlockId::ENTRY);
    }
}
