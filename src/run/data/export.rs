//! A buffer as a file that other programs open.

use super::texels::{Meaning, Shape, Texels};
use super::{Result, dds, error, images};
use crate::dxil::ResourceKind;
use crate::run::{Buffer, Extent, Schema, texel};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Export {
    Png,
    Exr,
    Dds,
    Csv,
}

impl Export {
    pub const ALL: [Self; 4] = [Self::Png, Self::Exr, Self::Dds, Self::Csv];

    pub fn extension(self) -> &'static str {
        match self {
            Self::Png => "png",
            Self::Exr => "exr",
            Self::Dds => "dds",
            Self::Csv => "csv",
        }
    }

    pub fn suits(self, schema: &Schema) -> bool {
        self == Self::Csv || schema.extent.is_some()
    }

    pub fn encode(self, schema: &Schema, buffers: &[Buffer]) -> Result<Vec<u8>> {
        let bytes = schema.bytes(buffers);
        match self {
            Self::Png => images::write_png(&texels(schema, buffers)?),
            Self::Exr => images::write_exr(&texels(schema, buffers)?),
            Self::Dds => dds::write(&texels(schema, buffers)?),
            Self::Csv => table(schema, bytes).map_err(error),
        }
    }
}

fn texels(schema: &Schema, buffers: &[Buffer]) -> Result<Texels> {
    let extent = schema.extent.ok_or_else(|| error("it is no texture, so it saves as CSV only"))?;
    // `Hex` data has the type that the shader reads it as.
    let by_shader = || {
        let Buffer { format, channels, .. } = *buffers.get(schema.buffer.0)?;
        crate::run::DataFormat { notation: schema.texel?.0.notation, ..format }
            .view_format(channels)
    };
    let format = schema.format.or_else(by_shader);
    let format = format.ok_or_else(|| error("its Format and Channels name no texel format"))?;
    let shape = match schema.kind {
        _ if schema.is_volume => Shape::Volume,
        Some(ResourceKind::TextureCube | ResourceKind::TextureCubeArray) => Shape::Cubes,
        _ => Shape::Layers,
    };
    let bytes = schema.bytes(buffers).to_vec();
    if bytes.len() != extent.checked_size(shape, format)? {
        return Err(error(format!("its bytes are not those of a {} texture", format.name())));
    }
    Ok(Texels { format, meaning: Meaning::Plain, shape, extent, bytes })
}

/// A row for each record, or for each texel of the first mip level.
fn table(schema: &Schema, bytes: &[u8]) -> csv::Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    let records = bytes.chunks_exact(schema.stride).enumerate();
    let numbers = |record: &[u8]| -> Vec<String> {
        let text = |(at, field, _): (usize, &crate::run::Field, _)| {
            field.format.read(record, at).map(|it| field.format.text(it)).unwrap_or_default()
        };
        schema.numbers().map(text).collect()
    };
    let format = schema.format.filter(|it| it.bytes() as usize == schema.stride);
    if let Some((Extent { width, height, depth, .. }, format)) = schema.extent.zip(format) {
        let [width, height, depth] = [width, height, depth].map(|it| it as usize);
        writer.write_record(&["x", "y", "z", "r", "g", "b", "a"][..3 + format.channel_count()])?;
        for (at, record) in records.take(width * height * depth) {
            let place = [at % width, at / width % height, at / width / height];
            let text = |it: f64| match texel::is_integer(format) {
                true => it.to_string(),
                false => format!("{:?}", it as f32),
            };
            let channels = texel::numbers(format, record).into_iter().map(text);
            writer.write_record(place.map(|it| it.to_string()).into_iter().chain(channels))?;
        }
    } else {
        let names = schema.numbers().map(|(_, field, (row, column))| field.name_of(row, column));
        let names = names.map(|it| if it.is_empty() { "value".into() } else { it });
        writer.write_record(["Element".to_owned()].into_iter().chain(names))?;
        for (at, record) in records {
            writer.write_record([at.to_string()].into_iter().chain(numbers(record)))?;
        }
    }
    writer.into_inner().map_err(|it| it.into_error().into())
}
