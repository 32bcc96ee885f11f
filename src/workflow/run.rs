//! One run of a pipeline, on either engine or on both.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::inputs::bytes_of;
use super::{Comparison, Gpu, GpuError, Inputs, InputsError, PipelineOutcome, PipelineStatus};
use crate::document::{Document, Entry, Prepared, Status, survey};
use crate::finding::{Code, Finding, Severity, Site};
use crate::interp::{self, Report, Settings};
use crate::pipeline::{Made, Shape};
use crate::profile::{Options, Profile};
use crate::run::{Buffer, BufferId, Description, Mismatch, Outputs, Schema, Setup, Tolerance};

/// Why a run has no results.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RunError {
    #[error("{0}")]
    Inputs(#[from] InputsError),
    /// With the errors of every stage.
    #[error("the {} profile refuses it: {}", .0.name(), .1.first().map_or("", |it| &it.message))]
    Refused(Profile, Vec<Finding>),
    #[error("the interpreter stopped: {}", .1.message)]
    Stopped(crate::dxil::Stage, Box<Finding>),
    #[error("{0}")]
    NoGpu(GpuError),
    /// The adapter lacks something, or the driver failed.
    #[error("{}", .0.findings.iter().map(|it| &*it.message).collect::<Vec<_>>().join("; "))]
    Gpu(PipelineOutcome),
}

/// The stages of one pipeline, joined with their inputs.
pub struct Run<'a> {
    pub(crate) stages: Vec<(&'a Document, &'a Entry)>,
    pub(crate) description: Arc<Description>,
    pub(crate) options: &'a Options,
    pub(crate) setup: Arc<Setup>,
    pub(crate) settings: Settings,
}

/// What a run left behind.
pub struct Results {
    description: Arc<Description>,
    pub(crate) outputs: Outputs,
    pub(crate) buffers: Vec<Buffer>,
    pub(crate) counters: BTreeMap<BufferId, Vec<u32>>,
    pub(crate) reports: Vec<Report>,
    /// `None` on a GPU.
    pub(crate) wave_size: Option<u32>,
}

impl<'a> Run<'a> {
    /// Fails if the inputs do not fit the stages.
    pub fn new(
        stages: &[(&'a Document, &'a Entry)],
        inputs: &Inputs,
        options: &'a Options,
    ) -> Result<Self, InputsError> {
        if let Some((_, entry)) =
            stages.iter().find(|(document, entry)| !document.entries().contains(entry))
        {
            let message = format!("the entry point `{}` belongs to another document", entry.name());
            return Err(InputsError { line: None, message });
        }
        let setup = Prepared::untranslated(&inputs.0, stages, options)?.into();
        Ok(Self {
            stages: stages.to_vec(),
            description: inputs.0.clone(),
            options,
            setup,
            settings: Settings::default(),
        })
    }

    /// Executes the DXIL itself, by Direct3D's rules.
    pub fn interpret(&self) -> Result<Results, RunError> {
        let run = interp::run(&self.shaders(), &self.setup, &self.settings)
            .map_err(|it| self.stopped(it))?;
        Ok(Results {
            reports: run.reports,
            wave_size: Some(run.wave_size),
            ..self.results(&self.setup, run.outputs)
        })
    }

    /// Translates the stages, and runs the WGSL.
    pub fn on_gpu(&self, gpu: &Gpu) -> Result<Results, RunError> {
        self.execute(gpu, &self.translate()?)
    }

    pub(crate) fn translate(&self) -> Result<Prepared, InputsError> {
        Ok(Prepared::new(&self.description, &self.stages, self.options)?)
    }

    pub(crate) fn execute(&self, gpu: &Gpu, prepared: &Prepared) -> Result<Results, RunError> {
        if prepared.status() != Status::Ok {
            let findings = prepared.translations.iter().flat_map(|it| it.findings());
            let errors = findings.filter(|it| it.severity() == Severity::Error);
            return Err(RunError::Refused(self.options.profile, errors.cloned().collect()));
        }
        let results = self.results(&prepared.setup, gpu.execute(prepared, self.options.profile)?);
        let is_confirmed = || {
            !self.description.checks.is_empty() && results.mismatches().next().is_none()
                || self.compare(gpu, &results, Tolerance::default()).is_ok_and(|it| it.is_close())
        };
        match results.outputs.doubt.filter(|_| !is_confirmed()) {
            Some(doubt) => Err(RunError::Gpu(PipelineOutcome {
                status: PipelineStatus::Unsupported,
                findings: vec![Finding::new(Code::AdapterLacks, Site::Module, doubt)],
            })),
            None => Ok(results),
        }
    }

    /// Holds what `gpu` made against the interpreter, which takes the adapter's wave size unless it
    /// was given one.
    pub(crate) fn compare(
        &self,
        gpu: &Gpu,
        made: &Results,
        tolerance: Tolerance,
    ) -> Result<Comparison, Report> {
        let shaders = self.shaders();
        let wave_size = self
            .settings
            .wave_size
            .or(gpu.wave_size().and_then(|it| Comparison::wave_size(&shaders, it)));
        let settings = Settings { wave_size, ..self.settings.clone() };
        Comparison::new(
            &shaders,
            (&self.setup, &self.schemas()),
            &made.outputs,
            &settings,
            tolerance,
        )
    }

    pub(crate) fn schemas(&self) -> Vec<Schema> {
        Schema::all(&self.setup, &survey(&self.stages))
    }

    /// The primitives that one of the `schemas` holds after a run, if it lists positions.
    pub(crate) fn shape(
        &self,
        schemas: &[Schema],
        schema: &Schema,
        results: &Results,
    ) -> Option<Shape> {
        let made = Made { setup: &self.setup, schemas, buffers: &results.buffers };
        self.stages.iter().find_map(|(it, entry)| Shape::of(made, it.entry_point(entry), schema))
    }

    pub(crate) fn shaders(&self) -> Vec<interp::Shader<'a>> {
        self.stages.iter().map(|(document, entry)| document.for_interpreter(entry)).collect()
    }

    /// An input that is missing is the description's fault, not the run's.
    pub(crate) fn stopped(&self, Report { stage, finding }: Report) -> RunError {
        match finding.code {
            Code::MissingInput => {
                RunError::Inputs(self.description.sets_line.error(finding.message).into())
            }
            _ => RunError::Stopped(stage, finding),
        }
    }

    fn results(&self, setup: &Setup, outputs: Outputs) -> Results {
        let (buffers, counters) = (setup.final_buffers(&outputs), setup.final_counters(&outputs));
        let description = self.description.clone();
        Results { description, outputs, buffers, counters, reports: Vec::new(), wave_size: None }
    }
}

impl Results {
    /// The final bytes of a buffer, a texture or a target.
    pub fn buffer(&self, name: &str) -> Option<&[u8]> {
        bytes_of(&self.buffers, name)
    }

    /// Each number that is not as the `Results` of the inputs expect.
    pub fn mismatches(&self) -> impl Iterator<Item = Mismatch> {
        self.description.checks.iter().flat_map(|check| check.mismatches(&self.buffers))
    }

    /// The interpreter's warnings, such as a use of an undefined value.
    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.reports.iter().map(|report| &*report.finding)
    }
}
