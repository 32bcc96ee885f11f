//! Reads a pipeline description with the files that it refers to, and stores such files.

use std::borrow::Cow;
use std::hash::BuildHasher;
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use super::{read_data, write_atomically};
use crate::run::{BufferId, Data, DataError, Description, InputError, Reference};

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
    let files = beside(path);
    let parse =
        |text: Cow<str>| Ok((Description::parse_with(text.as_bytes(), &files)?, text.into_owned()));
    let parsed = Description::decode(&bytes).and_then(parse);
    parsed.map_err(|error| DescriptionError::Malformed(path.to_owned(), error))
}

fn folder_of(description: &Path) -> &Path {
    description.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Finds and reads the files that the description at `path` names.
pub fn beside(path: &Path) -> impl Fn(&str) -> Result<(PathBuf, Data), DataError> {
    move |name| {
        let path = folder_of(path).join(name);
        let data = read_data(&path)?;
        Ok((std::path::absolute(&path).unwrap_or(path), data))
    }
}

/// The files that a description at `path` refers to, with their paths from there. A large buffer
/// that no file holds any longer is written to a folder beside it. The name of such a file follows
/// from its contents, so that an earlier description never loses its data.
pub fn store_large_buffers(description: &Description, path: &Path) -> io::Result<Vec<Reference>> {
    let large = description.large_buffers();
    if large.is_empty() {
        return Ok(Vec::new());
    }
    let folder = dunce::canonicalize(folder_of(path))?;
    let own = folder.join(path.with_extension("data").file_name().unwrap_or_default());
    let mut references = Vec::new();
    for id @ BufferId(at) in large {
        let buffer = &description.buffers[at];
        for (array_index, bytes) in buffer.data.iter().enumerate() {
            let holds = |path: &Path| {
                read_data(path).and_then(|it| buffer.bytes_from(it)).is_ok_and(|it| it == *bytes)
            };
            let known = description.file_of(id, array_index).filter(|path| holds(path));
            let known = known.and_then(|it| {
                Some(dunce::canonicalize(folder_of(it)).ok()?.join(it.file_name()?))
                    .filter(|it| it.to_str().is_some())
            });
            let file = match known {
                Some(file) => file,
                None => {
                    let name = buffer.name.chars().take(64);
                    let name: String =
                        name.map(|it| if it.is_ascii_alphanumeric() { it } else { '_' }).collect();
                    let hash = rustc_hash::FxBuildHasher.hash_one(&bytes.0);
                    let file = own.join(format!("{name}-{hash:016x}.bin"));
                    if !holds(&file) {
                        std::fs::create_dir_all(&own)?;
                        write_atomically(&file, &bytes.0)?;
                    }
                    file
                }
            };
            references.push(Reference { buffer: id, array_index, path: relative(&file, &folder) });
        }
    }
    Ok(references)
}

/// With forward slashes, which every system reads. A path that shares only the root stays whole.
fn relative(file: &Path, folder: &Path) -> PathBuf {
    let shared = file.components().zip(folder.components()).take_while(|(a, b)| a == b).count();
    if !file.components().take(shared).any(|it| matches!(it, Component::Normal(_))) {
        return file.to_owned();
    }
    let up = folder.components().skip(shared).map(|_| Component::ParentDir);
    let parts = up.chain(file.components().skip(shared));
    parts.map(|it| it.as_os_str().to_string_lossy()).collect::<Vec<_>>().join("/").into()
}
