//! Replaces each barrier with those of WGSL's three that the module's memory needs.
//!
//! Each of WGSL's barriers also waits for the group, so a fence that Direct3D lets threads pass
//! alone is kept wherever they all arrive together, and refused elsewhere.
//!
//! Needs: all that [`divergence::uniform_blocks`] needs.

use crate::dxil::{DxOp, Family};
use crate::finding::Code;
use crate::interface::PipelineStage;
use crate::ir::*;
use crate::wgsl::Context;
use crate::wgsl::checks::divergence;

/// What one barrier asks for.
#[derive(Clone, Copy)]
pub struct Barrier {
    pub waits: bool,
    orders_shared: bool,
    orders_views: bool,
    /// It orders views for other groups too.
    pub reaches_device: bool,
}

impl Barrier {
    pub fn read(function: &Function, inst: &Inst) -> Option<Self> {
        let has = |at, bits: u64| Some(function.const_bits(inst.arg(at))? & bits != 0);
        let (waits, orders_shared, orders_views, is_device_wide) = match inst.op {
            Op::Dx(DxOp::Barrier) => (has(0, 1)?, has(0, 8)?, has(0, 6)?, has(0, 2)?),
            Op::Dx(DxOp::BarrierByMemoryType) => (has(1, 1)?, has(0, 2)?, has(0, 1)?, has(1, 4)?),
            Op::Dx(DxOp::BarrierByMemoryHandle) => (has(1, 1)?, false, true, has(1, 4)?),
            _ => return None,
        };
        let reaches_device = orders_views && is_device_wide;
        Some(Self { waits, orders_shared, orders_views, reaches_device })
    }
}

/// The kinds of memory through which the module's threads can reach each other.
struct Memory {
    has_shared: bool,
    has_buffers: bool,
    has_textures: bool,
}

impl Memory {
    fn of(module: &Module) -> Self {
        let has = |space| module.globals.iter().any(|global| global.space == space);
        let is_read_and_written =
            |decl: &TypeDecl| matches!(decl, TypeDecl::Texture(it) if it.is_read_and_written());
        Self {
            has_shared: has(AddressSpace::Workgroup)
                || has(AddressSpace::TaskPayload)
                || module.variables.iter().any(|variable| variable.kind == VariableKind::Shared),
            has_buffers: has(AddressSpace::Storage { is_writable: true }),
            has_textures: module.types.iter().any(is_read_and_written),
        }
    }

    fn calls_for(&self, barrier: Barrier) -> impl Iterator<Item = BuiltIn> + use<> {
        let orders_buffers = barrier.orders_views && self.has_buffers;
        let orders_textures = barrier.orders_views && self.has_textures;
        let only_waits = barrier.waits && !orders_buffers && !orders_textures;
        let kinds = [
            (BuiltIn::StorageBarrier, orders_buffers),
            (BuiltIn::TextureBarrier, orders_textures),
            (BuiltIn::WorkgroupBarrier, barrier.orders_shared && self.has_shared || only_waits),
        ];
        kinds.into_iter().filter(|kind| kind.1).map(|kind| kind.0)
    }
}

pub fn lower(module: &mut Module, cx: &mut Context<'_>) {
    if !module.may_hold(Kind::Dx(Family::Barrier)) {
        return;
    }
    let is_barrier = |inst: &Inst| matches!(inst.op, Op::Dx(op) if op.family() == Family::Barrier);
    let memory = Memory::of(module);
    let has_groups = cx.entry.thread_group.is_some()
        && !matches!(cx.interface.stage, PipelineStage::Vertex | PipelineStage::Fragment);
    let is_fence =
        |(function, inst)| Barrier::read(function, inst).is_some_and(|barrier| !barrier.waits);
    let has_fences = has_groups && module.insts().any(is_fence);
    let uniform_blocks = has_fences.then(|| divergence::uniform_blocks(module, cx));
    let mut uniform_blocks = uniform_blocks.into_iter().flatten();
    module.for_each_function(|module, function| {
        let is_uniform = uniform_blocks.next();
        if !function.insts().any(is_barrier) {
            return;
        }
        function.rewrite_if(module, is_barrier, |b, inst| {
            let Some(barrier) =
                Barrier::read(b.function, inst).filter(|it| has_groups || !it.waits)
            else {
                let message = "a barrier needs constant flags, and a thread group to wait for";
                return Some(cx.refuse(b, inst, Code::MalformedInstruction, message));
            };
            let mut calls = memory.calls_for(barrier);
            if barrier.waits || is_uniform.as_ref().is_some_and(|it| it[b.block.index()]) {
                for built_in in calls {
                    b.built_in(built_in, Type::Void, &[]);
                }
            } else if calls.next().is_some() {
                let message = match has_groups {
                    true => "WGSL has no fence that only some threads of the group may reach",
                    false => "WGSL has no fence in this stage",
                };
                cx.report(b, Code::DroppedFence, message);
            }
            Some(Value::ABSENT)
        });
    });
}
