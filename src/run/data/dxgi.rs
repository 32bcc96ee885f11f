//! How each format of a DDS file is stored, and how it unpacks to one that a run has.

use ddsfile::DxgiFormat;

use super::texels::Meaning;
use crate::profile::Format;

const BLOCK_SIDE: usize = 4;
const HALF_ONE: u16 = 0x3c00;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    Plain(Format),
    /// Normalised red, green, blue and alpha, each under its mask.
    Masked {
        bytes: usize,
        masks: [u32; 4],
    },
    SharedExponent,
    Depth24Stencil8,
    Depth32Stencil8,
    Bc1,
    Bc2,
    Bc3,
    Bc4 {
        is_signed: bool,
    },
    Bc5 {
        is_signed: bool,
    },
    Bc6 {
        is_signed: bool,
    },
    Bc7,
}

/// The formats that are kept as they are.
pub const PLAIN: [(DxgiFormat, Format); 42] = {
    use DxgiFormat::*;
    use Format::*;
    [
        (R32G32B32A32_Float, Rgba32Float),
        (R32G32B32A32_UInt, Rgba32Uint),
        (R32G32B32A32_SInt, Rgba32Sint),
        (R32G32B32_Float, Rgb32Float),
        (R32G32B32_UInt, Rgb32Uint),
        (R32G32B32_SInt, Rgb32Sint),
        (R32G32_Float, Rg32Float),
        (R32G32_UInt, Rg32Uint),
        (R32G32_SInt, Rg32Sint),
        (R32_Float, R32Float),
        (R32_UInt, R32Uint),
        (R32_SInt, R32Sint),
        (R16G16B16A16_Float, Rgba16Float),
        (R16G16B16A16_UNorm, Rgba16Unorm),
        (R16G16B16A16_SNorm, Rgba16Snorm),
        (R16G16B16A16_UInt, Rgba16Uint),
        (R16G16B16A16_SInt, Rgba16Sint),
        (R16G16_Float, Rg16Float),
        (R16G16_UNorm, Rg16Unorm),
        (R16G16_SNorm, Rg16Snorm),
        (R16G16_UInt, Rg16Uint),
        (R16G16_SInt, Rg16Sint),
        (R16_Float, R16Float),
        (R16_UNorm, R16Unorm),
        (R16_SNorm, R16Snorm),
        (R16_UInt, R16Uint),
        (R16_SInt, R16Sint),
        (R8G8B8A8_UNorm, Rgba8Unorm),
        (R8G8B8A8_SNorm, Rgba8Snorm),
        (R8G8B8A8_UInt, Rgba8Uint),
        (R8G8B8A8_SInt, Rgba8Sint),
        (R8G8_UNorm, Rg8Unorm),
        (R8G8_SNorm, Rg8Snorm),
        (R8G8_UInt, Rg8Uint),
        (R8G8_SInt, Rg8Sint),
        (R8_UNorm, R8Unorm),
        (R8_SNorm, R8Snorm),
        (R8_UInt, R8Uint),
        (R8_SInt, R8Sint),
        (R10G10B10A2_UNorm, Rgb10a2Unorm),
        (R10G10B10A2_UInt, Rgb10a2Uint),
        (R11G11B10_Float, Rg11b10Ufloat),
    ]
};

