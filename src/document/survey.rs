//! What inputs the shaders of one pipeline want.

use super::{Document, Entry};
use crate::interface::Declarations;
use crate::run::Survey;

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

pub fn declarations<'a>(stages: &[(&'a Document, &Entry)]) -> Vec<Declarations<'a>> {
    stages.iter().map(|(document, entry)| document.declarations(entry)).collect()
}
