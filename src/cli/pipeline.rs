//! What the commands ask of the adapter. A build without the `gpu` feature has none.

use serde::Serialize;

use super::Failure;
use crate::finding::Finding;

pub use implementation::Pipelines;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(not(feature = "gpu"), expect(dead_code, reason = "only an adapter gives verdicts"))]
pub enum Verdict {
    Created,
    Failed,
    /// This adapter lacks a feature or a limit that the shader needs.
    Unsupported,
    #[default]
    NotTried,
}

#[derive(Debug, Default)]
pub struct Outcome {
    pub verdict: Verdict,
    /// Why it was not created, and what was made up to create it.
    pub findings: Vec<Finding>,
}

#[cfg(feature = "gpu")]
mod implementation {
    use std::time::Duration;

    use super::{Failure, Outcome, Verdict};
    use crate::document::{Document, Linked, Prepared, Translation};
    use crate::finding::{Code, Finding, Site};
    use crate::gpu::{self, Adapter, Gpu, Problem};
    use crate::inputs::Outputs;
    use crate::profile::{Features, Profile};

    /// An open adapter, shared by the threads of a batch.
    pub struct Pipelines {
        gpu: Gpu,
        adapter: Adapter,
    }

    impl Pipelines {
        pub fn open(time_limit: Option<Duration>) -> Result<Self, Failure> {
            Self::start(Gpu::default(), time_limit).map_err(Failure::new)
        }

        /// `DXLENS_DAWN` has the browser's WGSL run on Dawn. The inner error says that the only
        /// adapter is OpenGL's.
        pub fn open_for_run(
            profile: Profile,
            time_limit: Option<Duration>,
        ) -> Result<Result<Self, String>, Failure> {
            let script = std::env::var_os("DXLENS_DAWN")
                .filter(|script| profile == Profile::Browser && !script.is_empty());
            match Self::start(script.map_or_else(Gpu::default, Gpu::on_dawn), time_limit) {
                Err(error @ gpu::GpuError::OnlyOpenGl) => Ok(Err(error.to_string())),
                other => other.map(Ok).map_err(Failure::new),
            }
        }

        fn start(gpu: Gpu, time_limit: Option<Duration>) -> Result<Self, gpu::GpuError> {
            let gpu = gpu.time_limit(time_limit.unwrap_or(Gpu::DEFAULT_TIME_LIMIT));
            let adapter = gpu.adapter()?.clone();
            Ok(Self { gpu, adapter })
        }

        pub fn adapter(&self) -> String {
            self.adapter.to_string()
        }

        pub fn wave_size(&self) -> u32 {
            self.adapter.max_wave_size
        }

        pub fn features(&self) -> Features {
            self.adapter.features
        }

        pub fn create(&self, document: &Document, translation: &Translation) -> Outcome {
            Self::outcome_of(self.gpu.create_pipeline(translation), Some(document))
        }

        pub fn create_linked(&self, linked: &Linked) -> Outcome {
            Self::outcome_of(self.gpu.create_linked_pipeline(linked), None)
        }

        fn outcome_of(
            report: Result<gpu::PipelineReport, gpu::GpuError>,
            document: Option<&Document>,
        ) -> Outcome {
            let report = match report {
                Ok(report) => report,
                Err(error) => {
                    return outcome(
                        gpu::Verdict::Failed,
                        vec![Problem::new(error.to_string())],
                        None,
                    );
                }
            };
            let mut outcome = outcome(report.verdict, report.problems, document);
            if !report.assumed.is_empty() {
                let message = format!("the pipeline assumes: {}", report.assumed.join("; "));
                outcome.findings.push(Finding::new(Code::AssumedPipeline, Site::Module, message));
            }
            outcome
        }

        /// The findings of a run that did not finish are about no one stage.
        pub fn run(
            &self,
            prepared: &Prepared,
            profile: Profile,
        ) -> Result<Result<Outputs, Outcome>, Failure> {
            let result = self.gpu.run(prepared, profile).map_err(Failure::new)?;
            Ok(result.map_err(|failure| outcome(failure.verdict, failure.problems, None)))
        }
    }

    fn outcome(
        verdict: gpu::Verdict,
        problems: Vec<Problem>,
        document: Option<&Document>,
    ) -> Outcome {
        let (verdict, code) = match verdict {
            gpu::Verdict::Created => (Verdict::Created, Code::PipelineFailed),
            gpu::Verdict::Failed => (Verdict::Failed, Code::PipelineFailed),
            gpu::Verdict::Unsupported => (Verdict::Unsupported, Code::AdapterLacks),
        };
        let finding = |Problem { message, wgsl, instruction }| {
            let unlocated = Finding::new(code, Site::Module, message);
            let Some(document) = document else { return unlocated };
            let site = instruction.map_or(Site::Module, Site::Instruction);
            Finding { site, wgsl, bit: instruction.and_then(|id| document.bit_of(id)), ..unlocated }
        };
        Outcome { verdict, findings: problems.into_iter().map(finding).collect() }
    }
}

#[cfg(not(feature = "gpu"))]
mod implementation {
    use std::time::Duration;

    use super::{Failure, Outcome};
    use crate::document::{Document, Linked, Prepared, Translation};
    use crate::inputs::Outputs;
    use crate::profile::{Features, Profile};

    pub enum Pipelines {}

    impl Pipelines {
        pub fn open(_: Option<Duration>) -> Result<Self, Failure> {
            Err(Failure::new("this build has no adapter: it lacks the `gpu` feature"))
        }

        pub fn open_for_run(
            _: Profile,
            time_limit: Option<Duration>,
        ) -> Result<Result<Self, String>, Failure> {
            Self::open(time_limit).map(Ok)
        }

        pub fn adapter(&self) -> String {
            match *self {}
        }

        pub fn wave_size(&self) -> u32 {
            match *self {}
        }

        pub fn features(&self) -> Features {
            match *self {}
        }

        pub fn create(&self, _: &Document, _: &Translation) -> Outcome {
            match *self {}
        }

        pub fn create_linked(&self, _: &Linked) -> Outcome {
            match *self {}
        }

        pub fn run(&self, _: &Prepared, _: Profile) -> Result<Result<Outputs, Outcome>, Failure> {
            match *self {}
        }
    }
}
