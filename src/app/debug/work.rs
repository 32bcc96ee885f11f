//! What the debugger computes, all of it off the window's thread.

use std::sync::{Arc, OnceLock};

use super::edits::Tuned;
use super::picture::Picture;
use crate::app::job::Same;
use crate::app::model::Shader;
use crate::app::stepping::Subject;
use crate::document::{Document, Entry, Prepared};
use crate::finding::Code;
use crate::gpu::Gpu;
use crate::interp::{self, Flagged, History, Inquiry, Invocation, Probe, Report, Settings, Trace};
use crate::profile::Options;
use crate::run::{Buffer, Description, Purpose, Schema, Setup, Tolerance};
use crate::workflow::{self, Comparison, Inputs, Run, RunError};

/// The shader on show, and then its partner if it is linked.
#[derive(Clone, PartialEq)]
pub struct Stages(pub Vec<(Same<Shader>, Entry)>);

impl Stages {
    pub fn borrowed(&self) -> Vec<(&Document, &Entry)> {
        self.0.iter().map(|(Same(shader), entry)| (&shader.document, entry)).collect()
    }
}

#[derive(Clone, PartialEq)]
pub struct Question {
    pub stages: Stages,
    pub description: Same<Description>,
    pub options: Options,
    /// What the GPU runs in place of the first stage's translation.
    pub tuned: Option<Tuned>,
    /// The most instructions that one of the interpreter's waves may run.
    pub max_steps: u64,
}

/// Inputs joined with their shaders.
pub struct Bound {
    pub question: Question,
    pub setup: Arc<Setup>,
    pub schemas: Vec<Schema>,
    /// For each schema that is a texture, its first mip level.
    pub pictures: Vec<Option<Arc<Picture>>>,
    /// From the interpreter's first whole run.
    authors: OnceLock<Option<Arc<interp::Authors>>>,
}

