//! Creates a pipeline for one shader or a linked pair, and uses it once on no work at all: some drivers compile
//! machine code only then.

use std::collections::BTreeSet;

use wgpu::{TextureFormat, TextureUsages};

use super::bind::SAMPLE_COUNT;
use super::formats::{format_name, wide_vertex_format};
use super::layout::Layout;
use super::{Device, made_up};
use crate::gpu::protocol::Shader;
use crate::gpu::{Failure, PipelineReport};
use crate::interface::{BindingKind, Dimension, Interface, PipelineStage, TextureShape};
use crate::profile::Feature;

pub const DEPTH_FORMAT: TextureFormat = TextureFormat::Depth32Float;
/// Every attribute is read from the start of one buffer.
const VERTEX_BYTES: u64 = 16;

/// What a render pipeline draws into.
struct Targets {
    colours: Vec<Option<wgpu::ColorTargetState>>,
    has_depth: bool,
    is_multisampled: bool,
}

/// A compiled module and the entry point to take from it.
type Stage<'a> = (wgpu::ShaderModule, &'a str);

impl Device {
    pub fn try_pipeline(&self, shader: &Shader) -> PipelineReport {
        let mut assumed = Vec::new();
        let outcome = self.checked(|| self.trial(shader, &mut assumed));
        PipelineReport::new(outcome, assumed)
    }

    pub fn try_linked(&self, vertex: &Shader, pixel: &Shader) -> PipelineReport {
        let mut assumed = Vec::new();
        let outcome = self.checked(|| {
            [vertex, pixel].into_iter().try_for_each(|shader| self.check_requirements(shader))?;
            let layout = self.layout(&[&vertex.interface, &pixel.interface], &BTreeSet::new())?;
            describe_layout(&layout, &mut assumed);
            let targets = self.make_up_targets(&pixel.interface, &mut assumed);
            let pipeline = self.checked(|| {
                self.render_pipeline(vertex, Some(pixel), &layout, &targets, &mut assumed)
            })?;
            let (groups, mut encoder) =
                (self.bind_groups(&layout, |_, _| Ok(None))?, self.encoder());
            self.draw_nothing(&mut encoder, &pipeline, &groups, &targets, PipelineStage::Vertex);
            self.submit(encoder)
        });
        PipelineReport::new(outcome, assumed)
    }

    fn trial(&self, shader: &Shader, assumed: &mut Vec<String>) -> Result<(), Failure> {
        self.check_requirements(shader)?;
        let layout = self.layout(&[&shader.interface], &BTreeSet::new())?;
        describe_layout(&layout, assumed);
        let mut encoder = self.encoder();
        if shader.interface.stage == PipelineStage::Compute {
            let pipeline = self.compute_pipeline(shader, &layout)?;
            let groups = self.bind_groups(&layout, |_, _| Ok(None))?;
            dispatch(&mut encoder, &pipeline, &groups, [0; 3]);
        } else {
            let targets = self.make_up_targets(&shader.interface, assumed);
            let pipeline =
                self.checked(|| self.render_pipeline(shader, None, &layout, &targets, assumed))?;
            let groups = self.bind_groups(&layout, |_, _| Ok(None))?;
            self.draw_nothing(&mut encoder, &pipeline, &groups, &targets, shader.interface.stage);
        }
        self.submit(encoder)
    }

    fn make_up_targets(&self, interface: &Interface, assumed: &mut Vec<String>) -> Targets {
        let formats = match interface.stage {
            PipelineStage::Fragment => {
                let max_bytes = self.device.limits().max_color_attachment_bytes_per_sample;
                made_up::target_formats(&interface.outputs, max_bytes)
            }
            _ => vec![Some(TextureFormat::Rgba8Unorm)],
        };
        let mut colours: Vec<Option<wgpu::ColorTargetState>> =
            formats.iter().map(|format| format.map(Into::into)).collect();
        if interface.features().any(|feature| feature == Feature::DualSourceBlending) {
            colours.truncate(1);
            let color =
                wgpu::BlendComponent { dst_factor: wgpu::BlendFactor::Src1, ..Default::default() };
            for target in colours.iter_mut().flatten() {
                target.blend =
                    Some(wgpu::BlendState { color, alpha: wgpu::BlendComponent::REPLACE });
            }
            assumed.push("dual-source blending on target 0".into());
        }
        for (location, target) in colours.iter().enumerate() {
            assumed.extend(
                target.iter().map(|it| format!("target {location} is {}", format_name(it.format))),
            );
        }
        // A pipeline needs something to draw into.
        let has_depth = interface.writes_depth || colours.is_empty();
        if has_depth {
            assumed.push(format!("the depth target is {}", format_name(DEPTH_FORMAT)));
        }
        if interface.uses_samples {
            assumed.push(format!("{SAMPLE_COUNT} samples a pixel"));
        }
        Targets { colours, has_depth, is_multisampled: interface.uses_samples }
    }

