//! What a run is given: made up, or read from pipeline YAML.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::rays::Staging;
use crate::document::{Document, Entry, Prepared, Stages, declarations, survey};
use crate::files;
use crate::interface::Lookup;
use crate::profile::{Options, Profile};
use crate::run::{
    Buffer, Data, DataError, Description, InputError, Recipe, Schema, Sender, Size, Slot, Survey,
};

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
        Self::from_recipe(
            stages,
            Recipe { seed, size: Size::square(size) },
            &Options::default(),
            &[],
        )
    }

    /// The `files` are not bound yet, but no time is spent on the textures that they replace.
    pub(crate) fn from_recipe(
        stages: Stages,
        recipe: Recipe,
        options: &Options,
        files: &[DataFile],
    ) -> Result<Self, InputsError> {
        recipe.size.checked().map_err(InputsError::new)?;
        let replaced: Vec<_> = files.iter().map(|it| it.slot.clone()).collect();
        let (surveys, shaders) = (within_slots(stages, options), declarations(stages));
        let generate = |size, replaced, sender| {
            Description::generate(&surveys, &shaders, Recipe { size, ..recipe }, replaced, sender)
        };
        let staging = Staging::find(stages, |size| generate(size, &[], Sender::Library).ok());
        let mut description =
            generate(recipe.size, &replaced, staging.sender).map_err(InputsError::new)?;
        staging.place(&mut description.scenes);
        Ok(Self(description.into()))
    }

    /// Gives a resource the contents of a texture, table, mesh or raw file. `resource` is a register
    /// such as `t3,space1`, or a name. The result has notes on what the file leaves open. After an
    /// error, nothing has changed.
    pub fn bind(
        &mut self,
        stages: &[(&Document, &Entry)],
        resource: &str,
        path: impl AsRef<Path>,
    ) -> Result<Vec<String>, InputsError> {
        let file = DataFile::read(Slot(resource.into()), path.as_ref())?;
        self.bind_files(stages, &Options::default(), &[file])
    }

    /// All of them or none.
    pub(crate) fn bind_files(
        &mut self,
        stages: Stages,
        options: &Options,
        files: &[DataFile],
    ) -> Result<Vec<String>, InputsError> {
        if files.is_empty() {
            return Ok(Vec::new());
        }
        let schemas =
            Schema::all(&Prepared::untranslated(&self.0, stages, options)?, &survey(stages));
        let (mut description, mut notes) = ((*self.0).clone(), Vec::new());
        let mut taken = Vec::new();
        for DataFile { slot, path, data } in files {
            let failed = |error| DataFile::error(slot, path, error);
            let schema = slot.find(&schemas).map_err(failed)?;
            if taken.contains(&schema) {
                return Err(failed(DataError("another file is bound to it too".into())));
            }
            taken.push(schema);
            let whole = std::path::absolute(path).unwrap_or_else(|_| path.clone());
            let said = description.bind(schema, data, &whole).map_err(failed)?;
            notes.extend(said.iter().map(|note| format!("{}: {note}", path.display())));
        }
        Prepared::untranslated(&description, stages, options)
            .map_err(|it| InputsError::new(format!("the files do not fit: {}", it.message)))?;
        self.0 = description.into();
        Ok(notes)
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

/// A device without binding arrays has few slots for the elements that threads choose from. Inputs
/// name no more than fit.
fn within_slots(stages: Stages, options: &Options) -> Vec<Survey> {
    let mut surveys = survey(stages);
    if options.profile == Profile::Native || !surveys.iter().any(Survey::has_choices) {
        return surveys;
    }
    let recipe = Recipe { size: Size::square(1), ..Recipe::default() };
    let small =
        Description::generate(&surveys, &declarations(stages), recipe, &[], Sender::Library).ok();
    let options = Options { validate: false, plain: true, ..options.clone() };
    if let Some(prepared) = small.and_then(|it| Prepared::new(&it, stages, &options).ok()) {
        let bindings = prepared.translations.iter().flat_map(|it| &it.interface().bindings);
        let slots = bindings.filter_map(|it| match &it.lookup {
            Lookup::Slot { count, indices, .. } if (*count as usize) < indices.len() => {
                Some(*count)
            }
            _ => None,
        });
        if let Some(count) = slots.min() {
            surveys.iter_mut().for_each(|it| it.narrow(count));
        }
    }
    surveys
}

pub(super) fn bytes_of<'a>(buffers: &'a [Buffer], name: &str) -> Option<&'a [u8]> {
    Some(&buffers.iter().find(|buffer| buffer.name == name)?.data.first()?.0)
}

/// A file that is read, and the resource that it is for.
pub struct DataFile {
    pub slot: Slot,
    pub path: PathBuf,
    pub data: Data,
}

impl DataFile {
    pub fn read(slot: Slot, path: &Path) -> Result<Self, InputsError> {
        let data = files::read_data(path).map_err(|error| Self::error(&slot, path, error))?;
        Ok(Self { slot, path: path.to_owned(), data })
    }

    fn error(slot: &Slot, path: &Path, error: DataError) -> InputsError {
        InputsError::new(format!("cannot bind {} to {slot}: {error}", path.display()))
    }
}

/// Inputs as a file.
pub struct Saved {
    pub text: String,
    /// Why the offload suite cannot run it.
    pub caveat: Option<String>,
}

impl Saved {
    /// Generated inputs, which have no `original`, are written in the suite's dialect as far as it goes.
    /// Large buffers are stored beside `path`, where the text is to go.
    pub fn new(
        description: &Description,
        original: Option<&str>,
        stages: Stages,
        schemas: &[Schema],
        path: &Path,
    ) -> Result<Self, InputsError> {
        let rooted =
            original.is_none().then(|| description.with_root_parameters(&declarations(stages)));
        let rooted = rooted.flatten();
        let description = rooted.as_ref().unwrap_or(description);
        let references = files::store_large_buffers(description, path).map_err(|error| {
            InputsError::new(format!("cannot write the data of {}: {error}", path.display()))
        })?;
        let text = description.to_yaml_with(original, schemas, &references, &files::beside(path));
        let text = text.map_err(InputsError::new)?;
        let mut lacks = description.beyond_the_suite();
        lacks.extend(
            (!references.is_empty() && text.contains("File:")).then(|| "`File`".to_owned()),
        );
        let caveat = (!lacks.is_empty())
            .then(|| format!("the offload suite cannot run it, since it has {}", lacks.join(", ")));
        Ok(Self { text, caveat })
    }
}
