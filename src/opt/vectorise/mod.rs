//! Puts scalarised code back into vectors.
//!
//! From each place where scalars are composed, it follows lanes that do the same thing, for as
//! long as that shortens the text (Larsen and Amarasinghe's superword-level parallelism). Each
//! lane keeps its own arithmetic, so no result changes.

mod build;
mod choose;
mod likeness;
mod nodes;
mod reunite;
mod schedule;

use std::ops::Range;

use super::dead_code::incoming_edges;
use crate::ir::*;
use nodes::{Group, Nodes};

/// Scalars of one block that become the lanes of one vector.
struct Pack {
    lanes: Group,
    block: BlockId,
    are_params: bool,
    /// Its part of [`Packs::operands`].
    operands: Range<usize>,
}

#[derive(Default)]
struct Packs {
    list: Vec<Pack>,
    /// The lanes of each pack's operands or, for parameters, of each incoming edge's argument.
    operands: Vec<Group>,
}

pub fn run(module: &mut Module) {
    module.for_each_function(|module, function| {
        reunite::lanes(function);
        let has_params = function.blocks.iter().skip(1).any(|block| block.params.len() > 1);
        if !has_params && !function.blocks.iter().any(|block| repeats_an_operation(function, block))
        {
            return;
        }
        let incoming = if has_params { incoming_edges(function) } else { Vec::new() };
        let mut nodes = Nodes::new(module, function, &incoming);
        let packs = choose::packs(function, &incoming, &mut nodes);
        if !packs.list.is_empty() {
            build::vectors(module, function, &incoming, nodes, &packs);
            function.settle(module);
        }
    });
}

/// False only if no two of the block's instructions could be packed.
fn repeats_an_operation(function: &Function, block: &Block) -> bool {
    // Each `Math` is one kind, and these come after them.
    const SELECT: usize = u8::MAX as usize + 1;
    const CALL: usize = SELECT + 1;
    let mut seen = [false; CALL + 1];
    block.insts.iter().any(|&value| {
        let kind = match (function[value].op, function[value].ty) {
            (Op::Math(math), Type::Scalar(_)) => usize::from(math as u8),
            (Op::Select, Type::Scalar(_)) => SELECT,
            (Op::Call(_), Type::Scalar(_)) => CALL,
            _ => return false,
        };
        std::mem::replace(&mut seen[kind], true)
    })
}
