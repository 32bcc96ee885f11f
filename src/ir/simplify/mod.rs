//! What the builder folds as it goes.
//!
//! WGSL evaluates constant expressions while compiling, and rejects one that overflows or divides
//! by zero, so constants are folded even in plain output. No rule changes a float's bits.

mod constants;
mod conversions;
mod evaluate;
mod identities;
mod parts;
#[cfg(test)]
mod tests;

use super::{Builder, Inst, Math, Op, Value};

pub use evaluate::float_value;

/// A value that equals `inst`, where there is a simpler one.
#[inline]
pub fn simplify(b: &mut Builder<'_>, inst: &Inst) -> Option<Value> {
    match inst.op {
        // The commonest case: no rule rewrites these without a constant in front.
        Op::Math(Math::FAdd | Math::FSub | Math::FMul | Math::FDiv)
            if !b[inst.arg(0)].op.may_be_constant() =>
        {
            None
        }
        Op::Math(math) if inst.args.len() == math.arity() => arithmetic(b, math, inst),
        Op::Select => match b.function.splat_bits(inst.arg(0)) {
            Some(condition) => Some(inst.arg(if condition == 0 { 2 } else { 1 })),
            None if b.module.is_plain => None,
            None => identities::select(b, inst),
        },
        Op::Compose => parts::compose(b, inst),
        Op::Swizzle(lanes) => parts::swizzle(b, inst.arg(0), lanes.as_slice()),
        Op::Member(member) => parts::member(b, inst, member.into()),
        Op::Index => parts::index(b, inst),
        Op::Store => settle_condition(b, inst, 2),
        Op::Discard => settle_condition(b, inst, 0),
        _ => None,
    }
}

#[inline(never)]
fn arithmetic(b: &mut Builder<'_>, math: Math, inst: &Inst) -> Option<Value> {
    if inst.args.iter().any(|&arg| b.ty(arg).scalar().is_none()) {
        return None;
    }
    constants::fold(b, math, inst)
        .or_else(|| constants::make_legal(b, math, inst))
        .or_else(|| conversions::simplify(b, math, inst))
        .or_else(|| if b.module.is_plain { None } else { identities::arithmetic(b, math, inst) })
}

/// Drops an effect that never happens, or the condition of one that always does.
fn settle_condition(b: &mut Builder<'_>, inst: &Inst, position: usize) -> Option<Value> {
    if b.const_bits(inst.arg(position))? == 0 {
        return Some(Value::ABSENT);
    }
    let mut args = inst.args.clone();
    args[position] = Value::ABSENT;
    Some(b.emit(inst.op, inst.ty, &args))
}

/// The operands of `value`, if it is the result of `math`.
fn operands_of(b: &Builder<'_>, value: Value, math: Math) -> Option<[Value; 2]> {
    let inst = &b[value];
    matches!(inst.op, Op::Math(found) if found == math).then(|| [inst.arg(0), inst.arg(1)])
}
