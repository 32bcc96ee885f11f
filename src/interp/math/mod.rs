//! Direct3D's arithmetic on the bits of scalars. Every function here is total.

mod compound;
mod float;
mod integer;

pub use compound::{Compound, compound, repack, wide};
pub use float::Real;

use super::Kind;
use crate::bitcode::{BinaryOp, CastOp, Predicate};
use crate::dxil::DxOp;
use crate::run::texel::{from_small_float, to_small_float};

/// Fills a run of lanes from as many lanes of up to three operands.
pub type Kernel = Box<dyn Fn(&mut [u64], [&[u64]; 3])>;

fn lanewise(operation: impl Fn(u64, u64, u64) -> u64 + 'static) -> Kernel {
    Box::new(move |results, [a, b, c]| {
        let count = results.len();
        let (a, b, c) = (&a[..count], &b[..count], &c[..count]);
        // Not an iterator, which would make unoptimised builds several times slower.
        let mut lane = 0;
        while lane < count {
            results[lane] = operation(a[lane], b[lane], c[lane]);
            lane += 1;
        }
    })
}

/// A kernel on one pair of operands.
pub fn apply(kernel: &Kernel, a: u64, b: u64) -> u64 {
    let mut result = [0];
    kernel(&mut result, [&[a], &[b], &[0]]);
    result[0]
}

/// A scalar type with the shader's rule for denormals.
#[derive(Clone, Copy, Debug)]
pub struct Number {
    pub kind: Kind,
    pub flushes: bool,
}

impl Number {
    pub fn real(self) -> Option<Real> {
        match self.kind {
            Kind::Half => Some(Real::Half),
            Kind::Float if self.flushes => Some(Real::Flushed),
            Kind::Float => Some(Real::Single),
            Kind::Double => Some(Real::Double),
            _ => None,
        }
    }
}

/// `None`, here and below, for an operation that its type does not have.
pub fn binary(op: BinaryOp, number: Number) -> Option<Kernel> {
    match number.real() {
        Some(real) => float::binary(op, real),
        None => integer::binary(op, number.kind),
    }
}

pub fn compare(predicate: Predicate, number: Number) -> Option<Kernel> {
    match number.real() {
        Some(real) => float::compare(predicate, real),
        None => integer::compare(predicate, number.kind),
    }
}

/// An operation that gives one component for each component of its operands.
pub fn intrinsic(op: DxOp, operand: Number, result: Number) -> Option<Kernel> {
    use DxOp as D;
    let word = |bits: u64| f32::from_bits(bits as u32);
    match (op, operand.real()) {
        (D::LegacyDoubleToFloat, _) => cast(CastOp::FpTrunc, operand, result),
        (D::LegacyDoubleToSInt32, _) => cast(CastOp::FpToSi, operand, result),
        (D::LegacyDoubleToUInt32, _) => cast(CastOp::FpToUi, operand, result),
        _ if (D::BitcastI16toF16..=D::BitcastF64toI64).contains(&op) => {
            cast(CastOp::Bitcast, operand, result)
        }
        (D::LegacyF32ToF16, _) => {
            Some(lanewise(move |a, _, _| to_small_float(word(a), 10, true).into()))
        }
        (D::LegacyF16ToF32, _) => {
            Some(lanewise(|a, _, _| from_small_float(a as u32, 10, true).to_bits().into()))
        }
        (_, Some(real)) => float::intrinsic(op, real),
        (_, None) => integer::intrinsic(op, operand.kind, result.kind),
    }
}

pub fn cast(op: CastOp, from: Number, to: Number) -> Option<Kernel> {
    use CastOp as C;
    let (source, ones) = (from.kind, to.kind.all_ones());
    Some(match (op, from.real(), to.real()) {
        // A minimum-precision half is held in 32 bits.
        (C::Bitcast, Some(Real::Single | Real::Flushed), None) if to.kind == Kind::Int(16) => {
            lanewise(|a, _, _| Kind::Half.narrow(a as u32))
        }
        (C::Bitcast, None, Some(Real::Single | Real::Flushed)) if source == Kind::Int(16) => {
            lanewise(|a, _, _| Kind::Half.widen(a, false).into())
        }
        (C::Trunc | C::ZExt | C::Bitcast | C::AddrSpaceCast | C::PtrToInt | C::IntToPtr, ..) => {
            lanewise(move |a, _, _| a & ones)
        }
        (C::SExt, ..) => lanewise(move |a, _, _| source.signed(a).cast_unsigned() & ones),
        (C::FpTrunc | C::FpExt, Some(from), Some(to)) => {
            lanewise(move |a, _, _| to.write(from.read(a)))
        }
        (C::FpToUi, Some(from), None) => lanewise(move |a, _, _| (from.read(a) as u64).min(ones)),
        (C::FpToSi, Some(from), None) => {
            let highest = (ones >> 1).cast_signed();
            lanewise(move |a, _, _| {
                (from.read(a) as i64).clamp(!highest, highest).cast_unsigned() & ones
            })
        }
        // By way of a double, a 64-bit integer would be rounded twice.
        (C::UiToFp, None, Some(Real::Single | Real::Flushed)) => {
            lanewise(|a, _, _| (a as f32).to_bits().into())
        }
        (C::SiToFp, None, Some(Real::Single | Real::Flushed)) => {
            lanewise(move |a, _, _| (source.signed(a) as f32).to_bits().into())
        }
        (C::UiToFp, None, Some(to)) => lanewise(move |a, _, _| to.write(a as f64)),
        (C::SiToFp, None, Some(to)) => lanewise(move |a, _, _| to.write(source.signed(a) as f64)),
        _ => return None,
    })
}
