//! How an entry point meets the pipeline: its stage, its inputs and outputs, and its directives.

use super::GlobalId;
use super::uniformity::Rule;
use crate::interface::{Interpolation, PipelineStage, Sampling, Varying};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(test, derive(serde::Serialize, serde::Deserialize))]
pub struct EntryAttributes {
    pub stage: PipelineStage,
    pub workgroup_size: Option<[u32; 3]>,
    /// What a task shader hands to a mesh shader.
    pub payload: Option<GlobalId>,
    pub mesh_output: Option<GlobalId>,
    pub forces_early_depth: bool,
    pub wave_size: Option<u32>,
}

impl EntryAttributes {
    pub fn of(stage: PipelineStage) -> Self {
        Self { stage, ..Self::default() }
    }

    pub fn compute(workgroup_size: [u32; 3]) -> Self {
        Self { workgroup_size: Some(workgroup_size), ..Self::of(PipelineStage::Compute) }
    }
}

/// Where an input of an entry point comes from, or where an output goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(test, derive(serde::Serialize, serde::Deserialize))]
pub enum Port {
    BuiltIn(BuiltInValue),
    /// The position, computed alike in every pipeline that has the same arithmetic for it.
    InvariantPosition,
    /// One of the two sources of a blend into target 0.
    BlendSource(u32),
    Location {
        index: u32,
        interpolation: Interpolation,
        sampling: Sampling,
        is_per_primitive: bool,
    },
}

impl Port {
    /// Vertex attributes and colour targets are not interpolated.
    pub fn of_varying(varying: &Varying, is_interpolated: bool, is_per_primitive: bool) -> Self {
        let (interpolation, sampling) = match is_interpolated {
            true => (varying.interpolation, varying.sampling),
            false => Default::default(),
        };
        Self::Location { index: varying.location, interpolation, sampling, is_per_primitive }
    }
}

macro_rules! built_in_values {
    ($($variant:ident $name:literal;)*) => {
        /// An input or output that the pipeline itself gives a meaning.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[cfg_attr(test, derive(serde::Serialize, serde::Deserialize))]
        pub enum BuiltInValue { $($variant,)* }

        impl BuiltInValue {
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }
        }
    };
}

built_in_values! {
    VertexIndex "vertex_index";
    InstanceIndex "instance_index";
    ViewIndex "view_index";
    Position "position";
    FrontFacing "front_facing";
    PrimitiveIndex "primitive_index";
    SampleIndex "sample_index";
    SampleMask "sample_mask";
    Barycentric "barycentric";
    LinearBarycentric "barycentric_no_perspective";
    GlobalId "global_invocation_id";
    LocalId "local_invocation_id";
    LocalIndex "local_invocation_index";
    WorkgroupId "workgroup_id";
    LaneIndex "subgroup_invocation_id";
    LaneCount "subgroup_size";
    WaveIndex "subgroup_id";
    WaveCount "num_subgroups";
    Depth "frag_depth";
    ClipDistances "clip_distances";
    MeshTaskSize "mesh_task_size";
    Vertices "vertices";
    Primitives "primitives";
    VertexCount "vertex_count";
    PrimitiveCount "primitive_count";
    LineIndices "line_indices";
    TriangleIndices "triangle_indices";
    CullPrimitive "cull_primitive";
}

impl BuiltInValue {
    pub fn is_uniform_in_group(self) -> bool {
        matches!(self, Self::WorkgroupId | Self::LaneCount | Self::WaveCount)
    }
}

/// A line at the top of a module.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(test, derive(serde::Serialize, serde::Deserialize))]
pub enum Directive {
    Enable(Extension),
    /// The module makes calls under this rule where they cannot be proved uniform.
    Waive(Rule),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(test, derive(serde::Serialize, serde::Deserialize))]
pub enum Extension {
    BindingArrays,
    ClipDistances,
    DualSource,
    F16,
    Int16,
    MeshShaders,
    PerVertex,
    PrimitiveIndex,
    RayQueries,
    Subgroups,
    WaveSize,
}
