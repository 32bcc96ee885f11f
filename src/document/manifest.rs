//! All that a host needs to run a translation, as WebGPU's own descriptors wherever it has one.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::{Document, Linked, Translation};
use crate::container::root_signature::ParameterKind;
use crate::dxil::Layout;
use crate::interface::{
    self, Binding, BindingKind, Contents, Expression, Lookup, Need, PipelineStage, Source, Varying,
    Visibility, first_register,
};
use crate::profile::sampler::{Address, Sampler};

const VERSION: u32 = 1;

type Stage<'a> = (&'a Document, &'a Translation);

impl Document {
    /// The manifest of one of its translations, as JSON.
    pub fn manifest(&self, translation: &Translation) -> String {
        manifest(&[(self, translation)], translation)
    }
}

impl Linked {
    /// The manifests of the vertex and the pixel shader, each of which describes the whole pipeline.
    pub fn manifests(&self, vertex: &Document, pixel: &Document) -> [String; 2] {
        [&self.vertex, &self.pixel]
            .map(|own| manifest(&[(vertex, &self.vertex), (pixel, &self.pixel)], own))
    }
}

fn manifest(stages: &[Stage], own: &Translation) -> String {
    let interfaces: Vec<_> = stages.iter().map(|it| it.1.interface()).collect();
    let (mut features, mut limits) = (BTreeSet::new(), BTreeMap::<_, u32>::new());
    for requirement in interfaces.iter().flat_map(|it| &it.requirements) {
        match &requirement.need {
            Need::Feature(feature) => _ = features.insert(feature.name()),
            Need::Limit { name, value, .. } => {
                _ = limits.entry(name).and_modify(|it| *it = *value.max(it)).or_insert(*value)
            }
            Need::WaveSize { .. } => {}
        }
    }
    let entry = |entry: interface::layout::LayoutEntry| {
        let visibility: u32 = entry.visibility.iter().map(|&it| stage_bit(it)).sum();
        merged(
            json!({ "binding": entry.binding, "visibility": visibility, "count": entry.count }),
            json!(entry.layout),
        )
    };
    let groups = interface::layout::Layout::for_any_adapter(&interfaces, &BTreeSet::new()).groups();
    let groups: Vec<_> = groups
        .into_iter()
        .map(|it| json!({ "entries": it.into_iter().map(entry).collect::<Vec<_>>() }))
        .collect();
    let manifest = json!({
        "version": VERSION,
        "stage": own.interface().stage,
        "entryPoint": own.entry_name(),
        "requiredFeatures": features,
        "requiredLimits": limits,
        "bindGroupLayouts": groups,
        "stages": stages.iter().map(stage).collect::<Vec<_>>(),
    });
    format!("{manifest:#}\n")
}

/// `GPUShaderStage`'s, and wgpu's after those.
fn stage_bit(stage: PipelineStage) -> u32 {
    match stage {
        PipelineStage::Vertex => 1,
        PipelineStage::Fragment => 2,
        PipelineStage::Compute => 4,
        PipelineStage::Task => 8,
        PipelineStage::Mesh => 16,
    }
}

/// The fields of both objects, without those that are null.
fn merged(first: Value, second: Value) -> Value {
    let fields = [first, second]
        .into_iter()
        .filter_map(|it| if let Value::Object(fields) = it { Some(fields) } else { None });
    fields.flatten().filter(|field| !field.1.is_null()).collect()
}

fn stage(&(document, translation): &Stage) -> Value {
    let interface = translation.interface();
    let stage = document.entries.get(translation.entry_index).map(|it| it.stage);
    let signature = document.root_signature().ok().flatten();
    let parameters = signature.iter().flat_map(|it| &it.parameters).enumerate();
    let constants = parameters.filter_map(|(index, parameter)| match &parameter.kind {
        ParameterKind::Constants { register, count }
            if Visibility::from_code(parameter.visibility).includes(stage?) =>
        {
            Some(
                json!({ "parameter": index, "register": first_register(register), "words": count }),
            )
        }
        _ => None,
    });
    let wave_size = interface.requirements.iter().find_map(|it| match it.need {
        Need::WaveSize { min, max } => Some([min, max]),
        _ => None,
    });
    let varyings = |all: &[Varying]| -> Vec<_> { all.iter().map(varying).collect() };
    let ports = match interface.stage {
        PipelineStage::Vertex => json!({ "vertexAttributes": varyings(&interface.inputs) }),
        PipelineStage::Fragment => json!({
            "targets": varyings(&interface.outputs),
            "dualSource": interface.has_two_sources,
            "writesDepth": interface.writes_depth,
        }),
        _ => {
            json!({ "workgroupSize": interface.workgroup_size, "waveSize": wave_size, "harness": interface.harness })
        }
    };
    let common = json!({
        "stage": interface.stage,
        "entryPoint": interface.entry,
        "rootConstants": constants.collect::<Vec<_>>(),
        "bindings": interface.bindings.iter().map(|it| binding(document, it)).collect::<Vec<_>>(),
    });
    merged(common, ports)
}

/// `format` is the vertex format that has exactly its components.
fn varying(it: &Varying) -> Value {
    let kind = format!("{:?}", it.kind).to_lowercase();
    let format = if it.components == 1 {
        format!("{kind}32")
    } else {
        format!("{kind}32x{}", it.components)
    };
    json!({ "semantic": it.semantic, "semanticIndex": it.semantic_index, "shaderLocation": it.location, "format": format })
}

fn place(source: Source) -> Value {
    match source {
        Source::Register(it) => {
            json!({ "class": it.class.letter(), "space": it.space, "index": it.index })
        }
        Source::ResourceHeap(index) => json!({ "heap": "resourceHeap", "index": index }),
        Source::SamplerHeap(index) => json!({ "heap": "samplerHeap", "index": index }),
        Source::Host => Value::Null,
    }
}

