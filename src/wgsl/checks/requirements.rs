//! Resources that a profile or a root signature cannot bind.

use crate::dxil::Stage;
use crate::finding::{Code, Site};
use crate::interface::{Access, Binding, BindingKind, PipelineStage, Source, ranges_with};
use crate::ir::{Module, Op};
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

/// Direct3D creates no pipeline whose root signature hides a register. A library has local ones too.
pub fn check_root_signature(module: &mut Module, cx: &mut Context<'_>) {
    let (Some(signature), stage) = (cx.root_signature, cx.entry.stage) else { return };
    for resource in
        module.resources.iter().filter(|_| !stage.is_ray_tracing() && stage != Stage::Node)
    {
        if let Source::Register(register) = resource.source
            && !ranges_with(signature, register).any(|it| it.1.includes(stage))
        {
            let message =
                format!("the root signature does not show {register} to the {stage} shader");
            cx.findings.report(Code::NotInRootSignature, site_of(resource), message);
        }
    }
}

pub fn list(_: &mut Module, cx: &mut Context<'_>) {
    cx.interface.bindings.sort_by_key(|binding| binding.slot);
    let is_writable = |binding: &&Binding| match binding.kind {
        BindingKind::Storage { is_writable, .. } => is_writable,
        BindingKind::StorageTexture { access, .. } => access != Access::Read,
        _ => false,
    };
    if cx.interface.stage == PipelineStage::Vertex {
        let names: Vec<_> =
            cx.interface.bindings.iter().filter(is_writable).map(|it| it.name.clone()).collect();
        for name in names {
            cx.require(
                Feature::VertexWritableStorage,
                Site::Resource(name),
                "a writable resource in a vertex shader",
            );
        }
    }
}
