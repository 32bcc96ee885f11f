//! The fields of a ray-tracing harness's records.

use super::super::records::field;
use crate::dxil::{DxOp, Stage};
use crate::interface::NumberKind::{Float, Uint};
use crate::interface::{Field, ray_values};

/// Of a transform, whose rows follow each other.
pub const COLUMNS: u32 = 4;

/// The members that start every output record.
pub const OUTCOME: u32 = 0;
pub const OUTPUT_PAYLOAD: u32 = 2;

/// The member of the input record that `op` reads.
pub fn member_read_by(op: DxOp, stage: Stage) -> Option<u32> {
    // Early compilers used the graphics op.
    let op = if op == DxOp::PrimitiveID { DxOp::PrimitiveIndex } else { op };
    ray_values(stage).iter().position(|value| value.0 == op).map(|member| member as u32)
}

/// The member of the input record that holds the entry point's argument at `position`.
pub fn argument_member(stage: Stage, position: u32) -> u32 {
    ray_values(stage).len() as u32 + position
}

fn words(fields: &[(&str, u32)]) -> impl Iterator<Item = Field> {
    fields.iter().map(|&(name, count)| field(name, Uint, count))
}

/// `arguments` has the words of the payload, and of the attributes, where the shader takes them.
pub fn input(stage: Stage, arguments: &[u32]) -> Vec<Field> {
    let system = ray_values(stage).iter().map(|&(_, name, kind, count)| match count {
        12 => Field { rows: count / COLUMNS, ..field(name, kind, COLUMNS) },
        _ => field(name, kind, count),
    });
    let own = ["payload", "attributes"].iter().zip(arguments);
    system.chain(own.map(|(name, &count)| field(name, Uint, count))).collect()
}

/// `reported` has the words of the attributes that an intersection shader reports.
pub fn output(payload: Option<u32>, reported: Option<u32>) -> Vec<Field> {
    let mut fields: Vec<_> = words(&[("outcome", 1), ("call_count", 1)]).collect();
    fields.extend(payload.map(|count| field("payload", Uint, count)));
    if let Some(count) = reported {
        fields.push(field("accepted_count", Uint, 1));
        fields.extend(reported_hit(count));
    }
    fields
}

pub fn reported_hit(attributes: u32) -> Vec<Field> {
    vec![field("t", Float, 1), field("hit_kind", Uint, 1), field("attributes", Uint, attributes)]
}

pub fn hit_answer() -> Vec<Field> {
    vec![field("outcome", Uint, 1)]
}

pub fn call(payload: u32) -> Vec<Field> {
    let numbers = [
        "kind",
        "scene_space",
        "scene_register",
        "flags",
        "mask",
        "hit_group_offset",
        "geometry_stride",
        "shader_index",
    ];
    let ray = [("origin", 3), ("t_min", 1), ("direction", 3), ("t_max", 1)];
    let numbers = numbers.map(|name| field(name, Uint, 1)).into_iter();
    let ray = ray.map(|(name, count)| field(name, Float, count));
    numbers.chain(ray).chain([field("payload", Uint, payload)]).collect()
}

pub fn call_answer(payload: u32) -> Vec<Field> {
    words(&[("outcome", 1), ("has_payload", 1), ("payload", payload)]).collect()
}
