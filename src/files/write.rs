//! The one place that writes files: whole or not at all, and never over an input.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use super::protected::input_at;

/// A failed or interrupted write leaves what was at `path` as it was.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    if let Some(input) = input_at(path).filter(|input| input.is_file()) {
        return Err(io::Error::other(format!("it would overwrite the input {}", input.display())));
    }
    replace(path, bytes)
}

/// Leaves a file that holds these bytes alone, so that a build sees no change.
pub fn write_if_changed(path: &Path, bytes: &[u8]) -> io::Result<()> {
    if holds(path, bytes) { Ok(()) } else { write_atomically(path, bytes) }
}

pub(super) fn holds(path: &Path, bytes: &[u8]) -> bool {
    fs::metadata(path).is_ok_and(|found| found.is_file() && found.len() == bytes.len() as u64)
        && fs::read(path).is_ok_and(|found| found == bytes)
}

/// Saves an edited document, which may replace `origin`, the file that it was loaded from, but no
/// other input.
pub fn write_back(path: &Path, origin: &Path, bytes: &[u8]) -> io::Result<()> {
    match (fs::canonicalize(path), fs::canonicalize(origin)) {
        (Ok(path), Ok(origin)) if path == origin => replace(&path, bytes),
        _ => write_atomically(path, bytes),
    }
}

/// Replaces a file, input or not, that is gone or still holds the `known` bytes.
#[cfg(feature = "gui")]
pub fn write_unless_changed(path: &Path, known: &[u8], bytes: &[u8]) -> io::Result<()> {
    if path.exists() && !holds(path, known) {
        return Err(io::Error::other("it has changed on disk, so save under another name"));
    }
    replace(path, bytes)
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    let is_null_device = cfg!(windows) && path.as_os_str().eq_ignore_ascii_case("NUL");
    if is_null_device || existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
        // A device or a pipe must not be replaced; a folder gives its own error.
        return fs::File::options().write(true).open(path)?.write_all(bytes);
    }
    if existing.as_ref().is_some_and(|metadata| metadata.permissions().readonly()) {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
    }
    // Replace the file that a link points to, not the link.
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let folder = path.parent().filter(|parent| !parent.as_os_str().is_empty());
    // Made by hand because tempfile's own files are private, whatever the umask says.
    let mut staged = tempfile::Builder::new()
        .prefix(".dxlens-")
        .make_in(folder.unwrap_or(Path::new(".")), |staged| fs::File::create_new(staged))?;
    staged.write_all(bytes)?;
    if let Some(metadata) = existing {
        staged.as_file().set_permissions(metadata.permissions())?;
    }
    staged.persist(&path).map(drop).map_err(|error| error.error)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_replaced_with_nothing_left_beside_it() {
        let folder = tempfile::tempdir().unwrap();
        let (path, ordinary) = (folder.path().join("a.wgsl"), folder.path().join("b.wgsl"));
        write_atomically(&path, b"a longer first text").unwrap();
        write_atomically(&path, b"second").unwrap();
        assert_eq!(fs::read(&path).unwrap(), b"second");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);

        fs::write(&ordinary, b"").unwrap();
        let permissions = |path: &Path| fs::metadata(path).unwrap().permissions();
        assert_eq!(permissions(&path), permissions(&ordinary));
    }
}
