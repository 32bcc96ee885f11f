//! Writes an edit's texts, or the container that they compile to.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, TryRecvError, channel};

use super::compile::Recipe;
use super::draft::Home;
use super::{Edits, Surroundings, Which};
use crate::app::chrome::status::Message;
use crate::app::code::CodeText;
use crate::app::dialog::FileRequest;
use crate::app::job::Task;
use crate::app::look::Icon;
use crate::files::{paths, write_atomically, write_unless_changed};

#[derive(Clone, PartialEq)]
pub enum Wish {
    /// In its home, if it has one.
    Text(Which, usize),
    TextAs(Which, usize),
    Container,
}

enum Written {
    Text(Which, usize, Arc<CodeText>),
    /// With how its interface differs.
    Container(Vec<String>),
}

/// Does one wish at a time.
#[derive(Default)]
pub struct Saver {
    wishes: Vec<Wish>,
    asking: Option<(Wish, Receiver<PathBuf>)>,
    writing: Option<Task<Result<(Home, Written), String>>>,
    /// Why the last one failed.
    pub failure: Option<String>,
}

impl Saver {
    pub fn forget(&mut self, ended: &Which) {
        let is_its = |wish: &Wish| match wish {
            Wish::Text(which, _) | Wish::TextAs(which, _) => which == ended,
            Wish::Container => *ended == Which::Hlsl,
        };
        self.wishes.retain(|wish| !is_its(wish));
        self.asking.take_if(|(wish, _)| is_its(wish));
    }
}

impl Edits {
    pub fn is_saving(&self) -> bool {
        let Saver { wishes, asking, writing, .. } = &self.saver;
        !wishes.is_empty() || asking.is_some() || writing.is_some()
    }

    /// Whether there is work for the next update to start.
    pub fn has_wishes(&self) -> bool {
        let Saver { wishes, asking, writing, .. } = &self.saver;
        self.wanted.is_some() || !wishes.is_empty() && asking.is_none() && writing.is_none()
    }

    /// Each text that has changes or, if none has, the one on show.
    pub fn save(&mut self, which: &Which) {
        let drafts = self.drafts(which).iter().enumerate();
        let mut unsaved: Vec<_> = drafts.filter(|it| it.1.is_unsaved()).map(|it| it.0).collect();
        if unsaved.is_empty() {
            unsaved.push(self.shown(which));
        }
        self.wish(unsaved.into_iter().map(|index| Wish::Text(which.clone(), index)));
    }

    pub(super) fn wish(&mut self, wishes: impl IntoIterator<Item = Wish>) {
        self.saver.failure = None;
        for wish in wishes {
            if !self.saver.wishes.contains(&wish) {
                self.saver.wishes.push(wish);
            }
        }
    }

    pub(super) fn update_saving(&mut self, around: Surroundings) {
        if let Some(result) = Task::take_finished(&mut self.saver.writing) {
            self.finish(result.unwrap_or_else(|crash| Err(crash.to_string())));
        }
        if let Some((wish, answer)) = self.saver.asking.take() {
            match answer.try_recv() {
                Ok(path) => self.write(wish, path, around),
                Err(TryRecvError::Empty) => self.saver.asking = Some((wish, answer)),
                Err(TryRecvError::Disconnected) => self.saver.wishes.clear(),
            }
        }
        let Saver { wishes, asking: None, writing: None, .. } = &mut self.saver else { return };
        if !wishes.is_empty() {
            let wish = wishes.remove(0);
            self.begin(wish, around);
        }
    }

