//! Writes a description as the pipeline YAML that `read` takes.

use super::description::{Place, Resource, RootParameter, Target, kind_name};
use super::read::{FORMATS, LISTS, STAGES, replace_section, set_section, with_version};
use super::{
    Buffer, Capture, DataFormat, Description, Draw, Files, MeshDraw, Notation, Purpose, Reference,
    Sampler, Schema, Work,
};
use crate::dxil::ResourceClass;
use crate::interface::Visibility;
use crate::profile::sampler::{ADDRESSES, BORDERS, COMPARISONS, FILTERS};

const NUMBERS_PER_LINE: usize = 16;
const ROW_BYTES: usize = 16;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the inputs cannot be written as a description: {0}")]
pub struct WriteError(String);

impl Description {
    /// The text of a description that holds all its numbers.
    #[cfg(test)]
    pub fn to_yaml(
        &self,
        original: Option<&str>,
        schemas: &[Schema],
    ) -> Result<String, WriteError> {
        self.to_yaml_with(original, schemas, &[], &|_| Err(super::DataError("no files".into())))
    }

    /// The text of a generated description, or of the one that was read from `original`. Of that,
    /// only the data is written anew, so its comments and the keys for other runners survive.
    /// `schemas` name the constants in comments. `files` reads what the `references` name.
    pub fn to_yaml_with(
        &self,
        original: Option<&str>,
        schemas: &[Schema],
        references: &[Reference],
        files: Files,
    ) -> Result<String, WriteError> {
        let parse = |text: &str| {
            Self::parse_with(text.as_bytes(), files).map_err(|it| WriteError(it.message))
        };
        let buffers = || self.buffers_section(schemas, references);
        let text = match original.map(|text| (text, parse(text))) {
            None => self.generated_text(&buffers()),
            Some((text, Ok(read))) if read.has_data_of(self) => text.to_owned(),
            Some((text, _)) => {
                let mut text = replace_section(text, "Buffers", &buffers());
                if let Work::Draw(Draw { vertex_count, .. }) = self.work
                    && parse(&text)?.vertex_count() != Some(vertex_count)
                {
                    let section = format!("DispatchParameters:\n  VertexCount: {vertex_count}\n");
                    text = set_section(&text, "DispatchParameters", &section);
                }
                replace_section(&text, "PushConstants", &self.push_constants_section())
            }
        };
        let read = parse(&text)?;
        match read.has_data_of(self) {
            true => Ok(with_version(&self.with_state(text, &read))),
            false => Err(WriteError("the text would not give the same numbers back".into())),
        }
    }

    /// Rewrites the samplers and the size of the dispatch, where the text was `read` with others.
    fn with_state(&self, mut text: String, read: &Self) -> String {
        let samplers = |it: &Self| list("Samplers:", 2, it.samplers.iter().map(sampler));
        if samplers(read) != samplers(self) {
            text = replace_section(&text, "Samplers", &samplers(self));
        }
        match self.work.counts().filter(|&it| Some(it) != read.work.counts()) {
            Some(counts) => {
                let section = format!("DispatchParameters:\n  DispatchGroupCount: {counts:?}\n");
                set_section(&text, "DispatchParameters", &section)
            }
            None => text,
        }
    }

    fn vertex_count(&self) -> Option<u32> {
        if let Work::Draw(draw) = &self.work { Some(draw.vertex_count) } else { None }
    }

    fn has_data_of(&self, other: &Self) -> bool {
        let contents = |it: &Buffer| (it.format, it.channels, it.extent);
        self.buffers.len() == other.buffers.len()
            && self.vertex_count() == other.vertex_count()
            && (self.buffers.iter().zip(&other.buffers))
                .all(|(a, b)| a.data == b.data && contents(a) == contents(b))
    }

