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
    values: Vec<Option<Scalar>>,
}

impl Probe {
    /// `None` for more invocations than can be kept.
    pub(super) fn new(size: [u32; 3], kinds: Vec<Kind>) -> Option<Self> {
        let count = size.iter().fold(1u64, |count, &it| count.saturating_mul(it.into()));
        (count <= MAX_INVOCATIONS).then(|| Self {
            size,
            values: vec![None; count as usize * kinds.len()],
            kinds,
        })
    }

    /// `None` where the instruction never ran.
    pub fn get(&self, position: [u32; 3], component: usize) -> Option<Scalar> {
        self.values[self.place(position, component)?]
    }

    pub(super) fn set(&mut self, position: [u32; 3], component: usize, value: Option<Scalar>) {
        if let Some(place) = self.place(position, component) {
            self.values[place] = value;
        }
    }

    fn place(&self, position: [u32; 3], component: usize) -> Option<usize> {
        let ([x, y, z], [width, height, depth]) =
            (position.map(|it| it as usize), self.size.map(|it| it as usize));
        (x < width && y < height && z < depth && component < self.kinds.len())
            .then(|| ((z * height + y) * width + x) * self.kinds.len() + component)
    }
}
