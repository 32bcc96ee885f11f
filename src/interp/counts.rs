//! How often each instruction ran, and how many lanes waited meanwhile.

use std::ops::AddAssign;

use super::{Kind, Scalar};

/// Of one instruction, or summed over several. Helper lanes count as running.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Executed {
    /// Summed over the lanes.
    pub runs: u64,
    /// The lanes that were elsewhere in the code or had finished, summed over the waves' steps.
    pub idle: u64,
}

impl Executed {
    /// The kinds of [`Self::scalars`].
    pub(super) const KINDS: [Kind; 2] = [Kind::Float; 2];

    /// The share of the lanes' steps that were spent waiting, from 0 to 1.
    pub fn divergence(self) -> f64 {
        self.idle as f64 / (self.runs + self.idle).max(1) as f64
    }

    /// For a probe: the runs, and the divergence in percent.
    pub(super) fn scalars(self) -> [Scalar; 2] {
        [self.runs as f32, 100.0 * self.divergence() as f32].map(|number| Scalar {
            kind: Kind::Float,
            bits: number.to_bits().into(),
            is_undefined: false,
        })
    }
}

impl AddAssign for Executed {
    fn add_assign(&mut self, other: Self) {
        (self.runs, self.idle) = (self.runs + other.runs, self.idle + other.idle);
    }
}
