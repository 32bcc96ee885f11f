//! A draw of a mesh shader, with its amplification and pixel stages.

use super::draw::{Colours, Drawn, Output, colour_targets};
use crate::gpu::Failure;
use crate::gpu::device::layout::Layout;
use crate::gpu::device::trial::{depth_state, mesh_primitives};
use crate::gpu::device::{Device, made_up};
use crate::gpu::protocol::Shader;
use crate::interface::Varying;
use crate::profile::Feature;

impl Device {
    pub(super) fn draw_meshes(
        &self,
        [x, y, z]: [u32; 3],
        (task, mesh): (Option<&Shader>, &Shader),
        output: Output<'_>,
        layout: &Layout,
        groups: &[wgpu::BindGroup],
    ) -> Result<Drawn, Failure> {
        let (mut mesh, mut pixel) = (mesh.clone(), output.pixel.cloned());
        if let Some(task) = task {
            share_payload(task, &mut mesh);
        }
        if let Some(pixel) = &mut pixel {
            link(&mut mesh, pixel)?;
        }
        let compile = |it: &Shader| self.compile(&it.wgsl, &it.interface.entry);
        let (task_module, mesh_module) = (task.map(compile).transpose()?, compile(&mesh)?);
        let pixel_module = pixel.as_ref().map(compile).transpose()?;
        let pipeline = |colours: Colours| {
            let targets = colour_targets(output.pixel, colours);
            Ok(self.device.create_mesh_pipeline(&wgpu::MeshPipelineDescriptor {
                label: None,
                layout: Some(&layout.pipeline),
                task: task.zip(task_module.as_ref()).map(|(shader, module)| wgpu::TaskState {
                    module,
                    entry_point: Some(&shader.interface.entry),
                    compilation_options: Default::default(),
                }),
                mesh: wgpu::MeshState {
                    module: &mesh_module,
                    entry_point: Some(&mesh.interface.entry),
                    compilation_options: Default::default(),
                },
                primitive: mesh_primitives(&mesh.interface),
                depth_stencil: Some(depth_state()),
                multisample: Default::default(),
                fragment: output.pixel.zip(pixel_module.as_ref()).map(|(shader, module)| {
                    wgpu::FragmentState {
                        module,
                        entry_point: Some(&shader.interface.entry),
                        compilation_options: Default::default(),
                        targets: &targets,
                    }
                }),
                multiview: None,
                cache: None,
            }))
        };
        self.render(output, groups, pipeline, |pass| {
            pass.draw_mesh_tasks(x, y, z);
            Ok(())
        })
    }
}

/// wgpu wants the payload declared even by a mesh shader that reads none of it.
fn share_payload(task: &Shader, mesh: &mut Shader) {
    let declaration = task.wgsl.lines().find(|line| line.starts_with("var<task_payload>"));
    if let (Some((_, ty)), None) =
        (declaration.and_then(|it| it.split_once(':')), made_up::payload(&mesh.wgsl))
    {
        mesh.wgsl = mesh.wgsl.replacen("@mesh(", "@payload(made_up_payload) @mesh(", 1);
        mesh.wgsl += &format!("var<task_payload> made_up_payload:{ty}\n");
    }
}

/// Direct3D links these two stages by semantic, and the pixel stage decides the interpolation.
fn link(mesh: &mut Shader, pixel: &mut Shader) -> Result<(), Failure> {
    let Some(outputs) = &mesh.interface.mesh else { return Ok(()) };
    let declared =
        |varying: &Varying| format!("{} {}:", varying.wgsl_attributes(true), varying.name);
    for input in &pixel.interface.inputs {
        let per_vertex = mesh.interface.outputs.iter().map(|it| (it, ""));
        let mut all =
            per_vertex.chain(outputs.per_primitive.iter().map(|it| (it, "@per_primitive ")));
        let is_source = |it: &Varying| {
            it.semantic.eq_ignore_ascii_case(&input.semantic)
                && it.semantic_index == input.semantic_index
        };
        let (output, rate) = all.find(|(it, _)| is_source(it)).ok_or_else(|| {
            Failure::failed(format!(
                "the mesh shader has no output {}{}",
                input.semantic, input.semantic_index
            ))
        })?;
        let read = Varying { location: output.location, ..input.clone() };
        let written = Varying { name: output.name.clone(), ..read.clone() };
        pixel.wgsl =
            pixel.wgsl.replacen(&declared(input), &format!("{rate}{}", declared(&read)), 1);
        mesh.wgsl = mesh.wgsl.replacen(&declared(output), &declared(&written), 1);
    }
    if outputs.has_primitive_id
        && pixel.interface.features().all(|it| it != Feature::PrimitiveIndex)
    {
        pixel.wgsl = made_up::read_primitive_id(&pixel.wgsl, &pixel.interface.entry);
    }
    pixel.wgsl.insert_str(0, "enable wgpu_mesh_shader;\n");
    Ok(())
}
