//! Where one tessellation factor puts the points of a line.

use super::{Fixed, ONE};
use crate::dxil::Partitioning;

const HALF: Fixed = ONE / 2;

/// The factor as the tessellator takes it. A NaN becomes the least.
pub fn clamped(factor: f32, partitioning: Partitioning) -> Fixed {
    let factor = if factor.is_nan() { 0.0 } else { factor };
    let factor = match partitioning {
        // It is HLSL's helper functions that round to a power of two.
        Partitioning::Integer | Partitioning::PowerOfTwo => factor.clamp(1.0, 64.0).ceil(),
        Partitioning::FractionalOdd => factor.clamp(1.0, 63.0),
        Partitioning::FractionalEven => factor.clamp(2.0, 64.0),
    };
    (factor * ONE as f32).round_ties_even() as Fixed
}

/// From 0 to [`ONE`], and the same from either end. A fractional factor blends the two nearest
/// whole ones of its parity, so that one segment in each half grows from nothing.
pub fn points(factor: Fixed, partitioning: Partitioning) -> Vec<Fixed> {
    let odd = Fixed::from(match partitioning {
        Partitioning::FractionalOdd => true,
        Partitioning::FractionalEven => false,
        Partitioning::Integer | Partitioning::PowerOfTwo => factor / ONE % 2 == 1,
    });
    let half = (factor + 1) / 2 + odd * HALF;
    let (fewer, fraction) = (half / ONE, half % ONE);
    let more = fewer + Fixed::from(fraction != 0);
    // The segment that grows moves along the half as in a binary subdivision.
    let split = match fewer - odd {
        _ if fraction == 0 => more,
        0 => 0,
        whole => 2 * (whole - (1 << whole.ilog2())) + 1,
    };
    let step = |halves: Fixed| {
        let segments = 2 * halves - odd;
        (ONE + segments / 2) / segments
    };
    let place = |index: Fixed| {
        let before = (index - Fixed::from(index > split)) * step(fewer);
        (before * (ONE - fraction) + index * step(more) * fraction + HALF) / ONE
    };
    let middle = (odd == 0).then_some(HALF);
    (0..more).map(place).chain(middle).chain((0..more).rev().map(|it| ONE - place(it))).collect()
}
