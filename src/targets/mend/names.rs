//! Renames what naga's own lists of reserved words let through.

use naga::{Module, TypeInner};
use rustc_hash::FxHashSet;

use crate::targets::edit::blocks;

/// Families that a language or one of its extensions defines, and generated names.
const RESERVED_PREFIXES: &[&str] = &[
    "_",
    "dxlens",
    "naga",
    "Naga",
    "GL_",
    "subgroup",
    "Wave",
    "Quad",
    "RAY_",
    "COMMITTED_",
    "CANDIDATE_",
    "HIT_KIND_",
    "Construct",
    "ZeroValue",
    "LoadedStorageValue",
    "METAL_",
    "FLT_",
    "HALF_",
    "M_",
];

/// Words that DXC defines, or naga's HLSL uses, and that naga 30 does not reserve.
const RESERVED: &str = "\
    ALL_MEMORY BARRIER_SEMANTIC_FLAG DEVICE_SCOPE GROUP_SCOPE GROUP_SHARED_MEMORY GROUP_SYNC \
    GetCandidateIntersection GetCommittedIntersection MEMORY_TYPE_FLAG NODE_INPUT_MEMORY \
    NODE_OUTPUT_MEMORY RAYTRACING_PIPELINE_FLAG_NONE ResourceDescriptorHeap \
    SAMPLER_FEEDBACK_MIN_MIP SAMPLER_FEEDBACK_MIP_REGION_USED SamplerDescriptorHeap \
    SpirvOpaqueType SpirvType SubpassInput SubpassInputMS UAV_MEMORY ext_result_id ext_type \
    integral_constant";

pub fn avoid_reserved(module: &mut Module) {
    let types: Vec<_> = module.types.iter().map(|(handle, ty)| (handle, ty.clone())).collect();
    let type_names = types.iter().filter_map(|(_, ty)| ty.name.clone());
    let overrides = module.overrides.iter().filter_map(|(_, it)| it.name.clone());
    let hiding: FxHashSet<_> = type_names.chain(overrides).collect();
    // naga's predeclared result structs are known by their names.
    let own =
        types.into_iter().filter(|(_, ty)| !ty.name.as_ref().is_some_and(|n| n.starts_with("__")));
    for (handle, mut ty) in own {
        if module.special_types.ray_desc == Some(handle) {
            continue;
        }
        ty.name.iter_mut().for_each(rename);
        if let TypeInner::Struct { members, .. } = &mut ty.inner {
            for name in members.iter_mut().filter_map(|member| member.name.as_mut()) {
                // In HLSL and MSL, a member hides the type of its name from those after it.
                // An override becomes a macro, which would replace the member's name.
                if hiding.contains(name) {
                    name.push_str("_member");
                }
                rename(name);
            }
        }
        if module.types.get(&ty).is_none() {
            module.types.replace(handle, ty);
        }
    }
    module.global_variables.iter_mut().filter_map(|(_, it)| it.name.as_mut()).for_each(rename);
    module.constants.iter_mut().filter_map(|(_, it)| it.name.as_mut()).for_each(rename);
    module.entry_points.iter_mut().map(|entry| &mut entry.name).for_each(rename);
    for function in blocks::functions_mut(module) {
        let locals = function.local_variables.iter_mut().map(|(_, local)| &mut local.name);
        let arguments = function.arguments.iter_mut().map(|argument| &mut argument.name);
        locals.chain(arguments).chain([&mut function.name]).flatten().for_each(rename);
        function.named_expressions.values_mut().for_each(rename);
    }
}

fn rename(name: &mut String) {
    let stem = name.trim_end_matches('_');
    if RESERVED_PREFIXES.iter().any(|prefix| stem.starts_with(prefix))
        || RESERVED.split(' ').any(|word| word == stem)
        || stem.ends_with("_t")
    {
        name.insert_str(0, "x_");
    }
    // naga's GLSL calls an interface block `Type_block_0Fragment`.
    if name.contains("_block_")
        && ["Vertex", "Fragment", "Compute"].iter().any(|it| name.contains(it))
    {
        name.push_str("_x");
    }
}
