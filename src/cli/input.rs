//! Opens the file that a command names, and chooses its entry points.

use std::path::Path;

use super::diagnostics::Messages;
use super::{Failure, diagnostics};
use crate::document::{Document, Entry};
use crate::files::{self, Choices, CompileError, OpenError, Opened};

pub fn open(path: &Path, choices: &Choices) -> Result<Document, Failure> {
    Ok(open_with(path, choices, |_| Ok(()))?.document)
}

/// What is damaged is told after `complete`, which may find a PDB.
pub fn open_with(
    path: &Path,
    choices: &Choices,
    complete: impl FnOnce(&mut Document) -> Result<(), Failure>,
) -> Result<Opened, Failure> {
    let mut opened = files::open(path, choices).map_err(|error| unreadable(path, &error))?;
    show_warnings(&opened);
    complete(&mut opened.document)?;
    for damage in damage(&opened.document) {
        diagnostics::warning(&format!("{}: {damage}", opened.origin), None);
    }
    Ok(opened)
}

/// The compiler's, in its own lines.
pub fn show_warnings(opened: &Opened) {
    let mut messages = Messages::new();
    messages.quote(&opened.warnings);
    messages.show();
}

pub fn unreadable(path: &Path, error: &OpenError) -> Failure {
    let mut messages = Messages::new();
    let cause = explain(error, &mut messages);
    messages.show();
    let message = format!("cannot read {}: {cause}", path.display());
    Failure::Unusable { message, help: help(error).map(str::to_owned) }
}

/// The error as one line. What a compiler printed goes to `messages`, in its own lines.
pub fn explain(error: &OpenError, messages: &mut Messages) -> String {
    let text = error.to_string();
    match (error, text.split_once('\n')) {
        (OpenError::Hlsl(CompileError::Failed { .. }), Some((cause, log))) => {
            messages.quote(log);
            cause.to_owned()
        }
        _ => text,
    }
}

pub fn help(error: &OpenError) -> Option<&'static str> {
    Some(match error {
        OpenError::Several(_) | OpenError::NotThere(..) => {
            "choose one with --container or as FILE@PLACE; `dxlens check FILE` lists them all"
        }
        OpenError::Folder => "`dxlens check FOLDER --emit DIR` translates all of it",
        OpenError::Hlsl(CompileError::NoEntry(..)) => {
            "name it with --entry; if a macro or an include defines it, add --shader-model"
        }
        OpenError::Hlsl(CompileError::NoModel(_)) => "name one, as in --shader-model ps_6_0",
        OpenError::Hlsl(CompileError::Failed { .. }) => {
            "--shader-model, --entry and --dxc-arg change how it is compiled"
        }
        _ => return None,
    })
}

/// For a command that needs a shader.
pub fn demand_code(document: &Document) -> Result<(), Failure> {
    if document.is_root_signature() {
        let message = "this is a root signature alone, with no shader";
        return Err(Failure::with_help(message, "`dxlens info` shows its parameters"));
    }
    Ok(())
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
    demand_code(document)?;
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
        1..=MAX_LISTED => format!("the file has {}", names.join(", ")),
        _ => format!("the file has {} and more, which `dxlens info` lists", names.join(", ")),
    }
}
