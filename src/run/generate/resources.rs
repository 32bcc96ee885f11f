//! The contents of each kind of buffer and texture.

use super::names::words;
use super::random::{Random, rounded};
use super::values::{Values, common_format, hints};
use crate::dxil::{ComponentType, ResourceClass, ResourceKind};
use crate::interface::Source;
use crate::run::description::Line;
use crate::run::survey::{Number, Role, Surveyed};
use crate::run::{Buffer, Bytes, DataFormat, Extent, Notation, Slot};

/// A buffer of large structures has fewer of them.
const MAX_BUFFER_BYTES: u32 = 256 << 10;
/// Beyond this many elements, a writable buffer may be larger, so as to hold one for each pixel.
const FRAME_ELEMENTS: u32 = 512 * 512;
const MAX_FRAME_BYTES: u32 = 128 << 20;
/// Of a buffer whose length the code shows, such as a hash table.
const MAX_TABLE_BYTES: u64 = 16 << 20;
const LAYERS: u32 = 4;
/// The only count above 1 that WebGPU promises.
const SAMPLES: u32 = 4;
/// What a shader finds in a resource that it only writes, so that any write shows.
const UNWRITTEN_BYTE: u8 = 0xcd;
const UNWRITTEN_FLOAT: f64 = 0.125;

pub struct Contents<'a> {
    pub values: Values,
    /// How many elements a buffer needs, so that each thread has one.
    pub elements: u32,
    pub replaced: &'a [Slot],
}

