//! Exact identities and canonical forms, which only serve readability.

use super::evaluate::evaluate;
use super::operands_of;
use crate::ir::{Builder, Inst, Math, Op, Scalar, Value};

pub fn arithmetic(b: &mut Builder<'_>, math: Math, inst: &Inst) -> Option<Value> {
    let (x, y) = (inst.arg(0), inst.arg(1));
    match inst.args.len() {
        1 => unary(b, math, x),
        2 if b.ty(x).lanes() == b.ty(y).lanes() => {
            match (b.function.splat_bits(x), b.function.splat_bits(y)) {
                (_, Some(constant)) => with_constant(b, math, inst, constant),
                (Some(constant), None) => from_constant(b, math, inst, constant),
                (None, None) => binary(b, math, inst),
            }
        }
        _ => None,
    }
}

/// Builds `math`, which also stands for the instruction that the rule swallows.
fn instead(b: &mut Builder<'_>, swallowed: Value, math: Math, args: &[Value]) -> Option<Value> {
    b.absorb(swallowed);
    Some(b.math(math, args))
}

fn unary(b: &mut Builder<'_>, math: Math, x: Value) -> Option<Value> {
    use Math::*;
    if matches!(math, All | Any) && b.ty(x).lanes() == 1 {
        return Some(x);
    }
    let Op::Math(inner) = b[x].op else { return None };
    let (first, second) = (b[x].arg(0), b[x].arg(1));
    match (math, inner) {
        (Not, Not) | (INeg, INeg) | (FNeg, FNeg) => {
            b.credit(first, b[x].origin);
            Some(first)
        }
        (Not, _) if b.ty(first).lanes() == b.ty(second).lanes() => {
            instead(b, x, inner.opposite()?, &[first, second])
        }
        (FAbs, FNeg) => instead(b, x, FAbs, &[first]),
        (FAbs, FAbs) | (Saturate, Saturate) => Some(x),
        (Floor | Ceil | Trunc | Round, Floor | Ceil | Trunc | Round | UToF | SToF) => Some(x),
        _ => None,
    }
}

fn binary(b: &mut Builder<'_>, math: Math, inst: &Inst) -> Option<Value> {
    use Math::*;
    let (x, y) = (inst.arg(0), inst.arg(1));
    let negates = |b: &Builder<'_>, negated, value| {
        operands_of(b, negated, INeg).is_some_and(|[operand, _]| operand == value)
    };
    match math {
        And | Or | SMin | SMax | UMin | UMax if x == y => Some(x),
        ISub | Xor | INe | SLt | SGt | ULt | UGt if x == y => Some(b.splat_constant(inst.ty, 0)),
        IEq | SLe | SGe | ULe | UGe if x == y => Some(b.splat_constant(inst.ty, 1)),
        SMax if negates(b, y, x) => instead(b, y, IAbs, &[x]),
        SMax if negates(b, x, y) => instead(b, x, IAbs, &[y]),
        IAdd => instead(b, y, ISub, &[x, operands_of(b, y, INeg)?[0]]),
        ISub => instead(b, y, IAdd, &[x, operands_of(b, y, INeg)?[0]]),
        Shl | LShr | AShr => unmasked_shift(b, math, inst),
        _ => None,
    }
}

/// A shift already counts modulo the width.
fn unmasked_shift(b: &mut Builder<'_>, math: Math, inst: &Inst) -> Option<Value> {
    let [count, mask] = operands_of(b, inst.arg(1), Math::And)?;
    let needed = u64::from(inst.ty.scalar()?.bits() - 1);
    if b.function.splat_bits(mask)? & needed != needed || b.ty(count).lanes() != inst.ty.lanes() {
        return None;
    }
    instead(b, inst.arg(1), math, &[inst.arg(0), count])
}

/// The first operand is constant.
fn from_constant(b: &mut Builder<'_>, math: Math, inst: &Inst, constant: u64) -> Option<Value> {
    use Math::*;
    let (x, y) = (inst.arg(0), inst.arg(1));
    let sign = 1 << (b.ty(x).scalar()?.bits() - 1);
    match math {
        ISub if constant == 0 => Some(b.math(INeg, &[y])),
        FSub if constant == sign => Some(b.math(FNeg, &[y])),
        Shl | LShr | AShr if constant == 0 => Some(x),
        Shl | LShr | AShr => unmasked_shift(b, math, inst),
        _ => Some(b.math(math.mirrored()?, &[y, x])),
    }
}

/// The second operand is constant.
fn with_constant(b: &mut Builder<'_>, math: Math, inst: &Inst, constant: u64) -> Option<Value> {
    use Math::*;
    let x = inst.arg(0);
    let scalar = b.ty(x).scalar().filter(|scalar| !scalar.is_float())?;
    let is_all_ones = constant == scalar.mask();
    let bits = || b.function.possible_bits(x, 0);
    match (math, constant) {
        (IAdd | ISub | Or | Xor | Shl | LShr | AShr | UMax, 0) => Some(x),
        (IMul | UDiv | UDivNonzero | SDiv, 1) => Some(x),
        (IMul | And | UMin | ULt, 0) | (URem | URemNonzero | SRem, 1) => {
            Some(b.splat_constant(inst.ty, 0))
        }
        (UGe, 0) => Some(b.splat_constant(inst.ty, 1)),
        (Or, _) if is_all_ones => Some(inst.arg(1)),
        (Xor, _) if is_all_ones => Some(b.math(Not, &[x])),
        (IEq | INe, _) if scalar == Scalar::Bool => {
            Some(if (math == IEq) == is_all_ones { x } else { b.math(Not, &[x]) })
        }
        (IEq | INe, _) => compare_choice(b, math == IEq, x, constant),
        (And, _) if bits() & !constant == 0 => Some(x),
        (And, _) if bits() & constant == 0 => Some(b.splat_constant(inst.ty, 0)),
        (UMin, _) if bits() <= constant => Some(x),
        (ULt, _) if bits() < constant => Some(b.splat_constant(inst.ty, 1)),
        (LShr, _) if bits() >> constant == 0 => Some(b.splat_constant(inst.ty, 0)),
        _ => merge_constants(b, math, x, constant),
    }
}

