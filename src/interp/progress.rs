//! How far a run has come, for another thread to show.

use std::sync::atomic::{AtomicU32, Ordering};

#[derive(Debug, Default)]
pub struct Progress(AtomicU32);

impl Progress {
    /// From 0 to 1, of the stage that is running.
    pub fn fraction(&self) -> f32 {
        f32::from_bits(self.0.load(Ordering::Relaxed))
    }

    pub(super) fn set(&self, done: usize, total: usize) {
        self.0.store((done as f32 / total.max(1) as f32).to_bits(), Ordering::Relaxed);
    }
}
