//! Each buffer of a setup as a table of records, with the names and types that its shaders give it.

use super::generate::texel_format;
use super::survey::{Survey, Surveyed};
use super::{
    Buffer, BufferId, BufferView, Camera, Capture, DataFormat, Extent, Field, Notation, Setup,
    View, Work, signature_fields,
};
use crate::dxil::{ResourceKind, Stage};
use crate::interface::Source;
use crate::profile::{Encoding, Format};

/// A description may give any stride, and a record is looked at number by number.
const MAX_RECORD_BYTES: u32 = 65536;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Constants,
    /// A vertex shader's attributes, or a lone pixel shader's varyings.
    Attributes,
    ReadOnly,
    Writable,
    Drawn(Capture),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Schema {
    pub buffer: BufferId,
    pub array_index: usize,
    pub name: String,
    /// What the shader calls it, and declares it as.
    pub declared_name: Option<String>,
    pub kind: Option<ResourceKind>,
    /// The format and channels that hold any texel that the shader can read or write.
    pub texel: Option<(DataFormat, u32)>,
    /// Where the shader finds it.
    pub source: Option<Source>,
    /// Whose it is, if another stage has another view there.
    pub stage: Option<Stage>,
    pub purpose: Purpose,
    /// The bytes of one record: a structure, a texel or a vertex. Never 0.
    pub stride: usize,
    pub fields: Vec<Field>,
    /// Of a typed buffer, a texture or a target.
    pub format: Option<Format>,
    pub extent: Option<Extent>,
    pub is_volume: bool,
    pub has_counter: bool,
    /// Whether the shader stores floats here, so that an integer may be the bits of one.
    pub may_hold_floats: bool,
    pub may_hold_halves: bool,
}

impl Schema {
    /// Constants first, and what a draw makes last.
    pub fn all(setup: &Setup, surveys: &[Survey]) -> Vec<Self> {
        let mut schemas: Vec<Self> = Vec::new();
        let mut seen = rustc_hash::FxHashSet::default();
        let of_stage =
            |stage| setup.sources.within(.., stage).map(move |(source, id)| (source, stage, id));
        let mut views: Vec<_> = surveys.iter().flat_map(|it| of_stage(it.stage)).collect();
        // Of two views of one buffer, the writable one shows the results.
        let is_writable = |id| matches!(&setup[id], View::Buffer(it) if it.is_writable);
        views.sort_by_key(|&(source, _, id)| (!is_writable(id), source));
        for (source, stage, id) in views {
            if let View::Buffer(view) = &setup[id]
                && seen.insert((view.buffer, view.array_index))
            {
                let found = |it: &Survey| setup.sources.get(source, it.stage);
                let users = surveys.iter().filter(|it| found(it) == Some(id));
                let surveyed =
                    users.filter_map(|it| it.resource_at(source)).max_by_key(|it| it.record_size());
                let is_own = surveys.iter().filter_map(found).any(|other| other != id);
                let stage = is_own.then_some(stage);
                schemas.push(Self { stage, ..Self::of_view(setup, source, view, surveyed) });
            }
        }
        schemas.sort_by_key(|it| (it.purpose != Purpose::Constants, it.source, it.stage));
        let plain = |id, purpose| Self::plain(&setup.buffers, id, purpose);
        if let Work::Draw(draw) = &setup.work {
            let fields = draw.attributes.iter();
            let fields =
                fields.map(|it| Field::vector(it.name.clone(), it.format, it.offset, it.channels));
            let (stride, fields) = (draw.stride.max(1) as usize, fields.collect());
            schemas.extend(draw.vertices.map(|id| Self {
                stride,
                fields,
                ..plain(id, Purpose::Attributes)
            }));
            let vertex = surveys.iter().find(|it| it.stage == Stage::Vertex);
            if let Some((id, vertex)) = draw.capture(Capture::Vertices).zip(vertex) {
                let fields = signature_fields(&vertex.signatures.output);
                let stride = fields.iter().map(|it| 4 * it.columns as usize).sum::<usize>().max(1);
                schemas.push(Self {
                    stride,
                    fields,
                    ..plain(id, Purpose::Drawn(Capture::Vertices))
                });
            }
        }
        schemas.extend(Self::listings(setup, surveys));
        if let Work::Rays { table, .. } = &setup.work {
            schemas.splice(
                0..0,
                table.camera().into_iter().flat_map(|it| Self::of_camera(setup, it, surveys)),
            );
        }
        for (capture, id) in setup.attachments() {
            let Buffer { format, channels, extent, .. } = setup.buffers[id.0];
            let format = format.view_format(channels);
            schemas.push(Self { format, extent, ..plain(id, Purpose::Drawn(capture)) });
        }
        schemas
    }

