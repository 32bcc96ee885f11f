//! Keeps a driver from fusing, reordering or cancelling `precise` arithmetic, which WGSL cannot mark.
//!
//! Each result's bits pass through an XOR with a zero that no optimiser sees through. The zero comes
//! from those same bits, so it needs no binding or built-in, and works in every function.

use super::helpers::Guard;
use crate::finding::Code;
use crate::ir::{Builder, Inst, Math, Module, Op, Value};
use crate::wgsl::Context;

/// Whether it is precise, and an optimiser could merge it with a neighbour.
pub fn is_at_risk(inst: &Inst) -> bool {
    use Math::*;
    inst.is_precise
        && inst.ty.is_float()
        && matches!(
            inst.op,
            Op::Math(FAdd | FSub | FMul | FDiv | Dot | Sqrt | Rsqrt | Exp2 | Log2 | Floor)
        )
}

pub fn keep(b: &mut Builder<'_>, math: Math, inst: &Inst) -> Value {
    let (x, y) = (inst.arg(0), inst.arg(1));
    if math != Math::Dot {
        return operate(b, math, x, y);
    }
    let products = operate(b, Math::FMul, x, y);
    let first = b.lane(products, 0);
    (1..b.ty(products).lanes()).fold(first, |sum, lane| {
        let product = b.lane(products, lane);
        operate(b, Math::FAdd, sum, product)
    })
}

/// `y` is absent for an operation with one operand.
fn operate(b: &mut Builder<'_>, math: Math, x: Value, y: Value) -> Value {
    // `x - x`, `x * 0` and `x + 0` look trivial, but not for infinities, NaN or a negative zero.
    let args = match math {
        Math::FSub | Math::FDiv if x == y => [x, hide(b, y)],
        _ if y == Value::ABSENT => [x, y],
        _ => [hide_zeros(b, x, y), hide_zeros(b, y, x)],
    };
    let result = b.math(math, &args[..math.arity()]);
    hide(b, result)
}

fn hide(b: &mut Builder<'_>, value: Value) -> Value {
    match b.function.const_lanes(value) {
        Some(_) => value,
        None => Guard::Precise.call(b, b.ty(value), &[value]),
    }
}

/// A constant's own bits would be folded, so it borrows those of the `other` operand.
fn hide_zeros(b: &mut Builder<'_>, value: Value, other: Value) -> Value {
    let has_zero = b.function.const_lanes(value).is_some_and(|lanes| lanes.contains(&0));
    match has_zero && b.ty(value) == b.ty(other) {
        true => Guard::PreciseConstant.call(b, b.ty(value), &[value, other]),
        false => value,
    }
}

/// Where emulation is off, the arithmetic stays as it is.
pub fn report(module: &Module, cx: &mut Context<'_>) {
    let mut sites = module.insts().map(|(_, inst)| inst).filter(|inst| is_at_risk(inst));
    let Some(first) = sites.next() else { return };
    let message = match sites.count() {
        0 => "the driver may fuse or reorder this precise operation".to_owned(),
        more => format!("the driver may fuse or reorder this precise operation and {more} more"),
    };
    cx.findings.report(Code::UnkeptPrecise, module.origins.site(first.origin), message);
}
