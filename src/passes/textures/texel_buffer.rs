//! Texels in a storage buffer: a typed buffer, or a texture that no WGSL type can stand for.

use super::operands::{Lanes, Operands, with_default_channels};
use super::usage::Usage;
use super::{Outcome, Refusal, codec, formats, texels};
use crate::dxil::{DxOp, ResourceClass};
use crate::finding::Code;
use crate::interface::{Contents, TEXTURE_HEADER_BYTES, TextureShape};
use crate::ir::{Builder, Math, ResourceId, Scalar, Type, Value};
use crate::passes::Context;
use crate::passes::bindings::Role;
use crate::passes::storage::{Address, Storage, StorageDecl, require_64_bit_atomics};
use crate::profile::{Feature, Format};

const WORD_BYTES: u32 = 4;

#[derive(Clone, Copy)]
pub struct TexelBuffer {
    storage: Storage,
    format: Format,
    /// The type of the channels that its loads give and its stores take.
    scalar: Scalar,
    /// For a texture, whose size is in a header.
    shape: Option<TextureShape>,
}

impl TexelBuffer {
    pub fn bind(
        cx: &mut Context<'_>,
        b: &mut Builder<'_>,
        id: ResourceId,
        usage: Usage,
        named: Format,
        shape: Option<TextureShape>,
    ) -> Outcome<Self> {
        let resource = &b.module[id];
        // Only atomics see a 64-bit texel whole; loads and stores see two words.
        let format = if named == Format::R64Uint { Format::Rg32Uint } else { named };
        let is_plain = format.channel_bits()[0] == 32;
        if let Some(atomic) = usage.atomic.filter(|it| !is_plain || it.bytes() != format.bytes()) {
            let reason = format!(
                "a {}-bit atomic cannot be applied to {} texels",
                atomic.bits(),
                named.name()
            );
            return Err(Refusal(Code::WrongFormat, reason));
        }
        let scalar = if is_plain {
            formats::declared_scalar(resource.shape)
        } else {
            formats::scalar_of(format)
        };
        let has_64_bit_atomics =
            cx.options.allows(Feature::Int64Atomics) && cx.has_native(Scalar::U64);
        let atomic = usage.atomic.filter(|&atomic| atomic == Scalar::U32 || has_64_bit_atomics);
        let words = format.bytes().div_ceil(WORD_BYTES);
        // WGSL pads three lanes to four, so those are an array. A header must stay integers.
        let lanes = if words == 3 { 1 } else { words };
        let element = match atomic {
            Some(atomic) => Type::Scalar(atomic.with_sign(usage.has_signed_order)),
            None => Type::of(
                if is_plain && shape.is_none() { scalar } else { Scalar::U32 },
                lanes as usize,
            ),
        };
        let decl = StorageDecl {
            element,
            element_bytes: lanes * WORD_BYTES,
            words: words / lanes,
            is_writable: resource.class == ResourceClass::Uav,
            is_atomic: atomic.is_some() || usage.is_written && format.bytes() < WORD_BYTES,
            contents: shape
                .map_or(Contents::Typed(named), |shape| Contents::Texture { shape, format: named }),
        };
        Ok(Self { storage: Storage::bind(cx, b, id, Role::Main, decl), format, scalar, shape })
    }

    /// `slot` picks from a `binding_array`, or is absent.
    pub fn access(
        self,
        cx: &mut Context<'_>,
        b: &mut Builder<'_>,
        slot: Value,
        call: Operands<'_>,
    ) -> Outcome {
        let index = match (call.op, self.shape) {
            (DxOp::GetDimensions, None) => return self.length(cx, b, slot, call),
            (DxOp::GetDimensions, Some(shape)) => {
                let size = self.header(b, slot);
                let size = [0, 1, 2, 3].map(|lane| b.lane(size, lane));
                return texels::size_result(b, shape, size, call);
            }
            (DxOp::Texture2DMSGetSamplePosition, _) => {
                let size = self.header(b, slot);
                let samples = b.lane(size, 3);
                return texels::sample_position(b, samples, call);
            }
            (_, Some(shape)) => self.texel_index(b, slot, shape, call)?,
            (DxOp::BufferLoad, None) => call.integer(b, "index")?,
            (DxOp::BufferStore, None) => call.integer(b, "coord0")?,
            (_, None) => call.integer(b, "offset0")?,
        };
        let at = Address::new(slot, index);
        match call.op {
            DxOp::BufferLoad | DxOp::TextureLoad => {
                let texel = self.load(b, at);
                call.result(b, texel)
            }
            DxOp::AtomicBinOp | DxOp::AtomicCompareExchange => {
                let (atomic, value, comparand) = call.atomic(b)?;
                if call.inst.ty != Type::U32 && !require_64_bit_atomics(cx, b.site()) {
                    return Err(Refusal(
                        Code::NoInt64Atomics,
                        "this profile has no 64-bit atomics".to_owned(),
                    ));
                }
                if !call.inst.ty.matches(self.storage.element) {
                    return Err(Refusal(
                        Code::WrongFormat,
                        "no format takes both 32- and 64-bit atomics".to_owned(),
                    ));
                }
                Ok(self.storage.atomic(b, at, atomic, value, comparand))
            }
            _ => {
                let channels = call.stored(b, self.scalar)?;
                self.store(b, at, &channels[..self.format.channel_count()]);
                Ok(Value::ABSENT)
            }
        }
    }

