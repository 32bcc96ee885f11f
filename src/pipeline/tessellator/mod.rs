//! Direct3D's fixed-function tessellator: one patch's factors to points and primitives.

mod spacing;
#[cfg(test)]
mod tests;

use std::array::from_fn;

use crate::dxil::{Partitioning, TessellatorDomain, TessellatorOutput};
use crate::interface::Tessellation;

/// A number with 16 bits of fraction.
pub type Fixed = i64;
pub const ONE: Fixed = 1 << 16;

/// A domain location's u and v.
type Point = [Fixed; 2];
/// The places of a ring's points along each side, both corners included. It turns from u to v.
type Ring = Vec<Vec<usize>>;

#[derive(Debug, Default)]
pub struct Mesh {
    pub points: Vec<Point>,
    /// The corners of each primitive in turn.
    pub indices: Vec<usize>,
}

pub fn corners(output: TessellatorOutput) -> u32 {
    match output {
        TessellatorOutput::Point => 1,
        TessellatorOutput::Line => 2,
        _ => 3,
    }
}

/// Of the edges, and of the inside.
pub fn factor_counts(domain: TessellatorDomain) -> (usize, usize) {
    match domain {
        TessellatorDomain::Isoline => (2, 0),
        TessellatorDomain::Triangle => (3, 1),
        TessellatorDomain::Quad => (4, 2),
    }
}

/// `factors` has as many as [`factor_counts`] says, those of the edges first.
pub fn tessellate(settings: Tessellation, factors: &[f32]) -> Mesh {
    let Tessellation { domain, partitioning, output } = settings;
    let (edge_count, mut mesh) = (factor_counts(domain).0, Mesh::default());
    if !factors[..edge_count].iter().all(|&factor| factor > 0.0) {
        return mesh;
    }
    let fixed: Vec<_> = factors.iter().map(|&it| spacing::clamped(it, partitioning)).collect();
    // Unless the patch stays whole, its inside has at least one point.
    let is_whole = fixed.iter().all(|&factor| factor == ONE);
    let least = if partitioning == Partitioning::FractionalOdd { ONE + 1 } else { 2 * ONE };
    let line = |at: usize| {
        let factor = if at < edge_count { fixed[at] } else { fixed[at].max(least) };
        spacing::points(factor, partitioning)
    };
    match domain {
        TessellatorDomain::Isoline => {
            let density = spacing::clamped(factors[0], Partitioning::Integer);
            mesh.isolines(&spacing::points(density, Partitioning::Integer), &line(1));
        }
        TessellatorDomain::Triangle if is_whole => {
            mesh = Mesh { points: vec![[0, ONE], [0, 0], [ONE, 0]], indices: vec![0, 1, 2] };
        }
        TessellatorDomain::Quad if is_whole => {
            let points = vec![[0, 0], [ONE, 0], [ONE, ONE], [0, ONE]];
            mesh = Mesh { points, indices: vec![0, 1, 3, 1, 2, 3] };
        }
        TessellatorDomain::Triangle => mesh.triangle(from_fn(line), &line(3)),
        TessellatorDomain::Quad => mesh.quad(from_fn(line), &line(4), &line(5)),
    }
    match output {
        TessellatorOutput::Point => mesh.indices = (0..mesh.points.len()).collect(),
        TessellatorOutput::TriangleCounterclockwise => {
            mesh.indices.as_chunks_mut::<3>().0.iter_mut().for_each(|it| it.swap(1, 2));
        }
        TessellatorOutput::Line | TessellatorOutput::TriangleClockwise => {}
    }
    mesh
}

impl Mesh {
    fn add(&mut self, point: Point) -> usize {
        self.points.push(point);
        self.points.len() - 1
    }

    /// There is no line at v = 1.
    fn isolines(&mut self, across: &[Fixed], along: &[Fixed]) {
        for &v in &across[..across.len() - 1] {
            let line: Vec<_> = along.iter().map(|&u| self.add([u, v])).collect();
            self.indices.extend(line.windows(2).flatten());
        }
    }

