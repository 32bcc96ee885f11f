//! What a ray meets in a scene, by Direct3D's rules. It tries every primitive.

use std::array::from_fn;

use crate::run::{Geometry, Instance, Primitive, SceneId, Scenes, Transform};

type Vector = [f64; 3];

#[derive(Clone, Copy, Debug)]
pub struct Ray {
    pub origin: [f32; 3],
    pub direction: [f32; 3],
    pub t_min: f32,
    pub t_max: f32,
    pub flags: u32,
    pub mask: u32,
}

/// Direct3D's `RAY_FLAG`.
impl Ray {
    const FORCE_OPAQUE: u32 = 0x1;
    const FORCE_NON_OPAQUE: u32 = 0x2;
    pub const END_AT_FIRST_HIT: u32 = 0x4;
    pub const SKIP_CLOSEST_HIT: u32 = 0x8;
    const CULL_BACK: u32 = 0x10;
    const CULL_FRONT: u32 = 0x20;
    const CULL_OPAQUE: u32 = 0x40;
    const CULL_NON_OPAQUE: u32 = 0x80;
    const SKIP_TRIANGLES: u32 = 0x100;
    const SKIP_BOXES: u32 = 0x200;

    pub fn has(&self, flag: u32) -> bool {
        self.flags & flag != 0
    }
}

/// A triangle that the ray hits, or a box that it passes through.
#[derive(Clone, Debug)]
pub struct Candidate<'a> {
    pub instance: &'a Instance,
    pub instance_index: u32,
    pub geometry_index: u32,
    pub primitive_index: u32,
    pub is_opaque: bool,
    /// `None` for a box.
    pub triangle: Option<TriangleHit>,
    pub world_to_object: Transform,
    pub object_origin: [f32; 3],
    pub object_direction: [f32; 3],
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TriangleHit {
    pub t: f32,
    /// The weights of the second and the third corner.
    pub barycentrics: [f32; 2],
    pub is_front: bool,
}

/// A ray in an instance's space.
struct Line {
    origin: Vector,
    direction: Vector,
}

impl Scenes {
    /// The nearest first. What the ray's mask and flags cull is left out.
    pub fn candidates(&self, scene: SceneId, ray: &Ray) -> Vec<Candidate<'_>> {
        let mut found = Vec::new();
        for (instance_index, instance) in (0..).zip(&self.tops[scene.0]) {
            let bottom = &self.bottoms[instance.bottom];
            let (skip, corners) = match bottom.primitive {
                Primitive::Triangle => (Ray::SKIP_TRIANGLES, 3),
                Primitive::Box => (Ray::SKIP_BOXES, 2),
            };
            let is_seen = u32::from(instance.mask) & ray.mask != 0 && !ray.has(skip);
            let Some(inverse) = inverse(&instance.transform).filter(|_| is_seen) else { continue };
            let line = Line {
                origin: apply(&inverse, ray.origin, 1.0),
                direction: apply(&inverse, ray.direction, 0.0),
            };
            for (geometry_index, geometry) in (0..).zip(&bottom.geometries) {
                let is_opaque = ray.has(Ray::FORCE_OPAQUE)
                    || !ray.has(Ray::FORCE_NON_OPAQUE)
                        && instance.is_opaque.unwrap_or(geometry.is_opaque);
                if ray.has(if is_opaque { Ray::CULL_OPAQUE } else { Ray::CULL_NON_OPAQUE }) {
                    continue;
                }
                let primitives =
                    geometry.points.0.chunks_exact(corners * Geometry::POINT_BYTES as usize);
                for (primitive_index, bytes) in (0..).zip(primitives) {
                    let met = match bottom.primitive {
                        Primitive::Triangle => {
                            line.hit(points(bytes), instance, ray).map(|hit| (hit.t, Some(hit)))
                        }
                        Primitive::Box => line.enter(points(bytes), ray).map(|t| (t, None)),
                    };
                    let Some((t, triangle)) = met else { continue };
                    let candidate = Candidate {
                        instance,
                        instance_index,
                        geometry_index,
                        primitive_index,
                        is_opaque,
                        triangle,
                        world_to_object: inverse.map(|it| it as f32),
                        object_origin: line.origin.map(|it| it as f32),
                        object_direction: line.direction.map(|it| it as f32),
                    };
                    found.push((t, candidate));
                }
            }
        }
        found.sort_by(|a, b| a.0.total_cmp(&b.0));
        found.into_iter().map(|(_, candidate)| candidate).collect()
    }
}

