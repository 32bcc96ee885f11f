//! The files that this process takes as inputs, which no output may replace.

use std::collections::HashMap;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use file_id::{FileId, get_file_id};

/// Whether a file counts as an input. It is asked only when the file is about to be replaced.
pub type IsInput = fn(&Path) -> bool;

#[derive(Default)]
struct Protected {
    /// By canonical path, which outlasts an editor's replacing the file.
    by_path: HashMap<PathBuf, Vec<IsInput>>,
    /// For hard links and mounts, which give one file several canonical paths.
    by_id: HashMap<FileId, PathBuf>,
}

fn protected() -> MutexGuard<'static, Protected> {
    static PROTECTED: LazyLock<Mutex<Protected>> = LazyLock::new(Mutex::default);
    PROTECTED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Opens a file for reading, and protects it from then on.
pub fn open_input(path: &Path) -> io::Result<File> {
    protect(path);
    File::open(path)
}

pub fn protect(path: &Path) {
    protect_if(path, |_| true);
}

/// For a file in a folder, which may as well be the output of an earlier run.
pub fn protect_if(path: &Path, is_input: IsInput) {
    let (Ok(path), Ok(id)) = (dunce::canonicalize(path), get_file_id(path)) else { return };
    let mut protected = protected();
    protected.by_id.insert(id, path.clone());
    let tests = protected.by_path.entry(path).or_default();
    if !tests.iter().any(|&known| std::ptr::fn_addr_eq(known, is_input)) {
        tests.push(is_input);
    }
}

/// The input that `path` leads to, if any.
pub fn input_at(path: &Path) -> Option<PathBuf> {
    let id = get_file_id(path).ok()?;
    // A file system hands out a deleted file's id again.
    let twin = protected().by_id.get(&id).cloned();
    let twin = twin.filter(|twin| get_file_id(twin).is_ok_and(|now| now == id));
    dunce::canonicalize(path).into_iter().chain(twin).find(|path| {
        let tests = protected().by_path.get(path).cloned().unwrap_or_default();
        tests.iter().any(|is_input| is_input(path))
    })
}
