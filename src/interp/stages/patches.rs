//! Hull and domain shaders: in a draw, or each alone on the records of a harness.

use super::raster::Mesh;
use super::records::Table;
use super::runner::{Batched, Runner, not_run};
use crate::dxil::{DxOp, HullState, StageState, SystemValue, TessellatorDomain};
use crate::inputs::tessellator::{self, ONE};
use crate::interface::{Records, Tessellation};
use crate::interp::Report;
use crate::interp::code::Code;
use crate::interp::machine::{Cell, Place, Ports};

/// Of all the patches of a draw.
const MAX_POINTS: usize = 1 << 21;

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

impl Patches {
    fn new(primitives: Vec<[u32; 2]>, [inputs, outputs, constants]: [Table; 3]) -> Self {
        Self {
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
    fn run_hull(&mut self, code: &Code<'a>, ports: &mut Patches) -> Result<(), Report> {
        let (count, points) =
            (ports.primitives.len(), hull_state(code)?.output_control_points as usize);
        let has_points = code.shader.entry.function.is_some();
        if has_points {
            ports.work =
                (0..count * points).map(|index| [index / points, index % points]).collect();
            self.each(code, 0, ports.work.len(), ports)?;
        } else {
            ports.outputs.fill_from(&ports.inputs, 0..ports.inputs.count);
        }
        ports.work = (0..count).map(|patch| [patch, 0]).collect();
        self.each(code, has_points.into(), count, ports)
    }

    pub(super) fn tessellate(
        &mut self,
        hull: &Code<'a>,
        domain: &Code<'a>,
        patches: &Mesh,
    ) -> Result<Mesh, Report> {
        let (state, count, signatures) =
            (hull_state(hull)?, patches.primitives.len(), &hull.shader.entry.signatures);
        let points = state.output_control_points as usize;
        let tables = [
            patches.inputs_for(hull, &signatures.input, state.input_control_points)?,
            Table::new(hull, &signatures.output, count * points)?,
            Table::new(hull, &signatures.patch_constant, count)?,
        ];
        let mut made = Patches::new(patches.identities(), tables);
        self.run_hull(hull, &mut made)?;

        let settings = Tessellation {
            domain: state.domain,
            partitioning: state.partitioning,
            output: state.output_primitive,
        };
        let factors = [SystemValue::TessFactor, SystemValue::InsideTessFactor]
            .map(|it| made.constants.offsets_of(it));
        if (factors[0].len(), factors[1].len()) != tessellator::factor_counts(state.domain) {
            return Err(not_run(hull, "its tessellation factors are not those of its domain"));
        }
        let (mut work, mut locations, mut primitives, mut ids) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for (patch, &id) in patches.ids.iter().enumerate() {
            let factor = |&offset: &usize| f32::from_bits(made.constants.record(patch)[offset]);
            let mesh = tessellator::tessellate(
                settings,
                &factors.iter().flatten().map(factor).collect::<Vec<_>>(),
            );
            if work.len() + mesh.points.len() > MAX_POINTS {
                return Err(not_run(
                    hull,
                    format!("the patches have over {MAX_POINTS} domain points"),
                ));
            }
            let corners = mesh.indices.chunks(tessellator::corners(settings.output) as usize);
            primitives
                .extend(corners.map(|it| it.iter().map(|index| work.len() + index).collect()));
            ids.resize(primitives.len(), id);
            for [u, v] in mesh.points {
                let w = if state.domain == TessellatorDomain::Triangle { ONE - u - v } else { 0 };
                locations.extend([u, v, w].map(|it| (it as f32 / ONE as f32).to_bits()));
                work.push([patch, 0]);
            }
        }

        let signatures = &domain.shader.entry.signatures;
        let mut inputs = Table::new(domain, &signatures.input, made.outputs.count)?;
        let mut constants = Table::new(domain, &signatures.patch_constant, count)?;
        inputs.fill_from(&made.outputs, 0..made.outputs.count);
        constants.fill_from(&made.constants, 0..count);
        let tables = [inputs, Table::new(domain, &signatures.output, work.len())?, constants];
        let mut ports = Patches { work, locations, ..Patches::new(made.primitives, tables) };
        self.each(domain, 0, ports.work.len(), &mut ports)?;
        Ok(Mesh { vertices: ports.outputs, primitives, ids })
    }

    fn given_patches(
        &self,
        code: &Code,
        input_points: u32,
        output_count: usize,
    ) -> Result<Patches, Report> {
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
        Ok(Patches::new(primitives, tables))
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
