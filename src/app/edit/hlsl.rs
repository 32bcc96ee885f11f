//! HLSL that is being edited, with its includes, and what it last compiled to.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Surroundings;
use super::arguments::Recorded;
use super::compile::{Good, Order, Outcome, Recipe, Text};
use super::delayed::Delayed;
use super::draft::{Draft, Home};
use super::tree::closest;
use crate::app::code::{CodeText, Language};
use crate::app::job::{Same, Task};
use crate::app::model::{HlslText, Shader, Source};
use crate::app::watch::Watch;
use crate::dxil::debug::FileId;
use crate::files::{self, Choices, Form, paths};

/// What an edit starts from.
pub enum Basis {
    Decompiled(Arc<CodeText>),
    DebugInfo,
    /// The file that was opened, and those that it includes.
    File,
}

pub struct HlslEdit {
    /// The main file first.
    pub(super) drafts: Vec<Draft>,
    pub shown: usize,
    pub(super) recipe: Recipe,
    /// Where a container is, or was last saved.
    pub(super) containers: Vec<Home>,
    pub(super) dxc: Option<PathBuf>,
    /// Of the last compilation, whose shader has moved to `last_good`.
    pub(super) outcome: Outcome,
    last_good: Option<Good>,
    compiling: Delayed<Order, Outcome>,
    watch: Option<Arc<Watch>>,
    /// Each draft's home as it was known, and as it is.
    rereading: Option<Task<Vec<(Home, Home)>>>,
}

impl HlslEdit {
    /// It may read files.
    pub(super) fn new(
        basis: Basis,
        source: &Source,
        original: Option<Arc<Shader>>,
        choices: &Choices,
        view: Option<(String, usize)>,
    ) -> Result<Self, String> {
        let draft = |path, text: &str| Draft::new(path, text.as_bytes(), Language::Hlsl);
        let (mut drafts, recipe) = match (basis, &original, source.path()) {
            (Basis::Decompiled(code), ..) => {
                let path = source.export_path("decompiled.hlsl").display().to_string();
                (vec![draft(path, code.as_str())], Recipe::FirstLine)
            }
            (Basis::DebugInfo, Some(shader), _) => {
                let files = shader.document.debug_info().lines.files.iter();
                let drafts = files.map(|file| draft(file.name.clone(), &file.text)).collect();
                (drafts, Recipe::Recorded(Arc::new(Recorded::of(&shader.document))))
            }
            (Basis::File, _, Some(path)) => {
                (read_sources(path, original.as_deref(), choices)?, Recipe::File(choices.clone()))
            }
            _ => return Err("it has no source".to_owned()),
        };
        let (file, line) = view.unwrap_or_default();
        let shown = closest(drafts.iter().map(|it| &*it.path), &file).unwrap_or(0);
        drafts.get_mut(shown).ok_or("it has no source")?.start_at(line);
        let opened = original.zip(source.path()).and_then(|(shader, path)| own_file(&shader, path));
        Ok(Self {
            drafts,
            shown,
            recipe,
            containers: opened.into_iter().collect(),
            dxc: None,
            outcome: Outcome::default(),
            last_good: None,
            compiling: Delayed::default(),
            watch: None,
            rereading: None,
        })
    }

    pub fn is_decompiled(&self) -> bool {
        self.recipe == Recipe::FirstLine
    }

    /// The text on show.
    pub fn code(&self) -> &Arc<CodeText> {
        self.drafts[self.shown].buffer.code()
    }

    pub(super) fn last_good(&self) -> Option<&Good> {
        self.last_good.as_ref()
    }

    pub(super) fn is_busy(&self) -> bool {
        self.compiling.is_busy()
    }

    /// The compiled lines and the file among them that is on show, unless it has changed since.
    pub fn lines(&self) -> Option<(&Arc<HlslText>, FileId)> {
        let good = self.last_good()?;
        let is_current = Arc::ptr_eq(&good.texts.get(self.shown)?.code.0, self.code());
        let paths = good.lines.files.iter().map(|file| &*file.path);
        let file = match self.shown {
            0 => 0,
            shown => closest(paths, &self.drafts[shown].path)?,
        };
        is_current.then_some((&good.lines, FileId(file as u32)))
    }

