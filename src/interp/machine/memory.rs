//! Local, groupshared and constant memory. Each byte knows whether it has been written.

use super::Machine;
use crate::bitcode::AtomicOp;
use crate::dxil::DxOp;
use crate::interp::code::{Memory, Op, Slot, Space, offset_pointer};
use crate::interp::records::Deed;
use crate::interp::resources::{read_bits, write_bits};
use crate::interp::{Kind, Mask};

/// What an atomic leaves in memory.
pub fn updated(atomic: AtomicOp, kind: Kind, old: u64, value: u64) -> u64 {
    let is_greater = kind.signed(value) > kind.signed(old);
    let new = match atomic {
        AtomicOp::Add => old.wrapping_add(value),
        AtomicOp::Sub => old.wrapping_sub(value),
        AtomicOp::And => old & value,
        AtomicOp::Nand => !(old & value),
        AtomicOp::Or => old | value,
        AtomicOp::Xor => old ^ value,
        AtomicOp::Max if !is_greater => old,
        AtomicOp::Min if is_greater => old,
        AtomicOp::Exchange | AtomicOp::Max | AtomicOp::Min => value,
        AtomicOp::UMax => old.max(value),
        AtomicOp::UMin => old.min(value),
    };
    new & kind.all_ones()
}

/// A scalar's bytes, within the memory of their space.
#[derive(Clone, Copy)]
struct Address {
    variable: usize,
    space: Space,
    start: usize,
    size: usize,
}

impl Machine<'_, '_> {
    pub(super) fn offset(&mut self, op: &Op, constant: i64, strides: &[i64]) {
        self.inherit_all(op);
        if self.offset_rows(op, constant, strides).is_some() {
            return;
        }
        for lane in self.wave.active.lanes() {
            let distance = strides.iter().zip(1..).fold(constant, |distance, (&stride, arg)| {
                let index = self.code.kind(op.arg(arg)).signed(self.bits(op.arg(arg), lane));
                distance.saturating_add(index.saturating_mul(stride))
            });
            self.put(op, 0, lane, offset_pointer(self.bits(op.arg(0), lane), distance));
        }
    }

    pub(super) fn load(&mut self, op: &Op, offsets: &[u32]) {
        self.demand(op, [op.arg(0)], "indexes memory with");
        self.define(op);
        if self.load_rows(op, offsets).is_some() {
            return;
        }
        for lane in self.wave.active.lanes() {
            for (component, &offset) in offsets.iter().enumerate() {
                let pointer = offset_pointer(self.bits(op.arg(0), lane), offset.into());
                self.load_scalar(op, component, lane, pointer);
            }
        }
    }

    fn load_scalar(&mut self, op: &Op, component: usize, lane: usize, pointer: u64) {
        let kind = self.code.kind(op.result.slot(component));
        let address = self.address(op, lane, pointer, kind, "reads");
        let (bits, is_defined) = address.map_or((0, true), |it| self.read(it));
        if let Some(address) = address {
            self.share(op, lane, address, Deed::Read, None);
        }
        self.put(op, component, lane, bits);
        if !is_defined {
            self.spoil(op, component, Mask::lane(lane));
        }
    }

    pub(super) fn store(&mut self, op: &Op, offsets: &[u32]) {
        self.demand(op, [op.arg(0)], "indexes memory with");
        let active = self.wave.active;
        for lane in self.world.in_order(active.range().end).filter(|&lane| active.has(lane)) {
            for (value, &offset) in op.span(1).slots().zip(offsets) {
                let pointer = offset_pointer(self.bits(op.arg(0), lane), offset.into());
                self.store_scalar(op, value, lane, pointer);
            }
        }
    }

    fn store_scalar(&mut self, op: &Op, value: Slot, lane: usize, pointer: u64) {
        if let Some(address) = self.address(op, lane, pointer, self.code.kind(value), "writes") {
            let is_defined = !self.wave.registers.undefined(value).has(lane);
            self.share(op, lane, address, Deed::Write, Some(self.bits(value, lane)));
            self.write(address, self.bits(value, lane), is_defined);
        }
    }

