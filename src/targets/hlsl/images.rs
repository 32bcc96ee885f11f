//! HLSL has one type for many formats of a storage texture, and naga defines its queries once for
//! each format. It also swaps the signs of some formats with two channels. So each format becomes
//! the one that stands for its HLSL type.

use naga::{ImageClass, Module, ScalarKind, StorageAccess, StorageFormat as F, TypeInner};

use crate::targets::edit::retype;

pub fn unify_formats(module: &mut Module) {
    retype(module, |_, _, inner| {
        if let TypeInner::Image { class: ImageClass::Storage { format, access }, .. } = inner {
            *format = representative(*format);
            *access = StorageAccess::LOAD | StorageAccess::STORE;
            if matches!(format, F::R32Uint | F::R32Sint | F::R64Uint) {
                *access |= StorageAccess::ATOMIC;
            }
        }
    });
}

fn representative(format: F) -> F {
    match format {
        F::R16Float | F::R32Float => F::R32Float,
        F::R8Unorm | F::R16Unorm => F::R8Unorm,
        F::R8Snorm | F::R16Snorm => F::R8Snorm,
        F::R8Uint | F::R16Uint | F::R32Uint => F::R32Uint,
        F::R8Sint | F::R16Sint | F::R32Sint => F::R32Sint,
        F::R64Uint => F::R64Uint,
        F::Rg8Unorm | F::Rg16Unorm | F::Rgba8Unorm | F::Rgba16Unorm => F::Rgba8Unorm,
        F::Bgra8Unorm | F::Rgb10a2Unorm => F::Rgba8Unorm,
        F::Rg8Snorm | F::Rg16Snorm | F::Rgba8Snorm | F::Rgba16Snorm => F::Rgba8Snorm,
        _ => match naga::Scalar::from(format).kind {
            ScalarKind::Uint => F::Rgba32Uint,
            ScalarKind::Sint => F::Rgba32Sint,
            _ => F::Rgba32Float,
        },
    }
}
