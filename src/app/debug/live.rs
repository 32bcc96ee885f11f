//! Background work that follows a value while it is dragged.

use std::sync::Arc;

use crate::app::job::{Job, Workers};

/// Unlike a bare [`Job`], it shows each result that it gets, outdated or not, and then catches up.
pub struct Live<K, T> {
    job: Job<K, Result<Arc<T>, String>>,
    asked: Option<K>,
}

impl<K, T> Default for Live<K, T> {
    fn default() -> Self {
        Self { job: Job::default(), asked: None }
    }
}

impl<K: Clone + PartialEq + Send + 'static, T: Send + Sync + 'static> Live<K, T> {
    pub fn want(
        &mut self,
        workers: &Workers,
        key: &K,
        work: impl FnOnce(K) -> Result<T, String> + Clone + Send + 'static,
    ) {
        let work = move |key| work(key).map(Arc::new);
        let asked = self.asked.get_or_insert_with(|| key.clone());
        self.job.want(workers, asked, work.clone());
        if self.job.current().is_some() && asked != key {
            asked.clone_from(key);
            self.job.want(workers, key, work);
        }
    }

    pub fn is_busy(&self) -> bool {
        self.job.current().is_none()
    }

    pub fn latest(&self) -> Option<Result<&Arc<T>, String>> {
        Some(match self.job.latest()? {
            Ok(result) => result.as_ref().as_ref().map_err(String::clone),
            Err(crash) => Err(crash.to_string()),
        })
    }

    pub fn value(&self) -> Option<&Arc<T>> {
        self.latest()?.ok()
    }
}
