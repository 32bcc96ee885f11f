//! DDS files, which go layer by layer, each with all its mip levels.

use ddsfile::{
    AlphaMode, Caps2, D3D10ResourceDimension, DxgiFormat, FourCC, Header, Header10,
    PixelFormatFlags,
};

use super::dxgi::{PLAIN, Storage, storage};
use super::texels::{Meaning, Shape, Texels};
use super::{Result, damaged, error};
use crate::profile::Format;
use crate::run::Extent;

const MAGIC: &[u8] = b"DDS ";
const PIXEL_FORMAT_OFFSET: usize = 76;
/// The pixel format's flag for signed channels, which `ddsfile` lacks.
const IS_BUMP_MAP: u32 = 0x8_0000;

pub fn read(file: &[u8]) -> Result<Texels> {
    let mut data = file.strip_prefix(MAGIC).ok_or_else(|| error("this is not a DDS file"))?;
    let in_header = |cause| match cause {
        ddsfile::Error::Io(_) => error("the DDS file is cut short in its header"),
        other => damaged("DDS")(other),
    };
    let header = Header::read(&mut data).map_err(in_header)?;
    let is_extended = header.spf.fourcc == Some(FourCC(FourCC::DX10));
    let more = is_extended.then(|| Header10::read(&mut data)).transpose().map_err(in_header)?;
    let (storage, meaning) = match &more {
        Some(it) => storage(it.dxgi_format)
            .ok_or_else(|| error(format!("the format {:?} is not supported", it.dxgi_format)))?,
        None => (legacy_storage(file, &header)?, Meaning::Plain),
    };
    let (shape, depth) = layout(&header, more.as_ref())?;
    let mip_levels = header.mip_map_count.unwrap_or(1).max(1);
    let extent =
        Extent { width: header.width, height: header.height, depth, mip_levels, samples: 1 };
    let format = storage.unpacked();
    let size = extent.checked_size(shape, format)?;

    let layers = if shape == Shape::Volume { 1 } else { depth as usize };
    let levels = || extent.levels(shape == Shape::Volume).map(|it| it.map(|it| it as usize));
    let needed: usize = levels().map(|[x, y, z]| storage.slice_size(x, y) * z).sum();
    if data.len() < needed {
        return Err(error(format!(
            "the DDS file is cut short: its header calls for {needed} bytes of texels, and it has {}",
            data.len()
        )));
    }
    let (mut bytes, mut offset) = (Vec::with_capacity(size), 0);
    for [width, height, slices] in levels() {
        let slice_size = storage.slice_size(width, height);
        let level_size = slice_size * slices / layers;
        for layer in data[..needed].chunks_exact(needed / layers) {
            for slice in layer[offset..][..level_size].chunks_exact(slice_size) {
                storage.unpack(slice, width, height, &mut bytes);
            }
        }
        offset += level_size;
    }
    Ok(Texels { format, meaning, shape, extent, bytes })
}

/// With the slices, layers or faces.
fn layout(header: &Header, more: Option<&Header10>) -> Result<(Shape, u32)> {
    let volume = (Shape::Volume, header.depth.unwrap_or(1).max(1));
    Ok(match more {
        Some(it) if it.resource_dimension == D3D10ResourceDimension::Texture3D => volume,
        Some(it) if it.misc_flag.contains(ddsfile::MiscFlag::TEXTURECUBE) => {
            (Shape::Cubes, it.array_size.max(1).saturating_mul(6))
        }
        Some(it) => (Shape::Layers, it.array_size.max(1)),
        None if header.caps2.contains(Caps2::VOLUME) => volume,
        None if header.caps2.contains(Caps2::CUBEMAP_ALLFACES) => (Shape::Cubes, 6),
        None if header.caps2.contains(Caps2::CUBEMAP) => {
            return Err(error("the cube map lacks some of its faces"));
        }
        None => (Shape::Layers, 1),
    })
}

