//! A whole ray-tracing pipeline, in which each shader runs as soon as it is called.

use std::cell::RefCell;

use super::{Ending, Host, Turn};
use crate::dxil::{DxOp, Stage};
use crate::interface::RayOutcome;
use crate::interp::code::{Action, Code};
use crate::interp::machine::Request;
use crate::interp::stages::compute::unflatten;
use crate::interp::stages::runner::{Runner, Watch, not_run};
use crate::interp::{Invocation, Report, Tap};
use crate::pipeline::camera::{Film, Shot};
use crate::pipeline::rays::{self, Call, Hit, Nesting, Trace};
use crate::pipeline::{Fault, FaultKind, Ray};
use crate::run::{ShaderTable, Start, View};

const MAX_SIGHTED_RAYS: usize = 1024;

/// Where a pipeline's rays go.
#[derive(Default)]
pub struct Sighting {
    /// The first of those that the ray-generation shader traces.
    pub rays: Vec<Ray>,
    /// How often the first of the shaders runs.
    pub runs: u64,
}

#[derive(Default)]
struct Tally {
    sighting: Sighting,
    /// How often each shader has started for the ray that is under way.
    runs: Vec<u32>,
}

#[derive(Clone, Copy)]
struct Caller<'c, 'a> {
    /// The first is the one that is watched.
    codes: &'c [Code<'a>],
    table: &'c ShaderTable,
    nesting: Nesting,
    taps: &'c [Tap],
    tally: &'c RefCell<Tally>,
}

impl<'c, 'a> Caller<'c, 'a> {
    fn code(self, call: &Call) -> Result<&'c Code<'a>, Fault> {
        let missing = || Fault::invalid(Stage::RayGeneration, "a shader of the table is missing");
        self.codes.get(call.shader.0).ok_or_else(missing)
    }

    fn invoke(
        self,
        runner: &mut Runner<'a>,
        call: &Call,
        host: &mut Host<'_, 'a>,
    ) -> Result<Ending, Report> {
        let (code, mut tally) = (self.code(call)?, self.tally.borrow_mut());
        let (run, is_watched) = (tally.runs[call.shader.0], call.shader.0 == 0);
        tally.runs[call.shader.0] = run.saturating_add(1);
        tally.sighting.runs += u64::from(is_watched);
        drop(tally);
        let turn = Turn { run, taps: is_watched.then_some(if run == 0 { self.taps } else { &[] }) };
        runner.invoke(code, (call.values.clone(), turn), &[&call.payload, &call.attributes], host)
    }

    fn call(self, runner: &mut Runner<'a>, call: &Call) -> Result<Ending, Report> {
        let code = self.code(call)?;
        self.invoke(runner, call, &mut |runner, request| {
            let shot = match (request.op, self.nesting.cut_off(self.table)) {
                (DxOp::TraceRay | DxOp::CallShader, Some(note)) => {
                    let notes = &mut runner.world.run.outputs.notes;
                    notes.extend(Some(note).filter(|it| !notes.contains(it)));
                    Shot::Nothing(request.words.clone())
                }
                (DxOp::TraceRay, None) => {
                    let (operands, rays) =
                        (operands(runner, request)?, &mut self.tally.borrow_mut().sighting.rays);
                    let is_sighted =
                        code.stage() == Stage::RayGeneration && rays.len() < MAX_SIGHTED_RAYS;
                    rays.extend(is_sighted.then_some(operands.ray));
                    Shot::Trace(Box::new(Trace::new(
                        runner.setup,
                        self.table,
                        &call.values,
                        operands,
                    )))
                }
                (DxOp::CallShader, None) => {
                    let (index, words) = (request.operands[0], &request.words);
                    let called = Call::callable(self.table, index, &call.values, words.clone())?;
                    called.map_or_else(|| Shot::Nothing(words.clone()), Shot::Call)
                }
                (op, _) => {
                    return Err(not_run(
                        code,
                        format!("{op} is not for a {} shader", code.stage()),
                    ));
                }
            };
            Ok(Ending { outcome: RayOutcome::Returned, payload: Some(self.finish(runner, shot)?) })
        })
    }

    /// Gives the final payload.
    fn finish(self, runner: &mut Runner<'a>, shot: Shot<'_>) -> Result<Vec<u32>, Report> {
        match shot {
            Shot::Trace(trace) => {
                Self { nesting: self.nesting.inside_ray(self.table)?, ..self }.trace(runner, *trace)
            }
            Shot::Call(call) => {
                let inner = Self { nesting: self.nesting.inside_call()?, ..self };
                Ok(inner.call(runner, &call)?.payload.unwrap_or(call.payload))
            }
            Shot::Nothing(payload) => Ok(payload),
        }
    }

    fn trace(self, runner: &mut Runner<'a>, mut trace: Trace<'_>) -> Result<Vec<u32>, Report> {
        while let Some(hit) = trace.next_hit()? {
            let Some(call) = hit.intersection() else {
                self.judge(runner, &mut trace, hit)?;
                continue;
            };
            let code = self.code(&call)?;
            self.invoke(runner, &call, &mut |runner, request| {
                if request.op != DxOp::ReportHit {
                    return Err(not_run(
                        code,
                        format!("{} is not for an intersection shader", request.op),
                    ));
                }
                let reported =
                    hit.reported(request.operands[0], request.operands[1], &request.words);
                Ok(Ending { outcome: self.judge(runner, &mut trace, reported)?, payload: None })
            })?;
        }
        if let Some(call) = trace.last_call()? {
            self.call_on_payload(runner, &mut trace, &call)?;
        }
        Ok(trace.into_payload())
    }

