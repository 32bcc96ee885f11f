//! Intrinsics that work on each lane alone.

use std::f64::consts::{LN_2, LOG2_E};

use super::pattern::{DIFFERENCE, LOG2, PRODUCT, Pattern, SATURATE, SELECT, SUM};
use super::{MAX_LEVELS, Match};
use crate::ir::{Math, Op, Value};

/// What `D3DCOLORtoUBYTE4` multiplies by.
const UBYTE_SCALE: f64 = 255.001_953;

#[inline]
pub(super) fn raise(m: &mut Match<'_, '_>, pattern: &Pattern) -> Option<Value> {
    let (math, operands) = (pattern.math, pattern.operands);
    match math {
        Math::Exp2 => exponential(m, operands[0]),
        Math::FAdd if pattern.has_factor(DIFFERENCE | SUM) => m.either(operands, lerp),
        Math::FMin | Math::SMin | Math::UMin => {
            m.either(operands, |m, inner, high| clamp(m, math, inner, high))
        }
        Math::FMul => product(m, pattern),
        Math::FToS => {
            let [_, scale] = m.of(operands[0], Math::FMul)?;
            m.is_near(scale, UBYTE_SCALE).then(|| m.annotate("D3DCOLORtoUBYTE4"));
            None
        }
        _ => None,
    }
}

#[inline]
fn product(m: &mut Match<'_, '_>, pattern: &Pattern) -> Option<Value> {
    let (operands, mut found) = (pattern.operands, None);
    if pattern.has(LOG2) {
        found = m.either(operands, logarithm);
    }
    if pattern.has(SELECT) {
        found = found.or_else(|| m.either(operands, fmod));
    }
    if pattern.has(PRODUCT) {
        if pattern.has(DIFFERENCE | SATURATE) {
            found = found.or_else(|| m.attempt(|m| smoothstep(m, operands)));
        }
        found = found.or_else(|| m.attempt(|m| multiply_chain(m, operands)));
    }
    found
}

fn exponential(m: &mut Match<'_, '_>, argument: Value) -> Option<Value> {
    let factors = m.of(argument, Math::FMul)?;
    let power = m.either(factors, |m, logarithm, exponent| {
        let [base, _] = m.of(logarithm, Math::Log2)?;
        m.accept("pow")?;
        Some(m.b.math(Math::Pow, &[base, exponent]))
    });
    power.or_else(|| {
        m.is_near(factors[1], LOG2_E).then_some(())?;
        m.accept("exp")?;
        Some(m.b.math(Math::Exp, &factors[..1]))
    })
}

fn logarithm(m: &mut Match<'_, '_>, binary: Value, scale: Value) -> Option<Value> {
    let [x, _] = m.of(binary, Math::Log2).filter(|_| m.is_near(scale, LN_2))?;
    m.accept("log")?;
    Some(m.b.math(Math::Log, &[x]))
}

/// WGSL's `pow` is undefined for a negative base, and less exact, so the products stay.
fn multiply_chain(m: &mut Match<'_, '_>, operands: [Value; 2]) -> Option<Value> {
    let first_factor = |mut value: Value| {
        for _ in 0..MAX_LEVELS {
            if !m.is(value, Math::FMul) {
                break;
            }
            value = m.b[value].arg(0);
        }
        value
    };
    (first_factor(operands[0]) == first_factor(operands[1])).then_some(())?;
    let factors = m.leaves(&operands, Math::FMul);
    (factors.len() > 2 && factors.iter().all(|&factor| factor == factors[0]))
        .then(|| m.annotate("pow"));
    None
}

/// Whether `value` is `to - from`; if so, `to`.
fn difference_from(m: &mut Match<'_, '_>, value: Value, from: Value) -> Option<Value> {
    m.attempt(|m| m.of(value, Math::FSub).filter(|pair| pair[1] == from))
        .or_else(|| {
            m.attempt(|m| {
                m.of(value, Math::FAdd).filter(|pair| {
                    m.number(from).is_some_and(|from| m.number(pair[1]) == Some(-from))
                })
            })
        })
        .map(|pair| pair[0])
}

