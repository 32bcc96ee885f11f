//! Vertices: a torus for a vertex shader, and one triangle over the target for a lone pixel shader.

use std::f64::consts::TAU;

use super::names::words;
use super::random::{Random, rounded};
use super::stages::TESSELLATION_FACTOR;
use super::values::Values;
use crate::dxil::{SignatureElement, Stage, SystemValue};
use crate::run::scene::{Bottom, Geometry, Instance, Primitive};
use crate::run::survey::{Cells, Number, Role, Survey};
use crate::run::{Bytes, DataFormat, Field, Notation, Scenes, signature_fields};

const SEGMENTS: [u32; 2] = [16, 8];
pub const CELLS: u32 = SEGMENTS[0] * SEGMENTS[1];

/// What a surface offers to the attributes at one vertex.
struct Point {
    position: [f64; 3],
    normal: [f64; 3],
    tangent: [f64; 3],
    uv: [f64; 2],
    /// Equal for the vertices that must agree on what is random.
    identity: u32,
}

pub struct Vertices {
    pub fields: Vec<Field>,
    pub stride: u32,
    pub count: u32,
    pub bytes: Vec<u8>,
}

pub fn vertices(survey: &Survey, values: Values, random: Random) -> Vertices {
    let is_given = |element: &&SignatureElement| {
        use SystemValue::{ClipDistance, CullDistance};
        matches!(element.system_value, None | Some(ClipDistance | CullDistance))
    };
    let elements: Vec<_> = survey.signatures.input.iter().filter(is_given).collect();
    let is_pixel = survey.stage == Stage::Pixel;
    let points = if is_pixel { cover() } else { torus() };
    let mut made = fill(elements, &survey.inputs, (&points, is_pixel), values, random);
    // Without attributes, a shader makes a triangle of its own unless it fetches vertices itself.
    let fetches =
        survey.resources.iter().any(|it| it.shape.stride.is_some() || it.record_size().is_none());
    if made.stride == 0 {
        made.count = if fetches && !survey.lists_vertices { values.side / 3 * 3 } else { 3 };
    }
    made
}

/// A record for each of the `corners` in each cell of the torus.
pub fn on_torus(
    elements: Vec<&SignatureElement>,
    usage: &[Cells],
    corners: &[[f64; 2]],
    values: Values,
    random: Random,
) -> Vertices {
    fill(elements, usage, (&torus_of(corners), false), values, random)
}

/// `usage` says what the code does with each element.
fn fill(
    elements: Vec<&SignatureElement>,
    usage: &[Cells],
    (points, adds_position): (&[Point], bool),
    values: Values,
    random: Random,
) -> Vertices {
    let mut fields = signature_fields(elements.iter().copied());
    let rows = elements.iter().flat_map(|it| (0..it.rows).map(|row| Some((it.id as usize, row))));
    let mut rows: Vec<_> = rows.collect();
    let end = |fields: &[Field]| fields.last().map_or(0, |it| it.offset_of(0, it.columns));
    if adds_position {
        fields.push(Field::vector("SV_Position".into(), DataFormat::FLOAT, end(&fields), 4));
        rows.push(None);
    }
    let stride = end(&fields);
    let mut bytes = vec![0; points.len() * stride as usize];
    for (field, row) in fields.iter().zip(rows) {
        let (words, random) = (words(&field.name.to_lowercase()), random.named(&field.name));
        for (point, vertex) in points.iter().zip(bytes.chunks_mut(stride as usize)) {
            for column in 0..field.columns {
                let seen = row.and_then(|(id, row)| usage.get(id)?.at(16 * row + 4 * column));
                let number =
                    Number { format: field.format, role: seen.map_or(Role::Plain, |it| it.role) };
                let random = random.at(column);
                let bits = match field.format.notation {
                    Notation::Float => {
                        field.format.bits_of(rounded(point.value(&words, field, column, random)))
                    }
                    _ => values.number(number, random.at(point.identity)),
                };
                field.format.write(vertex, field.offset_of(0, column) as usize, bits);
            }
        }
    }
    Vertices { fields, stride, count: points.len() as u32, bytes }
}

