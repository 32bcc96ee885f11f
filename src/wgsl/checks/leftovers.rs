//! Refuses each Direct3D operation that no earlier pass has replaced.

use crate::dxil::{DxOp, Family, Stage};
use crate::finding::Code;
use crate::ir::{Module, Op};
use crate::wgsl::Context;

pub fn refuse(module: &mut Module, cx: &mut Context<'_>) {
    module.rewrite_if(
        |inst| matches!(inst.op, Op::Dx(_)),
        |b, inst| {
            let Op::Dx(op) = inst.op else { return None };
            let (code, message) = match standing_refusal(op) {
                Some((code, reason)) => (code, format!("{op} {reason}")),
                None if is_out_of_place(op, cx.entry.stage) => {
                    let stage = cx.entry.stage;
                    (Code::MalformedInstruction, format!("DXIL has no {op} in a {stage} shader"))
                }
                None => (Code::NotImplemented, format!("this use of {op} is not translated")),
            };
            Some(cx.refuse(b, inst, code, message))
        },
    );
}

/// Only what is surely invalid: an op of one stage, in another.
fn is_out_of_place(op: DxOp, stage: Stage) -> bool {
    use Stage::*;
    let stages: &[Stage] = match (op, op.family()) {
        (DxOp::IsHelperLane, _) => return false,
        (DxOp::IgnoreHit | DxOp::AcceptHitAndEndSearch, _) => &[AnyHit],
        (DxOp::ReportHit, _) => &[Intersection],
        (_, Family::RayTracing) => return !stage.is_ray_tracing(),
        (DxOp::DispatchMesh, _) => &[Amplification],
        (_, Family::Mesh) => &[Mesh, Node],
        (DxOp::GSInstanceID, _) | (_, Family::Geometry) => &[Geometry],
        (DxOp::SampleIndex | DxOp::Coverage | DxOp::InnerCoverage, _) | (_, Family::Pixel) => {
            &[Pixel]
        }
        (DxOp::OutputControlPointID | DxOp::StorePatchConstant, _) => &[Hull],
        (DxOp::DomainLocation, _) => &[Domain],
        (DxOp::ThreadId | DxOp::GroupId | DxOp::ThreadIdInGroup, _) => {
            &[Compute, Mesh, Amplification, Node]
        }
        _ => return false,
    };
    !stages.contains(&stage)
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
