//! The whole verdict on one entry point: its translation, a target's output, and a pipeline.

use std::borrow::Cow;
use std::path::Path;

use serde::Serialize;

use crate::document::{Document, Output, Status, Translation};
use crate::finding::Finding;
use crate::targets::Target;

/// Whether a pipeline came to be.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum PipelineStatus {
    Created,
    Failed,
    /// This adapter lacks a feature or a limit that the shader needs.
    Unsupported,
    #[default]
    NotTried,
}

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct PipelineOutcome {
    pub status: PipelineStatus,
    /// Why it was not created, and what was made up to create it.
    pub findings: Vec<Finding>,
}

/// A translation as one target has it, with every finding on the way there.
#[derive(Debug)]
#[non_exhaustive]
pub struct Checked<'a> {
    /// The worse of the translation's and the target's.
    pub status: Status,
    /// Those of the translation, then of the target, then of the pipeline.
    pub findings: Vec<Finding>,
    pub pipeline: PipelineStatus,
    translation: &'a Translation,
    /// WGSL needs none, and its line map would only cost time.
    pub(crate) output: Option<Output>,
}

impl<'a> Checked<'a> {
    /// Writes `translation`, which must be of `document`, in the `target` language.
    pub fn new(document: &Document, translation: &'a Translation, target: Target) -> Self {
        let output = (target != Target::Wgsl).then(|| document.output(translation, target));
        let status = output.as_ref().map_or(translation.status(), Output::status);
        let findings =
            [translation.findings(), output.as_ref().map_or(&[], Output::findings)].concat();
        Self { status, findings, pipeline: PipelineStatus::NotTried, translation, output }
    }

    #[must_use]
    pub fn with_pipeline(mut self, outcome: PipelineOutcome) -> Self {
        self.findings.extend(outcome.findings);
        Self { pipeline: outcome.status, ..self }
    }

    /// The code, as [`Output::text`] gives it.
    pub fn text(&self) -> &str {
        self.output.as_ref().map_or(self.translation.text(), Output::text)
    }

    /// What a file of this name should hold, as [`Output::file_contents`] gives it.
    pub fn file_contents(&self, name: &Path) -> Cow<'_, [u8]> {
        self.output.as_ref().map_or(self.text().as_bytes().into(), |it| it.file_contents(name))
    }
}
