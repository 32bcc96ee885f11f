//! `RayTracingPipelineConfig`, `HitGroups` and `ShaderBindingTable`.

use super::yaml::{Fields, Node, Result};
use crate::dxil::Stage;
use crate::run::description::NamedShader;
use crate::run::{HitGroup, ShaderTable, StageIndex};

/// Direct3D's limit.
const MAX_DEPTH: u32 = 31;

pub fn read(top: &Fields, shaders: &[NamedShader]) -> Result<ShaderTable> {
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
    let table = top.required("ShaderBindingTable")?.fields("RayGen Miss HitGroup Callable")?;
    let record = |node, stage| shader(record_name(node)?, stage, shaders);
    Ok(ShaderTable {
        ray_generation: record(table.required("RayGen")?, Stage::RayGeneration)?,
        misses: table.each("Miss", |it| record(it, Stage::Miss))?,
        hit_groups: table.each("HitGroup", named_group)?,
        callables: table.each("Callable", |it| record(it, Stage::Callable))?,
        max_depth: setting("MaxTraceRecursionDepth", MAX_DEPTH)?.unwrap_or(1),
        flags: setting("PipelineFlags", u32::MAX)?.unwrap_or(0),
    })
}

fn hit_group(node: Node, shaders: &[NamedShader]) -> Result<(String, HitGroup)> {
    let fields = node.fields("Name Type ClosestHit AnyHit Intersection")?;
    let member = |key, stage| fields.optional(key, |name| shader(name, stage, shaders));
    let group = HitGroup {
        closest_hit: member("ClosestHit", Stage::ClosestHit)?,
        any_hit: member("AnyHit", Stage::AnyHit)?,
        intersection: member("Intersection", Stage::Intersection)?,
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
