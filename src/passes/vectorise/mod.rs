//! Puts scalarised code back into vectors.
//!
//! From each place where scalars are composed, it follows lanes that do the same thing, for as
//! long as that shortens the text (Larsen and Amarasinghe's superword-level parallelism). Each
//! lane keeps its own arithmetic, so no result changes.

mod choose;
mod nodes;
mod reunite;
mod schedule;

use smallvec::SmallVec;

use super::Context;
use super::dead_code::incoming_edges;
use crate::ir::*;
use nodes::Group;
use schedule::Positions;

type Operands = SmallVec<[Group; 4]>;

/// Scalars of one block that become the lanes of one vector.
struct Pack {
    lanes: Group,
    block: BlockId,
    /// The lanes of each operand or, for parameters, of each incoming edge's argument.
    operands: Operands,
}

pub fn run(module: &mut Module, _: &mut Context<'_>) {
    module.for_each_function(|module, function| {
        reunite::lanes(function);
        let incoming = incoming_edges(function);
        let packs = choose::packs(module, function, &incoming);
        if packs.is_empty() {
            return;
        }
        let (params, mut computed): (Vec<_>, Vec<_>) =
            packs.into_iter().partition(|pack| function[pack.lanes[0]].op == Op::Param);
        computed.sort_by_key(|pack| pack.block);
        let mut positions = Positions::new(function);
        function.values.reserve(3 * computed.len());
        for packs in computed.chunk_by(|a, b| a.block == b.block) {
            pack_instructions(module, function, packs, &mut positions);
        }
        for pack in &params {
            pack_params(module, function, pack, &incoming[pack.block.index()]);
        }
        // A new vector may equal one that was there.
        for inst in function.values.iter_mut().filter(|inst| inst.ty.lanes() > 1) {
            if inst.progress == Progress::Shared {
                inst.progress = Progress::Folded;
            }
        }
        function.settle(module);
    });
}

fn pack_instructions(
    module: &mut Module,
    function: &mut Function,
    packs: &[Pack],
    positions: &mut Positions,
) {
    let block = packs[0].block;
    let mut insts = Vec::with_capacity(function[block].insts.len() + 3 * packs.len());
    for item in schedule::order(module, function, packs, positions) {
        match item {
            schedule::Item::Single(value) => insts.push(value),
            schedule::Item::Pack(pack) => {
                let mut vector = joined(module, function, &pack.lanes);
                for lanes in &pack.operands {
                    let operand = compose(function, lanes, vector.origin);
                    insts.push(operand);
                    vector.args.push(operand);
                }
                let vector = function.add_value(vector);
                insts.push(vector);
                become_lanes(function, &pack.lanes, vector);
                insts.extend_from_slice(&pack.lanes);
            }
        }
    }
    function[block].insts = insts;
}

fn pack_params(
    module: &mut Module,
    function: &mut Function,
    pack: &Pack,
    incoming: &[(BlockId, usize)],
) {
    let Inst { ty, origin, .. } = joined(module, function, &pack.lanes);
    let is_kept: Vec<bool> =
        function[pack.block].params.iter().map(|param| !pack.lanes.contains(param)).collect();
    function[pack.block].params.retain(|param| !pack.lanes.contains(param));
    let vector = function.add_param(pack.block, ty, origin);
    become_lanes(function, &pack.lanes, vector);
    function[pack.block].insts.splice(0..0, pack.lanes.iter().copied());
    for (&(from, slot), lanes) in incoming.iter().zip(&pack.operands) {
        let passed = compose(function, lanes, origin);
        function[from].insts.push(passed);
        if let Some(edge) = function[from].terminator.edge_mut(slot) {
            let mut is_kept = is_kept.iter();
            edge.args.retain(|_| is_kept.next() == Some(&true));
            edge.args.push(passed);
        }
    }
}

/// The lanes' operation on vectors, still without operands.
fn joined(module: &mut Module, function: &Function, lanes: &[Value]) -> Inst {
    let first = &function[lanes[0]];
    let ty = first.ty.scalar().map_or(first.ty, |scalar| Type::of(scalar, lanes.len()));
    let origin = lanes
        .iter()
        .fold(Origin::NONE, |all, &lane| module.origins.join(all, function[lane].origin));
    let is_precise = lanes.iter().any(|&lane| function[lane].is_precise);
    Inst { is_precise, ..Inst::new(first.op, ty, &[], origin) }
}

fn compose(function: &mut Function, lanes: &[Value], origin: Origin) -> Value {
    let scalar = function[lanes[0]].ty.scalar().unwrap_or(Scalar::U32).with_sign(false);
    function.add_value(Inst::new(Op::Compose, Type::of(scalar, lanes.len()), lanes, origin))
}

fn become_lanes(function: &mut Function, lanes: &[Value], vector: Value) {
    for (position, &lane) in (0..).zip(lanes) {
        let inst = &mut function[lane];
        (inst.op, inst.args) = (Op::Swizzle(Lanes::new(&[position])), args_of(&[vector]));
        inst.progress = Progress::New;
    }
}
