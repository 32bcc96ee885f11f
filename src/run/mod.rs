//! What a run is given, and what it is held to. Nothing here knows which engine runs it.
//!
//! A [`Description`] is the pipeline YAML of LLVM's offload-test-suite, as written. Joined with
//! the shaders it becomes a [`Setup`], which an engine turns into [`Outputs`].

mod agreement;
mod buffer;
mod compare;
mod description;
mod dialect;
mod fields;
mod fit;
mod generate;
mod harness;
mod host;
mod kinds;
mod pictures;
mod read;
mod root;
mod scene;
mod schema;
mod setup;
mod sources;
mod survey;
mod table;
#[cfg(test)]
mod tests;
pub mod texel;
mod write;

pub use crate::profile::sampler::{Address, Border, Comparison, Filter, Sampler};
pub use agreement::{Agreement, Tolerance, Verdict};
pub use buffer::{Buffer, BufferId, Bytes, DataFormat, Extent, Notation};
pub use compare::Mismatch;
pub use description::{Attribute, Capture, Description, Draw, InputError, Topology, Work};
pub use fields::{Field, signature_fields};
pub use generate::Recipe;
pub use host::{Elements, Filling};
pub use scene::{Bottom, Geometry, Instance, Primitive, SceneId, Scenes, Transform};
pub use schema::{Purpose, Schema};
pub use setup::{BufferView, Outputs, Setup, View, ViewId};
pub use survey::Survey;
pub use table::{HitGroup, ShaderTable, StageIndex};
pub use write::WriteError;