    fn render_pipeline(
        &self,
        shader: &Shader,
        pixel: Option<&Shader>,
        layout: &Layout,
        targets: &Targets,
        assumed: &mut Vec<String>,
    ) -> Result<wgpu::RenderPipeline, Failure> {
        let interface = &shader.interface;
        let given: Stage = (self.compile(&shader.wgsl, &interface.entry)?, &interface.entry);
        let mut make_up = |what: &str, wgsl: &str| -> Result<Stage, Failure> {
            assumed.push(format!("a made-up {what}"));
            let module = self.compile(wgsl, made_up::ENTRY).map_err(|mut failure| {
                failure.problems.iter_mut().for_each(|problem| problem.wgsl = None);
                failure
            })?;
            Ok((module, made_up::ENTRY))
        };
        let mut attributes = Vec::new();
        let payload = made_up::payload(&shader.wgsl);
        let (task, first, fragment) = match interface.stage {
            PipelineStage::Vertex => {
                attributes.extend(interface.inputs.iter().map(|input| wgpu::VertexAttribute {
                    format: wide_vertex_format(input.kind),
                    offset: 0,
                    shader_location: input.location,
                }));
                let wgsl = made_up::fragment_stage(&interface.outputs);
                let fragment = match pixel {
                    Some(Shader { wgsl, interface }) => {
                        (self.compile(wgsl, &interface.entry)?, interface.entry.as_str())
                    }
                    None => make_up("pixel stage that reads every output", &wgsl)?,
                };
                (None, given, fragment)
            }
            PipelineStage::Mesh => {
                let task = payload.map(|name| shader.wgsl.clone() + &made_up::task_stage(name));
                let task = task.map(|wgsl| make_up("amplification stage", &wgsl)).transpose()?;
                let wgsl = made_up::fragment_after_mesh(interface);
                (task, given, make_up("pixel stage that reads every output", &wgsl)?)
            }
            PipelineStage::Task => {
                let mesh =
                    make_up("mesh stage", &(shader.wgsl.clone() + &made_up::mesh_stage(payload)))?;
                (Some(given), mesh, make_up("pixel stage", &made_up::fragment_stage(&[]))?)
            }
            PipelineStage::Fragment | PipelineStage::Compute => {
                let wgsl = made_up::vertex_stage(&interface.inputs);
                (None, make_up("vertex stage that writes every input", &wgsl)?, given)
            }
        };
        if !attributes.is_empty() {
            assumed
                .push("one vertex buffer, with four 32-bit components for each attribute".into());
        }

        let layout = Some(&layout.pipeline);
        let depth_stencil = targets.has_depth.then(depth_state);
        let count = if targets.is_multisampled { SAMPLE_COUNT } else { 1 };
        let multisample = wgpu::MultisampleState { count, ..Default::default() };
        let fragment = Some(wgpu::FragmentState {
            module: &fragment.0,
            entry_point: Some(fragment.1),
            compilation_options: Default::default(),
            targets: &targets.colours,
        });
        if matches!(interface.stage, PipelineStage::Mesh | PipelineStage::Task) {
            return Ok(self.device.create_mesh_pipeline(&wgpu::MeshPipelineDescriptor {
                label: None,
                layout,
                task: task.as_ref().map(|(module, entry)| wgpu::TaskState {
                    module,
                    entry_point: Some(entry),
                    compilation_options: Default::default(),
                }),
                mesh: wgpu::MeshState {
                    module: &first.0,
                    entry_point: Some(first.1),
                    compilation_options: Default::default(),
                },
                primitive: mesh_primitives(interface),
                depth_stencil,
                multisample,
                fragment,
                multiview: None,
                cache: None,
            }));
        }
        let buffer = wgpu::VertexBufferLayout {
            array_stride: VERTEX_BYTES,
            step_mode: wgpu::VertexStepMode::Vertex,
            attributes: &attributes,
        };
        Ok(self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout,
            vertex: wgpu::VertexState {
                module: &first.0,
                entry_point: Some(first.1),
                compilation_options: Default::default(),
                buffers: &[Some(buffer)],
            },
            primitive: Default::default(),
            depth_stencil,
            multisample,
            fragment,
            multiview_mask: None,
            cache: None,
        }))
    }

    fn draw_nothing(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        pipeline: &wgpu::RenderPipeline,
        groups: &[wgpu::BindGroup],
        targets: &Targets,
        stage: PipelineStage,
    ) {
        let is_multisampled = targets.is_multisampled;
        let shape = TextureShape { dimension: Dimension::D2, is_multisampled, is_promoted: false };
        let view = |format| self.blank_texture(shape, format, TextureUsages::RENDER_ATTACHMENT);
        let colours: Vec<_> =
            targets.colours.iter().map(|it| it.as_ref().map(|it| view(it.format))).collect();
        let depth = targets.has_depth.then(|| view(DEPTH_FORMAT));
        let mut pass = begin_drawing(encoder, &colours, depth.as_ref(), pipeline, groups);
        let vertices = self.blank_buffer(3 * VERTEX_BYTES, wgpu::BufferUsages::VERTEX);
        pass.set_vertex_buffer(0, vertices.slice(..));
        match stage {
            PipelineStage::Mesh | PipelineStage::Task => pass.draw_mesh_tasks(0, 0, 0),
            // One vertex makes no triangle.
            PipelineStage::Vertex => pass.draw(0..1, 0..1),
            PipelineStage::Fragment | PipelineStage::Compute => pass.draw(0..3, 0..1),
        }
    }
}

