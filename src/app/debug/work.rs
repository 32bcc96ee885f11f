//! What the debugger computes, all of it off the window's thread.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::picture::Picture;
use crate::app::job::Same;
use crate::app::model::Shader;
use crate::document::{self, Comparison, Document, Entry, Prepared, Status};
use crate::finding::{InstructionId, Severity};
use crate::gpu::Gpu;
use crate::inputs::{Buffer, Description, Outputs, Setup, Sheet, Tolerance};
use crate::interp::{self, Invocation, Probe, Report, Settings, Trace};
use crate::profile::Options;

/// An edit may make a loop endless, and the next edit has to wait for it.
const TIME_LIMIT: Duration = Duration::from_secs(30);

/// The shader on show, and then its partner if it is linked.
#[derive(Clone, PartialEq)]
pub struct Stages(pub Vec<(Same<Shader>, Entry)>);

impl Stages {
    pub fn borrowed(&self) -> Vec<(&Document, &Entry)> {
        self.0.iter().map(|(Same(shader), entry)| (&shader.document, entry)).collect()
    }

    fn for_interpreter(&self) -> Vec<interp::Shader<'_>> {
        self.0.iter().map(|(Same(shader), entry)| shader.document.for_interpreter(entry)).collect()
    }
}

#[derive(Clone, PartialEq)]
pub struct Question {
    pub stages: Stages,
    pub description: Same<Description>,
    pub options: Options,
}

/// Inputs joined with their shaders.
pub struct Bound {
    pub question: Question,
    pub setup: Arc<Setup>,
    pub sheets: Vec<Sheet>,
    /// For each sheet that is a texture, its first mip level.
    pub pictures: Vec<Option<Arc<Picture>>>,
}

impl Question {
    pub fn bind(self) -> Result<Bound, String> {
        let stages = self.stages.borrowed();
        let setup = Prepared::untranslated(&self.description.0, &stages, &self.options)
            .map_err(|it| it.to_string())?;
        let sheets = Sheet::all(&setup, &document::survey(&stages));
        let picture = |sheet: &Sheet| Picture::thumbnail(sheet, &setup.buffers).map(Arc::new);
        let pictures = sheets.iter().map(picture).collect();
        Ok(Bound { question: self, setup: Arc::new(setup), sheets, pictures })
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
    /// For each sheet, its counter and, if it is an image that the run writes, that image.
    pub counters: Vec<Option<u32>>,
    pub pictures: Vec<Option<Arc<Picture>>>,
}

/// One DXIL value, for every invocation.
pub struct Painted {
    pub instruction: InstructionId,
    pub probe: Probe,
    pub picture: Arc<Picture>,
}

pub struct Compared {
    pub bound: Arc<Bound>,
    pub comparison: Comparison,
}

fn settings() -> Settings {
    Settings { deadline: Some(Instant::now() + TIME_LIMIT), ..Settings::default() }
}

fn stopped(report: Report) -> String {
    format!("The interpreter stopped: {}", report.finding.message)
}

impl Bound {
    fn on_gpu(&self, gpu: &Gpu) -> Result<Outputs, String> {
        let Question { stages, description, options } = &self.question;
        gpu.adapter().map_err(|error| error.to_string())?;
        let prepared = Prepared::new(&description.0, &stages.borrowed(), options)
            .map_err(|it| it.to_string())?;
        if prepared.status() != Status::Ok {
            let mut findings = prepared.translations.iter().flat_map(|it| it.findings());
            let reason =
                findings.find(|it| it.severity() == Severity::Error).map(|it| &*it.message);
            return Err(format!(
                "the {} profile refuses it: {}",
                options.profile.name(),
                reason.unwrap_or_default()
            ));
        }
        let outcome = gpu.run(&prepared, options.profile).map_err(|error| error.to_string())?;
        outcome.map_err(|failure| {
            failure.problems.into_iter().map(|it| it.message).collect::<Vec<_>>().join("; ")
        })
    }

    pub fn run(self: Arc<Self>, gpu: &Gpu, wanted: Engine) -> Result<Results, String> {
        let (outputs, engine, fallback) = match (wanted == Engine::Gpu).then(|| self.on_gpu(gpu)) {
            Some(Ok(outputs)) => (outputs, Engine::Gpu, None),
            other => {
                let shaders = self.question.stages.for_interpreter();
                let run = interp::run(&shaders, &self.setup, &settings()).map_err(stopped)?;
                (run.outputs, Engine::Cpu, other.and_then(Result::err))
            }
        };
        let (buffers, counters) =
            (self.setup.final_buffers(&outputs), self.setup.final_counters(&outputs));
        let counter = |it: &Sheet| counters.get(&it.buffer)?.get(it.array_index).copied();
        let picture =
            |it: &Sheet| it.is_output().then(|| Picture::of_sheet(it, &buffers))?.map(Arc::new);
        let (counters, pictures) =
            (self.sheets.iter().map(counter).collect(), self.sheets.iter().map(picture).collect());
        Ok(Results { bound: self, engine, fallback, buffers, counters, pictures })
    }

    pub fn trace(&self, invocation: Invocation) -> Result<Trace, String> {
        let shaders = self.question.stages.for_interpreter();
        interp::trace(&shaders, &self.setup, &settings(), invocation).map_err(stopped)
    }

    pub fn paint(&self, instruction: InstructionId) -> Result<Painted, String> {
        let shaders = self.question.stages.for_interpreter();
        let stage = shaders.first().ok_or("there is no shader")?.entry.stage;
        let probe = interp::probe(&shaders, &self.setup, &settings(), stage, instruction)
            .map_err(stopped)?;
        let picture = Picture::of_probe(&probe).ok_or("There are too many invocations to paint")?;
        Ok(Painted { instruction, picture: Arc::new(picture), probe })
    }

    pub fn compare(self: Arc<Self>, gpu: &Gpu) -> Result<Compared, String> {
        let outputs =
            self.on_gpu(gpu).map_err(|reason| format!("The GPU cannot run it: {reason}"))?;
        let shaders = self.question.stages.for_interpreter();
        let wave_size =
            gpu.adapter().ok().and_then(|it| Comparison::wave_size(&shaders, it.max_wave_size));
        let settings = Settings { wave_size, ..settings() };
        let comparison = Comparison::new(
            &shaders,
            (&self.setup, &self.sheets),
            &outputs,
            &settings,
            Tolerance::default(),
        );
        Ok(Compared { comparison: comparison.map_err(stopped)?, bound: self })
    }
}
