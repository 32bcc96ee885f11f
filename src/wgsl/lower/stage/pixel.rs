//! The pixel stage.

use super::evaluation::{Frequency, Point};
use super::inputs::Inputs;
use super::outputs::Outputs;
use super::varyings::{self, Component, Varyings, fit};
use super::{evaluation, in_entry_block};
use crate::dxil::{DxOp, SignatureElement, SystemValue};
use crate::finding::{Code, Site};
use crate::interface::{Interpolation, NumberKind, PipelineStage, Sampling, Varying};
use crate::ir::*;
use crate::profile::Feature;
use crate::wgsl::Context;

struct PixelStage {
    inputs: Inputs,
    outputs: Outputs,
    frequency: Frequency,
}

pub fn lower(module: &mut Module, cx: &mut Context<'_>) {
    let signatures = &cx.entry.signatures;
    let mut stage = PixelStage {
        inputs: Inputs::new(module, Varyings::between_stages(&signatures.input, cx), true),
        outputs: Outputs::new(module, &signatures.output),
        frequency: frequency(module, &signatures.input),
    };
    cx.interface.stage = PipelineStage::Fragment;
    module.with_function(Module::ENTRY, |module, function| {
        let forces_early_depth = forces_early_depth(module, function, cx);
        function.entry = Some(EntryAttributes {
            forces_early_depth,
            ..EntryAttributes::of(PipelineStage::Fragment)
        });
        for inst in function.insts().filter(|inst| inst.op == Op::Dx(DxOp::AttributeAtVertex)) {
            let id = function.const_bits(inst.arg(0));
            if let Some(element) = id.and_then(|id| signatures.input.get(id as usize)) {
                stage.inputs.make_per_vertex(element);
            }
        }
        function.rewrite_if(module, Inst::is_dx, |b, inst| {
            Some(stage.replace(b, cx, inst)?.unwrap_or_else(|v| v))
        });
        if stage.frequency == Frequency::Sample {
            BuiltInValue::SampleIndex.read(&mut Builder::new(module, function, BlockId::ENTRY), cx);
        }
        stage.declare_outputs(module, cx);
        cx.interface.inputs = stage.inputs.finish(function);
        stage.outputs.finish(module, function, "PixelOutput");
    });
}

fn forces_early_depth(module: &Module, function: &Function, cx: &mut Context<'_>) -> bool {
    if !cx.entry.early_depth_stencil {
        return false;
    }
    if cx.options.allows(Feature::EarlyDepthTest) {
        cx.require(Feature::EarlyDepthTest, Site::Module, "the earlydepthstencil attribute");
        return true;
    }
    let has_effect = |inst: &Inst| match inst.op {
        Op::Dx(DxOp::StoreOutput) | Op::VariableStore(_) => false,
        op => module.effect(op) == Effect::Write,
    };
    let mut outputs = cx.entry.signatures.output.iter();
    if function.insts().any(has_effect)
        || outputs.any(|output| output.system_value != Some(SystemValue::Target))
    {
        let message = "this profile cannot test depth and stencil before the shader runs";
        cx.findings.report(Code::LateDepthTest, Site::Module, message);
    }
    false
}

/// Direct3D shades each sample if the signature asks for it, whatever the code reads.
fn frequency(module: &Module, inputs: &[SignatureElement]) -> Frequency {
    let is_per_sample = |input: &SignatureElement| {
        input.system_value == Some(SystemValue::SampleIndex)
            || varyings::interpolation(input).1 == Sampling::Sample
    };
    let reads_index = || module.insts().any(|(_, inst)| inst.op == Op::Dx(DxOp::SampleIndex));
    if inputs.iter().any(is_per_sample) || reads_index() {
        Frequency::Sample
    } else {
        Frequency::Pixel
    }
}