/// As DirectXTK's loader maps Direct3D 9's formats, so luminance is red.
fn legacy_storage(file: &[u8], header: &Header) -> Result<Storage> {
    use Storage::*;
    if let Some(FourCC(code)) = header.spf.fourcc {
        return Ok(match (code, &code.to_le_bytes()) {
            (_, b"DXT1") => Bc1,
            (_, b"DXT2" | b"DXT3") => Bc2,
            (_, b"DXT4" | b"DXT5") => Bc3,
            (_, b"ATI1" | b"BC4U" | b"BC4S") => Bc4 { is_signed: code == FourCC::BC4_SNORM },
            (_, b"ATI2" | b"BC5U" | b"BC5S") => Bc5 { is_signed: code == FourCC::BC5_SNORM },
            (FourCC::A16B16G16R16, _) => Plain(Format::Rgba16Unorm),
            (FourCC::Q16W16V16U16, _) => Plain(Format::Rgba16Snorm),
            (FourCC::R16F, _) => Plain(Format::R16Float),
            (FourCC::G16R16F, _) => Plain(Format::Rg16Float),
            (FourCC::A16B16G16R16F, _) => Plain(Format::Rgba16Float),
            (FourCC::R32F, _) => Plain(Format::R32Float),
            (FourCC::G32R32F, _) => Plain(Format::Rg32Float),
            (FourCC::A32B32G32R32F, _) => Plain(Format::Rgba32Float),
            (_, name) => {
                return Err(error(format!(
                    "the format `{}` is not supported",
                    name.escape_ascii()
                )));
            }
        });
    }
    // `ddsfile` keeps the masks of RGB formats only.
    let words = file.get(PIXEL_FORMAT_OFFSET..).unwrap_or_default().as_chunks::<4>().0;
    let [_, flags, _, bits, red, green, blue, alpha] =
        std::array::from_fn(|at| words.get(at).map_or(0, |&it| u32::from_le_bytes(it)));
    let has = |flag| header.spf.flags.intersects(flag);
    let has_alpha = has(PixelFormatFlags::ALPHA_PIXELS | PixelFormatFlags::ALPHA);
    let (alpha, bytes) = (if has_alpha { alpha } else { 0 }, bits as usize / 8);
    Ok(match (bits, red) {
        (16, 0xff) if flags & IS_BUMP_MAP != 0 => Plain(Format::Rg8Snorm),
        (32, 0xff) if flags & IS_BUMP_MAP != 0 => Plain(Format::Rgba8Snorm),
        (32, 0xffff) if flags & IS_BUMP_MAP != 0 => Plain(Format::Rg16Snorm),
        (8 | 16, _) if has(PixelFormatFlags::LUMINANCE) => {
            Masked { bytes, masks: [red, alpha, 0, 0] }
        }
        // D3DX wrote these masks the wrong way round.
        (32, 0x3ff0_0000) => Plain(Format::Rgb10a2Unorm),
        (32, u32::MAX) => Plain(Format::R32Float),
        (8 | 16 | 24 | 32, _) if has(PixelFormatFlags::RGB | PixelFormatFlags::ALPHA) => {
            Masked { bytes, masks: [red, green, blue, alpha] }
        }
        _ => {
            return Err(error(format!(
                "a pixel format of {bits} bits with the flags {flags:#x} is not supported"
            )));
        }
    })
}

pub fn write(texels: &Texels) -> Result<Vec<u8>> {
    let Texels { format, shape, extent, .. } = *texels;
    let dxgi = match format {
        Format::Bgra8Unorm => DxgiFormat::B8G8R8A8_UNorm,
        Format::R64Uint => DxgiFormat::R32G32_UInt,
        _ => {
            let found = PLAIN.iter().find(|it| it.1 == format);
            found.ok_or_else(|| error(format!("DDS has no {}", format.name())))?.0
        }
    };
    let (is_volume, is_cube) = (shape == Shape::Volume, shape == Shape::Cubes);
    let (layers, dimension, caps) = match shape {
        Shape::Volume => (1, D3D10ResourceDimension::Texture3D, Caps2::VOLUME),
        Shape::Cubes => {
            let caps = Caps2::CUBEMAP | Caps2::CUBEMAP_ALLFACES;
            (extent.depth, D3D10ResourceDimension::Texture2D, caps)
        }
        Shape::Layers => (extent.depth, D3D10ResourceDimension::Texture2D, Caps2::empty()),
    };
    let (depth, levels) = (is_volume.then_some(extent.depth), Some(extent.mip_levels));
    let header = Header::new_dxgi(
        extent.height,
        extent.width,
        depth,
        dxgi,
        levels,
        Some(layers),
        Some(caps),
    );
    let count = if is_cube { layers / 6 } else { layers };
    let mut file = MAGIC.to_vec();
    header.and_then(|it| it.write(&mut file)).map_err(error)?;
    let more = Header10::new(dxgi, is_cube, dimension, count, AlphaMode::Unknown);
    more.write(&mut file).map_err(error)?;
    for layer in 0..layers as usize {
        let mut offset = 0;
        for level in extent.levels(is_volume) {
            let whole = level.iter().fold(format.bytes() as usize, |size, &it| size * it as usize);
            let size = whole / layers as usize;
            let own = texels.bytes.get(offset + layer * size..).and_then(|it| it.get(..size));
            file.extend_from_slice(own.ok_or_else(|| error("the texture lacks some texels"))?);
            offset += whole;
        }
    }
    Ok(file)
}
