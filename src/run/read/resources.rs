//! `Samplers`, `DescriptorSets` and `RootParameters`.

use rustc_hash::FxHashMap;

use super::buffers::{Buffers, check_texture};
use super::scenes::NamedScenes;
use super::work::STAGES;
use super::yaml::{Fields, Node, Result};
use crate::dxil::Register;
use crate::dxil::ResourceClass::{self, Cbv, Srv, Uav};
use crate::dxil::ResourceKind::{
    self, CBuffer, RawBuffer, StructuredBuffer, Texture1D, Texture1DArray, Texture2D,
    Texture2DArray, Texture3D, TextureCube, TextureCubeArray, TypedBuffer,
};
use crate::interface::Visibility;
use crate::profile::sampler::{ADDRESSES, BORDERS, Border, COMPARISONS, FILTERS, finite};
use crate::run::description::{Line, NamedShader, Place, Resource, RootParameter, Target};
use crate::run::{Address, Filter, Sampler};

#[derive(Clone, Copy)]
enum Kind {
    Buffer(ResourceClass, ResourceKind),
    Sampler,
    Scene,
}

const KINDS: [(&str, Kind); 21] = [
    ("ConstantBuffer", Kind::Buffer(Cbv, CBuffer)),
    ("StructuredBuffer", Kind::Buffer(Srv, StructuredBuffer)),
    ("RWStructuredBuffer", Kind::Buffer(Uav, StructuredBuffer)),
    ("ByteAddressBuffer", Kind::Buffer(Srv, RawBuffer)),
    ("RWByteAddressBuffer", Kind::Buffer(Uav, RawBuffer)),
    ("Buffer", Kind::Buffer(Srv, TypedBuffer)),
    ("RWBuffer", Kind::Buffer(Uav, TypedBuffer)),
    ("Texture2D", Kind::Buffer(Srv, Texture2D)),
    ("RWTexture2D", Kind::Buffer(Uav, Texture2D)),
    ("Sampler", Kind::Sampler),
    ("AccelerationStructure", Kind::Scene),
    // The suite itself has none of the following.
    ("Texture1D", Kind::Buffer(Srv, Texture1D)),
    ("Texture1DArray", Kind::Buffer(Srv, Texture1DArray)),
    ("Texture2DArray", Kind::Buffer(Srv, Texture2DArray)),
    ("Texture3D", Kind::Buffer(Srv, Texture3D)),
    ("TextureCube", Kind::Buffer(Srv, TextureCube)),
    ("TextureCubeArray", Kind::Buffer(Srv, TextureCubeArray)),
    ("RWTexture1D", Kind::Buffer(Uav, Texture1D)),
    ("RWTexture1DArray", Kind::Buffer(Uav, Texture1DArray)),
    ("RWTexture2DArray", Kind::Buffer(Uav, Texture2DArray)),
    ("RWTexture3D", Kind::Buffer(Uav, Texture3D)),
];

pub fn sampler(node: Node) -> Result<Sampler> {
    let fields = node.fields(
        "Name Kind MinFilter MagFilter Address MinLOD MaxLOD MipLODBias ComparisonOp \
 MipFilter AddressV AddressW BorderColor",
    )?;
    let address = |key| fields.optional(key, |it| it.choice(&ADDRESSES));
    let u = address("Address")?.unwrap_or(Address::Clamp);
    let filter = |key| fields.optional(key, |it| it.choice(&FILTERS));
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
        min_filter: filter("MinFilter")?.unwrap_or(Filter::Linear),
        mag_filter: filter("MagFilter")?.unwrap_or(Filter::Linear),
        mip_filter: filter("MipFilter")?.unwrap_or(Filter::Nearest),
        border: fields
            .optional("BorderColor", |it| it.choice(&BORDERS))?
            .unwrap_or(Border::Transparent),
        address: [u, address("AddressV")?.unwrap_or(u), address("AddressW")?.unwrap_or(u)],
        lod_range: [lod("MinLOD", 0.0)?, lod("MaxLOD", f32::MAX)?],
        lod_bias: lod("MipLODBias", 0.0)?,
        comparison,
        ..Sampler::plain(fields.required("Name")?.text()?.into())
    })
}

pub fn resource(
    node: Node,
    buffers: &Buffers,
    samplers: &FxHashMap<&str, usize>,
    scenes: &NamedScenes,
    shaders: &[NamedShader],
) -> Result<Resource> {
    let fields = node.fields(
        "Name Kind DirectXBinding HeapIndex Visibility HasCounter VulkanBinding IsReserved TilesMapped",
    )?;
    let name = fields.required("Name")?;
    let (class, target) = match fields.required("Kind")?.choice(&KINDS)? {
        Kind::Buffer(class, kind) => {
            let (buffer, contents) = buffers.named(name)?;
            if kind.is_texture() {
                check_texture(contents, kind == Texture3D)?;
            }
            let has_counter = fields.optional("HasCounter", Node::flag)?.unwrap_or(false);
            let mapped_tiles = fields.optional("TilesMapped", Node::count)?;
            (class, Target::Buffer { buffer, kind, has_counter, mapped_tiles })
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
    let visibility = fields.optional("Visibility", |it| visibility(it, place, shaders))?;
    Ok(Resource {
        line: node.line,
        class,
        target,
        place,
        visibility: visibility.unwrap_or(Visibility::All),
    })
}

fn visibility(node: Node, place: Place, shaders: &[NamedShader]) -> Result<Visibility> {
    if let Place::Heap(_) = place {
        return Err(node
            .line
            .error("all stages share the heaps, so a HeapIndex has no Visibility"));
    }
    let is_drawn =
        |stage| Visibility::STAGES.contains(&stage) && shaders.iter().any(|it| it.stage == stage);
    let stages =
        STAGES.iter().filter(|it| is_drawn(it.1)).map(|&(name, it)| (name, Visibility::Only(it)));
    node.choice(&[("All", Visibility::All)].into_iter().chain(stages).collect::<Vec<_>>())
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
    let (buffer, named) = (buffers.named(fields.required("Name")?)?.0, fields.required("Kind")?);
    match named.choice(&KINDS)? {
        Kind::Buffer(class, kind @ (CBuffer | StructuredBuffer | RawBuffer)) => {
            Ok(RootParameter::Descriptor { buffer, class, kind })
        }
        _ => Err(named.expected("a constant, structured or byte-address buffer")),
    }
}
