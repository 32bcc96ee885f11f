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

/// An operation on up to three scalars.
pub trait Lanewise: Send + Sync {
    fn one(&self, a: u64, b: u64, c: u64) -> u64;

    /// On values of at most 32 bits. A result is replaced where its word of `gate` is all ones.
    fn row(&self, results: &mut [u32], a: &[u32], b: &[u32], c: &[u32], gate: &[u32]);
}

pub type Kernel = Box<dyn Lanewise>;

/// One that is `COSTLY` is not wasted on idle lanes; the others run on vectors.
struct Function<F, const COSTLY: bool>(F);

impl<F: Fn(u64, u64, u64) -> u64 + Send + Sync, const COSTLY: bool> Lanewise
    for Function<F, COSTLY>
{
    fn one(&self, a: u64, b: u64, c: u64) -> u64 {
        self.0(a, b, c)
    }

    fn row(&self, results: &mut [u32], a: &[u32], b: &[u32], c: &[u32], gate: &[u32]) {
        let count = results.len();
        let (a, b, c, gate) = (&a[..count], &b[..count], &c[..count], &gate[..count]);
        // Not an iterator, which would make unoptimised builds several times slower.
        let mut lane = 0;
        while lane < count {
            if !COSTLY || gate[lane] != 0 {
                let result = self.0(a[lane] as u64, b[lane] as u64, c[lane] as u64) as u32;
                results[lane] = result & gate[lane] | results[lane] & !gate[lane];
            }
            lane += 1;
        }
    }
}

fn lanewise(operation: impl Fn(u64, u64, u64) -> u64 + Send + Sync + 'static) -> Kernel {
    Box::new(Function::<_, false>(operation))
}

fn costly(operation: impl Fn(u64, u64, u64) -> u64 + Send + Sync + 'static) -> Kernel {
    Box::new(Function::<_, true>(operation))
}

/// A kernel on one pair of operands.
pub fn apply(kernel: &Kernel, a: u64, b: u64) -> u64 {
    kernel.one(a, b, 0)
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

pub fn select() -> Kernel {
    lanewise(|condition, if_true, if_false| if condition != 0 { if_true } else { if_false })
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
        (C::FpToUi, Some(Real::Single | Real::Flushed), None) if to.kind == Kind::Int(32) => {
            lanewise(|a, _, _| (f32::from_bits(a as u32) as u32).into())
        }
        (C::FpToSi, Some(Real::Single | Real::Flushed), None) if to.kind == Kind::Int(32) => {
            lanewise(|a, _, _| (f32::from_bits(a as u32) as i32).cast_unsigned().into())
        }
        (C::SiToFp, None, Some(Real::Single | Real::Flushed)) if source == Kind::Int(32) => {
            lanewise(|a, _, _| (a as i32 as f32).to_bits().into())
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
