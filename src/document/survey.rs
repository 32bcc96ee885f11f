//! What inputs the shaders of one pipeline want, and saving them.

use super::{Document, Entry};
use crate::inputs::{Description, GenerateError, Recipe, Sheet, Survey, WriteError};
use crate::interface::Declarations;

/// The stages of one pipeline.
pub type Stages<'a> = &'a [(&'a Document, &'a Entry)];

/// In the order of the pipeline.
pub fn survey(stages: Stages) -> Vec<Survey> {
    let (mut stages, mut surveys) = (stages.to_vec(), Vec::new());
    stages.sort_by_key(|(_, entry)| entry.stage());
    for (document, entry) in stages {
        let (module, program, entry) =
            (document.module(), document.program(), document.entry_point(entry));
        surveys.push(Survey::new(module, program, document.reflection(), entry, &surveys));
    }
    surveys
}

pub(super) fn declarations<'a>(stages: &[(&'a Document, &Entry)]) -> Vec<Declarations<'a>> {
    stages.iter().map(|(document, entry)| document.declarations(entry)).collect()
}

pub fn generate(
    stages: Stages,
    surveys: &[Survey],
    recipe: Recipe,
) -> Result<Description, GenerateError> {
    Description::generate(surveys, &declarations(stages), recipe)
}

/// Inputs as a file.
pub struct Saved {
    pub text: String,
    /// Why the offload suite cannot run it.
    pub caveat: Option<String>,
}

impl Saved {
    /// Generated inputs, which have no `original`, are written in the suite's dialect as far as it goes.
    pub fn new(
        description: &Description,
        original: Option<&str>,
        stages: Stages,
        sheets: &[Sheet],
    ) -> Result<Self, WriteError> {
        let rooted =
            original.is_none().then(|| description.with_root_parameters(&declarations(stages)));
        let rooted = rooted.flatten();
        let description = rooted.as_ref().unwrap_or(description);
        let lacks = description.beyond_the_suite();
        let caveat = (!lacks.is_empty())
            .then(|| format!("the offload suite cannot run it, since it has {}", lacks.join(", ")));
        Ok(Self { text: description.to_yaml(original, sheets)?, caveat })
    }
}
