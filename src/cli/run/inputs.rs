//! Where a run's description comes from, and `--save-inputs`.

use std::path::{Path, PathBuf};

use super::stages::{self, Stage};
use crate::cli::Failure;
use crate::cli::arguments::Run;
use crate::document::Document;
use crate::files;
use crate::profile::Options;
use crate::run::{Data, InputError, Recipe, Size, Slot};
use crate::workflow::{self, DataFile, Inputs, InputsError, Saved};

pub struct Given<'a> {
    pub inputs: Inputs,
    pub stages: Vec<Stage<'a>>,
    pub notes: Vec<String>,
    /// The file and its text; `None` for generated inputs.
    file: Option<(&'a Path, String)>,
}

impl<'a> Given<'a> {
    pub fn new(
        arguments: &'a Run,
        documents: &'a [Document],
        entry: Option<&str>,
        options: &Options,
    ) -> Result<Self, Failure> {
        let read = |(slot, path): &(Slot, PathBuf)| DataFile::read(slot.clone(), path);
        let files: Result<Vec<_>, _> = arguments.bind.iter().map(read).collect();
        let files = files.map_err(Failure::new)?;
        let mut given = match &arguments.inputs {
            Some(path) => {
                let (description, text) = files::read_description(path).map_err(Failure::new)?;
                let stages = stages::choose(arguments, (path, &description), documents, entry)?;
                let inputs = Inputs(description.into());
                Self { inputs, stages, file: Some((path, text)), notes: Vec::new() }
            }
            None => {
                let stages = stages::one_of_each(arguments, documents, entry)?;
                let shaders: Vec<_> = stages.iter().map(Stage::shader).collect();
                if let Some(reason) =
                    shaders.iter().find_map(|(it, entry)| it.why_it_cannot_run(entry))
                {
                    return Err(Failure::new(reason));
                }
                let size = arguments.size.unwrap_or(Recipe::default().size);
                let recipe = Recipe { seed: arguments.seed, size };
                let inputs =
                    Inputs::from_recipe(&shaders, recipe, options, &files).map_err(|error| {
                        Failure::with_help(error.to_string(), "describe the inputs with --inputs")
                    })?;
                let notes = size_note(&files, size).filter(|_| arguments.size.is_none());
                let notes = notes.into_iter().chain(inputs.0.account_of_rays()).collect();
                Self { inputs, stages, file: None, notes }
            }
        };
        let shaders: Vec<_> = given.stages.iter().map(Stage::shader).collect();
        match given.inputs.bind_files(&shaders, options, &files) {
            Ok(notes) => given.notes.extend(notes),
            Err(error) if error.line.is_some() => return Err(given.locate(&error)),
            Err(error) => return Err(Failure::new(error)),
        }
        Ok(given)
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
        let saved = Saved::new(&run.description, original, &run.stages, &run.schemas(), path)
            .map_err(Failure::new)?;
        files::write_atomically(path, saved.text.as_bytes())
            .map_err(|error| Failure::writing(path.display(), &error))?;
        Ok(saved.caveat.map(|caveat| format!("{} is saved, but {caveat}", path.display())))
    }
}

/// A frame is seldom meant to be run at the default size.
fn size_note(files: &[DataFile], size: Size) -> Option<String> {
    files.iter().find_map(|file| {
        let Data::Texels(texels) = &file.data else { return None };
        let own =
            Size { width: texels.extent.width, height: texels.extent.height }.checked().ok()?;
        (texels.extent.depth == 1 && own.width > size.width).then(|| {
            let path = file.path.display();
            format!("the run covers {size} by {size}; --size {own} makes it as large as {path}")
        })
    })
}

pub fn in_file(path: &Path, error: &InputError) -> Failure {
    Failure::new(format!("{}:{}: {}", path.display(), error.line, error.message))
}
