//! Converts between a format's bits and the numbers that a shader sees.

use crate::interp::Kind;
use crate::interp::math::{from_small_float, to_small_float};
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
pub fn decode(format: Format, bytes: &[u8]) -> Texel {
    let mut padded = [0; 16];
    padded[..bytes.len()].copy_from_slice(bytes);
    let packed = u128::from_le_bytes(padded);
    let mut texel = [0, 0, 0, if is_integer(format) { 1 } else { 1f32.to_bits() }];
    for (place, start, width) in channels(format) {
        let highest = u32::MAX >> (32 - width);
        let bits = (packed >> start) as u32 & highest;
        let signed = || Kind::Int(width).signed(bits.into());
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

/// Integers are clamped, normalised values round to nearest, and small floats toward zero.
pub fn encode(format: Format, texel: Texel, bytes: &mut [u8]) {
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
