//! Moves each pure instruction down to the last block that comes before all its uses, within its
//! loop. Declarations get their narrowest scope, and lanes that LLVM moved apart meet again.

use super::Context;
use super::dead_code::incoming_edges;
use crate::ir::*;
use crate::structure::Dominators;

/// How far up the dominator tree a search goes before the instruction stays where it is.
const MAX_CLIMB: usize = 64;

pub fn run(module: &mut Module, _: &mut Context<'_>) {
    module.for_each_function(|module, function| {
        if function.blocks.len() > 1 {
            sink(module, function);
        }
    });
}

fn sink(module: &Module, function: &mut Function) {
    let dominators = function.dominators();
    let Some(loops) = innermost_loops(function, &dominators) else { return };
    let climb = |from: BlockId| {
        std::iter::successors(Some(from), |&block| dominators.immediate_dominator(block))
            .take(MAX_CLIMB)
    };
    // The block that dominates all the uses of each value seen so far.
    let mut needed_in: Vec<Option<BlockId>> = vec![None; function.values.len()];
    let need = |needed_in: &mut [Option<BlockId>], value: Value, block: BlockId| {
        let known = needed_in[value.index()].unwrap_or(block);
        needed_in[value.index()] = Some(
            climb(known)
                .find(|&above| dominators.dominates(above, block))
                .unwrap_or(BlockId::ENTRY),
        );
    };
    // Users come first this way, so each block's list is built backwards.
    let mut reversed: Vec<Vec<Value>> = vec![Vec::new(); function.blocks.len()];
    for &block in dominators.reverse_postorder().iter().rev() {
        let terminator = &function[block].terminator;
        for value in terminator
            .edges()
            .flat_map(|edge| edge.args.iter().copied())
            .chain([terminator.operand()])
        {
            need(&mut needed_in, value, block);
        }
        for &value in function[block].insts.iter().rev() {
            let inst = &function[value];
            let is_movable = module.effect(inst.op) == Effect::Pure
                && inst.op != Op::KeepInLoop
                && !function.names.contains_key(&value);
            let lowest = needed_in[value.index()]
                .filter(|&lowest| is_movable && dominators.dominates(block, lowest));
            let target = lowest.and_then(|lowest| {
                climb(lowest).find(|above| loops[above.index()] == loops[block.index()])
            });
            let target = target.unwrap_or(block);
            reversed[target.index()].push(value);
            inst.args.iter().for_each(|&arg| need(&mut needed_in, arg, target));
        }
    }
    for (block, mut insts) in function.blocks.iter_mut().zip(reversed) {
        insts.reverse();
        block.insts = insts;
    }
}

/// The header of the innermost loop around each block; `None` for an irreducible graph.
fn innermost_loops(function: &Function, dominators: &Dominators) -> Option<Vec<Option<BlockId>>> {
    let incoming = incoming_edges(function);
    let mut innermost = vec![None; function.blocks.len()];
    let mut visited_for = vec![None; function.blocks.len()];
    let mut is_later = vec![false; function.blocks.len()];
    for &header in dominators.reverse_postorder().iter().rev() {
        is_later[header.index()] = true;
        let mut pending: Vec<_> = incoming[header.index()]
            .iter()
            .map(|edge| edge.0)
            .filter(|from| is_later[from.index()])
            .collect();
        while let Some(block) = pending.pop() {
            if !dominators.dominates(header, block) {
                return None;
            }
            if visited_for[block.index()].replace(header) != Some(header) {
                innermost[block.index()].get_or_insert(header);
                pending.extend(
                    incoming[block.index()].iter().map(|edge| edge.0).filter(|_| block != header),
                );
            }
        }
    }
    Some(innermost)
}
