//! One entry point on its way to a pipeline. The text shows first; slower verdicts follow.

use std::cmp::Reverse;
use std::sync::Arc;

use super::{Notice, Shader};
use crate::app::code::{CodeText, Language};
use crate::app::job::{Job, Same, Workers};
use crate::document::{Entry, Status, Translation};
use crate::finding::Finding;
use crate::gpu::{Gpu, GpuError, PipelineReport};
use crate::profile::Options;

pub struct Output {
    pub shader: Arc<Shader>,
    pub translation: Translation,
    pub code: Arc<CodeText>,
    options: Options,
}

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
    output: Job<(Same<Shader>, Entry, Options), Output>,
    validation: Job<Same<Output>, Option<Finding>>,
    pipeline: Job<Same<Output>, Result<PipelineReport, GpuError>>,
    notices: Arc<Vec<Notice>>,
    /// The output that `notices` is of, and whether naga and wgpu had answered.
    noticed: Option<(Same<Output>, bool, bool)>,
}

impl Build {
    pub fn update(
        &mut self,
        workers: &Workers,
        gpu: &Arc<Gpu>,
        (shader, entry, options): (&Arc<Shader>, &Entry, Options),
    ) {
        let key = (Same(Arc::clone(shader)), entry.clone(), Options { validate: false, ..options });
        self.output.want(workers, &key, |(Same(shader), entry, options)| {
            let translation = shader.document.translate(&entry, &options);
            let code = Arc::new(CodeText::new(translation.text().to_owned(), Language::Wgsl));
            Output { shader, translation, code, options }
        });
        self.validation.hold();
        self.pipeline.hold();
        if let Step::Done(output) = self.translated()
            && output.translation.status() == Status::Ok
        {
            let key = Same(Arc::clone(output));
            self.validation.want(workers, &key, |Same(output)| {
                output.shader.document.ask_naga(&output.translation, &output.options)
            });
            if let Step::Done(None) = self.validated() {
                let gpu = Arc::clone(gpu);
                self.pipeline.want(workers, &key, move |it| gpu.create_pipeline(&it.0.translation));
            }
        }
        self.gather_notices();
    }

    fn gather_notices(&mut self) {
        let Step::Done(output) = self.translated() else { return };
        let (validated, report) = (self.validated().done(), self.pipeline().done());
        let noticed = Some((Same(Arc::clone(output)), validated.is_some(), report.is_some()));
        if self.noticed != noticed {
            let findings = validated.flatten().into_iter().chain(output.translation.findings());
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