    /// What a camera starts its rays with.
    fn of_camera(setup: &Setup, camera: &Camera, surveys: &[Survey]) -> Vec<Self> {
        let plain = |id| Self::plain(&setup.buffers, id, Purpose::Constants);
        let lens = |id| Self {
            stride: 4 * Camera::LENS_WORDS,
            fields: Camera::lens_fields(),
            ..plain(id)
        };
        let parcels = [camera.payloads, camera.attributes].into_iter().flatten().map(|id| {
            let buffer = &setup.buffers[id.0];
            let declared = surveys.iter().flat_map(|it| [&it.rays.payload, &it.rays.attributes]);
            let fitting = declared.filter(|it| Some(it.bytes) == buffer.stride);
            let parcel = fitting.min_by_key(|it| it.name != buffer.name);
            let is_one = buffer.stride.is_none_or(|it| it as usize == buffer.size());
            let purpose = if is_one { Purpose::Constants } else { Purpose::ReadOnly };
            match parcel {
                Some(it) => Self {
                    stride: it.bytes as usize,
                    fields: it.fields.clone(),
                    purpose,
                    ..plain(id)
                },
                None => Self { purpose, ..plain(id) },
            }
        });
        camera.lens.map(lens).into_iter().chain(parcels).collect()
    }

    /// With the types that the description writes it in.
    pub(super) fn plain(buffers: &[Buffer], id: BufferId, purpose: Purpose) -> Self {
        let buffer = &buffers[id.0];
        let (bytes, size) = (u32::from(buffer.format.bytes), buffer.element_size());
        let columns =
            if size.is_multiple_of(bytes) && size <= MAX_RECORD_BYTES { size / bytes } else { 1 };
        let fields = vec![Field::vector(String::new(), buffer.format, 0, columns)];
        let records = Self::of_records(buffer.name.clone(), (columns * bytes) as usize, fields);
        Self { buffer: id, purpose, ..records }
    }

    /// For bytes that are in no buffer of a setup.
    pub fn of_records(name: String, stride: usize, fields: Vec<Field>) -> Self {
        Self {
            buffer: BufferId(usize::MAX),
            array_index: 0,
            name,
            declared_name: None,
            kind: None,
            texel: None,
            source: None,
            stage: None,
            purpose: Purpose::Writable,
            stride: stride.max(1),
            fields,
            format: None,
            extent: None,
            is_volume: false,
            has_counter: false,
            may_hold_floats: false,
            may_hold_halves: false,
        }
    }

