//! Which pixels a primitive covers, and how its corners blend there.
//!
//! It works in homogeneous coordinates, so nothing is cut up: each pixel is clipped by itself.
//! A line or a point is a triangle whose other corners lie at infinity, along the screen's axes.

use std::ops::Range;

use smallvec::SmallVec;

use crate::dxil::SystemValue;
use crate::pipeline::{Mesh, Table};

/// Direct3D snaps corners to this many steps a pixel.
const SUBPIXELS: i64 = 256;
/// In pixels. Corners further out are not snapped.
const GUARD_BAND: f64 = 1_000_000.0;

type Vector = [f64; 3];

/// Where a vertex has the values that rasterising needs.
pub struct Layout {
    position: Vec<usize>,
    clip_distances: Vec<usize>,
    cull_distances: Vec<usize>,
}

impl Layout {
    pub fn of(vertices: &Table) -> Self {
        Self {
            position: vertices.offsets_of(SystemValue::Position),
            clip_distances: vertices.offsets_of(SystemValue::ClipDistance),
            cull_distances: vertices.offsets_of(SystemValue::CullDistance),
        }
    }
}

pub struct Primitive<'m> {
    pub corners: SmallVec<[&'m [u32]; 3]>,
    pub is_front: bool,
    /// The columns and the rows that may be covered.
    pub bounds: [Range<u32>; 2],
    /// Times a point, each gives a corner's weight over its w, times `determinant`.
    edges: [Vector; 3],
    determinant: f64,
    z: Vector,
    w: Vector,
    /// A triangle's corners in subpixels, clockwise on the screen.
    snapped: Option<[[i64; 2]; 3]>,
    clip_distances: &'m [usize],
    /// Whether its corners' depths are. Snapping covers pixels just outside, where the depth runs on.
    is_in_range: bool,
}

/// A place on a primitive.
#[derive(Clone, Copy, Default)]
pub struct Weights {
    pub perspective: Vector,
    pub linear: Vector,
    pub z: f64,
    pub w: f64,
}

fn float(word: u32) -> f64 {
    f32::from_bits(word).into()
}

fn dot(a: Vector, b: Vector) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

