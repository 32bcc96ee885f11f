//! Integers of 65 to 128 bits, as a low and a high half.
//!
//! HLSL has none, but LLVM turns a 64-bit summing loop into `trunc(zext(a) * zext(b) >> 1)`.

use super::operands::Extend;
use super::{Lifted, Lifter, Outcome, Refusal};
use crate::bitcode::{BinaryOp, CastOp, InstKind, Operand, Type, TypeId};
use crate::finding::Code;
use crate::ir::{Math, Scalar, Value};

const HALF: u64 = 64;

pub fn too_wide() -> Refusal {
    let message = "of integers over 64 bits, only products and right shifts are translated";
    Refusal::New(Code::NotImplemented, message.to_owned())
}

impl Lifter<'_> {
    /// How many bits the high half has, if the type has one.
    pub(super) fn high_bits(&self, ty: TypeId) -> Option<u64> {
        let Type::Int(bits @ 65..) = self.source[ty] else { return None };
        Some(u64::from(bits) - HALF)
    }

    /// An instruction whose result has a high half of `high_bits`.
    pub(super) fn wide(&mut self, kind: &InstKind, high_bits: u64) -> Outcome {
        let halves = match *kind {
            InstKind::Cast { op: CastOp::ZExt, value } => self.halves(value)?,
            InstKind::Binary { op: BinaryOp::Mul, lhs, rhs, .. } => {
                let ([a, a_high], [b, b_high]) = (self.halves(lhs)?, self.halves(rhs)?);
                let mut high = self.carry_of_product(a, b);
                for factors in [[a, b_high], [a_high, b]] {
                    let product = self.b.math(Math::IMul, &factors);
                    high = self.b.math(Math::IAdd, &[high, product]);
                }
                let high = self.b.math_with(Math::And, high, u64::MAX >> (HALF - high_bits));
                [self.b.math(Math::IMul, &[a, b]), high]
            }
            InstKind::Binary { op: BinaryOp::LShr, lhs, rhs, .. } => {
                let count = self.source.const_int(rhs).filter(|count| (1..HALF).contains(count));
                let (count, [low, high]) = (count.ok_or_else(too_wide)?, self.halves(lhs)?);
                let lowered = self.b.math_with(Math::LShr, low, count);
                let borrowed = self.b.math_with(Math::Shl, high, HALF - count);
                let low = self.b.math(Math::Or, &[lowered, borrowed]);
                [low, self.b.math_with(Math::LShr, high, count)]
            }
            _ => return Err(too_wide()),
        };
        Ok(Lifted::Parts(halves.into()))
    }

    pub(super) fn truncate_wide(&mut self, value: Operand, ty: TypeId) -> Outcome {
        let ([low, _], to) = (self.halves(value)?, self.scalar(ty)?);
        if to == Scalar::Bool {
            return Err(too_wide());
        }
        let narrow = self.b.convert(Math::UResize, to, low);
        self.assemble(ty, &[narrow])
    }

    /// Any integer, extended with zeros.
    fn halves(&mut self, operand: Operand) -> Outcome<[Value; 2]> {
        let zero = self.b.constant(Scalar::U64, 0);
        if let Some(bits) = self.source.const_int(operand) {
            return Ok([self.b.constant(Scalar::U64, bits), zero]);
        }
        let is_wide = self.high_bits(self.type_of(operand)).is_some();
        let lanes = if is_wide {
            self.lanes(operand)?
        } else {
            self.extended_lanes(operand, Extend::Zero)?
        };
        match lanes[..] {
            [low, high] if is_wide => Ok([low, high]),
            [low] => Ok([self.b.convert(Math::UResize, Scalar::U64, low), zero]),
            _ => Err(too_wide()),
        }
    }

    /// The high half of a product, from the products of 32-bit words.
    fn carry_of_product(&mut self, x: Value, y: Value) -> Value {
        let b = &mut self.b;
        let [[x0, x1], [y0, y1]] = [x, y].map(|it| {
            [b.math_with(Math::And, it, u32::MAX.into()), b.math_with(Math::LShr, it, 32)]
        });
        let [lowest, first, second, highest] =
            [[x0, y0], [x1, y0], [x0, y1], [x1, y1]].map(|pair| b.math(Math::IMul, &pair));
        let carry = b.math_with(Math::LShr, lowest, 32);
        let first = b.math(Math::IAdd, &[first, carry]);
        let kept = b.math_with(Math::And, first, u32::MAX.into());
        let second = b.math(Math::IAdd, &[second, kept]);
        [first, second].into_iter().fold(highest, |sum, middle| {
            let carry = b.math_with(Math::LShr, middle, 32);
            b.math(Math::IAdd, &[sum, carry])
        })
    }
}
