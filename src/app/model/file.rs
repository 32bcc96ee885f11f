//! A file in the side bar, with the choices that belong to it alone.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::carry::Carried;
use super::{Build, Peer, Shader, Source, Step};
use crate::app::job::{Task, Workers};
use crate::app::selection::Selection;
use crate::app::watch::Watch;
use crate::document::Entry;
use crate::dxil::Register;
use crate::profile::{Format, Options};

/// What the user tells of a shader's resources. Registers mean other things in other files.
#[derive(Clone, Default, PartialEq)]
pub struct Overrides {
    pub bound: BTreeMap<Register, u32>,
    pub formats: BTreeMap<Register, Format>,
}

impl Overrides {
    pub fn applied_to(self, base: &Options) -> Options {
        Options { bound: self.bound, formats: self.formats, ..base.clone() }
    }
}

pub struct OpenFile {
    pub source: Source,
    pub overrides: Overrides,
    pub selection: Selection,
    pub build: Build,
    /// The chosen entry point's name; without a match, the first one shows.
    entry_name: Option<String>,
    /// With whether it is the one that was named.
    entry: Option<(Entry, bool)>,
    /// The last that could be read. The selection is of its instructions.
    shader: Option<Arc<Shader>>,
    error: Option<String>,
    is_outdated: bool,
    reading: Option<Task<Result<(Arc<Shader>, Carried), String>>>,
    watch: Option<Arc<Watch>>,
}

impl OpenFile {
    pub fn new(source: Source, options: &Options, entry_name: Option<String>) -> Self {
        Self {
            source,
            overrides: Overrides { bound: options.bound.clone(), formats: options.formats.clone() },
            selection: Selection::default(),
            build: Build::default(),
            entry_name,
            entry: None,
            shader: None,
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

    /// Reads the file if it is new or has changed, and takes the result when it comes.
    pub fn read(&mut self, workers: &Workers) {
        match Task::take_finished(&mut self.reading) {
            Some(Ok(Ok((shader, carried)))) => {
                self.selection.carry(|id| carried.get(id));
                (self.shader, self.error) = (Some(shader), None);
                self.find_entry();
            }
            Some(Ok(Err(message))) => self.error = Some(message),
            Some(Err(crash)) => self.error = Some(crash.to_string()),
            None => {}
        }
        if self.watch.is_none() {
            self.watch = self.source.path().map(|path| workers.watcher().watch(path));
        }
        self.is_outdated |= self.watch.as_ref().is_some_and(|watch| watch.take_change());
        if self.reading.is_none() && std::mem::take(&mut self.is_outdated) {
            let (source, before, watch) =
                (self.source.clone(), self.shader.clone(), self.watch.clone());
            self.reading = Some(workers.spawn(move || {
                watch.iter().for_each(|watch| watch.note_reading());
                let shader = Shader::load(&source)?;
                let carried = before.map(|before| Carried::new(&before, &shader));
                Ok((shader, carried.unwrap_or_default()))
            }));
        }
    }

    pub fn shader(&self) -> Step<&Arc<Shader>> {
        match (&self.error, &self.shader) {
            (Some(message), _) => Step::Unavailable(message.clone()),
            (None, Some(shader)) => Step::Done(shader),
            (None, None) => Step::Running,
        }
    }

    pub fn entry(&self) -> Option<&Entry> {
        self.entry.as_ref().filter(|_| self.error.is_none()).map(|(entry, _)| entry)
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
        })
    }
}
