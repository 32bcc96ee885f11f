//! What users do with shaders: open, check, link, run and compare. Each sequence is written here
//! once, and the commands and the window are views of it.

mod check;
mod compare;
mod diff;
mod gpu;
mod inputs;
mod open;
mod rays;
mod run;
#[cfg(test)]
mod tests;
mod verify;

pub use check::{Checked, PipelineOutcome, PipelineStatus};
pub(crate) use compare::{Cause, Comparison};
pub(crate) use diff::Compared;
pub use gpu::{Gpu, GpuError};
pub(crate) use inputs::{DataFile, Saved};
pub use inputs::{Inputs, InputsError};
pub use open::{FileError, Hlsl};
pub use run::{Results, Run, RunError};
#[cfg(feature = "gui")]
pub(crate) use verify::attributes;
pub use verify::{
    ChangeKind, Coverage, EntryVerification, InterfaceChange, Verdict, Verification, VerifyError,
    VerifyOptions,
};

pub use crate::document::Linked;
pub use crate::files::{Compilation, Dxc, DxcDiagnostic, DxcError, DxcInput, dxc_arguments_in};
pub use crate::run::Mismatch;
