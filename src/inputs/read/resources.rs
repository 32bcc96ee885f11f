//! `Samplers`, `DescriptorSets` and `RootParameters`.

use rustc_hash::FxHashMap;

use super::buffers::{Buffers, check_texture};
use super::scenes::NamedScenes;
use super::yaml::{Fields, Node, Result};
use crate::dxil::Register;
use crate::dxil::ResourceClass::{self, Cbv, Srv, Uav};
use crate::inputs::description::{Layout, Line, Place, Resource, RootParameter, Target};
use crate::inputs::sampler::{ADDRESSES, COMPARISONS, finite};
use crate::inputs::{Address, Border, Filter, Sampler};

#[derive(Clone, Copy)]
enum Kind {
    Buffer(ResourceClass, Layout),
    Sampler,
    Scene,
}

const KINDS: [(&str, Kind); 21] = [
    ("ConstantBuffer", Kind::Buffer(Cbv, Layout::Constants)),
    ("StructuredBuffer", Kind::Buffer(Srv, Layout::Structured)),
    ("RWStructuredBuffer", Kind::Buffer(Uav, Layout::Structured)),
    ("ByteAddressBuffer", Kind::Buffer(Srv, Layout::Raw)),
    ("RWByteAddressBuffer", Kind::Buffer(Uav, Layout::Raw)),
    ("Buffer", Kind::Buffer(Srv, Layout::Typed)),
    ("RWBuffer", Kind::Buffer(Uav, Layout::Typed)),
    ("Texture2D", Kind::Buffer(Srv, Layout::Layers)),
    ("RWTexture2D", Kind::Buffer(Uav, Layout::Layers)),
    ("Sampler", Kind::Sampler),
    ("AccelerationStructure", Kind::Scene),
    // The suite itself has none of the following.
    ("Texture1D", Kind::Buffer(Srv, Layout::Layers)),
    ("Texture1DArray", Kind::Buffer(Srv, Layout::Layers)),
    ("Texture2DArray", Kind::Buffer(Srv, Layout::Layers)),
    ("Texture3D", Kind::Buffer(Srv, Layout::Volume)),
    ("TextureCube", Kind::Buffer(Srv, Layout::Layers)),
    ("TextureCubeArray", Kind::Buffer(Srv, Layout::Layers)),
    ("RWTexture1D", Kind::Buffer(Uav, Layout::Layers)),
    ("RWTexture1DArray", Kind::Buffer(Uav, Layout::Layers)),
    ("RWTexture2DArray", Kind::Buffer(Uav, Layout::Layers)),
    ("RWTexture3D", Kind::Buffer(Uav, Layout::Volume)),
];

pub fn sampler(node: Node) -> Result<Sampler> {
    let fields =
        node.fields("Name Kind MinFilter MagFilter Address MinLOD MaxLOD MipLODBias ComparisonOp")?;
    let filters = [("Nearest", Filter::Nearest), ("Linear", Filter::Linear)];
    let filter =
        |key| Ok(fields.optional(key, |it| it.choice(&filters))?.unwrap_or(Filter::Linear));
    let lod = |key, default| {
        Ok(fields.optional(key, Node::float)?.map_or(default, |it| finite(it as f32)))
    };
    let kinds = [("Sampler", false), ("SamplerComparison", true)];
    let compares = fields.optional("Kind", |it| it.choice(&kinds))?.unwrap_or(false);
    let comparison = if compares {
        Some(fields.required("ComparisonOp")?.choice(&COMPARISONS)?)
    } else if fields.optional("ComparisonOp", Node::text)?.is_some_and(|name| name != "Never") {
        return Err(fields.missing("`Kind: SamplerComparison`"));
    } else {
        None
    };
    Ok(Sampler {
        name: fields.required("Name")?.text()?.into(),
        min_filter: filter("MinFilter")?,
        mag_filter: filter("MagFilter")?,
        mip_filter: Filter::Nearest,
        address: [fields.optional("Address", |it| it.choice(&ADDRESSES))?.unwrap_or(Address::Clamp);
            3],
        border: Border::Transparent,
        lod_range: [lod("MinLOD", 0.0)?, lod("MaxLOD", f32::MAX)?],
        lod_bias: lod("MipLODBias", 0.0)?,
        anisotropy: 1,
        comparison,
        is_min_max: false,
    })
}

