//! Derivatives: WGSL's own in a pixel shader, and differences across a quad in a thread group.
//!
//! Needs: the stage set, and textures lowered. Leaves: quad ops for the wave pass.

use crate::dxil::{DxOp, Family, Stage};
use crate::finding::Code;
use crate::ir::*;
use crate::wgsl::Context;

pub fn lower(module: &mut Module, cx: &mut Context<'_>) {
    if !module.may_hold(Kind::Dx(Family::Derivative)) {
        return;
    }
    module.rewrite_if(
        |inst| matches!(inst.op, Op::Dx(op) if op.family() == Family::Derivative),
        |b, inst| {
            let Op::Dx(op) = inst.op else { return None };
            let value = b.or_zero(inst.arg(0), inst.ty);
            let is_pixel = cx.entry.stage == Stage::Pixel;
            let is_valid = inst.ty.is_float() && inst.ty == b.ty(value);
            if !is_valid || !is_pixel && cx.entry.thread_group.is_none() {
                let message = "a derivative needs a float, in a stage that has quads";
                return Some(cx.refuse(b, inst, Code::MalformedInstruction, message));
            }
            let single = b.convert(Math::FResize, Scalar::F32, value);
            let slope = if is_pixel { of_pixel(b, op, single) } else { of_thread(b, op, single) };
            Some(b.convert(Math::FResize, inst.ty.scalar()?, slope))
        },
    );
}

fn of_pixel(b: &mut Builder<'_>, op: DxOp, value: Value) -> Value {
    let built_in = match op {
        DxOp::DerivCoarseX => BuiltIn::DpdxCoarse,
        DxOp::DerivCoarseY => BuiltIn::DpdyCoarse,
        DxOp::DerivFineX => BuiltIn::DpdxFine,
        _ => BuiltIn::DpdyFine,
    };
    b.built_in(built_in, b.ty(value), &[value])
}

fn of_thread(b: &mut Builder<'_>, op: DxOp, value: Value) -> Value {
    let is_across = matches!(op, DxOp::DerivCoarseX | DxOp::DerivFineX);
    let step = if is_across { 1 } else { 2 };
    let difference = |b: &mut Builder<'_>, from: u32| {
        let ends = [from + step, from].map(|lane| {
            let lane = b.u32(lane);
            b.emit(Op::Dx(DxOp::QuadReadLaneAt), b.ty(value), &[value, lane])
        });
        b.math(Math::FSub, &ends)
    };
    let first = difference(b, 0);
    if matches!(op, DxOp::DerivCoarseX | DxOp::DerivCoarseY) {
        return first;
    }
    let second = difference(b, 3 - step);
    let lane = b.emit(Op::Dx(DxOp::WaveGetLaneIndex), Type::U32, &[]);
    let side = b.math_with(Math::And, lane, (3 - step).into());
    let is_second = b.math_with(Math::INe, side, 0);
    b.select(is_second, second, first)
}