/// `None` for the formats of video and of mobile devices.
pub fn storage(format: DxgiFormat) -> Option<(Storage, Meaning)> {
    use DxgiFormat::*;
    use Storage::*;
    let masked = |bytes, masks| Masked { bytes, masks };
    let bgr = |alpha| masked(4, [0xff_0000, 0xff00, 0xff, alpha]);
    let typeless = |format| Some((Plain(format), Meaning::Typeless));
    let storage = match format {
        R32G32B32A32_Typeless => return typeless(Format::Rgba32Float),
        R32G32B32_Typeless => return typeless(Format::Rgb32Float),
        R32G32_Typeless => return typeless(Format::Rg32Float),
        R32_Typeless => return typeless(Format::R32Float),
        R16G16B16A16_Typeless => return typeless(Format::Rgba16Float),
        R16G16_Typeless => return typeless(Format::Rg16Float),
        R32G8X24_Typeless
        | D32_Float_S8X24_UInt
        | R32_Float_X8X24_Typeless
        | X32_Typeless_G8X24_UInt => return Some((Depth32Stencil8, Meaning::DepthStencil)),
        R24G8_Typeless | D24_UNorm_S8_UInt | R24_UNorm_X8_Typeless | X24_Typeless_G8_UInt => {
            return Some((Depth24Stencil8, Meaning::DepthStencil));
        }
        D32_Float => Plain(Format::R32Float),
        // Games make this one typeless to use it as depth.
        R16_Typeless | D16_UNorm => Plain(Format::R16Unorm),
        R10G10B10A2_Typeless => Plain(Format::Rgb10a2Unorm),
        R8G8B8A8_Typeless | R8G8B8A8_UNorm_sRGB => Plain(Format::Rgba8Unorm),
        R8G8_Typeless => Plain(Format::Rg8Unorm),
        R8_Typeless => Plain(Format::R8Unorm),
        A8_UNorm => masked(1, [0, 0, 0, 0xff]),
        B5G6R5_UNorm => masked(2, [0xf800, 0x7e0, 0x1f, 0]),
        B5G5R5A1_UNorm => masked(2, [0x7c00, 0x3e0, 0x1f, 0x8000]),
        B4G4R4A4_UNorm => masked(2, [0xf00, 0xf0, 0xf, 0xf000]),
        B8G8R8A8_Typeless | B8G8R8A8_UNorm | B8G8R8A8_UNorm_sRGB => bgr(0xff00_0000),
        B8G8R8X8_Typeless | B8G8R8X8_UNorm | B8G8R8X8_UNorm_sRGB => bgr(0),
        R9G9B9E5_SharedExp => SharedExponent,
        BC1_Typeless | BC1_UNorm | BC1_UNorm_sRGB => Bc1,
        BC2_Typeless | BC2_UNorm | BC2_UNorm_sRGB => Bc2,
        BC3_Typeless | BC3_UNorm | BC3_UNorm_sRGB => Bc3,
        BC4_Typeless | BC4_UNorm | BC4_SNorm => Bc4 { is_signed: format == BC4_SNorm },
        BC5_Typeless | BC5_UNorm | BC5_SNorm => Bc5 { is_signed: format == BC5_SNorm },
        BC6H_Typeless | BC6H_UF16 | BC6H_SF16 => Bc6 { is_signed: format == BC6H_SF16 },
        BC7_Typeless | BC7_UNorm | BC7_UNorm_sRGB => Bc7,
        _ => Plain(PLAIN.iter().find(|it| it.0 == format)?.1),
    };
    let meaning = match format {
        R8G8B8A8_UNorm_sRGB | B8G8R8A8_UNorm_sRGB | B8G8R8X8_UNorm_sRGB | BC1_UNorm_sRGB
        | BC2_UNorm_sRGB | BC3_UNorm_sRGB | BC7_UNorm_sRGB => Meaning::Srgb,
        _ => Meaning::Plain,
    };
    Some((storage, meaning))
}

impl Storage {
    pub fn unpacked(self) -> Format {
        let is_byte = |mask: u32| mask == 0 || mask >> mask.trailing_zeros() == 0xff;
        match self {
            Self::Plain(format) => format,
            Self::Masked { masks, .. } if masks.into_iter().all(is_byte) => Format::Rgba8Unorm,
            Self::Masked { .. } | Self::SharedExponent => Format::Rgba32Float,
            Self::Depth24Stencil8 | Self::Depth32Stencil8 | Self::Bc5 { .. } => Format::Rg32Float,
            Self::Bc1 | Self::Bc2 | Self::Bc3 | Self::Bc7 => Format::Rgba8Unorm,
            Self::Bc4 { .. } => Format::R32Float,
            Self::Bc6 { .. } => Format::Rgba16Float,
        }
    }

    /// The side and the bytes of a block. A texel that is not compressed is a block of one.
    fn block(self) -> (usize, usize) {
        match self {
            Self::Plain(format) => (1, format.bytes() as usize),
            Self::Masked { bytes, .. } => (1, bytes),
            Self::SharedExponent | Self::Depth24Stencil8 => (1, 4),
            Self::Depth32Stencil8 => (1, 8),
            Self::Bc1 | Self::Bc4 { .. } => (BLOCK_SIDE, 8),
            _ => (BLOCK_SIDE, 16),
        }
    }