/// `from + t * (to - from)`.
fn lerp(m: &mut Match<'_, '_>, from: Value, product: Value) -> Option<Value> {
    let factors = m.of(product, Math::FMul)?;
    m.either(factors, |m, span, t| {
        let to = difference_from(m, span, from)?;
        m.accept("lerp")?;
        Some(m.b.math(Math::Lerp, &[from, to, t]))
    })
}

fn clamp(m: &mut Match<'_, '_>, min: Math, inner: Value, high: Value) -> Option<Value> {
    let (max, clamp) = match min {
        Math::SMin => (Math::SMax, Math::SClamp),
        Math::UMin => (Math::UMax, Math::UClamp),
        _ => (Math::FMax, Math::FClamp),
    };
    let [mut x, mut low] = m.of(inner, max)?;
    if m.b.const_bits(x).is_some() {
        (x, low) = (low, x);
    }
    let scalar = m.b.ty(x).scalar()?;
    // WGSL rejects constant bounds that cross, which lanes could also come to have once packed.
    let is_ordered =
        m.b.const_bits(low).zip(m.b.const_bits(high)).is_none_or(|(a, b)| match clamp {
            Math::SClamp => scalar.sign_extend(a) <= scalar.sign_extend(b),
            Math::UClamp => a <= b,
            _ => m.number(low) <= m.number(high),
        });
    is_ordered.then_some(())?;
    m.accept("clamp")?;
    Some(m.b.math(clamp, &[x, low, high]))
}

/// `s * s * (3 - 2 * s)`, where `s = saturate((x - low) / (high - low))`.
fn smoothstep(m: &mut Match<'_, '_>, operands: [Value; 2]) -> Option<Value> {
    let (s, cubic) = m.either(operands, |m, product, last| {
        let [x, y] = m.of(product, Math::FMul)?;
        [(x, y, last), (x, last, y), (y, last, x)]
            .into_iter()
            .find(|(a, b, _)| a == b)
            .map(|(s, _, cubic)| (s, cubic))
    })?;
    let [ramp, _] = m.of(s, Math::Saturate)?;
    let [_, doubled] = m.of(cubic, Math::FSub).filter(|pair| m.number(pair[0]) == Some(3.0))?;
    m.of(doubled, Math::FMul).filter(|pair| pair[0] == s && m.number(pair[1]) == Some(2.0))?;
    let edges = m.attempt(|m| {
        let [rise, span] = m.of(ramp, Math::FDiv)?;
        let [high, low] = m.of(span, Math::FSub)?;
        Some([low, high, difference_from(m, rise, low)?])
    });
    m.accept("smoothstep")?;
    let scalar = m.b.ty(s).scalar()?;
    let args = edges.unwrap_or_else(|| [m.b.float(scalar, 0.0), m.b.float(scalar, 1.0), ramp]);
    Some(m.b.math(Math::Smoothstep, &args))
}

/// `y * (q >= -q ? frac(abs(q)) : -frac(abs(q)))`, where `q = x / y`.
fn fmod(m: &mut Match<'_, '_>, signed_fraction: Value, y: Value) -> Option<Value> {
    let choice = Some(&m.b[signed_fraction]).filter(|inst| inst.op == Op::Select)?.args.clone();
    m.parts.push(signed_fraction);
    let [quotient, negated] = m.of(choice[0], Math::FGe)?;
    m.of(negated, Math::FNeg).filter(|pair| pair[0] == quotient)?;
    m.of(choice[2], Math::FNeg).filter(|pair| pair[0] == choice[1])?;
    let [magnitude, _] = m.of(choice[1], Math::Fract)?;
    m.of(magnitude, Math::FAbs).filter(|pair| pair[0] == quotient)?;
    let by_division = m.attempt(|m| m.of(quotient, Math::FDiv).filter(|pair| pair[1] == y));
    let [x, _] = by_division.or_else(|| {
        m.of(quotient, Math::FMul)
            .filter(|pair| m.number(y).is_some_and(|y| m.is_near(pair[1], 1.0 / y)))
    })?;
    // A rounded reciprocal wraps at other values than the division does.
    if by_division.is_none() && m.number(y)?.abs().log2().fract() != 0.0 {
        m.annotate("fmod");
        return None;
    }
    m.accept("fmod")?;
    Some(m.b.math(Math::FMod, &[x, y]))
}
