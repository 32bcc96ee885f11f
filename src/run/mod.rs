//! What a run is given, and what it is held to. Nothing here knows which engine runs it.
//!
//! A [`Description`] is the pipeline YAML of LLVM's offload-test-suite, as written. Joined with
//! the shaders it becomes a [`Setup`], which an engine turns into [`Outputs`].

mod agreement;
mod bind;
mod buffer;
mod compare;
mod data;
mod description;
mod dialect;
mod elements;
mod fields;
mod fit;
mod generate;
mod grid;
mod harness;
mod host;
mod kinds;
mod listings;
mod pictures;
mod read;
mod references;
mod root;
mod scene;
mod schema;
mod setup;
mod sources;
mod state;
mod survey;
mod table;
#[cfg(test)]
mod tests;
pub mod texel;
mod vary;
mod write;
mod write_rays;

pub use crate::profile::sampler::{Address, Border, Comparison, Filter, Sampler};
pub use agreement::{Agreement, Tolerance, Verdict};
pub use bind::Slot;
pub use buffer::{Buffer, BufferId, Bytes, DataFormat, Extent, Notation};
pub use compare::Mismatch;
pub use data::{Data, DataError, Export, FileKind, MAX_DATA_BYTES};
#[cfg(feature = "gui")]
pub use data::{number, numbers_in};
pub use description::{
    Attribute, Capture, Description, Draw, InputError, MeshDraw, Topology, Work,
};
pub use fields::{Field, signature_fields};
pub use generate::{CENTRE, RADIUS, Recipe, Sender, Size};
pub use grid::DomainGrid;
pub use host::{Elements, Filling};
pub use listings::NO_THREAD;
pub use references::{Files, Reference};
pub use scene::{Bottom, Geometry, Instance, Primitive, SceneId, Scenes, Transform};
pub use schema::{Purpose, Schema};
pub use setup::{BufferView, Outputs, Setup, View, ViewId};
pub use survey::{RayUse, Survey};
pub use table::{Camera, HitGroup, ShaderTable, StageIndex, Start};
pub use vary::{Landmarks, Variation};
