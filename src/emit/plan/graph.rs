//! Describes a function to the structurer.

use rustc_hash::FxHashMap;

use crate::ir::{self, BlockId, Effect, Function, Module, Op, Terminator, Value};
use crate::structure::{ArgumentClass, Block, Edge, Exit, Graph};

/// The most instructions in one operand of `&&` or `||`.
const MAX_OPERAND_SIZE: usize = 12;

pub fn graph(module: &Module, function: &Function) -> Graph {
    let uses = function.use_counts();
    let mut classes: FxHashMap<&[Value], ArgumentClass> = FxHashMap::default();
    classes.insert(&[], ArgumentClass::NONE);
    let mut blocks = Vec::with_capacity(function.blocks.len());
    for id in function.block_ids() {
        let block = &function[id];
        let mut edges = block.terminator.edges().map(|edge| {
            let next = ArgumentClass(classes.len() as u32);
            Edge { target: edge.target, arguments: *classes.entry(&edge.args).or_insert(next) }
        });
        let mut edges: Vec<_> = edges.by_ref().collect();
        let exit = match (&block.terminator, edges.pop()) {
            (Terminator::Switch { .. }, Some(default)) => Exit::Switch { cases: edges, default },
            (_, Some(last)) => match edges.pop() {
                Some(then) => Exit::Branch { then, otherwise: last },
                None => Exit::Jump(last),
            },
            (_, None) => Exit::Leave,
        };
        let movable = !function.keeps_blocks_in_place
            && block.insts.iter().all(|&value| {
                !matches!(module.effect(function[value].op), Effect::Convergent | Effect::Barrier)
            });
        let expression_only = id != BlockId::ENTRY && is_expression(module, function, block, &uses);
        blocks.push(Block { exit, expression_only, movable });
    }
    Graph { blocks }
}

/// Whether the block is one tree of harmless instructions that ends in its branch.
fn is_expression(module: &Module, function: &Function, block: &ir::Block, uses: &[u32]) -> bool {
    let Terminator::Branch { condition, .. } = block.terminator else { return false };
    let is_used_here = |value: Value| {
        value == condition || block.insts.iter().any(|&user| function[user].args.contains(&value))
    };
    block.params.is_empty()
        && block.insts.len() <= MAX_OPERAND_SIZE
        && function[condition].op != Op::KeepInLoop
        && block.insts.iter().all(|&value| {
            matches!(module.effect(function[value].op), Effect::Pure | Effect::Read)
                && uses[value.index()] == 1
                && is_used_here(value)
        })
}
