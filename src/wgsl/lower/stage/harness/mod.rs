//! Hull, domain and geometry shaders, as functions that a compute entry point calls.
//!
//! Leaves: the new entry point first among the functions, and the shader's own after it.

mod entry;
mod geometry;
pub mod rays;
mod records;

use super::built_ins::add_plain_parameter;
use super::varyings::{Component, fit};
use crate::dxil::{DxOp, HullState, SignatureElement, StageState, StreamTopology, SystemValue};
use crate::finding::{Code, Site};
use crate::interface::{
    Harness, HarnessedStage, NumberKind, PipelineStage, Records, Tessellation, Unit,
};
use crate::ir::*;
use crate::wgsl::Context;
use geometry::Streams;
use records::{Buffers, RecordArray, field};

const PATCH_CONSTANT_FUNCTION: FunctionId = FunctionId(1);

/// One of the shader's functions.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Vertex,
    ControlPoint,
    PatchConstant,
    Domain,
    Geometry { instances: u32 },
}

/// The buffers, each absent where the stage or its signature has no use for it.
struct Arrays {
    primitives: RecordArray,
    inputs: Option<RecordArray>,
    patch: Option<RecordArray>,
    outputs: Option<RecordArray>,
    locations: Option<RecordArray>,
    streams: Option<Streams>,
}

/// The parameters of one of the shader's functions.
#[derive(Clone, Copy)]
struct Invocation {
    phase: Phase,
    primitive: Value,
    /// The control point, the domain point or the instance.
    item: Value,
}

/// The harness's own function, still empty.
fn new_entry(module: &mut Module, cx: &mut Context<'_>) -> Function {
    let (shader, stage) = (module[Module::ENTRY].name.clone(), cx.entry.stage);
    let mut entry = Function::new(module.names.claim(&format!("{shader}_harness")));
    entry.comment =
        format!("A harness: WGSL has no {stage} stage, so this runs `{shader}` over buffers.");
    let message = format!("WGSL has no {stage} stage, so `{}` runs it over buffers", entry.name);
    cx.findings.report(Code::Harness, Site::Module, message);
    (cx.interface.stage, cx.interface.entry) = (PipelineStage::Compute, entry.name.clone());
    entry
}

