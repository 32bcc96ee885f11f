//! Inline ray queries, through wgpu's extension.
//!
//! Needs: resolved handles. Leaves: each query's ray in local variables, since naga cannot read it
//! back.

mod choice;
mod fields;
mod progress;
mod query;

use rustc_hash::FxHashMap;

use super::bindings::{Role, bound_place};
use crate::dxil::{DxOp, Family, ResourceKind};
use crate::finding::Code;
use crate::interface::BindingKind;
use crate::ir::*;
use crate::profile::Feature;
use crate::wgsl::Context;

use choice::MAX_QUERIES;
use progress::Uses;
use query::Query;
pub use query::operand;

/// Direct3D's `RAY_FLAG`, whose low ten bits are also naga's.
#[derive(Clone, Copy)]
struct RayFlags(u32);

impl RayFlags {
    const FORCE_OPAQUE: u32 = 0x1;
    const FORCE_NON_OPAQUE: u32 = 0x2;
    const CULL_OPAQUE: u32 = 0x40;
    const CULL_NON_OPAQUE: u32 = 0x80;
    const SKIP_TRIANGLES: u32 = 0x100;
    const SKIP_PROCEDURAL: u32 = 0x200;
    /// The one flag above these is for opacity micromaps, which no scene of wgpu has.
    const KNOWN: u32 = 0x3ff;
    const ALL_OPAQUE: u32 = Self::FORCE_OPAQUE | Self::CULL_NON_OPAQUE;
    const NONE_OPAQUE: u32 = Self::FORCE_NON_OPAQUE | Self::CULL_OPAQUE;

    fn has_any(self, flags: u32) -> bool {
        self.0 & flags != 0
    }
}

pub fn is_query_op(inst: &Inst) -> bool {
    matches!(inst.op, Op::Dx(op) if op.family() == Family::RayQuery)
}

pub fn lower(module: &mut Module, cx: &mut Context<'_>) {
    if !module.may_hold(Kind::Dx(Family::RayQuery)) {
        return;
    }
    let mut scenes = Scenes::default();
    module.for_each_function(|module, function| {
        if !function.insts().any(is_query_op) {
            return;
        }
        for inst in function.insts().filter(|inst| is_query_op(inst)) {
            let site = module.origins.site(inst.origin);
            cx.require(Feature::RayQuery, site, "a ray query");
        }
        if !cx.options.allows(Feature::RayQuery) {
            return function.rewrite(module, |b, inst| {
                let is_number = |&arg: &Value| b.ty(arg).scalar().is_some();
                let kept: Args = inst.args.iter().copied().filter(is_number).collect();
                is_query_op(inst).then(|| b.emit(Op::StandIn, inst.ty, &kept))
            });
        }
        module.enable(Extension::RayQueries);
        let allocations = choice::resolve(module, function);
        let uses = uses_by_query(function, allocations.len());
        let declare = |(allocation, uses)| Query::declare(module, function, allocation, uses);
        let queries: Vec<Query> = allocations.iter().zip(&uses).map(declare).collect();
        function.rewrite(module, |b, inst| {
            let (Op::Dx(op), true) = (inst.op, is_query_op(inst)) else { return None };
            if is_allocation(op) && queries.len() == MAX_QUERIES {
                let message = format!("the shader has over {MAX_QUERIES} ray queries");
                return Some(cx.refuse(b, inst, Code::TooLarge, message));
            }
            let query = query_number(b.function, inst).and_then(|number| queries.get(number));
            let lowered = query.and_then(|query| match op {
                DxOp::RayQuery_TraceRayInline => {
                    let scene = scenes.place(b, cx, inst.arg(1))?;
                    query.trace(b, scene, inst)
                }
                _ => query.lower(b, cx, op, inst),
            });
            Some(match lowered.filter(|&value| b.ty(value).matches(inst.ty)) {
                Some(value) => value,
                None if queries.len() == MAX_QUERIES => b.emit(Op::StandIn, inst.ty, &[]),
                None => {
                    let message = format!("{op} lacks a query, a scene or constant flags");
                    cx.refuse(b, inst, Code::MalformedInstruction, message)
                }
            })
        });
    });
}

fn is_allocation(op: DxOp) -> bool {
    matches!(op, DxOp::AllocateRayQuery | DxOp::AllocateRayQuery2)
}

fn query_number(function: &Function, inst: &Inst) -> Option<usize> {
    let is_use = is_query_op(inst) && !matches!(inst.op, Op::Dx(op) if is_allocation(op));
    function.const_bits(inst.arg(0)).filter(|_| is_use).map(|number| number as usize)
}

fn uses_by_query(function: &Function, count: usize) -> Vec<Uses> {
    let mut all = vec![Uses::default(); count];
    for block in function.block_ids() {
        for &value in &function[block].insts {
            let uses = query_number(function, &function[value]).and_then(|it| all.get_mut(it));
            if let (Op::Dx(op), Some(uses)) = (function[value].op, uses) {
                uses.entry(block).or_default().push((value, op));
            }
        }
    }
    all
}

/// The acceleration structures that are bound so far.
#[derive(Default)]
struct Scenes(FxHashMap<ResourceId, GlobalId>);

impl Scenes {
    fn place(&mut self, b: &mut Builder<'_>, cx: &mut Context<'_>, handle: Value) -> Option<Value> {
        let (resource, element) = b.handle(handle)?;
        if b.module[resource].shape.kind != ResourceKind::AccelerationStructure {
            return None;
        }
        b.absorb(handle);
        let global = *self.0.entry(resource).or_insert_with(|| {
            let ty = b.module.declare(TypeDecl::AccelerationStructure);
            cx.bind(b, resource, Role::Main, BindingKind::AccelerationStructure, ty)
        });
        Some(bound_place(b, global, element))
    }
}