    fn of_view(
        setup: &Setup,
        source: Source,
        view: &BufferView,
        surveyed: Option<&Surveyed>,
    ) -> Self {
        let purpose = match view.kind {
            ResourceKind::CBuffer => Purpose::Constants,
            _ if view.is_writable => Purpose::Writable,
            _ => Purpose::ReadOnly,
        };
        let buffer = &setup.buffers[view.buffer.0];
        let is_colour = view.is_texture() && buffer.format == DataFormat::new(Notation::Hex, 1);
        let colour =
            Format::with(Encoding::Unorm, 8, buffer.channels as usize).filter(|_| is_colour);
        let mut schema = Self {
            array_index: view.array_index,
            declared_name: surveyed.and_then(|it| it.name.clone()),
            kind: Some(surveyed.map_or(view.kind, |it| it.shape.kind)),
            texel: surveyed.filter(|_| view.is_texture()).map(texel_format),
            source: Some(source),
            format: view.format.or(colour),
            extent: buffer.extent.filter(|_| view.is_texture()),
            is_volume: view.is_volume(),
            has_counter: view.has_counter,
            may_hold_floats: surveyed.is_some_and(|it| it.usage.stores_floats),
            may_hold_halves: surveyed.is_some_and(|it| it.usage.stores_halves),
            ..Self::plain(&setup.buffers, view.buffer, purpose)
        };
        if buffer.data.len() > 1 {
            schema.name = format!("{}[{}]", buffer.name, view.array_index);
        }
        let records = surveyed.and_then(|it| Some((it.record_size()?, it.fields())));
        match (records.filter(|it| !it.1.is_empty()), schema.format) {
            (Some((size, fields)), _) => (schema.stride, schema.fields) = (size as usize, fields),
            // A view may read the description's numbers as others.
            (None, Some(format)) if buffer.format.bytes != 8 => {
                schema.stride = format.bytes() as usize;
                schema.fields = vec![texel_field(format)];
            }
            _ => {}
        }
        schema
    }

    pub fn is_output(&self) -> bool {
        matches!(self.purpose, Purpose::Writable | Purpose::Drawn(_))
    }

    pub fn bytes<'a>(&self, buffers: &'a [Buffer]) -> &'a [u8] {
        let data = buffers.get(self.buffer.0).and_then(|it| it.data.get(self.array_index));
        data.map_or(&[], |it| &it.0)
    }

    pub fn record_count(&self, buffers: &[Buffer]) -> usize {
        self.bytes(buffers).len().div_ceil(self.stride)
    }

    /// Each number of a record: its offset, its field, and its row and column there.
    pub fn numbers(&self) -> impl Iterator<Item = (usize, &Field, (u32, u32))> {
        self.fields.iter().flat_map(|field| {
            field.places().map(move |(row, column)| {
                (field.offset_of(row, column) as usize, field, (row, column))
            })
        })
    }

    /// Such as `[12]`, or for a texel `(3, 4)`.
    pub fn record_name(&self, index: usize) -> String {
        let Some(Extent { width, height, depth, samples, .. }) = self.extent else {
            return format!("[{index}]");
        };
        let (width, height) = (width as usize, height as usize);
        let (x, y, z) = (index % width, index / width % height, index / width / height);
        match depth as usize {
            depth if z >= depth => format!("[{index}]"),
            1 => format!("({x}, {y})"),
            _ if depth == samples => format!("({x}, {y}) sample {z}"),
            _ if samples > 1 => {
                format!("({x}, {y}, {}) sample {}", z / samples as usize, z % samples as usize)
            }
            _ => format!("({x}, {y}, {z})"),
        }
    }

    /// Such as `[12].color.y`, for the number at this byte.
    pub fn number_name(&self, offset: usize) -> String {
        let (record, within) = (self.record_name(offset / self.stride), offset % self.stride);
        match self
            .numbers()
            .find(|it| it.0 == within)
            .map(|(_, field, (row, column))| field.name_of(row, column))
        {
            Some(name) if name.is_empty() || name.starts_with(['[', '+']) => record + &name,
            Some(name) => format!("{record}.{name}"),
            None => format!("{record}+{within}"),
        }
    }
}

/// Channels that share bytes stay one word.
fn texel_field(format: Format) -> Field {
    let bits = format.channel_bits();
    let notation = match format.encoding() {
        _ if !bits[0].is_multiple_of(8) => {
            return Field::vector(String::new(), DataFormat::WORD, 0, 1);
        }
        Encoding::Float => Notation::Float,
        Encoding::Sint | Encoding::Snorm => Notation::Signed,
        Encoding::Uint | Encoding::Unorm => Notation::Unsigned,
    };
    Field::vector(
        String::new(),
        DataFormat::new(notation, (bits[0] / 8) as u8),
        0,
        bits.len() as u32,
    )
}
