//! One lane of each arithmetic operation, on bits, with Direct3D's rules.

use half::f16;

use crate::ir::{Math, Scalar};

/// The number that a float's bits spell.
pub fn float_value(scalar: Scalar, bits: u64) -> f64 {
    match scalar {
        Scalar::F16 => f16::from_bits(bits as u16).to_f64(),
        Scalar::F64 => f64::from_bits(bits),
        _ => f32::from_bits(bits as u32).into(),
    }
}

/// Rounds to nearest even. Every NaN gets the same bits, so output does not depend on the host.
fn float_bits(scalar: Scalar, value: f64) -> u64 {
    match (scalar, value.is_nan()) {
        (Scalar::F16, true) => 0x7e00,
        (Scalar::F64, true) => 0x7ff8 << 48,
        (_, true) => 0x7fc0_0000,
        (Scalar::F16, _) => f16::from_f32(round_to_odd(value)).to_bits().into(),
        (Scalar::F64, _) => value.to_bits(),
        _ => (value as f32).to_bits().into(),
    }
}

/// Narrows so that rounding again, to a half, gives what rounding once would.
fn round_to_odd(value: f64) -> f32 {
    let nearest = value as f32;
    let toward_zero = nearest.to_bits() - u32::from(f64::from(nearest).abs() > value.abs());
    f32::from_bits(toward_zero | u32::from(f64::from(nearest) != value))
}

fn half_toward_zero(value: f32) -> u64 {
    let nearest = f16::from_f32(value);
    u64::from(nearest.to_bits()) - u64::from(nearest.to_f32().abs() > value.abs())
}

