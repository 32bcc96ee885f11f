//! The interpreter as the engine of a draw.

use super::runner::Runner;
use crate::dxil::Stage;
use crate::interp::Report;
use crate::interp::code::Code;
use crate::pipeline::{
    self, DomainPoints, Emitted, Engine, Fault, Patches, PrimitiveIds, Stages, Table,
};
use crate::run::Draw;

struct Drawing<'d, 'a> {
    runner: &'d mut Runner<'a>,
    codes: &'d [Code<'a>],
    draw: &'d Draw,
}

impl<'d, 'a> Drawing<'d, 'a> {
    fn code(&self, stage: Stage) -> Result<&'d Code<'a>, Fault> {
        let code = self.codes.iter().find(|code| code.stage() == stage);
        code.ok_or_else(|| Fault::invalid(stage, format!("the draw has no {stage} shader")))
    }
}

impl Engine for Drawing<'_, '_> {
    type Error = Report;

    fn vertex(&mut self, inputs: Table) -> Result<Table, Report> {
        self.runner.shade_vertices(self.code(Stage::Vertex)?, self.draw, inputs)
    }

    fn hull(&mut self, ids: &PrimitiveIds, inputs: Table) -> Result<Patches, Report> {
        self.runner.shade_patches(self.code(Stage::Hull)?, ids, inputs)
    }

    fn domain(
        &mut self,
        ids: &PrimitiveIds,
        patches: Patches,
        points: DomainPoints,
    ) -> Result<Table, Report> {
        self.runner.shade_points(self.code(Stage::Domain)?, ids, patches, points)
    }

    fn geometry(&mut self, ids: &PrimitiveIds, inputs: Table) -> Result<Emitted, Report> {
        self.runner.emit_vertices(self.code(Stage::Geometry)?, ids, inputs)
    }
}

impl<'a> Runner<'a> {
    pub(super) fn draw(&mut self, codes: &[Code<'a>], draw: &Draw) -> Result<(), Report> {
        let (setup, stages) =
            (self.setup, Stages::new(codes.iter().map(|it| (it.shader.module, it.shader.entry))));
        let mesh =
            pipeline::assemble(&mut Drawing { runner: self, codes, draw }, &stages, setup, draw)?;
        let pixel = codes.iter().find(|code| code.stage() == Stage::Pixel);
        if self.has_trace() || pixel.is_none() && setup.attachments().is_empty() {
            return Ok(());
        }
        self.rasterise(pixel, &mesh)
    }
}
