//! What the finished interface asks of a device, and resources that no profile can bind.

use crate::dxil::SystemValue;
use crate::finding::{Code, Site};
use crate::interface::{
    Access, Binding, BindingKind, Interface, Need, PipelineStage, Requirement, Varying,
};
use crate::ir::{AddressSpace, BuiltInValue, Module, Op, Port, Type, TypeDecl};
use crate::profile::Feature;
use crate::wgsl::Context;
use crate::wgsl::lower::bindings::site_of;

/// Refuses each access to a rasterizer-ordered view. Needs: resolved handles.
pub fn refuse_ordered_views(module: &mut Module, cx: &mut Context<'_>) {
    if !module.resources.iter().any(|resource| resource.shape.rasterizer_ordered) {
        return;
    }
    for (function, inst) in module.insts() {
        if let Op::Handle(id) = function[inst.arg(0)].op
            && module[id].shape.rasterizer_ordered
        {
            let mut finding = crate::finding::Finding::new(
                Code::NoRasterOrder,
                module.origins.site(inst.origin),
                "WGSL cannot order this access among overlapping pixels",
            );
            finding
                .related
                .push((site_of(&module[id]), "the view is rasterizer-ordered".to_owned()));
            cx.findings.push(finding);
        }
    }
}

pub fn list(module: &mut Module, cx: &mut Context<'_>) {
    cx.interface.bindings.sort_by_key(|binding| binding.slot);
    let bindings = std::mem::take(&mut cx.interface.bindings);
    list_bindings(cx, &bindings);
    cx.interface.bindings = bindings;

    if let Some([x, y, z]) = cx.interface.workgroup_size {
        cx.require_limit("maxComputeWorkgroupSizeX", x, 256, "numthreads");
        cx.require_limit("maxComputeWorkgroupSizeY", y, 256, "numthreads");
        cx.require_limit("maxComputeWorkgroupSizeZ", z, 64, "numthreads");
        cx.require_limit(
            "maxComputeInvocationsPerWorkgroup",
            x.saturating_mul(y).saturating_mul(z),
            256,
            "numthreads",
        );
    }
    list_varyings(module, cx);
}

/// Built-ins that count towards a pixel shader's inter-stage variables.
const COUNTED_BUILT_INS: [BuiltInValue; 6] = {
    use BuiltInValue::*;
    [FrontFacing, PrimitiveIndex, SampleIndex, SampleMask, LaneIndex, LaneCount]
};

fn list_varyings(module: &Module, cx: &mut Context<'_>) {
    const DEFAULT: u32 = 16;
    // For each varying or built-in, the limit that it takes to include it.
    let located = |varyings: &[Varying], reserved: u32| -> Vec<(u32, String)> {
        let need = |it: &Varying| {
            (
                it.location.saturating_add(1 + reserved),
                format!("{}{}", it.semantic, it.semantic_index),
            )
        };
        varyings.iter().map(need).collect()
    };
    let (inputs, outputs) = (&cx.interface.inputs, &cx.interface.outputs);
    let (attributes, varyings) = match cx.interface.stage {
        PipelineStage::Vertex => {
            let clipping = cx
                .entry
                .signatures
                .output
                .iter()
                .filter(|it| it.system_value == Some(SystemValue::ClipDistance));
            let planes: u32 = clipping.map(|element| element.rows * element.columns).sum();
            (located(inputs, 0), located(outputs, planes.div_ceil(4)))
        }
        PipelineStage::Fragment => {
            let declared = &module[Module::ENTRY].ports;
            let is_read =
                |&value: &BuiltInValue| declared.values().any(|&it| it == Port::BuiltIn(value));
            let built_ins = COUNTED_BUILT_INS
                .into_iter()
                .filter(is_read)
                .map(|value| format!("the built-in {}", value.name()));
            let mut varyings = located(inputs, 0);
            varyings.extend((inputs.len() as u32 + 1..).zip(built_ins));
            (Vec::new(), varyings)
        }
        _ => {
            let of_primitives =
                cx.interface.mesh.iter().flat_map(|it| located(&it.per_primitive, 0));
            (Vec::new(), located(outputs, 0).into_iter().chain(of_primitives).collect())
        }
    };
    for (limit, needs) in
        [("maxVertexAttributes", attributes), ("maxInterStageShaderVariables", varyings)]
    {
        if let Some((_, first_over)) = needs.iter().find(|need| need.0 > DEFAULT) {
            let value = needs.iter().fold(0, |most, need| need.0.max(most));
            cx.require_limit(limit, value, DEFAULT, first_over);
        }
    }
}

