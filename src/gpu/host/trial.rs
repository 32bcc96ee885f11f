//! Creates a pipeline for one shader or a linked pair, and uses it once on no work at all: some
//! drivers compile machine code only then.

use std::collections::BTreeSet;

use super::encoder::{Encoder, ONE_TEXEL};
use super::layout::{Layout, SAMPLE_COUNT};
use super::{Shader, made_up};
use crate::gpu::queue::Queue;
use crate::gpu::submission::*;
use crate::gpu::{Adapter, Failure, PipelineReport};
use crate::interface::{BindingKind, Interface, PipelineStage};
use crate::profile::Format;
use crate::run::Comparison;

/// Every attribute is read from the start of one buffer.
const VERTEX_BYTES: u32 = 16;

/// With `pixel`, `shader` is the vertex shader before it.
pub fn try_pipeline(queue: &Queue, shader: &Shader, pixel: Option<&Shader>) -> PipelineReport {
    let mut trial = Trial { shader, pixel, assumed: Vec::new() };
    let outcome = trial.encode(queue.adapter).and_then(|it| queue.submit(it));
    PipelineReport::new(outcome.map(drop), trial.assumed)
}

struct Trial<'a> {
    shader: &'a Shader,
    pixel: Option<&'a Shader>,
    assumed: Vec<String>,
}

