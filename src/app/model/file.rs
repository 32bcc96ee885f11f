//! A file in the side bar, with the choices that belong to it alone.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Build, Shader, Source, Step};
use crate::app::job::{Job, Workers};
use crate::app::selection::Selection;
use crate::document::Entry;
use crate::dxil::Register;
use crate::gpu::Gpu;
use crate::profile::{Format, Options};

/// What the user tells of a shader's resources. Registers mean other things in other files.
#[derive(Clone, PartialEq)]
pub struct Overrides {
    pub bound: BTreeMap<Register, u32>,
    pub formats: BTreeMap<Register, Format>,
}

pub struct OpenFile {
    pub source: Source,
    /// The chosen entry point's name; without a match, the first one shows.
    pub entry_name: Option<String>,
    pub overrides: Overrides,
    pub selection: Selection,
    pub build: Build,
    reloads: u32,
    shader: Job<u32, Result<Arc<Shader>, String>>,
}

impl OpenFile {
    pub fn new(source: Source, options: &Options, entry_name: Option<String>) -> Self {
        Self {
            source,
            entry_name,
            overrides: Overrides { bound: options.bound.clone(), formats: options.formats.clone() },
            selection: Selection::default(),
            build: Build::default(),
            reloads: 0,
            shader: Job::default(),
        }
    }

    pub fn reload(&mut self) {
        self.reloads += 1;
        self.selection.clear();
        self.build = Build::default();
        self.shader.hold();
    }

    pub fn choose_entry(&mut self, name: String) {
        self.entry_name = Some(name);
        self.selection.clear();
        self.build = Build::default();
    }

    /// Starts whatever is still to be read or translated. Only the file on show needs it.
    pub fn update(&mut self, workers: &Workers, gpu: &Arc<Gpu>, options: &Options) {
        let source = self.source.clone();
        self.shader.want(workers, &self.reloads, move |_| Shader::load(&source));
        if let (Step::Done(shader), Some(entry)) = (self.shader(), self.entry()) {
            let (shader, entry) = (Arc::clone(shader), entry.clone());
            let Overrides { bound, formats } = self.overrides.clone();
            let options = Options { bound, formats, ..options.clone() };
            self.build.update(workers, gpu, (&shader, &entry, options));
        }
    }

    pub fn shader(&self) -> Step<&Arc<Shader>> {
        match self.shader.current().map(|result| result.map(|loaded| &**loaded)) {
            None => Step::Running,
            Some(Ok(Ok(shader))) => Step::Done(shader),
            Some(Ok(Err(message))) => Step::Unavailable(message.clone()),
            Some(Err(crash)) => Step::Unavailable(crash.to_string()),
        }
    }

    pub fn entry(&self) -> Option<&Entry> {
        let document = &self.shader().done()?.document;
        let named = self.entry_name.as_ref().and_then(|name| document.entry(name));
        named.or(document.entries().first())
    }

    /// The name that was asked for, if the file has no such entry point.
    pub fn missing_entry(&self) -> Option<&str> {
        let document = &self.shader().done()?.document;
        self.entry_name.as_deref().filter(|name| document.entry(name).is_none())
    }
}
