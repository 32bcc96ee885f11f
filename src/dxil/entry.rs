//! Entry points, and what each stage declares about itself.

use super::Signatures;
use super::coded::coded_enum;
use crate::bitcode::FunctionId;

coded_enum! {
    /// The place in a pipeline at which a shader runs.
    #[non_exhaustive]
    Stage {
        1 Vertex "vertex",
        0 Pixel "pixel",
        5 Compute "compute",
        3 Hull "hull",
        4 Domain "domain",
        2 Geometry "geometry",
        13 Mesh "mesh",
        14 Amplification "amplification",
        7 RayGeneration "ray-generation",
        8 Intersection "intersection",
        9 AnyHit "any-hit",
        10 ClosestHit "closest-hit",
        11 Miss "miss",
        12 Callable "callable",
        15 Node "node",
    }
}

impl Stage {
    /// Whether it is one of the six stages of a ray-tracing pipeline.
    pub fn is_ray_tracing(self) -> bool {
        (Self::RayGeneration..=Self::Callable).contains(&self)
    }
}

/// One shader of a program.
#[derive(Clone, Debug, PartialEq)]
pub struct EntryPoint {
    /// The name in the HLSL source.
    pub name: String,
    /// The name as stored, which a library may have mangled.
    pub raw_name: String,
    /// `None` only for a hull shader that passes its control points through unchanged.
    pub function: Option<FunctionId>,
    pub stage: Stage,
    pub signatures: Signatures,
    /// `numthreads`: always there for compute, mesh and amplification shaders.
    pub thread_group: Option<[u32; 3]>,
    pub wave_size: Option<WaveSize>,
    /// Whether depth and stencil are tested before this pixel shader runs.
    pub early_depth_stencil: bool,
    /// Whether helper lanes take part in wave operations, as they always do in quad operations.
    pub waves_include_helper_lanes: bool,
    /// Bytes of the ray payload, callable parameter or mesh payload.
    pub payload_size: Option<u32>,
    /// Bytes of the hit attributes.
    pub attribute_size: Option<u32>,
    pub denormals: DenormalMode,
    /// Always the variant of its stage, for the stages that have one.
    pub state: StageState,
}

/// What 32-bit float arithmetic must do with denormals.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DenormalMode {
    Any,
    Preserve,
    Flush,
}

/// The wave sizes that a shader can run with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WaveSize {
    pub min: u32,
    pub max: u32,
    pub preferred: Option<u32>,
}

/// What only one stage declares.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StageState {
    None,
    Geometry(GeometryState),
    Hull(HullState),
    Domain(DomainState),
    Mesh(MeshState),
    Node(NodeState),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GeometryState {
    pub input: InputPrimitive,
    pub max_vertices: u32,
    /// One bit for each of the four streams.
    pub stream_mask: u32,
    /// `None` for a shader without an output stream.
    pub topology: Option<StreamTopology>,
    pub instances: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HullState {
    pub patch_constant_function: FunctionId,
    pub input_control_points: u32,
    pub output_control_points: u32,
    pub domain: TessellatorDomain,
    pub partitioning: Partitioning,
    pub output_primitive: TessellatorOutput,
    pub max_tessellation_factor: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DomainState {
    pub domain: TessellatorDomain,
    pub input_control_points: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MeshState {
    pub max_vertices: u32,
    pub max_primitives: u32,
    pub topology: MeshTopology,
}

impl MeshTopology {
    /// The vertices of one primitive.
    pub fn corners(self) -> u32 {
        if self == Self::Line { 2 } else { 3 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NodeState {
    pub launch: NodeLaunch,
    pub is_program_entry: bool,
}

/// What a geometry shader is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InputPrimitive {
    Point,
    Line,
    Triangle,
    LineWithAdjacency,
    TriangleWithAdjacency,
    /// A patch of 1 to 32 control points.
    Patch(u32),
}

impl InputPrimitive {
    pub(super) fn from_code(code: u32) -> Option<Self> {
        match code {
            1 => Some(Self::Point),
            2 => Some(Self::Line),
            3 => Some(Self::Triangle),
            6 => Some(Self::LineWithAdjacency),
            7 => Some(Self::TriangleWithAdjacency),
            8..=39 => Some(Self::Patch(code - 7)),
            _ => None,
        }
    }

    pub fn vertex_count(self) -> u32 {
        match self {
            Self::Point => 1,
            Self::Line => 2,
            Self::Triangle => 3,
            Self::LineWithAdjacency => 4,
            Self::TriangleWithAdjacency => 6,
            Self::Patch(count) => count,
        }
    }
}

coded_enum! {
    StreamTopology {
        1 PointList "point-list",
        2 LineList "line-list",
        3 LineStrip "line-strip",
        4 TriangleList "triangle-list",
        5 TriangleStrip "triangle-strip",
    }
}

coded_enum! {
    #[derive(serde::Serialize, serde::Deserialize)]
    TessellatorDomain {
        1 Isoline "isoline",
        2 Triangle "triangle",
        3 Quad "quad",
    }
}

coded_enum! {
    #[derive(serde::Serialize, serde::Deserialize)]
    Partitioning {
        1 Integer "integer",
        2 PowerOfTwo "power-of-two",
        3 FractionalOdd "fractional-odd",
        4 FractionalEven "fractional-even",
    }
}

coded_enum! {
    #[derive(serde::Serialize, serde::Deserialize)]
    TessellatorOutput {
        1 Point "point",
        2 Line "line",
        3 TriangleClockwise "triangle-clockwise",
        4 TriangleCounterclockwise "triangle-counterclockwise",
    }
}

coded_enum! {
    MeshTopology {
        1 Line "line",
        2 Triangle "triangle",
    }
}

coded_enum! {
    NodeLaunch {
        1 Broadcasting "broadcasting",
        2 Coalescing "coalescing",
        3 Thread "thread",
        4 Mesh "mesh",
    }
}
