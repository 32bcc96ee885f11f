//! What the machine tells of a run: reports, the probed value and the trace.

use super::{Machine, Wave};
use crate::finding::{Code, InstructionId};
use crate::interp::code::{Op, Slot};
use crate::interp::records::SiteId;
use crate::interp::{Executed, Flagged, Mask, Moment, Report, Scalar, Snapshot, Step};

/// A fault of one lane. Its texts are made only if they are kept.
pub(super) struct Flag<'f, M> {
    pub code: Code,
    /// Completes a sentence whose subject is the lane, such as "reads past the end".
    pub deed: &'f dyn Fn(&M) -> String,
    /// Another instruction, with its label.
    pub related: Option<(InstructionId, &'f dyn Fn() -> String)>,
    /// Both instructions of a race, and the earlier access.
    pub race: Option<([SiteId; 2], Moment)>,
}

impl Machine<'_, '_> {
    pub(super) fn name_of(&self, lane: usize) -> String {
        self.wave.invocations[lane].map_or_else(|| format!("lane {lane}"), |it| it.to_string())
    }

    /// Of the op that is running, among the steps of its wave.
    pub(super) fn step_index(&self) -> u32 {
        u32::try_from(self.wave.steps.saturating_sub(1)).unwrap_or(u32::MAX)
    }

    pub(super) fn moment(&self, op: &Op, lane: usize) -> Option<Moment> {
        Some(Moment {
            stage: self.code.stage(),
            invocation: self.wave.invocations[lane]?,
            instruction: op.id,
            step: self.step_index() as usize,
        })
    }

    pub(super) fn scalar(&self, slot: Slot, lane: usize) -> Scalar {
        Scalar {
            kind: self.code.kind(slot),
            bits: self.bits(slot, lane),
            is_undefined: self.wave.registers.undefined(slot).has(lane),
        }
    }

    /// `deed` is as in a [`Flag`].
    pub(super) fn out_of_bounds(&mut self, op: &Op, lane: usize, deed: impl Fn() -> String) {
        let deed = &|_: &Self| deed();
        self.flag(op, lane, Flag { code: Code::OutOfBounds, deed, related: None, race: None });
    }

    /// Flags the lanes in which an operand that matters is undefined. `verb` says what it is for.
    pub(super) fn demand(&mut self, op: &Op, slots: impl IntoIterator<Item = Slot>, verb: &str) {
        let (lanes, origin) = self.wave.registers.undefined_among(slots, self.wave.active);
        if !lanes.is_empty() {
            self.flag_undefined(op, lanes, origin, verb);
        }
    }

    #[cold]
    fn flag_undefined(&mut self, op: &Op, lanes: Mask, origin: Option<InstructionId>, verb: &str) {
        for lane in lanes.lanes() {
            let deed = &|_: &Self| format!("{verb} an undefined value");
            let label: &dyn Fn() -> String = &|| "the value is undefined from here on".to_owned();
            let related = origin.map(|origin| (origin, label));
            self.flag(op, lane, Flag { code: Code::UndefinedValue, deed, related, race: None });
        }
    }

    pub(super) fn flag(&mut self, op: &Op, lane: usize, flag: Flag<Self>) {
        let Flag { code, deed, related, race } = flag;
        if self.wave.helpers.has(lane) {
            return;
        }
        if let Some(mut trace) = self.wave.trace.take_if(|trace| !trace.is_cut_short) {
            trace.add_event(lane, code, &|| deed(self));
            self.wave.trace = Some(trace);
        }
        let subject = match race {
            Some((sites, _)) => Subject::race(sites),
            None => Subject::Instruction(self.code.stage(), op.id),
        };
        let next = self.world.run.reports.len();
        let index = *self.world.reported.entry((subject, code)).or_insert(next);
        if index == next {
            let message = format!("{} {}", self.name_of(lane), deed(self));
            let mut report = Report::of(self, op, code, message);
            if let Some((id, label)) = related {
                report.relate(self.code.shader, id, &label());
            }
            let (first, other) = (self.moment(op, lane), race.map(|it| it.1));
            self.world.run.reports.push(report);
            self.world.run.flagged.push(Flagged { first, other, threads: 0 });
        }
        let counted = self.wave.counted.entry(index).or_default();
        self.world.run.flagged[index].threads += u64::from(!counted.has(lane));
        *counted |= Mask::lane(lane);
    }

    /// After an op, with the masks from before it.
    pub(super) fn watch(&mut self, op: &Op, active: Mask, helpers: Mask) {
        // What a discarded pixel goes on to compute depends on its neighbours.
        self.probe(op, active - helpers);
        let (code, wave) = (self.code, &mut *self.wave);
        let registers = &wave.registers;
        let Some(trace) = &mut wave.trace else { return };
        if trace.is_full() {
            trace.is_cut_short = true;
            return;
        }
        if self.world.settings.snapshot_step == Some(trace.steps.len()) {
            trace.snapshot = Some(Snapshot::take(code, self.shared, &self.world.resources));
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
            trace.words.extend((0..trace.lanes.len()).map(|lane| registers.get(slot, lane)));
            trace.undefined.push(registers.undefined(slot));
        }
    }

    #[cold]
    pub(super) fn tally(&mut self, op: &Op, active: Mask) {
        let wave = &mut *self.wave;
        let (idle, size) = (wave.present - active, wave.size());
        let step = Executed { runs: active.count().into(), idle: idle.count().into() };
        *self.world.run.executed.entry(op.id).or_default() += step;
        wave.executed.resize(size, Executed::default());
        active.lanes().for_each(|lane| wave.executed[lane].runs += 1);
        idle.lanes().for_each(|lane| wave.executed[lane].idle += 1);
    }

    fn probe(&mut self, op: &Op, lanes: Mask) {
        for channel in 0..self.wave.taps.len() {
            let tap = self.wave.taps[channel];
            let slot = op.shown.get(tap.component).filter(|_| tap.instruction == op.id);
            let Some(&slot) = slot else { continue };
            for lane in lanes.lanes() {
                let value = self.scalar(slot, lane);
                let tapped = &mut self.wave.tapped[lane][channel];
                tapped.visits += 1;
                if tap.visit.is_none_or(|visit| visit == tapped.visits) {
                    tapped.value = Some(value);
                }
            }
        }
    }
}

impl Wave {
    /// A request is watched before it has a result, which comes here for the first lane.
    pub(super) fn watch_answer(&mut self, op: &Op, bits: u64) {
        if let Some(trace) = self.trace.as_mut().filter(|it| !it.is_cut_short)
            && let Some(step) = trace.steps.last()
        {
            let row = step.row as usize;
            (trace.words[row * trace.lanes.len()], trace.undefined[row]) = (bits, Mask::NONE);
        }
        for (channel, tap) in self.taps.iter().enumerate().filter(|it| it.1.instruction == op.id) {
            let tapped = &mut self.tapped[0][channel];
            if tap.visit.is_none_or(|visit| visit == tapped.visits) {
                tapped.value = tapped.value.map(|it| Scalar { bits, is_undefined: false, ..it });
            }
        }
    }
}

/// What a finding is made once for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Subject {
    Instruction(crate::dxil::Stage, InstructionId),
    Race([SiteId; 2]),
}

impl Subject {
    /// Whichever of the two came first.
    pub fn race([one, other]: [SiteId; 2]) -> Self {
        Self::Race([one.min(other), one.max(other)])
    }
}