    /// Scrolls to a line of a compiled file.
    pub fn reveal(&mut self, lines: &HlslText, file: FileId, line: usize) {
        let paths = self.drafts.iter().map(|draft| &*draft.path);
        let found = match (file.index(), lines.files.get(file.index())) {
            (1.., Some(file)) => closest(paths, &file.path),
            _ => Some(0),
        };
        self.shown = found.unwrap_or(self.shown);
        if let Some(draft) = found.and_then(|at| self.drafts.get_mut(at)) {
            draft.editor.reveal(draft.buffer.code().content(line));
        }
    }

    pub(super) fn order(&self, original: Option<&Arc<Shader>>, choices: &Choices) -> Order {
        let is_file = matches!(self.recipe, Recipe::File(_));
        let text = |draft: &Draft| Text {
            path: draft.path.as_str().into(),
            code: Same(Arc::clone(draft.buffer.code())),
            is_on_disk: !draft.is_unsaved()
                && draft.home.as_ref().is_some_and(|it| it.path == Path::new(&draft.path)),
        };
        Order {
            texts: self.drafts.iter().map(text).collect(),
            recipe: if is_file { Recipe::File(choices.clone()) } else { self.recipe.clone() },
            original: original.cloned().map(Same),
            dxc: choices.dxc.clone(),
        }
    }

    pub(super) fn update(&mut self, around: Surroundings) {
        self.follow_disk(around);
        self.dxc.clone_from(&around.choices.dxc);
        let origin = around.source.path().unwrap_or(Path::new("")).to_owned().into();
        let projects = around.projects.clone();
        let compile = move |order: Order, stop: &_| order.compile(origin, &projects, stop);
        if let Some(result) = self.compiling.want(
            around.workers,
            self.order(around.original, around.choices),
            compile,
        ) {
            self.outcome = result.unwrap_or_else(Outcome::failure);
            if let Some(good) = self.outcome.good.take() {
                self.last_good.replace(good).into_iter().for_each(|it| around.workers.discard(it));
            }
        }
    }

    fn follow_disk(&mut self, around: Surroundings) {
        let found = Task::take_finished(&mut self.rereading).and_then(Result::ok);
        for (known, found) in found.unwrap_or_default() {
            // A draft that was saved meanwhile knows better.
            let draft = self.drafts.iter_mut().find(|draft| draft.home.as_ref() == Some(&known));
            draft.into_iter().for_each(|draft| draft.note_on_disk(found.clone()));
        }
        let mut homes = self.drafts.iter().filter_map(|draft| draft.home.as_ref()).peekable();
        let Some(first) = homes.peek().filter(|_| self.rereading.is_none()) else { return };
        let is_new = self.watch.is_none();
        let watch = self.watch.get_or_insert_with(|| around.workers.watcher().watch(&first.path));
        if watch.take_change() || is_new {
            let (watch, homes): (_, Vec<_>) = (Arc::clone(watch), homes.cloned().collect());
            self.rereading = Some(around.workers.spawn(move || {
                watch.include(homes.iter().map(|home| home.path.clone()));
                watch.note_reading();
                let reread = |home: Home| Home::read(&home.path).ok().map(|found| (home, found));
                homes.into_iter().filter_map(reread).collect()
            }));
        }
    }

    /// Call it when a draft has got another home.
    pub(super) fn watch_again(&mut self) {
        self.watch = None;
    }
}

fn read_sources(
    main: &Path,
    compiled: Option<&Shader>,
    choices: &Choices,
) -> Result<Vec<Draft>, String> {
    let main = Home::read(&paths::normal(main)).map_err(|error| error.to_string())?;
    let files = compiled.iter().flat_map(|it| it.document.debug_info().lines.files.iter().skip(1));
    let named = files::includes(&main.path, &choices.dxc_arguments);
    let included = files.map(|file| PathBuf::from(&file.name)).chain(named);
    let included: BTreeSet<_> = included.map(|path| paths::normal(&path)).collect();
    let included = included.iter().filter(|path| **path != main.path && path.is_file());
    let included: Vec<_> = included.filter_map(|path| Home::read(path).ok()).collect();
    Ok([main].into_iter().chain(included).map(Draft::of_file).collect())
}

/// The opened file, if it is the container and nothing else: only then may an edit replace it.
fn own_file(shader: &Shader, path: &Path) -> Option<Home> {
    let bytes = shader.document.bytes();
    (shader.form == Form::Container).then(|| {
        let found = Home::read(path).ok().filter(|found| found.bytes.starts_with(bytes));
        found.unwrap_or_else(|| Home { path: path.to_owned(), bytes: bytes.into() })
    })
}
