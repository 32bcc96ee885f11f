//! The languages that a translation can be written in.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::profile::UnknownName;

/// A language that a translation can be written in.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Target {
    /// The WebGPU Shading Language.
    #[default]
    Wgsl,
    /// SPIR-V for Vulkan.
    Spirv,
    /// The Metal Shading Language.
    Msl,
    /// HLSL for DXC and, where Shader Model 5.1 suffices, FXC.
    Hlsl,
    /// GLSL for desktop OpenGL.
    Glsl,
}

impl Target {
    /// Every target.
    pub const ALL: &'static [Self] = &[Self::Wgsl, Self::Spirv, Self::Msl, Self::Hlsl, Self::Glsl];

    /// Its name on the command line, such as `spirv`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Wgsl => "wgsl",
            Self::Spirv => "spirv",
            Self::Msl => "msl",
            Self::Hlsl => "hlsl",
            Self::Glsl => "glsl",
        }
    }

    /// Its name in prose, such as `SPIR-V`.
    pub fn title(self) -> &'static str {
        match self {
            Self::Wgsl => "WGSL",
            Self::Spirv => "SPIR-V",
            Self::Msl => "MSL",
            Self::Hlsl => "HLSL",
            Self::Glsl => "GLSL",
        }
    }

    /// The extension of its files, without the dot. SPIR-V's is that of the binary.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Spirv => "spv",
            Self::Msl => "metal",
            Self::Wgsl | Self::Hlsl | Self::Glsl => self.name(),
        }
    }
}

impl FromStr for Target {
    type Err = UnknownName;

    fn from_str(name: &str) -> Result<Self, UnknownName> {
        UnknownName::look_up("target", name, Self::ALL, |target| target.name())
    }
}
