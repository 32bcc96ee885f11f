//! Sets of lanes.

use std::ops::{BitAnd, BitOr, BitOrAssign, Range, Sub};

/// Some lanes of a wave.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Mask(pub u128);

impl Mask {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self(u128::MAX);

    pub fn lane(lane: usize) -> Self {
        Self(1 << lane)
    }

    /// The lanes below `count`.
    pub fn below(count: usize) -> Self {
        if count >= 128 { Self::ALL } else { Self((1 << count) - 1) }
    }

    pub fn has(self, lane: usize) -> bool {
        lane < 128 && self.0 >> lane & 1 == 1
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn count(self) -> u32 {
        self.0.count_ones()
    }

    pub fn first(self) -> Option<usize> {
        self.lanes().next()
    }

    /// From the lowest lane to the highest.
    pub fn range(self) -> Range<usize> {
        let end = 128 - self.0.leading_zeros() as usize;
        (self.0.trailing_zeros() as usize).min(end)..end
    }

    pub fn lanes(self) -> Lanes {
        Lanes(self.0)
    }

    pub fn filter(self, mut keep: impl FnMut(usize) -> bool) -> Self {
        let mut kept = 0;
        for lane in self.lanes() {
            kept |= u128::from(keep(lane)) << lane;
        }
        Self(kept)
    }
}

pub struct Lanes(u128);

impl Iterator for Lanes {
    type Item = usize;

    fn next(&mut self) -> Option<usize> {
        if self.0 == 0 {
            return None;
        }
        let lane = self.0.trailing_zeros() as usize;
        self.0 &= self.0 - 1;
        Some(lane)
    }
}

impl BitAnd for Mask {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOr for Mask {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Mask {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl Sub for Mask {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}
