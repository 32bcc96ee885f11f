//! Conversions that undo each other. They fold in plain output too, so that bits which are only
//! copied never pass through a float, or through a type that the target lacks.

use super::operands_of;
use crate::ir::{Builder, Inst, Math, Op, Value};

pub fn simplify(b: &mut Builder<'_>, math: Math, inst: &Inst) -> Option<Value> {
    use Math::*;
    let converts = matches!(
        math,
        Bitcast | UResize | SResize | FResize | LowWord | HighWord | JoinWords | UToF | SToF
    );
    let operand = converts.then(|| inst.arg(0))?;
    if matches!(math, Bitcast | UResize | SResize | FResize) && b.ty(operand).matches(inst.ty) {
        return Some(operand);
    }
    let Op::Math(inner) = b[operand].op else { return None };
    let source = b[operand].arg(0);
    let (first, middle, to) = (b.ty(source).scalar()?, b.ty(operand).scalar()?, inst.ty.scalar()?);
    let is_widened = first.bits() < middle.bits();
    let (math, source) = match (math, inner) {
        (Bitcast, Bitcast) => (Bitcast, source),
        (LowWord | UResize, JoinWords) => (UResize, source),
        (HighWord, JoinWords) => (UResize, b[operand].arg(1)),
        (JoinWords, LowWord) if operands_of(b, inst.arg(1), HighWord)?[0] == source => {
            b.absorb(inst.arg(1));
            (UResize, source)
        }
        (HighWord, UResize) => return Some(b.splat_constant(inst.ty, 0)),
        (UResize | LowWord, UResize | SResize) if to.bits() < middle.bits() => {
            (if to.bits() > first.bits() { inner } else { UResize }, source)
        }
        (UResize | SResize, UResize) if is_widened => (UResize, source),
        (SResize, SResize) => (SResize, source),
        (UResize, UResize) if b.ty(source).matches(inst.ty) => {
            b.absorb(operand);
            return Some(b.math_with(And, source, middle.mask()));
        }
        (FResize, FResize) if is_widened => (FResize, source),
        (UToF | SToF, UResize) if is_widened => (UToF, source),
        _ => return None,
    };
    b.absorb(operand);
    let simpler = b.convert(math, to, source);
    b.credit(simpler, b.origin);
    Some(simpler)
}
