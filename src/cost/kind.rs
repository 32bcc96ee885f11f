//! Sorts instructions by the kind of work that they ask for.

use crate::bitcode::{CastOp, InstKind, Module};
use crate::dxil::{DxOp, Effect, Family, dx_call};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Alu,
    Transcendental,
    Texture,
    Memory,
    Barrier,
    Wave,
    Ray,
    Branch,
    Other,
}

impl Kind {
    pub const ALL: [Self; 9] = [
        Self::Alu,
        Self::Transcendental,
        Self::Texture,
        Self::Memory,
        Self::Barrier,
        Self::Wave,
        Self::Ray,
        Self::Branch,
        Self::Other,
    ];

    pub fn name(self) -> &'static str {
        self.row().0
    }

    pub fn meaning(self) -> &'static str {
        self.row().1
    }

    fn row(self) -> (&'static str, &'static str) {
        match self {
            Self::Alu => ("alu", "arithmetic, comparisons, selects and conversions"),
            Self::Transcendental => ("transcendental", "trigonometry, exp, log and square roots"),
            Self::Texture => ("texture", "samples, gathers and texel loads"),
            Self::Memory => ("memory", "other loads, stores and atomics, constants included"),
            Self::Barrier => ("barrier", "barriers and fences"),
            Self::Wave => ("wave", "wave and quad operations, and derivatives"),
            Self::Ray => ("ray", "tracing a ray, or taking a query further"),
            Self::Branch => ("branch", "conditional branches, switches, calls and discards"),
            Self::Other => ("other", "inputs, outputs, handles, phis, jumps and moves"),
        }
    }

    /// `None` for what only debuggers read.
    pub fn of(module: &Module, instruction: &InstKind) -> Option<Self> {
        Some(match (dx_call(module, instruction), instruction) {
            (Some(call), _) => call.map_or(Self::Other, |(op, _)| Self::of_op(op)),
            (_, InstKind::Call { callee, .. }) => {
                match module[*callee].name.strip_prefix("llvm.") {
                    Some(intrinsic) if intrinsic.starts_with("dbg.") => return None,
                    Some(_) => Self::Other,
                    None => Self::Branch,
                }
            }
            (_, InstKind::Cast { op: CastOp::Bitcast | CastOp::AddrSpaceCast, .. }) => Self::Other,
            (
                _,
                InstKind::Binary { .. }
                | InstKind::Cast { .. }
                | InstKind::Compare { .. }
                | InstKind::Select { .. },
            ) => Self::Alu,
            (
                _,
                InstKind::Load { .. }
                | InstKind::Store { .. }
                | InstKind::AtomicRmw { .. }
                | InstKind::CmpXchg { .. },
            ) => Self::Memory,
            (_, InstKind::Fence { .. }) => Self::Barrier,
            (_, InstKind::CondBranch { .. } | InstKind::Switch { .. }) => Self::Branch,
            _ => Self::Other,
        })
    }

    fn of_op(op: DxOp) -> Self {
        use DxOp::*;
        match (op, op.family()) {
            (Cos | Sin | Tan | Acos | Asin | Atan | Hcos | Hsin | Htan, _) => Self::Transcendental,
            (Exp | Log | Sqrt | Rsqrt, _) => Self::Transcendental,
            (CalculateLOD | GetDimensions | Texture2DMSGetSamplePosition, _) => Self::Other,
            (CheckAccessFullyMapped | WaveGetLaneIndex | WaveGetLaneCount, _) => Self::Other,
            (TextureLoad, _) | (_, Family::Sampling) => Self::Texture,
            (TraceRay | RayQuery_TraceRayInline | RayQuery_Proceed | HitObject_TraceRay, _) => {
                Self::Ray
            }
            (Discard | CallShader | ReportHit | HitObject_Invoke, _) => Self::Branch,
            (_, Family::Arithmetic) => Self::Alu,
            (_, Family::Resource | Family::SamplerFeedback) => Self::Memory,
            (_, Family::Wave | Family::Quad | Family::Derivative) => Self::Wave,
            _ if op.effect() == Effect::Barrier => Self::Barrier,
            _ => Self::Other,
        }
    }
}
