//! wgpu's names for formats and shapes.

use wgpu::{TextureFormat, TextureViewDimension, VertexFormat};

use super::Device;
use crate::gpu::Failure;
use crate::interface::{Dimension, NumberKind};
use crate::profile::Format;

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

pub fn format_name(format: TextureFormat) -> String {
    format!("{format:?}").to_lowercase()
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

/// The format of four 32-bit components.
pub fn wide_vertex_format(kind: NumberKind) -> VertexFormat {
    match kind {
        NumberKind::Float => VertexFormat::Float32x4,
        NumberKind::Sint => VertexFormat::Sint32x4,
        NumberKind::Uint => VertexFormat::Uint32x4,
    }
}

impl Device {
    /// What this device can do with a format.
    pub(super) fn format_features(
        &self,
        format: TextureFormat,
    ) -> Result<wgpu::TextureFormatFeatures, Failure> {
        let offered = self.device.features();
        if !offered.contains(format.required_features()) {
            let name = format_name(format);
            return Err(Failure::unsupported(format!("the adapter lacks {name} textures")));
        }
        Ok(if offered.contains(wgpu::Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES) {
            self.adapter.get_texture_format_features(format)
        } else {
            format.guaranteed_format_features(offered)
        })
    }
}
