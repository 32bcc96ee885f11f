//! Runs decoded code for one wave, an instruction at a time for all its active lanes.

mod buffers;
mod disturb;
mod flow;
mod handles;
mod host;
mod lanes;
mod memory;
mod mesh;
mod ports;
mod rays;
mod registers;
mod rows;
mod sampling;
mod sharing;
mod textures;
mod values;
mod watch;
mod wave;
mod world;

pub use flow::Pause;
pub use host::Request;
pub use mesh::{GroupOutput, Launch, Listed, Meshlet, Payload};
pub use ports::{Place, Ports};
pub use wave::Wave;
pub use world::{Draft, World};

use super::code::{Action, Code, Memory, Op, Slot};
use super::report::Outcome;
use super::{Mask, Report};
use crate::dxil::{DxOp, Family};
use crate::finding;

pub struct Machine<'m, 'a> {
    pub code: &'m Code<'a>,
    pub wave: &'m mut Wave,
    pub world: &'m mut World<'a>,
    /// The group's.
    pub shared: &'m mut Memory,
    pub ports: &'m mut dyn Ports,
}

impl Machine<'_, '_> {
    /// Any op that does not change the flow.
    #[inline(always)]
    fn compute(&mut self, op: &Op) -> Outcome {
        match &op.action {
            Action::Map(kernel, rule) => self.map(op, kernel, *rule),
            Action::Compound(compound) => self.compound(op, compound),
            Action::Copy(sources) => {
                for (&from, to) in sources.iter().zip(op.result.slots()) {
                    self.wave.registers.copy(from, to, self.wave.active, Some(op.id));
                }
            }
            Action::Select(kernel) => self.select(op, kernel),
            Action::Dot { multiply, multiply_add, pairs, spare } => {
                self.dot(op, [multiply, multiply_add], pairs, *spare);
            }
            Action::ExtractElement => self.extract_element(op),
            Action::InsertElement => self.insert_element(op),
            Action::Offset { constant, strides } => self.offset(op, *constant, strides),
            Action::Load(offsets) => self.load(op, offsets),
            Action::Store(offsets) => self.store(op, offsets),
            Action::Atomic(atomic) => self.update_memory(op, Some(*atomic)),
            Action::CompareExchange => self.update_memory(op, None),
            Action::Scan { kernel, identity, scope } => self.scan(op, kernel, *identity, *scope),
            Action::Dx(dx) => {
                self.define(op);
                return self.operation(op, *dx);
            }
            Action::Fail(fault) => return Err(fault.clone()),
            Action::Barrier(barrier) => self.fence(op, *barrier),
            Action::Nothing
            | Action::Ask(..)
            | Action::Call(_)
            | Action::Branch { .. }
            | Action::Return => {}
        }
        Ok(())
    }

    #[inline(never)]
    fn operation(&mut self, op: &Op, dx: DxOp) -> Outcome {
        match dx.family() {
            Family::Handle => return self.handle_op(op, dx),
            Family::Resource => return self.resource_op(op, dx),
            Family::Sampling => return self.sample(op, dx),
            Family::RayQuery => return self.ray_query(op, dx),
            Family::Wave if matches!(dx, DxOp::GetGroupWaveIndex | DxOp::GetGroupWaveCount) => {
                return self.port_op(op, dx);
            }
            Family::Wave => self.wave_op(op, dx),
            Family::Quad | Family::Derivative => self.quad_op(op, dx),
            Family::Mesh => return self.mesh_op(op, dx),
            Family::Register => self.register_op(op, dx),
            _ => return self.port_op(op, dx),
        }
        Ok(())
    }

    #[inline(always)]
    fn bits(&self, slot: Slot, lane: usize) -> u64 {
        self.wave.registers.get(slot, lane)
    }

    #[inline(always)]
    fn word(&self, op: &Op, arg: usize, lane: usize) -> u32 {
        self.wave.registers.row(op.arg(arg))[lane]
    }

    fn float(&self, op: &Op, arg: usize, lane: usize) -> f32 {
        let slot = op.arg(arg);
        f32::from_bits(self.code.kind(slot).widen(self.bits(slot, lane), false))
    }

    fn put(&mut self, op: &Op, component: usize, lane: usize, bits: u64) {
        if component < op.result.len {
            let slot = op.result.slot(component);
            self.wave.registers.set(slot, lane, bits & self.code.kind(slot).all_ones());
        }
    }

    /// Gives 32-bit values to the first components of a result, in the type that each has.
    fn put_words(&mut self, op: &Op, lane: usize, words: &[u32]) {
        for (slot, &word) in op.result.slots().zip(words) {
            self.wave.registers.set(slot, lane, self.code.kind(slot).narrow(word));
        }
    }

    /// The active lanes whose writes count, in the order in which they land.
    fn writers(&self) -> impl Iterator<Item = usize> + use<> {
        let writers = self.wave.active - self.wave.helpers;
        self.world.in_order(writers.range().end).filter(move |&lane| writers.has(lane))
    }

    /// Makes the whole result defined, for an op that goes on to say where it is not.
    fn define(&mut self, op: &Op) {
        for slot in op.result.slots() {
            self.wave.registers.mark(slot, self.wave.active, Mask::NONE, None);
        }
    }

    /// Makes one component of the result undefined in some lanes, with this op as the cause.
    fn spoil(&mut self, op: &Op, component: usize, lanes: Mask) {
        if component < op.result.len && !lanes.is_empty() {
            self.wave.registers.mark(op.result.slot(component), lanes, lanes, Some(op.id));
        }
    }

    /// Makes the whole result undefined just where an operand is.
    fn inherit_all(&mut self, op: &Op) {
        let sources = op.args.iter().flat_map(|span| span.slots());
        let (lanes, origin) = self.wave.registers.undefined_among(sources, self.wave.active);
        for result in op.result.slots() {
            self.wave.registers.mark(result, self.wave.active, lanes, origin.or(Some(op.id)));
        }
    }
}

impl Report {
    fn of(machine: &Machine, op: &Op, code: finding::Code, message: String) -> Self {
        Self::at(machine.code.shader, op.id, code, message)
    }
}
