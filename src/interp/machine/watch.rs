//! What the machine tells of a run: reports, the probed value and the trace.

use super::Machine;
use crate::finding::{Code, InstructionId};
use crate::interp::code::{Op, Slot};
use crate::interp::probe::MAX_COMPONENTS;
use crate::interp::{Mask, Report, Scalar, Step};

impl Machine<'_, '_> {
    pub(super) fn name_of(&self, lane: usize) -> String {
        self.wave.invocations[lane].map_or_else(|| format!("lane {lane}"), |it| it.to_string())
    }

    /// `deed` completes a sentence whose subject is the lane, such as "reads past the end".
    pub(super) fn out_of_bounds(&mut self, op: &Op, lane: usize, deed: impl Fn() -> String) {
        self.flag(op, lane, Code::OutOfBounds, None, &deed);
    }

    /// Flags the lanes in which an operand that matters is undefined. `verb` says what it is for.
    pub(super) fn demand(&mut self, op: &Op, slots: impl IntoIterator<Item = Slot>, verb: &str) {
        let (lanes, origin) = self.wave.registers.undefined_among(slots, self.wave.active);
        for lane in lanes.lanes() {
            let deed = || format!("{verb} an undefined value");
            self.flag(op, lane, Code::UndefinedValue, origin, &deed);
        }
    }

    fn flag(
        &mut self,
        op: &Op,
        lane: usize,
        code: Code,
        origin: Option<InstructionId>,
        deed: &dyn Fn() -> String,
    ) {
        if self.wave.helpers.has(lane) {
            return;
        }
        if let Some(trace) = self.wave.trace.as_mut().filter(|trace| !trace.is_cut_short) {
            trace.add_event(lane, deed);
        }
        if self.world.reported.insert((self.code.shader.entry.stage, op.id, code)) {
            let mut report =
                Report::of(self, op, code, format!("{} {}", self.name_of(lane), deed()));
            if let Some(origin) = origin {
                report.relate(self.code.shader, origin, "the value is undefined from here on");
            }
            self.world.run.reports.push(report);
        }
    }

    /// After an op, with the masks from before it.
    pub(super) fn watch(&mut self, op: &Op, active: Mask, helpers: Mask) {
        let (code, wave) = (self.code, &mut *self.wave);
        let registers = &wave.registers;
        if wave.probe_at == Some(op.id) {
            // What a discarded pixel goes on to compute depends on its neighbours.
            for lane in (active - helpers).lanes() {
                wave.probed[lane].clear();
                wave.probed[lane].extend(op.shown.iter().take(MAX_COMPONENTS).map(|&slot| {
                    Scalar {
                        kind: code.kind(slot),
                        bits: registers.get(slot, lane),
                        is_undefined: registers.undefined(slot).has(lane),
                    }
                }));
            }
        }
        let Some(trace) = &mut wave.trace else { return };
        if trace.is_full() {
            trace.is_cut_short = true;
            return;
        }
        trace.steps.push(Step {
            instruction: op.id,
            active,
            helpers: wave.helpers,
            discarded: wave.helpers - helpers,
            row: trace.undefined.len() as u32,
        });
        trace
            .kinds
            .entry(op.id)
            .or_insert_with(|| op.shown.iter().map(|&it| code.kind(it)).collect());
        for &slot in &op.shown {
            trace.words.extend_from_slice(registers.row(slot));
            trace.undefined.push(registers.undefined(slot));
        }
    }
}