fn cross(a: Vector, b: Vector) -> Vector {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

impl<'m> Primitive<'m> {
    /// `None` for one that is culled, or has no area.
    pub fn new(mesh: &'m Mesh, layout: &'m Layout, index: usize, size: [u32; 2]) -> Option<Self> {
        let corners: SmallVec<[_; 3]> =
            mesh.primitives[index].iter().map(|&it| mesh.vertices.record(it)).collect();
        let is_culled = |&offset: &usize| !corners.iter().any(|it| float(it[offset]) >= 0.0);
        if corners.len() > 3 || layout.cull_distances.iter().any(is_culled) {
            return None;
        }
        let (position, [width, height]) =
            (layout.position.first_chunk::<4>()?, size.map(f64::from));
        let (mut points, mut z, mut w) =
            ([[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]], [0.0; 3], [0.0; 3]);
        for (at, corner) in corners.iter().enumerate() {
            let [x, y, depth, scale] = position.map(|offset| float(corner[offset]));
            points[at] = [(x + scale) * width / 2.0, (scale - y) * height / 2.0, scale];
            (z[at], w[at]) = (depth, scale);
        }
        let along = cross(points[0], points[1]);
        if corners.len() == 2 && along[0].abs() > along[1].abs() {
            points[2] = [1.0, 0.0, 0.0];
        }
        let edges = [0, 1, 2].map(|it| cross(points[(it + 1) % 3], points[(it + 2) % 3]));
        let determinant = dot(edges[0], points[0]);
        if determinant == 0.0 || !determinant.is_finite() || w.iter().all(|&it| it <= 0.0) {
            return None;
        }

        let screen = points.map(|[x, y, w]| [x / w, y / w]);
        let given = &screen[..corners.len()];
        let is_bounded = w[..corners.len()].iter().all(|&it| it > 0.0)
            && given.as_flattened().iter().all(|it| it.abs() < GUARD_BAND);
        let bounds = [0, 1].map(|axis| {
            let least = given.iter().fold(f64::MAX, |least, it| least.min(it[axis]));
            let most = given.iter().fold(f64::MIN, |most, it| most.max(it[axis]));
            let end = ((most + 2.0) as u32).min(size[axis]);
            if is_bounded { (least - 1.0) as u32..end } else { 0..size[axis] }
        });
        let snapped = (is_bounded && corners.len() == 3).then(|| {
            let [a, b, c] =
                screen.map(|it| it.map(|it| (it * SUBPIXELS as f64).round_ties_even() as i64));
            if determinant > 0.0 { [a, b, c] } else { [a, c, b] }
        });
        let (is_front, clip_distances) =
            (corners.len() < 3 || determinant < 0.0, &layout.clip_distances[..]);
        let is_in_range = (0..3).all(|at| (0.0..=w[at]).contains(&z[at]));
        Some(Self {
            corners,
            is_front,
            bounds,
            edges,
            determinant,
            z,
            w,
            snapped,
            clip_distances,
            is_in_range,
        })
    }

    /// `point` is in pixels, whose centres lie at halves.
    pub fn weights(&self, [x, y]: [f64; 2]) -> Weights {
        let mut scaled = self.edges.map(|edge| dot(edge, [x, y, 1.0]));
        scaled[self.corners.len()..].fill(0.0);
        let sum = scaled[0] + scaled[1] + scaled[2];
        Weights {
            perspective: scaled.map(|it| it / sum),
            linear: [0, 1, 2].map(|it| scaled[it] * self.w[it] / self.determinant),
            z: dot(scaled, self.z) / self.determinant,
            w: self.determinant / sum,
        }
    }

    /// The word at `offset` of each corner, blended as floats.
    #[inline(always)]
    pub fn blend(&self, weights: Vector, offset: usize) -> f32 {
        let first = float(self.corners[0][offset]);
        // From the first corner, so that a value that all share comes out exactly.
        let mut sum = first;
        for (corner, &weight) in self.corners.iter().zip(&weights).skip(1) {
            if corner[offset] != self.corners[0][offset] {
                sum += weight * (float(corner[offset]) - first);
            }
        }
        sum as f32
    }

    pub fn covers(&self, pixel: [u32; 2]) -> bool {
        let [x, y] = pixel.map(|it| f64::from(it) + 0.5);
        let is_inside = match self.snapped {
            Some(corners) => {
                let [x, y] = pixel.map(|it| i64::from(it) * SUBPIXELS + SUBPIXELS / 2);
                (0..3).all(|at| {
                    let (from, to) = (corners[at], corners[(at + 1) % 3]);
                    let (across, down) = (from[1] - to[1], to[0] - from[0]);
                    is_on_inner_side(across * (x - from[0]) + down * (y - from[1]), across, down)
                })
            }
            None => self.edges.iter().enumerate().all(|(at, edge)| {
                let [across, down, _] = edge.map(|it| it / self.determinant);
                let weight = dot(*edge, [x, y, 1.0]) / self.determinant;
                match self.corners.len() {
                    count if at >= count => (-0.5..0.5).contains(&weight),
                    // A line has its first end, and not its last.
                    2 => weight > 0.0 || at == 1 && weight == 0.0,
                    _ => is_on_inner_side(weight, across, down),
                }
            }),
        };
        is_inside
            && (self.is_in_range && self.clip_distances.is_empty()
                || self.is_unclipped(self.weights([x, y])))
    }

    fn is_unclipped(&self, weights: Weights) -> bool {
        (self.is_in_range || (0.0..=1.0).contains(&(weights.z as f32)))
            && self.clip_distances.iter().all(|&it| self.blend(weights.perspective, it) >= 0.0)
    }
}

/// By an edge's value at a pixel, and its change along x and y. Top and left edges own their pixels.
fn is_on_inner_side<T: PartialOrd + Default>(value: T, across: T, down: T) -> bool {
    let zero = T::default();
    value > zero || value == zero && (across > zero || across == zero && down > zero)
}
