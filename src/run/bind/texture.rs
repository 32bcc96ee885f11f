//! A texture from an image file or from raw bytes.

use super::wrong_kind;
use crate::dxil::ResourceKind;
use crate::interface::Source;
use crate::run::data::{Data, Result, Shape, Texels, error};
use crate::run::{Buffer, Extent, Notation, Schema};

pub fn buffer(old: &Buffer, schema: &Schema, data: &Data) -> Result<Buffer> {
    match data {
        Data::Texels(texels) => from_texels(old, schema, texels),
        Data::Raw(bytes) => from_bytes(old, schema, bytes),
        other => {
            Err(wrong_kind(other, "a texture takes DDS, EXR, HDR, TGA, PNG, JPEG or raw bytes"))
        }
    }
}

fn from_texels(old: &Buffer, schema: &Schema, texels: &Texels) -> Result<Buffer> {
    if let Some(kind) = schema.kind.filter(|&kind| !fits(texels, kind)) {
        let (given, wanted) = (texels.describe(), kind.name());
        return Err(error(format!("it holds {given}, and the shader declares a {wanted}")));
    }
    let own = (old.format, old.element_size() / u32::from(old.format.bytes));
    // What is written must fit, and neither a heap nor an array has a format for each element.
    let is_fixed = schema.is_output()
        || old.data.len() > 1
        || matches!(schema.source, Some(Source::ResourceHeap(_)));
    let (format, channels) = match schema.texel.filter(|_| !is_fixed) {
        // One channel may be compared as depth, which takes 32 bits.
        Some((format, channels @ 2..))
            if format.notation == Notation::Float && format.bytes == 4 =>
        {
            (texels.float_format(), channels)
        }
        Some(declared) => declared,
        None => own,
    };
    let extent = extent_for(schema, texels.extent);
    let (bytes, extent) = (texels.fill(extent, format, channels)?, Some(extent));
    let stride = old.stride.filter(|_| own == (format, channels));
    let channels = if stride.is_some() { old.channels } else { channels };
    Ok(Buffer { format, channels, stride, extent, ..old.holding(bytes) })
}

/// The images of an array are the samples of a multisampled texture, where their count allows.
fn extent_for(schema: &Schema, given: Extent) -> Extent {
    let first = Extent { mip_levels: 1, ..given };
    let samples = schema.extent.map_or(1, |it| it.samples);
    match schema.kind {
        Some(ResourceKind::Texture2DMs) if given.depth > 1 => {
            Extent { samples: given.depth, ..first }
        }
        Some(kind) if kind.is_multisampled() => match given.depth.is_multiple_of(samples) {
            true => Extent { samples, ..first },
            false => Extent { samples, depth: given.depth * samples, ..first },
        },
        _ if schema.is_output() => first,
        _ => given,
    }
}

fn fits(texels: &Texels, kind: ResourceKind) -> bool {
    use ResourceKind::*;
    let Extent { width, height, depth, .. } = texels.extent;
    match kind {
        Texture3D => texels.shape == Shape::Volume || depth == 1,
        _ if texels.shape == Shape::Volume && depth > 1 => false,
        Texture1D => height == 1 && depth == 1,
        Texture1DArray => height == 1,
        Texture2D => depth == 1,
        Texture2DMs => Extent::SAMPLE_COUNTS.contains(&depth),
        TextureCube => width == height && depth == 6,
        TextureCubeArray => width == height && depth.is_multiple_of(6),
        _ => true,
    }
}

/// Raw bytes have no shape of their own, so they are all the levels of this one, or its first.
fn from_bytes(old: &Buffer, schema: &Schema, bytes: &[u8]) -> Result<Buffer> {
    let all = old.extent.unwrap_or(Extent::flat(1, 1));
    let first = Extent { mip_levels: 1, ..all };
    let size = |it: Extent| it.texel_count(schema.is_volume) * u64::from(old.element_size());
    match [all, first].into_iter().find(|&it| size(it) == bytes.len() as u64) {
        extent @ Some(_) => Ok(Buffer { extent, ..old.holding(bytes.to_vec()) }),
        None => Err(error(format!(
            "it is no known kind of image, and its {} bytes are not the {} of {}×{}×{} texels of {} bytes",
            bytes.len(),
            size(first),
            first.width,
            first.height,
            first.depth,
            old.element_size()
        ))),
    }
}
