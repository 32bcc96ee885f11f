//! Floats. Each is computed as a double and rounded to its type, which for `+ - * /` and the
//! square root is the same as rounding the exact result.

use half::f16;

use super::{Kernel, costly, lanewise};
use crate::bitcode::{BinaryOp, Predicate};
use crate::dxil::DxOp;

/// A kernel in which `$real` is a constant if it is the usual one, so that it runs on vectors of floats.
macro_rules! specialised {
    ($real:ident, |$a:pat_param, $b:pat_param, $c:pat_param| $body:expr) => {
        match $real {
            Real::Flushed => lanewise(move |$a, $b, $c| {
                let $real = Real::Flushed;
                $body
            }),
            _ => costly(move |$a, $b, $c| $body),
        }
    };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Real {
    Half,
    Single,
    /// 32 bits, with denormals read and written as zero.
    Flushed,
    Double,
}

impl Real {
    #[inline(always)]
    pub fn read(self, bits: u64) -> f64 {
        match self {
            Self::Flushed => f32::from_bits(flush(bits as u32)) as f64,
            Self::Single => f32::from_bits(bits as u32) as f64,
            Self::Half => f16::from_bits(bits as u16).to_f64(),
            Self::Double => f64::from_bits(bits),
        }
    }

    /// Every NaN becomes the same one, whatever the host's processor makes.
    #[inline(always)]
    pub fn write(self, value: f64) -> u64 {
        match self {
            Self::Flushed => flush(single(value)) as u64,
            Self::Single => single(value) as u64,
            Self::Half if value.is_nan() => 0x7e00,
            Self::Half => f16::from_f32(round_to_odd(value)).to_bits() as u64,
            Self::Double if value.is_nan() => 0x7ff8 << 48,
            Self::Double => value.to_bits(),
        }
    }

    #[inline(always)]
    pub fn round(self, value: f64) -> f64 {
        self.read(self.write(value))
    }

    fn sign(self) -> u64 {
        match self {
            Self::Half => 1 << 15,
            Self::Single | Self::Flushed => 1 << 31,
            Self::Double => 1 << 63,
        }
    }

    fn least_normal(self) -> f64 {
        match self {
            Self::Half => f16::MIN_POSITIVE.to_f64(),
            Self::Single | Self::Flushed => f32::MIN_POSITIVE.into(),
            Self::Double => f64::MIN_POSITIVE,
        }
    }

    fn map(self, operation: impl Fn(f64) -> f64 + Send + Sync + 'static) -> Kernel {
        let real = self;
        specialised!(real, |a, _, _| real.write(operation(real.read(a))))
    }

    fn zip(self, operation: impl Fn(f64, f64) -> f64 + Send + Sync + 'static) -> Kernel {
        let real = self;
        specialised!(real, |a, b, _| real.write(operation(real.read(a), real.read(b))))
    }

    fn test(self, holds: impl Fn(f64) -> bool + Send + Sync + 'static) -> Kernel {
        lanewise(move |a, _, _| holds(self.read(a)).into())
    }
}

#[inline(always)]
fn single(value: f64) -> u32 {
    let rounded = value as f32;
    if rounded.is_nan() { 0x7fc0_0000 } else { rounded.to_bits() }
}

#[inline(always)]
fn flush(bits: u32) -> u32 {
    if bits & 0x7f80_0000 == 0 { bits & 0x8000_0000 } else { bits }
}

/// The float that rounds to the same half as `value` does.
fn round_to_odd(value: f64) -> f32 {
    let nearest = value as f32;
    if f64::from(nearest) == value || !nearest.is_finite() {
        return nearest;
    }
    let toward_zero = nearest.to_bits() - u32::from(f64::from(nearest).abs() > value.abs());
    f32::from_bits(toward_zero | 1)
}

pub fn binary(op: BinaryOp, real: Real) -> Option<Kernel> {
    Some(match op {
        BinaryOp::FAdd => real.zip(|a, b| a + b),
        BinaryOp::FSub => real.zip(|a, b| a - b),
        BinaryOp::FMul => real.zip(|a, b| a * b),
        BinaryOp::FDiv => real.zip(|a, b| a / b),
        BinaryOp::FRem => real.zip(|a, b| a % b),
        _ => return None,
    })
}

pub fn compare(predicate: Predicate, real: Real) -> Option<Kernel> {
    // LLVM numbers them so that there is a bit each for equal, greater, less and unordered.
    let [equal, greater, less, unordered] = [1, 2, 4, 8].map(|bit| predicate as u64 & bit != 0);
    predicate.is_float().then(|| {
        specialised!(real, |a, b, _| {
            let (a, b) = (real.read(a), real.read(b));
            let is_ordered = (a == b) & equal | (a > b) & greater | (a < b) & less;
            u64::from(is_ordered | (a.is_nan() | b.is_nan()) & unordered)
        })
    })
}

pub fn intrinsic(op: DxOp, real: Real) -> Option<Kernel> {
    use DxOp as D;
    let smooth: fn(f64) -> f64 = match op {
        D::Cos => f64::cos,
        D::Sin => f64::sin,
        D::Tan => f64::tan,
        D::Acos => f64::acos,
        D::Asin => f64::asin,
        D::Atan => f64::atan,
        D::Hcos => f64::cosh,
        D::Hsin => f64::sinh,
        D::Htan => f64::tanh,
        D::Exp => f64::exp2,
        D::Log => f64::log2,
        D::Round_ne => f64::round_ties_even,
        D::Round_ni => f64::floor,
        D::Round_pi => f64::ceil,
        D::Round_z => f64::trunc,
        _ => return piecewise(op, real),
    };
    Some(costly(move |a, _, _| real.write(smooth(real.read(a)))))
}

fn piecewise(op: DxOp, real: Real) -> Option<Kernel> {
    use DxOp as D;
    Some(match op {
        D::FAbs => specialised!(real, |a, _, _| a & !real.sign()),
        D::Saturate => specialised!(real, |a, _, _| match real.read(a) {
            value if value >= 1.0 => real.write(1.0),
            value if value > 0.0 => a,
            _ => 0,
        }),
        D::Sqrt => real.map(f64::sqrt),
        D::Rsqrt => real.map(|a| 1.0 / a.sqrt()),
        D::Frc => {
            let below_one = real.read(real.write(1.0) - 1);
            real.map(move |a| if a - a.floor() > below_one { below_one } else { a - a.floor() })
        }
        D::IsNaN => real.test(f64::is_nan),
        D::IsInf => real.test(f64::is_infinite),
        D::IsFinite => real.test(f64::is_finite),
        D::IsNormal => real.test(move |a| a.is_finite() && a.abs() >= real.least_normal()),
        // Of the two zeros, the positive one is the greater.
        D::FMax => specialised!(real, |a, b, _| {
            let (x, y) = (real.read(a), real.read(b));
            real.write(real.read(if x == y {
                a & b
            } else if x > y || y.is_nan() {
                a
            } else {
                b
            }))
        }),
        D::FMin => specialised!(real, |a, b, _| {
            let (x, y) = (real.read(a), real.read(b));
            real.write(real.read(if x == y {
                a | b
            } else if x < y || y.is_nan() {
                a
            } else {
                b
            }))
        }),
        D::FMad => specialised!(real, |a, b, c| {
            real.write(real.round(real.read(a) * real.read(b)) + real.read(c))
        }),
        D::Fma => {
            lanewise(move |a, b, c| real.write(real.read(a).mul_add(real.read(b), real.read(c))))
        }
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_double_is_rounded_to_a_half_only_once() {
        let tie = 1.0 + 2f64.powi(-11);
        assert_eq!(Real::Half.write(tie), 0x3c00);
        assert_eq!(Real::Half.write(tie + 2f64.powi(-40)), 0x3c01);
    }
}
