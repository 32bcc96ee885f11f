//! Intrinsics of whole vectors.

use super::pattern::{PRODUCT, Pattern, RSQRT};
use super::{Match, lanes_of};
use crate::ir::{Args, BuiltIn, Inst, Math, Scalar, Value};

#[inline]
pub(super) fn raise(m: &mut Match<'_, '_>, pattern: &Pattern) -> Option<Value> {
    let (math, operands) = (pattern.math, pattern.operands);
    match math {
        Math::Sqrt => length(m, operands[0]),
        Math::FMul if pattern.has(RSQRT) || pattern.has_factor(RSQRT) => {
            m.either(operands, normalize).or_else(|| m.either(operands, normalize_and_scale))
        }
        Math::FSub | Math::FAdd if !pattern.has_factor(PRODUCT) => None,
        Math::FSub => reflect(m, operands[0], operands[1], 2.0),
        Math::FAdd => m.either(operands, |m, incident, step| reflect(m, incident, step, -2.0)),
        _ => None,
    }
}

fn length(m: &mut Match<'_, '_>, square: Value) -> Option<Value> {
    let vector = match m.of(square, Math::Dot) {
        Some([a, b]) => (a == b).then_some(a).filter(|_| m.accept("length").is_some())?,
        None => {
            let terms = m.leaves(&[square], Math::FAdd);
            let roots = terms
                .iter()
                .map(|&term| m.of(term, Math::FMul).filter(|[a, b]| a == b).map(|[a, _]| a));
            let mut lanes =
                roots.collect::<Option<Args>>().filter(|lanes| (2..=4).contains(&lanes.len()))?;
            m.accept("length")?;
            // LLVM reorders the sum; the lanes were computed in their own order.
            lanes.sort_by_key(|&lane| lanes_of(m.b, lane).first().copied());
            m.b.compose(&lanes)
        }
    };
    Some(m.b.built_in(BuiltIn::Length, m.b.ty(square), &[vector]))
}

fn normalize(m: &mut Match<'_, '_>, scalar: Value, scale: Value) -> Option<Value> {
    let [square, _] = m.of(scale, Math::Rsqrt)?;
    let [vector, _] = m.of(square, Math::Dot).filter(|[a, b]| a == b)?;
    let lane = (0..m.b.ty(vector).lanes()).find(|&lane| m.is_lane(scalar, vector, lane))?;
    m.accept("normalize")?;
    let unit = m.b.built_in(BuiltIn::Normalize, m.b.ty(vector), &[vector]);
    Some(m.b.lane(unit, lane))
}

/// LLVM regroups `normalize(v) * s`, so that `s` meets either the lane or the inverse length first.
fn normalize_and_scale(m: &mut Match<'_, '_>, pair: Value, last: Value) -> Option<Value> {
    let pair = m.of(pair, Math::FMul)?;
    m.either(pair, |m, first, scale| {
        let unit = m.either([first, last], normalize)?;
        Some(m.b.math(Math::FMul, &[unit, scale]))
    })
}

/// One lane of `i - 2 * dot(i, n) * n`, where `step` is what is added to or taken from `i`.
fn reflect(m: &mut Match<'_, '_>, incident: Value, step: Value, twice: f64) -> Option<Value> {
    let factors = m.of(step, Math::FMul)?;
    let mut factors =
        m.either(factors, |m, pair, last| m.of(pair, Math::FMul).map(|[a, b]| [a, b, last]))?;
    let two = factors.iter().position(|&factor| m.number(factor) == Some(twice))?;
    factors.swap(two, 2);
    m.either([factors[0], factors[1]], |m, dot, normal| {
        let vectors = m.of(dot, Math::Dot)?;
        m.either(vectors, |m, i, n| {
            let lane = (0..m.b.ty(i).lanes())
                .find(|&lane| m.is_lane(incident, i, lane) && m.is_lane(normal, n, lane))?;
            m.accept("reflect")?;
            let reflected = m.b.built_in(BuiltIn::Reflect, m.b.ty(i), &[i, n]);
            Some(m.b.lane(reflected, lane))
        })
    })
}

/// `a.yzx * b.zxy - a.zxy * b.yzx`.
pub(super) fn cross(m: &mut Match<'_, '_>, inst: &Inst) -> Option<Value> {
    let (first, second) = (m.of(inst.arg(0), Math::FMul)?, m.of(inst.arg(1), Math::FMul)?);
    let is_rotated = |m: &Match<'_, '_>, from: Value, to: Value| {
        let mut lanes = lanes_of(m.b, from);
        lanes.rotate_left(1);
        lanes.len() == 3 && lanes == lanes_of(m.b, to)
    };
    let (a_yzx, b_zxy) = m.either(first, |m, a_yzx, b_zxy| {
        m.either(second, |m, a_zxy, b_yzx| {
            (is_rotated(m, a_yzx, a_zxy) && is_rotated(m, b_yzx, b_zxy)).then_some((a_yzx, b_zxy))
        })
    })?;
    m.accept("cross").filter(|()| inst.ty.scalar() != Some(Scalar::F64))?;
    let vectors = [m.b.swizzle(a_yzx, &[2, 0, 1]), m.b.swizzle(b_zxy, &[1, 2, 0])];
    Some(m.b.built_in(BuiltIn::Cross, inst.ty, &vectors))
}
