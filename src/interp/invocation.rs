//! How each stage names one run of its shader.

use std::fmt;

/// One run of a shader's entry point, or of a hull shader's patch-constant function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Invocation {
    /// Of a compute or amplification shader, by `SV_DispatchThreadID`.
    Thread([u32; 3]),
    Vertex(u32),
    Pixel([u32; 2]),
    /// Of a hull shader, by `SV_OutputControlPointID`.
    ControlPoint {
        patch: u32,
        point: u32,
    },
    /// Of a patch-constant function.
    Patch(u32),
    /// Of a domain shader, counted over all patches.
    DomainPoint(u32),
    /// Of a geometry shader.
    Primitive {
        primitive: u32,
        instance: u32,
    },
    /// By `SV_GroupIndex`. Groups are counted in the order of their launch.
    MeshThread {
        group: u32,
        thread: u32,
    },
    /// By `DispatchRaysIndex`, and by how often its shader has started for that index before.
    Ray([u32; 3], u32),
}

impl Invocation {
    /// Where a [`Probe`](super::Probe) keeps its value.
    pub fn position(self) -> [u32; 3] {
        match self {
            Self::Thread(id) | Self::Ray(id, _) => id,
            Self::Vertex(index) | Self::Patch(index) | Self::DomainPoint(index) => [index, 0, 0],
            Self::Pixel([x, y])
            | Self::ControlPoint { patch: x, point: y }
            | Self::Primitive { primitive: x, instance: y }
            | Self::MeshThread { thread: x, group: y } => [x, y, 0],
        }
    }

    /// All the shaders that run for one ray are one thread.
    pub fn thread(self) -> Self {
        if let Self::Ray(index, _) = self { Self::Ray(index, 0) } else { self }
    }

    /// The invocation of the same kind at another position.
    pub fn moved_to(self, position @ [x, y, _]: [u32; 3]) -> Self {
        match self {
            Self::Thread(_) => Self::Thread(position),
            Self::Ray(own, _) if own == position => self,
            Self::Ray(..) => Self::Ray(position, 0),
            Self::Vertex(_) => Self::Vertex(x),
            Self::Patch(_) => Self::Patch(x),
            Self::DomainPoint(_) => Self::DomainPoint(x),
            Self::Pixel(_) => Self::Pixel([x, y]),
            Self::ControlPoint { .. } => Self::ControlPoint { patch: x, point: y },
            Self::Primitive { .. } => Self::Primitive { primitive: x, instance: y },
            Self::MeshThread { .. } => Self::MeshThread { thread: x, group: y },
        }
    }
}

impl fmt::Display for Invocation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Thread([x, y, z]) => write!(f, "thread ({x}, {y}, {z})"),
            Self::Vertex(index) => write!(f, "vertex {index}"),
            Self::Pixel([x, y]) => write!(f, "pixel ({x}, {y})"),
            Self::ControlPoint { patch, point } => {
                write!(f, "control point {point} of patch {patch}")
            }
            Self::Patch(index) => write!(f, "patch {index}"),
            Self::DomainPoint(index) => write!(f, "domain point {index}"),
            Self::Primitive { primitive, instance: 0 } => write!(f, "primitive {primitive}"),
            Self::Primitive { primitive, instance } => {
                write!(f, "instance {instance} of primitive {primitive}")
            }
            Self::MeshThread { group, thread } => write!(f, "thread {thread} of group {group}"),
            Self::Ray([x, y, z], 0) => write!(f, "ray ({x}, {y}, {z})"),
            Self::Ray([x, y, z], run) => write!(f, "run {} of ray ({x}, {y}, {z})", run + 1),
        }
    }
}
