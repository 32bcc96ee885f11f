//! A texture as a file has it, and its conversion to the format of a buffer.

use rayon::prelude::*;

use super::{Result, check_size, error};
use crate::profile::{Encoding, Format};
use crate::run::{DataFormat, Extent, Notation, texel};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Layers,
    Cubes,
    Volume,
}

/// What a format leaves unsaid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    Plain,
    /// A shader reads the colours as linear light.
    Srgb,
    /// A shader that wants integers gets the bits.
    Typeless,
    /// A float and an integer, of which a shader sees one.
    DepthStencil,
}

#[derive(Debug)]
pub struct Texels {
    pub format: Format,
    pub meaning: Meaning,
    pub shape: Shape,
    pub extent: Extent,
    /// Level by level, each with all its layers.
    pub bytes: Vec<u8>,
}

impl Extent {
    /// The bytes of such a texture, if Direct3D could make it and it is not too large.
    pub(super) fn checked_size(self, shape: Shape, format: Format) -> Result<usize> {
        let Self { width, height, depth, mip_levels, .. } = self;
        if [width, height, depth].iter().any(|side| !(1..=Self::MAX_SIDE).contains(side)) {
            return Err(error(format!(
                "it is {width}×{height}×{depth}, and a texture's sides are from 1 to {}",
                Self::MAX_SIDE
            )));
        }
        let is_volume = shape == Shape::Volume;
        let most = width.max(height).max(if is_volume { depth } else { 1 }).ilog2() + 1;
        if mip_levels > most {
            return Err(error(format!(
                "it claims {mip_levels} mip levels, and {width}×{height} has at most {most}"
            )));
        }
        check_size(self.texel_count(is_volume) * u64::from(format.bytes()))
    }
}

impl Texels {
    /// Such as "a 64×64 cube map".
    pub fn describe(&self) -> String {
        let Extent { width, height, depth, .. } = self.extent;
        match (self.shape, depth) {
            (Shape::Volume, _) => format!("a {width}×{height}×{depth} volume"),
            (Shape::Cubes, 6) => format!("a {width}×{height} cube map"),
            (Shape::Cubes, _) => format!("an array of {} cube maps", depth / 6),
            (Shape::Layers, 1) => format!("a {width}×{height} image"),
            (Shape::Layers, _) => format!("an array of {depth} {width}×{height} images"),
        }
    }

    /// The smallest format that loses nothing of what a shader of floats reads.
    pub fn float_format(&self) -> DataFormat {
        match (self.meaning, self.format.encoding(), self.format.channel_bits()) {
            (Meaning::Srgb, ..) => DataFormat::FLOAT,
            (_, Encoding::Unorm, [8, ..]) => DataFormat::new(Notation::Hex, 1),
            (_, Encoding::Float, [16 | 11, ..]) => DataFormat::new(Notation::Float, 2),
            _ => DataFormat::FLOAT,
        }
    }

    /// As a texture of this extent holds them. In a multisampled one, an image that has only the
    /// layers gives its texels to every sample.
    pub fn fill(&self, extent: Extent, format: DataFormat, channels: u32) -> Result<Vec<u8>> {
        let bytes = self.convert(format, channels, extent.mip_levels)?;
        if extent.depth == self.extent.depth {
            return Ok(bytes);
        }
        let samples = extent.samples as usize;
        check_size(bytes.len() as u64 * samples as u64)?;
        let layers = bytes.chunks(bytes.len() / self.extent.depth as usize);
        Ok(layers.flat_map(|layer| vec![layer; samples]).collect::<Vec<_>>().concat())
    }

    /// The first `levels` mip levels, as a buffer of this format holds them.
    pub fn convert(&self, format: DataFormat, channels: u32, levels: u32) -> Result<Vec<u8>> {
        let to = self.target(format, channels).ok_or_else(|| {
            error(format!("no texture has {channels} channels of {} bits", format.bits()))
        })?;
        let is_integer = texel::is_integer(to);
        let from = self.viewed_as(is_integer)?;
        let extent = Extent { mip_levels: levels.min(self.extent.mip_levels), ..self.extent };
        let mut bytes = vec![0; extent.checked_size(self.shape, to)?];
        let linear: Option<[u32; 256]> = (self.meaning == Meaning::Srgb && !is_integer)
            .then(|| std::array::from_fn(|code| linear_from_srgb(code as f64 / 255.0).to_bits()));
        let is_depth = self.meaning == Meaning::DepthStencil;
        if let Some(same) = self.bytes.get(..bytes.len())
            && from == to
            && linear.is_none()
            && !is_depth
        {
            bytes.copy_from_slice(same);
            return Ok(bytes);
        }
        let sources = self.bytes.par_chunks_exact(from.bytes() as usize);
        bytes.par_chunks_exact_mut(to.bytes() as usize).zip(sources).for_each(|(place, source)| {
            let mut texel = texel::decode(from, source);
            if let Some(linear) = &linear {
                for (channel, &code) in texel.iter_mut().zip(source).take(3) {
                    *channel = linear[usize::from(code)];
                }
            }
            // Direct3D's views have the depth in red, and the stencil in green.
            if is_depth {
                texel[usize::from(!is_integer)] = 0;
            }
            texel::encode(to, texel, place);
        });
        Ok(bytes)
    }

    /// `Hex` data has no type, so it takes the file's.
    fn target(&self, format: DataFormat, channels: u32) -> Option<Format> {
        let encoding = match self.format.encoding() {
            it @ (Encoding::Uint | Encoding::Sint) => it,
            _ if format.bytes == 1 => Encoding::Unorm,
            _ => Encoding::Float,
        };
        format
            .view_format(channels)
            .or_else(|| Format::with(encoding, format.bits(), channels as usize))
    }

    fn viewed_as(&self, is_integer: bool) -> Result<Format> {
        let (own, bits) = (self.format, self.format.channel_bits());
        let mut all = Format::ALL.iter().copied();
        let cast = all.find(|it| it.encoding() == Encoding::Uint && it.channel_bits() == bits);
        let may_cast = own.encoding() == Encoding::Unorm
            || matches!(self.meaning, Meaning::Typeless | Meaning::DepthStencil);
        match cast {
            _ if texel::is_integer(own) == is_integer => Ok(own),
            Some(cast) if is_integer && may_cast => Ok(cast),
            _ => {
                let [held, wanted] =
                    if is_integer { ["floats", "integers"] } else { ["integers", "floats"] };
                Err(error(format!("it holds {held} ({}), and the texture {wanted}", own.name())))
            }
        }
    }
}

fn linear_from_srgb(value: f64) -> f32 {
    (if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }) as f32
}
