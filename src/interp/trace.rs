//! All that one wave did, so that it can be walked in both directions.

use rustc_hash::FxHashMap;

use super::{Invocation, Kind, Mask, Report, Scalar, Snapshot};
use crate::dxil::Stage;
use crate::finding::{Code, InstructionId};
use crate::interface::Source;

/// Of the values, which with the steps keeps a trace below about 200 MiB.
const MAX_WORDS: usize = 16 << 20;
const MAX_STEPS: usize = 500_000;
const MAX_EVENTS: usize = 10_000;

/// One instruction, run by some lanes together.
#[derive(Clone, Copy, Debug)]
pub struct Step {
    pub instruction: InstructionId,
    pub active: Mask,
    /// The lanes that run only for their neighbours' derivatives, after this step.
    pub helpers: Mask,
    /// The lanes that this step discards.
    pub discarded: Mask,
    /// Its first row of values.
    pub(super) row: u32,
}

/// An undefined value in use, an access out of bounds, or the later access of a race.
#[derive(Clone, Debug)]
pub struct Event {
    pub step: usize,
    pub lane: usize,
    pub code: Code,
    pub message: String,
}

#[derive(Clone, Debug)]
pub struct Trace {
    pub stage: Stage,
    /// What each lane runs; `None` for one that is not in use.
    pub lanes: Vec<Option<Invocation>>,
    /// The lane that was asked for.
    pub lane: usize,
    pub steps: Vec<Step>,
    /// In the order of their steps.
    pub events: Vec<Event>,
    /// Whether the wave ran on after the trace was full.
    pub is_cut_short: bool,
    /// How often a ray-tracing shader runs for the ray.
    pub runs: u32,
    /// Why the run ended early.
    pub failure: Option<Report>,
    pub snapshot: Option<Snapshot>,
    pub(super) kinds: FxHashMap<InstructionId, Box<[Kind]>>,
    /// One row for each component of each step, with a word for each lane.
    pub(super) words: Vec<u64>,
    /// For each row.
    pub(super) undefined: Vec<Mask>,
    /// What each handle stands for.
    pub(super) sources: Vec<Source>,
}

impl Trace {
    pub(super) fn new(stage: Stage, lanes: Vec<Option<Invocation>>, lane: usize) -> Self {
        Self {
            stage,
            lanes,
            lane,
            steps: Vec::new(),
            events: Vec::new(),
            is_cut_short: false,
            runs: 1,
            failure: None,
            snapshot: None,
            kinds: FxHashMap::default(),
            words: Vec::new(),
            undefined: Vec::new(),
            sources: Vec::new(),
        }
    }

    /// What a step gave one lane: its result, what it stored, or the condition that it went by.
    /// Nothing for a lane that sat it out.
    pub fn value(&self, step: usize, lane: usize) -> impl Iterator<Item = Scalar> + '_ {
        let step = self.steps.get(step).filter(|step| step.active.has(lane));
        step.into_iter().flat_map(move |step| {
            let kinds = self.kinds.get(&step.instruction).into_iter().flatten();
            kinds.zip(step.row as usize..).map(move |(&kind, row)| Scalar {
                kind,
                bits: self.words[row * self.lanes.len() + lane],
                is_undefined: self.undefined[row].has(lane),
            })
        })
    }

    /// The register or heap slot behind a handle.
    pub fn source_of(&self, handle: Scalar) -> Option<Source> {
        let index = (handle.kind == Kind::Handle).then_some(handle.bits)?.checked_sub(1)?;
        self.sources.get(index as usize).copied()
    }

    pub(super) fn is_full(&self) -> bool {
        self.steps.len() >= MAX_STEPS || self.words.len() >= MAX_WORDS
    }

    pub(super) fn add_event(&mut self, lane: usize, code: Code, message: &dyn Fn() -> String) {
        // One lane's must not be crowded out by its neighbours'.
        let limit = if lane == self.lane { 2 * MAX_EVENTS } else { MAX_EVENTS };
        let step = self.steps.len();
        let is_same_step = |it: &mut Event| (it.step, it.lane) == (step, lane);
        self.events.pop_if(|it| is_same_step(it) && it.code.severity() < code.severity());
        let is_repeat = self.events.last_mut().is_some_and(is_same_step);
        if self.events.len() < limit && !is_repeat {
            self.events.push(Event { step, lane, code, message: message() });
        }
    }
}
