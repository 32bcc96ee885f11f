//! A pixel shader's inputs at other points of the pixel, and where the samples lie.
//!
//! An input is a plane over the screen, once divided by `w` if it has perspective. So its value at
//! one point and its derivatives give its value at any other.

use super::in_entry_block;
use super::varyings::fit;
use crate::dxil::DxOp;
use crate::finding::Code;
use crate::interface::{Interpolation, Sampling};
use crate::ir::*;
use crate::wgsl::Context;
use crate::wgsl::library::Library;

/// A point of the pixel.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Point {
    Centre,
    Centroid,
    /// The sample that is being shaded.
    Sample,
    /// A `vec2f`, in pixels from the centre.
    Offset(Value),
}

/// How often the shader runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Frequency {
    Pixel,
    Sample,
}

impl Point {
    /// Where an input with this sampling is interpolated.
    pub fn declared(sampling: Sampling, frequency: Frequency) -> Self {
        match (sampling, frequency) {
            (Sampling::Center, _) => Self::Centre,
            (Sampling::Centroid, Frequency::Pixel) => Self::Centroid,
            (Sampling::Centroid | Sampling::Sample, _) => Self::Sample,
        }
    }

    /// Where `inst` asks for an input with this sampling.
    pub fn wanted(
        b: &mut Builder<'_>,
        cx: &mut Context<'_>,
        inst: &Inst,
        (sampling, frequency): (Sampling, Frequency),
    ) -> Self {
        match inst.op {
            Op::Dx(DxOp::EvalSnapped) => {
                let axes = [3, 4].map(|at| snapped_offset(b, inst.arg(at)));
                Self::Offset(b.compose(&axes))
            }
            Op::Dx(DxOp::EvalSampleIndex) => Self::Offset(sample_position(b, cx, inst.arg(3))),
            Op::Dx(DxOp::EvalCentroid) => Self::declared(Sampling::Centroid, frequency),
            _ => Self::declared(sampling, frequency),
        }
    }

    fn offset(self, b: &mut Builder<'_>, cx: &mut Context<'_>) -> Value {
        match self {
            Self::Centre => b.zero(Type::Vector(Scalar::F32, 2)),
            Self::Centroid => {
                let args = [sample_count(b, cx), BuiltInValue::SampleMask.read(b, cx)];
                b.call_library(Library::CentroidPosition, &args)
            }
            Self::Sample => {
                let index = BuiltInValue::SampleIndex.read(b, cx);
                let (standard, position) =
                    (sample_position(b, cx, index), BuiltInValue::Position.read(b, cx));
                b.call_library(Library::OwnSamplePosition, &[position, standard])
            }
            Self::Offset(offset) => offset,
        }
    }
}

/// WGSL's `position` at a point. Where each sample is shaded, some devices give it at the sample and
/// others at the centre.
pub fn position(
    b: &mut Builder<'_>,
    cx: &mut Context<'_>,
    point: Point,
    frequency: Frequency,
) -> Value {
    let given = BuiltInValue::Position.read(b, cx);
    if (point, frequency) == (Point::Centre, Frequency::Pixel) {
        return given;
    }
    let build = |b: &mut Builder<'_>, cx: &mut Context<'_>| {
        let offset = point.offset(b, cx);
        let step = b.call_library(Library::StepInPixel, &[given, offset]);
        let (screen, depths) =
            (b.swizzle(given, &[0, 1]), in_entry_block(b, |b| b.swizzle(given, &[2, 3])));
        let moved = [b.math(Math::FAdd, &[screen, step]), extrapolate(b, depths, step)];
        b.compose(&moved)
    };
    match point {
        Point::Offset(_) => build(b, cx),
        _ => in_entry_block(b, |b| build(b, cx)),
    }
}

/// The input `value`, which is interpolated at `from`, as it is at `to`.
pub fn evaluate(
    b: &mut Builder<'_>,
    cx: &mut Context<'_>,
    value: Value,
    (interpolation, frequency): (Interpolation, Frequency),
    [from, to]: [Point; 2],
) -> Value {
    if from == to {
        return value;
    }
    if from == Point::Centroid {
        let message = "a centroid input has no true derivatives at an edge, so it cannot be moved";
        cx.report(b, Code::ApproximateInput, message);
    }
    let mut step = to.offset(b, cx);
    if from != Point::Centre {
        let start = from.offset(b, cx);
        step = b.math(Math::FSub, &[step, start]);
    }
    if interpolation == Interpolation::Linear {
        return extrapolate(b, value, step);
    }
    // Both `value / w` and `1 / w` are linear on the screen.
    let position = position(b, cx, from, frequency);
    let lanes = b.ty(value).lanes();
    let (projected, reciprocal) = in_entry_block(b, |b| {
        let spread = b.swizzle(position, &[3; 4][..lanes]);
        (b.math(Math::FMul, &[value, spread]), b.lane(position, 3))
    });
    let [projected, reciprocal] = [projected, reciprocal].map(|it| extrapolate(b, it, step));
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
/// Needs `value` to be available in the entry block.
fn extrapolate(b: &mut Builder<'_>, value: Value, step: Value) -> Value {
    let ty = b.ty(value);
    let axes = [DxOp::DerivFineX, DxOp::DerivFineY].into_iter().zip(0..);
    axes.fold(value, |sum, (derivative, axis)| {
        let slope = in_entry_block(b, |b| b.emit(Op::Dx(derivative), ty, &[value]));
        let distance = b.swizzle(step, &[axis; 4][..ty.lanes()]);
        let change = b.math(Math::FMul, &[slope, distance]);
        b.math(Math::FAdd, &[sum, change])
    })
}

pub fn sample_count(b: &mut Builder<'_>, cx: &mut Context<'_>) -> Value {
    let message = "the render target is taken to have one sample, or else the standard pattern";
    cx.report(b, Code::AssumedSampleCount, message);
    pipeline_constant(b, "get_sample_count", "render_target_samples", 1)
}

/// Reads an `override`, through the helper `getter`.
pub fn pipeline_constant(
    b: &mut Builder<'_>,
    getter: &str,
    name_hint: &str,
    default: u32,
) -> Value {
    b.call_helper(getter, Effect::Pure, &[], |w| {
        let (constant, signature) = (w.module.names.claim(name_hint), w.signature(&[], Type::U32));
        format!("override {constant}: u32 = {default};\n{signature} {{ return {constant}; }}")
    })
}

/// From the pixel's centre.
pub fn sample_position(b: &mut Builder<'_>, cx: &mut Context<'_>, index: Value) -> Value {
    let args = [sample_count(b, cx), fit(b, index, Scalar::U32)];
    b.call_library(Library::SamplePosition, &args)
}
