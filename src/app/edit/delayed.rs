//! Background work on a text that is still being typed.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use crate::app::job::{Crash, Task, Workers};

/// Longer than the time between the keys of a word.
const PAUSE: Duration = Duration::from_millis(250);
const SLICES: u32 = 10;

/// Dropping it stops the work.
struct Running<T>(Option<Task<Option<T>>>, Arc<AtomicBool>);

impl<T> Drop for Running<T> {
    fn drop(&mut self) {
        self.1.store(true, Ordering::Relaxed);
    }
}

/// Starts once its key has rested. A new key stops the work for the old, whose result is never given.
pub struct Delayed<K, T> {
    wanted: Option<K>,
    running: Option<Running<T>>,
}

impl<K, T> Default for Delayed<K, T> {
    fn default() -> Self {
        Self { wanted: None, running: None }
    }
}

impl<K: Clone + PartialEq + Send + 'static, T: Send + 'static> Delayed<K, T> {
    /// Gives each result once. `work` is to give up when its flag is set.
    pub fn want(
        &mut self,
        workers: &Workers,
        key: K,
        work: impl FnOnce(K, &AtomicBool) -> T + Send + 'static,
    ) -> Option<Result<T, Crash>> {
        if self.wanted.as_ref() != Some(&key) {
            let slices = if self.wanted.replace(key.clone()).is_some() { SLICES } else { 0 };
            let stop = Arc::<AtomicBool>::default();
            let flag = Arc::clone(&stop);
            let task = workers.spawn(move || {
                let goes_on = |_| {
                    std::thread::sleep(PAUSE / SLICES);
                    !flag.load(Ordering::Relaxed)
                };
                (0..slices).all(goes_on).then(|| work(key, &flag))
            });
            self.running = Some(Running(Some(task), stop));
        }
        let result = Task::take_finished(&mut self.running.as_mut()?.0)?;
        self.running = None;
        result.transpose()
    }

    pub fn is_busy(&self) -> bool {
        self.wanted.is_none() || self.running.is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn work_for_an_old_key_is_stopped_and_gives_nothing() {
        let (workers, mut delayed) = (Workers::new(Default::default()), Delayed::default());
        let work = |key: u32, stop: &AtomicBool| {
            while key == 1 && !stop.load(Ordering::Relaxed) {
                std::thread::yield_now();
            }
            key
        };
        assert!(delayed.want(&workers, 1, work).is_none());
        let mut results = Vec::new();
        while delayed.is_busy() || workers.finished() < 2 {
            results.extend(delayed.want(&workers, 2, work).map(Result::unwrap));
            std::thread::sleep(PAUSE / SLICES);
        }
        assert_eq!(results, [2]);
    }
}
