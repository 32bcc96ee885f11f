//! Branches, calls and barriers: which lanes run which op next.

use super::{Machine, Request};
use crate::finding::Code;
use crate::interp::code::{Action, Edge, Op, Span};
use crate::interp::report::{Fault, Outcome};
use crate::interp::{Mask, Report};

const STEPS_BETWEEN_CHECKS: u32 = 4096;

pub enum Pause {
    Finished,
    AtBarrier,
    Asking(Request),
}

/// A function that some lanes are in.
pub struct Call {
    function: usize,
    /// By falling rank, so that the next to run is the last.
    waiting: Vec<Waiting>,
    callers: Mask,
    /// The op after the call.
    resume: usize,
    result: Span,
}

impl Call {
    pub fn outermost(function: usize) -> Self {
        Self {
            function,
            waiting: Vec::new(),
            callers: Mask::NONE,
            resume: 0,
            result: Span::default(),
        }
    }
}

struct Waiting {
    rank: u32,
    position: usize,
    lanes: Mask,
}

impl Machine<'_, '_> {
    /// Runs the wave to its end, to the next barrier, or to a call of another shader.
    pub fn run(&mut self) -> Result<Pause, Report> {
        let (code, disturbance) = (self.code, self.world.settings.disturbance);
        let is_counted = self.world.settings.counted == Some(code.stage());
        let is_tapped = self.wave.trace.is_some() || !self.wave.taps.is_empty();
        let is_watched = is_tapped || is_counted || disturbance.is_some();
        self.note_reach();
        // Once only helpers are left, nothing that the wave does can show.
        while !self.wave.calls.is_empty() && self.wave.helpers != self.wave.present {
            if !is_watched {
                self.run_arithmetic();
            }
            let op = &code.ops[self.wave.position];
            let (active, helpers) = (self.wave.active, self.wave.helpers);
            self.wave.position += 1;
            let outcome = self.count_step().and_then(|()| self.step(op));
            outcome.map_err(|fault| Report::of(self, op, fault.code, fault.message))?;
            if is_watched {
                if let Some(how) = disturbance {
                    self.disturb(op, active, how);
                }
                if is_counted {
                    self.tally(op, active);
                }
                self.watch(op, active, helpers);
            }
            match &op.action {
                Action::Barrier(barrier) if barrier.waits => return Ok(Pause::AtBarrier),
                Action::Ask(dx, leaves) => return Ok(Pause::Asking(self.request(op, *dx, leaves))),
                _ => {}
            }
        }
        Ok(Pause::Finished)
    }

    /// The plain arithmetic that comes next, without the bookkeeping for each step.
    #[inline(always)]
    fn run_arithmetic(&mut self) {
        let wave = &mut *self.wave;
        let ops = &self.code.ops[wave.position..];
        let allowed = usize::try_from(self.world.settings.max_steps.saturating_sub(wave.steps));
        let ops = &ops[..ops.len().min(allowed.unwrap_or(usize::MAX))];
        let done = wave.registers.apply_all(ops, wave.active);
        wave.position += done;
        wave.steps += done as u64;
        self.world.run.steps += done as u64 * u64::from(wave.registers.count(wave.active));
    }

    #[inline(always)]
    fn count_step(&mut self) -> Outcome {
        let settings = self.world.settings;
        self.world.run.steps += u64::from(self.wave.registers.count(self.wave.active));
        self.wave.steps += 1;
        if self.wave.steps > settings.max_steps {
            let who = self.name_of(self.wave.active.first().unwrap_or(0));
            let message = format!("{who} is still running after {} steps", settings.max_steps);
            return Err(Fault::new(Code::StepBudget, message));
        }
        self.world.unchecked_steps = (self.world.unchecked_steps + 1) % STEPS_BETWEEN_CHECKS;
        if self.world.unchecked_steps == 0 { self.world.check_clock() } else { Ok(()) }
    }

    #[inline(always)]
    fn step(&mut self, op: &Op) -> Outcome {
        match &op.action {
            Action::Branch { cases, default } => {
                self.demand(op, [op.arg(0)], "branches on");
                let mut rest = self.wave.active;
                for (value, edge) in cases {
                    let taking = self.wave.registers.matching(op.leading[0], *value, rest);
                    self.follow(edge, taking);
                    rest = rest - taking;
                }
                self.follow(default, rest);
                self.resume();
            }
            Action::Return => {
                let result = self.wave.calls.last().map(|call| call.result).unwrap_or_default();
                self.pass(op, op.span(0), result);
                self.resume();
            }
            &Action::Call(function) => {
                if self.wave.calls.iter().any(|call| call.function == function) {
                    return Err(Fault::malformed("a function calls itself"));
                }
                let callee = &self.code.functions[function];
                for (&argument, &parameter) in op.args.iter().zip(&callee.parameters) {
                    self.pass(op, argument, parameter);
                }
                let resume = std::mem::replace(&mut self.wave.position, callee.start);
                let (callers, result) = (self.wave.active, op.result);
                self.wave.calls.push(Call { callers, resume, result, ..Call::outermost(function) });
                self.note_reach();
            }
            _ => self.compute(op)?,
        }
        Ok(())
    }

    #[inline(always)]
    fn note_reach(&mut self) {
        if self.world.settings.notes_reach && !(self.wave.active - self.wave.helpers).is_empty() {
            self.world.run.reached.extend(self.code.ops.get(self.wave.position).map(|op| op.id));
        }
    }

    fn pass(&mut self, op: &Op, from: Span, to: Span) {
        for (from, to) in from.slots().zip(to.slots()) {
            self.wave.registers.copy(from, to, self.wave.active, Some(op.id));
        }
    }

    /// Makes lanes wait at the end of an edge, with any that are there already.
    fn follow(&mut self, edge: &Edge, lanes: Mask) {
        let Some(call) = self.wave.calls.last_mut().filter(|_| !lanes.is_empty()) else { return };
        for &(from, to) in &edge.copies {
            self.wave.registers.copy(from, to, lanes, None);
        }
        match call.waiting.binary_search_by(|waiting| edge.rank.cmp(&waiting.rank)) {
            Ok(at) => call.waiting[at].lanes |= lanes,
            Err(at) => {
                call.waiting.insert(at, Waiting { rank: edge.rank, position: edge.target, lanes })
            }
        }
    }

    /// Goes on with the lanes whose turn it is, or with the caller once all have returned.
    fn resume(&mut self) {
        let wave = &mut *self.wave;
        if let Some(next) = wave.calls.last_mut().and_then(|call| call.waiting.pop()) {
            (wave.position, wave.active) = (next.position, next.lanes);
            self.note_reach();
        } else if let Some(call) = wave.calls.pop() {
            (wave.position, wave.active) = (call.resume, call.callers);
        }
    }
}
