//! Direct3D's fixed-function stages, written once for both engines: fetching vertices, linking
//! stages, topologies, the tessellator, and a ray's search with its hit rules.
//!
//! An [`Engine`] only runs a programmable stage on a [`Table`] of records.

pub mod camera;
mod draw;
mod fetch;
mod mesh;
pub mod rays;
mod search;
mod shape;
mod sketch;
mod table;
pub mod tessellator;

use crate::dxil::Stage;

pub use draw::{DomainPoints, Emitted, Engine, Patches, Stages, assemble};
pub use mesh::{Mesh, PrimitiveIds};
pub use search::{Candidate, Ray, TriangleHit};
pub use shape::{Made, Shape};
pub use table::{Cell, Table, vertex_elements};

/// Why a pipeline cannot go on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    pub stage: Stage,
    pub kind: FaultKind,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FaultKind {
    /// Direct3D would not run it either.
    Invalid,
    /// The description lacks something that a shader reads.
    MissingInput,
    /// It is valid, but beyond what a run allows itself.
    TooLarge,
}

impl Fault {
    pub fn new(stage: Stage, kind: FaultKind, message: impl Into<String>) -> Self {
        Self { stage, kind, message: message.into() }
    }

    pub fn invalid(stage: Stage, message: impl Into<String>) -> Self {
        Self::new(stage, FaultKind::Invalid, message)
    }
}
