//! Spellings of a path that can be compared, and stored in a file that moves with its project.

use std::path::{Component, Path, PathBuf};

/// Absolute, without `.` and `..`, and through the same links where it can be.
pub fn normal(path: &Path) -> PathBuf {
    let path = if path.as_os_str().is_empty() { Path::new(".") } else { path };
    let mut normal = PathBuf::new();
    for component in std::path::absolute(path).as_deref().unwrap_or(path).components() {
        if component == Component::ParentDir {
            if normal.is_symlink() {
                normal = dunce::canonicalize(&normal).unwrap_or(normal);
            }
            normal.pop();
        } else {
            normal.push(component);
        }
    }
    normal
}

/// The same for every spelling of a path, in letter case too. A link to a file keeps its own name,
/// and the file need not exist. Windows' prefix `\\?\` is left out where it can be.
pub fn real(path: &Path) -> PathBuf {
    let path = normal(path);
    if let Some(real) = dunce::canonicalize(&path).ok().filter(|_| !path.is_symlink()) {
        return real;
    }
    let resolve = |folder: &Path| {
        let folder_itself = dunce::canonicalize(folder).ok().filter(|it| it.is_dir())?;
        let rest = path.strip_prefix(folder).ok()?;
        Some(folder_itself.components().chain(rest.components()).collect())
    };
    path.ancestors().find_map(resolve).unwrap_or_else(|| path.clone())
}

/// The way from `folder` to `path`, both absolute, with `/` on every platform.
pub fn relative(folder: &Path, path: &Path) -> String {
    let shared = folder.components().zip(path.components()).take_while(|(a, b)| a == b).count();
    if shared == 0 {
        return path.display().to_string();
    }
    let up = folder.components().skip(shared).map(|_| "..".into());
    let down = path.components().skip(shared).map(|it| it.as_os_str().to_string_lossy());
    up.chain(down).collect::<Vec<_>>().join("/")
}

/// The folder that a file is in, as [`real`] spells it.
pub fn folder_of(file: &Path) -> PathBuf {
    let mut folder = real(file);
    folder.pop();
    folder
}
