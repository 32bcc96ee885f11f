//! Chooses a view's format where the caller names none.

use crate::dxil::{ComponentType, ResourceShape};
use crate::ir::Scalar;
use crate::profile::{Encoding, Format};

use super::usage::Usage;

/// The type of the channels that a view of this shape gives.
pub fn declared_scalar(shape: ResourceShape) -> Scalar {
    match shape.element.map(|element| element.component) {
        Some(component) if component.is_signed_integer() => Scalar::I32,
        Some(component) if !component.is_float() => Scalar::U32,
        _ => Scalar::F32,
    }
}

/// The type of the channels that a format gives.
pub fn scalar_of(format: Format) -> Scalar {
    match format.encoding() {
        Encoding::Uint => Scalar::U32,
        Encoding::Sint => Scalar::I32,
        Encoding::Unorm | Encoding::Snorm | Encoding::Float => Scalar::F32,
    }
}

/// Formats that hold the declared type, the closest first.
pub fn candidates(shape: ResourceShape, usage: Usage) -> Vec<Format> {
    let component = shape.element.map_or(ComponentType::F32, |element| element.component);
    let wide = match declared_scalar(shape) {
        Scalar::F32 => Encoding::Float,
        Scalar::I32 => Encoding::Sint,
        _ => Encoding::Uint,
    };
    if let Some(atomic) = usage.atomic {
        return Format::with(wide, 32, atomic.bits() as usize / 32).into_iter().collect();
    }
    let (encoding, bits) = match component {
        _ if component.is_unorm() => (Encoding::Unorm, 8),
        _ if component.is_snorm() => (Encoding::Snorm, 8),
        _ if component.bits() == 16 && usage.is_16_bit => (wide, 16),
        _ => (wide, 32),
    };
    let count = shape.element.and_then(|element| element.count).unwrap_or(4) as usize;
    let choices = [
        (encoding, bits, count),
        (encoding, bits, 4),
        (wide, 32, count),
        (wide, 32, 4),
        (wide, 16, 4),
    ];
    choices
        .into_iter()
        .filter_map(|(encoding, bits, count)| Format::with(encoding, bits, count))
        .collect()
}
