//! Sets of lanes.

use std::ops::{BitAnd, BitOr, BitOrAssign, Range, Sub};

/// A table, since not every processor shifts the lanes of a vector by different amounts.
const BITS: [u32; 32] = {
    let (mut bits, mut lane) = ([0; 32], 0);
    while lane < 32 {
        bits[lane] = 1 << lane;
        lane += 1;
    }
    bits
};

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

    /// The bits of a wave's lanes, 32 at a time.
    pub(super) fn words(self, size: usize) -> impl Iterator<Item = u32> {
        (0..size.div_ceil(32)).map(move |index| (self.0 >> (32 * index)) as u32)
    }

    /// The lanes of one of [`Self::words`].
    pub(super) fn bits_of(mut word: u32) -> impl Iterator<Item = usize> {
        std::iter::from_fn(move || {
            let lane = (word != 0).then(|| word.trailing_zeros() as usize);
            word &= word.wrapping_sub(1);
            lane
        })
    }

    /// All ones for each bit that is set.
    pub(super) fn spread(word: u32) -> [u32; 32] {
        BITS.map(|bit| if word & bit == 0 { 0 } else { !0 })
    }

    /// The lanes of a row that hold a word.
    pub(super) fn equal(row: &[u32], word: u32) -> Self {
        let bit = |(&it, bit): (&u32, &u32)| if it == word { *bit } else { 0 };
        let bits = |run: &[u32]| run.iter().zip(&BITS).map(bit).fold(0, |all, it| all | it);
        match <&[u32; 32]>::try_from(row) {
            Ok(usual) => Self(bits(usual).into()),
            Err(_) => {
                Self(row.chunks(32).rev().fold(0, |all, run| all << 32 | u128::from(bits(run))))
            }
        }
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
