//! A file in the side bar, with the choices that belong to it alone.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use super::carry::Carried;
use super::slice::slice;
use super::{Build, Direction, LoadError, Peer, Setup, Shader, Source, Step};
use crate::app::edit::{Edits, Surroundings};
use crate::app::job::{Job, Same, Task, Workers};
use crate::app::markup::MarkupStore;
use crate::app::selection::Selection;
use crate::app::stepping::Stepping;
use crate::app::watch::Watch;
use crate::document::Entry;
use crate::dxil::{Markup, Register};
use crate::files::{self, Choices, Form, Layer, Projects};
use crate::finding::InstructionId;
use crate::profile::{Format, Options};

/// What the user tells of a shader's resources. Registers mean other things in other files.
#[derive(Clone, Default, PartialEq)]
pub struct Overrides {
    pub bound: BTreeMap<Register, u32>,
    pub formats: BTreeMap<Register, Format>,
    /// For what has no register of its own, such as an element of a heap. They add to the project's.
    pub bounds_by_name: BTreeMap<String, u32>,
    pub formats_by_name: BTreeMap<String, Format>,
}

impl Overrides {
    pub fn applied_to(self, base: &Options) -> Options {
        let mut options = Options { bound: self.bound, formats: self.formats, ..base.clone() };
        options.bounds_by_name.extend(self.bounds_by_name);
        options.formats_by_name.extend(self.formats_by_name);
        options
    }
}

/// What is in the fields for an HLSL file, until it is compiled.
pub struct Typed {
    pub entry: String,
    pub arguments: String,
}

/// With the roots of the slice.
type SliceKey = (Same<Shader>, Same<Vec<InstructionId>>, Direction);
type MarkingKey = (Same<Shader>, Same<Markup>);
type Loaded = Result<Arc<Shader>, LoadError>;

pub struct OpenFile {
    pub source: Source,
    pub choices: Choices,
    pub typed: Typed,
    pub overrides: Overrides,
    pub selection: Selection,
    pub stepping: Stepping,
    pub build: Build,
    pub edits: Edits,
    /// The chosen entry point's name; without a match, the first one shows.
    entry_name: Option<String>,
    /// With whether it is the one that was named.
    entry: Option<(Entry, bool)>,
    /// The last that could be read.
    loaded: Option<Arc<Shader>>,
    marking: Job<MarkingKey, Arc<Shader>>,
    slicing: Job<SliceKey, Vec<InstructionId>>,
    /// The loaded one under the user's names.
    pub original: Option<Arc<Shader>>,
    /// That, or what an edit compiled to. The selection is of its instructions.
    shader: Option<Arc<Shader>>,
    /// What was on show before it last changed.
    previous: Option<Arc<Shader>>,
    /// From the one on show to the next.
    carrying: Job<[Same<Shader>; 2], Carried>,
    error: Option<LoadError>,
    is_outdated: bool,
    reading: Option<Task<Loaded>>,
    watch: Option<Arc<Watch>>,
}

impl OpenFile {
    pub fn new(source: Source, options: &Options, choices: &Choices) -> Self {
        let arguments = join_words(&choices.dxc_arguments);
        Self {
            source,
            choices: choices.clone(),
            typed: Typed { entry: choices.entry.clone().unwrap_or_default(), arguments },
            overrides: Overrides {
                bound: options.bound.clone(),
                formats: options.formats.clone(),
                ..Overrides::default()
            },
            selection: Selection::default(),
            stepping: Stepping::default(),
            build: Build::default(),
            entry_name: choices.entry.clone(),
            entry: None,
            edits: Edits::default(),
            loaded: None,
            marking: Job::default(),
            slicing: Job::default(),
            original: None,
            shader: None,
            previous: None,
            carrying: Job::default(),
            error: None,
            is_outdated: true,
            reading: None,
            watch: None,
        }
    }

    /// What was read before stays on show until the new is ready.
    pub fn reload(&mut self) {
        self.is_outdated = true;
    }

    /// Compiles HLSL again, as the fields now say.
    pub fn compile(&mut self) {
        let entry = self.typed.entry.trim();
        self.choices.entry = (!entry.is_empty()).then(|| entry.to_owned());
        self.choices.dxc_arguments = split_words(&self.typed.arguments);
        self.entry_name.clone_from(&self.choices.entry);
        self.reload();
    }

