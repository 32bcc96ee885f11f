//! Finds the block parameters that only ever hold a read of one groupshared cell.
//!
//! DXC reads a cell once, reads it again on the paths that may have changed it, and merges the two.
//! Those paths may depend on the thread, but the source read the cell where they meet.

use rustc_hash::FxHashMap;

use crate::ir::{
    AddressSpace, BuiltIn, Function, GlobalId, Inst, Math, Module, Op, Terminator, Value,
};

/// A variable, the index into it, which may be absent, and the member and lane.
type Cell = (GlobalId, Value, [Option<Op>; 2]);

/// Each such parameter, with the cell's index.
pub fn merged_reads(module: &Module, function: &Function) -> FxHashMap<Value, Value> {
    let mut receivers: FxHashMap<Value, Vec<Value>> = FxHashMap::default();
    for terminator in function.blocks.iter().map(|block| &block.terminator) {
        for (slot, edge) in terminator.edges().enumerate() {
            let known = known_on_edge(function, terminator, slot);
            for (&arg, &param) in edge.args.iter().zip(&function[edge.target].params) {
                let known = known.filter(|&(_, bits)| function.const_bits(arg) == Some(bits));
                receivers.entry(known.map_or(arg, |(value, _)| value)).or_default().push(param);
            }
        }
    }
    let is_merged = |value: Value| {
        function[value].op == Op::Param && !function.blocks[0].params.contains(&value)
    };
    let leaves = receivers.keys().copied().filter(|&value| !is_merged(value));
    let mut pending: Vec<_> = leaves.map(|it| (it, cell_read_by(module, function, it))).collect();
    // `None` for a parameter that may hold anything else.
    let mut cells: FxHashMap<Value, Option<Cell>> = FxHashMap::default();
    while let Some((value, cell)) = pending.pop() {
        for &param in receivers.get(&value).into_iter().flatten() {
            let merged = cells.get(&param).map_or(cell, |&known| cell.filter(|_| known == cell));
            if cells.insert(param, merged) != Some(merged) {
                pending.push((param, merged));
            }
        }
    }
    cells.into_iter().filter_map(|(param, cell)| Some((param, cell?.1))).collect()
}

/// The value that must equal a constant for this edge to be taken. DXC passes the constant instead.
fn known_on_edge(
    function: &Function,
    terminator: &Terminator,
    slot: usize,
) -> Option<(Value, u64)> {
    if let Terminator::Switch { selector, cases, .. } = terminator {
        return Some((*selector, cases.get(slot)?.0.into()));
    }
    let test = &function[terminator.operand()];
    match (test.op, slot) {
        (Op::Math(Math::IEq), 0) | (Op::Math(Math::INe), 1) => {
            Some((test.arg(0), function.const_bits(test.arg(1))?))
        }
        _ => None,
    }
}

fn cell_read_by(module: &Module, function: &Function, value: Value) -> Option<Cell> {
    let inside = |inst: &Inst, is_step: fn(Op) -> bool| match is_step(inst.op) {
        true => (function[inst.arg(0)].clone(), Some(inst.op)),
        false => (inst.clone(), None),
    };
    let (inst, lane) = inside(&function[value], |op| matches!(op, Op::Swizzle(_)));
    let place = match inst.op {
        Op::Load => &function[inst.arg(0)],
        op if module.built_in_of(op) == Some(BuiltIn::AtomicLoad) => {
            &function[function[inst.arg(0)].arg(0)]
        }
        _ => return None,
    };
    let (place, member) = inside(place, |op| matches!(op, Op::Member(_)));
    let (variable, index) = match place.op {
        Op::Index => (function[place.arg(0)].op, place.arg(1)),
        op => (op, Value::ABSENT),
    };
    match variable {
        Op::Global(id) if module[id].space == AddressSpace::Workgroup => {
            Some((id, index, [member, lane]))
        }
        _ => None,
    }
}
