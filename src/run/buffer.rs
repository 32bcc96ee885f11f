//! The named arrays of numbers that a description holds.

use std::fmt;

use base64::prelude::{BASE64_STANDARD, Engine};
use half::f16;
use serde::{Deserialize, Serialize};

use super::description::Line;
use crate::profile::{Encoding, Format};

/// A place in a description's buffers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BufferId(pub usize);

/// How a buffer's numbers are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DataFormat {
    pub notation: Notation,
    pub bytes: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notation {
    /// Bits of no stated type.
    Hex,
    Unsigned,
    Signed,
    Float,
}

impl DataFormat {
    pub const FLOAT: Self = Self::new(Notation::Float, 4);
    pub const WORD: Self = Self::new(Notation::Hex, 4);

    pub const fn new(notation: Notation, bytes: u8) -> Self {
        Self { notation, bytes }
    }

    /// The format of a view with this many channels. A 64-bit value is two words in a view.
    pub fn view_format(self, channels: u32) -> Option<Format> {
        let encoding = match (self.notation, self.bytes) {
            (Notation::Hex, _) => return None,
            (_, 8) => return Format::with(Encoding::Uint, 32, 2 * channels as usize),
            (Notation::Unsigned, _) => Encoding::Uint,
            (Notation::Signed, _) => Encoding::Sint,
            (Notation::Float, _) => Encoding::Float,
        };
        Format::with(encoding, self.bits(), channels as usize)
    }

    pub fn bits(self) -> u32 {
        8 * u32::from(self.bytes)
    }

    /// The bits of each number. A last one that is cut short is filled with zeros.
    pub fn values(self, bytes: &[u8]) -> impl Iterator<Item = u64> {
        let value =
            |chunk: &[u8]| chunk.iter().rev().fold(0, |bits, &it| bits << 8 | u64::from(it));
        bytes.chunks(self.bytes.into()).map(value)
    }

    pub fn float(self, bits: u64) -> f64 {
        match self.bytes {
            2 => f16::from_bits(bits as u16).to_f64(),
            4 => f32::from_bits(bits as u32).into(),
            _ => f64::from_bits(bits),
        }
    }

    /// The bits of the nearest number of this format.
    pub fn bits_of(self, value: f64) -> u64 {
        match (self.notation, self.bytes) {
            (Notation::Float, 2) => f16::from_f64(value).to_bits().into(),
            (Notation::Float, 4) => (value as f32).to_bits().into(),
            (Notation::Float, _) => value.to_bits(),
            (Notation::Signed, _) => {
                (value as i64).cast_unsigned() & u64::MAX >> (64 - self.bits())
            }
            _ => (value as u64).min(u64::MAX >> (64 - self.bits())),
        }
    }

    /// Any number as the nearest double.
    pub fn number(self, bits: u64) -> f64 {
        let unused = 64 - self.bits();
        match self.notation {
            Notation::Float => self.float(bits),
            Notation::Signed => ((bits << unused).cast_signed() >> unused) as f64,
            Notation::Hex | Notation::Unsigned => bits as f64,
        }
    }

    pub fn read(self, bytes: &[u8], offset: usize) -> Option<u64> {
        self.values(bytes.get(offset..)?.get(..self.bytes.into())?).next()
    }

    /// Does nothing where the number does not fit.
    pub fn write(self, bytes: &mut [u8], offset: usize, bits: u64) {
        if let Some(place) = bytes.get_mut(offset..).and_then(|it| it.get_mut(..self.bytes.into()))
        {
            place.copy_from_slice(&bits.to_le_bytes()[..self.bytes.into()]);
        }
    }

    /// The shortest text that gives these bits back.
    pub fn text(self, bits: u64) -> String {
        let unused = 64 - self.bits();
        match self.notation {
            Notation::Hex => format!("{bits:#0width$x}", width = 2 + 2 * usize::from(self.bytes)),
            Notation::Unsigned => bits.to_string(),
            Notation::Signed => ((bits << unused).cast_signed() >> unused).to_string(),
            Notation::Float if self.bytes == 8 => format!("{:?}", self.float(bits)),
            Notation::Float => format!("{:?}", self.float(bits) as f32),
        }
    }

    /// A number as the description would write it; a float has its bits too.
    pub fn show(self, bits: u64) -> String {
        let hex = Self { notation: Notation::Hex, ..self };
        match self.notation {
            Notation::Float => format!("{} ({})", self.text(bits), hex.text(bits)),
            _ => self.text(bits),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Buffer {
    pub name: String,
    pub line: Line,
    pub format: DataFormat,
    pub channels: u32,
    /// The size of a structure, where one is given.
    pub stride: Option<u32>,
    /// One for each element of a resource array. There is at least one, and all have one size.
    pub data: super::elements::Elements,
    /// Its shape as a texture or a render target.
    pub extent: Option<Extent>,
}

impl Buffer {
    /// The bytes in one element of the resource array.
    pub fn size(&self) -> usize {
        self.data.first().map_or(0, |data| data.0.len())
    }

    /// The bytes in one structure or texel.
    pub fn element_size(&self) -> u32 {
        self.stride.unwrap_or(u32::from(self.format.bytes) * self.channels)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extent {
    pub width: u32,
    pub height: u32,
    /// Slices of a 3D texture, or layers of any other. A multisampled texture has a slice for each
    /// sample of each layer.
    pub depth: u32,
    pub mip_levels: u32,
    pub samples: u32,
}

impl Extent {
    /// Direct3D's limit.
    pub const MAX_SIDE: u32 = 16384;
    /// Those that have a standard pattern.
    pub const SAMPLE_COUNTS: [u32; 5] = [1, 2, 4, 8, 16];

    /// With one layer, level and sample.
    pub const fn flat(width: u32, height: u32) -> Self {
        Self { width, height, depth: 1, mip_levels: 1, samples: 1 }
    }

    pub fn layers(self) -> u32 {
        self.depth / self.samples
    }

    /// The size of each mip level. Only a volume's depth shrinks.
    pub fn levels(self, is_volume: bool) -> impl Iterator<Item = [u32; 3]> {
        (0..self.mip_levels).map(move |level| {
            let shrunk = |size: u32| size.checked_shr(level).unwrap_or(0).max(1);
            let depth = if is_volume { shrunk(self.depth) } else { self.depth };
            [shrunk(self.width), shrunk(self.height), depth]
        })
    }

    pub fn texel_count(self, is_volume: bool) -> u64 {
        self.levels(is_volume).map(|size| size.map(u64::from).iter().product::<u64>()).sum()
    }
}

/// Bytes that serialise as one string, which is far quicker than a list of numbers.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Bytes(pub Vec<u8>);

impl fmt::Debug for Bytes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} bytes", self.0.len())
    }
}

impl Serialize for Bytes {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&BASE64_STANDARD.encode(&self.0))
    }
}

impl<'de> Deserialize<'de> for Bytes {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        BASE64_STANDARD.decode(text).map(Self).map_err(serde::de::Error::custom)
    }
}
