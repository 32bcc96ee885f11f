//! Where a run's description comes from, and `--save-inputs`.

use std::path::Path;

use super::stages::{self, Stage};
use crate::cli::Failure;
use crate::cli::arguments::Run;
use crate::document::Document;
use crate::files;
use crate::run::InputError;
use crate::workflow::{self, Inputs, InputsError, Saved};

pub struct Given<'a> {
    pub inputs: Inputs,
    pub stages: Vec<Stage<'a>>,
    /// The file and its text; `None` for generated inputs.
    file: Option<(&'a Path, String)>,
}

impl<'a> Given<'a> {
    pub fn new(
        arguments: &'a Run,
        documents: &'a [Document],
        entry: Option<&str>,
    ) -> Result<Self, Failure> {
        if let Some(path) = &arguments.inputs {
            let (description, text) = files::read_description(path).map_err(Failure::new)?;
            let stages = stages::choose(arguments, (path, &description), documents, entry)?;
            return Ok(Self {
                inputs: Inputs(description.into()),
                stages,
                file: Some((path, text)),
            });
        }
        let stages = stages::one_of_each(arguments, documents, entry)?;
        let shaders: Vec<_> = stages.iter().map(Stage::shader).collect();
        let inputs =
            Inputs::generate(&shaders, arguments.seed, arguments.size).map_err(|error| {
                Failure::with_help(error.to_string(), "describe the inputs with --inputs")
            })?;
        Ok(Self { inputs, stages, file: None })
    }

    pub fn locate(&self, error: &InputsError) -> Failure {
        match &self.file {
            Some((path, _)) => in_file(
                path,
                &InputError { line: error.line.unwrap_or(1), message: error.message.clone() },
            ),
            None => Failure::with_help(
                format!("the generated inputs do not fit: {}", error.message),
                "describe the inputs with --inputs",
            ),
        }
    }

    /// Gives what is to be said of the file.
    pub fn save(&self, path: &Path, run: &workflow::Run) -> Result<Option<String>, Failure> {
        let original = self.file.as_ref().map(|(_, text)| text.as_str());
        let saved = Saved::new(&run.description, original, &run.stages, &run.schemas())
            .map_err(Failure::new)?;
        files::write_atomically(path, saved.text.as_bytes())
            .map_err(|error| Failure::writing(path.display(), &error))?;
        Ok(saved.caveat.map(|caveat| format!("{} is saved, but {caveat}", path.display())))
    }
}

pub fn in_file(path: &Path, error: &InputError) -> Failure {
    Failure::new(format!("{}:{}: {}", path.display(), error.line, error.message))
}
