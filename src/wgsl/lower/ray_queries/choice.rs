//! WGSL names a query and its scene statically. Each query becomes a number, and a use of one that
//! is chosen at run time becomes a switch.

use super::{RayFlags, is_query_op};
use crate::dxil::DxOp;
use crate::ir::*;
use crate::wgsl::lower::expand::{expand, switch};

/// Bounds the work for each use of a query, and for each block.
pub const MAX_QUERIES: usize = 256;

pub struct Allocation {
    pub flags: RayFlags,
    pub origin: Origin,
}

/// Leaves each op with its query's place in the result as a constant, and with one scene.
pub fn resolve(module: &mut Module, function: &mut Function) -> Vec<Allocation> {
    let mut other_uses = function.use_counts();
    for inst in function.insts().filter(|inst| is_query_op(inst)) {
        let count = &mut other_uses[inst.arg(0).index()];
        *count = count.saturating_sub(1);
    }
    let (mut allocations, mut passed_around) = (Vec::new(), Vec::new());
    function.rewrite_each(module, |b, value, inst| {
        let Op::Dx(DxOp::AllocateRayQuery | DxOp::AllocateRayQuery2) = inst.op else { return None };
        let flags = b.const_bits(inst.arg(0))?;
        if allocations.len() == MAX_QUERIES || !inst.ty.matches(Type::U32) {
            return None;
        }
        let number = allocations.len() as u32;
        allocations.push(Allocation { flags: RayFlags(flags as u32), origin: inst.origin });
        passed_around.extend((other_uses[value.index()] > 0).then_some(number));
        Some(b.u32(number))
    });
    expand(module, function, |b, inst| {
        if !is_query_op(inst) {
            return None;
        }
        let query = inst.arg(0);
        let is_chosen = b.ty(query).matches(Type::U32) && b.const_bits(query).is_none();
        if !is_chosen || passed_around.is_empty() {
            return Some(with_one_scene(b, inst, query));
        }
        Some(switch(b, query, &passed_around, inst.ty, |b, number| {
            let query = b.u32(number);
            with_one_scene(b, inst, query)
        }))
    });
    allocations
}

/// Where the scene is one of several, they follow the op's own operands.
fn with_one_scene(b: &mut Builder<'_>, inst: &Inst, query: Value) -> Value {
    let own = DxOp::RayQuery_TraceRayInline.operands().len();
    let (args, scenes) = inst.args.split_at(own.min(inst.args.len()));
    let mut args = Args::from_slice(args);
    args.iter_mut().take(1).for_each(|first| *first = query);
    if scenes.is_empty() {
        return b.emit(inst.op, inst.ty, &args);
    }
    let numbers: Vec<u32> = (0..scenes.len() as u32).collect();
    switch(b, inst.arg(1), &numbers, inst.ty, |b, number| {
        args[1] = scenes[number as usize];
        b.emit(inst.op, inst.ty, &args)
    })
}
