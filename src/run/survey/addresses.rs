//! Finds the inputs that decide where a shader writes. Their values must keep its threads apart.

use rustc_hash::FxHashSet;

use super::accesses::Owner;
use super::code::{MAX_DEPTH, Step};
use super::roles::{Inference, MAX_TRACED};
use super::{MAX_NESTED_RANGES, Role};
use crate::bitcode::{BinaryOp, InstKind, Operand};
use crate::dxil::{DxOp, ResourceClass, ResourceKind};

impl Inference<'_> {
    pub(super) fn addresses(&mut self) {
        let code = self.code;
        let mut elements = FxHashSet::default();
        let (mut in_order, mut accessed) = (Vec::new(), Vec::new());
        for (value, (op, operands)) in code.values().filter_map(|it| Some((it, code.call(it)?))) {
            let resource = operands.first().and_then(|it| self.reads.handles.get(it)).copied();
            let is_raw =
                |it: usize| self.survey.resources[it].shape.kind == ResourceKind::RawBuffer;
            if let (
                DxOp::BufferLoad | DxOp::BufferStore | DxOp::RawBufferLoad | DxOp::RawBufferStore,
                &[_, address, ..],
            ) = (op, operands)
            {
                accessed.push(address);
            }
            match (op, operands, resource) {
                (DxOp::TextureStore, &[_, x, y, ..], _) => {
                    self.place(x, 0, (0, 0), MAX_DEPTH);
                    self.place(y, 1, (0, 0), MAX_DEPTH);
                    self.scale(x);
                    self.scale(y);
                }
                (DxOp::BufferStore | DxOp::RawBufferStore, &[_, index, ..], Some(buffer))
                    if !is_raw(buffer) && elements.insert((buffer, index)) =>
                {
                    in_order.push((buffer, index));
                }
                (DxOp::BufferLoad | DxOp::RawBufferLoad, &[_, index, ..], _) => {
                    self.link(value, index)
                }
                (DxOp::FirstbitHi, &[bits], _) => self.common_prefix(bits),
                _ => {}
            }
        }
        accessed.into_iter().for_each(|it| self.countdown(it));
        for (buffer, index) in in_order {
            self.place(index, 0, (0, 0), MAX_DEPTH);
            self.ranges(index);
            if let Some(&InstKind::Binary { op: BinaryOp::Add, lhs, rhs, .. }) = code.kind(index) {
                for (first, offset) in [(lhs, rhs), (rhs, lhs)] {
                    if elements.contains(&(buffer, first)) && self.is_constant(offset) == Some(true)
                    {
                        self.suggest_for([offset].into_iter().collect(), Role::Area);
                        self.survey.resources[buffer].usage.has_second_set = true;
                    }
                }
            }
        }
    }

    /// A list that is filled from its end has a constant from which its addresses count down.
    fn countdown(&mut self, address: Operand) {
        let code = self.code;
        let index = match code.kind(address) {
            Some(&InstKind::Binary {
                op: BinaryOp::Shl | BinaryOp::Mul,
                lhs,
                rhs: Operand::Const(_),
                ..
            }) => lhs,
            _ => address,
        };
        if let Some(&InstKind::Binary { op: BinaryOp::Sub, lhs, .. }) = code.kind(index)
            && self.is_constant(lhs) == Some(true)
        {
            self.suggest_for([lhs].into_iter().collect(), Role::LastElement);
        }
    }

    /// `None` for a value that is no number of a resource.
    fn is_constant(&self, value: Operand) -> Option<bool> {
        let Owner::Resource(it) = self.reads.places.get(&value)?.0 else { return None };
        Some(self.survey.resources[it].shape.class == ResourceClass::Cbv)
    }

    /// A factor below 1 would bring the positions of several threads to one texel.
    fn scale(&mut self, coordinate: Operand) {
        let code = self.code;
        for term in code.slice([coordinate], MAX_TRACED, |it| code.terms(it)) {
            if let Step::Product(a, b) | Step::ProductPlus(a, b, _) = code.step(term)
                && let Some(factor) = self.beside_position(a, b).filter(|_| self.is_float(term))
                && self.is_constant(factor) == Some(true)
            {
                self.suggest_for([factor].into_iter().collect(), Role::Unit);
            }
        }
    }

    /// Stored offsets to which a loop adds its count. Those that are read later lie within the earlier.
    fn ranges(&mut self, index: Operand) {
        let code = self.code;
        let terms = code.slice([index], MAX_TRACED, |it| match code.kind(it) {
            Some(&InstKind::Binary { op: BinaryOp::Add, lhs, rhs, .. }) => {
                [Some(lhs), Some(rhs), None]
            }
            _ => [None; 3],
        });
        let is_counter = |it: &Operand| {
            matches!(code.kind(*it), Some(InstKind::Phi { .. })) && code.is_loop_variable(*it)
        };
        let Some(counter) = code.values().find(|it| terms.contains(it) && is_counter(it)) else {
            return;
        };
        let stored = terms.into_iter().filter(|it| {
            self.is_constant(*it) == Some(false) && !self.reads.elements.contains_key(it)
        });
        let mut offsets: Vec<_> = stored.collect();
        for value in code.values().filter(|_| !offsets.is_empty()) {
            if let Some(&InstKind::Compare { lhs, rhs, .. }) = code.kind(value)
                && code.split_sum(lhs).0 == counter
            {
                self.suggest_for([rhs].into_iter().collect(), Role::RangeLength);
            }
        }
        offsets.sort_by_key(|it| if let Operand::Inst(id) = it { id.index() } else { 0 });
        for (level, (at, &offset)) in (1..=MAX_NESTED_RANGES).zip(offsets.iter().enumerate().rev())
        {
            self.suggest_for(
                [offset].into_iter().collect(),
                Role::RangeStart { level, is_outermost: at == 0 },
            );
        }
    }

    /// A loop that goes from each element to the one that it names must come to an end.
    fn link(&mut self, load: Operand, index: Operand) {
        let Some(InstKind::Phi { incoming }) = self.code.kind(index) else { return };
        let code = self.code;
        let is_loaded = |it: &Operand| matches!(code.kind(*it), Some(InstKind::ExtractValue { aggregate, .. }) if *aggregate == load);
        self.suggest_for(incoming.iter().map(|it| it.0).filter(is_loaded).collect(), Role::Parent);
    }

    /// Keys of one list are compared by their leading bits to build a radix tree, which needs them sorted.
    fn common_prefix(&mut self, bits: Operand) {
        if let Some(&InstKind::Binary { op: BinaryOp::Xor, lhs, rhs, .. }) = self.code.kind(bits)
            && self.reads.places.get(&lhs) == self.reads.places.get(&rhs)
        {
            self.suggest_for([lhs].into_iter().collect(), Role::SortedKey);
        }
    }

    /// Finds the bits of an input that become a coordinate. They are moved right by `shift` on
    /// their way, and `lowest` is the first bit of the coordinate that they can reach.
    fn place(&mut self, value: Operand, axis: usize, (shift, lowest): (i32, i32), depth: u32) {
        // All threads share an element that a constant names, so it cannot keep them apart.
        if self.reads.elements.contains_key(&value) {
            return;
        }
        if let Some(number) = self.reads.places.get(&value).and_then(|&it| self.survey.number(it)) {
            let mut first_bits = match number.role {
                Role::Place { first_bits, .. } => first_bits,
                other if other > Role::Index => return,
                _ => [None; 2],
            };
            if (0..32).contains(&(shift + lowest)) && lowest < 32 {
                first_bits[axis] = Some((shift + lowest) as u8);
                number.role = Role::Place { first_bits, scale: lowest as u8 };
            }
        }
        let Some(rest) = depth.checked_sub(1) else { return };
        let Some(&InstKind::Binary { op, lhs, rhs, .. }) = self.code.kind(value) else {
            let is_choice = !self.code.is_loop_variable(value);
            for choice in
                self.code.choices(value).into_iter().flatten().take(2).filter(|_| is_choice)
            {
                self.place(choice, axis, (shift, lowest), rest);
            }
            return;
        };
        let moved = |by: i32| (shift + by, lowest.max(-shift - by));
        let state = match (op, self.code.constant(rhs)) {
            (BinaryOp::LShr | BinaryOp::AShr, Some(by @ ..32)) => moved(by as i32),
            (BinaryOp::Shl, Some(by @ ..32)) => moved(-(by as i32)),
            (BinaryOp::And, Some(mask)) => {
                (shift, lowest.max(mask.trailing_zeros() as i32 - shift))
            }
            (BinaryOp::Add | BinaryOp::Or, _) => {
                self.place(rhs, axis, (shift, lowest), rest);
                (shift, lowest)
            }
            _ => return,
        };
        self.place(lhs, axis, state, rest);
    }
}
