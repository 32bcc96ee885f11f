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
mod kinds;
mod read;
mod root;
mod sampler;
mod scene;
mod search;
mod setup;
mod sheet;
mod sources;
mod survey;
mod table;
pub mod tessellator;
#[cfg(test)]
mod tests;
mod texels;
mod write;

pub use agreement::{Agreement, Tolerance, Verdict};
pub use buffer::{Buffer, BufferId, Bytes, DataFormat, Extent, Notation};
pub use compare::Mismatch;
pub use description::{Attribute, Capture, Description, Draw, InputError, Topology, Work};
pub use fields::{Field, signature_fields};
pub use generate::{GenerateError, Recipe};
pub use sampler::{Address, Border, Comparison, Filter, Sampler};
pub use scene::{Bottom, Geometry, Instance, Primitive, SceneId, Scenes, Transform};
pub use search::{Candidate, Ray, TriangleHit};
pub use setup::{BufferView, Outputs, Setup, View, ViewId};
pub use sheet::{Purpose, Sheet};
pub use survey::Survey;
pub use table::{HitGroup, ShaderTable, StageIndex};
pub use write::WriteError;
