//! The choices that a translation depends on.

use std::collections::BTreeMap;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::sampler::Sampler;
use super::{Feature, Features, Format, Limits};
use crate::dxil::Register;
use crate::finding::Allowed;

/// A name that is not in its list.
#[derive(Clone, Debug, thiserror::Error)]
#[error("unknown {kind} `{name}`; expected one of: {known}")]
pub struct UnknownName {
    kind: &'static str,
    name: String,
    known: String,
}

impl UnknownName {
    pub(crate) fn look_up<T: Copy>(
        kind: &'static str,
        name: &str,
        all: &[T],
        name_of: impl Fn(T) -> &'static str,
    ) -> Result<T, Self> {
        all.iter().copied().find(|&item| name_of(item).eq_ignore_ascii_case(name)).ok_or_else(
            || {
                let known = all.iter().map(|&item| name_of(item)).collect::<Vec<_>>().join(", ");
                Self { kind, name: name.escape_debug().to_string(), known }
            },
        )
    }
}

/// Where the WGSL is meant to run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Profile {
    /// wgpu, with every extension that the translator can use.
    #[default]
    Native,
    /// Core WebGPU, and the optional features that are named.
    Browser,
    /// wgpu, with only the features that are named: those of one adapter.
    Adapter,
}

impl Profile {
    pub const ALL: &'static [Self] = &[Self::Native, Self::Browser, Self::Adapter];

    pub fn name(self) -> &'static str {
        match self {
            Self::Native => "native",
            Self::Browser => "browser",
            Self::Adapter => "adapter",
        }
    }
}

impl FromStr for Profile {
    type Err = UnknownName;

    fn from_str(name: &str) -> Result<Self, UnknownName> {
        UnknownName::look_up("profile", name, Self::ALL, Self::name)
    }
}

/// Whose reading of WGSL the text must satisfy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Naga,
    Standard,
}

/// Start from `Options::default()` and set the fields that matter.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Options {
    pub profile: Profile,
    /// Features on top of the profile's own.
    pub features: Features,
    /// Whether number types that the profile lacks are emulated, or refused.
    pub emulation: bool,
    /// The approximations that are accepted with a warning, instead of refused.
    pub allow: Allowed,
    /// Skips the passes that only serve readability.
    pub plain: bool,
    /// Whether naga checks the text.
    pub validate: bool,
    /// Sizes in bytes of constant buffers that are bound larger than declared.
    pub bound: BTreeMap<Register, u32>,
    /// Formats of typed buffers and storage textures.
    pub formats: BTreeMap<Register, Format>,
    /// As `formats`, by a resource's name or by a type that a heap is read as, such as `Buffer<uint>`.
    pub formats_by_name: BTreeMap<String, Format>,
    /// The bytes of a constant buffer or the elements of an array, by name, register or heap type.
    pub bounds_by_name: BTreeMap<String, u32>,
    /// How many slots an array of textures or samplers gets if each thread chooses from it.
    pub slots: BTreeMap<String, u32>,
    /// The group and binding of a resource, by name or register.
    pub bindings: BTreeMap<String, [u32; 2]>,
    /// A length that no index into a descriptor heap or an unbounded array reaches.
    pub array_length: Option<u32>,
    /// Under [`Profile::Browser`], a shader that passes them is refused.
    pub limits: Limits,
    /// Every draw starts at vertex 0 and instance 0, so the ids need no binding.
    pub zero_draw_start: bool,
    /// A pixel shader's two targets are the two sources of a blend.
    pub dual_source: bool,
    /// Leaves out the guards for NaN, and computes halves as floats.
    pub relaxed: bool,
    /// The state that a run binds. It takes the place of the root signature's.
    #[serde(skip)]
    pub(crate) samplers: Option<BTreeMap<Register, Sampler>>,
    /// Gives a vertex shader a compute harness, so that a run can feed a geometry shader.
    #[serde(skip)]
    pub(crate) harness_vertices: bool,
    /// The stages of a pipeline are translated together, so their varyings need not be packed.
    #[serde(skip)]
    pub(crate) is_linked: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            profile: Profile::Native,
            features: Features::default(),
            emulation: true,
            allow: Allowed::default(),
            plain: false,
            validate: true,
            bound: BTreeMap::new(),
            formats: BTreeMap::new(),
            formats_by_name: BTreeMap::new(),
            bounds_by_name: BTreeMap::new(),
            slots: BTreeMap::new(),
            bindings: BTreeMap::new(),
            array_length: None,
            limits: Limits::default(),
            zero_draw_start: false,
            dual_source: false,
            relaxed: false,
            samplers: None,
            harness_vertices: false,
            is_linked: false,
        }
    }
}

impl Options {
    pub(crate) fn dialect(&self) -> Dialect {
        match self.profile {
            Profile::Browser => Dialect::Standard,
            Profile::Native | Profile::Adapter => Dialect::Naga,
        }
    }

    pub(crate) fn allows(&self, feature: Feature) -> bool {
        match self.profile {
            Profile::Native => true,
            Profile::Browser => feature.is_in_webgpu() && self.features.contains(feature),
            Profile::Adapter => self.features.contains(feature),
        }
    }

    pub(crate) fn allowed_features(&self) -> Features {
        Features::all().iter().filter(|&feature| self.allows(feature)).collect()
    }
}
