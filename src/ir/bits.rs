//! Which bits of an integer may be set.

use super::{Function, Math, Op, Scalar, Value};

impl Function {
    /// Judges by the value's own instruction, and by `depth` more levels of its operands.
    pub fn possible_bits(&self, value: Value, depth: u32) -> u64 {
        let mask_of = |value: Value| self[value].ty.scalar().map_or(u64::MAX, Scalar::mask);
        let (inst, all) = (&self[value], mask_of(value));
        let of = |at| match depth.checked_sub(1) {
            Some(depth) => self.possible_bits(inst.arg(at), depth),
            None => self.splat_bits(inst.arg(at)).unwrap_or_else(|| mask_of(inst.arg(at))),
        };
        let math = match inst.op {
            Op::Math(math) => math,
            Op::Select => return all & (of(1) | of(2)),
            _ => return self.splat_bits(value).unwrap_or(all),
        };
        let up_to = |most: u64| u64::MAX.checked_shr(most.leading_zeros()).unwrap_or(0);
        let from = |zeros: u32| u64::MAX.checked_shl(zeros).unwrap_or(0);
        let constant = || self.splat_bits(inst.arg(1));
        let count = || constant().filter(|&count| count < all.count_ones().into());
        all & match math {
            Math::And => of(0) & of(1),
            Math::Or | Math::Xor => of(0) | of(1),
            Math::Shl if let Some(count) = count() => of(0) << count,
            Math::LShr if let Some(count) = count() => of(0) >> count,
            Math::URem if let Some(divisor @ 1..) = constant() => up_to(divisor - 1),
            Math::UMin => up_to(of(0).min(of(1))),
            Math::UResize => of(0),
            Math::F32ToF16 => 0xffff,
            Math::IAdd => {
                let (left, right) = (of(0), of(1));
                up_to(left.saturating_add(right)) & from((left | right).trailing_zeros())
            }
            Math::IMul => {
                let (left, right) = (of(0), of(1));
                let zeros = left.trailing_zeros() + right.trailing_zeros();
                up_to(left.saturating_mul(right)) & from(zeros)
            }
            _ => all,
        }
    }
}
