use super::Partitioning::{FractionalEven, FractionalOdd, Integer};
use super::TessellatorDomain::{Isoline, Quad, Triangle};
use super::*;

fn mesh(domain: TessellatorDomain, partitioning: Partitioning, factors: &[f32]) -> Mesh {
    let output = match domain {
        Isoline => TessellatorOutput::Line,
        _ => TessellatorOutput::TriangleClockwise,
    };
    tessellate(Tessellation { domain, partitioning, output }, factors)
}

#[test]
fn a_fractional_factor_blends_its_neighbours() {
    let points = |factor, kind| spacing::points(spacing::clamped(factor, kind), kind);
    assert_eq!(points(3.2, Integer), [0, 0x4000, 0x8000, 0xc000, ONE]);
    assert_eq!(points(3.0, FractionalOdd), [0, 0x5555, 0xaaab, ONE]);
    assert_eq!(points(3.0, FractionalEven), [0, 0x6000, 0x8000, 0xa000, ONE]);
    assert_eq!(points(2.0, FractionalOdd), [0, 0x2aab, 0xd555, ONE]);
    assert_eq!(points(f32::NAN, FractionalEven), [0, 0x8000, ONE]);
    assert_eq!(points(1e9, FractionalOdd).len(), 64);
}

#[test]
fn an_edge_factor_that_is_not_positive_culls_the_patch() {
    assert!(mesh(Triangle, Integer, &[1.0, 0.0, 1.0, 1.0]).points.is_empty());
    assert!(mesh(Isoline, Integer, &[1.0, f32::NAN]).points.is_empty());
    assert_eq!(mesh(Triangle, Integer, &[1.0, 1.0, 1.0, -1.0]).indices.len(), 3);
}

#[test]
fn isolines_leave_out_the_last_line() {
    let made = mesh(Isoline, Integer, &[2.0, 1.0]);
    assert_eq!(made.points, [[0, 0], [ONE, 0], [0, ONE / 2], [ONE, ONE / 2]]);
    assert_eq!(made.indices, [0, 1, 2, 3]);
}

#[test]
fn triangles_cover_the_domain_once() {
    const FACTORS: [f32; 7] = [1.0, 1.3, 2.0, 3.0, 4.6, 17.5, 64.0];
    for (domain, twice_the_area) in [(Triangle, ONE * ONE), (Quad, 2 * ONE * ONE)] {
        for (partitioning, choice) in [Integer, FractionalOdd, FractionalEven]
            .into_iter()
            .flat_map(|kind| (0..7usize.pow(6)).step_by(389).map(move |choice| (kind, choice)))
        {
            let (edges, insides) = factor_counts(domain);
            let factors: Vec<_> = (0..(edges + insides) as u32)
                .map(|at| FACTORS[choice / 7usize.pow(at) % 7])
                .collect();
            let made = mesh(domain, partitioning, &factors);
            let areas = made.indices.as_chunks::<3>().0.iter().map(|corners| {
                let [a, b, c] = corners.map(|it| made.points[it]);
                (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
            });
            let case = format!("{domain} {partitioning} {factors:?}");
            // Rounding may turn over a sliver one unit wide.
            assert!(areas.clone().all(|area| area >= -ONE), "{case}");
            assert_eq!(areas.sum::<Fixed>(), twice_the_area, "{case}");
        }
    }
}
