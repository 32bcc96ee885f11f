//! One GPU process, held for the submissions of one pipeline or run, under one time limit.

use std::cell::RefCell;
use std::sync::MutexGuard;

use super::child::{Child, Deadline};
use super::submission::{Readback, Submission};
use super::{Adapter, Failure, Gpu, Verdict};

pub struct Queue<'a> {
    pub gpu: &'a Gpu,
    pub adapter: &'a Adapter,
    child: RefCell<Option<Child>>,
    /// Where the process goes back to.
    home: MutexGuard<'a, Option<Child>>,
    deadline: Deadline,
}

impl<'a> Queue<'a> {
    pub fn new(
        gpu: &'a Gpu,
        adapter: &'a Adapter,
        mut home: MutexGuard<'a, Option<Child>>,
    ) -> Self {
        let (child, deadline) = (RefCell::new(home.take()), Deadline::after(gpu.time_limit));
        Self { gpu, adapter, child, home, deadline }
    }

    /// For long work between submissions.
    pub fn check_time(&self) -> Result<(), Failure> {
        self.deadline.check().map(drop).map_err(Failure::failed)
    }

    pub fn submit(&self, submission: Submission) -> Result<Readback, Failure> {
        if self.gpu.is_local {
            return super::local::execute(&submission);
        }
        let mut slot = self.child.borrow_mut();
        let child = slot.as_mut().ok_or_else(|| Failure::failed("the GPU process has ended"))?;
        let result = child.execute(submission, self.deadline);
        // A failure may have cost the child its device.
        if result.as_ref().is_err_and(|failure| failure.verdict == Verdict::Failed) {
            *slot = None;
        }
        result
    }
}

impl Drop for Queue<'_> {
    fn drop(&mut self) {
        *self.home = self.child.take();
    }
}
