//! Infers what each input is for from the instructions that it reaches.

use std::cmp::Reverse;

use rustc_hash::FxHashSet;

use super::accesses::{Owner, Reads};
use super::code::{Code, Step};
use super::{INDEXED_ELEMENTS, Role, Survey};
use crate::bitcode::{BinaryOp, CastOp, InstKind, Operand, Predicate};
use crate::dxil::{DxOp, Family, ResourceKind, SystemValue};

/// How many instructions are searched for the inputs behind one operand.
pub const MAX_TRACED: usize = 24;
const MAX_CHOICES: u64 = 32;

pub struct Inference<'a> {
    pub survey: &'a mut Survey,
    pub code: Code<'a>,
    pub reads: &'a Reads,
    /// Values that count threads or pixels.
    positions: FxHashSet<Operand>,
    /// What sampling coordinates are computed from.
    coordinates: FxHashSet<Operand>,
    /// What is later rounded to whole texels.
    rounded: FxHashSet<Operand>,
}

pub fn assign(survey: &mut Survey, code: Code, reads: &Reads) {
    let behind = |roots: Vec<Operand>| code.slice(roots, usize::MAX, |it| code.ingredients(it));
    let coordinates = behind(code.values().flat_map(|it| sampled_at(code, it)).collect());
    let rounded = behind(code.values().filter_map(|it| rounds(code, it)).collect());
    let positions = positions(survey, code);
    let mut inference = Inference { survey, code, reads, positions, coordinates, rounded };
    for value in code.values() {
        inference.arithmetic(value);
        inference.instruction(value);
        inference.call(value);
    }
    inference.addresses();
    inference.array_indices();
    inference.heap_indices();
}

fn operands_named<'a>(
    code: Code<'a>,
    value: Operand,
    wanted: &'a [&str],
) -> impl Iterator<Item = Operand> + 'a {
    let named = code.call(value).into_iter().flat_map(|(op, it)| op.operands().iter().zip(it));
    named.filter(|(name, _)| wanted.contains(name)).map(|(_, &operand)| operand)
}

fn sampled_at(code: Code<'_>, value: Operand) -> impl Iterator<Item = Operand> {
    let samples = code.call(value).is_some_and(|(op, _)| op.family() == Family::Sampling);
    operands_named(code, value, &["coord0", "coord1"]).filter(move |_| samples)
}

fn rounds(code: Code, value: Operand) -> Option<Operand> {
    match (code.kind(value)?, code.call(value)) {
        (&InstKind::Cast { op: CastOp::FpToSi | CastOp::FpToUi, value }, _) => Some(value),
        (_, Some((DxOp::Frc | DxOp::Round_ni, &[value]))) => Some(value),
        _ => None,
    }
}

fn positions(survey: &Survey, code: Code) -> FxHashSet<Operand> {
    let mut positions = FxHashSet::default();
    for value in code.values() {
        let is_position = match (code.call(value), code.kind(value)) {
            (Some((DxOp::ThreadId | DxOp::GroupId | DxOp::FlattenedThreadIdInGroup, _)), _) => true,
            (Some((DxOp::DispatchRaysIndex, _)), _) => true,
            (Some((DxOp::LoadInput, &[element, _, column, _])), _) => {
                let element =
                    code.constant(element).and_then(|it| survey.signatures.input.get(it as usize));
                let meaning = element.and_then(|it| it.system_value);
                matches!(meaning, Some(SystemValue::Position | SystemValue::VertexId))
                    && code.constant(column) < Some(2)
            }
            (_, Some(InstKind::Phi { incoming })) => {
                incoming.iter().any(|it| positions.contains(&it.0))
            }
            _ => code.terms(value).iter().flatten().any(|it| positions.contains(it)),
        };
        if is_position {
            positions.insert(value);
        }
    }
    positions
}

