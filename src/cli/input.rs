//! Opens the file that a command names, and chooses its entry points.

use std::path::Path;

use super::{Failure, diagnostics};
use crate::document::{Document, Entry};
use crate::files;

pub fn open(path: &Path) -> Result<Document, Failure> {
    let document = files::open(path)
        .map_err(|error| Failure::new(format!("cannot read {}: {error}", path.display())))?;
    for damage in damage(&document) {
        diagnostics::warning(&format!("{}: {damage}", path.display()), None);
    }
    Ok(document)
}

/// What is wrong with the parts that the code does not depend on.
pub fn damage(document: &Document) -> Vec<String> {
    let errors = document.container().damage;
    let parts = errors.iter().map(|error| format!("a damaged part is left out: {error}"));
    parts.chain(document.debug_info().damage.iter().cloned()).collect()
}

/// The entry point that `--entry` names, or else all of them.
pub fn entries<'a>(document: &'a Document, name: Option<&str>) -> Result<&'a [Entry], Failure> {
    let Some(name) = name else { return Ok(document.entries()) };
    let message = || format!("there is no entry point named `{name}`");
    (document.entry(name).map(std::slice::from_ref))
        .ok_or_else(|| Failure::with_help(message(), choices(document)))
}

/// For a command that works on one entry point.
pub fn one_entry<'a>(document: &'a Document, name: Option<&str>) -> Result<&'a Entry, Failure> {
    match entries(document, name)? {
        [entry] => Ok(entry),
        [] => Err(Failure::with_help(
            "this library has no entry points",
            "mark a function with [shader(\"...\")]; `dxlens dis` shows what is there",
        )),
        many => Err(Failure::with_help(
            format!("this library has {} entry points: choose one with --entry", many.len()),
            choices(document),
        )),
    }
}

fn choices(document: &Document) -> String {
    const MAX_LISTED: usize = 24;
    let entries = document.entries();
    let listed = entries.iter().take(MAX_LISTED);
    let names: Vec<_> =
        listed.map(|entry| format!("{} ({})", entry.name(), entry.stage())).collect();
    match entries.len() {
        0 => "the file has no entry points".to_owned(),
        ..=MAX_LISTED => format!("the file has {}", names.join(", ")),
        _ => format!("the file has {} and more, which `dxlens info` lists", names.join(", ")),
    }
}
