//! A pixel shader's inputs at other points of the pixel, and where the samples lie.

use super::varyings::fit;
use super::{BuiltIn, in_entry_block};
use crate::dxil::DxOp;
use crate::finding::Code;
use crate::interface::{Interpolation, Sampling};
use crate::ir::{Builder, Effect, Inst, Math, Op, Scalar, Value};
use crate::passes::Context;

/// The input `value` where `inst` asks for it.
pub fn evaluate(
    b: &mut Builder<'_>,
    cx: &mut Context<'_>,
    inst: &Inst,
    value: Value,
    (interpolation, sampling): (Interpolation, Sampling),
) -> Value {
    let offset = match inst.op {
        _ if interpolation == Interpolation::Flat => return value,
        Op::Dx(DxOp::EvalSnapped) => [3, 4].map(|at| snapped_offset(b, inst.arg(at))),
        Op::Dx(DxOp::EvalSampleIndex) => {
            let position = sample_position(b, cx, inst.arg(3));
            [0, 1].map(|axis| b.lane(position, axis))
        }
        Op::Dx(DxOp::EvalCentroid) if sampling != Sampling::Centroid => {
            let message = "the input is read as it is declared, not at the centroid";
            cx.report(b, Code::ApproximateInput, message);
            return value;
        }
        _ => return value,
    };
    cx.report(b, Code::ApproximateInput, "the input is extrapolated from its derivatives");
    if interpolation == Interpolation::Linear {
        return extrapolate(b, value, offset);
    }
    // Both `value / w` and `1 / w` are linear on the screen.
    let position = BuiltIn::Position.read(b, cx);
    let lanes = b.ty(value).lanes();
    let (projected, reciprocal) = in_entry_block(b, |b| {
        let spread = b.swizzle(position, &[3; 4][..lanes]);
        (b.math(Math::FMul, &[value, spread]), b.lane(position, 3))
    });
    let [projected, reciprocal] = [projected, reciprocal].map(|it| extrapolate(b, it, offset));
    let spread = b.compose(&[reciprocal; 4][..lanes]);
    b.math(Math::FDiv, &[projected, spread])
}

/// Four signed bits, in sixteenths of a pixel.
fn snapped_offset(b: &mut Builder<'_>, operand: Value) -> Value {
    let bits = fit(b, operand, Scalar::U32);
    let raised = b.math_with(Math::Shl, bits, 28);
    let sixteenths = b.math_with(Math::AShr, raised, 28);
    let (sixteenths, unit) = (b.convert(Math::SToF, Scalar::F32, sixteenths), b.f32(1.0 / 16.0));
    b.math(Math::FMul, &[sixteenths, unit])
}

/// Unlike a derivative, an evaluation is defined in divergent flow, so its slopes are taken early.
fn extrapolate(b: &mut Builder<'_>, value: Value, offset: [Value; 2]) -> Value {
    let ty = b.ty(value);
    let axes = [DxOp::DerivFineX, DxOp::DerivFineY].into_iter().zip(offset);
    axes.fold(value, |sum, (derivative, distance)| {
        let slope = in_entry_block(b, |b| b.emit(Op::Dx(derivative), ty, &[value]));
        let distance = b.compose(&[distance; 4][..ty.lanes()]);
        let step = b.math(Math::FMul, &[slope, distance]);
        b.math(Math::FAdd, &[sum, step])
    })
}

pub fn sample_count(b: &mut Builder<'_>, cx: &mut Context<'_>) -> Value {
    let message = "the render target is taken to have one sample, or else the standard pattern";
    cx.report(b, Code::AssumedSampleCount, message);
    b.call_helper("get_sample_count", Effect::Pure, &[], |module, name| {
        let constant = module.names.claim("render_target_samples");
        format!("override {constant}: u32 = 1;\nfn {name}() -> u32 {{ return {constant}; }}")
    })
}

/// From the pixel's centre.
pub fn sample_position(b: &mut Builder<'_>, cx: &mut Context<'_>, index: Value) -> Value {
    let args = [sample_count(b, cx), fit(b, index, Scalar::U32)];
    b.call_library("sample_position", &args)
}