/// `(x inner first) math second` as one operation.
fn merge_constants(b: &mut Builder<'_>, math: Math, x: Value, second: u64) -> Option<Value> {
    use Math::*;
    let Op::Math(inner) = b[x].op else { return None };
    let (source, first) = (b[x].arg(0), b.function.splat_bits(b[x].arg(1))?);
    let scalar = b.ty(x).scalar().filter(|_| b.ty(source).matches(b.ty(x)))?;
    let width = u64::from(scalar.bits());
    let (merged, constant) = match (math, inner) {
        (IAdd | IMul | And | Or | Xor | UMin | UMax | SMin | SMax, _) if math == inner => {
            (math, evaluate(math, scalar, scalar, [first, second, 0, 0]))
        }
        (IAdd, ISub) => (IAdd, second.wrapping_sub(first)),
        (ISub, IAdd) => (IAdd, first.wrapping_sub(second)),
        (ISub, ISub) => (ISub, first.wrapping_add(second)),
        (Shl, IMul) => (IMul, first << second),
        (IMul, Shl) => (IMul, second << first),
        (AShr, AShr) => (AShr, (first + second).min(width - 1)),
        (Shl, Shl) | (LShr, LShr) if first + second < width => (math, first + second),
        (Shl, Shl) | (LShr, LShr) => (And, 0),
        // LLVM masks an index after scaling it, which hides the stride.
        (And, Shl)
            if first > 0
                && second & second.wrapping_add(1 << first) == 0
                && second >> first << first == second
                && second < 1 << 12 =>
        {
            b.absorb(x);
            let index = b.math_with(And, source, second >> first);
            return Some(b.math_with(Shl, index, first));
        }
        (LShr, Shl) if first == second => (And, scalar.mask() >> first),
        (Shl, LShr) if first == second => (And, scalar.mask() << first),
        _ => return None,
    };
    b.absorb(x);
    Some(b.math_with(merged, source, constant))
}

/// Compares a constant with an integer that a condition chose between two constants.
fn compare_choice(b: &mut Builder<'_>, is_equal: bool, x: Value, constant: u64) -> Option<Value> {
    let condition = b[x].arg(0);
    if b.ty(condition) != b.ty(x).with_scalar(Scalar::Bool) {
        return None;
    }
    let choices = match b[x].op {
        Op::Math(Math::UResize) => [1, 0],
        Op::Select => [b.function.splat_bits(b[x].arg(1))?, b.function.splat_bits(b[x].arg(2))?],
        _ => return None,
    };
    b.credit(condition, b[x].origin);
    Some(match choices.map(|choice| (choice == constant) == is_equal) {
        [true, false] => condition,
        [false, true] => b.math(Math::Not, &[condition]),
        [always, _] => b.splat_constant(b.ty(condition), always.into()),
    })
}

pub fn select(b: &mut Builder<'_>, inst: &Inst) -> Option<Value> {
    let [condition, if_true, if_false] = [0, 1, 2].map(|position| inst.arg(position));
    if if_true == if_false {
        return Some(if_true);
    }
    if let Some([opposite, _]) = operands_of(b, condition, Math::Not) {
        b.absorb(condition);
        return Some(b.emit(Op::Select, inst.ty, &[opposite, if_false, if_true]));
    }
    let scalar = inst.ty.scalar().filter(|_| b.ty(condition).lanes() == inst.ty.lanes())?;
    match (scalar, b.function.splat_bits(if_true), b.function.splat_bits(if_false)) {
        (Scalar::Bool, Some(0), Some(1)) => Some(b.math(Math::Not, &[condition])),
        (Scalar::Bool, _, Some(0)) => Some(b.math(Math::And, &[condition, if_true])),
        (Scalar::Bool, Some(1), _) => Some(b.math(Math::Or, &[condition, if_false])),
        (Scalar::U32 | Scalar::I32, Some(1), Some(0)) => {
            Some(b.convert(Math::UResize, scalar, condition))
        }
        (Scalar::U32 | Scalar::I32, Some(0xffff_ffff), _) => leading_bit(b, condition, if_false),
        _ => None,
    }
}

/// DXC's `firstbithigh`: `high == -1 ? -1 : 31 - high`.
fn leading_bit(b: &mut Builder<'_>, is_none: Value, position: Value) -> Option<Value> {
    let [high, none] = operands_of(b, is_none, Math::IEq)?;
    let [top, subtracted] = operands_of(b, position, Math::ISub)?;
    let math = match b[high].op {
        Op::Math(Math::UFirstBitHigh) => Math::UFirstLeadingBit,
        Op::Math(Math::SFirstBitHigh) => Math::SFirstLeadingBit,
        _ => return None,
    };
    let constants = [none, top].map(|value| b.function.splat_bits(value));
    if subtracted != high || constants != [Some(0xffff_ffff), Some(31)] {
        return None;
    }
    b.absorb(is_none);
    b.absorb(position);
    instead(b, high, math, &[b[high].arg(0)])
}
