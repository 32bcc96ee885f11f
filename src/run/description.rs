//! A pipeline description as it is written, with its names resolved.

use std::ops::Range;

use super::compare::Check;
use super::{Buffer, BufferId, DataFormat, Reference, Sampler, Scenes, ShaderTable};
use crate::dxil::{Register, ResourceClass, ResourceKind, Stage};
use crate::interface::{Records, Visibility};

/// A line of the description, from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Line(pub usize);

impl Line {
    pub fn error(self, message: impl Into<String>) -> InputError {
        InputError { line: self.0, message: message.into() }
    }
}

/// A description that is malformed, or that does not fit its shaders.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {message}")]
pub struct InputError {
    pub line: usize,
    pub message: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Description {
    pub shaders: Vec<NamedShader>,
    pub buffers: Vec<Buffer>,
    pub files: Vec<Reference>,
    pub samplers: Vec<Sampler>,
    pub scenes: Scenes,
    pub sets: Vec<Vec<Resource>>,
    /// Where a missing resource would have to be added.
    pub sets_line: Line,
    pub root_parameters: Vec<(Line, RootParameter)>,
    /// Whether each `DirectXBinding` holds even where a root signature has tables or static samplers.
    pub binds_by_register: bool,
    /// Each stage's block, which is among the buffers.
    pub push_constants: Vec<(Stage, BufferId)>,
    pub work: Work,
    pub checks: Vec<Check>,
}

impl Description {
    pub fn fills_a_heap(&self) -> bool {
        self.sets.iter().flatten().any(|it| matches!(it.place, Place::Heap(_)))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct NamedShader {
    pub stage: Stage,
    pub entry: String,
    pub line: Line,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Resource {
    pub line: Line,
    pub class: ResourceClass,
    pub target: Target,
    pub place: Place,
    pub visibility: Visibility,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    Buffer {
        buffer: BufferId,
        kind: ResourceKind,
        has_counter: bool,
        mapped_tiles: Option<u32>,
    },
    /// A place in the description's samplers.
    Sampler(usize),
    /// Places among the top-level acceleration structures.
    Scene(Range<usize>),
}

/// The `Kind` of a buffer or texture.
pub fn kind_name(kind: ResourceKind, is_writable: bool) -> String {
    let name = if kind == ResourceKind::CBuffer { "ConstantBuffer" } else { kind.name() };
    format!("{}{name}", if is_writable { "RW" } else { "" })
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Register(Register),
    Heap(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RootParameter {
    Constants(BufferId),
    /// The next descriptor set.
    Table,
    Descriptor {
        buffer: BufferId,
        class: ResourceClass,
        kind: ResourceKind,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub enum Work {
    /// Thread groups of a compute shader.
    Dispatch([u32; 3]),
    /// Invocations of a ray-generation shader.
    Rays {
        size: [u32; 3],
        table: ShaderTable,
    },
    Draw(Draw),
    /// A lone harnessed shader, named at this line. Its buffers make it a dispatch.
    Records(Line),
    DrawMeshes(MeshDraw),
}

#[derive(Clone, Debug, PartialEq)]
pub struct MeshDraw {
    /// Of the amplification shader, or without one of the mesh shader.
    pub groups: [u32; 3],
    /// What every mesh group is given, where there is no amplification shader.
    pub payload: Option<BufferId>,
    pub target: Option<BufferId>,
    pub captures: Vec<(Capture, BufferId)>,
}

impl MeshDraw {
    pub fn capture(&self, wanted: Capture) -> Option<BufferId> {
        self.captures.iter().find(|(capture, _)| *capture == wanted).map(|&(_, id)| id)
    }

    pub fn attachments(&self) -> impl Iterator<Item = (Capture, BufferId)> {
        attachments(self.target, &self.captures)
    }

    /// Whether it has what only the interpreter can give a stage, or keep of it.
    pub fn needs_interpreter(&self) -> bool {
        self.payload.is_some() || self.captures.iter().any(|it| !it.0.is_attachment())
    }
}

fn attachments(
    target: Option<BufferId>,
    captures: &[(Capture, BufferId)],
) -> impl Iterator<Item = (Capture, BufferId)> {
    let first = target.map(|id| (Capture::Target(0), id));
    first.into_iter().chain(captures.iter().copied().filter(|it| it.0.is_attachment()))
}

#[derive(Clone, Debug, PartialEq)]
pub struct Draw {
    pub line: Line,
    pub topology: Topology,
    pub vertex_count: u32,
    pub vertices: Option<BufferId>,
    /// The bytes from one vertex to the next.
    pub stride: u32,
    pub attributes: Vec<Attribute>,
    /// It has an extent and a view format.
    pub target: Option<BufferId>,
    pub captures: Vec<(Capture, BufferId)>,
}

/// What a draw leaves in a buffer, beside its first render target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Capture {
    /// `SV_Target1` to `SV_Target7`.
    Target(u32),
    /// One float a pixel.
    Depth,
    /// A lone vertex shader's outputs: for each vertex, each element row by row, in 32-bit words.
    /// A mesh shader's start with their group, their index in it, and the thread that wrote them.
    Vertices,
    /// A mesh shader's: the same three words, the indices of its vertices, and its outputs.
    Primitives,
    /// For each amplification group, its id, the groups that it launches, and their payload.
    Launches,
    /// An output of a lone harnessed stage.
    Records(Records),
}

impl Capture {
    pub fn is_attachment(self) -> bool {
        matches!(self, Self::Target(_) | Self::Depth)
    }
}

impl Draw {
    /// It has no vertices and no targets yet.
    pub fn of_nothing(line: Line, topology: Topology) -> Self {
        let (attributes, captures) = (Vec::new(), Vec::new());
        Self {
            line,
            topology,
            vertex_count: 0,
            vertices: None,
            stride: 0,
            attributes,
            target: None,
            captures,
        }
    }

    pub fn capture(&self, wanted: Capture) -> Option<BufferId> {
        self.captures.iter().find(|(capture, _)| *capture == wanted).map(|&(_, id)| id)
    }

    /// The colour targets and the depth buffer, which all have one size.
    pub fn attachments(&self) -> impl Iterator<Item = (Capture, BufferId)> {
        attachments(self.target, &self.captures)
    }

    /// The attribute for a semantic. A name without a number has index 0.
    pub fn attribute(&self, semantic: &str, index: u32) -> Option<&Attribute> {
        let numbered = format!("{semantic}{index}");
        self.attributes.iter().find(|attribute| {
            attribute.name.eq_ignore_ascii_case(&numbered)
                || index == 0 && attribute.name.eq_ignore_ascii_case(semantic)
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topology {
    Points,
    Lines,
    Triangles,
    LinesWithAdjacency,
    TrianglesWithAdjacency,
    Patches { control_points: u32 },
}

impl Topology {
    /// The vertices of one primitive.
    pub fn corners(self) -> u32 {
        match self {
            Self::Points => 1,
            Self::Lines => 2,
            Self::Triangles => 3,
            Self::LinesWithAdjacency => 4,
            Self::TrianglesWithAdjacency => 6,
            Self::Patches { control_points } => control_points.max(1),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Attribute {
    pub name: String,
    pub format: DataFormat,
    pub channels: u32,
    pub offset: u32,
}
