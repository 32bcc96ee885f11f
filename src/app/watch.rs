//! Notices when an open file changes on disk. It polls, which also works on network drives and
//! when a compiler replaces the file instead of writing into it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::{Duration, SystemTime};

use eframe::egui::Context;

const INTERVAL: Duration = Duration::from_millis(200);

#[derive(Clone, Copy, PartialEq)]
struct Stamp {
    modified: Option<SystemTime>,
    length: u64,
}

impl Stamp {
    fn of(path: &Path) -> Option<Self> {
        let metadata = path.metadata().ok()?;
        Some(Self { modified: metadata.modified().ok(), length: metadata.len() })
    }
}

struct Stamps {
    read: Option<Stamp>,
    polled: Option<Stamp>,
}

impl Stamps {
    fn now(path: &Path) -> Self {
        let read = Stamp::of(path);
        Self { read, polled: read }
    }

    /// A file that is gone, or is still being written, has not changed yet.
    fn poll(&mut self, path: &Path) -> bool {
        let now = Stamp::of(path);
        let is_steady = std::mem::replace(&mut self.polled, now) == now;
        is_steady && now.is_some() && std::mem::replace(&mut self.read, now) != now
    }
}

/// One file and those that it includes, which are watched as long as this lives.
pub struct Watch {
    path: PathBuf,
    /// Empty until the file is first read. The window's thread never takes the lock.
    files: Mutex<BTreeMap<PathBuf, Stamps>>,
    has_changed: AtomicBool,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Watch {
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Call it just before reading, so that no later change is missed.
    pub fn note_reading(&self) {
        self.include([self.path.clone()]);
        lock(&self.files).iter_mut().for_each(|(path, stamps)| *stamps = Stamps::now(path));
    }

    pub fn include(&self, paths: impl IntoIterator<Item = PathBuf>) {
        let mut files = lock(&self.files);
        for path in paths {
            files.entry(path).or_insert_with_key(|path| Stamps::now(path));
        }
    }

    pub fn include_only(&self, paths: BTreeSet<PathBuf>) {
        lock(&self.files).retain(|path, _| *path == self.path || paths.contains(path));
        self.include(paths);
    }

    pub fn take_change(&self) -> bool {
        self.has_changed.swap(false, Ordering::SeqCst)
    }

    fn poll(&self) -> bool {
        let mut has_changed = false;
        for (path, stamps) in lock(&self.files).iter_mut() {
            has_changed |= stamps.poll(path);
        }
        self.has_changed.fetch_or(has_changed, Ordering::SeqCst);
        has_changed
    }
}

/// One thread for all files. It ends when the last clone is dropped.
#[derive(Clone)]
pub struct Watcher(Arc<Mutex<Vec<Weak<Watch>>>>);

impl Watcher {
    pub fn new(context: Context) -> Self {
        let watcher = Self(Arc::default());
        let list = Arc::downgrade(&watcher.0);
        let poll = move || {
            while let Some(watches) = list.upgrade().map(|list| Self(list).living()) {
                if watches.into_iter().filter(|watch| watch.poll()).count() > 0 {
                    context.request_repaint();
                }
                std::thread::sleep(INTERVAL);
            }
        };
        // Without the thread, files reload only by hand.
        std::thread::Builder::new().spawn(poll).ok();
        watcher
    }

    fn living(&self) -> Vec<Arc<Watch>> {
        let mut list = lock(&self.0);
        list.retain(|watch| watch.strong_count() > 0);
        list.iter().filter_map(Weak::upgrade).collect()
    }

    pub fn watch(&self, path: &Path) -> Arc<Watch> {
        let (files, has_changed) = Default::default();
        let watch = Arc::new(Watch { path: path.to_owned(), files, has_changed });
        lock(&self.0).push(Arc::downgrade(&watch));
        watch
    }
}