impl Inference<'_> {
    /// Gives `role` to the inputs that `value` is proportional to.
    fn suggest(&mut self, value: Operand, role: Role) {
        let code = self.code;
        self.suggest_for(code.slice([value], MAX_TRACED, |it| code.terms(it)), role);
    }

    pub(super) fn suggest_for(&mut self, values: FxHashSet<Operand>, role: Role) {
        for place in values.iter().filter_map(|it| self.reads.places.get(it)) {
            if let Some(number) = self.survey.number(*place) {
                number.role = number.role.max(role);
            }
        }
    }

    /// The operand that is no position, if the other is one.
    pub(super) fn beside_position(&self, a: Operand, b: Operand) -> Option<Operand> {
        match [a, b].map(|it| self.positions.contains(&it)) {
            [true, false] => Some(b),
            [false, true] => Some(a),
            _ => None,
        }
    }

    pub(super) fn is_float(&self, value: Operand) -> bool {
        self.code.module.scalar_type(self.code.type_of(value)).is_float()
    }

    fn arithmetic(&mut self, value: Operand) {
        let is_coordinate = self.coordinates.contains(&value);
        match self.code.step(value) {
            Step::Product(a, b) | Step::ProductPlus(a, b, _) => match self.beside_position(a, b) {
                Some(pitch) if !self.is_float(value) => self.suggest(pitch, Role::Size),
                // A scale from one image's pixels to another's.
                Some(_) if !is_coordinate && self.rounded.contains(&value) => {}
                Some(factor) => match self.code.step(factor) {
                    Step::Quotient(Operand::Const(_), size) => self.suggest(size, Role::Size),
                    _ => self.suggest(factor, Role::ReciprocalSize),
                },
                None if self.is_float(value) && self.rounded.contains(&value) => {
                    for (varying, factor) in [(a, b), (b, a)] {
                        if matches!(self.code.call(varying), Some((DxOp::LoadInput, _))) {
                            self.suggest(factor, Role::Size);
                        }
                    }
                }
                None => {}
            },
            Step::Quotient(a, b) if self.beside_position(a, b) == Some(b) => {
                self.suggest(b, Role::Size)
            }
            Step::Mix(a, b) if is_coordinate && self.is_float(value) => {
                let is_sum = matches!(
                    self.code.kind(value),
                    Some(InstKind::Binary { op: BinaryOp::FAdd | BinaryOp::FSub, .. })
                );
                for (varying, step) in [(a, b), (b, a)] {
                    if is_sum && matches!(self.code.call(varying), Some((DxOp::LoadInput, _))) {
                        self.suggest(step, Role::TexelStep);
                    }
                }
            }
            _ => {}
        }
    }

    fn instruction(&mut self, value: Operand) {
        match self.code.kind(value) {
            Some(&InstKind::Compare { predicate, lhs, rhs, .. }) => {
                let is_ordering = !matches!(predicate, Predicate::Eq | Predicate::Ne);
                if let Some(bound) = self.beside_position(lhs, rhs).filter(|_| is_ordering) {
                    self.suggest(bound, Role::Size);
                }
                for (variable, bound) in [(lhs, rhs), (rhs, lhs)] {
                    if !predicate.is_float() && self.code.is_loop_variable(variable) {
                        self.suggest(bound, Role::Count);
                    }
                }
            }
            Some(InstKind::Switch { selector, cases, .. }) => {
                let last = cases.iter().map(|it| it.0).filter(|&it| it < MAX_CHOICES).max();
                last.into_iter()
                    .for_each(|it| self.suggest(*selector, Role::Choice(it as u32 + 1)));
            }
            Some(InstKind::GetElementPtr { indices, .. }) => {
                for &index in indices {
                    let is_bounded = self.code.span(index, self.survey.thread_group).is_some();
                    self.survey.lists_vertices |= self.positions.contains(&index) && !is_bounded;
                    self.index(index);
                }
            }
            _ => {}
        }
    }

    /// What clamps an index, or is added to a position, is no index itself.
    fn index(&mut self, index: Operand) {
        let code = self.code;
        let follow = |it| match code.call(it).is_some() || self.positions.contains(&it) {
            true => [None; 3],
            false => code.terms(it),
        };
        let mut terms = code.slice([index], MAX_TRACED, follow);
        terms.retain(|&it| !self.is_float(it));
        self.suggest_for(terms, Role::Index);
    }

    /// An array gets large indices only if none of its inputs must be small.
    fn array_indices(&mut self) {
        let (code, reads) = (self.code, self.reads);
        let inputs: Vec<_> =
            reads.array_indices.iter().map(|it| code.behind_index(it.index)).collect();
        let places = |values: &FxHashSet<Operand>| -> Vec<_> {
            values.iter().filter_map(|it| reads.places.get(it).copied()).collect()
        };
        let is_small = |role| matches!(role, Role::Index | Role::ShortIndex(_));
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for (it, inputs) in reads.array_indices.iter().zip(&inputs) {
                let shares = places(inputs)
                    .into_iter()
                    .any(|place| self.survey.number(place).is_some_and(|it| is_small(it.role)));
                let usage = &mut self.survey.resources[it.array].usage;
                has_changed |= !usage.is_near && (shares || !it.is_plain);
                usage.is_near |= shares || !it.is_plain;
                if usage.is_near {
                    let offset = code.split_sum(it.index).1.saturating_sub(it.first);
                    let room = it.length.map(|length| length.saturating_sub(offset).max(1));
                    let role = room
                        .filter(|&it| it < INDEXED_ELEMENTS)
                        .map_or(Role::Index, |it| Role::ShortIndex(Reverse(it)));
                    self.small_index(inputs.clone(), role);
                }
            }
        }
        for (it, inputs) in reads.array_indices.iter().zip(inputs) {
            let usage = &mut self.survey.resources[it.array].usage;
            if !usage.is_near {
                usage.is_far = true;
                self.suggest_for(inputs, Role::FarIndex(INDEXED_ELEMENTS));
            }
        }
    }

    fn small_index(&mut self, mut inputs: FxHashSet<Operand>, role: Role) {
        inputs.retain(|&it| !self.is_float(it));
        self.suggest_for(inputs, role);
    }

    fn heap_indices(&mut self) {
        let (code, reads) = (self.code, self.reads);
        for &index in &reads.small_indices {
            self.small_index(code.behind_index(index), Role::Index);
        }
        for &(index, slot) in &reads.heap_indices {
            let inputs = code.behind_index(index);
            for input in &inputs {
                if let (Some(&(Owner::Resource(buffer), cell)), Some(&element)) =
                    (reads.places.get(input), reads.elements.get(input))
                {
                    self.survey.resources[buffer]
                        .usage
                        .heap_slots
                        .insert((element, cell.offset), slot);
                }
            }
            self.suggest_for(inputs, Role::HeapSlot(slot));
        }
    }

    fn call(&mut self, value: Operand) {
        use DxOp::*;
        let code = self.code;
        let Some((op, operands)) = code.call(value) else { return };
        let resource = operands.first().and_then(|it| self.reads.handles.get(it));
        let kind = resource.map(|&it| self.survey.resources[it].shape.kind);
        match (op, operands) {
            (IMin | UMin | FMin, &[a, b]) => {
                self.beside_position(a, b).into_iter().for_each(|it| self.suggest(it, Role::Size));
            }
            (CBufferLoadLegacy, &[_, index]) => self.index(index),
            (LegacyF16ToF32, &[packed]) => {
                let follow = |it| match code.step(it) {
                    Step::Bits(word, Operand::Const(_)) => [Some(word), None, None],
                    _ => [None; 3],
                };
                self.suggest_for(code.slice([packed], MAX_TRACED, follow), Role::Halves);
            }
            (MakeDouble, &[_, high]) => {
                self.suggest_for([high].into_iter().collect(), Role::HighWord)
            }
            (GetDimensions, _) => {}
            (AtomicBinOp, &[_, _, address, ..]) | (_, &[_, address, ..])
                if kind == Some(ResourceKind::RawBuffer) =>
            {
                let follow = |it| match code.step(it) {
                    Step::Mix(a, b) => [Some(a), Some(b), None],
                    _ => [None; 3],
                };
                self.suggest_for(code.slice([address], MAX_TRACED, follow), Role::Zero);
            }
            _ => {}
        }
        for level in operands_named(code, value, &["lod", "mip_level", "mip_level_or_sample_count"])
        {
            let mut terms = code.slice([level], MAX_TRACED, |it| code.terms(it));
            terms.retain(|&it| !self.is_float(it));
            self.suggest_for(terms, Role::Zero);
        }
    }
}
