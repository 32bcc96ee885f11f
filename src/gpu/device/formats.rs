//! wgpu's names for formats, shapes and comparisons.

use wgpu::{CompareFunction, TextureFormat, TextureViewDimension, VertexFormat};

use crate::gpu::Failure;
use crate::gpu::submission::{self, VertexAttribute};
use crate::interface::{Dimension, NumberKind};
use crate::profile::Format;
use crate::run::Comparison;

pub fn texture_format(format: Format) -> Result<TextureFormat, Failure> {
    macro_rules! same_name {
        ($($name:ident)*) => {
            match format {
                $(Format::$name => Ok(TextureFormat::$name),)*
                Format::Rgb32Uint | Format::Rgb32Sint | Format::Rgb32Float => Err(
                    Failure::unsupported(format!("wgpu has no {} textures", format.name())),
                ),
            }
        };
    }
    same_name! {
        R8Unorm R8Snorm R8Uint R8Sint Rg8Unorm Rg8Snorm Rg8Uint
        Rg8Sint Rgba8Unorm Rgba8Snorm Rgba8Uint Rgba8Sint R16Unorm R16Snorm
        R16Uint R16Sint R16Float Rg16Unorm Rg16Snorm Rg16Uint Rg16Sint
        Rg16Float Rgba16Unorm Rgba16Snorm Rgba16Uint Rgba16Sint Rgba16Float R32Uint
        R32Sint R32Float Rg32Uint Rg32Sint Rg32Float Rgba32Uint Rgba32Sint
        Rgba32Float Bgra8Unorm Rgb10a2Unorm Rgb10a2Uint Rg11b10Ufloat R64Uint
    }
}

pub fn any_texture_format(format: submission::TextureFormat) -> Result<TextureFormat, Failure> {
    match format {
        submission::TextureFormat::Depth => Ok(TextureFormat::Depth32Float),
        submission::TextureFormat::Colour(format) => texture_format(format),
    }
}

pub fn view_dimension(dimension: Dimension) -> TextureViewDimension {
    match dimension {
        Dimension::D2 => TextureViewDimension::D2,
        Dimension::D2Array => TextureViewDimension::D2Array,
        Dimension::D3 => TextureViewDimension::D3,
        Dimension::Cube => TextureViewDimension::Cube,
        Dimension::CubeArray => TextureViewDimension::CubeArray,
    }
}

pub fn vertex_format(
    &VertexAttribute { kind, bits, channels, .. }: &VertexAttribute,
) -> VertexFormat {
    use VertexFormat::*;
    let [one, two, three, four] = match (kind, bits) {
        (NumberKind::Float, 16) => [Float16, Float16x2, Float16x4, Float16x4],
        (NumberKind::Sint, 16) => [Sint16, Sint16x2, Sint16x4, Sint16x4],
        (NumberKind::Uint, 16) => [Uint16, Uint16x2, Uint16x4, Uint16x4],
        (NumberKind::Float, _) => [Float32, Float32x2, Float32x3, Float32x4],
        (NumberKind::Sint, _) => [Sint32, Sint32x2, Sint32x3, Sint32x4],
        (NumberKind::Uint, _) => [Uint32, Uint32x2, Uint32x3, Uint32x4],
    };
    match channels {
        1 => one,
        2 => two,
        3 => three,
        _ => four,
    }
}

pub fn compare_function(comparison: Comparison) -> CompareFunction {
    match comparison {
        Comparison::Never => CompareFunction::Never,
        Comparison::Less => CompareFunction::Less,
        Comparison::Equal => CompareFunction::Equal,
        Comparison::LessEqual => CompareFunction::LessEqual,
        Comparison::Greater => CompareFunction::Greater,
        Comparison::NotEqual => CompareFunction::NotEqual,
        Comparison::GreaterEqual => CompareFunction::GreaterEqual,
        Comparison::Always => CompareFunction::Always,
    }
}

/// What an adapter can do with a format.
pub fn features_of(adapter: &wgpu::Adapter, format: TextureFormat) -> wgpu::TextureFormatFeatures {
    let offered = adapter.features();
    if offered.contains(wgpu::Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES) {
        adapter.get_texture_format_features(format)
    } else {
        format.guaranteed_format_features(offered)
    }
}
