//! Every shader's names and notes, by its hash.
//!
//! The files are small, and are written before the dialog closes, so that quitting loses nothing.
//! Each write starts from what the file holds then. That keeps the names given in another window,
//! and leaves alone a file that cannot be understood; changes then wait in a file beside it.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;

use super::file;
use crate::dxil::{Marked, Markup, Remark};
use crate::files::write_atomically;

/// By default it has no folder, and forgets all when the window closes.
#[derive(Clone, Default)]
pub struct MarkupStore {
    folder: Option<PathBuf>,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    shaders: FxHashMap<String, Kept>,
    problem: Option<String>,
}

#[derive(Default)]
struct Kept {
    markup: Arc<Markup>,
    /// The changes that the shader's file lacks. An empty remark removes one.
    unsaved: Markup,
}

fn pending_path(path: &Path) -> PathBuf {
    path.with_extension("pending.json")
}

impl Kept {
    /// Takes in the changes that wait beside the file at `path`.
    fn take_pending(&mut self, path: &Path, hash: &str) -> Result<(), String> {
        let path = pending_path(path);
        let read =
            file::read(&path, hash).map_err(|cause| format!("{} {cause}", path.display()))?;
        for (marked, remark) in read.unwrap_or_default() {
            self.unsaved.entry(marked).or_insert(remark);
        }
        self.rest_on(Markup::clone(&self.markup));
        Ok(())
    }

    fn rest_on(&mut self, mut markup: Markup) {
        markup.extend(self.unsaved.clone());
        markup.retain(|_, remark| *remark != Remark::default());
        if *self.markup != markup {
            self.markup = Arc::new(markup);
        }
    }
}

