//! Numbers as LLVM's YAML reader takes them, which is as C does.

use crate::run::DataFormat;
use crate::run::buffer::Notation;

fn sign_and_rest(text: &str) -> (bool, &str) {
    match text.strip_prefix('-') {
        Some(rest) => (true, rest),
        None => (false, text.strip_prefix('+').unwrap_or(text)),
    }
}

pub fn integer(text: &str) -> Option<i128> {
    let (is_negative, text) = sign_and_rest(text);
    let (radix, digits) = match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &text[2..]),
        [b'0', b'b' | b'B', ..] => (2, &text[2..]),
        [b'0', b'o', ..] => (8, &text[2..]),
        [b'0', ..] => (8, text),
        _ => (10, text),
    };
    let magnitude = u64::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'))?;
    Some(if is_negative { -i128::from(magnitude) } else { magnitude.into() })
}

pub fn double(text: &str) -> Option<f64> {
    text.parse().ok().or_else(|| hex_float(text))
}

/// Such as `-0x1.8p-3`. Digits past the 60th bit are dropped.
fn hex_float(text: &str) -> Option<f64> {
    let text = text.to_ascii_lowercase();
    let (is_negative, text) = sign_and_rest(&text);
    let text = text.strip_prefix("0x")?;
    let (digits, exponent) = text.split_once('p').unwrap_or((text, "0"));
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    if whole.is_empty() && fraction.is_empty() {
        return None;
    }
    let mut exponent = i64::from(exponent.parse::<i32>().ok()?) - 4 * fraction.len() as i64;
    let mut mantissa = 0u64;
    for digit in whole.chars().chain(fraction.chars()) {
        let digit = u64::from(digit.to_digit(16)?);
        if mantissa >> 60 == 0 {
            mantissa = mantissa << 4 | digit;
        } else {
            exponent += 4;
        }
    }
    // In two steps, since a power of two that is small enough for a denormal is itself zero.
    let exponent = exponent.clamp(-2000, 2000);
    let power = |exponent: i64| f64::from_bits((exponent + 1023).cast_unsigned() << 52);
    let magnitude = mantissa as f64 * power(exponent / 2) * power(exponent - exponent / 2);
    Some(if is_negative { -magnitude } else { magnitude })
}

/// The bits of one number of a buffer. Halves are written as their bits.
pub fn bits(text: &str, format: DataFormat) -> Option<u64> {
    let count = 1i128 << format.bits();
    let range = match (format.notation, format.bytes) {
        (Notation::Float, 4) => {
            let value = text.parse().ok().or_else(|| Some(hex_float(text)? as f32))?;
            return Some(f32::to_bits(value).into());
        }
        (Notation::Float, 8) => return double(text).map(f64::to_bits),
        (Notation::Signed, _) if text.starts_with("0x") => 0..count,
        (Notation::Signed, _) => -count / 2..count / 2,
        _ => 0..count,
    };
    integer(text).filter(|value| range.contains(value)).map(|value| value.rem_euclid(count) as u64)
}

impl DataFormat {
    /// The bits of a number as a person types it, a half among them.
    pub fn parse(self, text: &str) -> Option<u64> {
        match (self.notation, self.bytes) {
            (Notation::Float, 2) => double(text).map(|it| self.bits_of(it)),
            _ => bits(text, self),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn floats_are_read_as_c_reads_them() {
        let single = |text| bits(text, DataFormat::new(Notation::Float, 4));
        assert_eq!(single("0x1.921fb6p+0"), Some(0x3fc9_0fdb));
        assert_eq!(single("-0x1p-149"), Some(0x8000_0001));
        assert_eq!(single("-nan"), Some(0xffc0_0000));
        assert_eq!(single("-Inf"), Some(0xff80_0000));
        assert_eq!(single("-0"), Some(0x8000_0000));
        assert_eq!(double("0x0.fffffffffffffp-1022").map(f64::to_bits), Some((1 << 52) - 1));
        assert_eq!(double("0x1p99999"), Some(f64::INFINITY));
        for text in ["", "0x", "0x.p1", "0x1p", "1.0f", "é"] {
            assert_eq!(single(text), None, "{text}");
        }
    }

    #[test]
    fn integers_must_fit_their_format() {
        let (signed, unsigned) =
            (DataFormat::new(Notation::Signed, 2), DataFormat::new(Notation::Unsigned, 8));
        assert_eq!(bits("-32768", signed), Some(0x8000));
        assert_eq!(bits("32768", signed), None);
        assert_eq!(bits("18446744073709551615", unsigned), Some(u64::MAX));
        assert_eq!(bits("-1", unsigned), None);
        assert_eq!(["010", "0b11", "0", "0x+1"].map(integer), [Some(8), Some(3), Some(0), None]);
    }
}
