//! Operations that mix the components of their operands, or have several results.

use super::{Number, Real};
use crate::bitcode::{BinaryOp, CastOp, InstKind};
use crate::dxil::DxOp;
use crate::interp::Kind;

/// For one lane: from all the components of the operands, in a row, to those of the result.
/// Both slices are padded to at least [`Compound::LEAST_LENGTH`].
pub struct Compound(pub Box<Operation>);

type Operation = dyn Fn(&[u64], &mut [u64]) + Send + Sync;

impl Compound {
    pub const LEAST_LENGTH: usize = 8;
}

fn boxed(operation: impl Fn(&[u64], &mut [u64]) + Send + Sync + 'static) -> Compound {
    Compound(Box::new(operation))
}

fn pair(operation: impl Fn(u32, u32) -> [u32; 2] + Send + Sync + 'static) -> Compound {
    boxed(move |from, to| {
        to[..2].copy_from_slice(&operation(from[0] as u32, from[1] as u32).map(u64::from));
    })
}

/// `operand` is the type of the last operand, and `count` the components of all together.
pub fn compound(op: DxOp, operand: Number, result: Kind, count: usize) -> Option<Compound> {
    use DxOp as D;
    let high_and_low = |product: u64| [(product >> 32) as u32, product as u32];
    let with_flag = |(value, flag): (u32, bool)| [value, flag.into()];
    Some(match op {
        D::IMul => pair(move |a, b| high_and_low((a as i32 as i64 * b as i32 as i64) as u64)),
        D::UMul => pair(move |a, b| high_and_low(u64::from(a) * u64::from(b))),
        D::UDiv => pair(|a, b| [a.checked_div(b), a.checked_rem(b)].map(|it| it.unwrap_or(!0))),
        D::UAddc => pair(move |a, b| with_flag(a.overflowing_add(b))),
        D::USubb => pair(move |a, b| with_flag(a.overflowing_sub(b))),
        D::SplitDouble => repack(Kind::Double, Kind::Int(32)),
        D::Bfi => boxed(|from, to| {
            let field = (((1 << (from[0] & 31)) - 1) << (from[1] & 31)) & u64::from(u32::MAX);
            to[0] = from[2] << (from[1] & 31) & field | from[3] & !field;
        }),
        D::Dot2AddHalf => {
            let (half, float) = (operand.real()?, Number { kind: result, ..operand }.real()?);
            boxed(move |from, to| {
                to[0] = float.write(float.read(from[0]) + dot(&from[1..5], half, float));
            })
        }
        D::VectorReduceAnd => boxed(move |from, to| {
            to[0] = from[..count].iter().fold(result.all_ones(), |all, it| all & it);
        }),
        D::VectorReduceOr => {
            boxed(move |from, to| to[0] = from[..count].iter().fold(0, |any, it| any | it))
        }
        D::Unpack4x8 => boxed(move |from, to| {
            for (value, byte) in to.iter_mut().zip((from[1] as u32).to_le_bytes()) {
                let wide = if from[0] == 0 { byte.into() } else { byte.cast_signed() as u64 };
                *value = wide & result.all_ones();
            }
        }),
        D::Pack4x8 => boxed(move |from, to| {
            let (low, high) = match from[0] {
                1 => (0, 255),
                2 => (-128, 127),
                _ => (i64::MIN, i64::MAX),
            };
            let byte = |index: usize| operand.kind.signed(from[index]).clamp(low, high) as u8;
            to[0] = u32::from_le_bytes([1, 2, 3, 4].map(byte)).into();
        }),
        _ => return None,
    })
}

/// Of the two halves of `operands`, rounding at each step.
fn dot(operands: &[u64], given: Real, sum: Real) -> f64 {
    let (left, right) = operands.split_at(operands.len() / 2);
    let products = left.iter().zip(right).map(|(&a, &b)| sum.round(given.read(a) * given.read(b)));
    products.reduce(|total, product| sum.round(total + product)).unwrap_or(0.0)
}

/// What LLVM makes of a 64-bit summing loop: integers of up to 128 `bits`, in two halves.
pub fn wide(instruction: &InstKind, bits: u32, result: Kind) -> Option<Compound> {
    let operation: fn(u128, u128) -> u128 = match instruction {
        InstKind::Cast { op: CastOp::ZExt | CastOp::Trunc, .. } => |a, _| a,
        InstKind::Binary { op: BinaryOp::Mul, .. } => u128::wrapping_mul,
        InstKind::Binary { op: BinaryOp::LShr, .. } => |a, b| a >> (b % 128),
        _ => return None,
    };
    Some(boxed(move |from, to| {
        let half = |at: usize| u128::from(from.get(at).copied().unwrap_or(0));
        let whole = operation(half(1) << 64 | half(0), half(3) << 64 | half(2));
        let whole = whole & u128::MAX >> (128 - bits);
        to[..2].copy_from_slice(&[whole as u64 & result.all_ones(), (whole >> 64) as u64]);
    }))
}

/// The same bits in components of another width, the lowest first.
pub fn repack(source: Kind, result: Kind) -> Compound {
    let (given, wanted) = (source.bits() as usize, result.bits() as usize);
    boxed(move |from, to| {
        for (index, value) in to.iter_mut().enumerate() {
            let bit = |at: usize| from.get(at / given).map_or(0, |word| word >> (at % given) & 1);
            *value = (0..wanted).fold(0, |bits, it| bits | bit(index * wanted + it) << it);
        }
    })
}
