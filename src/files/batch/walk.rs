//! From paths that may be folders to files, in a stable order.

use std::path::{Path, PathBuf};
use std::{fs, io};

use walkdir::{DirEntry, WalkDir};

use crate::files::open::is_named_as_shader;

/// A file to look at.
#[derive(Debug)]
pub struct Found {
    pub path: PathBuf,
    pub is_in_folder: bool,
    pub walk_error: Option<io::Error>,
}

/// Each path in turn, a folder as its files by name. Links to folders inside one are not
/// followed, so no file is found for ever.
pub fn walk(paths: &[PathBuf]) -> impl Iterator<Item = Found> {
    paths.iter().flat_map(|path| {
        let is_folder = path.is_dir();
        let file = Found { path: path.clone(), is_in_folder: false, walk_error: None };
        let inside = is_folder.then(|| files_in(path)).into_iter().flatten();
        (!is_folder).then_some(file).into_iter().chain(inside)
    })
}

fn files_in(folder: &Path) -> impl Iterator<Item = Found> {
    WalkDir::new(folder).sort_by_file_name().into_iter().filter_map(|entry| {
        let (path, walk_error) = match entry {
            Ok(entry) if is_lost_shader(&entry) => {
                let target = fs::read_link(entry.path()).unwrap_or_default();
                let message = format!("it is a link to {}, which does not exist", target.display());
                (entry.into_path(), Some(io::Error::new(io::ErrorKind::NotFound, message)))
            }
            // Reading a pipe or a device could wait for ever.
            Ok(entry) if !entry.file_type().is_file() && !entry.path().is_file() => return None,
            Ok(entry) => (entry.into_path(), None),
            Err(error) => (error.path().unwrap_or(folder).to_owned(), error.into_io_error()),
        };
        Some(Found { path, is_in_folder: true, walk_error })
    })
}

fn is_lost_shader(entry: &DirEntry) -> bool {
    entry.path_is_symlink() && is_named_as_shader(entry.path()) && !entry.path().exists()
}
