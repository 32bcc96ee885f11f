//! The vertex stage.

use super::built_ins::VEC4F;
use super::inputs::Inputs;
use super::outputs::Outputs;
use super::varyings::{Component, Varyings, fit};
use crate::dxil::{DxOp, SystemValue};
use crate::finding::{Code, Site};
use crate::interface::{Lookup, PipelineStage};
use crate::ir::*;
use crate::profile::Feature;
use crate::wgsl::Context;

struct VertexStage {
    inputs: Inputs,
    outputs: Outputs,
    has_precise_position: bool,
    /// For the ids, and for a shader that asks for the start itself.
    starts: [Option<GlobalId>; 2],
}

pub fn lower(module: &mut Module, cx: &mut Context<'_>) {
    let signatures = &cx.entry.signatures;
    let mut stage = VertexStage {
        inputs: Inputs::new(module, Varyings::vertex_attributes(&signatures.input), false),
        outputs: Outputs::new(module, &signatures.output),
        has_precise_position: false,
        starts: [None; 2],
    };
    cx.interface.stage = PipelineStage::Vertex;
    module.with_function(Module::ENTRY, |module, function| {
        function.entry = Some(EntryAttributes::of(PipelineStage::Vertex));
        let mut b = Builder::new(module, function, BlockId::ENTRY);
        for element in &signatures.input {
            for row in 0..if stage.inputs.has(element) { element.rows } else { 0 } {
                stage.inputs.row(&mut b, element, row, Value::ABSENT);
            }
        }
        function.rewrite_if(module, Inst::is_dx, |b, inst| {
            Some(stage.replace(b, cx, inst)?.unwrap_or_else(|v| v))
        });
        stage.declare_outputs(module, cx);
        cx.interface.inputs = stage.inputs.finish(function);
        stage.outputs.finish(module, function, "VertexOutput");
    });
}

impl VertexStage {
    fn replace(
        &mut self,
        b: &mut Builder<'_>,
        cx: &mut Context<'_>,
        inst: &Inst,
    ) -> Option<Result<Value, Value>> {
        let Op::Dx(op) = inst.op else { return None };
        let value = match op {
            DxOp::StoreOutput => return Some(self.store(b, cx, inst)),
            DxOp::LoadInput => match self.load(b, cx, inst) {
                Ok(value) => value,
                refused => return Some(refused),
            },
            DxOp::ViewID => BuiltInValue::ViewIndex.read(b, cx),
            DxOp::StartVertexLocation => self.start(b, cx, Lookup::DrawLocation, 0),
            DxOp::StartInstanceLocation => self.start(b, cx, Lookup::DrawLocation, 1),
            _ => return None,
        };
        Some(Ok(fit(b, value, inst.ty.scalar()?)))
    }

    fn load(
        &mut self,
        b: &mut Builder<'_>,
        cx: &mut Context<'_>,
        inst: &Inst,
    ) -> Result<Value, Value> {
        let component = Component::of(b, cx, &cx.entry.signatures.input, inst)?;
        let (built_in, start) = match component.element.system_value {
            None => {
                let row = component.pick_row(b, |b, row| {
                    self.inputs.row(b, component.element, row, Value::ABSENT)
                });
                return Ok(b.lane(row, component.column));
            }
            Some(SystemValue::VertexId) => (BuiltInValue::VertexIndex, 0),
            Some(SystemValue::InstanceId) => (BuiltInValue::InstanceIndex, 1),
            Some(other) => {
                let message = format!("{other} is no input of a vertex shader");
                return Err(cx.refuse(b, inst, Code::MalformedInstruction, message));
            }
        };
        let (index, start) = (built_in.read(b, cx), self.start(b, cx, Lookup::DrawStart, start));
        Ok(if cx.options.zero_draw_start { index } else { b.math(Math::ISub, &[index, start]) })
    }

    /// The draw's first vertex for lane 0, and its first instance for lane 1.
    fn start(
        &mut self,
        b: &mut Builder<'_>,
        cx: &mut Context<'_>,
        lookup: Lookup,
        lane: usize,
    ) -> Value {
        if cx.options.zero_draw_start {
            return b.u32(0);
        }
        let (at, name) =
            if lookup == Lookup::DrawStart { (0, "draw_start") } else { (1, "draw_location") };
        let global = *self.starts[at].get_or_insert_with(|| {
            let global = cx.bind_host_rows(b, name, lookup, 1);
            let message = format!(
                "`{}` holds the draw's first vertex and first instance",
                b.module[global].name
            );
            cx.report(b, Code::DrawStart, message);
            global
        });
        let row = b.global(global);
        b.lane(row, lane)
    }

    fn store(
        &mut self,
        b: &mut Builder<'_>,
        cx: &mut Context<'_>,
        inst: &Inst,
    ) -> Result<Value, Value> {
        let component = Component::of(b, cx, &cx.entry.signatures.output, inst)?;
        let value = inst.arg(3);
        match component.element.system_value {
            None => {}
            Some(SystemValue::Position) => self.has_precise_position |= b[value].is_precise,
            Some(SystemValue::ClipDistance) => {
                cx.require(Feature::ClipDistances, b.site(), "SV_ClipDistance");
            }
            Some(
                SystemValue::RenderTargetArrayIndex
                | SystemValue::ViewportArrayIndex
                | SystemValue::ShadingRate,
            ) if b.const_bits(value) == Some(0) => {}
            Some(SystemValue::ShadingRate) => {
                let message = "WGSL has no SV_ShadingRate, and can only shade every pixel";
                cx.report(b, Code::DroppedOutput, message);
            }
            Some(other) => {
                let message = format!("WGSL has no output like {other}");
                return Err(cx.refuse(b, inst, Code::NoSystemValue, message));
            }
        }
        Ok(self.outputs.store(b, component, value))
    }

    fn declare_outputs(&mut self, module: &mut Module, cx: &mut Context<'_>) {
        let elements = &cx.entry.signatures.output;
        let all = |wanted| -> Vec<_> {
            elements.iter().filter(|element| element.system_value == Some(wanted)).collect()
        };
        let position = all(SystemValue::Position);
        if position.is_empty() {
            let message = "the shader writes no SV_Position, so it gets one of zero";
            cx.findings.report(Code::AssumedPosition, Site::Module, message);
        }
        let port = match self.has_precise_position {
            true => Port::InvariantPosition,
            false => Port::BuiltIn(BuiltInValue::Position),
        };
        self.outputs.add_built_in("position", port, VEC4F, &position);

        let varyings = Varyings::between_stages(elements, cx).named(&module.element_names.output);
        let outputs =
            self.outputs.add_varyings(elements, &varyings, true, |output| match cx.next_stage {
                Some(next) => next.fit(cx, output),
                None => Some(output.clone()),
            });
        cx.interface.outputs = outputs;
        let clipping = all(SystemValue::ClipDistance);
        let planes: u32 = clipping.iter().map(|element| element.rows * element.columns).sum();
        if planes > 0 {
            if cx.interface.features().all(|feature| feature != Feature::ClipDistances) {
                cx.require(Feature::ClipDistances, Site::Module, "SV_ClipDistance");
            }
            module.enable(Extension::ClipDistances);
            let ty = module.declare(TypeDecl::Array { element: Type::F32, count: Some(planes) });
            self.outputs.add_built_in(
                "clip_distances",
                Port::BuiltIn(BuiltInValue::ClipDistances),
                ty,
                &clipping,
            );
        }
    }
}
