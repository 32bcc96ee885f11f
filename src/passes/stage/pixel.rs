//! The pixel stage.

use super::inputs::Inputs;
use super::outputs::Outputs;
use super::varyings::{self, Component, fit};
use super::{BuiltIn, evaluation};
use crate::dxil::{DxOp, SystemValue};
use crate::finding::{Code, Site};
use crate::interface::{Interpolation, PipelineStage, Sampling};
use crate::ir::{BlockId, Builder, Effect, Function, Inst, Math, Module, Op, Scalar, Type, Value};
use crate::passes::Context;
use crate::profile::Feature;

struct PixelStage {
    inputs: Inputs,
    outputs: Outputs,
    /// Where SV_Coverage is read.
    coverage_reads: Vec<Site>,
}

pub fn lower(module: &mut Module, cx: &mut Context<'_>) {
    let signatures = &cx.entry.signatures;
    let mut stage = PixelStage {
        inputs: Inputs::new(module, varyings::between_stages(&signatures.input), true),
        outputs: Outputs::new(module, &signatures.output),
        coverage_reads: Vec::new(),
    };
    cx.interface.stage = PipelineStage::Fragment;
    module.with_function(Module::ENTRY, |module, function| {
        function.attributes = format!("@fragment{}", early_depth_test(module, function, cx));
        for inst in function.insts().filter(|inst| inst.op == Op::Dx(DxOp::AttributeAtVertex)) {
            function
                .const_bits(inst.arg(0))
                .into_iter()
                .for_each(|id| stage.inputs.make_per_vertex(id));
        }
        function.rewrite_if(module, Inst::is_dx, |b, inst| {
            Some(stage.replace(b, cx, inst)?.unwrap_or_else(|v| v))
        });
        stage.declare_outputs(cx);
        cx.interface.inputs = stage.inputs.finish(function);
        stage.outputs.finish(module, function, "PixelOutput");
        check_inputs(&Builder::new(module, function, BlockId::ENTRY), cx, stage.coverage_reads);
    });
}

