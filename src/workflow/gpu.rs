//! What the workflows ask of an adapter. A build without the `gpu` feature has none.

pub use implementation::{Gpu, GpuError};

#[cfg(feature = "gpu")]
mod implementation {
    use crate::document::{Document, Linked, Prepared, Status, Translation};
    use crate::finding::{Code, Finding, Site};
    use crate::gpu::{Failure, PipelineReport, Problem, Verdict};
    pub use crate::gpu::{Gpu, GpuError};
    use crate::profile::{Features, Profile};
    use crate::run::Outputs;
    use crate::workflow::{PipelineOutcome, PipelineStatus, RunError};

    impl Gpu {
        /// The adapter's name, API and driver.
        pub fn description(&self) -> Result<String, GpuError> {
            Ok(self.adapter()?.to_string())
        }

        /// What [`Profile::Adapter`] needs to be told.
        pub fn features(&self) -> Result<Features, GpuError> {
            Ok(self.adapter()?.features)
        }

        pub(crate) fn wave_size(&self) -> Option<u32> {
            Some(self.adapter().ok()?.max_wave_size)
        }

        /// Creates a pipeline, unless the translation was refused. What the shader leaves open is
        /// made up.
        pub fn try_pipeline(
            &self,
            document: &Document,
            translation: &Translation,
        ) -> PipelineOutcome {
            let report =
                (translation.status() == Status::Ok).then(|| self.create_pipeline(translation));
            report.map(|it| outcome_of(it, Some(document))).unwrap_or_default()
        }

        /// As [`Self::try_pipeline`], for both stages at once.
        pub fn try_linked_pipeline(&self, linked: &Linked) -> PipelineOutcome {
            let report =
                (linked.status() == Status::Ok).then(|| self.create_linked_pipeline(linked));
            report.map(|it| outcome_of(it, None)).unwrap_or_default()
        }

        /// The findings of a run that did not finish are about no one stage.
        pub(crate) fn execute(
            &self,
            prepared: &Prepared,
            profile: Profile,
        ) -> Result<Outputs, RunError> {
            let result = self.run(prepared, profile).map_err(RunError::NoGpu)?;
            result.map_err(|failure| RunError::Gpu(explain(failure, None)))
        }
    }

    fn outcome_of(
        report: Result<PipelineReport, GpuError>,
        document: Option<&Document>,
    ) -> PipelineOutcome {
        let PipelineReport { verdict, assumed, problems } = match report {
            Ok(report) => report,
            Err(error) => return explain(Failure::failed(error.to_string()), None),
        };
        let mut outcome = explain(Failure { verdict, problems }, document);
        if !assumed.is_empty() {
            let message = format!("the pipeline assumes: {}", assumed.join("; "));
            outcome.findings.push(Finding::new(Code::AssumedPipeline, Site::Module, message));
        }
        outcome
    }

    fn explain(
        Failure { verdict, problems }: Failure,
        document: Option<&Document>,
    ) -> PipelineOutcome {
        let (status, code) = match verdict {
            Verdict::Created => (PipelineStatus::Created, Code::PipelineFailed),
            Verdict::Failed => (PipelineStatus::Failed, Code::PipelineFailed),
            Verdict::Unsupported => (PipelineStatus::Unsupported, Code::AdapterLacks),
        };
        let finding = |Problem { message, wgsl, instruction }| {
            let unlocated = Finding::new(code, Site::Module, message);
            let Some(document) = document else { return unlocated };
            let site = instruction.map_or(Site::Module, Site::Instruction);
            Finding { site, wgsl, bit: instruction.and_then(|id| document.bit_of(id)), ..unlocated }
        };
        PipelineOutcome { status, findings: problems.into_iter().map(finding).collect() }
    }
}

#[cfg(not(feature = "gpu"))]
mod implementation {
    use std::time::Duration;

    use crate::document::{Document, Linked, Prepared, Translation};
    use crate::profile::{Features, Profile};
    use crate::run::Outputs;
    use crate::workflow::{PipelineOutcome, RunError};

    /// An adapter, of which this build can have none.
    pub enum Gpu {}

    /// Why there is no adapter to work on.
    #[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
    #[error("this build has no adapter: it lacks the `gpu` feature")]
    #[non_exhaustive]
    pub struct GpuError;

    impl GpuError {
        pub(crate) fn is_only_opengl(&self) -> bool {
            false
        }
    }

    impl Gpu {
        pub fn open() -> Result<Self, GpuError> {
            Err(GpuError)
        }

        pub(crate) fn open_apart(
            _: Option<Profile>,
            _: Option<Duration>,
        ) -> Result<Self, GpuError> {
            Err(GpuError)
        }

        pub fn description(&self) -> Result<String, GpuError> {
            match *self {}
        }

        pub fn features(&self) -> Result<Features, GpuError> {
            match *self {}
        }

        pub(crate) fn wave_size(&self) -> Option<u32> {
            match *self {}
        }

        pub fn try_pipeline(&self, _: &Document, _: &Translation) -> PipelineOutcome {
            match *self {}
        }

        pub fn try_linked_pipeline(&self, _: &Linked) -> PipelineOutcome {
            match *self {}
        }

        pub(crate) fn execute(&self, _: &Prepared, _: Profile) -> Result<Outputs, RunError> {
            match *self {}
        }
    }
}
