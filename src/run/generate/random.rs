//! Random numbers that depend on a seed and a place alone, so that one input never shifts another.

#[derive(Clone, Copy, Debug)]
pub struct Random(u64);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(0).at(seed)
    }

    /// SplitMix64's mixing function.
    pub fn at(self, place: impl Into<u64>) -> Self {
        let mut bits = (self.0 ^ place.into()).wrapping_add(0x9e37_79b9_7f4a_7c15);
        bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        Self(bits ^ bits >> 31)
    }

    pub fn named(self, name: &str) -> Self {
        name.bytes().fold(self, Self::at)
    }

    pub fn below(self, end: u32) -> u32 {
        (self.0 % u64::from(end.max(1))) as u32
    }

    pub fn between(self, low: f64, high: f64) -> f64 {
        rounded(low + (high - low) * f64::from(self.below(1000)) / 1000.0)
    }
}

/// Three decimals read well, and are seldom a tie for a shader that rounds.
pub fn rounded(value: f64) -> f64 {
    (value * 1000.0).round() / 1000.0 + 0.0
}
