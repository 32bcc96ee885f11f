//! From a path to a document, whatever form the shader has there.

mod contents;
mod error;
mod header;
mod hlsl;
mod kind;
mod origin;
mod pdb;
mod search;
mod zip;

use std::fs::File;
use std::io::{Cursor, Read};
use std::path::Path;

use self::contents::Body;
use super::protected::protect;
use crate::container::{Holds, ReadError};
use crate::document::Document;

pub(super) use contents::Item;
pub use error::{Limit, OpenError};
pub use hlsl::{CompileError, Model};
#[cfg(feature = "gui")]
pub use hlsl::{dxc_arguments_for, includes::include_folders, includes::includes};
pub use kind::OtherKind;
pub use origin::{Origin, Pick, Place, locate};
pub(super) use pdb::search as search_for_pdb;

/// What a file leaves open.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Choices {
    pub container: Option<Pick>,
    /// For HLSL, as are the rest. Without it, the source suggests one.
    pub model: Option<Model>,
    pub entry: Option<String>,
    pub dxc_arguments: Vec<String>,
    /// The compiler, if it is not to be looked for.
    pub dxc: Option<std::path::PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Container,
    Embedded,
    Header,
    Bitcode,
    Pdb,
    Hlsl,
}

impl Form {
    /// Whether the file holds the container that Direct3D would be given.
    pub fn has_digest(self) -> bool {
        !matches!(self, Self::Bitcode | Self::Pdb)
    }

    pub fn description(self) -> &'static str {
        match self {
            Self::Container => "container",
            Self::Embedded => "embedded container",
            Self::Header => "C header",
            Self::Bitcode => "raw bitcode",
            Self::Pdb => "PDB",
            Self::Hlsl => "HLSL source",
        }
    }
}

pub struct Opened {
    pub document: Document,
    pub origin: Origin,
    pub form: Form,
    /// What dxc printed, if it compiled the shader.
    pub warnings: String,
}

/// The file's only shader, or the one that `FILE@PLACE` or the choices name.
pub fn open(path: &Path, choices: &Choices) -> Result<Opened, OpenError> {
    let (path, pick) = locate(path);
    open_picked(path, pick.as_ref().or(choices.container.as_ref()), choices)
}

/// Every shader and root signature in a file, one at a time.
pub fn open_each(
    path: &Path,
    choices: &Choices,
) -> Result<impl Iterator<Item = Result<Opened, Box<(Origin, OpenError)>>>, OpenError> {
    protect(path);
    let items = list(path, None)?.into_iter().filter(|item| item.other_kind().is_none());
    Ok(items.map(move |item| {
        let origin = item.origin(path);
        item.open(path, choices).map_err(|error| Box::new((origin, error)))
    }))
}

fn open_picked(path: &Path, pick: Option<&Pick>, choices: &Choices) -> Result<Opened, OpenError> {
    protect(path);
    let mut items = list(path, pick)?;
    // A header often has a shader for both runtimes, and a cache its root signature beside it.
    for wanted in [&[Holds::Dxil, Holds::Damage][..], &[Holds::RootSignature]] {
        if items.iter().any(|item| wanted.contains(&item.holds)) {
            items.retain(|item| wanted.contains(&item.holds));
        }
    }
    if items.len() > 1 && items.iter().any(|item| item.other_kind().is_none()) {
        return Err(OpenError::Several(places(items)));
    }
    items.into_iter().next().ok_or(OtherKind::Unknown)?.open(path, choices)
}

/// The file's containers, or the one that is picked.
pub(super) fn list(path: &Path, pick: Option<&Pick>) -> Result<Vec<Item>, OpenError> {
    if path.is_dir() {
        return Err(OpenError::Folder);
    }
    let mut file = File::open(path)?;
    let metadata = file.metadata()?;
    let is_hlsl = has_extension(path, &["hlsl", "hlsli", "fx"]);
    if let Some(&Pick::Offset(offset @ 1..)) = pick
        && metadata.is_file()
        && let Some(hit) = search::at(&mut file, offset, metadata.len())?
    {
        return Ok(vec![Item::embedded(hit)]);
    }
    let listed = if metadata.is_file() {
        contents::list(&mut file, metadata.len(), is_hlsl)
    } else {
        let mut bytes = Vec::new();
        file.take(Limit::Shader.value() + 1).read_to_end(&mut bytes)?;
        Limit::Shader.check(bytes.len() as u64)?;
        list_bytes(&bytes)
    };
    let items = listed.map_err(|error| match error {
        OpenError::OtherKind(kind) if kind.may_be_a_lost_shader() && is_named_as_shader(path) => {
            ReadError::new(0, kind.to_string()).into()
        }
        error => error,
    })?;
    let Some(pick) = pick else { return Ok(items) };
    let (picked, others): (Vec<_>, _) =
        items.into_iter().partition(|item| pick.matches(item.place.as_ref()));
    if picked.is_empty() {
        Err(OpenError::NotThere(pick.clone(), places(others)))
    } else {
        Ok(picked)
    }
}