impl Contents<'_> {
    /// `None` for a resource that is no buffer or texture.
    pub fn buffer(
        &self,
        name: String,
        source: Source,
        it: &Surveyed,
        random: Random,
    ) -> Option<(Buffer, ResourceKind)> {
        use ResourceKind::*;
        let (mut buffer, kind) = match it.shape.kind {
            CBuffer => (self.records(it, 1, random), CBuffer),
            TBuffer => {
                let (format, rows) =
                    (DataFormat::new(Notation::Unsigned, 4), self.records(it, 1, random));
                (Buffer { format, channels: 4, ..rows }, TypedBuffer)
            }
            StructuredBuffer => (self.records(it, self.length(it), random), StructuredBuffer),
            RawBuffer => (self.raw(it, random), RawBuffer),
            TypedBuffer => (self.texels(it, None, is_only_written(it), random), TypedBuffer),
            Sampler | AccelerationStructure | FeedbackTexture2D | FeedbackTexture2DArray => {
                return None;
            }
            kind => {
                // In a description, the extent says that there are samples.
                let kind = match kind {
                    Texture2DMs => Texture2D,
                    Texture2DMsArray => Texture2DArray,
                    _ => kind,
                };
                let is_blank = is_only_written(it)
                    || self.replaced.iter().any(|slot| slot.is_for(source, &name));
                (self.texels(it, Some(self.extent(it)), is_blank, random), kind)
            }
        };
        let size = buffer.element_size() as usize;
        for (&(element, offset), &slot) in &it.usage.heap_slots {
            let at = element as usize * size + offset as usize;
            DataFormat::WORD.write(&mut buffer.data.first_mut()?.0, at, slot.into());
        }
        buffer.name = name;
        Some((buffer, kind))
    }

    /// How many elements a typed or structured buffer has.
    fn length(&self, it: &Surveyed) -> u32 {
        (self.elements << u32::from(it.usage.has_second_set)).max(reached(it))
    }

    fn max_bytes(&self, it: &Surveyed) -> u32 {
        let holds_a_frame = self.elements > FRAME_ELEMENTS && it.shape.class == ResourceClass::Uav;
        if holds_a_frame { MAX_FRAME_BYTES } else { MAX_BUFFER_BYTES }
    }

    fn records(&self, it: &Surveyed, count: u32, random: Random) -> Buffer {
        let (size, fields) = (it.record_size().unwrap_or(4), it.fields());
        let format = common_format(fields.iter().map(|field| field.format));
        let format = match size.trailing_zeros() {
            zeros if 1 << zeros.min(3) >= format.bytes => format,
            zeros => DataFormat::new(Notation::Hex, 1 << zeros),
        };
        let count = count.min((self.max_bytes(it) / size).max(reached(it))).max(1);
        let mut bytes = vec![0; (count * size) as usize];
        if is_only_written(it) {
            bytes = unwritten(format, bytes.len());
        } else {
            let values = Values { is_constant: it.shape.stride.is_none(), ..self.values };
            let hints = hints(&fields);
            for (record, index) in bytes.chunks_mut(size as usize).zip(0u32..) {
                Values { ordinal: index, ..values }.fill(
                    record,
                    (&fields, &hints),
                    &it.usage.cells,
                    random.at(index),
                );
            }
        }
        Buffer { stride: it.shape.stride.map(|_| size), ..unnamed(format, bytes) }
    }

    fn raw(&self, it: &Surveyed, random: Random) -> Buffer {
        let cells = &it.usage.cells;
        let format = common_format(cells.numbers().map(|number| number.format));
        let size = (16 * self.elements)
            .max(cells.fixed_size())
            .min(self.max_bytes(it))
            .next_multiple_of(8);
        let (mut bytes, mut offset) = (unwritten(format, size as usize), 0);
        let other = if format == DataFormat::WORD {
            DataFormat::new(Notation::Unsigned, 4)
        } else {
            format
        };
        while offset < size && !is_only_written(it) {
            let number = cells.at(offset).unwrap_or(Number { format: other, role: Role::Plain });
            let bits =
                Values { ordinal: offset / 4, ..self.values }.number(number, random.at(offset));
            number.format.write(&mut bytes, offset as usize, bits);
            offset += u32::from(number.format.bytes);
        }
        unnamed(format, bytes)
    }

    fn extent(&self, it: &Surveyed) -> Extent {
        use ResourceKind::*;
        let Values { side, height, .. } = self.values;
        let small = side.min(16);
        let [width, height, depth] = match it.shape.kind {
            Texture1D => [side, 1, 1],
            Texture1DArray => [side, 1, LAYERS],
            Texture2DArray | Texture2DMsArray => [side, height, LAYERS.max(it.usage.layers)],
            Texture3D => [small; 3],
            TextureCube => [small, small, 6],
            TextureCubeArray => [small, small, 12],
            _ => [side, height, 1],
        };
        let has_mips = it.shape.class == ResourceClass::Srv && !it.shape.kind.is_multisampled();
        let samples = if it.shape.kind.is_multisampled() { SAMPLES } else { 1 };
        Extent {
            width,
            height,
            depth: depth * samples,
            samples,
            mip_levels: if has_mips { width.max(height).ilog2() + 1 } else { 1 },
        }
    }

    /// Of a texture, or without an extent of a typed buffer.
    fn texels(
        &self,
        it: &Surveyed,
        extent: Option<Extent>,
        is_blank: bool,
        random: Random,
    ) -> Buffer {
        let (format, channels) = texel_format(it);
        let is_volume = it.shape.kind == ResourceKind::Texture3D;
        let count = extent.map_or(self.length(it).into(), |it| it.texel_count(is_volume));
        let mut bytes =
            unwritten(format, count as usize * channels as usize * usize::from(format.bytes));
        let number = |channel: u32| {
            let seen = it.usage.cells.at(4 * channel);
            // The bits of a float may pass through a view of integers.
            let is_float =
                seen.is_some_and(|it| it.format == DataFormat::FLOAT) && format.bytes == 4;
            let role = seen
                .filter(|_| format.notation != Notation::Float)
                .map_or(Role::Plain, |it| it.role);
            Number { format: if is_float { DataFormat::FLOAT } else { format }, role }
        };
        let numbers: Vec<_> = (0..channels).map(number).collect();
        let line = Extent::flat(self.length(it), 1);
        let is_named = |word: &str| {
            it.name.as_deref().is_some_and(|name| words(name).iter().any(|it| it == word))
        };
        let look = match () {
            () if it.usage.is_compared => Pattern::Shadows,
            () if is_named("normal") || is_named("bump") => Pattern::Bumps,
            () => Pattern::Colours,
        };
        let mut offset = 0;
        for (level, size @ [width, height, depth]) in
            (0u32..).zip(extent.unwrap_or(line).levels(is_volume))
        {
            for texel in (0..width * height * depth).take_while(|_| !is_blank) {
                let place = [texel % width, texel / width % height, texel / width / height];
                for (channel, &number) in (0u32..).zip(&numbers) {
                    let noise = random.at(level).at(texel).at(channel);
                    let bits = match number.format.notation {
                        Notation::Float if extent.is_some() => number.format.bits_of(rounded(
                            pattern(look, place, size, channel, random)
                                + noise.between(-0.015, 0.015),
                        )),
                        _ => Values { ordinal: texel, ..self.values }.number(number, noise),
                    };
                    format.write(&mut bytes, offset, bits);
                    offset += usize::from(format.bytes);
                }
            }
        }
        Buffer { channels, extent, ..unnamed(format, bytes) }
    }
}

