//! A hull or a domain shader, alone on the records of a harness.

use super::records::Table;
use super::runner::{Batched, Runner, not_run};
use crate::dxil::{DxOp, StageState};
use crate::interface::Records;
use crate::interp::Report;
use crate::interp::code::Code;
use crate::interp::machine::{Cell, Place, Ports};

struct Patches {
    primitives: Vec<[u32; 2]>,
    /// For each invocation, its patch and its control point.
    work: Vec<[usize; 2]>,
    /// Three for each invocation of a domain shader.
    locations: Vec<u32>,
    inputs: Table,
    outputs: Table,
    constants: Table,
    first: usize,
}

impl Patches {
    fn point(&self, table: &Table, point: u32, cell: Cell, lane: usize) -> Option<u32> {
        let count = table.count / self.primitives.len().max(1);
        table
            .get(self.work[self.first + lane][0] * count + point as usize, cell)
            .filter(|_| (point as usize) < count)
    }
}

impl Batched for Patches {
    fn start_at(&mut self, first: usize) {
        self.first = first;
    }
}

impl Ports for Patches {
    fn system_value(&self, op: DxOp, component: usize, lane: usize) -> Option<u32> {
        let [patch, point] = self.work[self.first + lane];
        match op {
            DxOp::PrimitiveID => Some(self.primitives.get(patch)?[0]),
            DxOp::ViewID => Some(self.primitives.get(patch)?[1]),
            DxOp::OutputControlPointID => Some(point as u32),
            DxOp::DomainLocation => {
                Some(*self.locations.get(3 * (self.first + lane) + component).unwrap_or(&0))
            }
            _ => None,
        }
    }

    fn input(&self, cell: Cell, place: Place, lane: usize) -> Option<u32> {
        match place {
            Place::Declared(point) => self.point(&self.inputs, point, cell, lane),
            Place::OutputPoint(point) => self.point(&self.outputs, point, cell, lane),
            Place::Patch => self.constants.get(self.work[self.first + lane][0], cell),
            Place::Offset(_) | Place::Corner(_) => None,
        }
    }

    fn output(&mut self, cell: Cell, lane: usize, word: u32) {
        if self.first + lane < self.outputs.count {
            self.outputs.set(self.first + lane, cell, word);
        }
    }

    fn patch_output(&mut self, cell: Cell, lane: usize, word: u32) {
        let patch = self.work[self.first + lane][0];
        if patch < self.constants.count {
            self.constants.set(patch, cell, word);
        }
    }
}

impl<'a> Runner<'a> {
    fn patches(
        &self,
        code: &Code,
        input_points: u32,
        output_count: usize,
    ) -> Result<Patches, Report> {
        let (signatures, primitives) = (&code.shader.entry.signatures, self.primitives());
        let input_count = primitives.len() * input_points as usize;
        Ok(Patches {
            inputs: self.table(code, Records::InputVertices, &signatures.input, input_count)?,
            outputs: self.table(code, Records::OutputVertices, &signatures.output, output_count)?,
            constants: self.table(
                code,
                Records::PatchData,
                &signatures.patch_constant,
                primitives.len(),
            )?,
            primitives,
            work: Vec::new(),
            locations: Vec::new(),
            first: 0,
        })
    }

    pub(super) fn hull_records(&mut self, code: &Code<'a>) -> Result<(), Report> {
        let StageState::Hull(state) = code.shader.entry.state else {
            return Err(not_run(code, "it has no patches"));
        };
        let (count, points) = (self.primitives().len(), state.output_control_points as usize);
        let mut ports = self.patches(code, state.input_control_points, count * points)?;
        let has_points = code.shader.entry.function.is_some();
        if has_points {
            ports.work =
                (0..count * points).map(|index| [index / points, index % points]).collect();
            self.each(code, 0, ports.work.len(), &mut ports)?;
        } else {
            ports.outputs.fill_from(&ports.inputs);
        }
        if !self.has_trace() {
            ports.work = (0..count).map(|patch| [patch, 0]).collect();
            self.each(code, has_points.into(), count, &mut ports)?;
        }
        self.give_back(Records::OutputVertices, &ports.outputs.words);
        self.give_back(Records::PatchData, &ports.constants.words);
        Ok(())
    }

    pub(super) fn domain_records(&mut self, code: &Code<'a>) -> Result<(), Report> {
        let StageState::Domain(state) = code.shader.entry.state else {
            return Err(not_run(code, "it has no patches"));
        };
        let patches = self.words(Records::DomainPatches);
        let mut ports = self.patches(code, state.input_control_points, patches.len())?;
        ports.work = patches.iter().map(|&patch| [patch as usize, 0]).collect();
        ports.locations = self.words(Records::DomainLocations);
        self.each(code, 0, patches.len(), &mut ports)?;
        self.give_back(Records::OutputVertices, &ports.outputs.words);
        Ok(())
    }
}