impl MarkupStore {
    pub fn in_folder(folder: Option<PathBuf>) -> Self {
        Self { folder, ..Self::default() }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn path(&self, hash: &str) -> Option<PathBuf> {
        Some(self.folder.as_ref()?.join(format!("{hash}.json")))
    }

    /// Takes in what the shader's file now holds.
    pub fn load(&self, hash: &str) {
        let Some(path) = self.path(hash) else { return };
        let mut state = self.state();
        let kept = state.shaders.entry(hash.to_owned()).or_default();
        let pending = kept.take_pending(&path, hash);
        let saved = file::read(&path, hash).map_err(|cause| format!("{} {cause}", path.display()));
        if let Err(cause) = saved.map(|it| kept.rest_on(it.unwrap_or_default())).and(pending) {
            state.problem = Some(format!("Saved names are left out: {cause}"));
        }
    }

    /// The same one until it changes.
    pub fn get(&self, hash: &str) -> Option<Arc<Markup>> {
        Some(Arc::clone(&self.state().shaders.get(hash)?.markup)).filter(|it| !it.is_empty())
    }

    /// For the user, about a file that could not be loaded.
    pub fn take_problem(&self) -> Option<String> {
        self.state().problem.take()
    }

    /// After an error it still holds until the window closes.
    pub fn set(&self, hash: &str, marked: Marked, remark: Remark) -> Result<(), String> {
        self.change(hash, Markup::from([(marked, remark)]))
    }

    fn change(&self, hash: &str, changes: Markup) -> Result<(), String> {
        let mut state = self.state();
        let kept = state.shaders.entry(hash.to_owned()).or_default();
        kept.unsaved.extend(changes);
        kept.rest_on(Markup::clone(&kept.markup));
        let Some(path) = self.path(hash) else { return Ok(()) };
        let failure = |cause: String| format!("The names are not saved: {cause}");
        let write = |path: &Path, markup: &Markup| {
            let made = path.parent().map_or(Ok(()), std::fs::create_dir_all);
            made.and_then(|()| write_atomically(path, &file::spell(markup, hash)?))
                .map_err(|error| failure(format!("{} cannot be written: {error}", path.display())))
        };
        let (beside, pending) = (pending_path(&path), kept.take_pending(&path, hash));
        match file::read(&path, hash) {
            Ok(saved) => kept.rest_on(saved.unwrap_or_default()),
            Err(cause) => {
                pending.map_err(failure)?;
                write(&beside, &kept.unsaved)?;
                let (path, beside) = (path.display(), beside.display());
                return Err(format!("The new names are kept in {beside}, since {path} {cause}"));
            }
        }
        write(&path, &kept.markup)?;
        kept.unsaved.clear();
        if pending.is_ok() {
            std::fs::remove_file(beside).ok();
        }
        Ok(())
    }

    /// It replaces only a file of names for the same shader.
    pub fn export(&self, hash: &str, path: &Path) -> Result<(), String> {
        let markup = self.get(hash).ok_or("This shader has no names or notes yet")?;
        if path.metadata().is_ok_and(|found| found.len() > 0) {
            file::read(path, hash)
                .map_err(|cause| format!("Not exported: {} {cause}", path.display()))?;
        }
        let written = file::spell(&markup, hash).and_then(|bytes| write_atomically(path, &bytes));
        written.map_err(|error| format!("Cannot write {}: {error}", path.display()))
    }

    /// Adds what the user has not said otherwise, and counts where they have.
    pub fn import(&self, hash: &str, path: &Path) -> Result<usize, String> {
        let read =
            file::read(path, hash).and_then(|it| it.ok_or_else(|| "does not exist".to_owned()));
        let mut theirs =
            read.map_err(|cause| format!("Not imported: {} {cause}", path.display()))?;
        self.load(hash);
        let (ours, mut differing) = (self.get(hash).unwrap_or_default(), 0);
        for (marked, remark) in &mut theirs {
            let Some(own) = ours.get(marked) else { continue };
            for (given, own) in [(&mut remark.name, &own.name), (&mut remark.note, &own.note)] {
                differing += usize::from(given.is_some() && own.is_some() && given != own);
                *given = own.clone().or(given.take());
            }
        }
        self.change(hash, theirs).map(|()| differing)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn named(store: &MarkupStore, register: &str, name: &str) -> Result<(), String> {
        let remark = Remark { name: Some(name.to_owned()), note: None };
        store.set("ab", Marked::Resource(register.parse().unwrap()), remark)
    }

    fn names(store: &MarkupStore) -> Vec<String> {
        store.get("ab").unwrap().values().flat_map(|it| it.name.clone()).collect()
    }

    #[test]
    fn two_windows_keep_each_others_names() {
        let folder = tempfile::tempdir().unwrap();
        let [first, second, later] =
            [(); 3].map(|()| MarkupStore::in_folder(Some(folder.path().join("names"))));
        named(&first, "t0", "a").unwrap();
        named(&second, "t1", "b").unwrap();
        named(&first, "t2", "c").unwrap();
        second.set("ab", Marked::Resource("t0".parse().unwrap()), Remark::default()).unwrap();
        later.load("ab");
        assert_eq!(names(&later), ["b", "c"]);
    }

    #[test]
    fn a_damaged_or_newer_file_is_never_overwritten() {
        for text in ["{\"version\": 1, \"sha", "{\"version\": 2}"] {
            let folder = tempfile::tempdir().unwrap();
            let (store, path) =
                (MarkupStore::in_folder(Some(folder.path().into())), folder.path().join("ab.json"));
            std::fs::write(&path, text).unwrap();
            store.load("ab");
            assert!(store.take_problem().unwrap().contains("ab.json"));
            assert!(named(&store, "t0", "a").unwrap_err().contains("kept in"));
            assert!(store.export("ab", &path).is_err());
            assert_eq!(std::fs::read_to_string(&path).unwrap(), text);

            let restarted = || {
                let store = MarkupStore::in_folder(Some(folder.path().into()));
                store.load("ab");
                store
            };
            assert_eq!(names(&restarted()), ["a"]);

            std::fs::remove_file(&path).unwrap();
            named(&restarted(), "t1", "b").unwrap();
            assert_eq!(names(&restarted()), ["a", "b"]);
            assert!(!pending_path(&path).exists());
        }
    }

    #[test]
    fn an_import_adds_to_the_users_own_names() {
        let folder = tempfile::tempdir().unwrap();
        let (ours, theirs, path) =
            (MarkupStore::default(), MarkupStore::default(), folder.path().join("a.json"));
        named(&ours, "t0", "mine").unwrap();
        named(&theirs, "t0", "other").unwrap();
        named(&theirs, "t1", "new").unwrap();
        theirs.export("ab", &path).unwrap();
        assert_eq!(ours.import("ab", &path), Ok(1));
        assert_eq!(names(&ours), ["mine", "new"]);
        assert!(ours.import("cd", &path).unwrap_err().contains("is for the shader with hash ab"));
    }
}
