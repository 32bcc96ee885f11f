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
use crate::pipeline::camera::{Film, Shot};
use crate::pipeline::rays::{Call, Nesting};
use crate::run::{Outputs, ShaderTable, StageIndex, Start, View};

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
        let mut rays = rows.flat_map(|(y, z)| (0..width).map(move |x| [x, y, z]));
        let batches = std::iter::from_fn(|| {
            Some(rays.by_ref().take(BATCH).collect::<Vec<_>>()).filter(|it| !it.is_empty())
        });
        match &table.start {
            &Start::Shader(shader) => {
                for batch in batches {
                    let calls = batch.into_iter().map(|it| Call::ray_generation(shader, it, size));
                    pipeline.run(&calls.collect::<Vec<_>>(), Nesting::default())?;
                }
                Ok(pipeline.written)
            }
            Start::Camera(camera) => {
                let mut film = Film::new(self.setup, table, camera, size);
                for batch in batches {
                    let shots = batch.iter().map(|&it| film.shoot(it)).collect::<Result<_, _>>()?;
                    let results = pipeline.finish(shots, Nesting::default())?;
                    batch.into_iter().zip(results).for_each(|(it, words)| film.expose(it, &words));
                }
                Ok(pipeline.written.with_drawn(self.setup, film.into_targets()))
            }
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
        let cut_off = nesting.cut_off(self.table);
        let mut shots = Vec::new();
        for (at, call) in waiting {
            let (caller, payload) = (&callers[*at].values, call.get("payload").to_vec());
            shots.push(if cut_off.is_some() {
                Shot::Nothing(payload)
            } else if call.word("kind") == TRACE_RAY {
                Shot::Trace(Box::new(self.begin(caller, call)?))
            } else {
                let index = call.word("shader_index");
                let called = Call::callable(self.table, index, caller, payload.clone())?;
                called.map_or(Shot::Nothing(payload), Shot::Call)
            });
        }
        let note = cut_off.filter(|it| !self.written.notes.contains(it));
        self.written.notes.extend(note);
        let answer = |payload: Vec<u32>| {
            Record::answer(RayOutcome::Returned).with("has_payload", &[1]).with("payload", &payload)
        };
        Ok(self.finish(shots, nesting)?.into_iter().map(answer).collect())
    }

    /// Gives the final payload of each.
    fn finish(&mut self, shots: Vec<Shot<'a>>, nesting: Nesting) -> Result<Vec<Vec<u32>>, Failure> {
        let (mut traces, mut calls): ((Vec<_>, Vec<_>), (Vec<_>, Vec<_>)) = Default::default();
        let mut payloads = vec![Vec::new(); shots.len()];
        for (at, shot) in shots.into_iter().enumerate() {
            match shot {
                Shot::Trace(trace) => traces.extend([(at, *trace)]),
                Shot::Call(call) => calls.extend([(at, call)]),
                Shot::Nothing(payload) => payloads[at] = payload,
            }
        }
        if !traces.0.is_empty() {
            let traced = self.trace(traces.1, nesting.inside_ray(self.table)?)?;
            traces.0.into_iter().zip(traced).for_each(|(at, payload)| payloads[at] = payload);
        }
        if !calls.0.is_empty() {
            let called = self.run(&calls.1, nesting.inside_call()?)?;
            calls
                .0
                .into_iter()
                .zip(called)
                .for_each(|(at, it)| payloads[at] = it.get("payload").to_vec());
        }
        Ok(payloads)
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