    fn judge(
        self,
        runner: &mut Runner<'a>,
        trace: &mut Trace<'_>,
        hit: Hit,
    ) -> Result<RayOutcome, Report> {
        let outcome = trace
            .any_hit(&hit)
            .map(|call| self.call_on_payload(runner, trace, &call))
            .transpose()?;
        Ok(trace.settle(hit, outcome.unwrap_or(RayOutcome::Returned)))
    }

    fn call_on_payload(
        self,
        runner: &mut Runner<'a>,
        trace: &mut Trace<'_>,
        call: &Call,
    ) -> Result<RayOutcome, Report> {
        let Ending { outcome, payload } = self.call(runner, call)?;
        trace.keep_payload(&payload.unwrap_or_default());
        Ok(outcome)
    }
}

fn operands(runner: &mut Runner<'_>, request: &Request) -> Result<rays::Request, Fault> {
    let scene = match request.scene.and_then(|it| runner.world.resources.view(it)) {
        Some(View::Scene(scene)) => Some(*scene),
        _ if let Some(scene) = request.scene.filter(|it| it.handle.is_required) => {
            let message =
                format!("the shader needs {} to be an AccelerationStructure", scene.handle.source);
            return Err(Fault::new(Stage::RayGeneration, FaultKind::MissingInput, message));
        }
        _ => None,
    };
    let given = &request.operands;
    let float = |index: usize| f32::from_bits(given[index]);
    let ray = Ray {
        flags: given[1],
        mask: given[2],
        origin: [6, 7, 8].map(float),
        t_min: float(9),
        direction: [10, 11, 12].map(float),
        t_max: float(13),
    };
    let payload = request.words.clone();
    Ok(rays::Request {
        scene,
        ray,
        hit_group_offset: given[3],
        geometry_stride: given[4],
        miss_index: given[5],
        payload,
    })
}

/// Whether what a ray does may follow from those before it, without a race.
fn takes_turns(code: &Code) -> bool {
    use DxOp::{AtomicBinOp, AtomicCompareExchange, BufferUpdateCounter};
    code.ops.iter().any(|op| {
        matches!(op.action, Action::Dx(AtomicBinOp | AtomicCompareExchange | BufferUpdateCounter))
    })
}

impl<'a> Runner<'a> {
    /// The table's indices are those of `codes`, of which there is at least one.
    pub fn dispatch_rays(
        &mut self,
        codes: &[Code<'a>],
        size: [u32; 3],
        table: &ShaderTable,
    ) -> (Sighting, Result<(), Report>) {
        let tally = RefCell::default();
        let outcome = self.wave(&codes[0], size).and_then(|wave| {
            let (nesting, taps) = (Nesting::default(), &wave.taps);
            self.send_rays(Caller { codes, table, nesting, taps, tally: &tally }, size)
        });
        (tally.into_inner().sighting, outcome)
    }

    fn send_rays(&mut self, caller: Caller<'_, 'a>, size: [u32; 3]) -> Result<(), Report> {
        let Caller { codes, table, tally, .. } = caller;
        let count = size.iter().fold(1usize, |count, &it| count.saturating_mul(it as usize));
        let mut film = table.camera().map(|it| Film::new(self.setup, table, it, size));
        let wanted = match self.watch {
            Watch::Wave { invocation: Invocation::Ray(index, _), .. } => Some(index),
            _ => None,
        };
        let is_inside = |it: &[u32; 3]| it.iter().zip(size).all(|(&at, end)| at < end);
        let alone = wanted.filter(|it| is_inside(it) && !codes.iter().any(takes_turns));
        let count = if alone.is_some() { 1 } else { count };
        for (done, at) in self.world.in_order(count).enumerate() {
            self.world.show_progress(done, count);
            let index = alone.unwrap_or_else(|| unflatten(at, size));
            tally.borrow_mut().runs = vec![0; codes.len()];
            if let Start::Shader(shader) = table.start {
                caller.call(self, &Call::ray_generation(shader, index, size))?;
            } else if let Some(film) = &mut film {
                let words = caller.finish(self, film.shoot(index)?)?;
                film.expose(index, &words);
            }
            if wanted == Some(index) {
                return self.count_runs(&codes[0], index, tally.borrow().runs[0]);
            } else if self.world.log.is_complete() {
                return Ok(());
            }
        }
        let outputs = &mut self.world.run.outputs;
        outputs.captured.extend(film.into_iter().flat_map(Film::into_targets));
        Ok(())
    }

    fn count_runs(&mut self, code: &Code, index: [u32; 3], runs: u32) -> Result<(), Report> {
        if let Watch::Wave { trace: Some(trace), .. } = &mut self.watch {
            trace.runs = runs;
            return Ok(());
        }
        let (name, ray) = (&code.shader.entry.name, Invocation::Ray(index, 0));
        Err(not_run(
            code,
            match runs {
                0 => format!("{name} does not run for {ray}"),
                1 => format!("{name} runs only once for {ray}"),
                _ => format!("{name} runs only {runs} times for {ray}"),
            },
        ))
    }
}
