//! Integers of any width, held zero-extended.

use super::{Kernel, costly, lanewise};
use crate::bitcode::{BinaryOp, Predicate};
use crate::dxil::DxOp;
use crate::interp::Kind;

pub fn binary(op: BinaryOp, kind: Kind) -> Option<Kernel> {
    use BinaryOp as B;
    let (ones, width) = (kind.all_ones(), u64::from(kind.bits()));
    Some(match op {
        B::Shl if width == 32 => lanewise(|a, b, _| (a as u32).wrapping_shl(b as u32).into()),
        B::LShr if width == 32 => lanewise(|a, b, _| (a as u32).wrapping_shr(b as u32).into()),
        B::AShr if width == 32 => {
            lanewise(|a, b, _| (a as i32).wrapping_shr(b as u32).cast_unsigned().into())
        }
        B::Add => lanewise(move |a, b, _| a.wrapping_add(b) & ones),
        B::Sub => lanewise(move |a, b, _| a.wrapping_sub(b) & ones),
        B::Mul => lanewise(move |a, b, _| a.wrapping_mul(b) & ones),
        B::UDiv => costly(move |a, b, _| a.checked_div(b).unwrap_or(ones)),
        B::URem => costly(move |a, b, _| a.checked_rem(b).unwrap_or(ones)),
        B::SDiv => costly(move |a, b, _| {
            kind.signed(a).checked_div(kind.signed(b)).map_or(a, i64::cast_unsigned) & ones
        }),
        B::SRem => costly(move |a, b, _| {
            kind.signed(a).checked_rem(kind.signed(b)).map_or(0, i64::cast_unsigned) & ones
        }),
        B::Shl => lanewise(move |a, b, _| a << (b % width) & ones),
        B::LShr => lanewise(move |a, b, _| a >> (b % width)),
        B::AShr => lanewise(move |a, b, _| (kind.signed(a) >> (b % width)) as u64 & ones),
        B::And => lanewise(|a, b, _| a & b),
        B::Or => lanewise(|a, b, _| a | b),
        B::Xor => lanewise(|a, b, _| a ^ b),
        B::FAdd | B::FSub | B::FMul | B::FDiv | B::FRem => return None,
    })
}

pub fn compare(predicate: Predicate, kind: Kind) -> Option<Kernel> {
    use Predicate as P;
    // Flipping the sign bit puts signed numbers in unsigned order.
    let is_signed = matches!(predicate, P::Sgt | P::Sge | P::Slt | P::Sle);
    let flip = u64::from(is_signed) << (kind.bits() - 1);
    let word = move |bits: u64| bits as u32 ^ flip as u32;
    let is_narrow = kind.bits() <= 32;
    Some(match predicate {
        P::Ugt | P::Sgt if is_narrow => lanewise(move |a, b, _| (word(a) > word(b)) as u64),
        P::Ult | P::Slt if is_narrow => lanewise(move |a, b, _| (word(a) < word(b)) as u64),
        P::Eq => lanewise(|a, b, _| (a == b) as u64),
        P::Ne => lanewise(|a, b, _| (a != b) as u64),
        P::Ugt | P::Sgt => lanewise(move |a, b, _| (a ^ flip > b ^ flip) as u64),
        P::Uge | P::Sge => lanewise(move |a, b, _| (a ^ flip >= b ^ flip) as u64),
        P::Ult | P::Slt => lanewise(move |a, b, _| ((a ^ flip) < b ^ flip) as u64),
        P::Ule | P::Sle => lanewise(move |a, b, _| (a ^ flip <= b ^ flip) as u64),
        _ => return None,
    })
}

pub fn intrinsic(op: DxOp, kind: Kind, result: Kind) -> Option<Kernel> {
    use DxOp as D;
    let (ones, spare, not_found) = (kind.all_ones(), 64 - kind.bits(), result.all_ones());
    let from_top = move |a: u64| match a {
        0 => not_found,
        _ => (a << spare).leading_zeros().into(),
    };
    let byte = |word: u64, index: u64| (word >> (8 * index)) as u8;
    Some(match op {
        D::Bfrev => lanewise(move |a, _, _| a.reverse_bits() >> spare),
        D::Countbits => lanewise(|a, _, _| a.count_ones().into()),
        D::FirstbitLo => {
            lanewise(move |a, _, _| if a == 0 { not_found } else { a.trailing_zeros().into() })
        }
        D::FirstbitHi => lanewise(move |a, _, _| from_top(a)),
        D::FirstbitSHi => {
            lanewise(move |a, _, _| from_top(if kind.signed(a) < 0 { !a & ones } else { a }))
        }
        D::IMax => lanewise(move |a, b, _| if kind.signed(a) > kind.signed(b) { a } else { b }),
        D::IMin => lanewise(move |a, b, _| if kind.signed(a) < kind.signed(b) { a } else { b }),
        D::UMax => lanewise(|a, b, _| a.max(b)),
        D::UMin => lanewise(|a, b, _| a.min(b)),
        D::IMad | D::UMad => lanewise(move |a, b, c| a.wrapping_mul(b).wrapping_add(c) & ones),
        D::Msad => lanewise(move |reference, source, sum| {
            let counted = (0..4).filter(|&index| byte(reference, index) != 0);
            let distances = counted.map(|it| byte(reference, it).abs_diff(byte(source, it)));
            sum.wrapping_add(distances.map(u64::from).sum()) & ones
        }),
        D::Ubfe => lanewise(|width, offset, a| a >> (offset & 31) & ((1 << (width & 31)) - 1)),
        D::Ibfe => lanewise(move |width, offset, a| match width as u32 & 31 {
            0 => 0,
            width => {
                Kind::Int(width).signed((kind.signed(a) >> (offset & 31)) as u64) as u64 & ones
            }
        }),
        D::Dot4AddU8Packed => lanewise(move |sum, a, b| {
            let products = (0..4).map(|it| u64::from(byte(a, it)) * u64::from(byte(b, it)));
            sum.wrapping_add(products.sum()) & ones
        }),
        D::Dot4AddI8Packed => lanewise(move |sum, a, b| {
            let signed = |word, index| i64::from(byte(word, index).cast_signed());
            sum.wrapping_add_signed((0..4).map(|it| signed(a, it) * signed(b, it)).sum()) & ones
        }),
        D::MakeDouble => lanewise(|low, high, _| high << 32 | low),
        D::CheckAccessFullyMapped => lanewise(|status, _, _| (status != 0).into()),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::interp::math::apply;

    #[test]
    fn a_shift_counts_modulo_a_width_that_is_no_power_of_two() {
        let shift = |op, bits, a, b| apply(&binary(op, Kind::Int(bits)).unwrap(), a, b);
        assert_eq!(shift(BinaryOp::LShr, 33, 1 << 32, 1), 1 << 31);
        assert_eq!(shift(BinaryOp::AShr, 33, 1 << 32, 1), 3 << 31);
        assert_eq!(shift(BinaryOp::Shl, 32, 1, 33), 2);
    }
}
