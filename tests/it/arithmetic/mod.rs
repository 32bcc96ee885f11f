//! Holds guarded and emulated arithmetic to Rust's own, on edge values and seeded random ones.
//!
//! Each list of results follows the order of its shader in `fixtures/arithmetic`.

mod operands;
mod shader;

use half::f16;

use shader::{Expected, check};

fn order<T: PartialOrd>(a: T, b: T) -> Expected {
    flags([a < b, a <= b, a > b, a >= b, a == b, a != b])
}

fn flags<const N: usize>(flags: [bool; N]) -> Expected {
    Expected::Bits(flags.iter().rev().fold(0, |bits, &flag| bits << 1 | u64::from(flag)))
}

/// Direct3D leaves the sign of a zero open in `min`, `max` and `saturate`.
fn unless_zero<T: Copy + Into<f64> + Into<Expected>>(value: T) -> Expected {
    if Into::<f64>::into(value) == 0.0 { Expected::Zero(size_of::<T>()) } else { value.into() }
}

/// Rust's `min` and `max` may give NaN for a signalling NaN, where Direct3D's do not.
fn extremes<T: Copy + PartialOrd + Into<f64> + Into<Expected>>(
    a: T,
    b: T,
    one: T,
    zero: T,
) -> [Expected; 3] {
    let is_nan = |x: T| Into::<f64>::into(x).is_nan();
    let min = if a < b || is_nan(b) { a } else { b };
    let max = if a > b || is_nan(b) { a } else { b };
    let saturated = if a > one {
        one
    } else if a > zero {
        a
    } else {
        zero
    };
    [min, max, saturated].map(unless_zero)
}

/// By search, since `f16::from_f64` may round twice.
fn nearest_half(x: f64) -> f16 {
    let guess = f16::from_f64(x.abs()).to_bits();
    if x.is_nan() || x.abs() >= 65520.0 {
        return f16::from_f64(x * 2.0);
    }
    let nearby = (guess.saturating_sub(1)..=(guess + 1).min(0x7bff)).map(f16::from_bits);
    let best = nearby.min_by_key(|h| ((h.to_f64() - x.abs()).abs().to_bits(), h.to_bits() & 1));
    best.expect("a neighbour").copysign(f16::from_f64(x))
}

macro_rules! integer_test {
    ($name:ident, $shader:literal, $unsigned:ty, $signed:ty) => {
        #[test]
        fn $name() {
            let operands = operands::integers(<$unsigned>::BITS);
            check($shader, &["native", "browser"], &operands, |[a, b, _]| {
                let (a, b) = (a as $unsigned, b as $unsigned);
                let (x, y) = (a as $signed, b as $signed);
                let unsigned = |value: $unsigned| Expected::Bits(value.into());
                let signed = |value: $signed| unsigned(value as $unsigned);
                vec![
                    unsigned(a.wrapping_add(b)),
                    unsigned(a.wrapping_sub(b)),
                    unsigned(a.wrapping_mul(b)),
                    unsigned(a.checked_div(b).unwrap_or(!0)),
                    unsigned(a.checked_rem(b).unwrap_or(!0)),
                    x.checked_div(y).map_or(Expected::Undefined, signed),
                    x.checked_rem(y).map_or(Expected::Undefined, signed),
                    unsigned(a.wrapping_shl(b as u32)),
                    unsigned(a.wrapping_shr(b as u32)),
                    signed(x.wrapping_shr(b as u32)),
                    unsigned(!a & b),
                    unsigned(a.min(b)),
                    unsigned(a.max(b)),
                    signed(x.min(y)),
                    signed(x.max(y)),
                    signed(x.wrapping_abs()),
                    order(a, b),
                    order(x, y),
                    Expected::Bits(i64::from(x) as u64),
                    (a as f32).into(),
                    (x as f32).into(),
                    (a as f64).into(),
                    (x as f64).into(),
                ]
            });
        }
    };
}

integer_test!(shorts_match_rust, "int16", u16, i16);
integer_test!(words_match_rust, "int32", u32, i32);
integer_test!(longs_match_rust, "int64", u64, i64);

#[test]
fn emulated_halves_match_rust() {
    check("half", &["browser"], &operands::floats(16, 10), |[bits, b, _]| {
        let (a, b) = (f16::from_bits(bits as u16), f16::from_bits(b as u16));
        let [min, max, saturated] = extremes(a, b, f16::ONE, f16::ZERO);
        let x = a.to_f64();
        vec![
            (a + b).into(),
            (a - b).into(),
            (a * b).into(),
            (a / b).into(),
            min,
            max,
            saturated,
            nearest_half(x.abs()).into(),
            nearest_half(x.floor()).into(),
            order(a, b),
            a.to_f32().into(),
            x.into(),
            Expected::Bits((x as u16).into()),
            Expected::Bits((x as i16 as u16).into()),
            Expected::Bits((x as i32 as u32).into()),
            nearest_half((bits as u16).into()).into(),
            nearest_half((bits as i16).into()).into(),
        ]
    });
}

#[test]
fn guarded_floats_match_rust() {
    check("float", &["browser"], &operands::floats(32, 23), |[bits, b, _]| {
        let (a, b) = (f32::from_bits(bits as u32), f32::from_bits(b as u32));
        let may_flush = a.is_subnormal() || b.is_subnormal();
        let [min, max, saturated] =
            if may_flush { [Expected::Undefined; 3] } else { extremes(a, b, 1.0, 0.0) };
        let nearest = f16::from_f32(a);
        let toward_zero = nearest.to_bits() - u16::from(nearest.to_f32().abs() > a.abs());
        vec![
            min,
            max,
            saturated,
            flags([a.is_nan(), a.is_infinite(), a.is_finite()]),
            Expected::Bits((a as u32).into()),
            Expected::Bits((a as i32 as u32).into()),
            Expected::Bits(a as u64),
            Expected::Bits(a as i64 as u64),
            f16::from_bits(toward_zero).into(),
            f16::from_bits(bits as u16).to_f32().into(),
            nearest.into(),
            f64::from(a).into(),
        ]
    });
}

#[test]
fn emulated_doubles_match_rust() {
    check("double", &["browser"], &operands::floats(64, 52), |operands| {
        let [a, b, c] = operands.map(f64::from_bits);
        let [min, max, saturated] = extremes(a, b, 1.0, 0.0);
        vec![
            (a + b).into(),
            (a - b).into(),
            (a * b).into(),
            (a / b).into(),
            a.mul_add(b, c).into(),
            a.mul_add(b, -(a * b)).into(),
            min,
            max,
            saturated,
            a.abs().into(),
            order(a, b),
            (a as f32).into(),
            nearest_half(a).into(),
            Expected::Bits((a as u16).into()),
            Expected::Bits((a as u32).into()),
            Expected::Bits((a as i32 as u32).into()),
            Expected::Bits(a as u64),
            Expected::Bits(a as i64 as u64),
        ]
    });
}