    /// Without an `atomic`, a compare-exchange.
    pub(super) fn update_memory(&mut self, op: &Op, atomic: Option<AtomicOp>) {
        self.demand(op, op.args.iter().flat_map(|span| span.slots()), "gives an atomic");
        self.define(op);
        self.world.run.uses_atomic_results |= op.used != 0;
        let kind = self.code.kind(op.arg(1));
        for lane in self.writers() {
            let [pointer, first, second] = [0, 1, 2].map(|arg| self.bits(op.arg(arg), lane));
            let address = self.address(op, lane, pointer, kind, "updates");
            let (old, was_defined) = address.map_or((0, true), |it| self.read(it));
            let new = match atomic {
                Some(atomic) => updated(atomic, kind, old, first),
                None if old == first => second,
                None => old,
            };
            if let Some(address) = address {
                self.share(op, lane, address, Deed::Update, None);
                self.write(address, new, was_defined || atomic == Some(AtomicOp::Exchange));
            }
            self.put(op, 0, lane, old);
            self.put(op, 1, lane, (old == first).into());
            if !was_defined {
                (0..op.result.len).for_each(|it| self.spoil(op, it, Mask::lane(lane)));
            }
        }
    }

    /// The registers of a shader converted from DXBC.
    pub(super) fn register_op(&mut self, op: &Op, dx: DxOp) {
        for lane in self.wave.active.lanes() {
            let key = (lane, self.word(op, 0, lane));
            let word = 4 * i64::from(self.word(op, 1, lane)) + i64::from(self.word(op, 2, lane));
            let pointer = offset_pointer(self.bits(op.arg(0), lane), 4 * word);
            match dx {
                DxOp::TempRegStore => {
                    let bits = self.bits(op.arg(1), lane);
                    self.wave.temporaries.insert(key, bits);
                }
                DxOp::TempRegLoad => {
                    let bits = self.wave.temporaries.get(&key).copied();
                    self.put(op, 0, lane, bits.unwrap_or(0));
                    self.spoil(op, 0, Mask::lane(lane).filter(|_| bits.is_none()));
                }
                DxOp::MinPrecXRegStore => self.store_scalar(op, op.arg(3), lane, pointer),
                _ => self.load_scalar(op, 0, lane, pointer),
            }
        }
    }

    /// `None`, with a report, outside the pointer's variable.
    fn address(
        &mut self,
        op: &Op,
        lane: usize,
        pointer: u64,
        kind: Kind,
        verb: &str,
    ) -> Option<Address> {
        let (code, offset, size) = (self.code, pointer as i32, kind.bytes() as usize);
        let index = ((pointer >> 32) as usize).wrapping_sub(1);
        let Some(variable) = code.variables.get(index) else {
            self.out_of_bounds(op, lane, || format!("{verb} through a pointer to nothing"));
            return None;
        };
        let length = variable.bytes.len();
        let Some(start) = usize::try_from(offset).ok().filter(|start| start + size <= length)
        else {
            let name = &variable.name;
            self.out_of_bounds(op, lane, || {
                format!("{verb} byte {offset} of {name}, which has {length}")
            });
            return None;
        };
        let base =
            if variable.space == Space::Private { lane * code.private.bytes.len() } else { 0 };
        Some(Address {
            variable: index,
            space: variable.space,
            start: base + variable.bytes.start + start,
            size,
        })
    }

    /// Records an access to groupshared memory, before a store's bits land.
    fn share(&mut self, op: &Op, lane: usize, at: Address, deed: Deed, stored: Option<u64>) {
        if at.space == Space::Shared && self.is_recording() {
            let is_silent = stored.is_some_and(|bits| self.read(at).0 == bits);
            let bytes = at.start as u64..(at.start + at.size) as u64;
            self.touch_groupshared((op, lane), at.variable, bytes, deed, is_silent);
        }
    }

    /// The bits, and whether all were written.
    fn read(&self, Address { space, start, size, .. }: Address) -> (u64, bool) {
        let memory: &Memory = match space {
            Space::Private => &self.wave.private,
            Space::Shared => self.shared,
            Space::Constant | Space::Resource(_) => &self.code.constant,
        };
        let range = start..start + size;
        (read_bits(&memory.bytes[range.clone()]), !memory.is_defined[range].contains(&false))
    }

    fn write(&mut self, Address { space, start, size, .. }: Address, bits: u64, is_defined: bool) {
        let memory = match space {
            Space::Private => &mut self.wave.private,
            Space::Shared => &mut *self.shared,
            Space::Constant | Space::Resource(_) => return,
        };
        write_bits(&mut memory.bytes[start..start + size], bits);
        match &mut memory.is_defined[start..start + size] {
            [a, b, c, d] => [*a, *b, *c, *d] = [is_defined; 4],
            other => other.fill(is_defined),
        }
    }
}
