//! Hull and domain shaders: in a draw, or each alone on the records of a harness.

use super::runner::{Batched, Runner, Watch, not_run};
use crate::dxil::{DxOp, HullState, StageState};
use crate::interface::Records;
use crate::interp::code::Code;
use crate::interp::machine::{Place, Ports};
use crate::interp::{Invocation, Report};
use crate::pipeline::Cell;
use crate::pipeline::Table;
use crate::pipeline::{DomainPoints, Patches, PrimitiveIds};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    ControlPoints,
    PatchConstants,
    Domain,
}

struct PatchPorts {
    phase: Phase,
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

impl PatchPorts {
    fn point(&self, table: &Table, point: u32, cell: Cell, lane: usize) -> Option<u32> {
        let count = table.count / self.primitives.len().max(1);
        table
            .get(self.work[self.first + lane][0] * count + point as usize, cell)
            .filter(|_| (point as usize) < count)
    }
}

impl Batched for PatchPorts {
    fn start_at(&mut self, first: usize) {
        self.first = first;
    }

    fn invocation(&self, index: usize) -> Invocation {
        let [patch, point] = self.work[index].map(|it| it as u32);
        match self.phase {
            Phase::ControlPoints => Invocation::ControlPoint { patch, point },
            Phase::PatchConstants => Invocation::Patch(patch),
            Phase::Domain => Invocation::DomainPoint(index as u32),
        }
    }
}

impl Ports for PatchPorts {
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

impl PatchPorts {
    fn new(primitives: Vec<[u32; 2]>, [inputs, outputs, constants]: [Table; 3]) -> Self {
        Self {
            phase: Phase::Domain,
            primitives,
            work: Vec::new(),
            locations: Vec::new(),
            inputs,
            outputs,
            constants,
            first: 0,
        }
    }
}

fn hull_state(code: &Code) -> Result<HullState, Report> {
    match code.shader.entry.state {
        StageState::Hull(state) => Ok(state),
        _ => Err(not_run(code, "it has no patches")),
    }
}

fn domain_points(code: &Code) -> Result<u32, Report> {
    match code.shader.entry.state {
        StageState::Domain(state) => Ok(state.input_control_points),
        _ => Err(not_run(code, "it has no patches")),
    }
}

impl<'a> Runner<'a> {
    fn run_hull(&mut self, code: &Code<'a>, ports: &mut PatchPorts) -> Result<(), Report> {
        let (count, points) =
            (ports.primitives.len(), hull_state(code)?.output_control_points as usize);
        let has_points = code.shader.entry.function.is_some();
        if has_points {
            ports.work =
                (0..count * points).map(|index| [index / points, index % points]).collect();
            self.run_phase(code, Phase::ControlPoints, 0, ports)?;
        } else {
            ports.outputs.fill_from(&ports.inputs, 0..ports.inputs.count);
        }
        ports.work = (0..count).map(|patch| [patch, 0]).collect();
        self.run_phase(code, Phase::PatchConstants, has_points.into(), ports)
    }

    /// A probed value belongs to one of the two phases, so the other leaves the probe alone.
    fn run_phase(
        &mut self,
        code: &Code<'a>,
        phase: Phase,
        function: usize,
        ports: &mut PatchPorts,
    ) -> Result<(), Report> {
        let patch_function = hull_state(code)?.patch_constant_function;
        let is_foreign = matches!(&self.watch, Watch::Value { taps, .. } if taps.iter().any(|tap| {
            (tap.instruction.function == patch_function.0) != (phase == Phase::PatchConstants)
        }));
        // Of a counted shader, the probe has the first phase that runs.
        let is_foreign = is_foreign || self.world.settings.counted.is_some() && function > 0;
        let set_aside = is_foreign.then(|| std::mem::replace(&mut self.watch, Watch::Nothing));
        ports.phase = phase;
        let outcome = self.each(code, function, ports.work.len(), ports);
        set_aside.into_iter().for_each(|watch| self.watch = watch);
        outcome
    }

    pub(super) fn shade_patches(
        &mut self,
        code: &Code<'a>,
        ids: &PrimitiveIds,
        inputs: Table,
    ) -> Result<Patches, Report> {
        let (points, signatures) =
            (hull_state(code)?.output_control_points as usize, &code.shader.entry.signatures);
        let outputs = Table::new(code.stage(), &signatures.output, ids.len() * points)?;
        let constants = Table::new(code.stage(), &signatures.patch_constant, ids.len())?;
        let mut ports = PatchPorts::new(ids.to_vec(), [inputs, outputs, constants]);
        self.run_hull(code, &mut ports)?;
        Ok(Patches { control_points: ports.outputs, constants: ports.constants })
    }

    pub(super) fn shade_points(
        &mut self,
        code: &Code<'a>,
        ids: &PrimitiveIds,
        Patches { control_points, constants }: Patches,
        DomainPoints { patches, locations }: DomainPoints,
    ) -> Result<Table, Report> {
        let outputs =
            Table::new(code.stage(), &code.shader.entry.signatures.output, patches.len())?;
        let work = patches.iter().map(|&patch| [patch as usize, 0]).collect();
        let mut ports = PatchPorts {
            work,
            locations,
            ..PatchPorts::new(ids.to_vec(), [control_points, outputs, constants])
        };
        self.each(code, 0, patches.len(), &mut ports)?;
        Ok(ports.outputs)
    }

    fn given_patches(
        &self,
        code: &Code,
        input_points: u32,
        output_count: usize,
    ) -> Result<PatchPorts, Report> {
        let (signatures, primitives) = (&code.shader.entry.signatures, self.primitives());
        let count = primitives.len();
        let tables = [
            self.table(
                code,
                Records::InputVertices,
                &signatures.input,
                count * input_points as usize,
            )?,
            self.table(code, Records::OutputVertices, &signatures.output, output_count)?,
            self.table(code, Records::PatchData, &signatures.patch_constant, count)?,
        ];
        Ok(PatchPorts::new(primitives, tables))
    }

    pub(super) fn hull_records(&mut self, code: &Code<'a>) -> Result<(), Report> {
        let state = hull_state(code)?;
        let count = self.primitives().len() * state.output_control_points as usize;
        let mut ports = self.given_patches(code, state.input_control_points, count)?;
        self.run_hull(code, &mut ports)?;
        self.give_back(Records::OutputVertices, &ports.outputs.words);
        self.give_back(Records::PatchData, &ports.constants.words);
        Ok(())
    }

    pub(super) fn domain_records(&mut self, code: &Code<'a>) -> Result<(), Report> {
        let patches = self.words(Records::DomainPatches);
        let mut ports = self.given_patches(code, domain_points(code)?, patches.len())?;
        ports.work = patches.iter().map(|&patch| [patch as usize, 0]).collect();
        ports.locations = self.words(Records::DomainLocations);
        self.each(code, 0, patches.len(), &mut ports)?;
        self.give_back(Records::OutputVertices, &ports.outputs.words);
        Ok(())
    }
}