    /// An edit stays on show, whatever becomes of its file.
    fn error(&self) -> Option<&LoadError> {
        self.error.as_ref().filter(|_| !self.edits.is_active() || self.shader.is_none())
    }

    pub fn is_hlsl(&self) -> bool {
        match self.error() {
            Some(error) => matches!(error, LoadError::Hlsl(_)),
            None => self.shader.as_ref().is_some_and(|shader| shader.form == Form::Hlsl),
        }
    }

    /// Whether it belongs in a table.
    pub fn holds_many(&self) -> bool {
        self.error == Some(LoadError::Many) && !self.edits.is_active()
    }

    pub fn is_reading(&self) -> bool {
        self.reading.is_some()
    }

    pub fn choose_entry(&mut self, name: String) {
        self.entry_name = Some(name);
        self.selection.clear();
        self.find_entry();
    }

    fn find_entry(&mut self) {
        self.entry = self.shader.as_ref().and_then(|shader| {
            let named = self.entry_name.as_ref().and_then(|name| shader.document.entry(name));
            Some((named.or(shader.document.entries().first())?.clone(), named.is_some()))
        });
    }

    /// Starts whatever is to be read or compiled, and takes the results when they come.
    pub fn update(&mut self, workers: &Workers, setup: &Setup) {
        if self.choices.dxc != setup.dxc {
            self.choices.dxc.clone_from(&setup.dxc);
            self.is_outdated |= self.is_hlsl();
        }
        self.read(workers, &setup.projects, &setup.markup);
        self.mark(workers, &setup.markup);
        if let Step::Done(output) = self.build.translated()
            && let Some(edit) = self.edits.wgsl_mut(output.entry())
        {
            edit.follow(output);
        }
        let Self { source, choices, original, .. } = self;
        let (original, projects) = (original.as_ref(), &setup.projects);
        self.edits.update(Surroundings { workers, source, original, choices, projects });
        self.show_newest(workers);
        if let (Some(shader), Some(wanted)) = (&self.shader, &mut self.selection.slice) {
            let key = (Same(Arc::clone(shader)), wanted.roots.clone(), wanted.direction);
            self.slicing.want(workers, &key, |(shader, roots, way)| {
                slice(&shader.0.document, &roots.0, way)
            });
            wanted.instructions = self.slicing.current().and_then(Result::ok).cloned();
        }
    }

    fn mark(&mut self, workers: &Workers, store: &MarkupStore) {
        let Some(loaded) = &self.loaded else { return };
        let Some(markup) = store.get(&loaded.hash) else {
            return self.original = Some(Arc::clone(loaded));
        };
        let key = (Same(Arc::clone(loaded)), Same(markup));
        self.marking.want(workers, &key, |(shader, markup)| shader.0.marked(markup.0));
        if let Some(marked) = self.marking.current() {
            self.original = Some(Arc::clone(marked.map_or(loaded, |it| it)));
        }
    }

    fn show_newest(&mut self, workers: &Workers) {
        let newest = self.edits.compiled().or(self.original.as_ref()).cloned().map(Same);
        match (self.shader.clone().map(Same), newest.clone()) {
            (shown, newest) if shown == newest => return,
            // A rename moves no instruction.
            (Some(shown), Some(newest))
                if shown.0.document.bytes() == newest.0.document.bytes() =>
            {
                self.selection.carry(Some);
            }
            (Some(shown), Some(newest)) => {
                self.carrying
                    .want(workers, &[shown, newest], |[from, to]| Carried::new(&from.0, &to.0));
                let Some(carried) = self.carrying.current() else { return };
                self.selection.carry(|id| carried.ok()?.get(id));
                self.stepping.carry(|id| carried.ok()?.get(id));
            }
            _ => {
                self.selection.clear();
                self.stepping.carry(|_| None);
            }
        }
        let is_other = |old: &Arc<Shader>| {
            newest.as_ref().is_some_and(|new| new.0.document.bytes() != old.document.bytes())
        };
        self.previous = self.shader.take().filter(is_other).or(self.previous.take());
        (self.shader, self.carrying) = (newest.map(|it| it.0), Job::default());
        self.find_entry();
    }