impl Question {
    pub fn bind(self) -> Result<Bound, String> {
        let stages = self.stages.borrowed();
        let run = Run::new(&stages, &Inputs(self.description.0.clone()), &self.options)
            .map_err(|it| it.to_string())?;
        let (schemas, setup) = (run.schemas(), run.setup);
        let picture = |schema: &Schema| Picture::thumbnail(schema, &setup.buffers).map(Arc::new);
        let pictures = schemas.iter().map(picture).collect();
        Ok(Bound { question: self, setup, schemas, pictures, authors: OnceLock::new() })
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Engine {
    #[default]
    Gpu,
    Cpu,
}

/// What one run left behind.
pub struct Results {
    pub bound: Arc<Bound>,
    pub engine: Engine,
    /// Why the GPU was asked for and did not run it.
    pub fallback: Option<String>,
    pub buffers: Vec<Buffer>,
    /// For each schema, its counter and, if it is an image that the run writes, that image.
    pub counters: Vec<Option<u32>>,
    pub pictures: Vec<Option<Arc<Picture>>>,
    /// For each schema that is a writable buffer, where its NaNs and infinities are.
    pub specials: Vec<Option<Picture>>,
    /// `None` on the GPU.
    pub warnings: Option<Arc<Warnings>>,
}

/// What the interpreter flags in a run, the gravest first.
pub struct Warnings {
    pub list: Vec<(Report, Flagged)>,
    pub notes: Vec<String>,
}

impl Warnings {
    fn of(run: &interp::Run) -> Self {
        let mut list: Vec<_> =
            run.reports.iter().cloned().zip(run.flagged.iter().copied()).collect();
        list.sort_by_key(|(report, _)| std::cmp::Reverse(report.finding.severity()));
        Self { list, notes: run.outputs.notes.clone() }
    }
}

/// One value, for every invocation.
pub struct Painted {
    pub subject: Subject,
    pub probe: Probe,
    pub picture: Arc<Picture>,
}

pub struct Compared {
    pub bound: Arc<Bound>,
    pub comparison: Comparison,
}

fn stopped(report: Report) -> String {
    let is_over_limit = report.finding.code == Code::StepBudget;
    let help = if is_over_limit { ". If its loops do end, raise the Limit" } else { "" };
    format!("The interpreter stopped: {}{help}", report.finding.message)
}

impl Bound {
    fn job(&self, settings: &Settings) -> Run<'_> {
        let Question { stages, description, options, .. } = &self.question;
        let (description, setup) = (description.0.clone(), self.setup.clone());
        let (authors, max_steps) = (self.authors.get().cloned().flatten(), self.question.max_steps);
        let settings = Settings { authors, max_steps, ..settings.clone() };
        Run { stages: stages.borrowed(), description, options, setup, settings }
    }

    fn on_gpu(&self, gpu: &Gpu, settings: &Settings) -> Result<workflow::Results, String> {
        let job = self.job(settings);
        let results = match &self.question.tuned {
            Some(Tuned { printed, code }) => {
                let texts = (&printed.0.translation, code.0.as_str());
                job.execute(
                    gpu,
                    &Prepared::tuned(&job.description, &job.stages, job.options, texts)?,
                )
            }
            None => job.on_gpu(gpu),
        };
        results.map_err(|error| error.to_string())
    }

    /// For the interpreter to make waves as the adapter does.
    pub fn wave_size_on(&self, gpu: &Gpu) -> Option<u32> {
        Comparison::wave_size(&self.job(&Settings::default()).shaders(), gpu.wave_size()?)
    }

    /// The interpreter stands in for a GPU that cannot run it, but never for edited WGSL.
    pub fn run(
        self: Arc<Self>,
        gpu: &Gpu,
        wanted: Engine,
        settings: &Settings,
    ) -> Result<Results, String> {
        let is_tuned = self.question.tuned.is_some();
        let (buffers, counters, warnings, fallback) =
            match (wanted == Engine::Gpu || is_tuned).then(|| self.on_gpu(gpu, settings)) {
                Some(Err(reason)) if is_tuned => {
                    return Err(format!("The GPU cannot run the edited WGSL: {reason}"));
                }
                Some(Ok(results)) => (results.buffers, results.counters, None, None),
                other => {
                    let run = self.interpret(settings)?;
                    (
                        self.setup.final_buffers(&run.outputs),
                        self.setup.final_counters(&run.outputs),
                        Some(Arc::new(Warnings::of(&run))),
                        other.and_then(Result::err),
                    )
                }
            };
        let engine = if warnings.is_some() { Engine::Cpu } else { Engine::Gpu };
        let counter = |it: &Schema| counters.get(&it.buffer)?.get(it.array_index).copied();
        let picture =
            |it: &Schema| it.is_output().then(|| Picture::of_schema(it, &buffers))?.map(Arc::new);
        let (counters, pictures) = (
            self.schemas.iter().map(counter).collect(),
            self.schemas.iter().map(picture).collect(),
        );
        let specials = self.schemas.iter().map(|it| {
            let is_buffer = it.purpose == Purpose::Writable && it.extent.is_none();
            is_buffer.then(|| Picture::of_specials(it, &buffers))
        });
        let specials = specials.collect();
        Ok(Results {
            bound: self,
            engine,
            fallback,
            buffers,
            counters,
            pictures,
            specials,
            warnings,
        })
    }

    fn interpret(&self, settings: &Settings) -> Result<interp::Run, String> {
        let job = self.job(settings);
        let run = interp::run(&job.shaders(), &self.setup, &job.settings);
        if let Ok(run) = &run {
            self.authors.get_or_init(|| run.authors.clone());
        }
        run.map_err(|report| match job.stopped(report) {
            RunError::Stopped(stage, finding) => stopped(Report { stage, finding }),
            other => other.to_string(),
        })
    }

    pub fn check(&self, settings: &Settings) -> Result<Warnings, String> {
        Ok(Warnings::of(&self.interpret(settings)?))
    }

    pub fn history(&self, inquiry: Inquiry, settings: &Settings) -> Result<History, String> {
        let job = self.job(settings);
        interp::history(&job.shaders(), &self.setup, &job.settings, inquiry).map_err(stopped)
    }

    pub fn trace(&self, invocation: Invocation, settings: &Settings) -> Result<Trace, String> {
        let job = self.job(settings);
        interp::trace(&job.shaders(), &self.setup, &job.settings, invocation).map_err(stopped)
    }

    pub fn paint(&self, subject: Subject, settings: &Settings) -> Result<Painted, String> {
        let shaders = self.job(settings).shaders();
        let stage = shaders.first().ok_or("there is no shader")?.entry.stage;
        let settings = &Settings { max_steps: self.question.max_steps, ..settings.clone() };
        let probe = interp::probe(&shaders, &self.setup, settings, stage, &subject.taps)
            .map_err(stopped)?;
        let picture = Picture::of_probe(&probe).ok_or("There are too many invocations to paint")?;
        Ok(Painted { subject, picture: Arc::new(picture), probe })
    }

    /// Of the first stage.
    pub fn count(&self, settings: &Settings) -> Result<(interp::Run, Probe), String> {
        let shaders = self.job(settings).shaders();
        let stage = shaders.first().ok_or("there is no shader")?.entry.stage;
        let settings = &Settings { max_steps: self.question.max_steps, ..settings.clone() };
        interp::count(&shaders, &self.setup, settings, stage).map_err(stopped)
    }

    pub fn compare(self: Arc<Self>, gpu: &Gpu, settings: &Settings) -> Result<Compared, String> {
        let results = self
            .on_gpu(gpu, settings)
            .map_err(|reason| format!("The GPU cannot run it: {reason}"))?;
        let comparison = self.job(settings).compare(gpu, &results, Tolerance::default());
        Ok(Compared { comparison: comparison.map_err(stopped)?, bound: self })
    }
}
