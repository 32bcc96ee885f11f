//! Background work that follows a value while it is dragged.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use crate::app::job::{Task, Workers};
use crate::interp::{Progress, Settings};

/// Work that takes longer is shown as under way, and is given up when its key changes.
pub const PATIENCE: Duration = Duration::from_millis(400);

/// Unlike a `Job`, it shows each quick result, outdated or not, and then catches up.
pub struct Live<K, T> {
    wanted: Option<K>,
    running: Option<K>,
    task: Option<Task<Result<Arc<T>, String>>>,
    done: Option<(K, Result<Arc<T>, String>)>,
    pub effort: Effort,
}

/// How the work for the wanted key stands. Dropping it ends that work.
#[derive(Default)]
pub struct Effort {
    /// `None` while there is nothing to wait for.
    started: Option<Instant>,
    progress: Arc<Progress>,
    stop: Arc<AtomicBool>,
    is_cancelled: bool,
}

impl Effort {
    pub fn is_long(&self) -> bool {
        !self.is_cancelled && self.elapsed() > PATIENCE
    }

    pub fn elapsed(&self) -> Duration {
        self.started.map(|it| it.elapsed()).unwrap_or_default()
    }

    pub fn is_under_way(&self) -> bool {
        !self.is_cancelled && self.started.is_some()
    }

    /// 0 for work that cannot tell.
    pub fn fraction(&self) -> f32 {
        if self.is_stopped() { 0.0 } else { self.progress.fraction() }
    }

    /// Nothing more is done until the key changes, or until `resume`.
    pub fn cancel(&mut self) {
        self.stop.store(true, Ordering::Relaxed);
        self.is_cancelled = true;
    }

    pub fn resume(&mut self) {
        self.is_cancelled = false;
    }

    pub fn is_cancelled(&self) -> bool {
        self.is_cancelled
    }

    fn is_stopped(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }

    fn start(&mut self) -> Settings {
        (self.started, self.progress, self.stop) =
            (Some(Instant::now()), Arc::default(), Arc::default());
        let (progress, cancel) = (Some(self.progress.clone()), Some(self.stop.clone()));
        Settings { progress, cancel, ..Settings::default() }
    }
}

impl Drop for Effort {
    fn drop(&mut self) {
        self.cancel();
    }
}

impl<K, T> Default for Live<K, T> {
    fn default() -> Self {
        Self { wanted: None, running: None, task: None, done: None, effort: Effort::default() }
    }
}

impl<K: Clone + PartialEq + Send + 'static, T: Send + Sync + 'static> Live<K, T> {
    pub fn want(
        &mut self,
        workers: &Workers,
        key: &K,
        work: impl FnOnce(K) -> Result<T, String> + Send + 'static,
    ) {
        self.want_run(workers, key, |key, _| work(key));
    }

    /// For work in the interpreter, whose settings report its progress and stop it.
    pub fn want_run(
        &mut self,
        workers: &Workers,
        key: &K,
        work: impl FnOnce(K, &Settings) -> Result<T, String> + Send + 'static,
    ) {
        if self.wanted.as_ref() != Some(key) {
            self.wanted = Some(key.clone());
            self.effort.resume();
        }
        if let Some(outcome) = Task::take_finished(&mut self.task) {
            let result = outcome.unwrap_or_else(|crash| Err(crash.to_string()));
            if let Some(key) = self.running.take().filter(|_| !self.effort.is_stopped()) {
                self.done = Some((key, result));
            }
            self.effort.started = None;
        }
        if self.running != self.wanted && self.effort.is_long() {
            self.effort.stop.store(true, Ordering::Relaxed);
        }
        if self.is_busy() && self.task.is_none() && !self.effort.is_cancelled {
            let (key, settings) = (key.clone(), self.effort.start());
            self.running = Some(key.clone());
            self.task = Some(workers.spawn(move || work(key, &settings).map(Arc::new)));
        }
    }

    /// Whether the result for the wanted key is still missing.
    pub fn is_busy(&self) -> bool {
        self.done.as_ref().is_none_or(|(key, _)| Some(key) != self.wanted.as_ref())
    }

    pub fn latest(&self) -> Option<Result<&Arc<T>, String>> {
        Some(self.done.as_ref()?.1.as_ref().map_err(String::clone))
    }

    pub fn value(&self) -> Option<&Arc<T>> {
        self.latest()?.ok()
    }
}
