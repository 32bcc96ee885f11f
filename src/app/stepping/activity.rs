//! When each lane of a wave runs, at the resolution of a chart.

use std::ops::Range;

use crate::interp::{Mask, Trace};

const MAX_COLUMNS: usize = 600;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum State {
    Running,
    /// In some of the steps that one column stands for.
    Sometimes,
    Helping,
}

/// For each lane, its stretches, as shares of the whole trace. It waits in between.
pub struct Activity(pub Vec<Vec<(Range<f32>, State)>>);

impl Activity {
    pub fn of(trace: &Trace) -> Self {
        let width = trace.steps.len().div_ceil(MAX_COLUMNS).max(1);
        let share = |column: usize| ((column * width) as f32 / trace.steps.len() as f32).min(1.0);
        let mut lanes = vec![Vec::<(Range<f32>, State)>::new(); trace.lanes.len()];
        for (column, steps) in trace.steps.chunks(width).enumerate() {
            let (ever, always) =
                steps.iter().fold((Mask::NONE, Mask::ALL), |(ever, always), it| {
                    (ever | it.active, always & it.active)
                });
            for lane in ever.lanes() {
                let state = match (steps[0].helpers.has(lane), always.has(lane)) {
                    (true, _) => State::Helping,
                    (_, true) => State::Running,
                    _ => State::Sometimes,
                };
                let span = share(column)..share(column + 1);
                match lanes[lane].last_mut() {
                    Some((last, before)) if last.end == span.start && *before == state => {
                        last.end = span.end
                    }
                    _ => lanes[lane].push((span, state)),
                }
            }
        }
        Self(lanes)
    }
}
