//! Runs a pipeline once on a setup's resources, and reads back what it wrote.

mod draw;
mod harnesses;
mod link;
mod meshes;
mod pools;
mod rays;
mod resources;
mod sampler;
mod samples;

use resources::Resources;

use super::Shader;
use crate::document::Prepared;
use crate::gpu::Failure;
use crate::gpu::queue::Queue;
use crate::interface::PipelineStage;
use crate::pipeline::Stages;
use crate::profile::Profile;
use crate::run::{Filling, Outputs, Setup, Work};

/// What stays the same for all the submissions of a run.
struct Job<'a> {
    queue: &'a Queue<'a>,
    shaders: Vec<Shader>,
    stages: &'a Stages,
    setup: &'a Setup,
    /// A run for a browser uses none of wgpu's extensions on the host's side either.
    profile: Profile,
}

pub fn run(queue: &Queue, prepared: &Prepared, profile: Profile) -> Result<Outputs, Failure> {
    let setup = &prepared.setup;
    let shader = |(translation, &stage)| {
        let mut shader = Shader::new(translation)?;
        queue.adapter.check_requirements(&shader.interface)?;
        #[cfg(test)]
        if let Some(tamper) = queue.gpu.tamper {
            shader.wgsl = tamper(&shader.wgsl);
        }
        shader.fillings = setup.fill(&shader.interface, stage).map_err(Failure::unsupported)?;
        for (binding, filling) in shader.interface.bindings.iter_mut().zip(&shader.fillings) {
            if let (Some(count), Filling::Views(views)) = (&mut binding.count, filling) {
                *count = views.len() as u32;
            }
        }
        shader.wgsl = with_wave_size(&shader.wgsl, queue.adapter.max_wave_size);
        Ok::<_, Failure>(shader)
    };
    let mut shaders = prepared
        .translations
        .iter()
        .zip(&setup.stages)
        .map(shader)
        .collect::<Result<Vec<_>, _>>()?;
    link::separate_bindings(&mut shaders)?;
    Job { queue, shaders, stages: &prepared.stages, setup, profile }.run()
}

/// The text asks for one size of the shader's range, and the adapter's is known to be in that range.
fn with_wave_size(wgsl: &str, lanes: u32) -> String {
    let parts = wgsl
        .split_once("@subgroup_size(")
        .and_then(|(before, rest)| Some((before, rest.split_once(')')?.1)));
    parts.map_or_else(
        || wgsl.to_owned(),
        |(before, after)| format!("{before}@subgroup_size({lanes}){after}"),
    )
}

impl Job<'_> {
    fn run(&self) -> Result<Outputs, Failure> {
        let Self { setup, shaders, .. } = self;
        let stage = |stage| shaders.iter().find(|shader| shader.interface.stage == stage);
        let pixel = stage(PipelineStage::Fragment);
        let stages =
            [PipelineStage::Compute, PipelineStage::Vertex, PipelineStage::Mesh].map(stage);
        let nothing = Outputs::default();
        match (&setup.work, stages, pixel, shaders.len()) {
            (Work::Rays { size, table }, ..) => self.trace_rays(*size, table),
            (&Work::Dispatch(counts), [Some(compute), ..], _, 1) => {
                let mut resources = Resources::new(self, &nothing);
                resources.dispatch(compute, counts)?;
                Ok(resources.submit()?.0)
            }
            (Work::Draw(draw), [None, Some(vertex), _], ..) => {
                self.draw(draw, setup.vertex_bytes(draw), vertex, pixel, &nothing)
            }
            (Work::Draw(draw), [_, None, None], ..) => self.draw_through_harnesses(draw, pixel),
            (Work::DrawMeshes(draw), ..) if draw.needs_interpreter() => Err(Failure::unsupported(
                "only the interpreter lists what a mesh or amplification shader makes, or gives it a payload",
            )),
            (Work::DrawMeshes(draw), [.., Some(mesh)], ..) => {
                self.draw_meshes(draw.groups, stage(PipelineStage::Task), mesh, pixel)
            }
            _ => Err(Failure::unsupported("these stages cannot be run together")),
        }
    }
}
