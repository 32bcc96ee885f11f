//! Finds each shader that a description names among the files.

use std::path::{Path, PathBuf};

use super::inputs::in_file;
use crate::cli::Failure;
use crate::cli::arguments::Run;
use crate::document::{Document, Entry};
use crate::run::Description;

pub struct Stage<'a> {
    pub path: &'a Path,
    pub document: &'a Document,
    pub entry: &'a Entry,
}

impl<'a> Stage<'a> {
    pub fn shader(&self) -> (&'a Document, &'a Entry) {
        (self.document, self.entry)
    }
}

fn check_entry(documents: &[Document], chosen: Option<&str>) -> Result<(), Failure> {
    match chosen.filter(|name| documents.iter().all(|it| it.entry(name).is_none())) {
        Some(name) => Err(Failure::new(format!("no file has an entry point named `{name}`"))),
        None => Ok(()),
    }
}

fn only_ray_generation(entries: &[Entry]) -> Option<&Entry> {
    let mut all = entries.iter().filter(|it| it.stage() == crate::dxil::Stage::RayGeneration);
    all.next().filter(|_| all.next().is_none())
}

/// Without a description, each file gives one shader, and a library those around it too.
pub fn one_of_each<'a>(
    arguments: &'a Run,
    documents: &'a [Document],
    chosen: Option<&str>,
) -> Result<Vec<Stage<'a>>, Failure> {
    check_entry(documents, chosen)?;
    let stage = |(path, document): (&'a PathBuf, &'a Document)| match (
        chosen.and_then(|name| document.entry(name)),
        document.entries(),
    ) {
        (Some(entry), _) | (None, [entry]) => Ok(Stage { path, document, entry }),
        (None, []) => Err(Failure::new(format!("{} has no entry point", path.display()))),
        (None, all) if let Some(entry) = only_ray_generation(all) => {
            Ok(Stage { path, document, entry })
        }
        (None, several) => Err(Failure::with_help(
            format!("{} has {} entry points", path.display(), several.len()),
            "choose one with --entry",
        )),
    };
    let stages = arguments.files.iter().zip(documents).map(stage).collect::<Result<Vec<_>, _>>()?;
    Ok(match stages[..] {
        [Stage { path, document, entry }] => {
            let all = document.stages_around(entry).into_iter();
            all.map(|entry| Stage { path, document, entry }).collect()
        }
        _ => stages,
    })
}

/// The stage decides. A name matters only where several shaders have that stage, and `--entry`
/// goes before the description's.
pub fn choose<'a>(
    arguments: &'a Run,
    (file, description): (&Path, &Description),
    documents: &'a [Document],
    chosen: Option<&str>,
) -> Result<Vec<Stage<'a>>, Failure> {
    check_entry(documents, chosen)?;
    let mut stages = Vec::new();
    for shader in &description.shaders {
        let candidates = || {
            arguments.files.iter().zip(documents).flat_map(|(path, document)| {
                let entries =
                    document.entries().iter().filter(|entry| entry.stage() == shader.stage);
                entries.map(move |entry| Stage { path, document, entry })
            })
        };
        let named = |name: &str| candidates().find(|it| it.document.entry(name) == Some(it.entry));
        let only = || candidates().next().filter(|_| candidates().nth(1).is_none());
        let stage = chosen.and_then(named).or_else(|| named(&shader.entry)).or_else(only);
        stages.push(stage.ok_or_else(|| {
            let name = if candidates().next().is_some() {
                format!(" named `{}`", shader.entry)
            } else {
                String::new()
            };
            let message = format!("a {} shader{name} is missing from the files", shader.stage);
            in_file(file, &shader.line.error(message))
        })?);
    }
    let is_used = |document| stages.iter().any(|stage| std::ptr::eq(stage.document, document));
    match arguments.files.iter().zip(documents).find(|&(_, document)| !is_used(document)) {
        Some((path, _)) => Err(Failure::with_help(
            format!("{} is no stage of this pipeline", path.display()),
            "give one file for each of the description's Shaders",
        )),
        None => Ok(stages),
    }
}
