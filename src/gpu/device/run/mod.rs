//! Runs a pipeline once on a setup's resources, and reads back what it wrote.

mod draw;
mod resources;
mod sampler;
mod transfer;

use resources::Resources;

use super::Device;
use super::trial::dispatch;
use crate::gpu::Failure;
use crate::gpu::protocol::{Job, Shader};
use crate::inputs::{Outputs, Work};
use crate::interface::{Binding, PipelineStage, Slot};

impl Device {
    pub fn run(&self, mut job: Job) -> Result<Outputs, Failure> {
        job.shaders.iter().try_for_each(|shader| self.check_requirements(shader))?;
        separate_bindings(&mut job.shaders)?;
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

/// Stages are translated apart, so two may want one slot for different things. The later moves.
fn separate_bindings(shaders: &mut [Shader]) -> Result<(), Failure> {
    let all = shaders.iter().flat_map(|shader| &shader.interface.bindings);
    let mut taken: rustc_hash::FxHashSet<Slot> = all.map(|binding| binding.slot).collect();
    let mut earlier = rustc_hash::FxHashMap::default();
    let attributes = |slot: Slot| format!("@group({}) @binding({})", slot.group, slot.binding);
    for Shader { wgsl, interface } in shaders {
        for Binding { slot, source, kind, count, name } in &mut interface.bindings {
            let (old, meaning) = (*slot, (*source, *kind, *count));
            if *earlier.entry(old).or_insert(meaning) == meaning {
                continue;
            }
            let free = (0..).map(|binding| Slot { binding, ..old }).find(|&it| taken.insert(it));
            *slot = free.filter(|_| wgsl.contains(&attributes(old))).ok_or_else(|| {
                Failure::failed(format!("{name} has the binding of another stage's resource"))
            })?;
            *wgsl = wgsl.replacen(&attributes(old), &attributes(*slot), 1);
            let paired =
                interface.sampled.iter_mut().flat_map(|(texture, sampler)| [texture, sampler]);
            paired.filter(|it| **it == old).for_each(|it| *it = *slot);
        }
    }
    Ok(())
}
