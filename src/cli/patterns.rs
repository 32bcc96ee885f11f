//! Expands `*` and `?` in the names of inputs, which Windows' shells leave to the program.

use std::path::{Component, Path, PathBuf};

use glob::{MatchOptions, Pattern};
use walkdir::WalkDir;

use super::Failure;
use super::arguments::{Arguments, Command};
use crate::files::locate;

/// No option's value is expanded, so that a pattern never picks a file to be written.
pub fn expand(arguments: &mut Arguments) -> Result<(), Failure> {
    let Some(command) = &mut arguments.command else {
        return expand_all(&mut arguments.window.paths);
    };
    let single = match command {
        Command::Check(it) => return expand_all(&mut it.paths),
        Command::Run(it) => return expand_all(&mut it.files),
        Command::Dis(it) => vec![&mut it.file],
        Command::Info(it) => vec![&mut it.file],
        Command::Translate(it) => vec![&mut it.file],
        Command::Decompile(it) => vec![&mut it.file],
        Command::Diff(it) => [&mut it.old].into_iter().chain(&mut it.new).collect(),
        Command::Verify(it) => vec![&mut it.first, &mut it.second],
        Command::Completions(_) => Vec::new(),
    };
    for path in single {
        [*path] = files_named(path)?.try_into().map_err(|all: Vec<_>| {
            Failure::new(format!(
                "{} matches {} files, and one is needed",
                path.display(),
                all.len()
            ))
        })?;
    }
    Ok(())
}

fn expand_all(paths: &mut Vec<PathBuf>) -> Result<(), Failure> {
    *paths = paths.iter().map(|it| files_named(it)).collect::<Result<Vec<_>, _>>()?.concat();
    Ok(())
}

/// The path itself, unless it is a pattern.
fn files_named(path: &Path) -> Result<Vec<PathBuf>, Failure> {
    let is_plain = |part: &Component| match part {
        Component::Normal(name) => !name.to_string_lossy().contains(['*', '?']),
        _ => true,
    };
    let folder: PathBuf = path.components().take_while(is_plain).collect();
    let rest = path.strip_prefix(&folder).unwrap_or(path);
    if rest.as_os_str().is_empty() || locate(path).0.exists() {
        return Ok(vec![path.to_owned()]);
    }
    let pattern = Pattern::new(&folded(rest).replace('[', "[[]")).map_err(|error| {
        Failure::new(format!("{} is no pattern: {}", path.display(), error.msg))
    })?;
    let depth = if rest.iter().any(|it| it == "**") { usize::MAX } else { rest.iter().count() };
    let root = if folder.as_os_str().is_empty() { Path::new(".") } else { &folder };
    let walk = WalkDir::new(root).min_depth(1).max_depth(depth).follow_links(true);
    let how = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
    let found: Vec<_> = (walk.sort_by_file_name().into_iter().flatten())
        .filter_map(|entry| {
            let below = entry.path().strip_prefix(root).ok()?;
            pattern.matches_with(&folded(below), how).then(|| folder.join(below))
        })
        .collect();
    match found.is_empty() {
        true => Err(Failure::new(format!("no file matches {}", path.display()))),
        false => Ok(found),
    }
}

fn folded(path: &Path) -> String {
    let text = path.to_string_lossy();
    if cfg!(windows) { text.to_lowercase() } else { text.into_owned() }
}
