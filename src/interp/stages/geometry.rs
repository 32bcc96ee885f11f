//! A geometry shader: in a draw, or alone on the records of a harness.

use super::runner::{Batched, Runner, not_run};
use crate::dxil::{DxOp, GeometryState, StageState};
use crate::interface::Records;
use crate::interp::code::Code;
use crate::interp::machine::{Place, Ports};
use crate::interp::{Invocation, Report};
use crate::pipeline::Cell;
use crate::pipeline::Table;
use crate::pipeline::{Emitted, PrimitiveIds, vertex_elements};

const STREAMS: u32 = 4;

struct Instances {
    state: GeometryState,
    primitives: Vec<[u32; 2]>,
    inputs: Table,
    /// What each instance has written so far.
    pending: Table,
    /// `maxvertexcount` slots for each instance.
    slots: Table,
    /// For each slot, its stream and its strip's length so far, which is 0 if it is unused.
    emitted: Vec<[u32; 2]>,
    /// For each instance, its vertices so far and the length of each stream's strip.
    counts: Vec<(usize, [u32; STREAMS as usize])>,
    first: usize,
}

impl Instances {
    fn primitive(&self, lane: usize) -> usize {
        (self.first + lane) / self.state.instances as usize
    }
}

impl Batched for Instances {
    fn start_at(&mut self, first: usize) {
        self.first = first;
    }

    fn invocation(&self, index: usize) -> Invocation {
        let (index, instances) = (index as u32, self.state.instances);
        Invocation::Primitive { primitive: index / instances, instance: index % instances }
    }
}

impl Ports for Instances {
    fn system_value(&self, op: DxOp, _: usize, lane: usize) -> Option<u32> {
        match op {
            DxOp::PrimitiveID => Some(self.primitives[self.primitive(lane)][0]),
            DxOp::ViewID => Some(self.primitives[self.primitive(lane)][1]),
            DxOp::GSInstanceID => Some((self.first + lane) as u32 % self.state.instances),
            _ => None,
        }
    }

    fn input(&self, cell: Cell, place: Place, lane: usize) -> Option<u32> {
        let count = self.state.input.vertex_count();
        match place {
            _ if self.inputs.elements[cell.element].rows == 0 => {
                self.system_value(DxOp::PrimitiveID, 0, lane)
            }
            Place::Declared(vertex) if vertex < count => {
                self.inputs.get(self.primitive(lane) * count as usize + vertex as usize, cell)
            }
            _ => None,
        }
    }

    fn output(&mut self, cell: Cell, lane: usize, word: u32) {
        self.pending.set(self.first + lane, cell, word);
    }

    fn emit(&mut self, stream: u32, lane: usize) {
        let (instance, most) = (self.first + lane, self.state.max_vertices as usize);
        let (count, strips) = &mut self.counts[instance];
        if let Some(strip) = strips.get_mut(stream as usize).filter(|_| *count < most) {
            let (slot, stride) = (instance * most + *count, self.slots.stride);
            (*count, *strip) = (*count + 1, *strip + 1);
            self.emitted[slot] = [stream, *strip];
            self.slots.words[slot * stride..][..stride]
                .copy_from_slice(self.pending.record(instance));
        }
    }

    fn cut(&mut self, stream: u32, lane: usize) {
        if let Some(strip) = self.counts[self.first + lane].1.get_mut(stream as usize) {
            *strip = 0;
        }
    }
}

fn state_of(code: &Code) -> Result<GeometryState, Report> {
    match code.shader.entry.state {
        StageState::Geometry(state) if state.instances > 0 => Ok(state),
        _ => Err(not_run(code, "the geometry shader has no instances")),
    }
}

impl<'a> Runner<'a> {
    fn run_instances(
        &mut self,
        code: &Code<'a>,
        primitives: Vec<[u32; 2]>,
        inputs: Table,
    ) -> Result<Instances, Report> {
        let (state, outputs) = (state_of(code)?, &code.shader.entry.signatures.output);
        let count = primitives.len().saturating_mul(state.instances as usize);
        let pending = Table::new(code.stage(), outputs, count)?;
        let slots =
            Table::new(code.stage(), outputs, count.saturating_mul(state.max_vertices as usize))?;
        let (emitted, counts) = (vec![[0; 2]; slots.count], vec![Default::default(); count]);
        let mut ports =
            Instances { state, primitives, inputs, pending, slots, emitted, counts, first: 0 };
        self.each(code, 0, count, &mut ports)?;
        Ok(ports)
    }

    pub(super) fn emit_vertices(
        &mut self,
        code: &Code<'a>,
        ids: &PrimitiveIds,
        inputs: Table,
    ) -> Result<Emitted, Report> {
        let Instances { slots, emitted, .. } = self.run_instances(code, ids.to_vec(), inputs)?;
        let mut elements = slots.elements.clone();
        elements.retain(|element| element.stream == 0);
        let mut vertices = Table::new(code.stage(), &elements, slots.count)?;
        let mut cells = slots.cells();
        cells.retain(|cell| slots.elements[cell.element].stream == 0);
        let words = (0..slots.count).flat_map(|slot| cells.iter().map(move |&cell| (slot, cell)));
        vertices.words = words.filter_map(|(slot, cell)| slots.get(slot, cell)).collect();
        Ok(Emitted { vertices, slots: emitted })
    }

    pub(super) fn geometry_records(&mut self, code: &Code<'a>) -> Result<(), Report> {
        let primitives = self.primitives();
        let count = primitives.len() * state_of(code)?.input.vertex_count() as usize;
        let inputs = self.table(
            code,
            Records::InputVertices,
            &vertex_elements(&code.shader.entry.signatures.input),
            count,
        )?;
        let made = self.run_instances(code, primitives, inputs)?;
        self.give_back(Records::Emitted, made.emitted.as_flattened());
        for stream in 0..STREAMS {
            let mut cells = made.slots.cells();
            cells.retain(|cell| made.slots.elements[cell.element].stream == stream);
            let mut words = self.words(Records::Stream(stream));
            let records = words.chunks_mut(cells.len().max(1)).zip(&made.emitted).enumerate();
            for (slot, (record, _)) in records.filter(|(_, (_, it))| it[0] == stream && it[1] > 0) {
                for (word, &cell) in record.iter_mut().zip(&cells) {
                    *word = made.slots.record(slot)[made.slots.offset(cell)];
                }
            }
            self.give_back(Records::Stream(stream), &words);
        }
        Ok(())
    }
}
