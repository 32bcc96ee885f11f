//! What surrounds the shaders: dispatches, draws, and the records of the other stages.

mod compute;
mod draw;
mod frame;
mod geometry;
mod mesh;
mod meshlets;
mod parts;
mod patches;
mod pixel;
mod raster;
mod rays;
mod records;
mod runner;
mod vertex;

pub use rays::Sighting;
use runner::Runner;
pub use runner::Watch;

use super::code::Code;
use super::records::Log;
use super::{Invocation, Report, Run, Settings, Shader};
use crate::dxil::Stage;
use crate::finding::Code as FindingCode;
use crate::run::{Setup, Work};

pub struct Pipeline<'a> {
    /// There is at least one.
    codes: Vec<Code<'a>>,
    runner: Runner<'a>,
}

impl<'a> Pipeline<'a> {
    pub fn new(
        shaders: &[Shader<'a>],
        setup: &'a Setup,
        settings: &'a Settings,
        watch: Watch,
    ) -> Result<Self, Report> {
        if shaders.is_empty() {
            return Err(Report::general(Stage::Compute, FindingCode::NotRun, "there is no shader"));
        }
        let codes = shaders.iter().map(|&shader| {
            Code::new(shader).map_err(|it| Report::general(shader.entry.stage, it.code, it.message))
        });
        Ok(Self {
            codes: codes.collect::<Result<_, _>>()?,
            runner: Runner::new(setup, settings, watch),
        })
    }

    /// Lets it skip the groups and tiles that hold none of these invocations.
    pub fn focused(mut self, focus: Option<Vec<Invocation>>) -> Self {
        self.runner.world.focus = focus;
        self
    }

    pub fn last_stage(&self) -> Stage {
        self.codes[self.codes.len() - 1].stage()
    }

    pub fn execute(&mut self) -> Result<(), Report> {
        let (setup, runner) = (self.runner.setup, &mut self.runner);
        let is_drawn = |code: &&Code| {
            use Stage::{Domain, Geometry, Hull, Pixel, Vertex};
            matches!(code.stage(), Vertex | Hull | Domain | Geometry | Pixel)
        };
        let stranger = self.codes.iter().find(|code| !is_drawn(code));
        let refusal = |code: &Code| {
            let message =
                format!("the interpreter runs no such pipeline with a {} shader", code.stage());
            Err(Report::general(code.stage(), FindingCode::NotRun, message))
        };
        match (&setup.work, &self.codes[..]) {
            (Work::Draw(draw), codes) => stranger.map_or_else(|| runner.draw(codes, draw), refusal),
            (&Work::Dispatch(groups), [code]) => match code.stage() {
                Stage::Compute => runner.dispatch(code, groups),
                Stage::Hull => runner.hull_records(code),
                Stage::Domain => runner.domain_records(code),
                Stage::Geometry => runner.geometry_records(code),
                stage if stage.is_ray_tracing() => runner.ray_records(code),
                _ => refusal(code),
            },
            (Work::DrawMeshes(draw), codes) => runner.draw_meshes(codes, draw),
            (Work::Rays { size, table }, codes) => runner.dispatch_rays(codes, *size, table).1,
            (_, codes) => refusal(stranger.unwrap_or(&codes[0])),
        }
    }

    pub fn sight(mut self) -> Sighting {
        let Work::Rays { size, table } = &self.runner.setup.work else {
            return Sighting::default();
        };
        self.runner.dispatch_rays(&self.codes, *size, table).0
    }

    /// Runs it for what a log gathers.
    pub fn gather(mut self, log: Log) -> Result<Log, Report> {
        (self.runner.world.log, self.runner.world.records) = (log, None);
        let outcome = self.execute();
        let log = self.runner.world.log;
        if log.is_complete() { Ok(log) } else { outcome.map(|()| log) }
    }

    pub fn finish(self) -> (Run, Watch) {
        self.runner.finish()
    }
}