/// For what cannot be read a second time, such as a pipe.
fn list_bytes(bytes: &[u8]) -> Result<Vec<Item>, OpenError> {
    let mut items = contents::list(&mut Cursor::new(bytes), bytes.len() as u64, false)?;
    for item in &mut items {
        if let Body::Range { offset, size } = item.body {
            let range = bytes.get(offset as usize..(offset + size) as usize);
            item.body = Body::Bytes(range.unwrap_or_default().to_vec());
        }
    }
    Ok(items)
}

/// All that opening a file does short of reading its containers or running a compiler.
#[cfg(any(fuzzing, test))]
pub fn containers_in(file: &[u8]) -> Vec<Vec<u8>> {
    let bytes = |item: Item| match item.body {
        Body::Bytes(bytes) => Some(bytes),
        Body::Source(source) => hlsl::guess::stage(&source, None).ok().and(None),
        Body::Range { .. } | Body::Misspelled(_) | Body::Other(_) => None,
    };
    list_bytes(file).into_iter().flatten().filter_map(bytes).collect()
}

fn places(items: Vec<Item>) -> Vec<Place> {
    items.into_iter().filter_map(|item| item.place).collect()
}

/// Such a file is never passed over for want of a reason.
pub(super) fn is_named_as_shader(path: &Path) -> bool {
    has_extension(path, &["dxil", "cso", "dxbc"])
}

pub(super) fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    let found = path.extension().unwrap_or_default();
    extensions.iter().any(|extension| found.eq_ignore_ascii_case(extension))
}

#[cfg(feature = "gui")]
impl Origin {
    pub fn open(&self, choices: &Choices) -> Result<Opened, OpenError> {
        match &self.place {
            Some(place) => open_picked(&self.path, Some(&place.pick()), choices),
            None => open(&self.path, choices),
        }
    }

    /// Searches the file, if that is what it takes to learn the container's rank.
    pub fn ranked(mut self) -> Self {
        if let Some(place) = self.place.as_mut().filter(|place| place.rank.is_none()) {
            let all = list(&self.path, None).map(places).unwrap_or_default();
            place.rank = all.iter().find(|it| it.offset == place.offset).and_then(|it| it.rank);
        }
        self
    }

    /// Where a container has moved to that is no longer at its offset: that of the same rank.
    pub fn moved(&self, error: &OpenError) -> Option<Self> {
        let OpenError::NotThere(Pick::Offset(_), places) = error else { return None };
        let place = places.get(self.place.as_ref()?.rank?.index as usize)?;
        Some(Self { path: self.path.clone(), place: Some(place.clone()) })
    }
}

impl Item {
    pub(super) fn origin(&self, path: &Path) -> Origin {
        Origin { path: path.to_owned(), place: self.place.clone() }
    }

    pub(super) fn open(self, path: &Path, choices: &Choices) -> Result<Opened, OpenError> {
        if let Some(kind) = self.other_kind() {
            return Err(kind.into());
        }
        let origin = self.origin(path);
        let mut warnings = String::new();
        let bytes = match self.body {
            Body::Bytes(bytes) => bytes,
            Body::Range { offset, size } => {
                Limit::Shader.check(size)?;
                search::read_at(&mut File::open(path)?, offset, size)?
            }
            Body::Other(kind) => return Err(kind.into()),
            Body::Misspelled(error) => return Err(error.into()),
            Body::Source(source) => {
                let compiled = hlsl::compile(path, &source, choices)?;
                warnings = compiled.log;
                compiled.container
            }
        };
        let mut document = Document::from_bytes(bytes).map_err(|mut error| {
            if self.form == Form::Embedded {
                error.cause += "; if the file is a compressed cache, unpack it first";
            }
            error
        })?;
        // A PDB named after a cache is the cache's, and none belongs to what was just compiled.
        match self.form {
            Form::Container => pdb::attach(&mut document, path, true),
            Form::Embedded | Form::Header => pdb::attach(&mut document, path, false),
            Form::Bitcode | Form::Pdb | Form::Hlsl => {}
        }
        Ok(Opened { document, origin, form: self.form, warnings })
    }
}
