//! A parallel map whose results arrive in order, with few of them waiting at any time.

use std::collections::VecDeque;
use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver};
use std::{io, thread};

use crate::document::{LARGE_STACK_BYTES, declare_large_stack};

/// How far each thread may run ahead of a slow item.
const ITEMS_AHEAD_PER_JOB: usize = 32;
/// More threads than this only cost memory.
const MAX_JOBS: usize = 256;

pub struct Pool(rayon::ThreadPool);

impl Pool {
    /// One thread for each core, unless `jobs` says otherwise.
    pub fn new(jobs: Option<NonZeroUsize>) -> io::Result<Self> {
        let jobs = jobs.or_else(|| thread::available_parallelism().ok());
        let builder = rayon::ThreadPoolBuilder::new()
            .num_threads(jobs.map_or(1, NonZeroUsize::get).min(MAX_JOBS))
            .stack_size(LARGE_STACK_BYTES)
            .start_handler(|_| declare_large_stack());
        builder.build().map(Self).map_err(io::Error::other)
    }

    /// `take` runs on the calling thread, and may start another map.
    pub fn map<T: Send, R: Send>(
        &self,
        items: impl Iterator<Item = T>,
        work: impl Fn(T) -> R + Sync,
        mut take: impl FnMut(R) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let (work, is_over) = (&work, &AtomicBool::new(false));
        let ahead = self.0.current_num_threads() * ITEMS_AHEAD_PER_JOB;
        self.0.in_place_scope_fifo(|scope| {
            let mut started = items.map(|item| {
                let (sender, receiver) = mpsc::sync_channel(1);
                scope.spawn_fifo(move |_| {
                    if !is_over.load(Ordering::Relaxed) {
                        // Nobody listens once `take` has had enough.
                        let _ = sender.send(work(item));
                    }
                });
                receiver
            });
            let mut waiting: VecDeque<Receiver<R>> = started.by_ref().take(ahead).collect();
            // A sender goes missing only in a panic, which the scope passes on.
            while let Some(Ok(result)) = waiting.pop_front().map(|receiver| receiver.recv()) {
                if take(result).is_break() {
                    is_over.store(true, Ordering::Relaxed);
                    return ControlFlow::Break(());
                }
                waiting.extend(started.next());
            }
            ControlFlow::Continue(())
        })
    }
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
            ControlFlow::Continue(())
        };
        let pool = Pool::new(NonZeroUsize::new(3)).unwrap();
        assert!(pool.map(items, |n: usize| n * n, take).is_continue());
        assert_eq!(taken, 1000);
    }

    #[test]
    fn a_break_ends_an_endless_batch() {
        let take = |n| if n == 5 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
        assert!(Pool::new(None).unwrap().map(0.., |n: u64| n, take).is_break());
    }
}
