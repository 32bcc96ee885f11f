//! Textures as pictures: reading their texels as colours, and making one from an image file.

use std::io::Cursor;

use image::imageops::{FilterType, resize};
use image::{ImageError, ImageReader, Rgba32FImage};

use super::{Buffer, Bytes, DataFormat, Extent, Notation, Schema, texel};
use crate::profile::Encoding;

/// A larger image would not fit in a description.
const MAX_IMAGE_SIDE: u32 = 512;

impl Schema {
    /// The channels of a record, as a shader reads them.
    pub fn texel(&self, bytes: &[u8], index: usize) -> Option<Vec<f64>> {
        let record = bytes.get(index * self.stride..)?.get(..self.stride)?;
        match self
            .format
            .filter(|it| it.bytes() as usize == self.stride && it.encoding() != Encoding::Uint)
        {
            Some(format) => Some(texel::numbers(format, record)),
            None => {
                let numbers = self.numbers().take(4);
                numbers
                    .map(|(at, field, _)| Some(field.format.number(field.format.read(record, at)?)))
                    .collect()
            }
        }
    }
}

impl Buffer {
    /// This texture with a PNG or JPEG file in each layer, and with mip levels if it had them. A
    /// texture that the shader only reads as colours takes bytes; any other keeps its format.
    pub fn with_image(&self, schema: &Schema, file: &[u8]) -> Result<Self, ImageError> {
        let mut image = ImageReader::new(Cursor::new(file)).with_guessed_format()?.decode()?;
        let old = self.extent.unwrap_or(Extent { width: 1, height: 1, depth: 1, mip_levels: 1 });
        let is_float = self.format.notation == Notation::Float || self.format.bytes == 1;
        let takes_bytes = is_float && self.channels > 1 && !schema.is_output();
        let limit = if takes_bytes { MAX_IMAGE_SIDE } else { MAX_IMAGE_SIDE / 2 };
        // Layers, faces and lines have shapes that the shader relies on.
        if old.depth > 1 || old.height == 1 || self.data.len() > 1 {
            image = image.resize_exact(old.width, old.height, FilterType::Triangle);
        } else if image.width().max(image.height()) > limit {
            image = image.thumbnail(limit, limit);
        }
        let image = image.into_rgba32f();
        let (width, height) = image.dimensions();
        let mip_levels = if old.mip_levels > 1 { width.max(height).ilog2() + 1 } else { 1 };
        let mip_levels =
            if (width, height) == (old.width, old.height) { old.mip_levels } else { mip_levels };
        let extent = Extent { width, height, mip_levels, ..old };
        let format = if takes_bytes && self.data.len() == 1 {
            DataFormat::new(Notation::Hex, 1)
        } else {
            self.format
        };
        let channels = self.element_size() / u32::from(self.format.bytes);
        let mut bytes = Vec::new();
        for [width, height, depth] in extent.levels(schema.is_volume) {
            let level = resize(&image, width, height, FilterType::Triangle);
            bytes.extend(encode(&level, format, channels as usize).repeat(depth as usize));
        }
        let mut data = self.data.clone();
        data.get_mut(schema.array_index).into_iter().for_each(|it| *it = Bytes(bytes.clone()));
        Ok(Self { format, channels, stride: None, data, extent: Some(extent), ..self.clone() })
    }
}

/// Integers get 0 to 255.
fn encode(image: &Rgba32FImage, format: DataFormat, channels: usize) -> Vec<u8> {
    let numbers = image
        .pixels()
        .flat_map(|pixel| pixel.0.into_iter().chain([0.0].into_iter().cycle()).take(channels));
    let bits = numbers.map(f64::from).map(|value| match format.notation {
        Notation::Float => format.bits_of((value * 1e4).round() / 1e4),
        _ => format.bits_of((value * 255.0).round()),
    });
    bits.flat_map(|bits| bits.to_le_bytes().into_iter().take(format.bytes.into())).collect()
}
