//! Shader modules, layouts and pipelines.

use super::Device;
use super::formats::{compare_function, features_of, texture_format, vertex_format};
use crate::document::{text_for_naga, validate};
use crate::gpu::submission::*;
use crate::gpu::{Failure, Problem, Verdict};
use crate::profile::{Dialect, Format};
use crate::targets::faults::{Backend, known_fault};

#[derive(Clone)]
pub struct Compiled {
    pub groups: Vec<wgpu::BindGroupLayout>,
    pub kind: CompiledKind,
}

#[derive(Clone)]
pub enum CompiledKind {
    Compute(wgpu::ComputePipeline),
    Render(wgpu::RenderPipeline),
}

impl Device {
    pub(super) fn create_pipeline(&self, pipeline: &Pipeline) -> Result<Compiled, Failure> {
        let group = |entries: &Vec<LayoutEntry>| {
            let entries = entries.iter().map(|it| self.layout_entry(it));
            let entries = &entries.collect::<Result<Vec<_>, _>>()?;
            let descriptor = wgpu::BindGroupLayoutDescriptor { label: None, entries };
            Ok(self.device.create_bind_group_layout(&descriptor))
        };
        let groups =
            self.checked(|| pipeline.layout.iter().map(group).collect::<Result<Vec<_>, _>>())?;
        let layout = self.checked(|| {
            Ok(self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                label: None,
                bind_group_layouts: &groups.iter().map(Some).collect::<Vec<_>>(),
                immediate_size: 0,
            }))
        })?;
        let kind = match &pipeline.kind {
            PipelineKind::Render(state) => {
                CompiledKind::Render(self.render_pipeline(state, &layout)?)
            }
            PipelineKind::Compute(module) => CompiledKind::Compute(
                self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                    label: None,
                    layout: Some(&layout),
                    module: &self.compile(module)?,
                    entry_point: Some(&module.entry_point),
                    compilation_options: Default::default(),
                    cache: None,
                }),
            ),
        };
        Ok(Compiled { groups, kind })
    }

    fn compile(&self, module: &Module) -> Result<wgpu::ShaderModule, Failure> {
        let wgsl = text_for_naga(&module.code, Dialect::Standard);
        self.check_back_end(&wgsl, module)?;
        let source = wgpu::ShaderSource::Wgsl(wgsl.as_ref().into());
        let descriptor = wgpu::ShaderModuleDescriptor { label: None, source };
        self.checked(|| Ok(self.device.create_shader_module(descriptor))).map_err(|failure| {
            // wgpu points at the whole function, naga itself at the expression.
            let capabilities = self.description.features.capabilities();
            let Err(rejection) = validate(&wgsl, &module.entry_point, capabilities) else {
                return failure;
            };
            let wgsl = rejection.span.filter(|_| !module.is_made_up);
            Failure {
                problems: vec![Problem { wgsl, ..Problem::new(rejection.message) }],
                ..failure
            }
        })
    }

    /// Refuses a shader that wgpu's back end would turn into wrong code without an error.
    fn check_back_end(&self, wgsl: &str, module: &Module) -> Result<(), Failure> {
        let backend = match self.adapter.get_info().backend {
            wgpu::Backend::Dx12 => Backend::Direct3D12,
            wgpu::Backend::Metal => Backend::Metal,
            wgpu::Backend::Gl => Backend::OpenGl,
            _ => return Ok(()),
        };
        // wgpu reports text that does not parse.
        let parsed = naga::front::wgsl::parse_str(wgsl).ok();
        let Some(fault) = parsed.and_then(|it| known_fault(&it, backend)) else { return Ok(()) };
        let wgsl = fault.span.filter(|_| !module.is_made_up);
        let problems = vec![Problem { wgsl, ..Problem::new(fault.reason) }];
        Err(Failure { verdict: Verdict::Unsupported, problems })
    }

    fn render_pipeline(
        &self,
        state: &RenderState,
        layout: &wgpu::PipelineLayout,
    ) -> Result<wgpu::RenderPipeline, Failure> {
        let (Geometry::Vertex { module: first, .. } | Geometry::Mesh { module: first, .. }) =
            &state.geometry;
        let (module, entry_point) = (&self.compile(first)?, Some(&*first.entry_point));
        let fragment_module = state.fragment.as_ref().map(|it| self.compile(it)).transpose()?;
        let targets = state.targets.iter().map(|it| it.map(colour_target).transpose());
        let targets = &targets.collect::<Result<Vec<_>, _>>()?;
        let fragment = state.fragment.as_ref().zip(fragment_module.as_ref()).map(|(it, module)| {
            wgpu::FragmentState {
                module,
                entry_point: Some(&it.entry_point),
                compilation_options: Default::default(),
                targets,
            }
        });
        let topology = match state.topology {
            Topology::Points => wgpu::PrimitiveTopology::PointList,
            Topology::Lines => wgpu::PrimitiveTopology::LineList,
            Topology::Triangles => wgpu::PrimitiveTopology::TriangleList,
        };
        let primitive = wgpu::PrimitiveState { topology, ..Default::default() };
        let depth_stencil = state.depth_compare.map(|comparison| wgpu::DepthStencilState {
            format: wgpu::TextureFormat::Depth32Float,
            depth_write_enabled: Some(true),
            depth_compare: Some(compare_function(comparison)),
            stencil: Default::default(),
            bias: Default::default(),
        });
        let multisample =
            wgpu::MultisampleState { count: state.sample_count, ..Default::default() };
        let compilation_options = Default::default();
        Ok(match &state.geometry {
            Geometry::Mesh { task, .. } => {
                let task_module = task.as_ref().map(|it| self.compile(it)).transpose()?;
                let task = task.as_ref().zip(task_module.as_ref());
                self.device.create_mesh_pipeline(&wgpu::MeshPipelineDescriptor {
                    label: None,
                    layout: Some(layout),
                    task: task.map(|(it, module)| wgpu::TaskState {
                        module,
                        entry_point: Some(&it.entry_point),
                        compilation_options: Default::default(),
                    }),
                    mesh: wgpu::MeshState { module, entry_point, compilation_options },
                    primitive,
                    depth_stencil,
                    multisample,
                    fragment,
                    multiview: None,
                    cache: None,
                })
            }
            Geometry::Vertex { buffer, .. } => {
                let attributes = buffer.iter().flat_map(|it| &it.attributes);
                let attributes: &Vec<_> = &attributes.map(vertex_attribute).collect();
                let buffers = &[buffer.as_ref().map(|it| wgpu::VertexBufferLayout {
                    array_stride: it.array_stride.into(),
                    step_mode: wgpu::VertexStepMode::Vertex,
                    attributes,
                })];
                self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                    label: None,
                    layout: Some(layout),
                    vertex: wgpu::VertexState { module, entry_point, compilation_options, buffers },
                    primitive,
                    depth_stencil,
                    multisample,
                    fragment,
                    multiview_mask: None,
                    cache: None,
                })
            }
        })
    }

    fn layout_entry(&self, entry: &LayoutEntry) -> Result<wgpu::BindGroupLayoutEntry, Failure> {
        if let BindingLayout::StorageTexture { access, format, .. } = entry.layout {
            self.check_storage_access(&entry.label, format, access)?;
        }
        super::layout_entry(entry)
    }

    fn check_storage_access(
        &self,
        user: &str,
        format: Format,
        access: StorageAccess,
    ) -> Result<(), Failure> {
        use wgpu::TextureFormatFeatureFlags as Flags;
        let (flag, name) = match access {
            StorageAccess::ReadOnly => (Flags::STORAGE_READ_ONLY, "read"),
            StorageAccess::WriteOnly => (Flags::STORAGE_WRITE_ONLY, "write"),
            StorageAccess::ReadWrite => (Flags::STORAGE_READ_WRITE, "read-write"),
            StorageAccess::Atomic => (Flags::STORAGE_ATOMIC, "atomic"),
        };
        if features_of(&self.adapter, texture_format(format)?).flags.contains(flag) {
            return Ok(());
        }
        Err(Failure::unsupported(format!(
            "{user} needs {name} access to {} storage textures, which the adapter lacks",
            format.name()
        )))
    }
}

fn colour_target(target: Target) -> Result<wgpu::ColorTargetState, Failure> {
    let color = wgpu::BlendComponent { dst_factor: wgpu::BlendFactor::Src1, ..Default::default() };
    let blend = wgpu::BlendState { color, alpha: wgpu::BlendComponent::REPLACE };
    let blend = target.has_two_sources.then_some(blend);
    Ok(wgpu::ColorTargetState { blend, ..texture_format(target.format)?.into() })
}

fn vertex_attribute(it: &VertexAttribute) -> wgpu::VertexAttribute {
    let (offset, shader_location) = (it.offset.into(), it.shader_location);
    wgpu::VertexAttribute { format: vertex_format(it), offset, shader_location }
}
