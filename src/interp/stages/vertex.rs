//! Runs a vertex shader on fetched vertices.

use super::records::bytes_of;
use super::runner::{Batched, Runner};
use crate::dxil::DxOp;
use crate::interp::code::Code;
use crate::interp::machine::{Place, Ports};
use crate::interp::{Invocation, Report};
use crate::pipeline::{Cell, Table};
use crate::run::{Capture, Draw};

struct Vertices {
    inputs: Table,
    outputs: Table,
    first: usize,
}

impl Batched for Vertices {
    fn start_at(&mut self, first: usize) {
        self.first = first;
    }

    fn invocation(&self, index: usize) -> Invocation {
        Invocation::Vertex(index as u32)
    }
}

impl Ports for Vertices {
    fn input(&self, cell: Cell, _: Place, lane: usize) -> Option<u32> {
        self.inputs.get(self.first + lane, cell)
    }

    fn output(&mut self, cell: Cell, lane: usize, word: u32) {
        self.outputs.set(self.first + lane, cell, word);
    }

    fn system_value(&self, _: DxOp, _: usize, _: usize) -> Option<u32> {
        None
    }
}

impl<'a> Runner<'a> {
    pub(super) fn shade_vertices(
        &mut self,
        code: &Code<'a>,
        draw: &Draw,
        inputs: Table,
    ) -> Result<Table, Report> {
        let signatures = &code.shader.entry.signatures;
        let outputs = Table::new(code.stage(), &signatures.output, inputs.count)?;
        let mut ports = Vertices { inputs, outputs, first: 0 };
        self.each(code, 0, ports.inputs.count, &mut ports)?;

        let (outputs, run) = (ports.outputs, &mut self.world.run);
        if let Some(id) = draw.capture(Capture::Vertices) {
            let mut bytes = bytes_of(&outputs.words);
            bytes.0.resize(self.setup.buffers[id.0].size(), 0);
            run.writes += outputs.words.len() as u64;
            run.outputs.captured.push((id, bytes));
        }
        Ok(outputs)
    }
}
