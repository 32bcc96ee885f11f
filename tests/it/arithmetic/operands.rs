//! Every pair of edge values, then seeded random operands that favour ties and cancellation.

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

pub type Operands = [u64; 3];

/// A whole number of thread groups.
const COUNT: usize = 4096;

fn with_edges(edges: &[u64], mut random: impl FnMut(&mut TestRng) -> Operands) -> Vec<Operands> {
    let mut rng = TestRng::deterministic_rng(RngAlgorithm::XorShift);
    let pairs = edges.iter().flat_map(|&a| edges.iter().map(move |&b| (a, b)));
    let mut all: Vec<_> =
        pairs.map(|(a, b)| [a, b, edges[rng.next_u32() as usize % edges.len()]]).collect();
    all.resize_with(COUNT, || random(&mut rng));
    all
}

/// Random bits, often with long runs of zeros or ones at the low end.
fn digits(rng: &mut TestRng, width: u32) -> u64 {
    let (bits, run) = (rng.next_u64(), (1 << (rng.next_u32() % width)) - 1);
    let bits = [bits, bits & !run, bits | run, bits & !run | 1][rng.next_u32() as usize % 4];
    bits & u64::MAX >> (64 - width)
}

pub fn integers(width: u32) -> Vec<Operands> {
    let powers = [0, 1, 4, 5, 6, width / 2 - 1, width / 2, width - 1].map(|bit| 1u64 << bit);
    let edges =
        powers.iter().flat_map(|&power| [power - 1, power, power + 1, power.wrapping_neg()]);
    with_edges(&edges.collect::<Vec<_>>(), |rng| {
        [(); 3].map(|()| {
            let size = digits(rng, width) >> (rng.next_u32() % 2 * (rng.next_u32() % width));
            if rng.next_u32().is_multiple_of(4) { size.wrapping_neg() } else { size }
        })
    })
}

pub fn floats(width: u32, fraction: u32) -> Vec<Operands> {
    let (sign, unit) = (1u64 << (width - 1), 1u64 << fraction);
    let infinity = sign - unit;
    let bias = (infinity >> fraction) as i64 / 2;
    let power = |exponent: i64| ((bias + exponent).clamp(0, 2 * bias) as u64) << fraction;
    let mut sizes = vec![0, 1, unit - 1, unit, infinity - 1, infinity, infinity + 1, sign - 1];
    sizes.extend([power(0) - 1, power(0) + 1, power(16) - 1, power(31) - 1, power(64) - 1]);
    sizes.extend([-25, -1, 0, 15, 31, 32, 63, 64].map(power));
    let edges: Vec<_> = sizes.iter().flat_map(|&size| [size, size | sign]).collect();
    with_edges(&edges, |rng| {
        // Around the ends of this type's range and those of the types that it converts to.
        let centres = [-bias, -bias / 2, -140, -20, 0, 0, 14, 32, 60, 126, bias / 2, bias];
        let centre = centres[rng.next_u32() as usize % centres.len()].clamp(-bias, bias);
        let spread = [2, 8, i64::from(fraction) + 4][rng.next_u32() as usize % 3];
        let second = if rng.next_u32().is_multiple_of(3) { 0 } else { centre };
        [centre, second, centre + second].map(|exponent| {
            let offset = i64::from(rng.next_u32()) % (2 * spread) - spread;
            rng.next_u64() & sign | power(exponent + offset) | digits(rng, fraction)
        })
    })
}
