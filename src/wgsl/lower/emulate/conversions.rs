//! One lane of a conversion between held values.

use super::operations::{cut_to_short, extend_short, round_to_half};
use crate::ir::{Builder, Math, Scalar, Value};
use crate::wgsl::library::Library;
use crate::wgsl::lower::guards::clamp_to_16_bits;

pub fn build(b: &mut Builder<'_>, math: Math, from: Scalar, to: Scalar, args: &[Value]) -> Value {
    use Math::*;
    let x = args[0];
    match math {
        LowWord => b.lane(x, 0),
        HighWord => b.lane(x, 1),
        JoinWords => b.compose(args),
        UResize | SResize => resize(b, x, from, to, math == SResize),
        UToF | SToF => to_float(b, x, from, to, math == SToF),
        FToU | FToUInRange => to_integer(b, x, from, to.with_sign(false)),
        FToS | FToSInRange => to_integer(b, x, from, to.with_sign(true)),
        FResize => match (from, to) {
            (Scalar::F64, Scalar::F16) => b.call_library(Library::DoubleToHalf, &[x]),
            (Scalar::F64, _) => b.call_library(Library::DoubleToF32, &[x]),
            (_, Scalar::F64) => b.call_library(Library::F32ToDouble, &[x]),
            (_, Scalar::F16) => round_to_half(b, x),
            _ => x,
        },
        Bitcast if from == Scalar::F16 => b.convert(F32ToF16, Scalar::U32, x),
        Bitcast if to == Scalar::F16 => b.convert(F16ToF32, Scalar::F32, x),
        _ => x,
    }
}

fn resize(b: &mut Builder<'_>, x: Value, from: Scalar, to: Scalar, is_signed: bool) -> Value {
    let word = match from.bits() {
        bits if bits == to.bits() => return x,
        64 => b.lane(x, 0),
        16 if is_signed => extend_short(b, x),
        _ => b.convert(Math::UResize, Scalar::U32, x),
    };
    match to.bits() {
        64 => {
            let high = if is_signed { b.math_with(Math::AShr, word, 31) } else { b.u32(0) };
            b.compose(&[word, high])
        }
        16 => cut_to_short(b, word),
        _ => word,
    }
}

fn to_float(b: &mut Builder<'_>, x: Value, from: Scalar, to: Scalar, is_signed: bool) -> Value {
    if to == Scalar::F64 {
        let wide = resize(b, x, from, Scalar::U64, is_signed);
        return b.call_library(
            if is_signed { Library::I64ToDouble } else { Library::U64ToDouble },
            &[wide],
        );
    }
    let single = if from.bits() == 64 {
        b.call_library(if is_signed { Library::I64ToF32 } else { Library::U64ToF32 }, &[x])
    } else {
        let word = resize(b, x, from, Scalar::U32, is_signed);
        b.convert(if is_signed { Math::SToF } else { Math::UToF }, Scalar::F32, word)
    };
    // An integer that an `f32` would round is far beyond a half's range.
    if to == Scalar::F16 { round_to_half(b, single) } else { single }
}

fn to_integer(b: &mut Builder<'_>, x: Value, from: Scalar, to: Scalar) -> Value {
    let by_sign = |signed, unsigned| if to.is_signed() { signed } else { unsigned };
    match (from, to.bits()) {
        (_, 16) => {
            let wide = to_integer(b, x, from, Scalar::U32.with_sign(to.is_signed()));
            let clamped = clamp_to_16_bits(b, wide, to.is_signed());
            cut_to_short(b, clamped)
        }
        (Scalar::F64, 64) => {
            b.call_library(by_sign(Library::DoubleToI64, Library::DoubleToU64), &[x])
        }
        (Scalar::F64, _) => {
            b.call_library(by_sign(Library::DoubleToI32, Library::DoubleToU32), &[x])
        }
        (_, 64) => b.call_library(by_sign(Library::F32ToI64, Library::F32ToU64), &[x]),
        _ => b.convert(if to.is_signed() { Math::FToS } else { Math::FToU }, to, x),
    }
}
