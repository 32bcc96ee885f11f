//! Reads a pipeline description.

use std::borrow::Cow;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crate::run::{Description, InputError};

#[derive(Debug, thiserror::Error)]
pub enum DescriptionError {
    #[error("cannot read {}: {}", .0.display(), .1)]
    Unreadable(PathBuf, io::Error),
    #[error("{}:{}: {}", .0.display(), .1.line, .1.message)]
    Malformed(PathBuf, InputError),
}

/// Gives its text too. It reads no more than shows a description to be too long.
pub fn read_description(path: &Path) -> Result<(Description, String), DescriptionError> {
    let mut bytes = Vec::new();
    super::open_input(path)
        .and_then(|file| file.take(Description::MAX_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| DescriptionError::Unreadable(path.to_owned(), error))?;
    let parse = |text: Cow<str>| Ok((Description::parse(text.as_bytes())?, text.into_owned()));
    let parsed = Description::decode(&bytes).and_then(parse);
    parsed.map_err(|error| DescriptionError::Malformed(path.to_owned(), error))
}