    fn begin(&mut self, wish: Wish, around: Surroundings) {
        let (title, suggested) = match &wish {
            Wish::Text(which, index) | Wish::TextAs(which, index) => {
                let Some(draft) = self.drafts(which).get(*index) else { return };
                let is_decompiled =
                    self.hlsl.as_ref().is_some_and(|it| it.recipe == Recipe::FirstLine);
                let path = match (&draft.home, which) {
                    (Some(home), _) => home.path.clone(),
                    (None, Which::Wgsl(_)) => around.source.export_path("edited.wgsl"),
                    (None, _) if is_decompiled => draft.path.clone().into(),
                    (None, _) => around.source.export_path("hlsl").with_file_name(draft.name()),
                };
                if draft.home.is_some() && matches!(wish, Wish::Text(..)) {
                    return self.write(wish, path, around);
                }
                (if *which == Which::Hlsl { "Save the HLSL" } else { "Save the WGSL" }, path)
            }
            Wish::Container => {
                let opened = around.source.path();
                let saved = self.hlsl.as_ref().and_then(|edit| edit.containers.last());
                let saved = saved.map(|home| home.path.clone()).filter(|it| Some(&**it) != opened);
                (
                    "Save the container",
                    saved.unwrap_or_else(|| around.source.export_path("edited.dxil")),
                )
            }
        };
        let (answer, receiver) = channel();
        self.requests.file = Some(FileRequest { title, saves_as: Some(suggested), answer });
        self.saver.asking = Some((wish, receiver));
    }

    fn write(&mut self, wish: Wish, path: PathBuf, around: Surroundings) {
        self.saver.writing = match wish {
            Wish::Text(which, index) | Wish::TextAs(which, index) => {
                self.drafts(&which).get(index).map(|draft| {
                    let (code, encoding) = (Arc::clone(draft.buffer.code()), draft.encoding);
                    let (home, which) = (draft.home.clone(), which.clone());
                    around.workers.spawn(move || {
                        let home = put(&path, home.as_slice(), encoding.write(code.as_str()))?;
                        Ok((home, Written::Text(which, index, code)))
                    })
                })
            }
            Wish::Container => self.hlsl.as_ref().map(|edit| {
                let (order, homes) =
                    (edit.order(around.original, around.choices), edit.containers.clone());
                around.workers.spawn(move || {
                    let made = order.container();
                    let differences = made.as_ref().map(|it| it.1.clone()).unwrap_or_default();
                    let home = put(&path, &homes, made.map(|it| it.0))?;
                    Ok((home, Written::Container(differences)))
                })
            }),
        };
    }

    fn finish(&mut self, result: Result<(Home, Written), String>) {
        let (home, written) = match result {
            Ok(done) => done,
            Err(text) => {
                self.saver.wishes.clear();
                self.saver.failure = Some(text.clone());
                self.requests.message = Some(Message { icon: Icon::Error, text });
                return;
            }
        };
        let (mut icon, mut text) = (Icon::Good, format!("Saved {}", home.path.display()));
        match written {
            Written::Text(which, index, code) => {
                if let Some(draft) = self.draft_mut(&which, index) {
                    (draft.home, draft.conflict, draft.kept) = (Some(home), None, code);
                }
                self.hlsl.iter_mut().for_each(|edit| edit.watch_again());
            }
            Written::Container(differences) => {
                if let Some(first) = differences.first() {
                    icon = Icon::Warning;
                    text += &format!(", but its interface is not the original's: {first}");
                }
                if let Some(edit) = &mut self.hlsl {
                    edit.containers.retain(|known| known.path != home.path);
                    edit.containers.push(home);
                }
            }
        }
        self.requests.message = Some(Message { icon, text });
    }
}

/// One of the `known` files is replaced only if it is as it was. Any other is the user's choice,
/// unless it is an input.
fn put(path: &Path, known: &[Home], bytes: Result<Vec<u8>, String>) -> Result<Home, String> {
    let failed = |cause: &dyn std::fmt::Display| format!("Cannot save {}: {cause}", path.display());
    let bytes = bytes.map_err(|cause| failed(&cause))?;
    let real = |path: &Path| dunce::canonicalize(path).unwrap_or_else(|_| paths::real(path));
    let home = known.iter().find(|home| real(&home.path) == real(path));
    let written = match home {
        Some(home) => write_unless_changed(path, &home.bytes, &bytes),
        None => write_atomically(path, &bytes),
    };
    written.map_err(|error| failed(&error))?;
    Ok(Home { path: home.map_or(path, |home| &home.path).to_owned(), bytes: bytes.into() })
}
