//! Moves values between lanes. Only 32-bit numbers travel, which every device can do.

use crate::ir::*;

/// Calls `built_in`, which hands on `value` unchanged. `lane` may be absent.
pub fn exchange(
    b: &mut Builder<'_>,
    built_in: BuiltIn,
    value: Value,
    lane: Value,
) -> Option<Value> {
    let send = |b: &mut Builder<'_>, word: Value| b.built_in(built_in, b.ty(word), &[word, lane]);
    let scalar = b.ty(value).scalar()?;
    if scalar.bits() == 32 {
        return Some(send(b, value));
    }
    let received: Args = words_of(b, value)?.into_iter().map(|word| send(b, word)).collect();
    from_words(b, scalar, &received)
}

/// The bits of a scalar, in one or two `u32`.
pub fn words_of(b: &mut Builder<'_>, value: Value) -> Option<Args> {
    let Type::Scalar(scalar) = b.ty(value) else { return None };
    let bits = match scalar.bits() {
        64 => return Some(Args::from_slice(&b.split_words(value))),
        1 => value,
        _ => b.bitcast(scalar.as_bits(), value),
    };
    Some(Args::from_slice(&[b.convert(Math::UResize, Scalar::U32, bits)]))
}

pub fn from_words(b: &mut Builder<'_>, scalar: Scalar, words: &[Value]) -> Option<Value> {
    Some(match *words {
        [low, high] => b.join_words(scalar, [low, high]),
        [word] if scalar == Scalar::Bool => b.math_with(Math::INe, word, 0),
        [word] => {
            let bits = b.convert(Math::UResize, scalar.as_bits(), word);
            b.bitcast(scalar, bits)
        }
        _ => return None,
    })
}
