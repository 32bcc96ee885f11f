//! `Buffers` and `PushConstants`.

use rustc_hash::FxHashMap;

use super::number;
use super::yaml::{Fields, Node, Result, quoted};
use crate::run::buffer::Notation::{Float, Hex, Signed, Unsigned};
use crate::run::{
    Buffer, BufferId, Bytes, Data, DataError, DataFormat, Extent, Files, MAX_DATA_BYTES, Reference,
};

/// Over all the buffers of a description that are neither textures nor files.
const MAX_BYTES: u64 = 256 << 20;
const MAX_ARRAY_SIZE: u32 = 4096;
/// Direct3D's limit.
const MAX_CONSTANT_BYTES: u32 = 65536;

pub const FORMATS: [(&str, DataFormat); 15] = [
    ("Hex8", DataFormat::new(Hex, 1)),
    ("Hex16", DataFormat::new(Hex, 2)),
    ("Hex32", DataFormat::new(Hex, 4)),
    ("Hex64", DataFormat::new(Hex, 8)),
    ("UInt16", DataFormat::new(Unsigned, 2)),
    ("UInt32", DataFormat::new(Unsigned, 4)),
    ("UInt64", DataFormat::new(Unsigned, 8)),
    ("Int16", DataFormat::new(Signed, 2)),
    ("Int32", DataFormat::new(Signed, 4)),
    ("Int64", DataFormat::new(Signed, 8)),
    ("Float16", DataFormat::new(Float, 2)),
    ("Float32", DataFormat::new(Float, 4)),
    ("Float64", DataFormat::new(Float, 8)),
    ("Depth32", DataFormat::new(Float, 4)),
    ("Bool", DataFormat::new(Unsigned, 4)),
];

#[derive(Default)]
pub struct Buffers {
    pub list: Vec<Buffer>,
    pub files: Vec<Reference>,
    by_name: FxHashMap<String, BufferId>,
    total_bytes: u64,
    /// Of textures and files.
    large_bytes: u64,
}

impl Buffers {
    pub fn named(&self, node: Node) -> Result<(BufferId, &Buffer)> {
        let id = self.by_name.get(node.text()?);
        let id = *id.ok_or_else(|| node.expected("the name of one of the Buffers"))?;
        Ok((id, &self.list[id.0]))
    }

    pub fn read(&mut self, node: Node, files: Files) -> Result<()> {
        let fields = node.fields(
            "Name Format Channels Stride ArraySize Data File FillSize FillValue OutputProps",
        )?;
        let name = fields.required("Name")?.text()?;
        let format = fields.required("Format")?.choice(&FORMATS)?;
        let channels =
            fields.optional("Channels", |it| it.integer(1, MAX_CONSTANT_BYTES))?.unwrap_or(1);
        let stride = fields.optional("Stride", Node::count)?.filter(|&stride| stride > 0);
        if stride.is_some() && channels > 1 {
            return Err(node.line.error("a buffer has a Stride or several Channels, not both"));
        }
        let extent = fields.optional("OutputProps", extent)?;
        let (line, data) = (node.line, Vec::new().into());
        let mut buffer = Buffer { name: name.into(), line, format, channels, stride, data, extent };
        match fields.get("File") {
            Some(named) => self.load(&fields, named, &mut buffer, files)?,
            None => buffer.data = self.data(&fields, format)?.into(),
        }
        // The suite takes the first of two buffers with one name.
        self.by_name.entry(name.into()).or_insert(BufferId(self.list.len()));
        self.list.push(buffer);
        Ok(())
    }

    /// An image gives its size to a buffer without `OutputProps`.
    fn load(
        &mut self,
        fields: &Fields,
        node: Node,
        buffer: &mut Buffer,
        files: Files,
    ) -> Result<()> {
        if ["Data", "FillSize", "FillValue"].iter().any(|key| fields.get(key).is_some()) {
            return Err(node.line.error("a buffer with a File has no Data or FillSize"));
        }
        let count = fields.optional("ArraySize", |it| it.integer(1, MAX_ARRAY_SIZE))?.unwrap_or(1);
        let names = if count == 1 { vec![node.text()?] } else { node.each(Node::text)? };
        if names.len() != count as usize {
            let message = format!("ArraySize is {count}, but File has {} names", names.len());
            return Err(node.line.error(message));
        }
        for (array_index, name) in names.into_iter().enumerate() {
            let failed = |it: DataError| node.line.error(format!("{}: {it}", name.escape_debug()));
            let (path, data) = files(name).map_err(failed)?;
            if let Data::Texels(texels) = &data {
                buffer.extent.get_or_insert(texels.extent);
            }
            let bytes = buffer.bytes_from(data).map_err(failed)?;
            if array_index > 0 && bytes.0.len() != buffer.size() {
                return Err(node.line.error("the files differ in length"));
            }
            self.spend(fields, bytes.0.len() as u64)?;
            buffer.data.push(bytes);
            self.files.push(Reference { buffer: BufferId(self.list.len()), array_index, path });
        }
        Ok(())
    }

