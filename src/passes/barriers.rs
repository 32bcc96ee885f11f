//! Replaces each barrier with those of WGSL's three that the module's memory needs.
//!
//! Needs: the stage set, and resources bound. Each of WGSL's barriers also waits for the group, so
//! a fence that Direct3D lets threads pass alone is kept only where they all arrive together.

use super::Context;
use super::dead_code::incoming_edges;
use crate::dxil::{DxOp, Family};
use crate::finding::Code;
use crate::interface::PipelineStage;
use crate::ir::*;

/// What one barrier asks for.
#[derive(Clone, Copy)]
struct Barrier {
    waits: bool,
    orders_shared: bool,
    orders_views: bool,
}

impl Barrier {
    fn read(function: &Function, inst: &Inst) -> Option<Self> {
        let flags = |at| function.const_bits(inst.arg(at));
        let (waits, shared, views) = match inst.op {
            Op::Dx(DxOp::Barrier) => (flags(0)? & 1, flags(0)? & 8, flags(0)? & 6),
            Op::Dx(DxOp::BarrierByMemoryType) => (flags(1)? & 1, flags(0)? & 2, flags(0)? & 1),
            Op::Dx(DxOp::BarrierByMemoryHandle) => (flags(1)? & 1, 0, 1),
            _ => return None,
        };
        Some(Self { waits: waits != 0, orders_shared: shared != 0, orders_views: views != 0 })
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
        let is_read_and_written = |decl: &TypeDecl| matches!(decl, TypeDecl::Opaque(name) if name.contains("read_write") || name.contains("atomic"));
        Self {
            has_shared: has(AddressSpace::Workgroup)
                || has(AddressSpace::TaskPayload)
                || module.variables.iter().any(|variable| variable.kind == VariableKind::Shared),
            has_buffers: has(AddressSpace::Storage { is_writable: true }),
            has_textures: module.types.iter().any(is_read_and_written),
        }
    }

    fn calls_for(&self, barrier: Barrier) -> impl Iterator<Item = &'static str> + use<> {
        let orders_buffers = barrier.orders_views && self.has_buffers;
        let orders_textures = barrier.orders_views && self.has_textures;
        let only_waits = barrier.waits && !orders_buffers && !orders_textures;
        let kinds = [
            ("storageBarrier", orders_buffers),
            ("textureBarrier", orders_textures),
            ("workgroupBarrier", barrier.orders_shared && self.has_shared || only_waits),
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
    module.for_each_function(|module, function| {
        if !function.insts().any(is_barrier) {
            return;
        }
        let is_fence = |inst| Barrier::read(function, inst).is_some_and(|barrier| !barrier.waits);
        let is_uniform = function.insts().any(is_fence).then(|| uniform_blocks(function));
        function.rewrite_if(module, is_barrier, |b, inst| {
            let Some(barrier) =
                Barrier::read(b.function, inst).filter(|it| has_groups || !it.waits)
            else {
                let message = "a barrier needs constant flags, and a thread group to wait for";
                return Some(cx.refuse(b, inst, Code::MalformedInstruction, message));
            };
            let mut calls = memory.calls_for(barrier);
            if barrier.waits
                || has_groups && is_uniform.as_ref().is_some_and(|it| it[b.block.index()])
            {
                for name in calls {
                    b.built_in(name, Effect::Barrier, Type::Void, &[]);
                }
            } else if calls.next().is_some() {
                let message = match has_groups {
                    true => "the fence is left out, since not every thread may reach it together",
                    false => "the fence is left out, since WGSL has none in this stage",
                };
                cx.report(b, Code::DroppedFence, message);
            }
            Some(Value::ABSENT)
        });
    });
}

/// By block, whether the whole group surely runs it together: it waits for the group anyway, or it
/// lies on every path and in no loop.
fn uniform_blocks(function: &Function) -> Vec<bool> {
    let dominators = function.dominators();
    let order = dominators.reverse_postorder();
    let incoming = incoming_edges(function);
    let mut is_seen = vec![false; function.blocks.len()];
    let mut is_in_loop = is_seen.clone();
    for &header in order {
        let sources = |block: BlockId| incoming[block.index()].iter().map(|&(from, _)| from);
        let mut pending: Vec<_> = sources(header).filter(|from| !is_seen[from.index()]).collect();
        is_seen[header.index()] = true;
        is_in_loop[header.index()] |= !pending.is_empty();
        while let Some(block) = pending.pop() {
            if !std::mem::replace(&mut is_in_loop[block.index()], true) {
                pending.extend(sources(block));
            }
        }
    }
    let mut exits =
        order.iter().copied().filter(|&it| function[it].terminator.edges().count() == 0);
    let mut on_every_path = exits.next();
    for exit in exits {
        while let Some(block) = on_every_path.filter(|&block| !dominators.dominates(block, exit)) {
            on_every_path = dominators.immediate_dominator(block);
        }
    }
    let waits = |&value: &Value| Barrier::read(function, &function[value]).is_some_and(|b| b.waits);
    let uniform = function.block_ids().map(|block| {
        let is_passed_once = !is_in_loop[block.index()]
            && on_every_path.is_some_and(|last| dominators.dominates(block, last));
        is_passed_once || function[block].insts.iter().any(waits)
    });
    uniform.collect()
}