/// `from` is the type of the first operand and `to` that of the result. Spare operands are ignored.
pub fn evaluate(math: Math, from: Scalar, to: Scalar, args: [u64; 4]) -> u64 {
    use Math::*;
    let [a, b, c, d] = args;
    let [sa, sb] = [a, b].map(|bits| from.sign_extend(bits));
    let [x, y, z] = [a, b, c].map(|bits| float_value(from, bits));
    let float = |value: f64| float_bits(to, value);
    let width = from.bits();
    let count = b % u64::from(width);
    let sign = 1 << (width - 1);
    let leading = |bits: u64| bits.checked_ilog2().map_or(u64::MAX, u64::from);
    let from_top =
        |bits: u64| bits.checked_ilog2().map_or(u64::MAX, |bit| (width - 1 - bit).into());
    let unlike_sign = (sa ^ (sa >> 63)) as u64;
    let field_width = (a & 31).min(32 - (b & 31));
    let field_mask = ((1 << field_width) - 1) << (b & 31);
    let bytes = || (a as u32).to_le_bytes().into_iter().zip((b as u32).to_le_bytes());
    let bits = match math {
        IAdd => a.wrapping_add(b),
        ISub => a.wrapping_sub(b),
        IMul => a.wrapping_mul(b),
        INeg => a.wrapping_neg(),
        IAbs => sa.unsigned_abs(),
        And => a & b,
        Or => a | b,
        Xor => a ^ b,
        Not => !a,
        Shl => a << count,
        LShr => a >> count,
        AShr => (sa >> count) as u64,
        SDiv => sa.checked_div(sb).unwrap_or(sa) as u64,
        SRem => sa.checked_rem(sb).unwrap_or(0) as u64,
        UDiv | UDivNonzero => a.checked_div(b).unwrap_or(u64::MAX),
        URem | URemNonzero => a.checked_rem(b).unwrap_or(u64::MAX),
        SMin => sa.min(sb) as u64,
        SMax => sa.max(sb) as u64,
        UMin => a.min(b),
        UMax => a.max(b),
        UMulHigh => ((u128::from(a) * u128::from(b)) >> width) as u64,
        SMulHigh => ((i128::from(sa) * i128::from(sb)) >> width) as u64,

        IEq => (a == b).into(),
        INe => (a != b).into(),
        SLt => (sa < sb).into(),
        SLe => (sa <= sb).into(),
        SGt => (sa > sb).into(),
        SGe => (sa >= sb).into(),
        ULt => (a < b).into(),
        ULe => (a <= b).into(),
        UGt => (a > b).into(),
        UGe => (a >= b).into(),

        ReverseBits => a.reverse_bits() >> (64 - width),
        CountBits => a.count_ones().into(),
        FirstTrailingBit => leading(a & a.wrapping_neg()),
        UFirstLeadingBit => leading(a),
        SFirstLeadingBit => leading(unlike_sign),
        UFirstBitHigh => from_top(a),
        SFirstBitHigh => from_top(unlike_sign),
        Ubfe => (c & field_mask) >> (b & 31),
        Ibfe if field_width == 0 => 0,
        Ibfe => (((c >> (b & 31)) << (64 - field_width)) as i64 >> (64 - field_width)) as u64,
        Bfi => (c << (b & 31)) & field_mask | d & !field_mask,
        Msad => {
            let differences = bytes().filter(|&(p, _)| p != 0).map(|(p, q)| p.abs_diff(q));
            c.wrapping_add(differences.map(u64::from).sum())
        }
        Dot4U8 => bytes().map(|(p, q)| u64::from(p) * u64::from(q)).sum(),
        Dot4I8 => bytes().map(|(p, q)| i64::from(p as i8) * i64::from(q as i8)).sum::<i64>() as u64,

        // A double has over twice a float's digits, so rounding these twice does no harm.
        FAdd => float(x + y),
        FSub => float(x - y),
        FMul | Dot => float(x * y),
        FDiv => float(x / y),
        FRem => float(x % y),
        FNeg => a ^ sign,
        FAbs => a & !sign,
        Fma => float(x.mul_add(y, z)),
        FMin | MinOfNumbers if y.is_nan() || !x.is_nan() && x.total_cmp(&y).is_lt() => a,
        FMax | MaxOfNumbers if y.is_nan() || !x.is_nan() && x.total_cmp(&y).is_gt() => a,
        FMin | MinOfNumbers | FMax | MaxOfNumbers => b,
        Saturate | SaturateNumber => float(if x > 0.0 { x.min(1.0) } else { 0.0 }),
        Exp => float(x.exp()),
        Log => float(x.ln()),
        Pow => float((y * x.log2()).exp2()),
        Lerp => float(x + z * (y - x)),
        FMod => float((x / y).fract() * y),
        Smoothstep => {
            let ramp = float_value(to, evaluate(Saturate, to, to, [float((z - x) / (y - x)); 4]));
            float(ramp * ramp * (3.0 - 2.0 * ramp))
        }
        FClamp => evaluate(FMin, from, to, [evaluate(FMax, from, to, args), c, 0, 0]),
        SClamp => sa.max(sb).min(from.sign_extend(c)) as u64,
        UClamp => a.max(b).min(c),
        Fract if x.is_finite() => float(x - x.floor()).min(float(1.0) - 1),
        Fract => float(f64::NAN),
        Floor => float(x.floor()),
        Ceil => float(x.ceil()),
        Trunc => float(x.trunc()),
        Round => float(x.round_ties_even()),
        Sqrt => float(x.sqrt()),
        Rsqrt => float(x.sqrt().recip()),
        Exp2 => float(x.exp2()),
        Log2 => float(x.log2()),
        Sin => float(x.sin()),
        Cos => float(x.cos()),
        Tan => float(x.tan()),
        Asin => float(x.asin()),
        Acos => float(x.acos()),
        Atan => float(x.atan()),
        Sinh => float(x.sinh()),
        Cosh => float(x.cosh()),
        Tanh => float(x.tanh()),

        FEq => (x == y).into(),
        FLt => (x < y).into(),
        FLe => (x <= y).into(),
        FGt => (x > y).into(),
        FGe => (x >= y).into(),
        IsNan => x.is_nan().into(),
        IsInf => x.is_infinite().into(),
        IsFinite => x.is_finite().into(),
        IsNormal => match from {
            Scalar::F16 => f16::from_bits(a as u16).is_normal().into(),
            Scalar::F64 => x.is_normal().into(),
            _ => (x as f32).is_normal().into(),
        },

        All | Any | UResize | LowWord | Bitcast => a,
        SResize => sa as u64,
        HighWord => a >> 32,
        JoinWords => a | b << 32,
        UToF if to == Scalar::F32 => (a as f32).to_bits().into(),
        SToF if to == Scalar::F32 => (sa as f32).to_bits().into(),
        UToF => float(a as f64),
        SToF => float(sa as f64),
        FResize => float(x),
        FToU | FToUInRange => (x as u64).min(to.mask()),
        FToS | FToSInRange => {
            let highest = (to.mask() >> 1) as i64;
            (x as i64).clamp(!highest, highest) as u64
        }
        F32ToF16 => half_toward_zero(f32::from_bits(a as u32)),
        F16ToF32 => f16::from_bits(a as u16).to_f32().to_bits().into(),
    };
    bits & to.mask()
}
