//! Addresses, taken apart into a constant and multiples of values.

use smallvec::SmallVec;

use crate::ir::{Builder, Function, Math, Op, Value};
use crate::opt::ranges::Ranges;

const MAX_DEPTH: u32 = 6;

/// A constant plus multiples of values.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Linear {
    pub constant: u32,
    pub terms: SmallVec<[(Value, u32); 2]>,
}

impl Linear {
    /// Adds `value` times `scale`, taking apart sums, products and shifts.
    pub fn plus(mut self, function: &Function, value: Value, scale: u32) -> Self {
        self.add(function, value, scale, (MAX_DEPTH, 0));
        self
    }

    /// As [`Self::plus`], but whatever counts whole steps stays as the shader computes it.
    pub fn in_steps_of(function: &Function, value: Value, step: u32) -> Self {
        let mut sum = Self::default();
        sum.add(function, value, 1, (MAX_DEPTH, step));
        sum
    }

    fn add(&mut self, function: &Function, value: Value, scale: u32, (depth, step): (u32, u32)) {
        let inner = (depth.saturating_sub(1), step);
        let inst = &function[value];
        let operand = function.const_bits(inst.arg(1)).map(|bits| bits as u32);
        match (inst.op, operand) {
            (Op::Const(bits), _) => {
                self.constant = self.constant.wrapping_add((bits as u32).wrapping_mul(scale))
            }
            _ if depth == 0 || scale.is_multiple_of(step) => self.terms.push((value, scale)),
            (Op::Math(Math::IAdd), _) => {
                inst.args.iter().for_each(|&arg| self.add(function, arg, scale, inner))
            }
            (Op::Math(Math::IMul), Some(factor))
                if let Some(scale) = scale.checked_mul(factor).filter(|&s| s > 0) =>
            {
                self.add(function, inst.arg(0), scale, inner);
            }
            (Op::Math(Math::Shl), Some(count))
                if let Some(scale) = scale.checked_mul(1 << (count & 31)) =>
            {
                self.add(function, inst.arg(0), scale, inner);
            }
            // LLVM turns an addition into an `or` where no bit can carry.
            (Op::Math(Math::Or), Some(bits))
                if is_multiple_above(function, inst.arg(0), bits, depth - 1) =>
            {
                inst.args.iter().for_each(|&arg| self.add(function, arg, scale, inner));
            }
            _ => self.terms.push((value, scale)),
        }
    }

    pub fn build(&self, b: &mut Builder<'_>) -> Value {
        let mut sum = None;
        for &(value, scale) in &self.terms {
            let term =
                if scale == 1 { value } else { b.math_with(Math::IMul, value, scale.into()) };
            sum = Some(sum.map_or(term, |sum| b.math(Math::IAdd, &[sum, term])));
        }
        match (sum, self.constant) {
            (None, constant) => b.u32(constant),
            (Some(sum), 0) => sum,
            (Some(sum), constant) => b.math_with(Math::IAdd, sum, constant.into()),
        }
    }

    /// The quotient, where every part is a multiple of `divisor`.
    pub fn divided(&self, divisor: u32) -> Option<Self> {
        let divide = |part: u32| part.is_multiple_of(divisor).then_some(part / divisor);
        let terms = self.terms.iter().map(|&(value, scale)| Some((value, divide(scale)?)));
        Some(Self { constant: divide(self.constant)?, terms: terms.collect::<Option<_>>()? })
    }

    pub fn is_below(&self, function: &Function, ranges: &Ranges, limit: u32) -> bool {
        self.most(|value| ranges.most(function, value)) < limit.into()
    }

    /// The most that the sum comes to before it wraps; see [`Ranges::reach`].
    pub fn reach(&self, function: &Function, ranges: &Ranges) -> u64 {
        self.most(|value| ranges.reach(function, value))
    }

    fn most(&self, bound_of: impl Fn(Value) -> u64) -> u64 {
        let terms = self.terms.iter().map(|&(value, scale)| bound_of(value) * u64::from(scale));
        terms.fold(u64::from(self.constant), u64::saturating_add)
    }
}

/// Whether `value` is a multiple of a power of two that is greater than `bits`.
fn is_multiple_above(function: &Function, value: Value, bits: u32, depth: u32) -> bool {
    let mut parts = Linear::default();
    parts.add(function, value, 1, (depth, 0));
    let all = parts.terms.iter().fold(parts.constant, |all, term| all | term.1);
    all.trailing_zeros() >= u32::BITS - bits.leading_zeros()
}
