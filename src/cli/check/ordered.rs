//! A parallel map whose results arrive in order, with few of them waiting at any time.

use std::collections::VecDeque;
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver};
use std::thread;

use crate::cli::Failure;

/// How far each thread may run ahead of a slow item.
const ITEMS_AHEAD_PER_JOB: usize = 32;
/// More threads than this only cost memory.
const MAX_JOBS: usize = 256;
const STACK_BYTES: usize = 64 << 20;

/// `take` runs on the calling thread. Its first failure ends the work.
pub fn map<T: Send, R: Send>(
    items: impl Iterator<Item = T>,
    jobs: Option<NonZeroUsize>,
    work: impl Fn(T) -> R + Sync,
    mut take: impl FnMut(R) -> Result<(), Failure>,
) -> Result<(), Failure> {
    let jobs = jobs.or_else(|| thread::available_parallelism().ok());
    let jobs = jobs.map_or(1, NonZeroUsize::get).min(MAX_JOBS);
    let pool = (rayon::ThreadPoolBuilder::new().num_threads(jobs).stack_size(STACK_BYTES).build())
        .map_err(|error| Failure::new(format!("cannot start {jobs} threads: {error}")))?;
    let (work, is_over) = (&work, &AtomicBool::new(false));

    pool.in_place_scope_fifo(|scope| {
        let mut started = items.map(|item| {
            let (sender, receiver) = mpsc::sync_channel(1);
            scope.spawn_fifo(move |_| {
                if !is_over.load(Ordering::Relaxed) {
                    // Nobody listens once `take` has failed.
                    let _ = sender.send(work(item));
                }
            });
            receiver
        });
        let mut waiting: VecDeque<Receiver<R>> =
            started.by_ref().take(jobs * ITEMS_AHEAD_PER_JOB).collect();
        // A sender goes missing only in a panic, which the scope passes on.
        while let Some(Ok(result)) = waiting.pop_front().map(|receiver| receiver.recv()) {
            take(result).inspect_err(|_| is_over.store(true, Ordering::Relaxed))?;
            waiting.extend(started.next());
        }
        Ok(())
    })
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    #[test]
    fn results_are_in_order_and_few_items_are_started_ahead() {
        let (started, mut taken) = (Cell::new(0), 0);
        let items = (0..1000).inspect(|_| started.set(started.get() + 1));
        let take = |square| {
            assert_eq!(square, taken * taken);
            assert!(started.get() - taken <= 3 * ITEMS_AHEAD_PER_JOB);
            taken += 1;
            Ok(())
        };
        map(items, NonZeroUsize::new(3), |n: usize| n * n, take).unwrap();
        assert_eq!(taken, 1000);
    }

    #[test]
    fn a_failure_ends_an_endless_batch() {
        let take = |n| if n == 5 { Err(Failure::ClosedPipe) } else { Ok(()) };
        assert!(matches!(map(0.., None, |n: u64| n, take), Err(Failure::ClosedPipe)));
    }
}
