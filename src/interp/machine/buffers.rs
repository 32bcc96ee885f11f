//! Constant, raw and structured buffers. Out of bounds, each component reads 0 or is not written.

use super::Machine;
use super::memory::updated;
use crate::bitcode::AtomicOp;
use crate::dxil::{DxOp, ResourceKind, ResourceShape};
use crate::finding::Code;
use crate::interp::code::{Op, Slot};
use crate::interp::records::Deed;
use crate::interp::report::{Fault, Outcome};
use crate::interp::resources::Bound;

pub const ROW_BYTES: u64 = 16;

/// In the order of `AtomicBinOp`'s codes.
const ATOMICS: [AtomicOp; 9] = {
    use AtomicOp as A;
    [A::Add, A::And, A::Or, A::Xor, A::Min, A::Max, A::UMin, A::UMax, A::Exchange]
};

impl Machine<'_, '_> {
    pub(super) fn resource_op(&mut self, op: &Op, dx: DxOp) -> Outcome {
        let is_write = dx.effect() == crate::dxil::Effect::Write;
        let verb = if is_write { "writes to a resource with" } else { "indexes a resource with" };
        self.demand(op, op.args.iter().flat_map(|span| span.slots()), verb);
        let mut last = None;
        if !is_write {
            if self.load_buffer_rows(op, dx).is_some() {
                return Ok(());
            }
            return self
                .wave
                .active
                .lanes()
                .try_for_each(|lane| self.access(op, dx, lane, &mut last));
        }
        if op.used != 0 {
            self.world.run.uses_atomic_results = true;
            self.world.entangled.mark();
        }
        self.spoil(op, 0, self.wave.active & self.wave.helpers);
        self.writers().try_for_each(|lane| self.access(op, dx, lane, &mut last))
    }

    /// `last` is the lane before's handle, with what it stands for.
    fn access(
        &mut self,
        op: &Op,
        dx: DxOp,
        lane: usize,
        last: &mut Option<(u32, Bound, ResourceShape)>,
    ) -> Outcome {
        use DxOp as D;
        let handle = self.word(op, 0, lane);
        let &mut (_, bound, shape) = match last {
            Some(known) if known.0 == handle && known.1.view.is_some() => known,
            _ => {
                let (bound, shape) = self.bound(op, 0, lane)?;
                last.insert((handle, bound, shape))
            }
        };
        if shape.kind.is_typed() && dx != D::BufferUpdateCounter {
            return self.access_texels(op, dx, lane, bound, shape);
        }
        let stride = match shape.kind {
            ResourceKind::CBuffer if dx == D::CBufferLoad => 1,
            ResourceKind::CBuffer | ResourceKind::TBuffer => ROW_BYTES,
            _ => shape.stride.map_or(1, u64::from),
        };
        let address = |this: &Self, arg: usize| {
            let within = shape.stride.map_or(0, |_| this.word(op, arg + 1, lane));
            u64::from(this.word(op, arg, lane)) * stride + u64::from(within)
        };
        let start = address(self, 1);
        match dx {
            D::CBufferLoad | D::CBufferLoadLegacy => {
                self.load_components(op, lane, bound, start, op.result.len);
            }
            D::BufferLoad | D::RawBufferLoad | D::RawBufferVectorLoad => {
                let count = op.result.len.saturating_sub(1);
                self.load_components(op, lane, bound, start, count);
                self.put(op, count, lane, self.world.resources.is_mapped(bound, start).into());
            }
            D::RawBufferVectorStore => {
                self.store_components(op, lane, bound, start, op.span(3).slots().enumerate());
            }
            D::BufferStore | D::RawBufferStore => {
                let mask = self.word(op, 7, lane);
                let values = (0..4).map(|index| (index, op.arg(3 + index)));
                let values =
                    values.filter(|&(at, value)| mask >> at & 1 == 1 && value != Slot::ABSENT);
                self.store_components(op, lane, bound, start, values);
            }
            D::AtomicBinOp | D::AtomicCompareExchange => {
                let start = if dx == D::AtomicBinOp { address(self, 2) } else { start };
                if !self.update_resource(op, dx, lane, bound, start)? {
                    self.past_the_end(op, lane, "updates", bound, start);
                }
            }
            D::GetDimensions => {
                let count = self.world.resources.size(bound) / stride.max(1);
                self.put_words(op, lane, &[count as u32, 0, 0, 0]);
            }
            D::BufferUpdateCounter => self.update_counter(op, lane, bound)?,
            _ => return Err(misfit(dx, shape)),
        }
        Ok(())
    }

