//! One lane of arithmetic on held values.

use super::conversions;
use super::representation::PAIR;
use crate::ir::*;
use crate::wgsl::library::Library;

const HALF_BELOW_ONE: f32 = 1.0 - 1.0 / 2048.0;
/// Below this, `sin(x)` and its like round to the half `x`.
const NEARLY_LINEAR: f32 = 1.0 / 64.0;
const SMALLEST_NORMAL_HALF: f32 = 1.0 / 16384.0;

/// `from` is the type that the first operand holds, and `to` the type that the result is to hold.
pub fn build(b: &mut Builder<'_>, math: Math, from: Scalar, to: Scalar, args: &[Value]) -> Value {
    match from {
        _ if math.is_conversion() => conversions::build(b, math, from, to, args),
        Scalar::F16 => on_halves(b, math, args),
        Scalar::F64 => on_doubles(b, math, args),
        Scalar::U64 | Scalar::I64 => on_pairs(b, math, args),
        _ => on_shorts(b, math, args),
    }
}

pub fn round_to_half(b: &mut Builder<'_>, value: Value) -> Value {
    if b.module.has_wide_halves {
        return value;
    }
    b.call_library(Library::RoundToHalf, &[value])
}

pub fn extend_short(b: &mut Builder<'_>, value: Value) -> Value {
    let [width, offset] = [16, 0].map(|bits| b.u32(bits));
    b.math(Math::Ibfe, &[width, offset, value])
}

pub fn cut_to_short(b: &mut Builder<'_>, value: Value) -> Value {
    b.math_with(Math::And, value, 0xffff)
}

fn on_shorts(b: &mut Builder<'_>, math: Math, args: &[Value]) -> Value {
    use Math::*;
    let wide = args.iter().enumerate().map(|(position, &arg)| match (math, position) {
        (Shl | LShr | AShr, 1) => b.math_with(And, arg, 15),
        _ if math != INeg && math.want(position) == Want::Signed => extend_short(b, arg),
        _ => arg,
    });
    let wide: Args = wide.collect();
    let result = b.math(math, &wide);
    let stays_short = matches!(math, And | Or | Xor | LShr | UMin | UMax);
    if stays_short || !b.ty(result).is_integer() { result } else { cut_to_short(b, result) }
}

/// An `f32` has over twice a half's digits, so rounding to it first does no harm.
fn on_halves(b: &mut Builder<'_>, math: Math, args: &[Value]) -> Value {
    use Math::*;
    if math == IsNormal {
        let (size, smallest) = (b.math(FAbs, args), b.f32(SMALLEST_NORMAL_HALF));
        let tests = [b.math(IsFinite, args), b.math(FGe, &[size, smallest])];
        return b.math(And, &tests);
    }
    let result = b.math(math, args);
    match math {
        FNeg | FAbs | Floor | Ceil | Trunc | Round => result,
        FMin | FMax | Saturate | MinOfNumbers | MaxOfNumbers | SaturateNumber => result,
        Fract => {
            let (rounded, limit) = (round_to_half(b, result), b.f32(HALF_BELOW_ONE));
            let is_over = b.math(FGt, &[rounded, limit]);
            b.select(is_over, limit, rounded)
        }
        // Drivers compute these with an absolute error that is larger than the smallest halves.
        Sin | Tan | Asin | Atan | Sinh | Tanh => {
            let (size, limit) = (b.math(FAbs, args), b.f32(NEARLY_LINEAR));
            let (is_small, rounded) = (b.math(FLt, &[size, limit]), round_to_half(b, result));
            b.select(is_small, args[0], rounded)
        }
        _ if b.ty(result).is_float() => round_to_half(b, result),
        _ => result,
    }
}

fn on_pairs(b: &mut Builder<'_>, math: Math, args: &[Value]) -> Value {
    use Math::*;
    let less = if math.want(0) == Want::Signed { Library::I64Less } else { Library::U64Less };
    let name = match (math, args) {
        (IEq | INe, _) => {
            let words = b.math(math, args);
            return b.math(if math == IEq { All } else { Any }, &[words]);
        }
        (SLt | ULt, _) => less,
        (SGt | UGt, &[x, y]) => return b.call_library(less, &[y, x]),
        (SGe | UGe, &[x, y]) | (SLe | ULe, &[y, x]) => {
            let is_less = b.call_library(less, &[x, y]);
            return b.math(Not, &[is_less]);
        }
        (SMin | UMin, &[x, y]) | (SMax | UMax, &[y, x]) => {
            let is_less = b.call_library(less, args);
            return b.select(is_less, x, y);
        }
        (INeg, &[x]) => {
            let zero = b.zero(PAIR);
            return b.call_library(Library::U64Sub, &[zero, x]);
        }
        (Shl | LShr, &[x, count]) if b.const_bits(count) == Some(32) => {
            let zero = b.u32(0);
            let words = if math == Shl { [zero, b.lane(x, 0)] } else { [b.lane(x, 1), zero] };
            return b.compose(&words);
        }
        (IAdd, _) => Library::U64Add,
        (ISub, _) => Library::U64Sub,
        (IMul, _) => Library::U64Mul,
        (IAbs, _) => Library::I64Abs,
        (Shl, _) => Library::U64Shl,
        (LShr, _) => Library::U64Shr,
        (AShr, _) => Library::I64Shr,
        (SDiv, _) => Library::I64Div,
        (SRem, _) => Library::I64Rem,
        (UDiv | UDivNonzero, _) => Library::U64Div,
        (URem | URemNonzero, _) => Library::U64Rem,
        (And | Or | Xor | Not, _) => return b.math(math, args),
        _ => unreachable!("{math:?} takes no 64-bit integer"),
    };
    b.call_library(name, args)
}

pub fn exists_on_doubles(math: Math) -> bool {
    math.is_conversion() || double_helper(math).is_some()
}

fn on_doubles(b: &mut Builder<'_>, math: Math, args: &[Value]) -> Value {
    let Some(name) = double_helper(math) else { unreachable!("{math:?} takes no double") };
    match (math, args) {
        (Math::FGt | Math::FGe, &[x, y]) => b.call_library(name, &[y, x]),
        _ => b.call_library(name, args),
    }
}

fn double_helper(math: Math) -> Option<Library> {
    use Math::*;
    Some(match math {
        FAdd => Library::DoubleAdd,
        FSub => Library::DoubleSub,
        FMul => Library::DoubleMul,
        FDiv => Library::DoubleDiv,
        Fma => Library::DoubleFma,
        FNeg => Library::DoubleNegate,
        FAbs => Library::DoubleAbs,
        FMin | MinOfNumbers => Library::DoubleMin,
        FMax | MaxOfNumbers => Library::DoubleMax,
        Saturate | SaturateNumber => Library::DoubleSaturate,
        FEq => Library::DoubleEqual,
        FLt | FGt => Library::DoubleLess,
        FLe | FGe => Library::DoubleLessEqual,
        IsNan => Library::DoubleIsNan,
        IsInf => Library::DoubleIsInf,
        IsFinite => Library::DoubleIsFinite,
        IsNormal => Library::DoubleIsNormal,
        _ => return None,
    })
}
