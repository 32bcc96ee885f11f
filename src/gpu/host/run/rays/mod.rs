//! A ray-tracing pipeline, which wgpu cannot create: the shaders run in their harnesses, and the
//! host searches the scene and answers their calls.
//!
//! An invocation stops at its first call that has no answer. Once the host has one, the invocation
//! runs again from its start, and only the writes of its last run are kept.

mod record;
mod stage;
mod trace;

use std::collections::BTreeSet;

use record::Record;

use super::Job;
use super::resources::bound_views;
use crate::gpu::Failure;
use crate::interface::RayOutcome;
use crate::pipeline::rays::{Call, Nesting};
use crate::run::{Outputs, ShaderTable, StageIndex, View};

/// The rays that run together.
const BATCH: usize = 1 << 14;
/// The `kind` of a call that is a `TraceRay`.
const TRACE_RAY: u32 = 1;

/// The place of an invocation among those that were started together, and the call that it waits at.
type Waiting<'a> = (usize, Record<'a>);
type Answerer<'a, 'f> =
    dyn FnMut(&mut Pipeline<'a>, Vec<Waiting<'a>>) -> Result<Vec<Record<'a>>, Failure> + 'f;

struct Pipeline<'a> {
    job: &'a Job<'a>,
    table: &'a ShaderTable,
    /// What the finished invocations have written.
    written: Outputs,
    /// The shaders whose calls are being answered.
    callers: Vec<StageIndex>,
}

impl Job<'_> {
    pub(super) fn trace_rays(
        &self,
        size @ [width, height, depth]: [u32; 3],
        table: &ShaderTable,
    ) -> Result<Outputs, Failure> {
        let (written, callers) = Default::default();
        let mut pipeline = Pipeline { job: self, table, written, callers };
        let rows = (0..depth).flat_map(|z| (0..height).map(move |y| (y, z)));
        let mut rays = rows.flat_map(|(y, z)| {
            (0..width).map(move |x| Call::ray_generation(table, [x, y, z], size))
        });
        loop {
            let batch: Vec<_> = rays.by_ref().take(BATCH).collect();
            if batch.is_empty() {
                return Ok(pipeline.written);
            }
            pipeline.run(&batch, Nesting::default())?;
        }
    }
}

impl<'a> Pipeline<'a> {
    /// Runs shaders that may trace rays and call shaders, and gives their output records.
    fn run(&mut self, all: &[Call], nesting: Nesting) -> Result<Vec<Record<'a>>, Failure> {
        self.invoke(all, &mut |this, waiting| this.answer(all, &waiting, nesting))
    }

    fn answer(
        &mut self,
        callers: &[Call],
        waiting: &[Waiting<'a>],
        nesting: Nesting,
    ) -> Result<Vec<Record<'a>>, Failure> {
        let is_ray = |call: &Record<'_>| call.word("kind") == TRACE_RAY;
        let (mut traces, mut callables) = (Vec::new(), Vec::new());
        for (at, call) in waiting {
            let (caller, parameter) = (&callers[*at].values, call.get("payload"));
            match is_ray(call) {
                true => traces.push(self.begin(caller, call)?),
                false => callables.push(Call::callable(
                    self.table,
                    call.word("shader_index"),
                    caller,
                    parameter.to_vec(),
                )?),
            }
        }
        let traced = if traces.is_empty() {
            Vec::new()
        } else {
            self.trace(traces, nesting.inside_ray(self.table)?)?
        };
        let called = if callables.is_empty() {
            Vec::new()
        } else {
            self.run(&callables, nesting.inside_call()?)?
        };
        let mut traced = traced.into_iter();
        let mut called = called.iter().map(|output| output.get("payload").to_vec());
        let payloads = waiting
            .iter()
            .map(|(_, call)| if is_ray(call) { traced.next() } else { called.next() });
        let answer = |payload: Vec<u32>| {
            Record::answer(RayOutcome::Returned).with("has_payload", &[1]).with("payload", &payload)
        };
        Ok(payloads.flatten().map(answer).collect())
    }

    /// Runs each invocation to its end, with `answerer` for its calls.
    fn invoke(
        &mut self,
        all: &[Call],
        answerer: &mut Answerer<'a, '_>,
    ) -> Result<Vec<Record<'a>>, Failure> {
        let mut results = vec![Record::default(); all.len()];
        for shader in all.iter().map(|it| it.shader).collect::<BTreeSet<_>>() {
            let places: Vec<usize> =
                (0..all.len()).filter(|&at| all[at].shader == shader).collect();
            let inputs: Vec<_> = places.iter().map(|&at| Record::of_call(&all[at])).collect();
            let outputs = self.replay(shader, &inputs, &mut |this, mut waiting| {
                waiting.iter_mut().for_each(|(at, _)| *at = places[*at]);
                answerer(this, waiting)
            })?;
            places.iter().zip(outputs).for_each(|(&at, output)| results[at] = output);
        }
        Ok(results)
    }

    fn replay(
        &mut self,
        shader: StageIndex,
        inputs: &[Record<'a>],
        answerer: &mut Answerer<'a, '_>,
    ) -> Result<Vec<Record<'a>>, Failure> {
        self.note_shared_views(shader);
        let mut calls = vec![Vec::new(); inputs.len()];
        let mut answers = calls.clone();
        loop {
            let round = stage::dispatch(self.job, shader, inputs, &answers, &self.written)?;
            if round.calls.iter().zip(&calls).any(|(now, before)| !now.starts_with(before)) {
                return Err(Failure::unsupported(format!(
                    "the calls of {} depend on writes or on the order of threads, so a run cannot replay them",
                    self.job.shaders[shader.0].interface.entry
                )));
            }
            calls = round.calls;
            let places: Vec<usize> =
                (0..inputs.len()).filter(|&at| calls[at].len() > answers[at].len()).collect();
            if places.is_empty() {
                self.written = round.written;
                return Ok(round.outputs);
            }
            let waiting = places.iter().map(|&at| (at, calls[at][answers[at].len()].clone()));
            self.callers.push(shader);
            let given = answerer(self, waiting.collect())?;
            self.callers.pop();
            places.iter().zip(given).for_each(|(&at, answer)| answers[at].push(answer));
        }
    }

    fn note_shared_views(&mut self, callee: StageIndex) {
        let Job { shaders, setup, .. } = self.job;
        let views = |stage: StageIndex| -> BTreeSet<_> {
            bound_views(&shaders[stage.0]).map(|(_, id)| id).collect()
        };
        let of_callers = self.callers.iter().flat_map(|&it| views(it)).collect();
        for &id in views(callee).intersection(&of_callers) {
            let View::Buffer(view) = &setup[id] else { continue };
            let note = format!(
                "a shader and its caller share {}, and all of a caller's accesses come after those of the shaders that it calls",
                setup.buffers[view.buffer.0].name
            );
            if view.is_writable && !self.written.notes.contains(&note) {
                self.written.notes.push(note);
            }
        }
    }
}
