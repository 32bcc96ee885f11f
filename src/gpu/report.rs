//! What became of a piece of GPU work.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::finding::InstructionId;
use crate::pipeline::{Fault, FaultKind};

/// Why there is no adapter to work on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[non_exhaustive]
pub enum GpuError {
    #[error(
        "no graphics adapter was found ({0}); install a driver for Vulkan, Metal or Direct3D 12 \
         (on Debian, mesa-vulkan-drivers has one that needs no GPU)"
    )]
    NoAdapter(String),
    #[error(
        "no graphics adapter was found but OpenGL's, whose results can be wrong without an error; \
         install a driver for Vulkan, Metal or Direct3D 12, or set WGPU_BACKEND=gl to accept that"
    )]
    OnlyOpenGl,
    #[error(
        "Direct3D 12 has no usable dxcompiler.dll, and FXC rejects many correct shaders; put the \
         DirectX Shader Compiler's, 1.8.2502 or later, beside dxlens, or set \
         WGPU_DX12_COMPILER=fxc to accept that"
    )]
    OnlyFxc,
    #[error("the GPU process did not start: {0}")]
    Start(String),
}

impl GpuError {
    pub(crate) fn is_only_opengl(&self) -> bool {
        *self == Self::OnlyOpenGl
    }
}

/// Whether a pipeline came to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Created,
    /// wgpu or the driver rejected it, crashed, or passed the time limit.
    Failed,
    /// The adapter lacks a feature or a limit that the shader needs.
    Unsupported,
}

impl Verdict {
    pub fn name(self) -> &'static str {
        match self {
            Self::Created => "created",
            Self::Failed => "failed",
            Self::Unsupported => "unsupported",
        }
    }
}

/// One reason why GPU work did not succeed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Problem {
    pub message: String,
    /// The bytes of the WGSL text that it is about.
    pub wgsl: Option<Range<usize>>,
    pub instruction: Option<InstructionId>,
}

impl Problem {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), wgsl: None, instruction: None }
    }
}

/// The outcome of creating a pipeline for one shader.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PipelineReport {
    pub verdict: Verdict,
    /// What the shader does not say and was made up, one phrase each.
    pub assumed: Vec<String>,
    /// Empty when the pipeline was created.
    pub problems: Vec<Problem>,
}

/// GPU work that did not succeed.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Failure {
    pub verdict: Verdict,
    pub problems: Vec<Problem>,
}

impl Failure {
    pub fn failed(message: impl Into<String>) -> Self {
        Self { verdict: Verdict::Failed, problems: vec![Problem::new(message)] }
    }

    pub fn unsupported(message: impl Into<String>) -> Self {
        Self { verdict: Verdict::Unsupported, problems: vec![Problem::new(message)] }
    }
}

impl From<Fault> for Failure {
    fn from(Fault { kind, message, .. }: Fault) -> Self {
        if kind == FaultKind::TooLarge { Self::unsupported(message) } else { Self::failed(message) }
    }
}

impl PipelineReport {
    pub(super) fn new(outcome: Result<(), Failure>, assumed: Vec<String>) -> Self {
        match outcome {
            Ok(()) => Self { verdict: Verdict::Created, assumed, problems: Vec::new() },
            Err(Failure { verdict, problems }) => Self { verdict, assumed, problems },
        }
    }
}