    fn is_plain(self) -> bool {
        self.format.channel_bits()[0] == 32
    }

    fn texels_per_word(self) -> u32 {
        (WORD_BYTES / self.format.bytes()).max(1)
    }

    /// The word that holds a texel smaller than one, and the texel's shift in it.
    fn locate(self, b: &mut Builder<'_>, at: Address) -> (Address, Value) {
        let count = self.texels_per_word();
        let index = b.math_with(Math::LShr, at.index, count.ilog2().into());
        let place = b.math_with(Math::And, at.index, (count - 1).into());
        (Address { index, ..at }, b.math_with(Math::IMul, place, (self.format.bytes() * 8).into()))
    }

    fn load(self, b: &mut Builder<'_>, at: Address) -> Value {
        let words = if self.texels_per_word() > 1 {
            let (at, shift) = self.locate(b, at);
            let word = self.storage.load(b, at);
            Lanes::from_elem(b.math(Math::LShr, &[word, shift]), 1)
        } else {
            self.load_words(b, at)
        };
        let channels = match self.is_plain() {
            true => words.iter().map(|&word| b.bitcast(self.scalar, word)).collect(),
            false => codec::decode(b, self.format, &words),
        };
        with_default_channels(b, &channels)
    }

    /// One element of the array, as 32-bit scalars.
    fn load_words(self, b: &mut Builder<'_>, at: Address) -> Lanes {
        if self.format.channel_count() == 3 && self.is_plain() {
            let word = |offset| {
                let offset = b.u32(offset);
                self.storage.load(b, Address { offset, ..at })
            };
            return (0..3).map(word).collect();
        }
        let element = self.storage.load(b, at);
        match self.storage.element {
            Type::Scalar(Scalar::U64 | Scalar::I64) => Lanes::from_slice(&b.split_words(element)),
            ty => (0..ty.lanes()).map(|lane| b.lane(element, lane)).collect(),
        }
    }

    fn store(self, b: &mut Builder<'_>, at: Address, channels: &[Value]) {
        let words = match self.storage.element.is_float() {
            true => Lanes::from_slice(channels),
            false => codec::encode(b, self.format, channels),
        };
        match (&words[..], self.storage.element) {
            (&[texel], _) if self.texels_per_word() > 1 => {
                let (at, shift) = self.locate(b, at);
                let mask = b.u32(codec::largest(self.format.bytes() * 8));
                let [mask, texel] = [mask, texel].map(|bits| b.math(Math::Shl, &[bits, shift]));
                self.storage.store_bits(b, at, mask, texel);
            }
            (&[low, high], Type::Scalar(_)) => {
                let element = b.join_words(Scalar::U64, [low, high]);
                self.storage.store(b, at, element);
            }
            (&[_, _, _], _) => {
                for (offset, &word) in (0..).zip(&words) {
                    let offset = b.u32(offset);
                    self.storage.store(b, Address { offset, ..at }, word);
                }
            }
            _ => {
                let element = b.compose(&words);
                self.storage.store(b, at, element);
            }
        }
    }

    fn length(
        self,
        cx: &mut Context<'_>,
        b: &mut Builder<'_>,
        slot: Value,
        call: Operands<'_>,
    ) -> Outcome {
        let count = self.texels_per_word();
        if count > 1 {
            let message = format!(
                "the length of a {} buffer is rounded up to a multiple of {count}",
                self.format.name()
            );
            cx.report(b, Code::PaddedLength, message);
        }
        let elements = self.storage.length(b, slot);
        let (length, zero) = (b.math_with(Math::IMul, elements, count.into()), b.u32(0));
        let size = b.compose(&[length, zero, zero, zero]);
        call.result(b, size)
    }

    /// The width, the height, the depth or layers, and the samples.
    fn header(self, b: &mut Builder<'_>, slot: Value) -> Value {
        let mut words = Lanes::new();
        for index in 0..TEXTURE_HEADER_BYTES / self.format.bytes().max(WORD_BYTES) {
            let index = b.u32(index);
            words.extend(self.load_words(b, Address::new(slot, index)));
        }
        b.compose(&words)
    }

    /// Past the end of any buffer for a texel that is out of bounds.
    fn texel_index(
        self,
        b: &mut Builder<'_>,
        slot: Value,
        shape: TextureShape,
        call: Operands<'_>,
    ) -> Outcome {
        let address = texels::Address::of(b, shape, false, call)?;
        let [layer, sample] = [address.layer, address.level].map(|it| b.or_zero(it, Type::U32));
        let texel = match shape.size_count() {
            3 => b.compose(&[address.texel, sample]),
            _ => b.compose(&[address.texel, layer, sample]),
        };
        let (size, first) =
            (self.header(b, slot), b.u32(TEXTURE_HEADER_BYTES / self.format.bytes()));
        Ok(b.call_library("texel_index", &[texel, size, first]))
    }
}
