//! What `check --pipeline` asks of the adapter.

use serde::Serialize;

use super::Failure;
use crate::document::{Document, Translation};
use crate::finding::Finding;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Created,
    Failed,
    /// This adapter lacks a feature or a limit that the shader needs.
    Unsupported,
    #[default]
    NotTried,
}

#[derive(Debug, Default)]
pub struct Outcome {
    pub verdict: Verdict,
    /// Why it was not created, and what was made up to create it.
    pub findings: Vec<Finding>,
}

/// An open adapter, shared by the threads of a batch.
pub enum Pipelines {}

impl Pipelines {
    pub fn open() -> Result<Self, Failure> {
        Err(Failure::new("this build cannot create pipelines: it lacks the `gpu` feature"))
    }

    pub fn adapter(&self) -> String {
        match *self {}
    }

    pub fn create(&self, _: &Document, _: &Translation) -> Outcome {
        match *self {}
    }
}