    fn read(&mut self, workers: &Workers, projects: &Projects, store: &MarkupStore) {
        match Task::take_finished(&mut self.reading) {
            Some(Ok(Ok(shader))) => {
                self.overrides.follow(&self.layer().cloned().unwrap_or_default(), &shader.layer);
                (self.loaded, self.error) = (Some(shader), None);
            }
            Some(Ok(Err(error))) => self.error = Some(error),
            Some(Err(crash)) => self.error = Some(LoadError::Other(crash.to_string())),
            None => {}
        }
        if self.watch.is_none() {
            self.watch =
                self.source.path().map(|path| workers.watcher().watch(files::locate(path).0));
        }
        self.is_outdated |= self.watch.as_ref().is_some_and(|watch| watch.take_change());
        if self.reading.is_none() && std::mem::take(&mut self.is_outdated) {
            let (source, before, watch) =
                (self.source.clone(), self.loaded.clone(), self.watch.clone());
            let (mut choices, projects, store) =
                (self.choices.clone(), projects.clone(), store.clone());
            // Debug info links the instructions to the source.
            if !choices.dxc_arguments.iter().any(|it| it.get(1..).is_some_and(|it| it == "Zs")) {
                choices.dxc_arguments.extend(["-Zi", "-Qembed_debug"].map(str::to_owned));
            }
            self.reading = Some(workers.spawn(move || {
                let project_files =
                    source.path().map(|it| projects.candidates(it)).unwrap_or_default();
                watch.iter().for_each(|watch| watch.include(project_files.clone()));
                watch.iter().for_each(|watch| watch.note_reading());
                let shader = Shader::load(&source, &choices, &projects, before.as_deref());
                shader.iter().for_each(|shader| store.load(&shader.hash));
                watch.iter().for_each(|watch| {
                    watch_includes(watch, &shader, &choices, project_files.clone())
                });
                shader
            }));
        }
    }

    pub fn shader(&self) -> Step<&Arc<Shader>> {
        match (self.error(), &self.shader) {
            (Some(LoadError::Hlsl(it) | LoadError::Other(it)), _) => Step::Unavailable(it.clone()),
            (None, Some(shader)) => Step::Done(shader),
            (Some(LoadError::Many), _) | (None, None) => Step::Running,
        }
    }

    /// As of the last time that the file could be read.
    pub fn layer(&self) -> Option<&Layer> {
        self.loaded.as_ref().map(|shader| &shader.layer)
    }

    pub fn entry(&self) -> Option<&Entry> {
        self.entry.as_ref().filter(|_| self.error().is_none()).map(|(entry, _)| entry)
    }

    /// The name that was asked for, if the file has no such entry point.
    pub fn missing_entry(&self) -> Option<&str> {
        self.entry_name.as_deref().filter(|_| matches!(self.entry, Some((_, false))))
    }

    pub fn peer(&self) -> Option<Peer> {
        Some(Peer {
            shader: Arc::clone(self.shader().done()?),
            entry: self.entry()?.clone(),
            source: self.source.clone(),
            overrides: self.overrides.clone(),
            choices: self.choices.clone(),
            previous: self.previous.clone(),
        })
    }
}

fn watch_includes(
    watch: &Watch,
    loaded: &Result<Arc<Shader>, LoadError>,
    choices: &Choices,
    project_files: Vec<PathBuf>,
) {
    let named = || files::includes(watch.path(), &choices.dxc_arguments);
    match loaded {
        Ok(shader) if shader.form == Form::Hlsl => {
            // Only the compiler knows the files that a macro names.
            let compiled = shader.document.debug_info().lines.files.iter();
            let compiled = compiled.map(|file| file.name.as_str().into());
            watch.include_only(compiled.chain(named()).chain(project_files).collect());
        }
        Err(LoadError::Hlsl(_)) => watch.include(named()),
        _ => {}
    }
}

pub fn join_words(words: &[String]) -> String {
    let quoted =
        |word: &String| if word.contains(' ') { format!("\"{word}\"") } else { word.clone() };
    words.iter().map(quoted).collect::<Vec<_>>().join(" ")
}

/// Splits at spaces outside double quotes. A backslash is itself, as Windows paths need.
pub fn split_words(text: &str) -> Vec<String> {
    let mut is_quoted = false;
    let words = text.split(|character: char| {
        is_quoted ^= character == '"';
        character.is_whitespace() && !is_quoted
    });
    words.filter(|word| !word.is_empty()).map(|word| word.replace('"', "")).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn quotes_keep_an_argument_together() {
        assert_eq!(
            super::split_words(r#" -D A=1  -I"c:\my shaders" "#),
            ["-D", "A=1", r"-Ic:\my shaders"]
        );
    }
}
