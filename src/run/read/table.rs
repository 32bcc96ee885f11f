//! `RayTracingPipelineConfig`, `HitGroups` and `ShaderBindingTable`.

use super::buffers::{Buffers, check_texture};
use super::yaml::{Fields, Node, Result};
use crate::dxil::Stage;
use crate::run::description::NamedShader;
use crate::run::{Camera, HitGroup, ShaderTable, StageIndex, Start};

/// Direct3D's limit.
const MAX_DEPTH: u32 = 31;

const KEYS: &str = "RayGen Camera Miss HitGroup Callable Lenient";

pub fn has_camera(top: &Fields) -> Result<bool> {
    let table = top.optional("ShaderBindingTable", |it| it.fields(KEYS))?;
    Ok(table.is_some_and(|it| it.get("Camera").is_some()))
}

pub fn read(
    top: &Fields,
    shaders: &[NamedShader],
    buffers: &Buffers,
    size: [u32; 3],
) -> Result<ShaderTable> {
    let config = top.optional("RayTracingPipelineConfig", |it| {
        it.fields(
            "MaxTraceRecursionDepth MaxPayloadSizeInBytes MaxAttributeSizeInBytes PipelineFlags",
        )
    })?;
    let setting = |key, max| {
        config.as_ref().and_then(|it| it.get(key)).map(|it| it.integer(0, max)).transpose()
    };
    let groups = top.each("HitGroups", |node| hit_group(node, shaders))?;
    let named_group = |node| {
        let name = record_name(node)?;
        let text = name.text()?;
        let found = groups.iter().find(|(other, _)| other == text);
        found.map(|&(_, group)| group).ok_or_else(|| name.expected("one of the HitGroups"))
    };
    let table = top.required("ShaderBindingTable")?.fields(KEYS)?;
    let record = |node, stage| shader(record_name(node)?, stage, shaders);
    let or_null =
        |node: Node, stage| match node.fields("ShaderName LocalRootData")?.get("ShaderName") {
            Some(_) => shader(record_name(node)?, stage, shaders).map(Some),
            None => Ok(None),
        };
    let start = match (table.get("Camera"), table.get("RayGen")) {
        (Some(node), Some(_)) => {
            return Err(node.line.error("a Camera and a RayGen exclude each other"));
        }
        (Some(node), None) => Start::Camera(camera(node, buffers, size)?),
        (None, _) => Start::Shader(record(table.required("RayGen")?, Stage::RayGeneration)?),
    };
    Ok(ShaderTable {
        start,
        is_lenient: table.optional("Lenient", Node::flag)?.unwrap_or(false),
        misses: table.each("Miss", |it| or_null(it, Stage::Miss))?,
        hit_groups: table.each("HitGroup", named_group)?,
        callables: table.each("Callable", |it| or_null(it, Stage::Callable))?,
        max_depth: setting("MaxTraceRecursionDepth", MAX_DEPTH)?.unwrap_or(1),
        flags: setting("PipelineFlags", u32::MAX)?.unwrap_or(0),
    })
}

fn camera(node: Node, buffers: &Buffers, size: [u32; 3]) -> Result<Camera> {
    let fields = node.fields("Index Lens Payloads Attributes Targets")?;
    let records = |key, least: usize| {
        fields.optional(key, |name| {
            let (id, buffer) = buffers.named(name)?;
            let stride = buffer.stride.map_or(buffer.size(), |it| it as usize);
            match (least..=buffer.size()).contains(&stride) && stride.is_multiple_of(4) {
                true => Ok(id),
                false => Err(name.expected(&format!(
                    "a buffer with records of whole words, and {least} bytes or more"
                ))),
            }
        })
    };
    let targets = fields.each("Targets", |name| {
        let (id, buffer) = buffers.named(name)?;
        check_texture(buffer, false)?;
        let fits = buffer
            .extent
            .is_some_and(|it| [it.width, it.height, it.depth] == size && it.mip_levels == 1);
        match fits && buffer.stride.is_none() {
            true => Ok(id),
            false => Err(name.expected(
                "a texture of the size of DispatchGroupCount, with one level and no Stride",
            )),
        }
    })?;
    Ok(Camera {
        lens: records("Lens", 4 * Camera::LENS_WORDS)?,
        index: fields.optional("Index", Node::count)?.unwrap_or(0),
        payloads: records("Payloads", 4)?,
        attributes: records("Attributes", 4)?,
        targets,
    })
}

fn hit_group(node: Node, shaders: &[NamedShader]) -> Result<(String, HitGroup)> {
    let fields = node.fields("Name Type ClosestHit AnyHit Intersection PaintedWords")?;
    let member = |key, stage| fields.optional(key, |name| shader(name, stage, shaders));
    let group = HitGroup {
        closest_hit: member("ClosestHit", Stage::ClosestHit)?,
        any_hit: member("AnyHit", Stage::AnyHit)?,
        intersection: member("Intersection", Stage::Intersection)?,
        painted_words: (fields
            .each("PaintedWords", |it| it.integer(0, u32::BITS - 1))?
            .into_iter())
        .fold(0, |all, word| all | 1 << word),
    };
    let types = [("Triangles", false), ("Procedural", true)];
    let is_procedural = fields.optional("Type", |it| it.choice(&types))?.unwrap_or(false);
    if is_procedural != group.intersection.is_some() {
        return Err(node.line.error("`Type: Procedural` and an Intersection shader go together"));
    }
    Ok((fields.required("Name")?.text()?.into(), group))
}

fn record_name(node: Node<'_>) -> Result<Node<'_>> {
    let fields = node.fields("ShaderName LocalRootData")?;
    if !fields.each("LocalRootData", Node::count)?.is_empty() {
        return Err(node.line.error("a run has no local root signatures, and so no LocalRootData"));
    }
    fields.required("ShaderName")
}

fn shader(name: Node, stage: Stage, shaders: &[NamedShader]) -> Result<StageIndex> {
    let entry = name.text()?;
    let found = shaders.iter().position(|it| it.stage == stage && it.entry == entry);
    found.map(StageIndex).ok_or_else(|| name.expected(&format!("one of the {stage} Shaders")))
}