fn early_depth_test(module: &Module, function: &Function, cx: &mut Context<'_>) -> &'static str {
    if !cx.entry.early_depth_stencil {
        return "";
    }
    if cx.options.allows(Feature::EarlyDepthTest) {
        cx.require(Feature::EarlyDepthTest, Site::Module, "the earlydepthstencil attribute");
        return " @early_depth_test(force)";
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
    ""
}

fn check_inputs(b: &Builder<'_>, cx: &mut Context<'_>, coverage_reads: Vec<Site>) {
    let inputs = &cx.interface.inputs;
    let is_per_sample = BuiltIn::SampleIndex.find(b).is_some()
        || inputs.iter().any(|input| input.sampling == Sampling::Sample);
    cx.interface.uses_samples |= is_per_sample || !coverage_reads.is_empty();
    for site in coverage_reads.into_iter().filter(|_| is_per_sample) {
        let message = "when shading each sample, SV_Coverage may hold only that sample's bit";
        cx.findings.report(Code::ApproximateInput, site, message);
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
            SampleIndex => BuiltIn::SampleIndex.read(b, cx),
            PrimitiveId => BuiltIn::PrimitiveIndex.read(b, cx),
            ViewId => BuiltIn::ViewIndex.read(b, cx),
            Coverage => {
                self.coverage_reads.push(b.site());
                BuiltIn::SampleMask.read(b, cx)
            }
            IsFrontFace => {
                let is_front = BuiltIn::FrontFacing.read(b, cx);
                let [all_ones, zero] = [u32::MAX, 0].map(|bits| b.u32(bits));
                b.select(is_front, all_ones, zero)
            }
            InnerCoverage
            | ShadingRate
            | RenderTargetArrayIndex
            | ViewportArrayIndex
            | CullPrimitive => {
                cx.report(b, Code::ApproximateInput, format!("WGSL has no {value}, so it reads 0"));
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
        let row = match element.system_value {
            _ if self.inputs.is_per_vertex(element) => {
                cx.require(Feature::PerVertex, b.site(), "GetAttributeAtVertex");
                b.module.add_directive("enable wgpu_per_vertex;");
                // Any other read of it is flat, and takes the first vertex.
                let vertex =
                    if op == DxOp::AttributeAtVertex { inst.arg(3) } else { Value::ABSENT };
                let vertex = fit(b, vertex, Scalar::U32);
                let vertices = self.inputs.row_of(b, component);
                b.index(vertices, vertex)
            }
            Some(value) if op == DxOp::AttributeAtVertex => {
                let message = format!("WGSL cannot read {value} at a vertex");
                return Err(cx.refuse(b, inst, Code::NoSystemValue, message));
            }
            _ if self.inputs.has(element) => component.pick_row(b, |b, row| {
                let value = self.inputs.row(b, element, row);
                evaluation::evaluate(b, cx, inst, value, (interpolation, sampling))
            }),
            Some(SystemValue::Position) => {
                sample_built_in(b, cx, "SV_Position", sampling);
                let position = BuiltIn::Position.read(b, cx);
                let position =
                    evaluation::evaluate(b, cx, inst, position, (Interpolation::Linear, sampling));
                let value = b.lane(position, component.column);
                let one = b.f32(1.0);
                // WGSL's `w` is the reciprocal of Direct3D's.
                let is_w = component.column == 3;
                return Ok(if is_w { b.math(Math::FDiv, &[one, value]) } else { value });
            }
            Some(SystemValue::Barycentrics) if component.column < 3 => {
                let (wanted, other) = match interpolation {
                    Interpolation::Linear => (BuiltIn::LinearBarycentric, BuiltIn::Barycentric),
                    _ => (BuiltIn::Barycentric, BuiltIn::LinearBarycentric),
                };
                if other.find(b).is_some() {
                    let message =
                        "naga allows SV_Barycentrics with or without perspective, not both";
                    return Err(cx.refuse(b, inst, Code::NoSystemValue, message));
                }
                sample_built_in(b, cx, "SV_Barycentrics", sampling);
                let weights = wanted.read(b, cx);
                evaluation::evaluate(b, cx, inst, weights, (interpolation, sampling))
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
                let message = "WGSL has no SV_StencilRef, so the render pass's reference is used";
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

    fn declare_outputs(&mut self, cx: &mut Context<'_>) {
        use SystemValue::*;
        let elements = &cx.entry.signatures.output;
        for (element, mut rows) in elements.iter().zip(varyings::targets(elements)) {
            match element.system_value {
                Some(Depth | DepthLessEqual | DepthGreaterEqual) => {
                    cx.interface.writes_depth = true;
                    self.outputs.add_built_in(
                        "depth",
                        "@builtin(frag_depth)",
                        Type::F32,
                        &[element],
                    );
                }
                Some(Coverage) => {
                    cx.interface.uses_samples = true;
                    let attribute = "@builtin(sample_mask)";
                    self.outputs.add_built_in("coverage", attribute, Type::U32, &[element]);
                }
                _ => {
                    // WebGPU wants a component for each channel, and most targets have four.
                    rows.iter_mut()
                        .filter(|it| it.components == 3)
                        .for_each(|it| it.components = 4);
                    self.outputs.add_varyings(element, &mut rows, false);
                }
            }
            cx.interface.outputs.extend(rows);
        }
    }
}

/// WGSL's built-ins take no interpolation attribute.
fn sample_built_in(b: &mut Builder<'_>, cx: &mut Context<'_>, semantic: &str, sampling: Sampling) {
    let place = match sampling {
        Sampling::Center => return,
        Sampling::Centroid => "the centroid",
        Sampling::Sample => {
            BuiltIn::SampleIndex.read(b, cx);
            "each sample"
        }
    };
    let message = format!("WGSL cannot ask for {semantic} at {place}, and may give the centre's");
    cx.findings.report(Code::ApproximateInput, Site::Signature(semantic.to_owned()), message);
}
