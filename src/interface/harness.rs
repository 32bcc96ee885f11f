//! The buffers of a compute harness, and what a mesh pipeline must agree on.

use serde::{Deserialize, Serialize};

use super::{NumberKind, Varying};
use crate::dxil::{DxOp, Partitioning, Stage, TessellatorDomain, TessellatorOutput};

/// What a harness keeps in a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Records {
    Primitives,
    DomainLocations,
    DomainPatches,
    InputVertices,
    PatchData,
    OutputVertices,
    Emitted,
    Stream(u32),
    RayInputs,
    RayOutputs,
    RayCalls,
    RayAnswers,
}

impl Records {
    /// Its name in a description and, unless the shader has taken that, in the WGSL.
    pub fn name(self) -> String {
        let name = match self {
            Self::Primitives => "primitives",
            Self::DomainLocations => "domain_locations",
            Self::DomainPatches => "domain_patches",
            Self::InputVertices => "input_vertices",
            Self::PatchData => "patch_data",
            Self::OutputVertices => "output_vertices",
            Self::Emitted => "emitted",
            Self::RayInputs => "ray_inputs",
            Self::RayOutputs => "ray_outputs",
            Self::RayCalls => "ray_calls",
            Self::RayAnswers => "ray_answers",
            Self::Stream(index) => return format!("stream{index}"),
        };
        name.to_owned()
    }
}

/// What the length of a harness's buffer follows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Unit {
    /// A patch, or the input of a geometry shader.
    Primitive,
    DomainPoint,
    /// Of a ray-tracing stage.
    Invocation,
    /// Room for one `TraceRay`, `CallShader` or `ReportHit`.
    Call,
}

impl Unit {
    pub fn name(self) -> &'static str {
        match self {
            Self::Primitive => "primitive",
            Self::DomainPoint => "domain point",
            Self::Invocation => "invocation",
            Self::Call => "call",
        }
    }
}

/// One signature element or system value: its 32-bit components, row by row.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Field {
    pub semantic: String,
    /// That of its first row.
    pub semantic_index: u32,
    pub kind: NumberKind,
    pub rows: u32,
    pub columns: u32,
}

impl Field {
    pub fn words(&self) -> u32 {
        self.rows * self.columns
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RecordBuffer {
    pub records: Records,
    pub is_output: bool,
    /// It holds this many records for each `unit`.
    pub count: u32,
    pub unit: Unit,
    /// A record's, with nothing between them.
    pub fields: Vec<Field>,
}

impl RecordBuffer {
    /// The bytes of one record.
    pub fn stride(&self) -> u32 {
        4 * self.fields.iter().map(Field::words).sum::<u32>()
    }

    /// The semantic, semantic index and components of each row of a record, in order.
    pub fn rows(&self) -> impl Iterator<Item = (&str, u32, u32)> {
        self.fields.iter().flat_map(|field| {
            (0..field.rows).map(|row| {
                (field.semantic.as_str(), field.semantic_index.saturating_add(row), field.columns)
            })
        })
    }

    /// Each field with its offset in bytes.
    pub fn placed_fields(&self) -> impl Iterator<Item = (u32, &Field)> {
        let place = |next: &mut u32, field| {
            Some((*next, field)).inspect(|(_, it): &(_, &Field)| *next += 4 * it.words())
        };
        self.fields.iter().scan(0, place)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum HarnessedStage {
    /// Only in a run: alone, or before a hull or geometry shader.
    Vertex,
    Hull,
    Domain,
    Geometry,
    /// Any of the six.
    RayTracing,
}

/// How an invocation of a ray-tracing stage ended, or how the host answers one of its calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RayOutcome {
    /// The shader returned. For a hit, that accepts it.
    Returned = 0,
    Ignored = 1,
    EndedSearch = 2,
    /// The host has no answer yet, so the invocation stops at the call.
    Waiting = 3,
}

/// Stands for the register space of a scene that is in the descriptor heap.
pub const HEAP_SPACE: u32 = u32::MAX;

/// How a stage that WGSL lacks runs as a compute shader.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Harness {
    pub stage: HarnessedStage,
    /// The first has one record for each unit of work, and its length ends the dispatch.
    pub buffers: Vec<RecordBuffer>,
    /// The threads along x that each unit of work takes.
    pub threads: u32,
    /// The vertices of each primitive that a geometry shader makes; 0 in other stages.
    pub corners: u32,
    /// What a hull shader asks of the tessellator.
    pub tessellation: Option<Tessellation>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tessellation {
    pub domain: TessellatorDomain,
    pub partitioning: Partitioning,
    pub output: TessellatorOutput,
}

impl Harness {
    pub fn buffer(&self, records: Records) -> Option<&RecordBuffer> {
        self.buffers.iter().find(|buffer| buffer.records == records)
    }
}

/// What a mesh shader makes beside its vertices' varyings.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MeshOutputs {
    /// Or else triangles.
    pub makes_lines: bool,
    pub per_primitive: Vec<Varying>,
    pub has_primitive_id: bool,
}

/// The op that reads it, its name, and its numbers.
pub type RayValue = (DxOp, &'static str, NumberKind, u32);

/// The system values that start a ray-tracing harness's input record. A stage has the first few.
pub const RAY_VALUES: [RayValue; 16] = [
    (DxOp::DispatchRaysIndex, "dispatch_index", NumberKind::Uint, 3),
    (DxOp::DispatchRaysDimensions, "dispatch_size", NumberKind::Uint, 3),
    (DxOp::RayFlags, "flags", NumberKind::Uint, 1),
    (DxOp::WorldRayOrigin, "world_origin", NumberKind::Float, 3),
    (DxOp::RayTMin, "t_min", NumberKind::Float, 1),
    (DxOp::WorldRayDirection, "world_direction", NumberKind::Float, 3),
    (DxOp::RayTCurrent, "t_current", NumberKind::Float, 1),
    (DxOp::InstanceIndex, "instance_index", NumberKind::Uint, 1),
    (DxOp::InstanceID, "instance_id", NumberKind::Uint, 1),
    (DxOp::GeometryIndex, "geometry_index", NumberKind::Uint, 1),
    (DxOp::PrimitiveIndex, "primitive_index", NumberKind::Uint, 1),
    (DxOp::ObjectRayOrigin, "object_origin", NumberKind::Float, 3),
    (DxOp::ObjectRayDirection, "object_direction", NumberKind::Float, 3),
    (DxOp::ObjectToWorld, "object_to_world", NumberKind::Float, 12),
    (DxOp::WorldToObject, "world_to_object", NumberKind::Float, 12),
    (DxOp::HitKind, "hit_kind", NumberKind::Uint, 1),
];

pub fn ray_values(stage: Stage) -> &'static [RayValue] {
    let count = match stage {
        Stage::RayGeneration | Stage::Callable => 2,
        Stage::Miss => 7,
        _ => RAY_VALUES.len(),
    };
    &RAY_VALUES[..count]
}
