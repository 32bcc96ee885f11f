//! The formats that hold one image: EXR, HDR, TGA, PNG and JPEG.

use std::io::Cursor;

use exr::meta::MetaData;
use exr::prelude::{
    AnyChannel, AnyChannels, FlatSamples, Image, ReadChannels, ReadLayers, WritableImage,
};
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, Limits};

use super::texels::{Meaning, Shape, Texels};
use super::{MAX_DATA_BYTES, Result, check_size, damaged, error};
use crate::profile::{Encoding, Format};
use crate::run::{Extent, texel};

const CHANNELS: [&str; 4] = ["R", "G", "B", "A"];

fn plain(format: Format, extent: Extent, bytes: Vec<u8>) -> Texels {
    Texels { format, meaning: Meaning::Plain, shape: Shape::Layers, extent, bytes }
}

pub fn read(file: &[u8], kind: ImageFormat) -> Result<Texels> {
    let name = format!("{kind:?}").to_uppercase();
    let failed = |cause| match cause {
        ImageError::Limits(_) => error(format!("the {name} image is too large: {cause}")),
        ImageError::Unsupported(_) => error(cause),
        _ => damaged(&name)(cause),
    };
    let (mut reader, mut limits) =
        (ImageReader::with_format(Cursor::new(file), kind), Limits::default());
    limits.max_alloc = Some(MAX_DATA_BYTES);
    reader.limits(limits);
    let decoder = reader.into_decoder().map_err(failed)?;
    // The decoder makes up what a JPEG file lacks.
    if kind == ImageFormat::Jpeg && !has_jpeg_end(file) {
        return Err(error("the JPEG file is cut short"));
    }
    let ((width, height), colour) = (decoder.dimensions(), decoder.color_type());
    let format = match colour.bytes_per_pixel() / colour.channel_count() {
        1 => Format::Rgba8Unorm,
        2 => Format::Rgba16Unorm,
        _ => Format::Rgba32Float,
    };
    let extent = Extent::flat(width, height);
    extent.checked_size(Shape::Layers, format)?;
    let image = DynamicImage::from_decoder(decoder).map_err(failed)?;
    let bytes = match format {
        Format::Rgba8Unorm => image.into_rgba8().into_raw(),
        Format::Rgba16Unorm => image.into_rgba16().iter().flat_map(|it| it.to_le_bytes()).collect(),
        _ => image.into_rgba32f().iter().flat_map(|it| it.to_le_bytes()).collect(),
    };
    Ok(plain(format, extent, bytes))
}

/// Whether the last scan is followed by the end-of-image marker.
fn has_jpeg_end(file: &[u8]) -> bool {
    let last = |marker| memchr::memmem::rfind(file, &[0xff, marker]);
    last(0xd9) > last(0xda)
}

