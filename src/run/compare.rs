//! Holds a run's buffers to the description's `Results`, by the rules of the offload suite.

use std::fmt;

use super::{Buffer, BufferId, DataFormat};

/// One entry of `Results`. Its two buffers have one size and, under a float rule, one format.
#[derive(Clone, Debug, PartialEq)]
pub struct Check {
    pub name: String,
    pub actual: BufferId,
    pub expected: BufferId,
    pub rule: Rule,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rule {
    Exact,
    Float {
        tolerance: Tolerance,
        /// Whether a zero of the same sign may stand for an expected denormal.
        may_flush: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tolerance {
    /// Values within `near_zero` of zero are held to that distance instead.
    Ulps {
        count: u32,
        near_zero: f64,
    },
    Epsilon(f64),
}

/// One number that is not as expected.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Mismatch {
    pub buffer: String,
    /// The element of a resource array.
    pub array_index: Option<usize>,
    /// Counted in the numbers that the buffer is written in.
    pub element: usize,
    pub actual: String,
    pub expected: String,
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { buffer, array_index, element, actual, expected } = self;
        let array = array_index.map(|index| format!("[{index}]")).unwrap_or_default();
        write!(f, "{buffer}{array}[{element}] is {actual}, expected {expected}")
    }
}

impl Check {
    /// `buffers` are the description's, as a run left them.
    pub fn mismatches<'a>(
        &self,
        buffers: &'a [Buffer],
    ) -> impl Iterator<Item = Mismatch> + use<'a> {
        let (actual, expected) = (&buffers[self.actual.0], &buffers[self.expected.0]);
        let (format, rule) = (actual.format, self.rule);
        let arrays = actual.data.iter().zip(expected.data.iter()).enumerate();
        arrays.filter(|(_, (got, wanted))| got != wanted).flat_map(move |(index, (got, wanted))| {
            let pairs = format.values(&got.0).zip(format.values(&wanted.0)).enumerate();
            let differing =
                pairs.filter(move |&(_, (got, wanted))| !rule.accepts(format, got, wanted));
            differing.map(move |(element, (got, wanted))| Mismatch {
                buffer: actual.name.clone(),
                array_index: (actual.data.len() > 1).then_some(index),
                element,
                actual: format.show(got),
                expected: format.show(wanted),
            })
        })
    }
}

impl Rule {
    pub fn accepts(self, format: DataFormat, actual_bits: u64, expected_bits: u64) -> bool {
        let Self::Float { tolerance, may_flush } = self else {
            return actual_bits == expected_bits;
        };
        let (actual, expected) = (format.float(actual_bits), format.float(expected_bits));
        if actual == expected {
            return true;
        }
        if actual.is_nan() || expected.is_nan() {
            return actual.is_nan() && expected.is_nan();
        }
        let is_denormal = match format.bytes {
            4 => (expected as f32).is_subnormal(),
            8 => expected.is_subnormal(),
            // Halves must keep theirs.
            _ => false,
        };
        let has_same_sign = actual.is_sign_negative() == expected.is_sign_negative();
        if may_flush && is_denormal && actual == 0.0 && has_same_sign {
            return true;
        }
        // Only doubles are measured in double precision.
        let rounded = |value: f64| if format.bytes == 8 { value } else { (value as f32).into() };
        let distance = rounded((actual - expected).abs());
        match tolerance {
            Tolerance::Epsilon(epsilon) => distance < rounded(epsilon),
            Tolerance::Ulps { near_zero, .. }
                if near_zero > 0.0 && actual.abs().min(expected.abs()) <= rounded(near_zero) =>
            {
                distance <= rounded(near_zero)
            }
            Tolerance::Ulps { count, .. } => {
                // The suite counts steps across zero for halves only.
                let ordered = |bits: u64| match format.bytes {
                    2 if bits & 0x8000 != 0 => !bits & 0xffff,
                    2 => bits | 0x8000,
                    _ => bits,
                };
                ordered(actual_bits).abs_diff(ordered(expected_bits)) <= count.into()
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::run::buffer::Notation;

    fn ulps(count: u32, near_zero: f64, may_flush: bool) -> Rule {
        Rule::Float { tolerance: Tolerance::Ulps { count, near_zero }, may_flush }
    }

    fn accepts(rule: Rule, actual: f32, expected: f32) -> bool {
        let format = DataFormat::new(Notation::Float, 4);
        rule.accepts(format, actual.to_bits().into(), expected.to_bits().into())
    }

    #[test]
    fn exact_means_the_same_bits() {
        assert!(accepts(Rule::Exact, f32::NAN, f32::NAN));
        assert!(!accepts(Rule::Exact, -f32::NAN, f32::NAN));
        assert!(!accepts(Rule::Exact, -0.0, 0.0));
    }

    #[test]
    fn ulps_count_steps_and_nan_matches_only_nan() {
        let rule = ulps(1, 0.0, false);
        assert!(accepts(rule, 1f32.next_up(), 1.0) && accepts(rule, 1f32.next_down(), 1.0));
        assert!(!accepts(rule, 1f32.next_up().next_up(), 1.0));
        assert!(accepts(rule, -0.0, 0.0) && accepts(rule, -f32::NAN, f32::NAN));
        assert!(!accepts(ulps(u32::MAX, 0.0, false), f32::NAN, f32::INFINITY));
        assert!(!accepts(rule, -1.0, 1.0));
    }

    #[test]
    fn a_denormal_may_flush_to_its_own_sign_unless_it_is_a_half() {
        assert!(accepts(ulps(0, 0.0, true), -0.0, -1e-40));
        assert!(!accepts(ulps(0, 0.0, true), 0.0, -1e-40));
        assert!(!accepts(ulps(0, 0.0, true), 1e-40, 0.0));
        assert!(!accepts(ulps(0, 0.0, false), 0.0, 1e-40));
        assert!(ulps(0, 0.0, true).accepts(DataFormat::new(Notation::Float, 8), 0, 9));
        assert!(!ulps(0, 0.0, true).accepts(DataFormat::new(Notation::Float, 2), 0, 9));
    }

    #[test]
    fn halves_count_steps_across_zero() {
        let half = DataFormat::new(Notation::Float, 2);
        assert!(ulps(3, 0.0, true).accepts(half, 0x8001, 0x0001));
        assert!(!ulps(2, 0.0, true).accepts(half, 0x8001, 0x0001));
    }

    #[test]
    fn distances_are_absolute_near_zero_and_under_epsilon() {
        assert!(accepts(ulps(0, 0.25, false), -0.125, 0.125));
        assert!(!accepts(ulps(0, 0.25, false), 0.125, 0.5));
        assert!(!accepts(ulps(0, 0.25, false), 0.625, 0.5));
        let epsilon = Rule::Float { tolerance: Tolerance::Epsilon(0.5), may_flush: false };
        assert!(accepts(epsilon, 1.25, 1.0) && accepts(epsilon, f32::INFINITY, f32::INFINITY));
        assert!(!accepts(epsilon, 1.5, 1.0));
    }
}
