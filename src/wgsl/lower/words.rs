//! Scalars of any width in memory that is declared as integers of one width.

use crate::ir::{Builder, Math, Scalar, Value};

/// How far up its word a narrower scalar at byte address `byte` sits.
pub fn shift_in_word(b: &mut Builder<'_>, word: Scalar, byte: Value) -> Value {
    let byte_in_word = b.math_with(Math::And, byte, (word.bytes() - 1).into());
    b.math_with(Math::Shl, byte_in_word, 3)
}

/// Reads a `scalar` from the words that `load` gives, counting from the one that holds `byte`.
///
/// `byte` is only looked at for a scalar that is narrower than a word.
pub fn read(
    b: &mut Builder<'_>,
    scalar: Scalar,
    word: Scalar,
    byte: impl FnOnce(&mut Builder<'_>) -> Value,
    mut load: impl FnMut(&mut Builder<'_>, u32) -> Value,
) -> Value {
    let mut bits = load(b, 0);
    if scalar.bits() > word.bits() {
        let high = load(b, 1);
        return b.join_words(scalar, [bits, high]);
    }
    if scalar.bits() < word.bits() {
        let byte = byte(b);
        let shift = shift_in_word(b, word, byte);
        let lowered = b.math(Math::LShr, &[bits, shift]);
        bits = b.convert(Math::UResize, scalar.as_bits(), lowered);
    }
    b.bitcast(scalar, bits)
}