impl Trial<'_> {
    fn encode(&mut self, adapter: &Adapter) -> Result<Submission, Failure> {
        let stages = [Some(self.shader), self.pixel].into_iter().flatten();
        let stages: Vec<_> = stages.map(|it| &it.interface).collect();
        stages.iter().try_for_each(|stage| adapter.check_requirements(stage))?;
        let layout = Layout::new(adapter, &stages, &BTreeSet::new())?;
        self.describe_layout(&layout);
        let mut encoder = Encoder::new(adapter);
        let bindings = layout.bind(&mut encoder, |_, _, _| Ok(None))?;
        let work = match self.shader.interface.stage {
            PipelineStage::Compute => {
                encoder.dispatch(self.shader.module(), bindings, [0; 3]);
                return Ok(encoder.submission);
            }
            PipelineStage::Mesh | PipelineStage::Task => Work::DrawMeshes([0; 3]),
            PipelineStage::Fragment => Work::Draw { vertices: None, count: 3 },
            // One vertex makes no triangle.
            PipelineStage::Vertex => {
                let vertices = encoder.buffer(&[], VERTEX_BYTES.into(), BufferUsage::Vertex);
                Work::Draw { vertices: Some(vertices), count: 1 }
            }
        };
        encoder.draw(self.render_state(adapter), bindings, ONE_TEXEL, work)?;
        Ok(encoder.submission)
    }

    fn describe_layout(&mut self, layout: &Layout) {
        if !layout.0.is_empty() {
            self.assume("a layout of exactly the bindings that the shader uses");
        }
        for entry in layout.0.values() {
            let name = &entry.binding.name;
            match (entry.binding.kind, entry.filters) {
                (BindingKind::Texture { .. }, true) => {
                    self.assume(format!("{name} can be filtered"))
                }
                (BindingKind::Sampler { .. }, false) => {
                    self.assume(format!("{name} does not filter"))
                }
                _ => {}
            }
        }
    }

    fn assume(&mut self, phrase: impl Into<String>) {
        self.assumed.push(phrase.into());
    }

    fn render_state(&mut self, adapter: &Adapter) -> RenderState {
        let last = &self.pixel.unwrap_or(self.shader).interface;
        let targets = self.targets(adapter, last);
        // A pipeline needs something to draw into.
        let has_depth = last.writes_depth || targets.is_empty();
        if has_depth {
            self.assume(format!("the depth target is {}", TextureFormat::Depth.name()));
        }
        if last.uses_samples {
            self.assume(format!("{SAMPLE_COUNT} samples a pixel"));
        }
        let (geometry, fragment) = self.stages();
        RenderState {
            geometry,
            topology: mesh_topology(&self.shader.interface),
            fragment: Some(fragment),
            targets,
            depth_compare: has_depth.then_some(Comparison::Less),
            sample_count: if last.uses_samples { SAMPLE_COUNT } else { 1 },
        }
    }

    fn targets(&mut self, adapter: &Adapter, last: &Interface) -> Vec<Option<Target>> {
        let max_bytes = adapter.limits.get("maxColorAttachmentBytesPerSample");
        let mut formats = match last.stage {
            PipelineStage::Fragment => {
                made_up::target_formats(&last.outputs, max_bytes.copied().unwrap_or(u64::MAX))
            }
            _ => vec![Some(Format::Rgba8Unorm)],
        };
        let has_two_sources = last.has_two_sources;
        if has_two_sources {
            formats.truncate(1);
            self.assume("dual-source blending on target 0");
        }
        for (location, format) in formats.iter().enumerate() {
            self.assumed.extend(format.map(|it| format!("target {location} is {}", it.name())));
        }
        let target = |format| Target { format, has_two_sources };
        formats.into_iter().map(|format| format.map(target)).collect()
    }

    /// The stages before the rasteriser, and the one after it.
    fn stages(&mut self) -> (Geometry, Module) {
        let Shader { wgsl, interface, .. } = self.shader;
        let (module, payload) = (self.shader.module(), made_up::payload(wgsl));
        match interface.stage {
            PipelineStage::Vertex => {
                let fragment = self.pixel.map(Shader::module).unwrap_or_else(|| {
                    let wgsl = made_up::fragment_stage(&interface.outputs);
                    self.make_up("pixel stage that reads every output", wgsl)
                });
                (Geometry::Vertex { module, buffer: Some(self.vertex_layout()) }, fragment)
            }
            PipelineStage::Mesh => {
                let task = payload.map(|name| wgsl.clone() + &made_up::task_stage(name));
                let task = task.map(|wgsl| self.make_up("amplification stage", wgsl));
                let wgsl = made_up::fragment_after_mesh(interface);
                let fragment = self.make_up("pixel stage that reads every output", wgsl);
                (Geometry::Mesh { task, module }, fragment)
            }
            PipelineStage::Task => {
                let mesh = self.make_up("mesh stage", wgsl.clone() + &made_up::mesh_stage(payload));
                let fragment = self.make_up("pixel stage", made_up::fragment_stage(&[]));
                (Geometry::Mesh { task: Some(module), module: mesh }, fragment)
            }
            PipelineStage::Fragment | PipelineStage::Compute => {
                let wgsl = made_up::vertex_stage(&interface.inputs);
                let vertex = self.make_up("vertex stage that writes every input", wgsl);
                (Geometry::Vertex { module: vertex, buffer: None }, module)
            }
        }
    }

    fn make_up(&mut self, what: &str, code: String) -> Module {
        self.assume(format!("a made-up {what}"));
        Module { code, entry_point: made_up::ENTRY.into(), is_made_up: true }
    }

    fn vertex_layout(&mut self) -> VertexLayout {
        let inputs = &self.shader.interface.inputs;
        if !inputs.is_empty() {
            self.assume("one vertex buffer, with four 32-bit components for each attribute");
        }
        let attributes = inputs.iter().map(|input| VertexAttribute {
            kind: input.kind,
            bits: 32,
            channels: 4,
            offset: 0,
            shader_location: input.location,
        });
        VertexLayout { array_stride: VERTEX_BYTES, attributes: attributes.collect() }
    }
}

/// wgpu wants to be told again what a mesh shader makes. Other shaders get triangles.
pub fn mesh_topology(interface: &Interface) -> Topology {
    let makes_lines = interface.mesh.as_ref().is_some_and(|it| it.makes_lines);
    if makes_lines { Topology::Lines } else { Topology::Triangles }
}
