//! Mesa 26 folds `f64(f32(x))` to `x`, losing the rounding that the shader asked for. So a native
//! float that is narrowed and widened again is narrowed with integer arithmetic.

use super::conversions;
use crate::ir::{Builder, Math, Module, Op, Scalar, Value};
use crate::wgsl::lower::guards::lane_by_lane;

const RESIZE: Op = Op::Math(Math::FResize);

pub fn keep_rounding(module: &mut Module) {
    module.rewrite_if(
        |inst| inst.op == RESIZE,
        |b, inst| {
            let narrowed = Some(inst.arg(0)).filter(|&operand| b[operand].op == RESIZE)?;
            let source = b[narrowed].arg(0);
            let (from, middle) = (b.ty(source).scalar()?, b.ty(narrowed).scalar()?);
            let to = inst.ty.scalar()?;
            if middle.bits() > from.bits().min(to.bits()) {
                return None;
            }
            b.absorb(narrowed);
            let rounded = lane_by_lane(b, inst.ty.lanes(), &[source], |b, lane| {
                round(b, lane[0], from, middle)
            });
            Some(b.convert(Math::FResize, to, rounded))
        },
    );
}

/// An `f32` that holds `value`, rounded to `to`.
fn round(b: &mut Builder<'_>, value: Value, from: Scalar, to: Scalar) -> Value {
    let held = match from {
        _ if b[value].op == Op::Math(Math::F16ToF32) => return value,
        Scalar::F64 => {
            let words = b.split_words(value);
            b.compose(&words)
        }
        _ => value,
    };
    conversions::build(b, Math::FResize, from, to, &[held])
}