pub fn lower(module: &mut Module, cx: &mut Context<'_>) {
    let mut entry = new_entry(module, cx);
    let signatures = &cx.entry.signatures;
    let mut buffers =
        Buffers { b: Builder::new(module, &mut entry, BlockId::ENTRY), cx, listed: Vec::new() };
    let (threads, arrays, domain_patches);
    match buffers.cx.entry.state {
        StageState::Hull(hull) => {
            let mut all = Arrays::new(&mut buffers, hull.input_control_points);
            let per_patch = (hull.output_control_points, Unit::Primitive);
            all.outputs =
                buffers.signature(Records::OutputVertices, true, per_patch, &signatures.output);
            all.patch = buffers.signature(
                Records::PatchData,
                true,
                (1, Unit::Primitive),
                &signatures.patch_constant,
            );
            (threads, arrays, domain_patches) = (hull.output_control_points.max(1), all, None);
        }
        StageState::Domain(domain) => {
            let per_point = (1, Unit::DomainPoint);
            let location = vec![field("SV_DomainLocation", NumberKind::Float, 3)];
            let locations = buffers.bind(Records::DomainLocations, false, per_point, location);
            let patch = vec![field("primitive", NumberKind::Uint, 1)];
            domain_patches = Some(buffers.bind(Records::DomainPatches, false, per_point, patch));
            let mut all = Arrays::new(&mut buffers, domain.input_control_points);
            all.locations = Some(locations);
            all.patch = buffers.signature(
                Records::PatchData,
                false,
                (1, Unit::Primitive),
                &signatures.patch_constant,
            );
            all.outputs =
                buffers.signature(Records::OutputVertices, true, per_point, &signatures.output);
            (threads, arrays) = (1, all);
        }
        StageState::Geometry(geometry) => {
            let mut all = Arrays::new(&mut buffers, geometry.input.vertex_count());
            all.streams = Some(Streams::new(&mut buffers, geometry));
            (threads, arrays, domain_patches) = (geometry.instances.max(1), all, None);
        }
        _ => {
            let mut all = Arrays::new(&mut buffers, 1);
            all.outputs = buffers.signature(
                Records::OutputVertices,
                true,
                (1, Unit::Primitive),
                &signatures.output,
            );
            (threads, arrays, domain_patches) = (1, all, None);
        }
    }
    let Buffers { listed, .. } = buffers;
    let (stage, phase, corners) = match cx.entry.state {
        StageState::Hull(_) => (HarnessedStage::Hull, Phase::ControlPoint, 0),
        StageState::Domain(_) => (HarnessedStage::Domain, Phase::Domain, 0),
        StageState::Geometry(geometry) => {
            let corners = match geometry.topology {
                Some(StreamTopology::PointList) | None => 1,
                Some(StreamTopology::LineList | StreamTopology::LineStrip) => 2,
                Some(StreamTopology::TriangleList | StreamTopology::TriangleStrip) => 3,
            };
            (HarnessedStage::Geometry, Phase::Geometry { instances: threads }, corners)
        }
        _ => (HarnessedStage::Vertex, Phase::Vertex, 0),
    };
    let tessellation = match cx.entry.state {
        StageState::Hull(HullState { domain, partitioning, output_primitive: output, .. }) => {
            Some(Tessellation { domain, partitioning, output })
        }
        _ => None,
    };
    cx.interface.harness = Some(Harness { stage, buffers: listed, threads, corners, tessellation });

    if cx.entry.function.is_none() {
        module.with_function(Module::ENTRY, |module, function| {
            pass_through(&mut Builder::new(module, function, BlockId::ENTRY), cx);
        });
    }
    arrays.lower_function(module, cx, Module::ENTRY, phase);
    let own = std::mem::replace(&mut module.functions[Module::ENTRY.index()], entry);
    let own = module.add_function(own);
    let shader = module.callee_for(own, Effect::Write);
    let patch_constants = (phase == Phase::ControlPoint).then(|| {
        arrays.lower_function(module, cx, PATCH_CONSTANT_FUNCTION, Phase::PatchConstant);
        module.callee_for(PATCH_CONSTANT_FUNCTION, Effect::Write)
    });
    module.with_function(Module::ENTRY, |module, function| {
        let b = &mut Builder::new(module, function, BlockId::ENTRY);
        match (patch_constants, &domain_patches, &arrays.streams) {
            (Some(patch_constants), ..) => {
                entry::hull(b, cx, &arrays.primitives, threads, [shader, patch_constants])
            }
            (_, Some(patches), _) => entry::domain(b, cx, patches, shader),
            (.., Some(streams)) => entry::geometry(b, cx, &arrays.primitives, streams, shader),
            _ => entry::vertex(b, cx, &arrays.primitives, shader),
        }
    });
}

/// The control-point phase of a hull shader that has none: each output is the input of its name.
fn pass_through(b: &mut Builder<'_>, cx: &Context<'_>) {
    let signatures = &cx.entry.signatures;
    let point = b.emit(Op::Dx(DxOp::OutputControlPointID), Type::U32, &[]);
    let source_of = |output: &SignatureElement, index| {
        let named =
            signatures.input.iter().filter(|it| it.semantic.eq_ignore_ascii_case(&output.semantic));
        named
            .into_iter()
            .find_map(|it| Some((it, it.semantic_indices.iter().position(|at| at == index)?)))
    };
    for output in &signatures.output {
        for (row, index) in (0..output.rows).zip(&output.semantic_indices) {
            let Some((input, input_row)) = source_of(output, index) else { continue };
            let ty = Type::Scalar(super::varyings::scalar_of(input).with_sign(false));
            for column in 0..output.columns.min(input.columns) {
                let [from, from_row, to, row, column] =
                    [input.id, input_row as u32, output.id, row, column].map(|it| b.u32(it));
                let value = b.emit(Op::Dx(DxOp::LoadInput), ty, &[from, from_row, column, point]);
                b.emit(Op::Dx(DxOp::StoreOutput), Type::Void, &[to, row, column, value]);
            }
        }
    }
}

impl Arrays {
    /// With the two buffers that every stage has.
    fn new(buffers: &mut Buffers<'_, '_, '_>, vertex_count: u32) -> Self {
        let ids = ["SV_PrimitiveID", "SV_ViewID"].map(|name| field(name, NumberKind::Uint, 1));
        let primitives = buffers.bind(Records::Primitives, false, (1, Unit::Primitive), ids.into());
        // A geometry shader's signature lists the primitive's id, though no vertex has it.
        let elements = buffers
            .cx
            .entry
            .signatures
            .input
            .iter()
            .filter(|it| it.system_value != Some(SystemValue::PrimitiveId));
        let inputs = buffers.signature(
            Records::InputVertices,
            false,
            (vertex_count, Unit::Primitive),
            elements,
        );
        Self { primitives, inputs, patch: None, outputs: None, locations: None, streams: None }
    }

