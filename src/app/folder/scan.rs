//! Surveys the files on all cores, and keeps the results where other threads can read them.

use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use crate::app::job::{Task, Workers};
use crate::app::model::{Preset, Setup};
use crate::files::{self, Event, Layer, PassedOver, Progress, Row};
use crate::profile::Options;

#[derive(Clone, Default)]
pub struct Results {
    /// In the order of their paths.
    pub rows: Vec<Arc<Row>>,
    pub passed_over: PassedOver,
    pub files_seen: usize,
}

#[derive(Default)]
pub struct Gathered {
    results: Mutex<Results>,
    // The window's thread reads these, so that it never waits for the lock.
    done: AtomicUsize,
    total: AtomicUsize,
    is_cancelled: AtomicBool,
}

impl Gathered {
    pub fn so_far(&self) -> Results {
        self.results.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub fn progress(&self) -> Progress {
        let Self { done, total, .. } = self;
        Progress { done: done.load(Ordering::Relaxed), total: total.load(Ordering::Relaxed) }
    }

    fn take(&self, event: Event<Vec<Row>>, progress: Progress) {
        let mut results = self.results.lock().unwrap_or_else(PoisonError::into_inner);
        match event {
            Event::Examined(rows) => results.rows.extend(rows.into_iter().map(Arc::new)),
            Event::PassedOver(kind) => results.passed_over.add(kind),
        }
        results.files_seen = progress.done;
        self.total.store(progress.total, Ordering::Relaxed);
        self.done.store(progress.done, Ordering::Relaxed);
    }
}

/// Dropping it cancels it.
pub struct Scan {
    /// In the order of each row's verdicts.
    pub presets: Vec<Preset>,
    pub error: Option<String>,
    gathered: Arc<Gathered>,
    task: Option<Task<std::io::Result<()>>>,
}

impl Scan {
    pub fn start(workers: &Workers, path: &Path, setup: Setup) -> Self {
        let is_possible = |preset: &Preset| preset.options(&setup.base, setup.adapter).is_some();
        let presets = Preset::ALL.into_iter().filter(is_possible).collect();
        let (gathered, paths) = (Arc::<Gathered>::default(), [path.to_owned()]);
        let shared = Arc::clone(&gathered);
        let task = workers.spawn(move || {
            let profiles = |layer: &Layer| {
                // naga would take most of the time, and it only ever finds faults of dxlens.
                let options = Options { validate: false, ..setup.options(layer) };
                Preset::ALL.iter().filter_map(|it| it.options(&options, setup.adapter)).collect()
            };
            files::survey(&paths, &setup.projects, profiles, &shared.is_cancelled, |event, at| {
                shared.take(event, at)
            })
        });
        Self { presets, error: None, gathered, task: Some(task) }
    }

    pub fn update(&mut self) {
        match Task::take_finished(&mut self.task) {
            Some(Ok(Err(error))) => self.error = Some(error.to_string()),
            Some(Err(crash)) => self.error = Some(crash.to_string()),
            Some(Ok(Ok(()))) | None => {}
        }
    }

    pub fn gathered(&self) -> Arc<Gathered> {
        Arc::clone(&self.gathered)
    }

    pub fn progress(&self) -> Progress {
        self.gathered.progress()
    }

    pub fn is_running(&self) -> bool {
        self.task.is_some()
    }

    pub fn cancel(&self) {
        self.gathered.is_cancelled.store(true, Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.gathered.is_cancelled.load(Ordering::Relaxed)
    }
}

impl Drop for Scan {
    fn drop(&mut self) {
        self.cancel();
    }
}