    fn generated_text(&self, buffers: &str) -> String {
        let shaders = self.shaders.iter().map(|it| {
            format!("{{ Stage: {}, Entry: {} }}", name_in(&STAGES, it.stage), name(&it.entry))
        });
        let mut text = list("Shaders:", 2, shaders) + buffers;
        if !self.samplers.is_empty() {
            text += &list("Samplers:", 2, self.samplers.iter().map(sampler));
        }
        text.extend(self.scene_section());
        let set = |set: &Vec<Resource>| {
            list("Resources:", 4, set.iter().map(|it| self.resource(it))).trim_end().to_owned()
        };
        text += &list("DescriptorSets:", 2, self.sets.iter().map(set));
        if self.binds_by_register {
            text += "RuntimeSettings:\n  DirectX: { BindByRegister: true }\n";
        } else if !self.root_parameters.is_empty() {
            let parameters = self.root_parameters.iter().map(|it| self.root_parameter(it.1));
            text += &list("RuntimeSettings:\n  DirectX:\n    RootParameters:", 6, parameters);
        }
        match &self.work {
            Work::Dispatch(groups) => {
                text + &format!("DispatchParameters:\n  DispatchGroupCount: {groups:?}\n")
            }
            Work::Draw(draw) => text + &self.draw(draw),
            Work::DrawMeshes(draw) => text + &self.mesh_draw(draw),
            Work::Rays { size, table } => text + &self.table_sections(*size, table),
            _ => text,
        }
    }

    fn buffers_section(&self, schemas: &[Schema], references: &[Reference]) -> String {
        let listed = self
            .buffers
            .iter()
            .enumerate()
            .filter(|(at, _)| self.push_constants.iter().all(|it| it.1.0 != *at));
        let constants =
            |at| schemas.iter().find(|it| it.buffer.0 == at && it.purpose == Purpose::Constants);
        let files = |at| {
            let own = references.iter().filter(|it| it.buffer.0 == at);
            own.map(|it| name(&it.path.to_string_lossy())).collect::<Vec<_>>()
        };
        list("Buffers:", 2, listed.map(|(at, it)| buffer(it, constants(at), &files(at))))
    }

    fn push_constants_section(&self) -> String {
        let blocks = self.push_constants.iter().map(|&(stage, id)| {
            let format = DataFormat::new(Notation::Hex, 1);
            let data = numbers(format, &self.buffers[id.0].data[0].0).join(", ");
            let stage = name_in(&STAGES, stage);
            format!("{{ Stage: {stage}, Values: [{{ Format: Hex8, Offset: 0, Data: [{data}] }}] }}")
        });
        list("PushConstants:", 2, blocks)
    }

    fn root_parameter(&self, parameter: RootParameter) -> String {
        let named = |id: super::BufferId| name(&self.buffers[id.0].name);
        match parameter {
            RootParameter::Constants(id) => format!("{{ Kind: Constant, Name: {} }}", named(id)),
            RootParameter::Table => "{ Kind: DescriptorTable }".into(),
            RootParameter::Descriptor { buffer, class, kind } => format!(
                "{{ Kind: RootDescriptor, Resource: {{ Name: {}, Kind: {} }} }}",
                named(buffer),
                kind_name(kind, class == ResourceClass::Uav)
            ),
        }
    }

    fn resource(&self, resource: &Resource) -> String {
        let (named, kind, counter) = match resource.target {
            Target::Buffer { buffer, kind, has_counter, .. } => (
                self.buffers[buffer.0].name.as_str(),
                kind_name(kind, resource.class == ResourceClass::Uav),
                if has_counter { ", HasCounter: true" } else { "" },
            ),
            Target::Sampler(index) => (self.samplers[index].name.as_str(), "Sampler".into(), ""),
            Target::Scene(_) => ("scene", "AccelerationStructure".into(), ""),
        };
        let visibility = match resource.visibility {
            Visibility::All => String::new(),
            Visibility::Only(stage) => format!(", Visibility: {}", name_in(&STAGES, stage)),
        };
        let place = match resource.place {
            Place::Register(it) => {
                format!("DirectXBinding: {{ Register: {}, Space: {} }}", it.index, it.space)
            }
            Place::Heap(index) => format!("HeapIndex: {index}"),
        };
        format!("{{ Name: {}, Kind: {kind}, {place}{visibility}{counter} }}", name(named))
    }

