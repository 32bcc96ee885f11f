//! Notices when an open file changes on disk. It polls, which also works on network drives and
//! when a compiler replaces the file instead of writing into it.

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

#[derive(Default)]
struct Stamps {
    read: Option<Stamp>,
    polled: Option<Stamp>,
}

/// One file, which is watched as long as this lives.
pub struct Watch {
    path: PathBuf,
    /// `None` until the file is first read.
    stamps: Mutex<Option<Stamps>>,
    has_changed: AtomicBool,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Watch {
    fn stamp(&self) -> Option<Stamp> {
        let metadata = self.path.metadata().ok()?;
        Some(Stamp { modified: metadata.modified().ok(), length: metadata.len() })
    }

    /// Call it just before reading, so that no later change is missed.
    pub fn note_reading(&self) {
        let read = self.stamp();
        *lock(&self.stamps) = Some(Stamps { read, polled: read });
    }

    pub fn take_change(&self) -> bool {
        self.has_changed.swap(false, Ordering::SeqCst)
    }

    /// A file that is gone, or is still being written, has not changed yet.
    fn poll(&self) -> bool {
        let now = self.stamp();
        let mut stamps = lock(&self.stamps);
        let Some(Stamps { read, polled }) = &mut *stamps else { return false };
        let has_changed = std::mem::replace(polled, now) == now && now.is_some() && now != *read;
        if has_changed {
            *read = now;
            self.has_changed.store(true, Ordering::SeqCst);
        }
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
        let (stamps, has_changed) = Default::default();
        let watch = Arc::new(Watch { path: path.to_owned(), stamps, has_changed });
        lock(&self.0).push(Arc::downgrade(&watch));
        watch
    }
}
