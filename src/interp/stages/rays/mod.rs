//! The six ray-tracing stages. Each invocation is a wave of its own, as Direct3D allows.

mod pipeline;
mod records;

pub use pipeline::Sighting;

use super::runner::Runner;
use crate::dxil::DxOp;
use crate::interface::RayOutcome;
use crate::interp::code::Code;
use crate::interp::machine::{Pause, Ports, Request, Wave};
use crate::interp::{Invocation, Mask, Report, Tap};
use crate::pipeline::rays::SystemValues;

const WAVE_SIZE: usize = 4;

/// Whether a reported hit lies within what is left of the ray.
fn admits(values: &SystemValues, t: u32) -> bool {
    let [least, most] = [DxOp::RayTMin, DxOp::RayTCurrent]
        .map(|it| f32::from_bits(values.word(it, 0).unwrap_or(0)));
    (least..=most).contains(&f32::from_bits(t))
}

impl Ports for SystemValues {
    fn system_value(&self, op: DxOp, component: usize, _: usize) -> Option<u32> {
        // Early compilers used the graphics op.
        self.word(if op == DxOp::PrimitiveID { DxOp::PrimitiveIndex } else { op }, component)
    }
}

/// Of an invocation, or of a call that it made.
struct Ending {
    outcome: RayOutcome,
    payload: Option<Vec<u32>>,
}

/// Which run of its shader for one ray an invocation is.
#[derive(Clone, Copy, Default)]
struct Turn<'t> {
    run: u32,
    /// What is probed of it; `None` for a shader that is not watched at all.
    taps: Option<&'t [Tap]>,
}

/// Answers `TraceRay`, `CallShader`, and a `ReportHit` that the ray admits.
type Host<'h, 'a> = dyn FnMut(&mut Runner<'a>, &Request) -> Result<Ending, Report> + 'h;

impl<'a> Runner<'a> {
    /// `arguments` are the payload and the attributes, for a stage that takes them.
    fn invoke(
        &mut self,
        code: &Code<'a>,
        (values, turn): (SystemValues, Turn),
        arguments: &[&[u32]],
        host: &mut Host<'_, 'a>,
    ) -> Result<Ending, Report> {
        let mut wave = Wave::new(code, WAVE_SIZE);
        wave.taps = turn.taps.unwrap_or_default().to_vec();
        self.world.run.wave_size = WAVE_SIZE as u32;
        let index = [0, 1, 2].map(|axis| values.word(DxOp::DispatchRaysIndex, axis).unwrap_or(0));
        wave.start(code, 0, [Invocation::Ray(index, turn.run)]);
        if turn.taps.is_some() {
            self.attend(code, &mut wave);
        }
        self.world.start_group();
        for ((pointer, leaves), words) in code.arguments.iter().zip(arguments) {
            wave.write_words(code, *pointer, leaves, words);
        }
        let outcome = self.converse(code, &mut wave, values, host);
        if turn.taps.is_none() || turn.run > 0 {
            wave.executed.clear();
        }
        self.collect(&mut wave, Mask::NONE, Mask::ALL);
        let payload =
            code.arguments.first().map(|(pointer, leaves)| wave.read_words(code, *pointer, leaves));
        Ok(Ending { outcome: outcome?, payload })
    }

    /// Runs a wave to its end, and has its calls answered.
    fn converse(
        &mut self,
        code: &Code<'a>,
        wave: &mut Wave,
        mut values: SystemValues,
        host: &mut Host<'_, 'a>,
    ) -> Result<RayOutcome, Report> {
        let mut shared = code.shared.clone();
        Ok(loop {
            let request = match self.advance(code, wave, &mut shared, &mut values)? {
                Pause::Finished => break RayOutcome::Returned,
                Pause::AtBarrier => continue,
                Pause::Asking(request) => request,
            };
            let is_report = request.op == DxOp::ReportHit;
            let answer = match request.op {
                DxOp::IgnoreHit => break RayOutcome::Ignored,
                DxOp::AcceptHitAndEndSearch => break RayOutcome::EndedSearch,
                _ if is_report && !admits(&values, request.operands[0]) => {
                    Ending { outcome: RayOutcome::Ignored, payload: None }
                }
                _ => host(self, &request)?,
            };
            let is_accepted = answer.outcome == RayOutcome::Returned;
            if is_report && is_accepted {
                values.set(DxOp::RayTCurrent, request.operands[0]);
            }
            wave.answer(code, &request, is_accepted, answer.payload.as_deref());
            if !matches!(answer.outcome, RayOutcome::Returned | RayOutcome::Ignored) {
                break answer.outcome;
            }
        })
    }
}