    fn data(&mut self, fields: &Fields, format: DataFormat) -> Result<Vec<Bytes>> {
        let count = fields.optional("ArraySize", |it| it.integer(1, MAX_ARRAY_SIZE))?.unwrap_or(1);
        let fill_size = fields.optional("FillSize", Node::count)?;
        if let Some(size) = fill_size.filter(|&size| size > 0 || fields.get("Data").is_none()) {
            if let Some(data) = fields.get("Data") {
                return Err(data.line.error("a buffer has Data or a FillSize, not both"));
            }
            self.spend(fields, u64::from(size) * u64::from(count))?;
            let bits = fields.optional("FillValue", |it| value(it, format))?.unwrap_or(0);
            let pattern = &bits.to_le_bytes()[..format.bytes.into()];
            let mut bytes = pattern.repeat((size as usize).div_ceil(pattern.len()));
            bytes.truncate(size as usize);
            return Ok(vec![Bytes(bytes); count as usize]);
        }
        if fields.get("FillValue").is_some() {
            return Err(fields.missing("the `FillSize` for its `FillValue`"));
        }
        let node = fields.get("Data").ok_or_else(|| fields.missing("`Data` or `FillSize`"))?;
        let data = if count == 1 {
            vec![values(node, format)?]
        } else {
            node.each(|it| values(it, format))?
        };
        if data.len() != count as usize {
            return Err(node
                .line
                .error(format!("ArraySize is {count}, but Data has {} lists", data.len())));
        }
        if data.windows(2).any(|pair| pair[0].0.len() != pair[1].0.len()) {
            return Err(node.line.error("the lists of Data differ in length"));
        }
        self.spend(fields, data.iter().map(|it| it.0.len() as u64).sum())?;
        Ok(data)
    }

    /// Adds one block of push constants, as a buffer that no name refers to.
    pub fn read_block(&mut self, fields: &Fields, name: String) -> Result<BufferId> {
        let mut block = Vec::new();
        fields.required("Values")?.each(|node| {
            let fields = node.fields("Format Offset Data")?;
            let bytes =
                values(fields.required("Data")?, fields.required("Format")?.choice(&FORMATS)?)?.0;
            let start = fields.required("Offset")?.integer(0, MAX_CONSTANT_BYTES)? as usize;
            let end = start + bytes.len();
            block.resize(block.len().max(end), 0);
            block[start..end].copy_from_slice(&bytes);
            Ok(())
        })?;
        self.spend(fields, block.len() as u64)?;
        self.list.push(Buffer {
            name,
            line: fields.line(),
            format: DataFormat::new(Hex, 4),
            channels: 1,
            stride: None,
            data: vec![Bytes(block)].into(),
            extent: None,
        });
        Ok(BufferId(self.list.len() - 1))
    }

    fn spend(&mut self, fields: &Fields, bytes: u64) -> Result<()> {
        let (total, limit, what) = match fields.get("File").or(fields.get("OutputProps")) {
            Some(_) => (&mut self.large_bytes, MAX_DATA_BYTES, "textures and files"),
            None => (&mut self.total_bytes, MAX_BYTES, "buffers"),
        };
        *total += bytes;
        if *total > limit {
            let message = format!("the {what} hold more than {} MiB in all", limit >> 20);
            return Err(fields.line().error(message));
        }
        Ok(())
    }
}

/// Checks that a buffer is as large as its `OutputProps` say.
pub fn check_texture(buffer: &Buffer, is_volume: bool) -> Result<()> {
    let name = quoted(&buffer.name);
    let missing =
        || buffer.line.error(format!("{name} is used as a texture, so `OutputProps` is missing"));
    let texels = buffer.extent.ok_or_else(missing)?.texel_count(is_volume);
    let (size, needed) = (buffer.size(), texels.saturating_mul(buffer.element_size().into()));
    if size as u64 != needed {
        return Err(buffer
            .line
            .error(format!("{name} has {size} bytes, but its OutputProps need {needed}")));
    }
    Ok(())
}

fn value(node: Node, format: DataFormat) -> Result<u64> {
    let what = match (format.notation, format.bytes) {
        (Float, 2) => "the bits of a half, such as 0x3c00",
        (Float, _) => "a number",
        (Signed, _) => "a signed integer that fits the Format",
        (Hex | Unsigned, _) => "an unsigned integer that fits the Format",
    };
    node.parsed(what, |text| number::bits(text, format))
}

fn values(node: Node, format: DataFormat) -> Result<Bytes> {
    let mut bytes = Vec::new();
    node.each(|item| {
        bytes.extend_from_slice(&value(item, format)?.to_le_bytes()[..format.bytes.into()]);
        Ok(())
    })?;
    Ok(Bytes(bytes))
}

fn extent(node: Node) -> Result<Extent> {
    let fields = node.fields("Width Height Depth MipLevels SampleCount")?;
    let size = |key| fields.required(key)?.integer(1, Extent::MAX_SIDE);
    let (width, height, depth) = (size("Width")?, size("Height")?, size("Depth")?);
    let max_levels = width.max(height).max(depth).ilog2() + 1;
    let mip_levels = fields.optional("MipLevels", |it| it.integer(1, max_levels))?.unwrap_or(1);
    let count = |text: &str| text.parse().ok().filter(|it| Extent::SAMPLE_COUNTS.contains(it));
    let samples = fields.optional("SampleCount", |it| it.parsed("1, 2, 4, 8 or 16", count))?;
    let samples = samples.unwrap_or(1);
    if samples > 1 && mip_levels > 1 {
        return Err(node.line.error("a multisampled texture has one mip level"));
    }
    Ok(Extent { width, height, depth: depth * samples, mip_levels, samples })
}
