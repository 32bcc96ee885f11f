//! One value, across all the invocations of a stage.

use super::{Kind, Scalar};
use crate::finding::InstructionId;

/// The most components that are kept of a value.
pub(super) const MAX_COMPONENTS: usize = 4;
const MAX_INVOCATIONS: u64 = 1 << 24;

/// Where one component of a probe comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tap {
    pub instruction: InstructionId,
    /// Of the instruction's value. A store has the value that it stores.
    pub component: usize,
    /// Which run of the instruction, from 1. `None` is each invocation's last.
    pub visit: Option<usize>,
}

impl Tap {
    /// All that is kept of one instruction's value.
    pub fn all_of(instruction: InstructionId, visit: Option<usize>) -> Vec<Self> {
        (0..MAX_COMPONENTS).map(|component| Self { instruction, component, visit }).collect()
    }
}

/// What a tap has seen of one lane.
#[derive(Clone, Copy, Default)]
pub(super) struct Tapped {
    pub visits: usize,
    pub value: Option<Scalar>,
}

#[derive(Clone, Debug, Default)]
pub struct Probe {
    /// Of the render target, the dispatch in threads, or the list of vertices.
    pub size: [u32; 3],
    /// One for each component; none for an instruction without a value.
    pub kinds: Vec<Kind>,
    bits: Vec<u64>,
    states: Vec<State>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum State {
    NeverRan,
    Defined,
    Undefined,
}

/// What the taps found in one invocation.
pub(super) struct Reading {
    pub position: [u32; 3],
    /// Whether it replaces an earlier one there, rather than only filling a gap.
    pub shows: bool,
    pub values: [Option<Scalar>; MAX_COMPONENTS],
}

impl Probe {
    /// `None` for more invocations than can be kept.
    pub(super) fn new(size: [u32; 3], kinds: Vec<Kind>) -> Option<Self> {
        let count = size.iter().fold(1u64, |count, &it| count.saturating_mul(it.into()));
        let count = (count <= MAX_INVOCATIONS).then(|| count as usize * kinds.len())?;
        Some(Self { size, bits: vec![0; count], states: vec![State::NeverRan; count], kinds })
    }

    /// `None` where the instruction never ran.
    pub fn get(&self, position: [u32; 3], component: usize) -> Option<Scalar> {
        let place = self.place(position, component)?;
        let (kind, state) = (self.kinds[component], self.states[place]);
        let scalar =
            Scalar { kind, bits: self.bits[place], is_undefined: state == State::Undefined };
        (state != State::NeverRan).then_some(scalar)
    }

    pub(super) fn take(&mut self, reading: &Reading) {
        if !reading.shows && self.get(reading.position, 0).is_some() {
            return;
        }
        for (component, value) in reading.values.iter().enumerate() {
            let Some(place) = self.place(reading.position, component) else { return };
            (self.bits[place], self.states[place]) = match *value {
                Some(Scalar { bits, is_undefined: true, .. }) => (bits, State::Undefined),
                Some(Scalar { bits, .. }) => (bits, State::Defined),
                None => (0, State::NeverRan),
            };
        }
    }

    fn place(&self, position: [u32; 3], component: usize) -> Option<usize> {
        let ([x, y, z], [width, height, depth]) =
            (position.map(|it| it as usize), self.size.map(|it| it as usize));
        (x < width && y < height && z < depth && component < self.kinds.len())
            .then(|| ((z * height + y) * width + x) * self.kinds.len() + component)
    }
}
