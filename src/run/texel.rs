//! Converts between a format's bits and the numbers that a shader sees.

use half::f16;

use crate::profile::{Encoding, Format};

/// The bits of four floats or of four integers, as the format has it.
pub type Texel = [u32; 4];

/// The place in a [`Texel`], the first bit and the width of each channel.
fn channels(format: Format) -> impl Iterator<Item = (usize, u32, u32)> {
    // A shader sees a 64-bit channel as two words.
    let widths = if format == Format::R64Uint { &[32, 32] } else { format.channel_bits() };
    let order = if format == Format::Bgra8Unorm { [2, 1, 0, 3] } else { [0, 1, 2, 3] };
    order.into_iter().zip(widths).scan(0, |next, (place, &width)| {
        Some((place, std::mem::replace(next, *next + width), width))
    })
}

pub fn is_integer(format: Format) -> bool {
    matches!(format.encoding(), Encoding::Uint | Encoding::Sint)
}

/// Missing bytes are zeros. A missing channel is 0, or 1 for alpha.
#[inline(always)]
pub fn decode(format: Format, bytes: &[u8]) -> Texel {
    const ONE: u32 = 1f32.to_bits();
    let (word, unorm) = (u32::from_le_bytes, |byte: u8| (f32::from(byte) / 255.0).to_bits());
    match (format, bytes.as_chunks::<4>().0) {
        (Format::Rgba32Float, &[r, g, b, a]) => [word(r), word(g), word(b), word(a)],
        (Format::R32Float, &[r]) => [word(r), 0, 0, ONE],
        (Format::Rgba8Unorm, &[[r, g, b, a]]) => [unorm(r), unorm(g), unorm(b), unorm(a)],
        _ => decode_channels(format, bytes),
    }
}

fn decode_channels(format: Format, bytes: &[u8]) -> Texel {
    let mut padded = [0; 16];
    padded[..bytes.len()].copy_from_slice(bytes);
    let packed = u128::from_le_bytes(padded);
    let mut texel = [0, 0, 0, if is_integer(format) { 1 } else { 1f32.to_bits() }];
    for (place, start, width) in channels(format) {
        let highest = u32::MAX >> (32 - width);
        let bits = (packed >> start) as u32 & highest;
        let signed = || (bits << (32 - width)).cast_signed() >> (32 - width);
        texel[place] = match format.encoding() {
            _ if width == 32 => bits,
            Encoding::Uint => bits,
            Encoding::Sint => signed() as u32,
            Encoding::Unorm => (bits as f32 / highest as f32).to_bits(),
            Encoding::Snorm => (signed() as f32 / (highest / 2) as f32).max(-1.0).to_bits(),
            Encoding::Float => from_small_float(bits, mantissa_bits(width), width == 16).to_bits(),
        };
    }
    texel
}

/// The channels that the format has, as a shader reads them.
pub fn numbers(format: Format, bytes: &[u8]) -> Vec<f64> {
    let texel = decode(format, bytes);
    let number = |&word: &u32| match format.encoding() {
        Encoding::Uint => f64::from(word),
        Encoding::Sint => f64::from(word.cast_signed()),
        _ => f64::from(f32::from_bits(word)),
    };
    texel.iter().take(format.channel_count()).map(number).collect()
}

/// Integers are clamped, normalised values round to nearest, and small floats toward zero.
pub fn encode(format: Format, texel: Texel, bytes: &mut [u8]) {
    if let (Format::Rgba32Float, Ok(bytes)) = (format, <&mut [u8; 16]>::try_from(&mut *bytes)) {
        return bytes.copy_from_slice(texel.map(u32::to_le_bytes).as_flattened());
    }
    let mut packed = 0u128;
    for (place, start, width) in channels(format) {
        let (word, highest) = (texel[place], u32::MAX >> (32 - width));
        let (float, half) = (f32::from_bits(word), (highest / 2).cast_signed());
        let bits = match format.encoding() {
            _ if width == 32 => word,
            Encoding::Uint => word.min(highest),
            Encoding::Sint => word.cast_signed().clamp(!half, half).cast_unsigned(),
            Encoding::Unorm => (float.clamp(0.0, 1.0) * highest as f32).round() as u32,
            Encoding::Snorm => (float.clamp(-1.0, 1.0) * half as f32).round() as i32 as u32,
            Encoding::Float => to_small_float(float, mantissa_bits(width), width == 16),
        };
        packed |= u128::from(bits & highest) << start;
    }
    bytes.copy_from_slice(&packed.to_le_bytes()[..bytes.len()]);
}

fn mantissa_bits(width: u32) -> u32 {
    if width == 16 { 10 } else { width - 5 }
}

/// A float with five bits of exponent, rounded toward zero, so that what is finite stays so.
pub fn to_small_float(value: f32, mantissa_bits: u32, has_sign: bool) -> u32 {
    let infinity = 31 << mantissa_bits;
    let magnitude = f64::from(value.abs());
    let bits = match () {
        () if value.is_nan() => infinity | 1 << (mantissa_bits - 1),
        () if value.is_sign_negative() && !has_sign => 0,
        () if value.is_infinite() => infinity,
        () if magnitude >= 65536.0 => infinity - 1,
        () => {
            let exponent = ((value.to_bits() >> 23 & 0xff).cast_signed() - 127).max(-14);
            let steps = (magnitude * 2f64.powi(mantissa_bits.cast_signed() - exponent)) as u32;
            // The leading one of a normal number carries into the exponent.
            ((exponent + 14).cast_unsigned() << mantissa_bits) + steps
        }
    };
    bits | u32::from(has_sign && value.is_sign_negative()) << (mantissa_bits + 5)
}

pub fn from_small_float(bits: u32, mantissa_bits: u32, has_sign: bool) -> f32 {
    let width = if has_sign { mantissa_bits + 6 } else { mantissa_bits + 5 };
    f16::from_bits(((bits & ((1 << width) - 1)) << (10 - mantissa_bits)) as u16).to_f32()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_half_survives_the_way_through_a_float() {
        for bits in (0..=0xffff).filter(|bits| bits & 0x7fff <= 0x7c00) {
            let value = from_small_float(bits, 10, true);
            assert_eq!(to_small_float(value, 10, true), bits);
            let larger = f32::from_bits(value.to_bits() + 1);
            assert!(larger.is_nan() || to_small_float(larger, 10, true) == bits, "{bits:#x}");
        }
    }
}
