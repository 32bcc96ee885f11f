//! Describes a function to the structurer.

use std::cell::LazyCell;

use rustc_hash::FxHashMap;

use crate::ir::{self, BlockId, Effect, Function, Module, Op, Terminator, Value};
use crate::structure::{ArgumentClass, Block, Edge, Exit, Graph};

/// The most instructions in one operand of `&&` or `||`.
const MAX_OPERAND_SIZE: usize = 12;

/// `order` is the reverse postorder.
pub fn graph(module: &Module, function: &Function, order: &[BlockId]) -> Graph {
    let uses = LazyCell::new(|| function.use_counts());
    let (has_cycle, may_fold) = (has_cycle(function, order), has_short_circuit(function));
    let mut classes: FxHashMap<&[Value], ArgumentClass> = FxHashMap::default();
    let mut blocks = Vec::with_capacity(function.blocks.len());
    for (id, block) in function.block_ids().zip(&function.blocks) {
        let exit = match &block.terminator {
            Terminator::Return(_) | Terminator::Unreachable => Exit::Leave,
            Terminator::Jump(only) => Exit::Jump(edge(only, &mut classes)),
            Terminator::Branch { then, otherwise, .. } => Exit::Branch {
                then: edge(then, &mut classes),
                otherwise: edge(otherwise, &mut classes),
            },
            Terminator::Switch { cases, default, .. } => Exit::Switch {
                cases: cases.iter().map(|case| edge(&case.1, &mut classes)).collect(),
                default: edge(default, &mut classes),
            },
        };
        let converges = |&value: &Value| {
            matches!(module.effect(function[value].op), Effect::Convergent | Effect::Barrier)
        };
        // Only a loop moves blocks.
        let movable =
            has_cycle && !function.keeps_blocks_in_place && !block.insts.iter().any(converges);
        let expression_only = may_fold
            && id != BlockId::ENTRY
            && is_expression(module, function, block, |value| uses[value.index()] == 1);
        blocks.push(Block { exit, expression_only, movable });
    }
    Graph { blocks }
}

fn edge<'a>(edge: &'a ir::Edge, classes: &mut FxHashMap<&'a [Value], ArgumentClass>) -> Edge {
    let next = ArgumentClass(classes.len() as u32 + 1);
    let arguments = match &edge.args[..] {
        [] => ArgumentClass::NONE,
        args => *classes.entry(args).or_insert(next),
    };
    Edge { target: edge.target, arguments }
}

fn has_cycle(function: &Function, order: &[BlockId]) -> bool {
    let mut is_passed = vec![false; function.blocks.len()];
    order.iter().any(|&id| {
        is_passed[id.index()] = true;
        function[id].terminator.edges().any(|edge| is_passed[edge.target.index()])
    })
}

/// Whether some branch shares a target with a branch that it leads to, as `a && b` does.
fn has_short_circuit(function: &Function) -> bool {
    let targets = |id: BlockId| match &function[id].terminator {
        Terminator::Branch { then, otherwise, .. } => Some([then.target, otherwise.target]),
        _ => None,
    };
    let leads = |from, to| targets(from).is_some_and(|onward| onward.contains(&to));
    function.block_ids().filter_map(targets).any(|[a, b]| leads(a, b) || leads(b, a))
}

/// Whether the block is one tree of harmless instructions that ends in its branch.
fn is_expression(
    module: &Module,
    function: &Function,
    block: &ir::Block,
    is_used_once: impl Fn(Value) -> bool,
) -> bool {
    let Terminator::Branch { condition, .. } = block.terminator else { return false };
    let is_used_here = |value: Value| {
        value == condition || block.insts.iter().any(|&user| function[user].args.contains(&value))
    };
    block.params.is_empty()
        && block.insts.len() <= MAX_OPERAND_SIZE
        && function[condition].op != Op::KeepInLoop
        && block.insts.iter().all(|&value| {
            matches!(module.effect(function[value].op), Effect::Pure | Effect::Read)
                && is_used_here(value)
                && !(function[value].is_precise && function.names.contains_key(&value))
        })
        && block.insts.iter().copied().all(is_used_once)
}
