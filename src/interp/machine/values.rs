//! Ops that compute in registers, each lane for itself.

use super::Machine;
use crate::interp::Mask;
use crate::interp::code::{Definedness, Op, Slot};
use crate::interp::math::{Compound, Kernel};

impl Machine<'_, '_> {
    pub(super) fn map(&mut self, op: &Op, kernel: &Kernel, rule: Definedness) {
        let active = self.wave.active;
        for component in 0..op.result.len {
            let operand = |index| op.span(index).slot(component);
            let (operands, result) =
                ([operand(0), operand(1), operand(2)], op.result.slot(component));
            let registers = &mut self.wave.registers;
            registers.apply(kernel, operands, result, active);
            let (mut undefined, origin) = registers.undefined_among(operands, active);
            match rule {
                Definedness::Absorbing(value) if !undefined.is_empty() => {
                    for &slot in &operands[..2] {
                        let known = undefined - registers.undefined(slot);
                        undefined = undefined - known.filter(|it| registers.get(slot, it) == value);
                    }
                }
                Definedness::SignedDivision => {
                    let ones = self.code.kind(result).all_ones();
                    undefined |= active.filter(|lane| {
                        let (a, b) =
                            (registers.get(operands[0], lane), registers.get(operands[1], lane));
                        b == 0 || b == ones && a == ones ^ ones >> 1
                    });
                }
                Definedness::Plain | Definedness::Absorbing(_) => {}
            }
            registers.mark(result, active, undefined, origin.or(Some(op.id)));
        }
    }

    pub(super) fn dot(&mut self, op: &Op, kernels: [&Kernel; 2], pairs: &[[Slot; 2]], spare: Slot) {
        let mut sum = Slot::ABSENT;
        for (index, &[a, b]) in pairs.iter().enumerate() {
            let to = if (pairs.len() - index) % 2 == 1 { op.result.slot(0) } else { spare };
            self.wave.registers.apply(kernels[index.min(1)], [a, b, sum], to, self.wave.active);
            sum = to;
        }
        self.inherit_all(op);
    }

    pub(super) fn compound(&mut self, op: &Op, compound: &Compound) {
        let sources: Vec<_> = op.args.iter().flat_map(|span| span.slots()).collect();
        let mut operands = vec![0; sources.len().max(Compound::LEAST_LENGTH)];
        let mut results = vec![0; op.result.len.max(Compound::LEAST_LENGTH)];
        for lane in self.wave.active.lanes() {
            for (operand, &slot) in operands.iter_mut().zip(&sources) {
                *operand = self.bits(slot, lane);
            }
            compound.0(&operands, &mut results);
            for (component, &bits) in results[..op.result.len].iter().enumerate() {
                self.put(op, component, lane, bits);
            }
        }
        self.inherit_all(op);
    }

    pub(super) fn select(&mut self, op: &Op, kernel: &Kernel) {
        let (active, registers) = (self.wave.active, &mut self.wave.registers);
        for (component, result) in op.result.slots().enumerate() {
            let operands = [0, 1, 2].map(|it| op.span(it).slot(component));
            if registers.undefined_among(operands, active).0.is_empty() {
                registers.apply(kernel, operands, result, active);
                registers.mark(result, active, Mask::NONE, None);
                continue;
            }
            let [condition, if_true, if_false] = operands;
            let holds = active - registers.matching(condition, 0, active);
            registers.copy(if_true, result, holds, Some(op.id));
            registers.copy(if_false, result, active - holds, Some(op.id));
            let (undecided, origin) = registers.undefined_among([condition], active);
            registers.mark(result, undecided, undecided, origin.or(Some(op.id)));
        }
    }

    pub(super) fn extract_element(&mut self, op: &Op) {
        for lane in self.wave.active.lanes() {
            match self.element(op, 1, lane) {
                Some(index) => {
                    let (from, to) = (op.span(0).slot(index), op.result.slot(0));
                    self.wave.registers.copy(from, to, Mask::lane(lane), Some(op.id));
                }
                None => {
                    self.put(op, 0, lane, 0);
                    self.spoil(op, 0, Mask::lane(lane));
                }
            }
        }
    }

    pub(super) fn insert_element(&mut self, op: &Op) {
        for (from, to) in op.span(0).slots().zip(op.result.slots()) {
            self.wave.registers.copy(from, to, self.wave.active, Some(op.id));
        }
        for lane in self.wave.active.lanes() {
            if let Some(index) = self.element(op, 2, lane) {
                let to = op.result.slot(index);
                self.wave.registers.copy(op.arg(1), to, Mask::lane(lane), Some(op.id));
            }
        }
    }

    /// An index into the vector that is the first operand.
    fn element(&mut self, op: &Op, arg: usize, lane: usize) -> Option<usize> {
        let (index, count) = (self.bits(op.arg(arg), lane), op.span(0).len);
        if index >= count as u64 {
            self.out_of_bounds(op, lane, || {
                format!("uses component {index} of a vector of {count}")
            });
            return None;
        }
        Some(index as usize)
    }
}