fn expression(it: &Expression) -> Value {
    match it {
        Expression::Constant(value) => json!(value),
        Expression::Apply(op, args) => {
            json!({ "op": op, "args": args.iter().map(expression).collect::<Vec<_>>() })
        }
        Expression::Load(load) => json!({
            "op": "load",
            "from": place(load.source),
            "index": expression(&load.index),
            "element": expression(&load.element),
            "stride": load.stride,
            "offset": expression(&load.offset),
            "bytes": load.bytes,
        }),
    }
}

fn binding(document: &Document, it: &Binding) -> Value {
    let lookup = match &it.lookup {
        Lookup::Fixed if it.source == Source::Host => json!({ "lookup": "harness" }),
        Lookup::Fixed => json!({ "lookup": "fixed", "count": it.count }),
        Lookup::Unsized { least } => json!({ "lookup": "unsized", "least": least }),
        Lookup::Computed(index) => json!({ "lookup": "computed", "index": expression(index) }),
        Lookup::Slot { array, position, count, indices } => {
            json!({ "lookup": "slot", "array": array, "position": position, "count": count, "indices": indices })
        }
        Lookup::SlotTable(counts) => json!({ "lookup": "slotTable", "counts": counts }),
        Lookup::Every { indices } => json!({ "lookup": "every", "indices": indices }),
        Lookup::Pool(members) => {
            json!({ "lookup": "pool", "members": members.iter().map(|it| binding(document, it)).collect::<Vec<_>>() })
        }
        Lookup::DrawStart | Lookup::DrawLocation => json!({ "lookup": "drawStart" }),
        Lookup::Filter(sampler) => json!({ "lookup": "filter", "sampler": sampler }),
        Lookup::Data(words) => json!({ "lookup": "data", "words": words }),
    };
    let kind = match it.kind {
        BindingKind::Uniform { size, .. } => json!({ "kind": "constants", "size": size }),
        BindingKind::Storage { is_writable, min_size, contents } => {
            let (kind, stride) = match contents {
                Contents::Counter => ("counter", None),
                Contents::Constants => ("constants", None),
                Contents::Texture { .. } => ("textureInBuffer", None),
                Contents::Structured { stride } => ("buffer", Some(stride)),
                _ => ("buffer", None),
            };
            json!({ "kind": kind, "writable": is_writable, "size": min_size, "stride": stride })
        }
        BindingKind::Texture { .. } => json!({ "kind": "texture" }),
        BindingKind::StorageTexture { .. } => json!({ "kind": "storageTexture" }),
        BindingKind::Sampler { is_nearest, .. } => {
            json!({ "kind": "sampler", "nearest": is_nearest, "staticSampler": it.sampler.as_ref().map(sampler) })
        }
        BindingKind::AccelerationStructure => json!({ "kind": "accelerationStructure" }),
    };
    let declared = if let Source::Register(register) = it.source {
        document.program.resources.by_register(register)
    } else {
        None
    };
    let layout = declared
        .filter(|_| !it.is_counter())
        .and_then(|id| document.reflection()[id].layout.as_ref());
    let common = json!({
        "group": it.slot.group,
        "binding": it.slot.binding,
        "name": it.name,
        "resource": it.resource,
        "description": it.origin(),
        "source": place(it.source),
        "optional": declared.is_none_or(|id| document.program.resources[id].is_array()),
        "format": it.format(),
        "type": layout.map(data_type),
    });
    merged(merged(common, kind), lookup)
}

/// The HLSL type, with Direct3D's offsets, which the WGSL keeps.
fn data_type(layout: &Layout) -> Value {
    match layout {
        Layout::Scalar(scalar) => json!(scalar.component.to_string()),
        Layout::Vector(scalar, lanes) => json!(format!("{}{lanes}", scalar.component)),
        Layout::Matrix { scalar, rows, columns, row_major, stride } => {
            json!({ "matrix": format!("{}{rows}x{columns}", scalar.component), "rowMajor": row_major, "stride": stride })
        }
        Layout::Array { element, count, stride } => {
            json!({ "array": data_type(element), "count": count, "stride": stride })
        }
        Layout::Struct { name, members, size } => {
            let members = members.iter().map(
                |it| json!({ "name": it.name, "offset": it.offset, "type": data_type(&it.layout) }),
            );
            json!({ "struct": name, "size": size, "members": members.collect::<Vec<_>>() })
        }
    }
}

/// A `GPUSamplerDescriptor`. The border is wgpu's own.
fn sampler(it: &Sampler) -> Value {
    const HIGHEST_LEVEL: f32 = 32.0;
    const MAX_ANISOTROPY: u32 = 16;
    let [u, v, w] = it.address.map(|mode| match mode {
        Address::Repeat => "repeat",
        Address::Mirror => "mirror-repeat",
        Address::Clamp | Address::MirrorOnce => "clamp-to-edge",
        Address::Border => "clamp-to-border",
    });
    let least = it.lod_range[0].clamp(0.0, HIGHEST_LEVEL);
    let always = json!({
        "addressModeU": u,
        "addressModeV": v,
        "addressModeW": w,
        "magFilter": it.mag_filter,
        "minFilter": it.min_filter,
        "mipmapFilter": it.mip_filter,
        "lodMinClamp": least,
        "lodMaxClamp": it.lod_range[1].clamp(least, HIGHEST_LEVEL),
        "maxAnisotropy": it.anisotropy.min(MAX_ANISOTROPY),
    });
    merged(
        always,
        json!({ "compare": it.comparison, "borderColor": it.address.contains(&Address::Border).then_some(it.border) }),
    )
}
