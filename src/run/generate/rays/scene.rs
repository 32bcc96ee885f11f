//! A few objects on a floor, inside the clip volume, to be seen along z.

use std::f64::consts::{PI, TAU};

use crate::run::generate::random::rounded;
use crate::run::{Bottom, Bytes, Geometry, HitGroup, Instance, Primitive, Scenes};

/// The middle of the largest object, and its radius.
pub const CENTRE: [f32; 3] = [0.0, 0.0, 0.5];
pub const RADIUS: f32 = 0.5;
/// Those of the smaller objects.
const PLACES: [[f32; 3]; 7] = [
    [-0.75, -0.28125, 0.25],
    [0.75, -0.28125, 0.25],
    [-0.6875, 0.625, 0.5],
    [0.6875, 0.625, 0.5],
    [-0.8125, 0.1875, 0.75],
    [0.8125, 0.1875, 0.75],
    [0.0, 0.78125, 0.5],
];
const SMALL_RADIUS: f32 = 0.21875;
pub const MESH_NAMES: [&str; 3] = ["SceneBall", "SceneBox", "SceneFloor"];

/// One object of each material, the `first` in the middle. Each is from -1 to 1 in its own space.
pub fn scene(materials: &[Vec<HitGroup>], first: usize) -> Scenes {
    let is_box = |at: usize| materials[at].iter().any(|it| it.intersection.is_some());
    let is_empty = |at: usize| materials[at].iter().all(|it| *it == HitGroup::default());
    let mut others: Vec<_> =
        (0..materials.len()).filter(|&at| at != first && !is_empty(at)).collect();
    others.resize(others.len().max(2), first);
    let small = others.into_iter().zip(PLACES).map(|(at, place)| (at, place, SMALL_RADIUS));
    let objects = [(first, CENTRE, RADIUS)].into_iter().chain(small);
    let objects = objects.map(|(at, place, size)| (usize::from(is_box(at)), at, place, size));
    let floor = (2, if is_box(first) { 0 } else { first }, [0.0, -RADIUS, 0.5], 1.5);
    let floor = Some(floor).filter(|it| !is_box(first) || !is_empty(it.1));
    let instance = |((bottom, material, [x, y, z], size), id): ((_, usize, [f32; 3], f32), u32)| {
        let groups = &materials[material];
        Instance {
            bottom,
            transform: [size, 0.0, 0.0, x, 0.0, size, 0.0, y, 0.0, 0.0, size, z],
            id,
            mask: u8::MAX,
            hit_group_offset: (material * groups.len()) as u32,
            is_opaque: groups.iter().any(|it| it.any_hit.is_some()).then_some(false),
            disables_culling: false,
            is_front_counterclockwise: false,
        }
    };
    let corners = [[-1, -1], [-1, 1], [1, -1], [1, -1], [-1, 1], [1, 1]];
    let bottoms = vec![
        bottom(Primitive::Triangle, ball()),
        bottom(Primitive::Box, vec![[-1.0; 3], [1.0; 3]]),
        bottom(Primitive::Triangle, corners.map(|[x, z]| [x.into(), 0.0, z.into()]).into()),
    ];
    Scenes { bottoms, tops: vec![objects.chain(floor).zip(0..).map(instance).collect()] }
}

fn bottom(primitive: Primitive, points: Vec<[f64; 3]>) -> Bottom {
    let bytes = points.into_iter().flatten().flat_map(|it| (rounded(it) as f32).to_le_bytes());
    let geometry = Geometry { points: Bytes(bytes.collect()), is_opaque: true };
    Bottom { primitive, geometries: vec![geometry] }
}

/// Its outside is the front. Neither a corner nor an edge lies on the z axis, where rays are aimed.
fn ball() -> Vec<[f64; 3]> {
    const AROUND: u32 = 12;
    const DOWN: u32 = 7;
    let point = |(step, ring): (u32, u32)| {
        let (sin_u, cos_u) = (TAU * (f64::from(step % AROUND) + 0.3) / f64::from(AROUND)).sin_cos();
        let (sin_v, cos_v) = (PI * f64::from(ring) / f64::from(DOWN)).sin_cos();
        [sin_v * cos_u, cos_v, sin_v * sin_u]
    };
    let mut points = Vec::new();
    for (ring, step) in (0..DOWN).flat_map(|ring| (0..AROUND).map(move |step| (ring, step))) {
        let [a, b, c, d] = [(step, ring), (step + 1, ring), (step, ring + 1), (step + 1, ring + 1)];
        let halves = [(ring > 0, [a, b, c]), (ring + 1 < DOWN, [c, b, d])];
        points.extend(halves.into_iter().filter(|it| it.0).flat_map(|it| it.1.map(point)));
    }
    points
}
