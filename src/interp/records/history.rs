//! The writes to one place, in the order in which they landed.

use std::collections::VecDeque;
use std::ops::Range;

use crate::interp::{Invocation, Moment, Scalar};
use crate::run::BufferId;

const MAX_WRITES: usize = 256;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    /// A buffer, and which of its arrays of data. `None` is groupshared memory.
    pub buffer: Option<(BufferId, usize)>,
    pub bytes: Range<u64>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Inquiry {
    /// The writes of the whole run.
    Place(Place),
    /// The writes before an invocation's latest load, up to this step of its wave.
    Load(Invocation, usize),
}

#[derive(Clone, Debug)]
pub struct Write {
    pub moment: Moment,
    /// What a store was given; nothing for an atomic.
    pub value: Vec<Scalar>,
}

#[derive(Clone, Debug, Default)]
pub struct History {
    /// The load that was asked about, with what it reads, such as "byte 8 of row".
    pub load: Option<(Moment, String)>,
    /// The latest first.
    pub writes: VecDeque<Write>,
    /// With those that are too early to be kept.
    pub count: u64,
}

/// What a run gathers for an [`Inquiry`].
#[derive(Default)]
pub enum Log {
    #[default]
    Nothing,
    Load {
        invocation: Invocation,
        step: usize,
        found: Option<(Moment, String, Place)>,
    },
    Writes {
        place: Place,
        history: History,
        /// Whether the history's load has been reached.
        is_closed: bool,
    },
}

impl Log {
    pub fn start_group(&mut self) {
        if let Self::Writes { place: Place { buffer: None, .. }, history, is_closed: false } = self
        {
            history.writes.clear();
            history.count = 0;
        }
    }

    /// Whether the rest of the run can add nothing.
    pub fn is_complete(&self) -> bool {
        matches!(self, Self::Load { found: Some(_), .. } | Self::Writes { is_closed: true, .. })
    }

    pub fn read(&mut self, moment: Moment, read: &Place, name: impl FnOnce() -> String) {
        match self {
            Self::Load { invocation, step, found }
                if moment.invocation == *invocation && moment.step <= *step =>
            {
                match found {
                    // Another component of the same load.
                    Some((known, _, place)) if *known == moment => place.bytes.end = read.bytes.end,
                    _ => *found = Some((moment, name(), read.clone())),
                }
            }
            Self::Writes { history: History { load: Some((load, _)), .. }, is_closed, .. } => {
                *is_closed |= *load == moment;
            }
            _ => {}
        }
    }

    pub fn write(&mut self, moment: Moment, written: &Place, value: impl FnOnce() -> Vec<Scalar>) {
        let Self::Writes { place, history, is_closed: false } = self else { return };
        let overlaps = place.buffer == written.buffer
            && place.bytes.start < written.bytes.end
            && written.bytes.start < place.bytes.end;
        if overlaps && history.writes.front().is_none_or(|last| last.moment != moment) {
            history.writes.truncate(MAX_WRITES - 1);
            history.writes.push_front(Write { moment, value: value() });
            history.count += 1;
        }
    }
}