    /// Each side's last point is the next one's first.
    fn ring(&mut self, sides: Vec<Vec<Point>>) -> Ring {
        let first = self.points.len();
        let add_side = |side: &Vec<Point>| {
            let start = self.points.len();
            self.points.extend(&side[..side.len() - 1]);
            (start..=self.points.len()).collect::<Vec<_>>()
        };
        let mut ring: Ring = sides.iter().map(add_side).collect();
        if let Some(last) = ring.last_mut().and_then(|side| side.last_mut()) {
            *last = first;
        }
        ring
    }

    /// The edges are those at u = 0, v = 0 and w = 0.
    fn triangle(&mut self, edges: [Vec<Fixed>; 3], inside: &[Fixed]) {
        let sides = |[at_u, at_v, at_w]: [&[Fixed]; 3], depth: Fixed| {
            let shifted = |place: &Fixed| place - (depth + 1) / 2;
            vec![
                at_u.iter().rev().map(|v| [depth, shifted(v)]).collect(),
                at_v.iter().map(|u| [shifted(u), depth]).collect(),
                at_w.iter().rev().map(|u| [shifted(u), ONE - shifted(u) - depth]).collect(),
            ]
        };
        let mut outer = self.ring(sides(edges.each_ref().map(Vec::as_slice), 0));
        for step in 1..inside.len() / 2 {
            let depth = (inside[step] * (2 * ONE / 3) + ONE / 2) / ONE;
            let inner = self.ring(sides([&inside[step..inside.len() - step]; 3], depth));
            self.stitch(&outer, &inner);
            outer = inner;
        }
        if inside.len().is_multiple_of(2) {
            self.indices.extend(outer.iter().map(|side| side[0]));
        } else {
            let centre = self.add([ONE / 3; 2]);
            self.stitch(&outer, &vec![vec![centre]; 3]);
        }
    }

    /// The edges are those at u = 0, v = 0, u = 1 and v = 1.
    fn quad(&mut self, [left, top, right, bottom]: [Vec<Fixed>; 4], us: &[Fixed], vs: &[Fixed]) {
        let outer = self.ring(vec![
            left.iter().rev().map(|&v| [0, v]).collect(),
            top.iter().map(|&u| [u, 0]).collect(),
            right.iter().map(|&v| [ONE, v]).collect(),
            bottom.iter().rev().map(|&u| [u, ONE]).collect(),
        ]);
        let [us, vs] = [us, vs].map(|line| &line[1..line.len() - 1]);
        let (first, width, height) = (self.points.len(), us.len(), vs.len());
        self.points.extend(vs.iter().flat_map(|&v| us.iter().map(move |&u| [u, v])));
        let at = |x: usize, y: usize| first + y * width + x;
        let inner = vec![
            (0..height).rev().map(|y| at(0, y)).collect(),
            (0..width).map(|x| at(x, 0)).collect(),
            (0..height).map(|y| at(width - 1, y)).collect(),
            (0..width).rev().map(|x| at(x, height - 1)).collect(),
        ];
        self.stitch(&outer, &inner);
        for (x, y) in (1..height).flat_map(|y| (1..width).map(move |x| (x, y))) {
            let [a, b, c, d] = [at(x - 1, y - 1), at(x, y - 1), at(x, y), at(x - 1, y)];
            self.indices.extend([a, b, d, b, c, d]);
        }
    }

    /// Fills the band between two rings, advancing on whichever has the nearer next segment.
    fn stitch(&mut self, outer: &Ring, inner: &Ring) {
        for (outer, inner) in outer.iter().zip(inner) {
            let [from, to] = [outer[0], outer[outer.len() - 1]].map(|it| self.points[it]);
            let along = |index: usize| {
                let [u, v] = self.points[index];
                u * (to[0] - from[0]) + v * (to[1] - from[1])
            };
            let middle = |side: &[usize]| Some(along(*side.get(1)?) + along(side[0]));
            let (mut outer, mut inner, mut made) = (&outer[..], &inner[..], Vec::new());
            loop {
                match (middle(outer), middle(inner)) {
                    (None, None) => break,
                    (Some(own), other) if other.is_none_or(|other| own <= other) => {
                        made.extend([outer[0], outer[1], inner[0]]);
                        outer = &outer[1..];
                    }
                    _ => {
                        made.extend([outer[0], inner[1], inner[0]]);
                        inner = &inner[1..];
                    }
                }
            }
            self.indices.extend(made);
        }
    }
}
