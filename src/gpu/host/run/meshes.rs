//! A draw of a mesh shader, with its amplification and pixel stages.

use super::Job;
use super::draw::Primitives;
use super::resources::Resources;
use crate::gpu::Failure;
use crate::gpu::host::trial::mesh_topology;
use crate::gpu::host::{Shader, made_up};
use crate::gpu::submission::{Geometry, Work};
use crate::interface::Varying;
use crate::profile::Feature;
use crate::run::Outputs;

impl Job<'_> {
    pub(super) fn draw_meshes(
        &self,
        groups: [u32; 3],
        task: Option<&Shader>,
        mesh: &Shader,
        pixel: Option<&Shader>,
    ) -> Result<Outputs, Failure> {
        let (mut mesh, mut pixel) = (mesh.clone(), pixel.cloned());
        if let Some(task) = task {
            share_payload(task, &mut mesh);
        }
        if let Some(pixel) = &mut pixel {
            link(&mut mesh, pixel)?;
        }
        let primitives = Primitives {
            stages: &[task.as_slice(), &[&mesh]].concat(),
            geometry: Geometry::Mesh { task: task.map(Shader::module), module: mesh.module() },
            topology: mesh_topology(&mesh.interface),
            work: Work::DrawMeshes(groups),
        };
        self.render(Resources::new(self, &Outputs::default()), primitives, pixel.as_ref())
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
