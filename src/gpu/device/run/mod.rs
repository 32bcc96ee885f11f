//! Runs a pipeline once on a setup's resources, and reads back what it wrote.

mod draw;
mod geometry;
mod link;
mod lone;
mod meshes;
mod patches;
mod rays;
mod records;
mod resources;
mod sampler;
mod scene;
mod transfer;

use draw::Output;
use resources::Resources;

use super::Device;
use super::trial::dispatch;
use crate::gpu::Failure;
use crate::gpu::protocol::Job;
use crate::inputs::{Outputs, Work};
use crate::interface::{HarnessedStage, PipelineStage};

impl Device {
    pub fn run(&self, mut job: Job) -> Result<Outputs, Failure> {
        job.shaders.iter().try_for_each(|shader| self.check_requirements(shader))?;
        link::separate_bindings(&mut job.shaders)?;
        self.checked(|| self.run_stages(&job))
    }

    fn run_stages(&self, job: &Job) -> Result<Outputs, Failure> {
        let Job { setup, shaders, .. } = job;
        if let Work::Rays { size, table } = &setup.work {
            return self.trace_rays(job, *size, table);
        }
        let mut resources = Resources::new(self, job);
        let stage = |stage| shaders.iter().find(|shader| shader.interface.stage == stage);
        let output = Output { pixel: stage(PipelineStage::Fragment), setup };
        let harnessed = |stage| {
            shaders.iter().find_map(|it| {
                Some((it, it.interface.harness.as_ref().filter(|it| it.stage == stage)?))
            })
        };
        if let Work::Draw(draw) = &setup.work {
            let patches = match [HarnessedStage::Hull, HarnessedStage::Domain].map(harnessed) {
                [Some(hull), Some(domain)] => Some([hull, domain]),
                [None, None] => None,
                _ => return Err(Failure::failed("a hull and a domain shader go together")),
            };
            let geometry = harnessed(HarnessedStage::Geometry);
            if let Some(vertex) = harnessed(HarnessedStage::Vertex)
                && (patches.is_some() || geometry.is_some())
            {
                let chain = geometry::Chain { vertex, patches, geometry };
                let drawn = self.draw_chain(draw, chain, output, &mut resources)?;
                return Ok(resources.read_back()?.with_drawn(setup, drawn));
            }
            if let (Some(vertex), 1) = (harnessed(HarnessedStage::Vertex), shaders.len()) {
                let drawn = self.capture_vertices(setup, draw, vertex, &mut resources)?;
                return Ok(resources.read_back()?.with_drawn(setup, drawn));
            }
        }
        let interfaces: Vec<_> = shaders.iter().map(|shader| &shader.interface).collect();
        let layout = self.layout(&interfaces, &resources.unfilterable()?)?;
        let groups = self.bind_groups(&layout, |binding, element| {
            resources.get(binding, element, layout.entries[&binding.slot].filters)
        })?;
        let stages =
            [PipelineStage::Compute, PipelineStage::Vertex, PipelineStage::Mesh].map(stage);
        let drawn = match (&setup.work, stages, shaders.len()) {
            (&Work::Dispatch(counts), [Some(compute), ..], 1) => {
                let pipeline = self.compute_pipeline(compute, &layout)?;
                let mut encoder = self.encoder();
                dispatch(&mut encoder, &pipeline, &groups, counts);
                self.submit(encoder)?;
                Vec::new()
            }
            (Work::Draw(draw), [None, Some(vertex), _], _) => {
                self.draw(draw, setup.vertex_bytes(draw), vertex, output, &layout, &groups)?
            }
            (Work::Draw(draw), [None, None, None], 1) => {
                self.draw_lone_pixel(draw, output, &layout, &groups)?
            }
            (&Work::DrawMeshes { groups: counts, .. }, [.., Some(mesh)], _) => self.draw_meshes(
                counts,
                (stage(PipelineStage::Task), mesh),
                output,
                &layout,
                &groups,
            )?,
            _ => return Err(Failure::unsupported("these stages cannot be run together")),
        };
        Ok(resources.read_back()?.with_drawn(setup, drawn))
    }
}
