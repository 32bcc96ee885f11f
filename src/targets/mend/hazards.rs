//! Expressions whose result WGSL defines, and that a back end passes on to a language that defines
//! another or none. The translation counts on WGSL's rules.

use naga::proc::IndexableLength;
use naga::proc::index::{GuardedIndex, access_needs_check};
use naga::valid::ModuleInfo;
use naga::{
    BinaryOperator as Op, Expression as E, Literal, MathFunction as Math, Module, Scalar,
    ScalarKind,
};

use crate::targets::edit::{Builder, Typed, Value, rebuild};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hazard {
    /// A count that may reach the width, which WGSL takes modulo the width.
    LongShift,
    /// A shift of a 16-bit integer, which C's rules first widen to 32 bits.
    NarrowShift,
    /// Other operations that leave a widened 16-bit integer with more than 16 bits.
    NarrowArithmetic,
    /// `%` of integers that may be negative.
    SignedRemainder,
    /// A float that may lie outside the integer's range.
    FloatToInteger,
    /// An index that may lie past an array of fixed length.
    StrayIndex,
    /// The lowest `snorm` code, which is -1 and not a little less.
    LowestSnorm,
}

pub fn mend(module: &mut Module, info: &ModuleInfo, hazards: &[Hazard]) {
    rebuild(module, info, |b, old, value, expression| {
        match hazards.iter().find(|hazard| hazard.is_in(old, value)) {
            Some(hazard) => hazard.replace(b, old, value, expression),
            None => b.add(expression),
        }
    });
}

impl Hazard {
    pub fn is_in(self, old: Typed<'_>, value: Value) -> bool {
        let scalar = old.number(value).map(|(_, scalar)| scalar);
        let is_narrow = matches!(scalar, Some(Scalar::I16 | Scalar::U16));
        match (self, &old.function.expressions[value]) {
            (Self::LongShift, &E::Binary { op: Op::ShiftLeft | Op::ShiftRight, right, .. }) => {
                scalar.is_some_and(|it| !is_below(old, right, bits(it)))
            }
            (Self::NarrowShift, E::Binary { op: Op::ShiftLeft | Op::ShiftRight, .. })
            | (Self::NarrowArithmetic, E::Binary { .. } | E::Unary { .. }) => is_narrow,
            (Self::SignedRemainder, E::Binary { op: Op::Modulo, .. }) => {
                scalar.is_some_and(|it| it.kind == ScalarKind::Sint)
            }
            (Self::FloatToInteger, &E::As { expr, kind, convert: Some(_) }) => {
                matches!(kind, ScalarKind::Sint | ScalarKind::Uint)
                    && old.ty(expr).scalar_kind() == Some(ScalarKind::Float)
            }
            (Self::StrayIndex, &E::Access { index, .. }) => {
                fixed_length(old, value).is_some_and(|length| !is_below(old, index, length))
            }
            (Self::LowestSnorm, E::Math { fun, .. }) => {
                matches!(fun, Math::Unpack4x8snorm | Math::Unpack2x16snorm)
            }
            _ => false,
        }
    }

    /// `expression` is the old `value` with new operands.
    fn replace(self, b: &mut Builder, old: Typed<'_>, value: Value, expression: E) -> Value {
        let (lanes, scalar) = old.number(value).unwrap_or((None, Scalar::U32));
        match (self, expression, &old.function.expressions[value]) {
            (Self::LongShift | Self::NarrowShift, E::Binary { op, left, mut right }, _) => {
                if Self::LongShift.is_in(old, value) {
                    let mask = b.literal(Literal::U32(bits(scalar) - 1), lanes);
                    right = b.binary(Op::And, right, mask);
                }
                let shifted = b.binary(op, left, right);
                if self == Self::NarrowShift { b.name(shifted, "narrow") } else { shifted }
            }
            (Self::NarrowArithmetic, expression, _) => {
                let result = b.add(expression);
                b.name(result, "narrow")
            }
            (Self::SignedRemainder, E::Binary { left, right, .. }, _) => {
                let quotient = b.binary(Op::Divide, left, right);
                let multiple = b.binary(Op::Multiply, right, quotient);
                b.binary(Op::Subtract, left, multiple)
            }
            (Self::FloatToInteger, E::As { expr, kind, convert }, &E::As { expr: float, .. }) => {
                let float = old.ty(float).scalar().unwrap_or(Scalar::F32);
                let (least, most) = naga::proc::min_max_float_representable_by(float, scalar);
                let limits = [least, most].map(|limit| b.literal(limit, lanes));
                let expr = b.math(Math::Clamp, expr, &limits);
                b.add(E::As { expr, kind, convert })
            }
            (Self::StrayIndex, E::Access { base, mut index }, &E::Access { index: given, .. }) => {
                if old.ty(given).scalar() != Some(Scalar::U32) {
                    index = b.add(E::As { expr: index, kind: ScalarKind::Uint, convert: Some(4) });
                }
                let last = b.literal(Literal::U32(fixed_length(old, value).unwrap_or(1) - 1), None);
                let index = b.math(Math::Min, index, &[last]);
                b.add(E::Access { base, index })
            }
            (Self::LowestSnorm, expression, _) => {
                let (unpacked, least) = (b.add(expression), b.literal(Literal::F32(-1.0), lanes));
                b.math(Math::Max, unpacked, &[least])
            }
            (_, expression, _) => b.add(expression),
        }
    }
}

fn bits(scalar: Scalar) -> u32 {
    8 * u32::from(scalar.width)
}

/// The length of what `access` indexes.
fn fixed_length(old: Typed<'_>, access: Value) -> Option<u32> {
    let expressions = &old.function.expressions;
    let E::Access { base, index } = expressions[access] else { return None };
    let index = GuardedIndex::Expression(index);
    match access_needs_check(base, index, old.module, expressions, old.info)? {
        IndexableLength::Known(length) => Some(length),
        IndexableLength::Dynamic => None,
    }
}

/// Whether each lane of an integer is plainly from 0 to below `limit`.
fn is_below(old: Typed<'_>, value: Value, limit: u32) -> bool {
    let is_small = |value| is_constant_below(old, value, limit);
    match old.function.expressions[value] {
        E::Binary { op: Op::And, left, right } => is_small(left) || is_small(right),
        E::As { expr, kind: ScalarKind::Uint, .. } => is_below(old, expr, limit),
        _ => is_small(value),
    }
}

fn is_constant_below(old: Typed<'_>, value: Value, limit: u32) -> bool {
    match &old.function.expressions[value] {
        &E::Literal(Literal::U32(number)) => number < limit,
        &E::Literal(Literal::U16(number)) => u32::from(number) < limit,
        &E::Literal(Literal::I32(number)) => u32::try_from(number).is_ok_and(|it| it < limit),
        &E::Splat { value, .. } => is_constant_below(old, value, limit),
        E::Compose { components, .. } => {
            components.iter().all(|&lane| is_constant_below(old, lane, limit))
        }
        _ => false,
    }
}
