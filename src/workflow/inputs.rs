//! What a run is given: made up, or read from pipeline YAML.

use std::sync::Arc;

use crate::document::{Document, Entry, Stages, declarations, survey};
use crate::run::{Buffer, Description, InputError, Recipe, Schema, WriteError};

/// Inputs that are malformed, cannot be made up, or do not fit their shaders.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}{message}", line.map(|line| format!("line {line}: ")).unwrap_or_default())]
#[non_exhaustive]
pub struct InputsError {
    /// The line of the YAML, counted from 1.
    pub line: Option<usize>,
    pub message: String,
}

impl InputsError {
    fn new(message: impl ToString) -> Self {
        Self { line: None, message: message.to_string() }
    }
}

impl From<InputError> for InputsError {
    fn from(InputError { line, message }: InputError) -> Self {
        Self { line: Some(line), message }
    }
}

/// The buffers, textures, samplers and work of one run, and the results that it must have.
#[derive(Clone, Debug)]
pub struct Inputs(pub(crate) Arc<Description>);

impl Inputs {
    /// Makes up inputs on which the stages of one pipeline do something worth looking at. `size` is
    /// the width and height of textures and targets.
    pub fn generate(
        stages: &[(&Document, &Entry)],
        seed: u64,
        size: u32,
    ) -> Result<Self, InputsError> {
        if !Recipe::SIZES.contains(&size) {
            let (least, most) = Recipe::SIZES.into_inner();
            return Err(InputsError::new(format!("the size must be from {least} to {most}")));
        }
        let description =
            Description::generate(&survey(stages), &declarations(stages), Recipe { seed, size });
        Ok(Self(description.map_err(InputsError::new)?.into()))
    }

    /// Reads pipeline YAML.
    pub fn parse(yaml: impl AsRef<[u8]>) -> Result<Self, InputsError> {
        Ok(Self(Description::parse(yaml.as_ref())?.into()))
    }

    /// The names of the buffers and textures. Generated ones are named after the shader's resources.
    pub fn buffer_names(&self) -> impl Iterator<Item = &str> {
        self.0.buffers.iter().map(|buffer| buffer.name.as_str())
    }

    pub fn buffer(&self, name: &str) -> Option<&[u8]> {
        bytes_of(&self.0.buffers, name)
    }

    /// The same bytes, to be changed in place.
    pub fn buffer_mut(&mut self, name: &str) -> Option<&mut [u8]> {
        let buffer = Arc::make_mut(&mut self.0).buffers.iter_mut().find(|it| it.name == name)?;
        Some(&mut buffer.data.first_mut()?.0)
    }
}

pub(super) fn bytes_of<'a>(buffers: &'a [Buffer], name: &str) -> Option<&'a [u8]> {
    Some(&buffers.iter().find(|buffer| buffer.name == name)?.data.first()?.0)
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
        schemas: &[Schema],
    ) -> Result<Self, WriteError> {
        let rooted =
            original.is_none().then(|| description.with_root_parameters(&declarations(stages)));
        let rooted = rooted.flatten();
        let description = rooted.as_ref().unwrap_or(description);
        let lacks = description.beyond_the_suite();
        let caveat = (!lacks.is_empty())
            .then(|| format!("the offload suite cannot run it, since it has {}", lacks.join(", ")));
        Ok(Self { text: description.to_yaml(original, schemas)?, caveat })
    }
}