/// The first layer. Without channels named R, G, B or A, its first four stand for those.
pub fn read_exr(file: &[u8]) -> Result<Texels> {
    let side = |it: usize| u32::try_from(it).unwrap_or(u32::MAX);
    for header in MetaData::read_from_buffered(file, false).map_err(damaged("EXR"))?.headers {
        let size = header.layer_size;
        Extent::flat(side(size.0), side(size.1))
            .checked_size(Shape::Layers, Format::Rgba32Float)?;
        check_size(size.area() as u64 * header.channels.bytes_per_pixel as u64)?;
    }
    let reader = exr::prelude::read().no_deep_data().largest_resolution_level().all_channels();
    let reader = reader.first_valid_layer().all_attributes().non_parallel();
    let layer = reader.from_buffered(Cursor::new(file)).map_err(damaged("EXR"))?.layer_data;
    let all = &layer.channel_data.list;
    let named = |name: &str| {
        let is_last = |it: &&AnyChannel<_>| it.name.to_string().rsplit('.').next() == Some(name);
        all.iter().find(|it| it.name.eq(name)).or_else(|| all.iter().find(is_last))
    };
    let mut chosen = CHANNELS.map(named);
    if chosen[..3].iter().all(Option::is_none) {
        let mut others = all.iter().filter(|it| !it.name.eq("A"));
        chosen[..3].fill_with(|| others.next());
    }
    let all_are =
        |is: fn(&FlatSamples) -> bool| chosen.iter().flatten().all(|it| is(&it.sample_data));
    let format = match () {
        () if all_are(|it| matches!(it, FlatSamples::U32(_))) => Format::Rgba32Uint,
        () if all_are(|it| matches!(it, FlatSamples::F16(_))) => Format::Rgba16Float,
        () => Format::Rgba32Float,
    };
    let (size, width) = (format.bytes() as usize, format.bytes() as usize / 4);
    let (mut blank, one) =
        (vec![0; size], if texel::is_integer(format) { 1 } else { 1f32.to_bits() });
    texel::encode(format, [0, 0, 0, one], &mut blank);
    let mut bytes = blank.repeat(layer.size.area());
    for (at, channel) in chosen.iter().enumerate() {
        let places = bytes.chunks_exact_mut(width).skip(at).step_by(4);
        match channel.map(|it| &it.sample_data) {
            None => {}
            Some(FlatSamples::F16(halves)) if width == 2 => {
                places.zip(halves).for_each(|(to, it)| to.copy_from_slice(&it.to_le_bytes()));
            }
            Some(FlatSamples::U32(words)) if texel::is_integer(format) => {
                places.zip(words).for_each(|(to, it)| to.copy_from_slice(&it.to_le_bytes()));
            }
            Some(samples) => {
                let floats = places.zip(samples.values_as_f32());
                floats.for_each(|(to, it)| to.copy_from_slice(&it.to_le_bytes()));
            }
        }
    }
    Ok(plain(format, Extent::flat(side(layer.size.0), side(layer.size.1)), bytes))
}

/// The first mip level, with its layers one below the other.
fn stacked(texels: &Texels) -> ([u32; 2], impl Iterator<Item = texel::Texel> + Clone) {
    let (Extent { width, height, depth, .. }, format) = (texels.extent, texels.format);
    let count = width as usize * height as usize * depth as usize;
    let records = texels.bytes.chunks_exact(format.bytes() as usize).take(count);
    ([width, height * depth], records.map(move |it| texel::decode(format, it)))
}

/// With 32 bits for each channel. EXR has no signed integers, so those become floats.
pub fn write_exr(texels: &Texels) -> Result<Vec<u8>> {
    let ([width, height], all) = stacked(texels);
    let all: Vec<_> = all.collect();
    let channel = |(at, name): (usize, &&str)| {
        let words = all.iter().map(|texel| texel[at]);
        let samples = match texels.format.encoding() {
            Encoding::Uint => FlatSamples::U32(words.collect()),
            Encoding::Sint => FlatSamples::F32(words.map(|it| it.cast_signed() as f32).collect()),
            _ => FlatSamples::F32(words.map(f32::from_bits).collect()),
        };
        AnyChannel::new(*name, samples)
    };
    let channels = CHANNELS.iter().enumerate().take(texels.format.channel_count().max(3));
    let channels = AnyChannels::sort(channels.map(channel).collect());
    let size = (width as usize, height as usize);
    let image = Image::from_encoded_channels(size, exr::image::Encoding::FAST_LOSSLESS, channels);
    let mut file = Cursor::new(Vec::new());
    image.write().non_parallel().to_buffered(&mut file).map_err(error)?;
    Ok(file.into_inner())
}

/// Floats from 0 to 1, and integers from 0 to 255, take a byte. One channel is grey.
pub fn write_png(texels: &Texels) -> Result<Vec<u8>> {
    let ([width, height], all) = stacked(texels);
    let (encoding, count) = (texels.format.encoding(), texels.format.channel_count());
    let byte = |word: u32| match encoding {
        Encoding::Uint => word.min(255) as u8,
        Encoding::Sint => word.cast_signed().clamp(0, 255) as u8,
        _ => (f32::from_bits(word) * 255.0).round() as u8,
    };
    let colour = match count {
        1 => image::ColorType::L8,
        4 => image::ColorType::Rgba8,
        _ => image::ColorType::Rgb8,
    };
    let kept = usize::from(colour.channel_count());
    let bytes: Vec<_> = all.flat_map(|texel| texel.map(byte).into_iter().take(kept)).collect();
    let mut file = Cursor::new(Vec::new());
    image::write_buffer_with_format(&mut file, &bytes, width, height, colour, ImageFormat::Png)
        .map_err(error)?;
    Ok(file.into_inner())
}
