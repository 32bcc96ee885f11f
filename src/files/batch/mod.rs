//! Works through every shader under some paths, on all cores and in a stable order.

mod ordered;
mod query;
mod summary;
#[cfg(feature = "gui")]
mod survey;
mod walk;

use std::io;
use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use self::ordered::Pool;
use self::walk::{Found, walk};
use super::open::{self, Item, OtherKind, has_extension, is_named_as_shader};
use super::protected::{protect, protect_if};
use super::{Choices, Form, OpenError, Opened, Origin, locate};

pub use query::{Facts, Query};
#[cfg(feature = "gui")]
pub use summary::Blocker;
pub use summary::{Blockers, Cause, PassedOver, Verdict};
#[cfg(feature = "gui")]
pub use survey::{Row, survey};

/// A file with more containers than this is shared among the threads.
const MAX_CONTAINERS_FOR_ONE_THREAD: usize = 8;

pub struct Batch<'a> {
    pub paths: &'a [PathBuf],
    pub choices: &'a Choices,
    pub jobs: Option<NonZeroUsize>,
    /// Once it is set, nothing more is started or handed over.
    pub cancel: &'a AtomicBool,
}

pub enum Event<R> {
    Examined(R),
    /// A file in a folder, or one container of several, that is no DXIL.
    PassedOver(OtherKind),
}

/// Counts files, and the containers of a file with several once it has been searched.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Progress {
    pub done: usize,
    pub total: usize,
}

enum Step<R> {
    Done(Vec<Event<R>>),
    Split(PathBuf, Vec<Item>),
}

impl Batch<'_> {
    /// `work` runs on worker threads, once for each container; `take` on this thread.
    pub fn run<R: Send>(
        &self,
        work: impl Fn(Origin, Result<Opened, OpenError>) -> R + Sync,
        mut take: impl FnMut(Event<R>, Progress),
    ) -> io::Result<()> {
        let pool = Pool::new(self.jobs)?;
        let is_cancelled = || self.cancel.load(Ordering::Relaxed);
        // The list is complete before any output is written, which may go into the same folder.
        let files: Vec<_> = walk(self.paths).take_while(|_| !is_cancelled()).collect();
        files.iter().for_each(|file| self.protect(file));
        let mut progress = Progress { done: 0, total: files.len() };
        let mut hand_over = |event, progress: &mut Progress| {
            if is_cancelled() {
                return ControlFlow::Break(());
            }
            progress.done += 1;
            take(event, *progress);
            ControlFlow::Continue(())
        };
        let _ = pool.map(
            files.into_iter(),
            |file| self.examine_file(file, &work),
            |step| match step {
                Step::Done(events) => {
                    progress.total = progress.total + events.len() - 1;
                    events.into_iter().try_for_each(|event| hand_over(event, &mut progress))
                }
                Step::Split(path, items) => {
                    progress.total += items.len() - 1;
                    let examine = |item| self.examine_item(&path, item, &work);
                    pool.map(items.into_iter(), examine, |event| hand_over(event, &mut progress))
                }
            },
        );
        Ok(())
    }

    /// Before any work, since an early file's output may be named like a late input.
    fn protect(&self, file: &Found) {
        match (file.is_in_folder, self.choices.model) {
            (false, _) => protect(locate(&file.path).0),
            (true, Some(_)) if has_extension(&file.path, &["hlsl"]) => protect(&file.path),
            (true, _) => protect_if(&file.path, holds_compiled_shader),
        }
    }

    fn examine_file<R>(
        &self,
        file: Found,
        work: &impl Fn(Origin, Result<Opened, OpenError>) -> R,
    ) -> Step<R> {
        let (path, pick) = if file.is_in_folder { (&*file.path, None) } else { locate(&file.path) };
        let listed = match file.walk_error {
            Some(error) => Err(error.into()),
            None => open::list(path, pick.as_ref().or(self.choices.container.as_ref())),
        };
        let passed_over = |kind| Step::Done(vec![Event::PassedOver(kind)]);
        let failed =
            |error| Step::Done(vec![Event::Examined(work(path.to_owned().into(), Err(error)))]);
        match listed.and_then(|items| self.worth_examining(path, items, file.is_in_folder)) {
            Ok(items) if items.len() > MAX_CONTAINERS_FOR_ONE_THREAD => {
                Step::Split(path.to_owned(), items)
            }
            Ok(items) => {
                Step::Done(items.into_iter().map(|it| self.examine_item(path, it, work)).collect())
            }
            Err(error) if !file.is_in_folder => failed(error),
            Err(OpenError::OtherKind(kind)) => passed_over(kind),
            Err(OpenError::NotThere(..)) => Step::Done(Vec::new()),
            Err(OpenError::Limit(limit)) if !is_named_as_shader(path) => {
                passed_over(OtherKind::Outsized(limit))
            }
            Err(error) => failed(error),
        }
    }

    /// A file with nothing but other kinds is one of that kind. So is a source in a folder,
    /// unless a shader model says that sources are wanted.
    fn worth_examining(
        &self,
        path: &Path,
        items: Vec<Item>,
        is_in_folder: bool,
    ) -> Result<Vec<Item>, OpenError> {
        let wants_source =
            !is_in_folder || self.choices.model.is_some() && has_extension(path, &["hlsl"]);
        let kind = |item: &Item| match item.form {
            Form::Hlsl if !wants_source => Some(OtherKind::Source),
            _ => item.other_kind(),
        };
        match items.first().and_then(kind) {
            Some(first) if items.iter().all(|item| kind(item).is_some()) => Err(first.into()),
            _ => Ok(items),
        }
    }

    fn examine_item<R>(
        &self,
        path: &Path,
        item: Item,
        work: &impl Fn(Origin, Result<Opened, OpenError>) -> R,
    ) -> Event<R> {
        match item.other_kind() {
            Some(kind) => Event::PassedOver(kind),
            None => Event::Examined(work(item.origin(path), item.open(path, self.choices))),
        }
    }
}

/// A damaged shader counts.
fn holds_compiled_shader(path: &Path) -> bool {
    match open::list(path, None) {
        Ok(items) => items.iter().any(|item| item.form != Form::Hlsl),
        Err(error) => !matches!(error, OpenError::OtherKind(_)),
    }
}