impl PixelStage {
    fn replace(
        &mut self,
        b: &mut Builder<'_>,
        cx: &mut Context<'_>,
        inst: &Inst,
    ) -> Option<Result<Value, Value>> {
        let Op::Dx(op) = inst.op else { return None };
        let value = match op {
            DxOp::StoreOutput => return Some(self.store(b, cx, inst)),
            DxOp::LoadInput
            | DxOp::AttributeAtVertex
            | DxOp::EvalCentroid
            | DxOp::EvalSampleIndex
            | DxOp::EvalSnapped => match self.load(b, cx, op, inst) {
                Ok(value) => value,
                refused => return Some(refused),
            },
            DxOp::SampleIndex => self.system_value(b, cx, SystemValue::SampleIndex)?,
            DxOp::Coverage => self.system_value(b, cx, SystemValue::Coverage)?,
            DxOp::InnerCoverage => self.system_value(b, cx, SystemValue::InnerCoverage)?,
            DxOp::PrimitiveID => self.system_value(b, cx, SystemValue::PrimitiveId)?,
            DxOp::ViewID => self.system_value(b, cx, SystemValue::ViewId)?,
            DxOp::RenderTargetGetSampleCount => evaluation::sample_count(b, cx),
            DxOp::RenderTargetGetSamplePosition if inst.ty == Type::Vector(Scalar::F32, 2) => {
                return Some(Ok(evaluation::sample_position(b, cx, inst.arg(0))));
            }
            _ => return None,
        };
        Some(Ok(fit(b, value, inst.ty.scalar()?)))
    }

    /// One that has a single component.
    fn system_value(
        &mut self,
        b: &mut Builder<'_>,
        cx: &mut Context<'_>,
        value: SystemValue,
    ) -> Option<Value> {
        use SystemValue::*;
        Some(match value {
            SampleIndex => BuiltInValue::SampleIndex.read(b, cx),
            PrimitiveId => BuiltInValue::PrimitiveIndex.read(b, cx),
            ViewId => BuiltInValue::ViewIndex.read(b, cx),
            Coverage => {
                cx.interface.uses_samples = true;
                if self.frequency == Frequency::Sample {
                    let message =
                        "when each sample is shaded, WGSL's coverage may hold only its bit";
                    cx.report(b, Code::ApproximateInput, message);
                }
                BuiltInValue::SampleMask.read(b, cx)
            }
            IsFrontFace => {
                let is_front = BuiltInValue::FrontFacing.read(b, cx);
                let [all_ones, zero] = [u32::MAX, 0].map(|bits| b.u32(bits));
                b.select(is_front, all_ones, zero)
            }
            // Every pixel is shaded, and a primitive that is culled is not.
            ShadingRate | CullPrimitive => b.u32(0),
            RenderTargetArrayIndex | ViewportArrayIndex => layer_or_viewport(b, cx, value),
            InnerCoverage => {
                cx.report(b, Code::ApproximateInput, format!("WGSL has no {value}"));
                b.u32(0)
            }
            _ => return None,
        })
    }

    fn load(
        &mut self,
        b: &mut Builder<'_>,
        cx: &mut Context<'_>,
        op: DxOp,
        inst: &Inst,
    ) -> Result<Value, Value> {
        let component = Component::of(b, cx, &cx.entry.signatures.input, inst)?;
        let element = component.element;
        let (interpolation, sampling) = varyings::interpolation(element);
        let (frequency, is_flat) = (self.frequency, interpolation == Interpolation::Flat);
        let point = |b: &mut Builder<'_>, cx: &mut Context<'_>| {
            Point::wanted(b, cx, inst, (sampling, frequency))
        };
        let row = match element.system_value {
            _ if self.inputs.has(element) && op == DxOp::AttributeAtVertex => {
                cx.require(Feature::PerVertex, b.site(), "GetAttributeAtVertex");
                b.module.enable(Extension::PerVertex);
                let vertex = fit(b, inst.arg(3), Scalar::U32);
                component.pick_row(b, |b, row| self.inputs.row(b, element, row, vertex))
            }
            Some(value) if op == DxOp::AttributeAtVertex => {
                let message = format!("WGSL cannot read {value} at a vertex");
                return Err(cx.refuse(b, inst, Code::NoSystemValue, message));
            }
            _ if self.inputs.has(element) && (is_flat || op == DxOp::LoadInput) => {
                component.pick_row(b, |b, row| self.inputs.row(b, element, row, Value::ABSENT))
            }
            _ if self.inputs.has(element) => {
                let points = [Point::declared(sampling, frequency), point(b, cx)];
                component.pick_row(b, |b, row| {
                    let value =
                        in_entry_block(b, |b| self.inputs.row(b, element, row, Value::ABSENT));
                    evaluation::evaluate(b, cx, value, (interpolation, frequency), points)
                })
            }
            Some(SystemValue::Position) => {
                let point = point(b, cx);
                let position = evaluation::position(b, cx, point, frequency);
                let value = b.lane(position, component.column);
                let one = b.f32(1.0);
                // WGSL's `w` is the reciprocal of Direct3D's.
                let is_w = component.column == 3;
                return Ok(if is_w { b.math(Math::FDiv, &[one, value]) } else { value });
            }
            Some(SystemValue::Barycentrics) if component.column < 3 => {
                let (wanted, other) = match interpolation {
                    Interpolation::Linear => {
                        (BuiltInValue::LinearBarycentric, BuiltInValue::Barycentric)
                    }
                    _ => (BuiltInValue::Barycentric, BuiltInValue::LinearBarycentric),
                };
                if other.find(b).is_some() {
                    let message =
                        "naga allows SV_Barycentrics with or without perspective, not both";
                    return Err(cx.refuse(b, inst, Code::NoSystemValue, message));
                }
                let (weights, points) = (wanted.read(b, cx), [Point::Centre, point(b, cx)]);
                evaluation::evaluate(b, cx, weights, (interpolation, frequency), points)
            }
            other => {
                let value = other.and_then(|value| self.system_value(b, cx, value));
                return value.ok_or_else(|| {
                    let message = format!("{} is no input of a pixel shader", element.semantic);
                    cx.refuse(b, inst, Code::MalformedInstruction, message)
                });
            }
        };
        Ok(b.lane(row, component.column))
    }