    fn mesh_draw(&self, draw: &MeshDraw) -> String {
        let named = |id: super::BufferId| name(&self.buffers[id.0].name);
        let mut text =
            format!("DispatchParameters:\n  DispatchGroupCount: {:?}\nBindings:\n", draw.groups);
        let lists = LISTS.map(|(key, capture)| (key, draw.capture(capture)));
        let others = [
            ("Payload", draw.payload),
            ("RenderTarget", draw.target),
            ("DepthBuffer", draw.capture(Capture::Depth)),
        ];
        for (key, id) in others.into_iter().chain(lists) {
            text.extend(id.map(|id| format!("  {key}: {}\n", named(id))));
        }
        text + &self.more_targets(&draw.captures)
    }

    fn draw(&self, draw: &Draw) -> String {
        let named = |id: super::BufferId| name(&self.buffers[id.0].name);
        let mut text =
            format!("DispatchParameters:\n  VertexCount: {}\nBindings:\n", draw.vertex_count);
        for (key, id) in [
            ("VertexBuffer", draw.vertices),
            ("RenderTarget", draw.target),
            ("DepthBuffer", draw.capture(Capture::Depth)),
            ("VertexOutputs", draw.capture(Capture::Vertices)),
        ] {
            text.extend(id.map(|id| format!("  {key}: {}\n", named(id))));
        }
        let attributes = draw.attributes.iter().map(|it| {
            let (format, (channels, offset)) =
                (name_in(&FORMATS, it.format), (it.channels, it.offset));
            format!(
                "{{ Name: {}, Format: {format}, Channels: {channels}, Offset: {offset} }}",
                name(&it.name)
            )
        });
        text += &list("  VertexAttributes:", 4, attributes);
        text + &self.more_targets(&draw.captures)
    }

    fn more_targets(&self, captures: &[(Capture, super::BufferId)]) -> String {
        let named = |id: super::BufferId| name(&self.buffers[id.0].name);
        let targets = captures.iter().filter_map(|&(capture, id)| match capture {
            Capture::Target(index) => Some(format!("{{ Index: {index}, Name: {} }}", named(id))),
            _ => None,
        });
        let targets: Vec<_> = targets.collect();
        if targets.is_empty() {
            String::new()
        } else {
            list("  MoreTargets:", 4, targets.into_iter())
        }
    }
}

pub(super) fn list(key: &str, indent: usize, items: impl Iterator<Item = String>) -> String {
    let items: String = items.map(|item| format!("{:indent$}- {item}\n", "")).collect();
    format!("{key}{}\n{items}", if items.is_empty() { " []" } else { "" })
}

