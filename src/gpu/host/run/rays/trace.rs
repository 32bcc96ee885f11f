//! Many `TraceRay` calls in step, so that each shader runs on all its hits at once.

use super::record::Record;
use super::{Pipeline, Waiting};
use crate::dxil::{Register, ResourceClass, Stage};
use crate::gpu::Failure;
use crate::interface::{HEAP_SPACE, RayOutcome, Source};
use crate::pipeline::Ray;
use crate::pipeline::rays::{Call, Hit, Nesting, Request, SystemValues, Trace};
use crate::run::View;

/// A ray's place among those that are traced together, and something of that ray.
type OfRay<T> = (usize, T);

impl<'a> Pipeline<'a> {
    /// Gives the final payload of each ray.
    pub(super) fn trace(
        &mut self,
        mut traces: Vec<Trace<'a>>,
        nesting: Nesting,
    ) -> Result<Vec<Vec<u32>>, Failure> {
        loop {
            let (mut triangles, mut boxes) = (Vec::new(), Vec::new());
            for (at, trace) in traces.iter_mut().enumerate() {
                match trace.next_hit()?.map(|hit| (hit.intersection(), hit)) {
                    Some((Some(call), hit)) => boxes.push(((at, hit), call)),
                    Some((None, hit)) => triangles.push((at, hit)),
                    None => {}
                }
            }
            if triangles.is_empty() && boxes.is_empty() {
                break;
            }
            self.judge(&mut traces, triangles, nesting)?;
            let (hits, calls): (Vec<_>, Vec<_>) = boxes.into_iter().unzip();
            self.invoke(&calls, &mut |this, waiting| {
                let reported = |(place, call): Waiting<'a>| {
                    let (at, hit) = &hits[place];
                    (
                        *at,
                        hit.reported(call.word("t"), call.word("hit_kind"), call.get("attributes")),
                    )
                };
                let outcomes =
                    this.judge(&mut traces, waiting.into_iter().map(reported).collect(), nesting)?;
                Ok(outcomes.into_iter().map(Record::answer).collect())
            })?;
        }
        let mut last = Vec::new();
        for (at, trace) in traces.iter().enumerate() {
            last.extend(trace.last_call()?.map(|call| (at, call)));
        }
        self.run_on_payloads(&mut traces, last, nesting)?;
        Ok(traces.into_iter().map(Trace::into_payload).collect())
    }

    /// Starts the search that a logged `TraceRay` asks for.
    pub(super) fn begin(
        &self,
        caller: &SystemValues,
        call: &Record<'_>,
    ) -> Result<Trace<'a>, Failure> {
        self.job.queue.check_time()?;
        let (setup, index) = (self.job.setup, call.word("scene_register"));
        let source = match call.word("scene_space") {
            HEAP_SPACE => Source::ResourceHeap(index),
            space => Source::Register(Register { class: ResourceClass::Srv, space, index }),
        };
        let Some((_, &View::Scene(scene))) = setup.view(source, Stage::RayGeneration) else {
            return Err(Failure::failed(format!(
                "a shader traces {source}, which is no AccelerationStructure"
            )));
        };
        let ([t_min], [t_max]) = (call.floats("t_min"), call.floats("t_max"));
        let (origin, direction) = (call.floats("origin"), call.floats("direction"));
        let request = Request {
            scene: Some(scene),
            ray: Ray {
                origin,
                direction,
                t_min,
                t_max,
                flags: call.word("flags"),
                mask: call.word("mask"),
            },
            hit_group_offset: call.word("hit_group_offset"),
            geometry_stride: call.word("geometry_stride"),
            miss_index: call.word("shader_index"),
            payload: call.get("payload").to_vec(),
        };
        Ok(Trace::new(setup, self.table, caller, request))
    }

    /// Runs each shader on its ray's payload, and gives how it ended.
    fn run_on_payloads(
        &mut self,
        traces: &mut [Trace<'a>],
        calls: Vec<OfRay<Call>>,
        nesting: Nesting,
    ) -> Result<Vec<RayOutcome>, Failure> {
        let (places, calls): (Vec<_>, Vec<_>) = calls.into_iter().unzip();
        let outputs = self.run(&calls, nesting)?;
        places
            .iter()
            .zip(&outputs)
            .for_each(|(&at, output)| traces[at].keep_payload(output.get("payload")));
        Ok(outputs.iter().map(Record::outcome).collect())
    }

    /// Puts each hit to its any-hit shader, if it has one, and settles it.
    fn judge(
        &mut self,
        traces: &mut [Trace<'a>],
        hits: Vec<OfRay<Hit>>,
        nesting: Nesting,
    ) -> Result<Vec<RayOutcome>, Failure> {
        let calls: Vec<_> =
            hits.iter().map(|(at, hit)| Some((*at, traces[*at].any_hit(hit)?))).collect();
        let is_asked: Vec<_> = calls.iter().map(Option::is_some).collect();
        let mut said = self
            .run_on_payloads(traces, calls.into_iter().flatten().collect(), nesting)?
            .into_iter();
        let settle = |((at, hit), is_asked): (OfRay<Hit>, bool)| {
            let outcome = is_asked.then(|| said.next()).flatten();
            traces[at].settle(hit, outcome.unwrap_or(RayOutcome::Returned))
        };
        Ok(hits.into_iter().zip(is_asked).map(settle).collect())
    }
}