impl Point {
    fn value(&self, words: &[String], field: &Field, column: u32, random: Random) -> f64 {
        let has =
            |parts: &str| parts.split(' ').any(|part| words.iter().any(|it| it.contains(part)));
        let ([u, v], [x, y, z], [i, j, k]) = (self.uv, self.normal, self.tangent);
        let ramp = random.between(0.2, 0.4)
            + random.at(1u32).between(0.0, 0.3) * u
            + random.at(2u32).between(0.0, 0.3) * v;
        let vector = match () {
            () if has("tessfactor") => return TESSELLATION_FACTOR.into(),
            () if has("bitangent binormal") => [y * k - z * j, z * i - x * k, x * j - y * i, 1.0],
            () if has("tangent") => [i, j, k, 1.0],
            () if has("normal") => [x, y, z, 0.0],
            () if has("pos world") => [self.position[0], self.position[1], self.position[2], 1.0],
            () if has("weight") => {
                let columns = f64::from(field.columns);
                return 2.0 * (columns - f64::from(column)) / (columns * (columns + 1.0));
            }
            () if has("colo") => [u, v, 1.0 - 0.5 * (u + v), 1.0],
            () if has("tex uv") || field.columns == 2 => [u, v, ramp, 1.0],
            () => return ramp,
        };
        vector.get(column as usize).copied().unwrap_or(ramp)
    }
}

/// One opaque torus.
pub fn scene() -> Scenes {
    let corners = torus().into_iter().flat_map(|point| point.position);
    let points = Bytes(corners.flat_map(|it| (rounded(it) as f32).to_le_bytes()).collect());
    let instance = Instance {
        bottom: 0,
        transform: [1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0],
        id: 0,
        mask: u8::MAX,
        hit_group_offset: 0,
        is_opaque: None,
        disables_culling: false,
        is_front_counterclockwise: false,
    };
    let geometries = vec![Geometry { points, is_opaque: true }];
    Scenes {
        bottoms: vec![Bottom { primitive: Primitive::Triangle, geometries }],
        tops: vec![vec![instance]],
    }
}

/// Counter-clockwise, with texture coordinates from 0 to 1 across the target.
fn cover() -> Vec<Point> {
    let corner = |uv @ [u, v]: [f64; 2]| {
        let [x, y] = [2.0 * u - 1.0, 1.0 - 2.0 * v];
        Point {
            position: [x, y, 0.5],
            normal: [0.4 * x, 0.4 * y, -0.9],
            tangent: [0.9, 0.0, 0.4 * x],
            uv,
            identity: 0,
        }
    };
    [[0.0, 0.0], [0.0, 2.0], [2.0, 0.0]].map(corner).into()
}

fn torus() -> Vec<Point> {
    torus_of(&[[0, 0], [0, 1], [1, 0], [1, 0], [0, 1], [1, 1]].map(|it| it.map(f64::from)))
}

/// It lies inside the clip volume, so that matrices near identity keep it in view.
fn torus_of(corners: &[[f64; 2]]) -> Vec<Point> {
    const RADII: [f64; 2] = [0.55, 0.2];
    const TILT: f64 = 0.35;
    let [around, across] = SEGMENTS;
    let point = |ring: f64, step: f64| {
        let uv = [ring / f64::from(around), step / f64::from(across)];
        let [(sin_u, cos_u), (sin_v, cos_v)] = uv.map(|it| (TAU * it).sin_cos());
        let tilted = |[x, y, z]: [f64; 3]| {
            [x, y * TILT.cos() - z * TILT.sin(), y * TILT.sin() + z * TILT.cos()]
        };
        let reach = RADII[0] + RADII[1] * cos_v;
        let [x, y, z] = tilted([reach * cos_u, reach * sin_u, RADII[1] * sin_v]);
        Point {
            position: [x, y, z + 0.5],
            normal: tilted([cos_v * cos_u, cos_v * sin_u, sin_v]),
            tangent: tilted([-sin_u, cos_u, 0.0]),
            uv,
            identity: ring.rem_euclid(around.into()) as u32,
        }
    };
    let quads = (0..around).flat_map(|ring| (0..across).map(move |step| (ring, step)));
    let cell = |(ring, step): (u32, u32)| {
        corners.iter().map(move |[a, b]| point(f64::from(ring) + a, f64::from(step) + b))
    };
    quads.flat_map(cell).collect()
}