fn name_in<T: PartialEq>(names: &[(&'static str, T)], value: T) -> &'static str {
    names.iter().find(|it| it.1 == value).map_or("", |it| it.0)
}

/// A JSON string is a YAML one too.
pub(super) fn name(text: &str) -> String {
    match text.chars().all(|it| it.is_ascii_alphanumeric() || "_$.".contains(it)) {
        true => text.to_owned(),
        false => serde_json::Value::from(text).to_string(),
    }
}

fn sampler(it: &Sampler) -> String {
    let mut keys = vec![
        format!("Name: {}", name(&it.name)),
        format!("MinFilter: {}", name_in(&FILTERS, it.min_filter)),
        format!("MagFilter: {}", name_in(&FILTERS, it.mag_filter)),
        format!("Address: {}", name_in(&ADDRESSES, it.address[0])),
    ];
    keys.extend(
        it.comparison.map(|it| {
            format!("Kind: SamplerComparison, ComparisonOp: {}", name_in(&COMPARISONS, it))
        }),
    );
    let plain = Sampler::plain(String::new());
    let lods = [
        ("MinLOD", it.lod_range[0], plain.lod_range[0]),
        ("MaxLOD", it.lod_range[1], plain.lod_range[1]),
        ("MipLODBias", it.lod_bias, plain.lod_bias),
    ];
    keys.extend(
        lods.iter().filter(|it| it.1 != it.2).map(|(key, lod, _)| format!("{key}: {lod:?}")),
    );
    keys.extend(own_keys(it).map(|(key, value)| format!("{key}: {value}")));
    format!("{{ {} }}", keys.join(", "))
}

/// What a sampler needs of the keys that the offload suite lacks.
pub(super) fn own_keys(it: &Sampler) -> impl Iterator<Item = (&'static str, &'static str)> {
    let (plain, [u, v, w]) = (Sampler::plain(String::new()), it.address);
    let keys = [
        (it.mip_filter != plain.mip_filter, "MipFilter", name_in(&FILTERS, it.mip_filter)),
        (v != u, "AddressV", name_in(&ADDRESSES, v)),
        (w != u, "AddressW", name_in(&ADDRESSES, w)),
        (it.border != plain.border, "BorderColor", name_in(&BORDERS, it.border)),
    ];
    keys.into_iter().filter(|it| it.0).map(|it| (it.1, it.2))
}

fn buffer(it: &Buffer, constants: Option<&Schema>, files: &[String]) -> String {
    let mut keys = vec![
        format!("Name: {}", name(&it.name)),
        format!("Format: {}", name_in(&FORMATS, it.format)),
    ];
    keys.extend((it.channels > 1).then(|| format!("Channels: {}", it.channels)));
    keys.extend(it.stride.map(|stride| format!("Stride: {stride}")));
    keys.extend((it.data.len() > 1).then(|| format!("ArraySize: {}", it.data.len())));
    keys.extend(it.extent.map(|it| {
        let (width, height, depth, levels) = (it.width, it.height, it.layers(), it.mip_levels);
        let samples = if it.samples > 1 { format!(", SampleCount: {}", it.samples) } else { String::new() };
        format!("OutputProps: {{ Width: {width}, Height: {height}, Depth: {depth}, MipLevels: {levels}{samples} }}")
    }));
    match (it.fill().filter(|_| constants.is_none()), &it.data[..]) {
        _ if files.len() == 1 => keys.push(format!("File: {}", files.concat())),
        _ if !files.is_empty() => keys.push(format!("File: [{}]", files.join(", "))),
        (Some(fill), _) => {
            keys.push(format!("FillSize: {}", it.size()));
            keys.push(format!("FillValue: {}", number(it.format, fill)));
        }
        (None, [only]) => keys.push(format!("Data: {}", data(it, &only.0, constants))),
        (None, several) => {
            let lists: Vec<_> = several.iter().map(|bytes| data(it, &bytes.0, constants)).collect();
            keys.push(format!("Data: [{}]", lists.join(", ")));
        }
    }
    keys.join("\n    ")
}

/// A line is a row of constants, a record, or several short ones.
fn data(it: &Buffer, bytes: &[u8], constants: Option<&Schema>) -> String {
    let size = usize::from(it.format.bytes);
    let record = (it.element_size() as usize / size).max(1);
    let line_bytes = size
        * if constants.is_some() {
            ROW_BYTES / size
        } else {
            record * (NUMBERS_PER_LINE / record).max(1)
        };
    let mut comments = vec![Vec::new(); constants.map_or(0, |_| bytes.len().div_ceil(ROW_BYTES))];
    for field in constants.iter().flat_map(|it| &it.fields) {
        let shown = |(row, column)| {
            Some(
                field.format.text(field.format.read(bytes, field.offset_of(row, column) as usize)?),
            )
        };
        let mut comment = field.name.replace(char::is_control, "");
        if it.format.notation == Notation::Hex && field.rows == 1 {
            comment +=
                &format!(" = {}", field.places().filter_map(shown).collect::<Vec<_>>().join(" "));
        }
        comments
            .get_mut(field.offset as usize / ROW_BYTES)
            .into_iter()
            .for_each(|it| it.push(comment.clone()));
    }
    let lines = bytes.chunks(line_bytes).enumerate().map(|(at, line)| {
        let comment =
            comments.get(at).filter(|it| !it.is_empty()).map(|it| format!(" # {}", it.join(", ")));
        format!("      {},{}\n", numbers(it.format, line).join(", "), comment.unwrap_or_default())
    });
    format!("[\n{}      ]", lines.collect::<String>())
}

fn numbers(format: DataFormat, bytes: &[u8]) -> Vec<String> {
    format.values(bytes).map(|bits| number(format, bits)).collect()
}

fn number(format: DataFormat, bits: u64) -> String {
    match (format.notation, format.bytes) {
        (Notation::Float, 2) => format!("{bits:#06x}"),
        (Notation::Float, _) if format.float(bits).is_nan() => {
            if bits >> (format.bits() - 1) == 0 { "nan" } else { "-nan" }.into()
        }
        _ => format.text(bits),
    }
}
