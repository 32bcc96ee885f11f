//! Refuses each Direct3D operation that no earlier pass has replaced.

use super::Context;
use crate::dxil::{DxOp, Family};
use crate::finding::Code;
use crate::ir::{Module, Op};

pub fn refuse(module: &mut Module, cx: &mut Context<'_>) {
    module.rewrite_if(
        |inst| matches!(inst.op, Op::Dx(_)),
        |b, inst| {
            let Op::Dx(op) = inst.op else { return None };
            let (code, message) = match standing_refusal(op) {
                Some((code, reason)) => (code, format!("{op} {reason}")),
                // Each other op has a pass, which takes it in every stage where DXIL allows it.
                None => {
                    let stage = cx.entry.stage;
                    (
                        Code::MalformedInstruction,
                        format!("{op} has no meaning in this {stage} shader"),
                    )
                }
            };
            Some(cx.refuse(b, inst, code, message))
        },
    );
}

/// Why an op is refused in every stage and profile, if it is.
pub fn standing_refusal(op: DxOp) -> Option<(Code, &'static str)> {
    Some(match (op, op.family()) {
        (_, Family::WorkGraph) => (Code::NoWorkGraphs, "needs Direct3D's work-graph scheduler"),
        (DxOp::BarrierByNodeRecordHandle, _) => {
            (Code::NoWorkGraphs, "orders the records of a work graph")
        }
        (_, Family::HitObject) => (Code::NoHitObjects, "needs the driver's ray-tracing pipeline"),
        (DxOp::CycleCounterLegacy, _) => (Code::NoClock, "reads a clock, and WGSL has none"),
        (_, Family::Reserved) => (Code::UnknownOp, "is a reserved opcode"),
        _ => return None,
    })
}