/// Apart from [`list`], since making barriers uniform may add a variable after the last pass.
pub fn list_workgroup_storage(module: &Module, interface: &mut Interface) {
    const DEFAULT: u32 = 16384;
    let (mut bytes, mut first_over) = (0, None);
    for global in module.globals.iter().filter(|global| global.space == AddressSpace::Workgroup) {
        bytes += size_of(module, global.ty).next_multiple_of(16);
        first_over = first_over.or((bytes > DEFAULT.into()).then_some(global));
    }
    interface.requirements.extend(first_over.map(|global| Requirement {
        need: Need::Limit {
            name: "maxComputeWorkgroupStorageSize".to_owned(),
            value: bytes.try_into().unwrap_or(u32::MAX),
            default: DEFAULT,
        },
        needed_by: format!("the groupshared `{}`", global.name),
        instruction: module.origins.main(global.origin),
    }));
}

fn list_bindings(cx: &mut Context<'_>, bindings: &[Binding]) {
    type Counts = fn(&BindingKind) -> bool;
    const PER_STAGE: [(&str, u32, Counts); 5] = [
        ("maxUniformBuffersPerShaderStage", 12, |kind| matches!(kind, BindingKind::Uniform { .. })),
        ("maxStorageBuffersPerShaderStage", 8, |kind| matches!(kind, BindingKind::Storage { .. })),
        ("maxSampledTexturesPerShaderStage", 16, |kind| {
            matches!(kind, BindingKind::Texture { .. })
        }),
        ("maxStorageTexturesPerShaderStage", 4, |kind| {
            matches!(kind, BindingKind::StorageTexture { .. })
        }),
        ("maxSamplersPerShaderStage", 16, |kind| matches!(kind, BindingKind::Sampler { .. })),
    ];
    let named = |binding: &Binding| format!("`{}`", binding.name);
    for (limit, default, counts) in PER_STAGE {
        let counted =
            bindings.iter().filter(|binding| binding.count.is_none() && counts(&binding.kind));
        if let Some(first_over) = counted.clone().nth(default as usize) {
            cx.require_limit(limit, counted.count() as u32, default, &named(first_over));
        }
    }
    if let (Some(first_over), Some(last)) =
        (bindings.iter().find(|it| it.slot.group >= 4), bindings.last())
    {
        cx.require_limit("maxBindGroups", last.slot.group + 1, 4, &named(first_over));
    }
    type Takes = fn(&Binding) -> Option<u32>;
    const NATIVE: [(&str, Takes); 3] = [
        ("maxBindingArrayElementsPerShaderStage", |it| it.count),
        ("maxBindingArraySamplerElementsPerShaderStage", |it| {
            it.count.filter(|_| matches!(it.kind, BindingKind::Sampler { .. }))
        }),
        ("maxAccelerationStructuresPerShaderStage", |it| {
            (it.kind == BindingKind::AccelerationStructure && it.count.is_none()).then_some(1)
        }),
    ];
    for (limit, takes) in NATIVE {
        if let Some(first) = bindings.iter().find(|binding| takes(binding).is_some()) {
            let value = bindings.iter().filter_map(takes).fold(0, u32::saturating_add);
            cx.require_limit(limit, value, 0, &named(first));
        }
    }
    let is_writable = |binding: &&Binding| match binding.kind {
        BindingKind::Storage { is_writable, .. } => is_writable,
        BindingKind::StorageTexture { access, .. } => access != Access::Read,
        _ => false,
    };
    if cx.interface.stage == PipelineStage::Vertex {
        for binding in bindings.iter().filter(is_writable) {
            let site = Site::Resource(binding.name.clone());
            cx.require(
                Feature::VertexWritableStorage,
                site,
                "a writable resource in a vertex shader",
            );
        }
    }
}

fn size_of(module: &Module, ty: Type) -> u64 {
    match ty {
        Type::Scalar(scalar) | Type::Vector(scalar, _) => {
            u64::from(scalar.bytes()) * ty.lanes().next_power_of_two() as u64
        }
        Type::Declared(id) => match &module[id] {
            TypeDecl::Array { element, count } => {
                size_of(module, *element) * u64::from(count.unwrap_or(0))
            }
            TypeDecl::Struct { members, .. } => {
                members.iter().map(|member| size_of(module, member.ty)).sum()
            }
            TypeDecl::Atomic(scalar) => scalar.bytes().into(),
            _ => 0,
        },
        _ => 0,
    }
}
