//! Reading and writing files, for the command line and the window alike.

mod batch;
mod data;
mod description;
mod dxc;
mod open;
mod outputs;
pub mod paths;
mod process;
mod project;
mod protected;
mod write;

pub use batch::{Batch, Blockers, Cause, Event, Facts, PassedOver, Progress, Query, Verdict};
#[cfg(feature = "gui")]
pub use batch::{Blocker, Row, survey};
pub use data::read_data;
pub use description::{beside, read_description, store_large_buffers};
pub use dxc::{Compilation, Dxc, DxcDiagnostic, DxcError, DxcInput, dxc_arguments_in};
#[cfg(any(fuzzing, test))]
pub use open::containers_in;
pub use open::{
    Choices, CompileError, Form, Model, OpenError, Opened, Origin, Pick, locate, open, open_each,
};
pub use outputs::{Baseline, Coverage, Ledger};
pub use process::windowless_command;
pub use project::{
    FeatureChoice, Layer, Link, LinkedStage, MAX_LENGTH, NamedLimits, ProjectChoice, ProjectError,
    Projects, ResourceKey, RootSignatureFile,
};
pub use protected::open_input;
use write::holds;
pub use write::{write_atomically, write_back, write_if_changed};
#[cfg(feature = "gui")]
pub use {
    dxc::take_option,
    open::{dxc_arguments_for, include_folders, includes},
    write::write_unless_changed,
};