    fn store(
        &mut self,
        b: &mut Builder<'_>,
        cx: &mut Context<'_>,
        inst: &Inst,
    ) -> Result<Value, Value> {
        use SystemValue::*;
        let component = Component::of(b, cx, &cx.entry.signatures.output, inst)?;
        match component.element.system_value {
            Some(Target | Depth | DepthLessEqual | DepthGreaterEqual | Coverage) => {}
            Some(StencilRef) => {
                let message =
                    "WGSL has no SV_StencilRef, and can only use the render pass's reference";
                cx.report(b, Code::DroppedOutput, message);
            }
            _ => {
                let semantic = &component.element.semantic;
                let message = format!("{semantic} is no output of a pixel shader");
                return Err(cx.refuse(b, inst, Code::MalformedInstruction, message));
            }
        }
        Ok(self.outputs.store(b, component, inst.arg(3)))
    }

    fn declare_outputs(&mut self, module: &mut Module, cx: &mut Context<'_>) {
        use SystemValue::*;
        let elements = &cx.entry.signatures.output;
        let targets = Varyings::targets(elements).named(&module.element_names.output);
        let has_two_sources = cx.options.dual_source
            && matches!(&targets.variables[..], [a, b] if a.location + b.location == 1 && a.kind == NumberKind::Float && b.kind == a.kind)
            && cx.require(
                Feature::DualSourceBlending,
                Site::Module,
                "a second source for blending",
            );
        cx.interface.outputs = self.outputs.add_varyings(elements, &targets, false, |target| {
            // WebGPU wants a component for each channel, and most targets have four.
            let components =
                if target.components == 3 || has_two_sources { 4 } else { target.components };
            Some(Varying { components, ..target.clone() })
        });
        if has_two_sources {
            module.enable(Extension::DualSource);
            self.outputs.make_blend_sources();
            cx.interface.has_two_sources = true;
            let message = "SV_Target0 and SV_Target1 are taken for the two sources of a blend";
            cx.findings.report(Code::AssumedDualSource, Site::Module, message);
        }
        for element in elements {
            match element.system_value {
                Some(Depth | DepthLessEqual | DepthGreaterEqual) => {
                    cx.interface.writes_depth = true;
                    let port = Port::BuiltIn(BuiltInValue::Depth);
                    self.outputs.add_built_in("depth", port, Type::F32, &[element]);
                }
                Some(Coverage) => {
                    cx.interface.uses_samples = true;
                    let port = Port::BuiltIn(BuiltInValue::SampleMask);
                    self.outputs.add_built_in("coverage", port, Type::U32, &[element]);
                }
                _ => {}
            }
        }
    }
}

/// A pass of WebGPU draws to one layer and one viewport, and only the host knows what they stand for.
fn layer_or_viewport(b: &mut Builder<'_>, cx: &mut Context<'_>, value: SystemValue) -> Value {
    let (getter, constant) = match value {
        SystemValue::RenderTargetArrayIndex => ("get_layer", "render_target_layer"),
        _ => ("get_viewport", "viewport_index"),
    };
    let message = format!("{value} is the pipeline constant `{constant}`, which is 0 by default");
    cx.report(b, Code::AssumedLayer, message);
    evaluation::pipeline_constant(b, getter, constant, 0)
}
