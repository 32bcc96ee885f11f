//! One ray-tracing stage alone, on the records of a harness: its calls are logged, and their
//! answers are given beforehand.

use super::{Ending, Turn};
use crate::dxil::{DxOp, Stage};
use crate::interface::{HEAP_SPACE, RayOutcome, Records, Source, ray_values};
use crate::interp::Report;
use crate::interp::code::{Code, Leaves, Op};
use crate::interp::machine::Request;
use crate::interp::stages::runner::Runner;
use crate::pipeline::rays::SystemValues;

const OUTCOMES: [RayOutcome; 4] =
    [RayOutcome::Returned, RayOutcome::Ignored, RayOutcome::EndedSearch, RayOutcome::Waiting];
/// The words that go before the payload in a logged `TraceRay` or `CallShader`.
const CALL_WORDS: usize = 16;

fn word_count(leaves: &Leaves) -> usize {
    leaves.iter().map(|(kind, _)| kind.bytes().div_ceil(4) as usize).sum()
}

/// A call's record, without its padding.
fn logged(request: &Request) -> Vec<u32> {
    let given = &request.operands;
    let mut words = match (request.op, request.scene.map(|it| it.handle.source)) {
        (DxOp::ReportHit, _) => given[..2].to_vec(),
        (_, None) => [&[2, 0, 0, 0, 0, 0, 0, given[0]][..], &[0; 8]].concat(),
        (_, Some(source)) => {
            let [space, index] = match source {
                Source::Register(register) => [register.space, register.index],
                Source::ResourceHeap(index) | Source::SamplerHeap(index) => [HEAP_SPACE, index],
                Source::Host => [0, 0],
            };
            let numbers = [
                1,
                space,
                index,
                given[1],
                given[2] & 0xff,
                given[3] & 15,
                given[4] & 15,
                given[5] & 0xffff,
            ];
            [&numbers[..], &given[6..14]].concat()
        }
    };
    words.extend(&request.words);
    words
}

fn fill(record: Option<&mut [u32]>, words: &[u32]) {
    record.into_iter().flatten().zip(words).for_each(|(word, given)| *word = *given);
}

impl<'a> Runner<'a> {
    pub fn ray_records(&mut self, code: &Code<'a>) -> Result<(), Report> {
        let system: usize = ray_values(code.stage()).iter().map(|it| it.3 as usize).sum();
        let own: Vec<_> = code.arguments.iter().map(|it| word_count(&it.1)).collect();
        let passed = code.ops.iter().filter_map(Op::passed).map(word_count).max().unwrap_or(0);
        let reports = code.stage() == Stage::Intersection;
        let (call_stride, answer_stride) =
            if reports { (2 + passed, 1) } else { (CALL_WORDS + passed, 2 + passed) };

        let [inputs, mut outputs, mut calls, answers] =
            [Records::RayInputs, Records::RayOutputs, Records::RayCalls, Records::RayAnswers]
                .map(|it| self.words(it));
        let records = inputs.chunks_exact(system + own.iter().sum::<usize>());
        let count = records.len().max(1);
        let (share, output_stride) =
            (calls.len() / call_stride / count, (outputs.len() / count).max(1));
        for (index, record) in records.enumerate() {
            let (values, rest) = record.split_at(system);
            let (payload, attributes) = rest.split_at(own.first().copied().unwrap_or(0));
            let (mut call_count, mut accepted_count, mut accepted) = (0, 0, Vec::new());
            let ending = self.invoke(
                code,
                (SystemValues(values.to_vec()), Turn::default()),
                &[payload, attributes],
                &mut |_, request| {
                    let slot = (call_count < share).then_some(index * share + call_count);
                    call_count += 1;
                    fill(
                        slot.and_then(|it| calls.chunks_mut(call_stride).nth(it)),
                        &logged(request),
                    );
                    let answer =
                        slot.and_then(|it| answers.chunks(answer_stride).nth(it)).unwrap_or(&[0]);
                    let outcome =
                        OUTCOMES.get(answer[0] as usize).copied().unwrap_or(RayOutcome::Waiting);
                    if reports && matches!(outcome, RayOutcome::Returned | RayOutcome::EndedSearch)
                    {
                        (accepted_count, accepted) = (accepted_count + 1, logged(request));
                    }
                    let payload = answer.get(2..).filter(|_| answer[1] != 0).map(<[u32]>::to_vec);
                    Ok(Ending { outcome, payload })
                },
            )?;
            let rest = ending.payload.unwrap_or_else(|| [vec![accepted_count], accepted].concat());
            let record = [vec![ending.outcome as u32, call_count as u32], rest].concat();
            fill(outputs.chunks_mut(output_stride).nth(index), &record);
        }
        self.give_back(Records::RayOutputs, &outputs);
        self.give_back(Records::RayCalls, &calls);
        Ok(())
    }
}
