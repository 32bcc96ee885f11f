//! One dispatch of a ray-tracing harness.

use std::collections::BTreeMap;

use super::record::Record;
use crate::gpu::Failure;
use crate::gpu::host::run::Job;
use crate::gpu::host::run::resources::Resources;
use crate::interface::{RayOutcome, Records, Unit};
use crate::run::{Outputs, StageIndex};

/// What a dispatch gave, by invocation.
pub struct Round<'a> {
    pub outputs: Vec<Record<'a>>,
    pub calls: Vec<Vec<Record<'a>>>,
    pub written: Outputs,
}

/// Each invocation stops at the first call for which it has no answer.
pub fn dispatch<'a>(
    job: &'a Job<'a>,
    stage: StageIndex,
    inputs: &[Record<'a>],
    answers: &[Vec<Record<'a>>],
    earlier: &Outputs,
) -> Result<Round<'a>, Failure> {
    let (shader, mut resources) = (&job.shaders[stage.0], Resources::new(job, earlier));
    let slots = answers.iter().map(Vec::len).max().unwrap_or(0) + 1;
    let (mut buffers, wait) = (BTreeMap::new(), Record::answer(RayOutcome::Waiting));
    for layout in shader.interface.harness.iter().flat_map(|it| &it.buffers) {
        let count = inputs.len() * if layout.unit == Unit::Call { slots } else { 1 };
        let mut words = Vec::new();
        match layout.records {
            Records::RayInputs => inputs.iter().for_each(|it| it.pack(layout, &mut words)),
            Records::RayAnswers => answers
                .iter()
                .flat_map(|given| (0..slots).map(|slot| given.get(slot).unwrap_or(&wait)))
                .for_each(|it| it.pack(layout, &mut words)),
            _ => {}
        }
        buffers.insert(layout.records, (layout, resources.add_records(layout, &words, count)?));
    }
    resources.dispatch(shader, shader.interface.harness_groups(inputs.len() as u32))?;
    let (written, readback) = resources.submit()?;

    let read = |records| -> Vec<Record<'a>> {
        let Some(&(layout, buffer)) = buffers.get(&records) else { return Vec::new() };
        let words = readback.words(buffer);
        let records = words.chunks_exact(layout.stride() as usize / 4);
        records.map(|words| Record::unpack(layout, words)).collect()
    };
    let (outputs, mut log) = (read(Records::RayOutputs), read(Records::RayCalls).into_iter());
    let calls = outputs.iter().map(|output| {
        let mut own: Vec<_> = log.by_ref().take(slots).collect();
        own.truncate(output.word("call_count") as usize);
        own
    });
    Ok(Round { calls: calls.collect(), outputs, written })
}
