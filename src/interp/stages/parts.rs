//! Runs parts of a stage on all cores, and joins them in order.
//!
//! A part sees the resources as they were before it, and only lists its writes. It counts if it
//! turns out not to depend on any earlier part, so the results are those of running one after
//! another, however many cores there are.

use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::runner::{Runner, Watch};
use crate::interp::Report;
use crate::interp::machine::Draft;
use crate::interp::probe::Reading;
use crate::interp::records::Log;

/// How many parts are run before they are joined. Enough to keep the cores busy to the end, and
/// few enough that their lists stay small.
pub fn parts_in_a_round() -> usize {
    16 * rayon::current_num_threads()
}

pub struct Part {
    draft: Draft,
    readings: Vec<Reading>,
}

impl Runner<'_> {
    /// A log is of one sequence, and parts are told apart by the records of their accesses.
    pub(super) fn can_fork(&self) -> bool {
        matches!(self.world.log, Log::Nothing)
            && self.world.records.as_ref().is_some_and(|it| !it.is_full())
    }

    /// The outcomes, in order, up to the first failure.
    pub(super) fn run_parts<'s, T: Send>(
        &'s self,
        items: Vec<T>,
        run: impl Fn(&mut Runner<'s>, T) -> Result<(), Report> + Sync,
    ) -> Vec<Result<Part, Report>> {
        let first_failure = AtomicUsize::new(usize::MAX);
        let outcomes = items.into_par_iter().with_max_len(1).enumerate().map(|(index, item)| {
            if index > first_failure.load(Ordering::Relaxed) {
                return None;
            }
            let watch = match &self.watch {
                Watch::Value { stage, taps, .. } => {
                    Watch::Readings { stage: *stage, taps: taps.clone(), readings: Vec::new() }
                }
                _ => Watch::Nothing,
            };
            let mut runner = Runner { setup: self.setup, world: self.world.fork(), watch };
            let outcome = run(&mut runner, item);
            if outcome.is_err() {
                first_failure.fetch_min(index, Ordering::Relaxed);
            }
            let readings = match runner.watch {
                Watch::Readings { readings, .. } => readings,
                _ => Vec::new(),
            };
            Some(outcome.map(|()| Part { draft: runner.world.into_draft(), readings }))
        });
        let mut outcomes: Vec<_> = outcomes.collect();
        outcomes.truncate(first_failure.into_inner().saturating_add(1));
        outcomes.into_iter().flatten().collect()
    }

    /// False, with nothing changed, if the part depends on what has run since it began.
    pub(super) fn join(&mut self, Part { draft, readings }: Part) -> bool {
        let is_joined = self.world.join(draft);
        if is_joined {
            self.take_readings(&readings);
        }
        is_joined
    }

    /// For a part that writes no view, after stages that have touched none.
    pub(super) fn join_reader(&mut self, Part { draft, readings }: Part) {
        self.world.join_reader(draft);
        self.take_readings(&readings);
    }

    fn take_readings(&mut self, readings: &[Reading]) {
        if let Watch::Value { probe, .. } = &mut self.watch {
            readings.iter().for_each(|reading| probe.take(reading));
        }
    }
}
