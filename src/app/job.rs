//! Background work. A view asks each frame for the result that it wants, and never waits for it.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{Receiver, TryRecvError, channel};
use std::time::{Duration, Instant};

use eframe::egui;

use super::memory::release_freed_pages;
use super::watch::Watcher;
use crate::document::contained;

/// As much as the command line's main thread has.
const STACK_BYTES: usize = 8 << 20;
/// Work that takes longer may have freed much memory.
const LONG_WORK: Duration = Duration::from_millis(100);

/// Work that ended in a panic, or could not start.
#[derive(Clone, Debug, thiserror::Error)]
#[error("internal error: {0}")]
pub struct Crash(String);

/// Starts threads, and wakes the window when one ends.
#[derive(Clone)]
pub struct Workers {
    context: egui::Context,
    started: Arc<AtomicU64>,
    finished: Arc<AtomicU64>,
    watcher: Watcher,
}

impl Workers {
    pub fn new(context: egui::Context) -> Self {
        let watcher = Watcher::new(context.clone());
        Self { context, started: Arc::default(), finished: Arc::default(), watcher }
    }

    pub fn watcher(&self) -> &Watcher {
        &self.watcher
    }

    pub fn started(&self) -> u64 {
        self.started.load(Ordering::SeqCst)
    }

    pub fn finished(&self) -> u64 {
        self.finished.load(Ordering::SeqCst)
    }

    pub fn spawn<T: Send + 'static>(&self, work: impl FnOnce() -> T + Send + 'static) -> Task<T> {
        let (sender, receiver) = channel();
        let workers = self.clone();
        self.started.fetch_add(1, Ordering::SeqCst);
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
            let start = Instant::now();
            let result = contained(work).map_err(|panic| Crash(panic.to_string()));
            // Nobody listens if the result is no longer wanted.
            sender.send(result).ok();
            workers.finished.fetch_add(1, Ordering::SeqCst);
            workers.context.request_repaint();
            if start.elapsed() > LONG_WORK {
                release_freed_pages();
            }
        });
        if thread.is_err() {
            self.finished.fetch_add(1, Ordering::SeqCst);
        }
        Task(receiver)
    }

    /// Frees something large away from the window's thread.
    pub fn discard(&self, value: impl Send + 'static) {
        self.spawn(move || drop(value));
    }
}

/// One piece of work under way. Dropping it drops the result.
pub struct Task<T>(Receiver<Result<T, Crash>>);

impl<T> Task<T> {
    /// Blocks, so it is only for when the window has closed.
    pub fn wait(self) {
        self.0.recv().ok();
    }

    /// Takes the result out of a finished task, leaving `None` in its place.
    pub fn take_finished(task: &mut Option<Self>) -> Option<Result<T, Crash>> {
        let result = match task.as_ref()?.0.try_recv() {
            Ok(result) => result,
            Err(TryRecvError::Empty) => return None,
            Err(TryRecvError::Disconnected) => Err(Crash("no thread could be started".to_owned())),
        };
        *task = None;
        Some(result)
    }
}

/// The result for the key last asked for. One thread runs at a time, so a value that the user
/// drags through a hundred steps costs two runs, and a result for an outdated key is dropped.
pub struct Job<K, T> {
    task: Option<Task<T>>,
    running: Option<K>,
    done: Option<(K, Result<Arc<T>, Crash>)>,
    is_current: bool,
}

impl<K, T> Default for Job<K, T> {
    fn default() -> Self {
        Self { task: None, running: None, done: None, is_current: false }
    }
}

impl<K: Clone + PartialEq + Send + 'static, T: Send + 'static> Job<K, T> {
    pub fn want(&mut self, workers: &Workers, key: &K, work: impl FnOnce(K) -> T + Send + 'static) {
        if let Some(result) = Task::take_finished(&mut self.task)
            && let Some(finished) = self.running.take().filter(|finished| finished == key)
        {
            self.done = Some((finished, result.map(Arc::new)));
        }
        self.is_current = self.done.as_ref().is_some_and(|(done, _)| done == key);
        if !self.is_current && self.task.is_none() {
            let key = key.clone();
            self.running = Some(key.clone());
            self.task = Some(workers.spawn(move || work(key)));
        }
    }

    /// Makes the result outdated while its input is not ready.
    pub fn hold(&mut self) {
        self.is_current = false;
    }

    pub fn current(&self) -> Option<Result<&Arc<T>, &Crash>> {
        self.latest().filter(|_| self.is_current)
    }

    /// The last result, which may be outdated: it keeps a pane from flickering.
    pub fn latest(&self) -> Option<Result<&Arc<T>, &Crash>> {
        self.done.as_ref().map(|(_, result)| result.as_ref())
    }
}

/// A key that compares by identity.
pub struct Same<T>(pub Arc<T>);

impl<T> Clone for Same<T> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<T> PartialEq for Same<T> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn finish(job: &mut Job<u32, u32>, workers: &Workers, key: u32, work: fn(u32) -> u32) {
        loop {
            job.want(workers, &key, work);
            if job.latest().is_some() {
                return;
            }
            std::thread::yield_now();
        }
    }

    #[test]
    fn a_result_for_an_outdated_key_is_never_shown() {
        let workers = Workers::new(egui::Context::default());
        let mut job = Job::default();
        job.want(&workers, &1, |key| key * 10);
        finish(&mut job, &workers, 2, |key| key * 10);
        assert_eq!(**job.current().unwrap().unwrap(), 20);
    }

    #[test]
    fn a_panic_becomes_a_message() {
        let mut job = Job::default();
        finish(&mut job, &Workers::new(egui::Context::default()), 7, |key| panic!("key {key}"));
        assert!(job.current().unwrap().unwrap_err().to_string().contains("error: key 7"));
    }
}