    /// The size of a component, and where the first lies: no access straddles words.
    fn aligned(&self, value: Slot, start: u64) -> (u64, u64) {
        let size = self.code.buffer_bytes(self.code.kind(value)) as u64;
        (size, start & !(size.min(4) - 1))
    }

    fn load_components(&mut self, op: &Op, lane: usize, bound: Bound, start: u64, count: usize) {
        let (size, start) = self.aligned(op.result.slot(0), start);
        for component in 0..count {
            let at = start + component as u64 * size;
            let bits = self.world.resources.read(bound, at, size);
            match bits {
                _ if count <= 8 && !op.uses(component) => {}
                Some(_) => self.touch_view((op, lane), bound, at..at + size, Deed::Read, false),
                None => self.past_the_end(op, lane, "reads", bound, at),
            }
            self.put(op, component, lane, bits.unwrap_or(0));
        }
    }

    fn store_components(
        &mut self,
        op: &Op,
        lane: usize,
        bound: Bound,
        start: u64,
        values: impl Iterator<Item = (usize, Slot)>,
    ) {
        for (component, value) in values {
            let (size, start) = self.aligned(value, start);
            let at = start + component as u64 * size;
            let bits = self.code.kind(value).signed(self.bits(value, lane)).cast_unsigned();
            let old = self.world.resources.read(bound, at, size);
            if self.world.resources.write(bound, at, size, bits) {
                self.world.run.writes += 1;
                let is_silent = old == Some(bits & u64::MAX >> (64 - 8 * size));
                self.touch_view((op, lane), bound, at..at + size, Deed::Write, is_silent);
            } else {
                self.past_the_end(op, lane, "writes", bound, at);
            }
        }
    }

    /// An atomic on the word at `start`. False where there is none.
    pub(super) fn update_resource(
        &mut self,
        op: &Op,
        dx: DxOp,
        lane: usize,
        bound: Bound,
        start: u64,
    ) -> Outcome<bool> {
        let (size, start) = self.aligned(op.arg(5), start);
        let found = self.world.resources.read(bound, start, size);
        let (old, value) = (found.unwrap_or(0), self.bits(op.arg(5), lane));
        let new = match dx {
            DxOp::AtomicCompareExchange if old == self.bits(op.arg(4), lane) => value,
            DxOp::AtomicCompareExchange => old,
            _ => {
                let atomic = ATOMICS.get(self.word(op, 1, lane) as usize);
                let atomic = atomic.ok_or_else(|| Fault::malformed("there is no such atomic"))?;
                updated(*atomic, self.code.kind(op.arg(5)), old, value)
            }
        };
        self.put(op, 0, lane, old);
        self.world.run.writes += u64::from(self.world.resources.write(bound, start, size, new));
        if found.is_some() {
            self.touch_view((op, lane), bound, start..start + size, Deed::Update, false);
        }
        Ok(found.is_some())
    }

    fn update_counter(&mut self, op: &Op, lane: usize, bound: Bound) -> Outcome {
        let is_up = (self.word(op, 1, lane) as i8) > 0;
        let value = match self.world.resources.counter(bound) {
            Some(counter) => {
                let old = *counter;
                *counter = old.wrapping_add_signed(if is_up { 1 } else { -1 });
                self.world.run.writes += 1;
                if is_up { old } else { *counter }
            }
            None if bound.view.is_none() => 0,
            None => {
                let source = bound.handle.source;
                let message =
                    format!("the shader needs {source} to be a buffer with `HasCounter: true`");
                return Err(Fault::new(Code::MissingInput, message));
            }
        };
        self.put(op, 0, lane, value.into());
        Ok(())
    }

    fn past_the_end(&mut self, op: &Op, lane: usize, verb: &str, bound: Bound, at: u64) {
        let (source, size) = (bound.handle.source, self.world.resources.size(bound));
        self.out_of_bounds(op, lane, || format!("{verb} byte {at} of {source}, which has {size}"));
    }
}

pub fn misfit(dx: DxOp, shape: ResourceShape) -> Fault {
    Fault::malformed(format!("{dx} cannot be applied to a {shape}"))
}
