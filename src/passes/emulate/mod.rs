//! Number types that a profile lacks.

use super::Context;
use crate::ir::Scalar;
use crate::profile::Feature;

/// What WGSL needs to have this type. A double's bits are reached through a 64-bit integer.
fn features_for(scalar: Scalar) -> &'static [Feature] {
    match scalar {
        Scalar::U16 | Scalar::I16 => &[Feature::ShaderInt16],
        Scalar::U64 | Scalar::I64 => &[Feature::ShaderInt64],
        Scalar::F16 => &[Feature::ShaderF16],
        Scalar::F64 => &[Feature::ShaderF64, Feature::ShaderInt64],
        Scalar::Bool | Scalar::U32 | Scalar::I32 | Scalar::F32 => &[],
    }
}

impl Context<'_> {
    /// Whether the type may stand in a binding, a varying or a call of a built-in.
    pub fn has_native(&self, scalar: Scalar) -> bool {
        features_for(scalar).iter().all(|&feature| self.options.allows(feature))
    }
}
