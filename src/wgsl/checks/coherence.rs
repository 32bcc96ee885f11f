//! Refuses the exchanges between thread groups that WGSL does not promise.
//!
//! A `globallycoherent` buffer becomes atomic, so each word is seen everywhere. That is all Direct3D
//! promises without a fence; with one it also orders accesses, and WGSL's barriers stop at the group.
//!
//! Needs: resolved handles, with accesses and barriers not yet lowered.

use crate::dxil::{DxOp, ResourceClass};
use crate::finding::Code;
use crate::ir::{Effect, Module, Op};
use crate::wgsl::Context;
use crate::wgsl::lower::barriers::Barrier;

pub fn check(module: &mut Module, cx: &mut Context<'_>) {
    if !module.resources.iter().any(|resource| resource.shape.globally_coherent) {
        return;
    }
    // Two views may show the same memory, so the reader and the writer need not be one resource.
    let (mut is_read, mut is_written) = (false, false);
    for (function, inst) in module.insts() {
        let Op::Handle(id) = function[inst.arg(0)].op else { continue };
        if module[id].class != ResourceClass::Uav || !module[id].shape.globally_coherent {
            continue;
        }
        match (inst.op, module.effect(inst.op)) {
            (Op::Dx(DxOp::GetDimensions), _) => {}
            (Op::BufferAtomic(_), _)
            | (
                Op::Dx(DxOp::AtomicBinOp | DxOp::AtomicCompareExchange | DxOp::BufferUpdateCounter),
                _,
            ) => (is_read, is_written) = (true, true),
            (_, Effect::Read) => is_read = true,
            (_, Effect::Write) => is_written = true,
            _ => {}
        }
    }
    for (function, inst) in module.insts().filter(|_| is_read && is_written) {
        if Barrier::read(function, inst).is_some_and(|barrier| barrier.reaches_device) {
            let message = "WGSL cannot order globallycoherent accesses for other groups to see";
            cx.findings.report(Code::LostCoherence, module.origins.site(inst.origin), message);
        }
    }
}