fn describe_layout(layout: &Layout, assumed: &mut Vec<String>) {
    if !layout.entries.is_empty() {
        assumed.push("a layout of exactly the bindings that the shader uses".into());
    }
    for entry in layout.entries.values() {
        let name = &entry.binding.name;
        match (entry.binding.kind, entry.filters) {
            (BindingKind::Texture { .. }, true) => assumed.push(format!("{name} can be filtered")),
            (BindingKind::Sampler { .. }, false) => assumed.push(format!("{name} does not filter")),
            _ => {}
        }
    }
}

/// wgpu wants to be told again what a mesh shader makes.
pub fn mesh_primitives(interface: &Interface) -> wgpu::PrimitiveState {
    use wgpu::PrimitiveTopology::{LineList, TriangleList};
    let makes_lines = interface.mesh.as_ref().is_some_and(|it| it.makes_lines);
    let topology = if makes_lines { LineList } else { TriangleList };
    wgpu::PrimitiveState { topology, ..Default::default() }
}

/// Direct3D's default depth test.
pub fn depth_state() -> wgpu::DepthStencilState {
    wgpu::DepthStencilState {
        format: DEPTH_FORMAT,
        depth_write_enabled: Some(true),
        depth_compare: Some(wgpu::CompareFunction::Less),
        stencil: Default::default(),
        bias: Default::default(),
    }
}

pub fn dispatch(
    encoder: &mut wgpu::CommandEncoder,
    pipeline: &wgpu::ComputePipeline,
    groups: &[wgpu::BindGroup],
    [x, y, z]: [u32; 3],
) {
    let mut pass = encoder.begin_compute_pass(&Default::default());
    pass.set_pipeline(pipeline);
    groups.iter().zip(0..).for_each(|(group, index)| pass.set_bind_group(index, group, &[]));
    pass.dispatch_workgroups(x, y, z);
}

/// Starts a pass that clears the colours to zero and the depth to one.
pub fn begin_drawing<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    colours: &[Option<wgpu::TextureView>],
    depth: Option<&wgpu::TextureView>,
    pipeline: &wgpu::RenderPipeline,
    groups: &[wgpu::BindGroup],
) -> wgpu::RenderPass<'a> {
    let colour = |view| wgpu::RenderPassColorAttachment {
        view,
        depth_slice: None,
        resolve_target: None,
        ops: Default::default(),
    };
    let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &colours
            .iter()
            .map(|view| view.as_ref().map(colour))
            .collect::<Vec<_>>(),
        depth_stencil_attachment: depth.map(|view| wgpu::RenderPassDepthStencilAttachment {
            view,
            depth_ops: Some(wgpu::Operations {
                load: wgpu::LoadOp::Clear(1.0),
                store: wgpu::StoreOp::Store,
            }),
            stencil_ops: None,
        }),
        ..Default::default()
    });
    pass.set_pipeline(pipeline);
    groups.iter().zip(0..).for_each(|(group, index)| pass.set_bind_group(index, group, &[]));
    pass
}
