//! Bind groups, dispatches and draws.

use wgpu::BindingResource;

use super::Device;
use super::objects::Objects;
use super::pipeline::{Compiled, CompiledKind};
use crate::gpu::Failure;
use crate::gpu::submission::{LayoutEntry, Pass, Resource, Work};

/// The elements of a binding, in the form that wgpu takes. Only one list is filled.
#[derive(Default)]
struct Elements<'a> {
    buffers: Vec<wgpu::BufferBinding<'a>>,
    textures: Vec<&'a wgpu::TextureView>,
    samplers: Vec<&'a wgpu::Sampler>,
    scenes: Vec<&'a wgpu::Tlas>,
}

impl<'a> Elements<'a> {
    /// `views` are those of `resources`.
    fn new(resources: &[Resource], views: &'a [wgpu::TextureView], objects: &'a Objects) -> Self {
        let mut elements = Self { textures: views.iter().collect(), ..Self::default() };
        for resource in resources {
            match resource {
                Resource::Buffer(at) => {
                    elements.buffers.push(objects.buffers[at.0].as_entire_buffer_binding());
                }
                Resource::View(_) => {}
                Resource::Sampler(at) => elements.samplers.push(&objects.samplers[at.0]),
                Resource::Scene(id) => elements.scenes.extend(objects.scenes.get(id)),
            }
        }
        elements
    }

    fn resource(&self, is_array: bool) -> BindingResource<'_> {
        match (&self.buffers[..], &self.textures[..], &self.samplers[..], &self.scenes[..]) {
            ([one], ..) if !is_array => BindingResource::Buffer(one.clone()),
            (_, [one], ..) if !is_array => BindingResource::TextureView(one),
            (.., [one], _) if !is_array => BindingResource::Sampler(one),
            (.., [one]) if !is_array => BindingResource::AccelerationStructure(one),
            (all @ [_, ..], ..) => BindingResource::BufferArray(all),
            (_, all @ [_, ..], ..) => BindingResource::TextureViewArray(all),
            (.., all @ [_, ..], _) => BindingResource::SamplerArray(all),
            (.., all) => BindingResource::AccelerationStructureArray(all),
        }
    }
}

impl Device {
    pub(super) fn encode(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        pass: &Pass,
        (layout, compiled): (&[Vec<LayoutEntry>], &Compiled),
        objects: &Objects,
    ) -> Result<(), Failure> {
        let groups = compiled.groups.iter().zip(layout).zip(&pass.groups);
        let groups =
            groups.map(|((layout, entries), bound)| self.group(layout, entries, bound, objects));
        let groups: Vec<_> = (0..).zip(groups).collect();
        match (&compiled.kind, pass.work) {
            (CompiledKind::Compute(pipeline), Work::Dispatch([x, y, z])) => {
                let mut commands = encoder.begin_compute_pass(&Default::default());
                commands.set_pipeline(pipeline);
                groups.iter().for_each(|(at, group)| commands.set_bind_group(*at, group, &[]));
                commands.dispatch_workgroups(x, y, z);
            }
            (CompiledKind::Compute(_), _) | (_, Work::Dispatch(_)) => {
                return Err(Failure::failed("the pipeline is for another kind of work"));
            }
            (CompiledKind::Render(pipeline), work) => {
                let mut commands = begin_drawing(encoder, pass, objects);
                commands.set_pipeline(pipeline);
                groups.iter().for_each(|(at, group)| commands.set_bind_group(*at, group, &[]));
                if let Work::Draw { vertices, count } = work {
                    if let Some(at) = vertices {
                        commands.set_vertex_buffer(0, objects.buffers[at.0].slice(..));
                    }
                    commands.draw(0..count, 0..1);
                } else if let Work::DrawMeshes([x, y, z]) = work {
                    commands.draw_mesh_tasks(x, y, z);
                }
            }
        }
        Ok(())
    }

    fn group(
        &self,
        layout: &wgpu::BindGroupLayout,
        entries: &[LayoutEntry],
        bound: &[Vec<Resource>],
        objects: &Objects,
    ) -> wgpu::BindGroup {
        let view = |resource: &Resource| match resource {
            Resource::View(view) => Some(objects.view(view)),
            _ => None,
        };
        let views: Vec<Vec<_>> =
            bound.iter().map(|it| it.iter().filter_map(view).collect()).collect();
        let elements =
            bound.iter().zip(&views).map(|(it, views)| Elements::new(it, views, objects));
        let elements: Vec<_> = elements.collect();
        let entries = entries.iter().zip(&elements).map(|(entry, elements)| wgpu::BindGroupEntry {
            binding: entry.binding,
            resource: elements.resource(entry.count.is_some()),
        });
        let entries = &entries.collect::<Vec<_>>();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries })
    }
}

fn begin_drawing<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    pass: &Pass,
    objects: &Objects,
) -> wgpu::RenderPass<'a> {
    let colours: Vec<_> = pass.colours.iter().map(|it| it.map(|it| objects.view(&it))).collect();
    let depth = pass.depth.map(|it| objects.view(&it));
    let colour = |view| wgpu::RenderPassColorAttachment {
        view,
        depth_slice: None,
        resolve_target: None,
        ops: Default::default(),
    };
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &colours.iter().map(|it| it.as_ref().map(colour)).collect::<Vec<_>>(),
        depth_stencil_attachment: depth.as_ref().map(|view| {
            wgpu::RenderPassDepthStencilAttachment {
                view,
                depth_ops: Some(wgpu::Operations {
                    load: wgpu::LoadOp::Clear(1.0),
                    store: wgpu::StoreOp::Store,
                }),
                stencil_ops: None,
            }
        }),
        ..Default::default()
    })
}