/// How many elements the code is known to reach, unless those are too many.
fn reached(it: &Surveyed) -> u32 {
    let size = u64::from(it.usage.elements) * u64::from(it.record_size().unwrap_or(16));
    if size <= MAX_TABLE_BYTES { it.usage.elements } else { 0 }
}

fn is_only_written(it: &Surveyed) -> bool {
    it.shape.class == ResourceClass::Uav && !it.usage.is_read
}

impl DataFormat {
    pub const UNWRITTEN_BYTE: u8 = UNWRITTEN_BYTE;

    /// Whether these are the bits that a generated output starts with.
    pub fn is_unwritten(self, bits: u64) -> bool {
        self.bytes > 1 && self.read(&[UNWRITTEN_BYTE; 8], 0) == Some(bits)
    }
}

fn unwritten(format: DataFormat, size: usize) -> Vec<u8> {
    if format.notation != Notation::Float {
        return vec![UNWRITTEN_BYTE; size];
    }
    let number = &format.bits_of(UNWRITTEN_FLOAT).to_le_bytes()[..format.bytes.into()];
    let mut bytes = number.repeat(size / number.len());
    bytes.resize(size, UNWRITTEN_BYTE);
    bytes
}

pub fn unnamed(format: DataFormat, bytes: Vec<u8>) -> Buffer {
    let (name, data) = (String::new(), vec![Bytes(bytes)].into());
    Buffer { name, line: Line(1), format, channels: 1, stride: None, data, extent: None }
}

/// Channels of 32 bits, so that no rounding hides a difference. No texture has three.
pub fn texel_format(it: &Surveyed) -> (DataFormat, u32) {
    let component = it.element.map_or(ComponentType::F32, |it| it.component);
    let count = it.element.and_then(|it| it.count).unwrap_or(4).clamp(1, 4);
    let notation = match component {
        _ if component.is_float() => Notation::Float,
        _ if component.is_signed_integer() => Notation::Signed,
        _ => Notation::Unsigned,
    };
    let is_wide = it.usage.has_wide_atomics
        || it.usage.cells.numbers().any(|number| number.format.bytes == 8);
    // A heap's formats cannot be named, so they must be what a translation takes them to be.
    let is_in_heap = it.places.iter().any(|place| matches!(place.0, Source::ResourceHeap(_)));
    match count {
        _ if is_in_heap && (component.is_unorm() || component.is_snorm()) => {
            (DataFormat::new(Notation::Hex, 1), if count == 3 { 4 } else { count })
        }
        _ if component.bits() == 64 => (DataFormat::new(notation, 8), count.min(2)),
        _ if is_wide => (DataFormat::new(notation, 8), 1),
        _ if it.usage.is_compared || it.usage.has_atomics => (DataFormat::new(notation, 4), 1),
        3 => (DataFormat::new(notation, 4), 4),
        _ => (DataFormat::new(notation, 4), count),
    }
}

#[derive(Clone, Copy)]
enum Pattern {
    /// Ramps under a chequerboard.
    Colours,
    /// Tangent-space normals.
    Bumps,
    /// Depths, mostly behind the middle of the clip volume.
    Shadows,
}

/// Between 0.05 and 0.95. Small mip levels lose the squares.
fn pattern(
    look: Pattern,
    [x, y, layer]: [u32; 3],
    [width, height, _]: [u32; 3],
    channel: u32,
    random: Random,
) -> f64 {
    const SQUARES: f64 = 8.0;
    let [u, v] =
        [(x, width), (y, height)].map(|(at, size)| (f64::from(at) + 0.5) / f64::from(size));
    let is_light = ((u * SQUARES) as u32 + (v * SQUARES) as u32 + layer).is_multiple_of(2);
    let square = if f64::from(width) < SQUARES { 0.5 } else { f64::from(is_light) };
    let ramps = [u, v, 1.0 - u, 1.0 - v];
    let ramp = ramps[((channel + layer + random.below(4)) % 4) as usize];
    let lift = random.at(channel).between(0.0, 0.1);
    let wave = |at: f64| (at * SQUARES * std::f64::consts::PI).sin();
    match (look, channel) {
        (Pattern::Shadows, _) => 0.3 + 0.4 * ramp + 0.25 * square,
        (_, 3) => 0.7 + 0.2 * square,
        (Pattern::Bumps, 2) => 0.95,
        (Pattern::Bumps, _) => 0.5 + 0.15 * wave(if channel == 0 { u } else { v }),
        (Pattern::Colours, _) => 0.08 + lift + 0.5 * ramp + 0.25 * square,
    }
}
