//! The slice of some instructions: all that feeds them, or all that they feed.
//!
//! An instruction depends on its operands, on the branches that decide whether it runs, and on the
//! stores that it may read. A phi also depends on the branches that lead to it. A slice stays in its
//! function: a call that was not inlined depends on all its arguments.

mod control;
mod memory;
#[cfg(test)]
mod tests;

use crate::bitcode::{InstId, InstKind, Operand};
use crate::document::Document;
use crate::dxil::Handles;
use crate::finding::InstructionId;
use memory::Memory;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Backward,
    Forward,
}

/// Sorted, and with the `roots`, which must be sorted too.
pub fn slice(
    document: &Document,
    roots: &[InstructionId],
    direction: Direction,
) -> Vec<InstructionId> {
    let (module, resources) = (document.module(), &document.program().resources);
    let mut all = Vec::new();
    for roots in roots.chunk_by(|a, b| a.function == b.function) {
        let function = roots[0].function;
        let Some(body) = module.functions.get(function as usize).and_then(|it| it.body.as_ref())
        else {
            continue;
        };
        let starts = roots.iter().map(|id| id.index as usize).filter(|&it| it < body.insts.len());
        let is_reached = reach(Handles { module, body, resources }, starts.collect(), direction);
        let indices = (0..).zip(is_reached).take(body.insts.len()).filter(|it| it.1);
        all.extend(indices.map(|(index, _)| InstructionId { function, index }));
    }
    all
}

/// The nodes are the instructions and then the blocks, which keep the edges few.
fn reach(code: Handles<'_>, mut pending: Vec<usize>, direction: Direction) -> Vec<bool> {
    let (body, count) = (code.body, code.body.insts.len());
    let mut edges = vec![Vec::new(); count + body.blocks.len()];
    let mut depend = |node: usize, on: usize| match direction {
        Direction::Backward => edges[node].push(on),
        Direction::Forward => edges[on].push(node),
    };
    for (block, branch) in control::dependences(body) {
        depend(count + block.index(), body[branch].terminator().index());
    }
    for block in body.block_ids() {
        for id in body[block].insts() {
            depend(id.index(), count + block.index());
            body[id].kind.for_each_operand(|operand| {
                if let Operand::Inst(operand) = operand {
                    depend(id.index(), operand.index());
                }
            });
            if let InstKind::Phi { incoming } = &body[id].kind {
                incoming.iter().for_each(|it| depend(id.index(), body[it.1].terminator().index()));
            }
        }
    }
    let (mut memory, mut is_reached) = (Memory::new(code, direction), vec![false; edges.len()]);
    while let Some(node) = pending.pop() {
        if !std::mem::replace(&mut is_reached[node], true) {
            pending.extend(&edges[node]);
            if node < count {
                memory.follow(InstId(node as u32), |other| pending.push(other.index()));
            }
        }
    }
    is_reached
}
