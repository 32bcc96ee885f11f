//! Texels in a storage buffer: a typed buffer, or a texture that no WGSL type can stand for.

use super::operands::{Lanes, Operands, with_default_channels};
use super::usage::Usage;
use super::{Outcome, Refusal, codec, formats, texels};
use crate::dxil::{DxOp, ResourceClass};
use crate::finding::Code;
use crate::interface::{Contents, TEXTURE_HEADER_BYTES, TextureShape};
use crate::ir::*;
use crate::profile::{Feature, Format};
use crate::wgsl::Context;
use crate::wgsl::library::Library;
use crate::wgsl::lower::bindings::Role;
use crate::wgsl::lower::storage::{Address, Storage, StorageDecl, require_64_bit_atomics};

const WORD_BYTES: u32 = 4;

#[derive(Clone, Copy)]
pub struct TexelBuffer {
    storage: Storage,
    format: Format,
    /// The type of the channels that its loads give and its stores take.
    scalar: Scalar,
    /// How many of the storage's scalars or vectors make up a texel.
    parts: u32,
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
        let is_pooled = cx.is_pooled(resource, Role::Main);
        let has_64_bit_atomics =
            !is_pooled && cx.options.allows(Feature::Int64Atomics) && cx.has_native(Scalar::U64);
        let atomic = usage.atomic.filter(|&atomic| atomic == Scalar::U32 || has_64_bit_atomics);
        let words = format.bytes().div_ceil(WORD_BYTES);
        let is_writable = resource.class == ResourceClass::Uav;
        let is_coherent = is_writable && resource.shape.globally_coherent;
        let is_atomic = is_pooled && is_writable
            || atomic.is_some()
            || is_coherent
            || usage.is_written && format.bytes() < WORD_BYTES;
        // WGSL pads three lanes to four, and has no atomic vectors.
        let lanes =
            if words == 3 || is_pooled || is_atomic && atomic.is_none() { 1 } else { words };
        let parts = words / lanes;
        // A header's integers must not pass through floats.
        let is_typed = is_plain && !is_atomic && shape.is_none() && !is_pooled;
        let element = match atomic {
            Some(atomic) => Type::Scalar(atomic.with_sign(usage.has_signed_order && !is_pooled)),
            None => Type::of(if is_typed { scalar } else { Scalar::U32 }, lanes as usize),
        };
        let decl = StorageDecl {
            element,
            element_bytes: lanes * WORD_BYTES,
            words: parts,
            is_writable,
            is_atomic,
            contents: shape
                .map_or(Contents::Typed(named), |shape| Contents::Texture { shape, format: named }),
        };
        Ok(Self {
            storage: Storage::bind(cx, b, id, Role::Main, decl),
            format,
            scalar,
            parts,
            shape,
        })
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
            Lanes::from_slice(&[b.math(Math::LShr, &[word, shift])])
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
        if self.parts > 1 {
            let word = |offset| {
                let offset = b.u32(offset);
                self.storage.load(b, Address { offset, ..at })
            };
            return (0..self.parts).map(word).collect();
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
            _ if self.parts > 1 => {
                for (offset, &word) in (0..).zip(&words) {
                    let offset = b.u32(offset);
                    self.storage.store(b, Address { offset, ..at }, word);
                }
            }
            (&[low, high], Type::Scalar(_)) => {
                let element = b.join_words(Scalar::U64, [low, high]);
                self.storage.store(b, at, element);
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
        let Self { storage, parts, .. } = self;
        let name_hint = format!("size of {}", storage.name(b.module));
        let (params, args) = if slot == Value::ABSENT {
            (&[][..], &[][..])
        } else {
            (&[("slot", Type::U32)][..], &[slot][..])
        };
        b.call_helper(&name_hint, Effect::Pure, args, |w| {
            let count = TEXTURE_HEADER_BYTES / self.format.bytes().max(WORD_BYTES) * parts;
            let words = (0..count).map(|position| {
                let read = storage.read_text(w, position / parts, position % parts);
                match storage.element {
                    Type::Scalar(Scalar::U64 | Scalar::I64) => {
                        format!("u32({read}), u32({read} >> 32)")
                    }
                    Type::I32 => format!("u32({read})"),
                    _ => read,
                }
            });
            let words = words.collect::<Vec<_>>().join(", ");
            let signature = w.signature(params, Type::Vector(Scalar::U32, 4));
            format!("{signature} {{\n    return vec4u({words});\n}}")
        })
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
        Ok(b.call_library(Library::TexelIndex, &[texel, size, first]))
    }
}
