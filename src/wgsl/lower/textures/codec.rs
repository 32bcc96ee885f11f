//! Converts between a format's words and its channels, as Direct3D's typed loads and stores do.

use super::formats::scalar_of;
use super::operands::Lanes;
use crate::ir::*;
use crate::profile::{Encoding, Format};
use crate::wgsl::library::Library;

const WORD_BITS: u32 = 32;
/// An 11- or 10-bit float is the top of a half's bits below the sign.
const HALF_MAGNITUDE_BITS: u32 = 15;

/// Where a channel lies in a texel.
#[derive(Clone, Copy)]
struct Field {
    word: usize,
    shift: u32,
    bits: u32,
}

/// In the order red, green, blue, alpha.
fn fields(format: Format) -> Vec<Field> {
    let mut position = 0;
    let field = |&bits: &u32| {
        let field =
            Field { word: (position / WORD_BITS) as usize, shift: position % WORD_BITS, bits };
        position += bits;
        field
    };
    let mut fields: Vec<_> = format.channel_bits().iter().map(field).collect();
    if format == Format::Bgra8Unorm {
        fields.swap(0, 2);
    }
    fields
}

/// The channels that the format has. Bits above a texel smaller than a word are ignored.
pub fn decode(b: &mut Builder<'_>, format: Format, words: &[Value]) -> Lanes {
    let channel = |field: Field| decode_field(b, format, field, words[field.word]);
    fields(format).into_iter().map(channel).collect()
}

fn decode_field(
    b: &mut Builder<'_>,
    format: Format,
    Field { shift, bits, .. }: Field,
    word: Value,
) -> Value {
    let unpack = match (format.encoding(), bits) {
        (_, WORD_BITS) => return b.bitcast(scalar_of(format), word),
        (Encoding::Unorm, 8) => Some(BuiltIn::Unpack4x8unorm),
        (Encoding::Snorm, 8) => Some(BuiltIn::Unpack4x8snorm),
        (Encoding::Unorm, 16) => Some(BuiltIn::Unpack2x16unorm),
        (Encoding::Snorm, 16) => Some(BuiltIn::Unpack2x16snorm),
        _ => None,
    };
    if let Some(unpack) = unpack {
        let ty = Type::of(Scalar::F32, (WORD_BITS / bits) as usize);
        let channels = b.built_in(unpack, ty, &[word]);
        return b.lane(channels, (shift / bits) as usize);
    }
    if format.encoding() == Encoding::Sint {
        let raised = b.math_with(Math::Shl, word, (WORD_BITS - shift - bits).into());
        return b.math_with(Math::AShr, raised, (WORD_BITS - bits).into());
    }
    let lowered = b.math_with(Math::LShr, word, shift.into());
    let field = b.math_with(Math::And, lowered, largest(bits).into());
    match format.encoding() {
        Encoding::Float => {
            let half =
                b.math_with(Math::Shl, field, HALF_MAGNITUDE_BITS.saturating_sub(bits).into());
            b.convert(Math::F16ToF32, Scalar::F32, half)
        }
        Encoding::Unorm => {
            let (number, scale) =
                (b.convert(Math::UToF, Scalar::F32, field), b.f32(largest(bits) as f32));
            b.math(Math::FDiv, &[number, scale])
        }
        _ => field,
    }
}

/// The words of one texel. Bits above a texel smaller than a word are 0.
pub fn encode(b: &mut Builder<'_>, format: Format, channels: &[Value]) -> Lanes {
    let mut words: Lanes = (0..format.bytes().div_ceil(4)).map(|_| Value::ABSENT).collect();
    for (field, &channel) in fields(format).into_iter().zip(channels) {
        let bits = encode_field(b, format.encoding(), field.bits, channel);
        let word = &mut words[field.word];
        *word = match *word {
            Value::ABSENT if field.shift == 0 => bits,
            earlier => {
                let (earlier, placed) = (
                    b.or_zero(earlier, Type::U32),
                    b.math_with(Math::Shl, bits, field.shift.into()),
                );
                b.math(Math::Or, &[earlier, placed])
            }
        };
    }
    words
}

fn encode_field(b: &mut Builder<'_>, encoding: Encoding, bits: u32, channel: Value) -> Value {
    let signed = match encoding {
        _ if bits == WORD_BITS => return b.bitcast(Scalar::U32, channel),
        Encoding::Uint => return b.math_with(Math::UMin, channel, largest(bits).into()),
        Encoding::Float if bits == 16 => return b.convert(Math::F32ToF16, Scalar::U32, channel),
        Encoding::Float => {
            let (half, dropped) = (
                b.convert(Math::F32ToF16, Scalar::U32, channel),
                b.u32(HALF_MAGNITUDE_BITS - bits),
            );
            return b.call_library(Library::HalfToUfloat, &[half, dropped]);
        }
        Encoding::Unorm => {
            let scale = b.f32(largest(bits) as f32);
            return b.call_library(Library::ToUnorm, &[channel, scale]);
        }
        Encoding::Snorm => {
            let scale = b.f32(largest(bits - 1) as f32);
            b.call_library(Library::ToSnorm, &[channel, scale])
        }
        Encoding::Sint => {
            let capped = b.math_with(Math::SMin, channel, largest(bits - 1).into());
            b.math_with(Math::SMax, capped, (!largest(bits - 1)).into())
        }
    };
    b.math_with(Math::And, signed, largest(bits).into())
}

pub fn largest(bits: u32) -> u32 {
    u32::MAX >> (WORD_BITS - bits)
}
