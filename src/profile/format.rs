//! Formats of typed buffers and storage textures.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::{Feature, UnknownName};

/// How a channel's bits stand for a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Encoding {
    Unorm,
    Snorm,
    Uint,
    Sint,
    Float,
}

macro_rules! formats {
    ($($variant:ident $name:literal $encoding:ident $bits:expr;)*) => {
        /// A view's format, under its WebGPU name. The `rgb32` ones exist for buffers only.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        #[non_exhaustive]
        pub enum Format {
            $(#[serde(rename = $name)] $variant,)*
        }

        impl Format {
            pub const ALL: &'static [Self] = &[$(Self::$variant,)*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            pub(crate) fn encoding(self) -> Encoding {
                match self { $(Self::$variant => Encoding::$encoding,)* }
            }

            /// The width of each channel, from the lowest bits up.
            pub(crate) fn channel_bits(self) -> &'static [u32] {
                match self { $(Self::$variant => &$bits,)* }
            }
        }
    };
}

formats! {
    R8Unorm "r8unorm" Unorm [8];
    R8Snorm "r8snorm" Snorm [8];
    R8Uint "r8uint" Uint [8];
    R8Sint "r8sint" Sint [8];
    Rg8Unorm "rg8unorm" Unorm [8, 8];
    Rg8Snorm "rg8snorm" Snorm [8, 8];
    Rg8Uint "rg8uint" Uint [8, 8];
    Rg8Sint "rg8sint" Sint [8, 8];
    Rgba8Unorm "rgba8unorm" Unorm [8, 8, 8, 8];
    Rgba8Snorm "rgba8snorm" Snorm [8, 8, 8, 8];
    Rgba8Uint "rgba8uint" Uint [8, 8, 8, 8];
    Rgba8Sint "rgba8sint" Sint [8, 8, 8, 8];
    R16Unorm "r16unorm" Unorm [16];
    R16Snorm "r16snorm" Snorm [16];
    R16Uint "r16uint" Uint [16];
    R16Sint "r16sint" Sint [16];
    R16Float "r16float" Float [16];
    Rg16Unorm "rg16unorm" Unorm [16, 16];
    Rg16Snorm "rg16snorm" Snorm [16, 16];
    Rg16Uint "rg16uint" Uint [16, 16];
    Rg16Sint "rg16sint" Sint [16, 16];
    Rg16Float "rg16float" Float [16, 16];
    Rgba16Unorm "rgba16unorm" Unorm [16, 16, 16, 16];
    Rgba16Snorm "rgba16snorm" Snorm [16, 16, 16, 16];
    Rgba16Uint "rgba16uint" Uint [16, 16, 16, 16];
    Rgba16Sint "rgba16sint" Sint [16, 16, 16, 16];
    Rgba16Float "rgba16float" Float [16, 16, 16, 16];
    R32Uint "r32uint" Uint [32];
    R32Sint "r32sint" Sint [32];
    R32Float "r32float" Float [32];
    Rg32Uint "rg32uint" Uint [32, 32];
    Rg32Sint "rg32sint" Sint [32, 32];
    Rg32Float "rg32float" Float [32, 32];
    Rgb32Uint "rgb32uint" Uint [32, 32, 32];
    Rgb32Sint "rgb32sint" Sint [32, 32, 32];
    Rgb32Float "rgb32float" Float [32, 32, 32];
    Rgba32Uint "rgba32uint" Uint [32, 32, 32, 32];
    Rgba32Sint "rgba32sint" Sint [32, 32, 32, 32];
    Rgba32Float "rgba32float" Float [32, 32, 32, 32];
    Bgra8Unorm "bgra8unorm" Unorm [8, 8, 8, 8];
    Rgb10a2Unorm "rgb10a2unorm" Unorm [10, 10, 10, 2];
    Rgb10a2Uint "rgb10a2uint" Uint [10, 10, 10, 2];
    Rg11b10Ufloat "rg11b10ufloat" Float [11, 11, 10];
    R64Uint "r64uint" Uint [64];
}

impl Format {
    /// The size of one texel.
    pub(crate) fn bytes(self) -> u32 {
        self.channel_bits().iter().sum::<u32>() / 8
    }

    pub(crate) fn channel_count(self) -> usize {
        self.channel_bits().len()
    }

    /// Filtering it needs [`Feature::Float32Filterable`].
    pub(crate) fn is_wide_float(self) -> bool {
        matches!(self, Self::R32Float | Self::Rg32Float | Self::Rgba32Float)
    }

    pub(crate) fn exists_for_textures(self) -> bool {
        !matches!(self, Self::Rgb32Uint | Self::Rgb32Sint | Self::Rgb32Float)
    }

    /// The feature, if any, that a storage texture of this format needs; `None` where none will do.
    pub(crate) fn storage_feature(
        self,
        is_read: bool,
        is_written: bool,
    ) -> Option<Option<Feature>> {
        use Format::*;
        Some(match self {
            Rgb32Uint | Rgb32Sint | Rgb32Float | R64Uint => return None,
            R32Uint | R32Sint | R32Float => None,
            Bgra8Unorm if is_read => return None,
            Bgra8Unorm => Some(Feature::Bgra8UnormStorage),
            R8Unorm | R8Uint | R8Sint | Rgba8Unorm | Rgba8Uint | Rgba8Sint | R16Uint | R16Sint
            | R16Float | Rgba16Uint | Rgba16Sint | Rgba16Float | Rgba32Uint | Rgba32Sint
            | Rgba32Float
                if is_read && is_written =>
            {
                Some(Feature::TextureFormatsTier2)
            }
            _ if is_read && is_written => Some(Feature::AdapterFormats),
            Rgba8Unorm | Rgba8Snorm | Rgba8Uint | Rgba8Sint | Rgba16Uint | Rgba16Sint
            | Rgba16Float | Rg32Uint | Rg32Sint | Rg32Float | Rgba32Uint | Rgba32Sint
            | Rgba32Float => None,
            _ => Some(Feature::TextureFormatsTier1),
        })
    }

    /// The format with `channels` channels of `bits` bits each, if there is one.
    pub(crate) fn with(encoding: Encoding, bits: u32, channels: usize) -> Option<Self> {
        Self::ALL.iter().copied().find(|format| {
            let widths = format.channel_bits();
            format.encoding() == encoding
                && widths.len() == channels
                && widths.iter().all(|&width| width == bits)
        })
    }
}

impl FromStr for Format {
    type Err = UnknownName;

    fn from_str(name: &str) -> Result<Self, UnknownName> {
        UnknownName::look_up("format", name, Self::ALL, |format| format.name())
    }
}
