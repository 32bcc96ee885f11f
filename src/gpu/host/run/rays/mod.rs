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
use crate::inputs::{Outputs, ShaderTable, StageIndex, View};
use crate::interface::RayOutcome;

/// The rays that run together.
const BATCH: usize = 1 << 14;
/// Of callable shaders and rays together.
const MAX_NESTING: u32 = 64;
/// The `kind` of a call that is a `TraceRay`.
const TRACE_RAY: u32 = 1;

/// A shader to run, and its input record.
type Invocation<'a> = (StageIndex, Record<'a>);
/// The place of an invocation among those that were started together, and the call that it waits at.
type Waiting<'a> = (usize, Record<'a>);
type Answerer<'a, 'f> =
    dyn FnMut(&mut Pipeline<'a>, Vec<Waiting<'a>>) -> Result<Vec<Record<'a>>, Failure> + 'f;

#[derive(Clone, Copy, Default)]
struct Nesting {
    rays: u32,
    calls: u32,
}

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
        let mut rays = rows.flat_map(|(y, z)| (0..width).map(move |x| [x, y, z])).map(|index| {
            let input = Record::default().with("dispatch_index", &index);
            (table.ray_generation, input.with("dispatch_size", &size))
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
    fn run(
        &mut self,
        all: &[Invocation<'a>],
        nesting: Nesting,
    ) -> Result<Vec<Record<'a>>, Failure> {
        self.invoke(all, &mut |this, waiting| {
            let calls = waiting.into_iter().map(|(at, call)| {
                let ids = ["dispatch_index", "dispatch_size"];
                ids.into_iter().fold(call, |call, name| call.with(name, all[at].1.get(name)))
            });
            this.answer(calls.collect(), nesting)
        })
    }

    fn answer(&mut self, calls: Vec<Record<'a>>, at: Nesting) -> Result<Vec<Record<'a>>, Failure> {
        let is_ray = |call: &Record<'_>| call.word("kind") == TRACE_RAY;
        let kinds: Vec<bool> = calls.iter().map(is_ray).collect();
        let (rays, others): (Vec<_>, Vec<_>) = calls.into_iter().partition(is_ray);
        if !rays.is_empty() && at.rays >= self.table.max_depth {
            let message =
                format!("rays nest deeper than the MaxTraceRecursionDepth of {}", at.rays);
            return Err(Failure::failed(message));
        } else if at.calls + at.rays >= MAX_NESTING {
            return Err(Failure::unsupported(format!("calls nest over {MAX_NESTING} deep")));
        }
        let traced = self.trace(rays, Nesting { rays: at.rays + 1, ..at })?;
        let callable = |call: Record<'a>| {
            Ok((*entry(&self.table.callables, call.word("shader_index"), "Callable")?, call))
        };
        let callables = others.into_iter().map(callable).collect::<Result<Vec<_>, Failure>>()?;
        let called = self.run(&callables, Nesting { calls: at.calls + 1, ..at })?;
        let mut traced = traced.into_iter();
        let mut called = called.iter().map(|output| output.get("payload").to_vec());
        let payloads =
            kinds.iter().map(|&is_ray| if is_ray { traced.next() } else { called.next() });
        let answer = |payload: Vec<u32>| {
            Record::answer(RayOutcome::Returned).with("has_payload", &[1]).with("payload", &payload)
        };
        Ok(payloads.flatten().map(answer).collect())
    }

    /// Runs each invocation to its end, with `answerer` for its calls.
    fn invoke(
        &mut self,
        all: &[Invocation<'a>],
        answerer: &mut Answerer<'a, '_>,
    ) -> Result<Vec<Record<'a>>, Failure> {
        let mut results = vec![Record::default(); all.len()];
        for shader in all.iter().map(|it| it.0).collect::<BTreeSet<_>>() {
            let places: Vec<usize> = (0..all.len()).filter(|&at| all[at].0 == shader).collect();
            let inputs: Vec<_> = places.iter().map(|&at| &all[at].1).collect();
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
        inputs: &[&Record<'a>],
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

fn entry<'t, T>(records: &'t [T], index: u32, table: &str) -> Result<&'t T, Failure> {
    records.get(index as usize).ok_or_else(|| {
        Failure::failed(format!(
            "a shader asks for {table} record {index}, but the ShaderBindingTable has {}",
            records.len()
        ))
    })
}
