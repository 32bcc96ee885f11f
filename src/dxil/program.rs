//! What a module's metadata says about the shaders in it.

use std::fmt;

use super::{EntryPoint, Resources, ShaderFlags, Stage};
use crate::bitcode::FunctionId;

/// A Shader Model version, such as 6.6.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ShaderModel {
    pub major: u32,
    pub minor: u32,
}

impl fmt::Display for ShaderModel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}

/// A function of a library that is no shader, for other libraries to call.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Export {
    /// The name in the HLSL source.
    pub name: String,
    pub function: FunctionId,
}

/// The shaders of one module, and the resources that they share.
#[derive(Clone, Debug)]
pub struct Program {
    pub shader_model: ShaderModel,
    /// The stage that it was compiled for; `None` for a library.
    pub stage: Option<Stage>,
    /// The compiler's target, such as `ps_6_0` or `lib_6_3`.
    pub target: String,
    pub flags: ShaderFlags,
    /// Exactly one, except in a library.
    pub entry_points: Vec<EntryPoint>,
    pub exports: Vec<Export>,
    pub resources: Resources,
}

impl Program {
    pub fn is_library(&self) -> bool {
        self.stage.is_none()
    }
}

/// Metadata that is missing or makes no sense.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct MetadataError(pub(super) String);