    /// The bytes that a file has for one slice.
    pub fn slice_size(self, width: usize, height: usize) -> usize {
        let (side, bytes) = self.block();
        width.div_ceil(side) * height.div_ceil(side) * bytes
    }

    /// Adds the texels of a slice, whose bytes are `slice_size` long.
    pub fn unpack(self, slice: &[u8], width: usize, height: usize, texels: &mut Vec<u8>) {
        if let Self::Plain(_) = self {
            return texels.extend_from_slice(slice);
        }
        let ((side, bytes), format) = (self.block(), self.unpacked());
        let (start, size) = (texels.len(), format.bytes() as usize);
        texels.resize(start + width * height * size, 0);
        let (across, mut unpacked) = (width.div_ceil(side), [0; 8 * BLOCK_SIDE * BLOCK_SIDE]);
        for (index, block) in slice.chunks_exact(bytes).enumerate() {
            self.unpack_block(block, format, &mut unpacked);
            let (x, top) = (index % across * side, index / across * side);
            let length = side.min(width - x) * size;
            for (y, row) in (top..height).zip(unpacked.chunks_exact(side * size).take(side)) {
                texels[start + (y * width + x) * size..][..length].copy_from_slice(&row[..length]);
            }
        }
    }

    fn unpack_block(self, block: &[u8], format: Format, out: &mut [u8]) {
        let word = || block.iter().take(4).rev().fold(0, |bits, &it| bits << 8 | u32::from(it));
        let mut put = |floats: &[f32]| {
            let places = out.chunks_exact_mut(4).zip(floats);
            places.for_each(|(place, it)| place.copy_from_slice(&it.to_le_bytes()));
        };
        match self {
            Self::Plain(_) => out[..block.len()].copy_from_slice(block),
            Self::Masked { masks, .. } => {
                let word = word();
                let channels: [f32; 4] = std::array::from_fn(|at| match masks[at] {
                    0 => f32::from(at == 3),
                    mask => (f64::from(word & mask) / f64::from(mask)) as f32,
                });
                match format {
                    Format::Rgba8Unorm => {
                        out[..4].copy_from_slice(&channels.map(|it| (it * 255.0).round() as u8));
                    }
                    _ => put(&channels),
                }
            }
            Self::SharedExponent => {
                let scale = 2f32.powi((word() >> 27).cast_signed() - 24);
                let [r, g, b] = [0, 9, 18].map(|at| (word() >> at & 0x1ff) as f32 * scale);
                put(&[r, g, b, 1.0]);
            }
            Self::Depth24Stencil8 => {
                let depth = f64::from(word() & 0xff_ffff) / f64::from(0xff_ffff);
                put(&[depth as f32, f32::from_bits(word() >> 24)]);
            }
            Self::Depth32Stencil8 => put(&[word(), block[4].into()].map(f32::from_bits)),
            Self::Bc1 => bcdec_rs::bc1(block, out, 4 * BLOCK_SIDE),
            Self::Bc2 => bcdec_rs::bc2(block, out, 4 * BLOCK_SIDE),
            Self::Bc3 => bcdec_rs::bc3(block, out, 4 * BLOCK_SIDE),
            Self::Bc7 => bcdec_rs::bc7(block, out, 4 * BLOCK_SIDE),
            Self::Bc4 { is_signed } => {
                let mut floats = [0.0; 16];
                bcdec_rs::bc4_float(block, &mut floats, BLOCK_SIDE, is_signed);
                put(&floats);
            }
            Self::Bc5 { is_signed } => {
                let mut floats = [0.0; 32];
                bcdec_rs::bc5_float(block, &mut floats, 2 * BLOCK_SIDE, is_signed);
                put(&floats);
            }
            Self::Bc6 { is_signed } => {
                let mut halves = [0; 48];
                bcdec_rs::bc6h_half(block, &mut halves, 3 * BLOCK_SIDE, is_signed);
                let opaque = halves.chunks_exact(3).flat_map(|it| [it[0], it[1], it[2], HALF_ONE]);
                let places = out.chunks_exact_mut(2).zip(opaque);
                places.for_each(|(place, it)| place.copy_from_slice(&it.to_le_bytes()));
            }
        }
    }
}
