//! One dispatch of a ray-tracing harness.

use std::collections::{BTreeMap, BTreeSet};

use super::record::Record;
use crate::gpu::Failure;
use crate::gpu::device::Device;
use crate::gpu::device::bind::Bound;
use crate::gpu::device::layout::Layout;
use crate::gpu::device::run::geometry::bytes_of;
use crate::gpu::device::run::resources::Resources;
use crate::gpu::device::trial::dispatch;
use crate::gpu::protocol::Job;
use crate::inputs::{Outputs, StageIndex, View, ViewId};
use crate::interface::{BindingKind, Contents, Interface, RayOutcome, RecordBuffer, Records, Unit};

pub struct Stage<'a> {
    device: &'a Device,
    job: &'a Job,
    interface: &'a Interface,
    layout: Layout,
    pipeline: wgpu::ComputePipeline,
    /// The unordered-access views that it binds, with their buffers' names.
    pub writable_views: BTreeSet<(ViewId, &'a str)>,
}

/// What a dispatch gave, by invocation.
pub struct Round<'a> {
    pub outputs: Vec<Record<'a>>,
    pub calls: Vec<Vec<Record<'a>>>,
    pub written: Outputs,
}

impl<'a> Stage<'a> {
    pub fn new(device: &'a Device, job: &'a Job, index: StageIndex) -> Result<Self, Failure> {
        let shader = &job.shaders[index.0];
        let interface = &shader.interface;
        let layout = device.layout(&[interface], &Resources::new(device, job).unfilterable()?)?;
        let pipeline = device.compute_pipeline(shader, &layout)?;
        let bound = interface.bindings.iter().flat_map(|binding| {
            (0..binding.count.unwrap_or(1)).filter_map(|it| job.setup.bound_to(binding, it))
        });
        let writable = bound.filter_map(|(id, view)| match view {
            View::Buffer(it) if it.is_writable => Some((id, &*job.setup.buffers[it.buffer.0].name)),
            _ => None,
        });
        Ok(Self { device, job, interface, layout, pipeline, writable_views: writable.collect() })
    }

    /// Each invocation stops at the first call for which it has no answer.
    pub fn dispatch(
        &self,
        inputs: &[&Record<'a>],
        answers: &[Vec<Record<'a>>],
        earlier: &Outputs,
    ) -> Result<Round<'a>, Failure> {
        let device = self.device;
        let slots = answers.iter().map(Vec::len).max().unwrap_or(0) + 1;
        let (mut buffers, wait) = (BTreeMap::new(), Record::answer(RayOutcome::Waiting));
        for layout in self.interface.harness.iter().flat_map(|it| &it.buffers) {
            let count = inputs.len() * if layout.unit == Unit::Call { slots } else { 1 };
            let size = count * layout.stride() as usize;
            device.check_limit(
                &layout.records.name(),
                "maxStorageBufferBindingSize",
                size as u64,
            )?;
            let mut words = Vec::new();
            match layout.records {
                Records::RayInputs => inputs.iter().for_each(|it| it.pack(layout, &mut words)),
                Records::RayAnswers => answers
                    .iter()
                    .flat_map(|given| (0..slots).map(|slot| given.get(slot).unwrap_or(&wait)))
                    .for_each(|it| it.pack(layout, &mut words)),
                _ => {}
            }
            let usage = wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC;
            buffers.insert(layout.records, (layout, device.upload(&bytes_of(&words), size, usage)));
        }

        let mut resources = Resources::new(device, self.job).after(earlier);
        let groups = device.bind_groups(&self.layout, |binding, element| match binding.kind {
            BindingKind::Storage { contents: Contents::Records(records), .. } => {
                Ok(buffers.get(&records).map(|(_, buffer)| Bound::Buffer(buffer.clone())))
            }
            _ => resources.get(binding, element, self.layout.entries[&binding.slot].filters),
        })?;
        let (counts, mut encoder) =
            (self.interface.harness_groups(inputs.len() as u32), device.encoder());
        dispatch(&mut encoder, &self.pipeline, &groups, counts);
        device.submit(encoder)?;

        let read = |records| buffers.get(&records).map_or(Ok(Vec::new()), |it| self.read(it));
        let (outputs, mut log) = (read(Records::RayOutputs)?, read(Records::RayCalls)?.into_iter());
        let calls = outputs.iter().map(|output| {
            let mut own: Vec<_> = log.by_ref().take(slots).collect();
            own.truncate(output.word("call_count") as usize);
            own
        });
        Ok(Round { calls: calls.collect(), outputs, written: resources.read_back()? })
    }

    fn read(
        &self,
        (layout, buffer): &(&'a RecordBuffer, wgpu::Buffer),
    ) -> Result<Vec<Record<'a>>, Failure> {
        let bytes = self.device.download(buffer, buffer.size() as usize)?;
        let words: Vec<_> = bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
        let records = words.chunks_exact(layout.stride() as usize / 4);
        Ok(records.map(|words| Record::unpack(layout, words)).collect())
    }
}
