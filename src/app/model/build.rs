//! One entry point on its way to a pipeline. The text shows first; slower verdicts follow.

use std::cmp::Reverse;
use std::sync::Arc;

use super::{Notice, Output, Subject};
use crate::app::job::{Job, Same, Workers};
use crate::document::Status;
use crate::finding::Finding;
use crate::gpu::{Gpu, GpuError, PipelineReport};

/// How far one step has come.
pub enum Step<T> {
    /// An earlier step stands in the way.
    Skipped,
    Running,
    Done(T),
    Unavailable(String),
}

#[derive(Default)]
pub struct Build {
    output: Job<Subject, Output>,
    validation: Job<Same<Output>, Option<Finding>>,
    pipeline: Job<Same<Output>, Result<PipelineReport, GpuError>>,
    notices: Arc<Vec<Notice>>,
    /// The output that `notices` is of, and whether naga and wgpu had answered.
    noticed: Option<(Same<Output>, bool, bool)>,
}

impl Build {
    pub fn update(&mut self, workers: &Workers, gpu: &Arc<Gpu>, subject: &Subject) {
        // An outdated text may stay on show only while its instructions are the same.
        let is_stale = |it: &Arc<Output>| {
            !Arc::ptr_eq(&it.shader, &subject.shader.0) || it.entry != subject.entry
        };
        if self.output().is_some_and(is_stale) {
            *self = Self::default();
        }
        self.output.want(workers, subject, Subject::translate);
        self.validation.hold();
        self.pipeline.hold();
        if let Step::Done(output) = self.translated()
            && output.translation.status() == Status::Ok
        {
            let key = Same(Arc::clone(output));
            self.validation.want(workers, &key, |Same(output)| output.ask_naga());
            if matches!(self.validated(), Step::Done(None)) && !key.0.has_refused_partner() {
                let gpu = Arc::clone(gpu);
                self.pipeline.want(workers, &key, move |Same(output)| match &output.linked {
                    Some(linked) => gpu.create_linked_pipeline(linked),
                    None => gpu.create_pipeline(&output.translation),
                });
            }
        }
        self.gather_notices();
    }

    fn gather_notices(&mut self) {
        let Step::Done(output) = self.translated() else { return };
        let (validated, report) = (self.validated().done(), self.pipeline().done());
        let noticed = Some((Same(Arc::clone(output)), validated.is_some(), report.is_some()));
        if self.noticed != noticed {
            let findings = validated.flatten().into_iter().chain(output.findings());
            let mut notices: Vec<_> = findings.map(Notice::from).collect();
            if let Some(PipelineReport { verdict, problems, .. }) = report {
                notices.extend(problems.iter().map(|it| Notice::from_pipeline(*verdict, it)));
            }
            notices.sort_by_key(|notice| Reverse(notice.severity));
            (self.notices, self.noticed) = (Arc::new(notices), noticed);
        }
    }

    /// The newest output, which is outdated while [`Self::translated`] is running.
    pub fn output(&self) -> Option<&Arc<Output>> {
        self.output.latest()?.ok()
    }

    /// Errors first.
    pub fn notices(&self) -> &Arc<Vec<Notice>> {
        &self.notices
    }

    pub fn translated(&self) -> Step<&Arc<Output>> {
        Step::of(&self.output)
    }

    /// Done with naga's complaint, if it has one.
    pub fn validated(&self) -> Step<Option<&Finding>> {
        self.translated().and_then(|output| match output.translation.status() {
            Status::Ok => Step::of(&self.validation).and_then(|it| Step::Done((**it).as_ref())),
            _ => Step::Skipped,
        })
    }

    pub fn pipeline(&self) -> Step<&PipelineReport> {
        self.validated().and_then(|complaint| match complaint {
            Some(_) => Step::Skipped,
            None if self.output().is_some_and(|it| it.has_refused_partner()) => Step::Skipped,
            None => Step::of(&self.pipeline).and_then(|result| match &**result {
                Ok(report) => Step::Done(report),
                Err(error) => Step::Unavailable(error.to_string()),
            }),
        })
    }
}

impl<'a, T: Send + 'static> Step<&'a Arc<T>> {
    fn of<K: Clone + PartialEq + Send + 'static>(job: &'a Job<K, T>) -> Self {
        match job.current() {
            None => Self::Running,
            Some(Ok(result)) => Self::Done(result),
            Some(Err(crash)) => Self::Unavailable(crash.to_string()),
        }
    }
}

impl<T> Step<T> {
    pub fn done(self) -> Option<T> {
        match self {
            Self::Done(result) => Some(result),
            _ => None,
        }
    }

    fn and_then<U>(self, next: impl FnOnce(T) -> Step<U>) -> Step<U> {
        match self {
            Self::Done(result) => next(result),
            Self::Running => Step::Running,
            Self::Skipped | Self::Unavailable(_) => Step::Skipped,
        }
    }
}
