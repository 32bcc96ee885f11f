//! What inputs the shaders of one pipeline want.

use super::{Document, Entry};
use crate::inputs::{Description, GenerateError, Recipe, Survey};

/// The stages of one pipeline.
pub type Stages<'a> = &'a [(&'a Document, &'a Entry)];

pub fn survey(stages: Stages) -> Vec<Survey> {
    let survey = |&(document, entry): &(&Document, &Entry)| {
        let (module, program) = (document.module(), document.program());
        Survey::new(module, program, document.reflection(), document.entry_point(entry))
    };
    stages.iter().map(survey).collect()
}

/// A damaged root signature is reported when the description is joined with the shaders.
pub fn generate(
    stages: Stages,
    surveys: &[Survey],
    recipe: Recipe,
) -> Result<Description, GenerateError> {
    let root_signature = stages.iter().find_map(|(document, _)| document.root_signature().ok()?);
    Description::generate(surveys, root_signature.as_ref(), recipe)
}