    fn lower_function(
        &self,
        module: &mut Module,
        cx: &mut Context<'_>,
        id: FunctionId,
        phase: Phase,
    ) {
        module.with_function(id, |module, function| {
            let b = &mut Builder::new(module, function, BlockId::ENTRY);
            let primitive = add_plain_parameter(b, "primitive");
            let item = match phase {
                Phase::ControlPoint => add_plain_parameter(b, "control_point"),
                Phase::Domain => add_plain_parameter(b, "point"),
                Phase::Geometry { instances: 2.. } => add_plain_parameter(b, "instance"),
                Phase::Vertex | Phase::PatchConstant | Phase::Geometry { .. } => b.u32(0),
            };
            let at = Invocation { phase, primitive, item };
            function.rewrite(module, |b, inst| {
                Some(self.replace(b, cx, at, inst)?.unwrap_or_else(|v| v))
            });
        });
    }

    /// An error is the stand-in for something refused.
    fn replace(
        &self,
        b: &mut Builder<'_>,
        cx: &mut Context<'_>,
        at: Invocation,
        inst: &Inst,
    ) -> Option<Result<Value, Value>> {
        use Phase::*;
        let Op::Dx(op) = inst.op else { return None };
        let signatures = &cx.entry.signatures;
        let (elements, array, record) = match (op, at.phase) {
            (DxOp::LoadInput, _) => (&signatures.input, &self.inputs, inst.arg(3)),
            (DxOp::LoadOutputControlPoint, PatchConstant) => {
                (&signatures.output, &self.outputs, inst.arg(3))
            }
            (DxOp::StoreOutput, ControlPoint) => (&signatures.output, &self.outputs, at.item),
            (DxOp::StoreOutput, Vertex | Domain) => {
                (&signatures.output, &self.outputs, Value::ABSENT)
            }
            (DxOp::LoadPatchConstant, PatchConstant | Domain)
            | (DxOp::StorePatchConstant, PatchConstant) => {
                (&signatures.patch_constant, &self.patch, Value::ABSENT)
            }
            (DxOp::StoreOutput, Geometry { .. }) => {
                return Some(self.streams.as_ref()?.store(b, cx, inst));
            }
            (DxOp::EmitStream | DxOp::CutStream | DxOp::EmitThenCutStream, _) => {
                return self.streams.as_ref()?.emit_or_cut(b, op, inst).map(Ok);
            }
            _ => {
                let value = self.system_value(b, at, op, inst)?;
                return Some(Ok(fit(b, value, inst.ty.scalar()?)));
            }
        };
        let component = match Component::of(b, cx, elements, inst) {
            Ok(component) => component,
            Err(stand_in) => return Some(Err(stand_in)),
        };
        let unit =
            if (op, at.phase) == (DxOp::StoreOutput, Domain) { at.item } else { at.primitive };
        let place = array.as_ref().and_then(|array| array.component(b, unit, record, component));
        if inst.ty == Type::Void {
            // A hull shader with no output control points has nowhere to put them.
            let Some(place) = place else { return Some(Ok(Value::ABSENT)) };
            let value = fit(b, inst.arg(3), b.ty(place).scalar()?);
            return Some(Ok(b.store(place, value, Value::ABSENT)));
        }
        let value = match (place, component.element.system_value) {
            (Some(place), _) => b.read(place),
            (None, Some(SystemValue::PrimitiveId)) => {
                self.system_value(b, at, DxOp::PrimitiveID, inst)?
            }
            (None, _) => Value::ABSENT,
        };
        Some(Ok(fit(b, value, inst.ty.scalar()?)))
    }

    fn system_value(
        &self,
        b: &mut Builder<'_>,
        at: Invocation,
        op: DxOp,
        inst: &Inst,
    ) -> Option<Value> {
        Some(match (op, at.phase) {
            (DxOp::PrimitiveID, _) => self.primitives.field(b, at.primitive, 0),
            (DxOp::ViewID, _) => self.primitives.field(b, at.primitive, 1),
            (DxOp::OutputControlPointID, Phase::ControlPoint)
            | (DxOp::GSInstanceID, Phase::Geometry { .. }) => at.item,
            (DxOp::StartVertexLocation | DxOp::StartInstanceLocation, Phase::Vertex) => b.u32(0),
            (DxOp::DomainLocation, _) => {
                let location = self.locations.as_ref()?.field(b, at.item, 0);
                let axis = fit(b, inst.arg(0), Scalar::U32);
                b.index(location, axis)
            }
            _ => return None,
        })
    }
}
