//! What a translated shader expects of its host. One value drives the WGSL, the pipeline layout,
//! execution and the window.

mod binding;
mod describe;
mod harness;
pub(crate) mod layout;
mod lookup;
mod root;
mod sharing;
mod varying;

use serde::{Deserialize, Serialize};

use crate::finding::InstructionId;
use crate::profile::Feature;

pub use crate::dxil::{Partitioning, TessellatorDomain, TessellatorOutput};
pub use binding::{
    Access, Binding, BindingKind, Contents, Dimension, SampleType, Slot, Source,
    TEXTURE_HEADER_BYTES, TextureShape,
};
pub use harness::{
    Field, HEAP_SPACE, Harness, HarnessedStage, MeshOutputs, RayOutcome, RecordBuffer, Records,
    Tessellation, Unit,
};
pub(crate) use harness::{RAY_VALUES, ray_values};
pub use lookup::{Expression, Load, Lookup, Operator, POOL_HEADER_WORDS};
pub(crate) use root::{first_register, ranges_with, static_sampler_at, static_samplers};
pub(crate) use sharing::{Declarations, Visibility};
pub(crate) use varying::location_attributes;
pub use varying::{Interpolation, NumberKind, Sampling, Varying};

/// The WGSL stage of the emitted entry point.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum PipelineStage {
    Vertex,
    Fragment,
    #[default]
    Compute,
    Mesh,
    Task,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Interface {
    pub stage: PipelineStage,
    /// The entry point's name in the WGSL.
    pub entry: String,
    pub workgroup_size: Option<[u32; 3]>,
    pub bindings: Vec<Binding>,
    /// Each texture with a sampler that it is sampled through.
    pub sampled: Vec<(Slot, Slot)>,
    /// Vertex attributes or interpolated inputs; built-ins are left out.
    pub inputs: Vec<Varying>,
    /// Interpolated outputs or colour targets; built-ins are left out.
    pub outputs: Vec<Varying>,
    /// Whether each interpolated input or output holds a whole register, rather than one row.
    pub packs_registers: bool,
    /// For a hull, domain, geometry or ray-tracing shader.
    pub harness: Option<Harness>,
    pub mesh: Option<MeshOutputs>,
    pub writes_depth: bool,
    /// Whether its two outputs are the two sources of a blend into target 0.
    pub has_two_sources: bool,
    /// Whether the shader runs once for each sample, or reads or writes coverage.
    pub uses_samples: bool,
    pub requirements: Vec<Requirement>,
}

impl Interface {
    /// The first of those that stand for a register.
    pub(crate) fn binding_of(&self, register: crate::dxil::Register) -> Option<&Binding> {
        self.bindings.iter().find(|binding| binding.source == Source::Register(register))
    }

    /// The workgroups that its harness needs for this many units of work.
    pub fn harness_groups(&self, units: u32) -> [u32; 3] {
        let threads = units.saturating_mul(self.harness.as_ref().map_or(1, |it| it.threads));
        [threads.div_ceil(self.workgroup_size.map_or(1, |[x, ..]| x)), 1, 1]
    }

    pub fn features(&self) -> impl Iterator<Item = Feature> + '_ {
        self.requirements.iter().filter_map(|requirement| match requirement.need {
            Need::Feature(feature) => Some(feature),
            _ => None,
        })
    }
}

/// Something beyond core WebGPU's defaults, with the first thing that needs it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Requirement {
    pub need: Need,
    /// For example "the double value" or "resource t3".
    pub needed_by: String,
    pub instruction: Option<InstructionId>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Need {
    Feature(Feature),
    /// A limit, under its WebGPU name, that must be raised above its default.
    Limit {
        name: String,
        value: u32,
        default: u32,
    },
    WaveSize {
        min: u32,
        max: u32,
    },
}
