//! Honours the entry point's `fp32-denorm-mode`, as far as WGSL can.
//!
//! Needs: scalar arithmetic, with halves not yet held in `f32`.

use super::guards::lane_by_lane;
use crate::dxil::DenormalMode;
use crate::finding::Code;
use crate::ir::{Args, Builder, Inst, Math, Module, Op, Scalar, Type, Value};
use crate::wgsl::Context;
use crate::wgsl::library::Library;

pub fn lower(module: &mut Module, cx: &mut Context<'_>) {
    match cx.entry.denormals {
        DenormalMode::Any => {}
        DenormalMode::Preserve => {
            let is_single = |ty: Type| ty.scalar() == Some(Scalar::F32);
            let first = module.insts().find(|(function, inst)| {
                is_arithmetic(inst) && inst.args.iter().any(|&arg| is_single(function[arg].ty))
            });
            if let Some((_, inst)) = first {
                let message = "the shader preserves 32-bit denormals, and WGSL may flush them";
                cx.findings.report(
                    Code::UnkeptDenormals,
                    module.origins.site(inst.origin),
                    message,
                );
            }
        }
        DenormalMode::Flush => module.rewrite_if(is_arithmetic, |b, inst| {
            let args: Args = inst.args.iter().map(|&arg| flush(b, arg)).collect();
            let result = b.emit(inst.op, inst.ty, &args);
            Some(flush(b, result))
        }),
    }
}

/// What only moves, negates or classifies a float keeps its bits.
fn is_arithmetic(inst: &Inst) -> bool {
    use Math::*;
    matches!(inst.op, Op::Math(math) if !matches!(math, Bitcast | FNeg | FAbs | IsNormal))
}

fn flush(b: &mut Builder<'_>, value: Value) -> Value {
    if Library::FlushDenormal.gives(b, value) || b.ty(value).scalar() != Some(Scalar::F32) {
        return value;
    }
    lane_by_lane(b, b.ty(value).lanes(), &[value], |b, lane| match b.const_bits(lane[0]) {
        Some(bits) if f32::from_bits(bits as u32).is_subnormal() => {
            b.constant(Scalar::F32, bits & 1 << 31)
        }
        Some(_) => lane[0],
        None => b.call_library(Library::FlushDenormal, lane),
    })
}
