//! Runs a pipeline once on a setup's resources, and reads back what it wrote.

mod draw;
mod link;
mod resources;
mod sampler;
mod transfer;

use resources::Resources;

use super::Device;
use super::trial::dispatch;
use crate::gpu::Failure;
use crate::gpu::protocol::Job;
use crate::inputs::{Outputs, Work};
use crate::interface::PipelineStage;

impl Device {
    pub fn run(&self, mut job: Job) -> Result<Outputs, Failure> {
        job.shaders.iter().try_for_each(|shader| self.check_requirements(shader))?;
        link::separate_bindings(&mut job.shaders)?;
        self.checked(|| self.run_stages(&job))
    }

    fn run_stages(&self, job: &Job) -> Result<Outputs, Failure> {
        let interfaces: Vec<_> = job.shaders.iter().map(|shader| &shader.interface).collect();
        let mut resources = Resources::new(self, job);
        let layout = self.layout(&interfaces, &resources.unfilterable()?)?;
        let groups = self.bind_groups(&layout, |binding, element| {
            resources.get(binding, element, layout.entries[&binding.slot].filters)
        })?;
        let stage = |stage| job.shaders.iter().find(|shader| shader.interface.stage == stage);
        let stages =
            [PipelineStage::Compute, PipelineStage::Vertex, PipelineStage::Fragment].map(stage);
        let target = match (&job.setup.work, stages, job.shaders.len()) {
            (&Work::Dispatch(counts), [Some(compute), ..], 1) => {
                let pipeline = self.compute_pipeline(compute, &layout)?;
                let mut encoder = self.encoder();
                dispatch(&mut encoder, &pipeline, &groups, counts);
                self.submit(encoder)?;
                None
            }
            (Work::Draw(draw), [None, Some(vertex), pixel], _) => {
                self.draw(&job.setup, draw, (vertex, pixel), &layout, &groups)?
            }
            _ => {
                return Err(Failure::unsupported(
                    "only a compute shader, or a vertex and a pixel shader, can be run",
                ));
            }
        };
        Ok(Outputs { target, ..resources.read_back()? })
    }
}