impl Line {
    /// After Möller and Trumbore. Neither end of the ray counts.
    fn hit(&self, [a, b, c]: [Vector; 3], instance: &Instance, ray: &Ray) -> Option<TriangleHit> {
        let [to_b, to_c, to_origin] = [b, c, self.origin].map(|it| from_fn(|i| it[i] - a[i]));
        let (p, q) = (cross(self.direction, to_c), cross(to_origin, to_b));
        let determinant = dot(to_b, p);
        let [u, v, t] = [dot(to_origin, p), dot(self.direction, q), dot(to_c, q)]
            .map(|it| it / determinant + 0.0);
        let is_front = (determinant > 0.0) != instance.is_front_counterclockwise;
        let is_culled = !instance.disables_culling
            && ray.has(if is_front { Ray::CULL_FRONT } else { Ray::CULL_BACK });
        let hit = TriangleHit { t: t as f32, barycentrics: [u as f32, v as f32], is_front };
        let is_inside = u >= 0.0 && v >= 0.0 && u + v <= 1.0;
        (is_inside && ray.t_min < hit.t && hit.t < ray.t_max && !is_culled).then_some(hit)
    }

    /// Where the ray enters a box. A NaN makes a box inactive.
    fn enter(&self, [low, high]: [Vector; 2], ray: &Ray) -> Option<f32> {
        let (mut near, mut far) = (f64::from(ray.t_min), f64::from(ray.t_max));
        for axis in 0..3 {
            let (origin, direction) = (self.origin[axis], self.direction[axis]);
            let is_between = (low[axis]..=high[axis]).contains(&origin);
            if low[axis].is_nan() || direction == 0.0 && !is_between {
                return None;
            } else if direction != 0.0 {
                let [a, b] = [low[axis], high[axis]].map(|side| (side - origin) / direction);
                (near, far) = (near.max(a.min(b)), far.min(a.max(b)));
            }
        }
        (near <= far).then_some(near as f32)
    }
}

fn points<const N: usize>(bytes: &[u8]) -> [Vector; N] {
    let words = bytes.as_chunks().0;
    from_fn(|point| from_fn(|axis| f32::from_le_bytes(words[3 * point + axis]).into()))
}

fn dot(a: Vector, b: Vector) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

fn cross(a: Vector, b: Vector) -> Vector {
    from_fn(|i| a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3])
}

fn apply(matrix: &[f64; 12], vector: [f32; 3], w: f64) -> Vector {
    from_fn(|row| {
        dot(from_fn(|i| matrix[4 * row + i]), vector.map(f64::from)) + w * matrix[4 * row + 3]
    })
}

/// `None` for a transform that flattens its instance.
fn inverse(transform: &Transform) -> Option<[f64; 12]> {
    let [x, y, z, shift]: [Vector; 4] = from_fn(|i| from_fn(|row| transform[4 * row + i].into()));
    let determinant = dot(x, cross(y, z));
    let rows = [cross(y, z), cross(z, x), cross(x, y)].map(|row| row.map(|it| it / determinant));
    // Adding zero turns -0 into 0.
    let entry =
        |at: usize| rows[at / 4].get(at % 4).copied().unwrap_or(-dot(rows[at / 4], shift)) + 0.0;
    (determinant != 0.0).then(|| from_fn(entry))
}
