//! What is known about each DXIL operation, and how a call selects one.

mod call;
mod llvm;
mod table;

use std::fmt;

pub use call::{DxCallError, dx_call};
pub use llvm::explain_llvm;
pub use table::DxOp;

/// What stops an operation from being moved, merged or dropped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(test, derive(serde::Serialize, serde::Deserialize))]
pub enum Effect {
    /// Within one invocation, the result depends on the operands alone.
    Pure,
    /// Reads memory or state that another operation may change.
    Read,
    /// Changes memory, outputs or the invocation's state, and may also read them.
    Write,
    /// The result depends on which other lanes take part.
    Convergent,
    /// Orders memory accesses, or waits for other threads.
    Barrier,
}

impl Effect {
    /// Whether the operation must stay though nothing uses its result, and ends earlier reads' validity.
    pub fn changes_memory(self) -> bool {
        matches!(self, Self::Write | Self::Barrier)
    }
}

/// The part of Direct3D that an operation belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Family {
    Arithmetic,
    /// The registers of a shader converted from DXBC.
    Register,
    Signature,
    SystemValue,
    Handle,
    Resource,
    Sampling,
    SamplerFeedback,
    Derivative,
    Barrier,
    Wave,
    Quad,
    Pixel,
    Geometry,
    Mesh,
    RayTracing,
    RayQuery,
    HitObject,
    WorkGraph,
    /// The preview of Shader Model 6.10, whose operations may yet change.
    Preview,
    Reserved,
}

/// A type for which an operation exists.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Overload {
    H,
    F,
    D,
    I1,
    I8,
    I16,
    I32,
    I64,
    /// A struct that the shader declares, such as a payload.
    Struct,
    /// A resource type.
    Object,
    /// Vectors of the listed scalars, from Shader Model 6.9.
    Vector,
}

impl Overload {
    pub fn name(self) -> &'static str {
        match self {
            Self::H => "half",
            Self::F => "float",
            Self::D => "double",
            Self::I1 => "i1",
            Self::I8 => "i8",
            Self::I16 => "i16",
            Self::I32 => "i32",
            Self::I64 => "i64",
            Self::Struct => "struct",
            Self::Object => "object",
            Self::Vector => "vector",
        }
    }
}

struct OpInfo {
    code: u32,
    name: &'static str,
    operands: &'static [&'static str],
    overloads: &'static [Overload],
    effect: Effect,
    family: Family,
    explanation: &'static str,
}

impl DxOp {
    pub fn from_code(code: u32) -> Option<Self> {
        // A released operation's code is its position.
        let released = Self::ALL.get(code as usize).filter(|op| op.code() == code);
        released.or_else(|| Self::ALL.iter().rfind(|op| op.code() == code)).copied()
    }

    pub fn code(self) -> u32 {
        self.info().code
    }

    pub fn name(self) -> &'static str {
        self.info().name
    }

    /// The names of the arguments that follow the opcode.
    pub fn operands(self) -> &'static [&'static str] {
        self.info().operands
    }

    /// Empty for an operation with one fixed type.
    pub fn overloads(self) -> &'static [Overload] {
        self.info().overloads
    }

    pub fn effect(self) -> Effect {
        self.info().effect
    }

    pub fn family(self) -> Family {
        self.info().family
    }

    /// One lower-case line for a tooltip.
    pub fn explanation(self) -> &'static str {
        self.info().explanation
    }

    fn info(self) -> &'static OpInfo {
        &table::INFO[self as usize]
    }
}

impl fmt::Display for DxOp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_opcode_finds_its_operation() {
        for &op in DxOp::ALL {
            assert_eq!(DxOp::from_code(op.code()), Some(op));
        }
        assert_eq!(DxOp::from_code(0x8000_0001), Some(DxOp::GetGroupWaveIndex));
        assert_eq!(DxOp::from_code(59), Some(DxOp::CBufferLoadLegacy));
        assert_eq!(DxOp::from_code(312), None);
    }

    #[test]
    fn operations_that_look_at_other_lanes_are_convergent() {
        use DxOp::*;
        let uniform = [WaveGetLaneIndex, WaveGetLaneCount, GetGroupWaveIndex, GetGroupWaveCount];
        for op in DxOp::ALL.iter().filter(|op| !uniform.contains(op)) {
            if matches!(op.family(), Family::Wave | Family::Quad | Family::Derivative) {
                assert_eq!(op.effect(), Effect::Convergent, "{op}");
            }
        }
        assert_eq!(DxOp::Sample.effect(), Effect::Convergent);
        assert_eq!(DxOp::SampleLevel.effect(), Effect::Read);
    }
}