pub fn resource(
    node: Node,
    buffers: &Buffers,
    samplers: &FxHashMap<&str, usize>,
    scenes: &NamedScenes,
) -> Result<Resource> {
    let fields = node.fields(
        "Name Kind DirectXBinding HeapIndex HasCounter VulkanBinding IsReserved TilesMapped",
    )?;
    let name = fields.required("Name")?;
    let (class, target) = match fields.required("Kind")?.choice(&KINDS)? {
        Kind::Buffer(class, layout) => {
            let (buffer, contents) = buffers.named(name)?;
            if matches!(layout, Layout::Layers | Layout::Volume) {
                check_texture(contents, layout == Layout::Volume)?;
            }
            let has_counter = fields.optional("HasCounter", Node::flag)?.unwrap_or(false);
            let mapped_tiles = fields.optional("TilesMapped", Node::count)?;
            (class, Target::Buffer { buffer, layout, has_counter, mapped_tiles })
        }
        Kind::Sampler => {
            let index = samplers.get(name.text()?);
            let index = index.ok_or_else(|| name.expected("the name of one of the Samplers"))?;
            (ResourceClass::Sampler, Target::Sampler(*index))
        }
        Kind::Scene => (Srv, Target::Scene(scenes.named(name)?)),
    };
    let place = match (fields.get("DirectXBinding"), fields.get("HeapIndex")) {
        (Some(binding), None) => {
            let binding = binding.fields("Register Space")?;
            let index = binding.required("Register")?.count()?;
            Place::Register(Register { class, index, space: binding.required("Space")?.count()? })
        }
        (None, Some(index)) => Place::Heap(index.count()?),
        (None, None) => return Err(fields.missing("`DirectXBinding` or `HeapIndex`")),
        (Some(_), Some(index)) => {
            return Err(index
                .line
                .error("a resource has a DirectXBinding or a HeapIndex, not both"));
        }
    };
    Ok(Resource { line: node.line, class, target, place })
}

/// The `DirectX` part of `RuntimeSettings`.
pub fn direct_x(settings: Node) -> Result<Option<Fields>> {
    let node = settings.fields("DirectX")?.get("DirectX");
    node.map(|it| it.fields("RootParameters BindByRegister")).transpose()
}

pub fn root_parameters(direct_x: &Fields, buffers: &Buffers) -> Result<Vec<(Line, RootParameter)>> {
    direct_x.each("RootParameters", |node| {
        let fields = node.fields("Kind Name Resource")?;
        let kind = fields.required("Kind")?;
        let parameter = match kind.text()? {
            "Constant" => RootParameter::Constants(buffers.named(fields.required("Name")?)?.0),
            "DescriptorTable" => RootParameter::Table,
            "RootDescriptor" => root_descriptor(fields.required("Resource")?, buffers)?,
            _ => return Err(kind.expected("one of Constant, DescriptorTable, RootDescriptor")),
        };
        Ok((node.line, parameter))
    })
}

fn root_descriptor(node: Node, buffers: &Buffers) -> Result<RootParameter> {
    let fields = node.fields("Name Kind")?;
    let (buffer, kind) = (buffers.named(fields.required("Name")?)?.0, fields.required("Kind")?);
    match kind.choice(&KINDS)? {
        Kind::Buffer(class, layout @ (Layout::Constants | Layout::Structured | Layout::Raw)) => {
            Ok(RootParameter::Descriptor { buffer, class, layout })
        }
        _ => Err(kind.expected("a constant, structured or byte-address buffer")),
    }
}
