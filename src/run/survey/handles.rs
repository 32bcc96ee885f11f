//! Which resource each handle stands for, and which elements of arrays and heaps its index reaches.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::accesses::Recorder;
use super::code::Code;
use super::{FAR_INDEX, INDEXED_ELEMENTS, MAX_ELEMENTS, Survey, Surveyed, Usage};
use crate::bitcode::{InstKind, Operand};
use crate::dxil::{DxOp, Register, ResourceClass, ResourceShape};
use crate::interface::Source;

/// Each costs a generated resource.
const MAX_HEAP_TYPES: usize = 64;
const MAX_TRACED: usize = 64;

/// A computed index into a declared array.
pub struct ArrayIndex {
    pub index: Operand,
    pub array: usize,
    /// The array's first register, and how many it has.
    pub first: u32,
    pub length: Option<u32>,
    /// Whether it is an input as it is, into an array of no length.
    pub is_plain: bool,
}

impl Code<'_> {
    /// The values that an index may be, unchanged. Engines write -1 for no resource, and clamp that.
    pub fn choices(self, value: Operand) -> [Option<Operand>; 3] {
        match (self.kind(value), self.call(value)) {
            (_, Some((DxOp::IMax, &[it, least] | &[least, it])))
                if self.constant(least) == Some(0) =>
            {
                [Some(it), None, None]
            }
            (_, Some((DxOp::WaveReadLaneFirst, &[it]))) => [Some(it), None, None],
            (Some(InstKind::Phi { .. } | InstKind::Select { .. }), _) => self.ingredients(value),
            _ => [None; 3],
        }
    }

    pub fn heap_indices(self) -> Vec<Operand> {
        let index = |value| match self.call(value)? {
            (DxOp::CreateHandleFromHeap, &[index, ..]) => Some(index),
            _ => None,
        };
        self.values().filter_map(index).collect()
    }

    /// All that an index grows with.
    pub fn behind_index(self, index: Operand) -> FxHashSet<Operand> {
        self.slice([index], MAX_TRACED, |it| match self.choices(it) {
            [None, ..] => self.terms(it),
            choices => choices,
        })
    }

    /// Whether it is a whole word of a buffer, or a choice among such.
    fn is_plain_input(self, index: Operand) -> bool {
        let is_load = |value| match self.kind(value) {
            Some(&InstKind::ExtractValue { aggregate, .. }) => {
                use DxOp::{BufferLoad, CBufferLoadLegacy, RawBufferLoad};
                matches!(
                    self.call(aggregate),
                    Some((CBufferLoadLegacy | RawBufferLoad | BufferLoad, _))
                ) && self.format(self.type_of(value)).is_some_and(|it| it.bytes == 4)
            }
            _ => false,
        };
        let all = self.slice([index], MAX_TRACED, |it| self.choices(it));
        // A constant among the choices names an element of its own, unless it is -1 for none.
        let names_element = |it: Operand| self.constant(it).is_some_and(|it| it.cast_signed() >= 0);
        all.into_iter().all(|it| match self.choices(it) {
            [None, ..] => is_load(it),
            choices => !choices.into_iter().flatten().any(names_element),
        })
    }
}

impl Recorder<'_> {
    pub(super) fn create(&mut self, value: Operand) -> Option<()> {
        let (module, declared) = (self.code.module, self.declared);
        let class = |code: u64| ResourceClass::from_code(code as u32);
        let (id, index) = match self.code.call(value)? {
            (DxOp::CreateHandle, &[kind, range, index, _]) => (
                declared.by_range(class(module.const_int(kind)?)?, self.code.constant(range)?)?,
                Some(index),
            ),
            (DxOp::CreateHandleFromBinding, &[binding, index, _]) => {
                let field = |at| module.const_member(binding, at);
                let (class, space) = (class(field(3)?)?, field(2)? as u32);
                (
                    declared.by_register(Register { class, space, index: field(0)? as u32 })?,
                    Some(index),
                )
            }
            (DxOp::CreateHandleForLib, &[loaded]) => match self.code.kind(loaded)? {
                &InstKind::Load { pointer: Operand::Global(it), .. } => {
                    (declared.by_global(it)?, None)
                }
                _ => return None,
            },
            _ => return None,
        };
        self.reads.handles.insert(value, id.index());
        let (index, resource) = (index?, &declared[id]);
        let (first, length) = (resource.lower_bound?, resource.count);
        let reached = match self.code.constant(index) {
            Some(register) => register..register.saturating_add(1),
            None => {
                let (input, offset) = self.code.split_sum(index);
                let is_plain =
                    length.is_none() && offset == first && self.code.is_plain_input(input);
                self.reads.array_indices.push(ArrayIndex {
                    index,
                    array: id.index(),
                    first,
                    length,
                    is_plain,
                });
                let reached = self.reached(index, length.is_some());
                if reached.start <= first {
                    let usage = &mut self.survey.resources.get_mut(id.index())?.usage;
                    usage.indexed = usage.indexed.max(reached.len() as u32);
                    return Some(());
                }
                reached
            }
        };
        self.survey.resources.get_mut(id.index())?.usage.fixed_places.extend(reached);
        Some(())
    }

    /// The places that a computed index reaches while the inputs in it are small.
    fn reached(&self, index: Operand, has_length: bool) -> Range<u32> {
        use DxOp::{FlattenedThreadIdInGroup, GroupId, LoadInput, ThreadId, ThreadIdInGroup};
        let code = self.code;
        let terms = code.behind_index(index);
        let counts = |&it: &Operand| {
            has_length && code.is_loop_variable(it)
                || matches!(
                    code.call(it),
                    Some((ThreadId | GroupId | ThreadIdInGroup | FlattenedThreadIdInGroup, _))
                )
        };
        let is_input = |&it: &Operand| {
            matches!(code.kind(it), Some(InstKind::ExtractValue { .. }))
                || matches!(code.call(it), Some((LoadInput, _)))
        };
        let span = code.span(index, self.survey.thread_group);
        let is_steered =
            !terms.iter().any(counts) && (span.is_none() || terms.iter().any(is_input));
        let offset = Some(code.split_sum(index).1).filter(|it| it.cast_signed() > 0);
        let [first, last] = span.unwrap_or([offset.unwrap_or(0), u32::MAX]);
        let count = if is_steered { INDEXED_ELEMENTS } else { MAX_ELEMENTS };
        first..last.saturating_add(1).min(first.saturating_add(count))
    }

    pub(super) fn annotate(&mut self, value: Operand) -> Option<()> {
        let (DxOp::AnnotateHandle, &[handle, properties]) = self.code.call(value)? else {
            return None;
        };
        let resource = match self.code.call(handle) {
            Some((DxOp::CreateHandleFromHeap, &[index, ..])) => {
                let word = |at| self.code.module.const_member(properties, at).map(|it| it as u32);
                self.heap_resource(ResourceShape::from_properties([word(0)?, word(1)?])?, index)?
            }
            _ => self.resource(handle)?,
        };
        self.reads.handles.insert(value, resource);
        Some(())
    }

    /// One resource for each type, in the slots that its index reaches, or else in free ones.
    fn heap_resource(&mut self, shape: ResourceShape, index: Operand) -> Option<usize> {
        let is_sampler = shape.class == ResourceClass::Sampler;
        let source = if is_sampler { Source::SamplerHeap } else { Source::ResourceHeap };
        let (first, all) = (self.declared.len(), &self.survey.resources);
        let found = all.iter().skip(first).position(|it| it.shape == shape);
        if found.is_none() && all.len() >= first + MAX_HEAP_TYPES {
            return None;
        }
        let at = found.map_or(all.len(), |at| first + at);
        if found.is_none() {
            let (places, usage, element) = (Vec::new(), Usage::default(), shape.element);
            self.survey.resources.push(Surveyed {
                name: None,
                places,
                shape,
                element,
                layout: None,
                usage,
            });
        }
        let slots = match self.code.constant(index) {
            Some(slot) => {
                self.survey.resources[at].usage.fixed_places.push(slot);
                slot..slot.saturating_add(1)
            }
            None => self.heap_slots(at, index, source),
        };
        for slot in slots {
            if self.survey.resource_at(source(slot)).is_none() {
                self.survey.resources[at].places.push((source(slot), None));
            }
        }
        Some(at)
    }

    /// Chooses the value of the inputs in `index`, and gives the slots that it then reaches.
    fn heap_slots(&mut self, at: usize, index: Operand, source: fn(u32) -> Source) -> Range<u32> {
        let code = self.code;
        let (input, offset) = code.split_sum(index);
        let is_plain =
            code.is_plain_input(input) || matches!(code.call(input), Some((DxOp::LoadInput, _)));
        if !is_plain {
            let reached = self.reached(index, false);
            if reached.start > 0 || code.span(index, self.survey.thread_group).is_some() {
                self.reads.small_indices.push(index);
                return reached;
            }
        }
        // One input may be the start of a table, in which each offset has its own type.
        let sharing = self.into_heaps.iter().map(|&it| code.split_sum(it));
        let offsets: Vec<_> = sharing.filter(|it| it.0 == input).map(|it| it.1).collect();
        let is_table = is_plain && offsets.iter().any(|&it| it != 0);
        let known = match is_table {
            true => self.reads.heap_indices.iter().find(|it| it.0 == input).map(|it| it.1),
            false => self.survey.resources[at].usage.heap_start,
        };
        let length = if is_table { 1 } else { INDEXED_ELEMENTS };
        let start = known.unwrap_or_else(|| {
            let fixed: Vec<_> =
                self.into_heaps.iter().filter_map(|&it| code.constant(it)).collect();
            let is_free = |survey: &Survey, slot| {
                !fixed.contains(&slot)
                    && survey.resource_at(source(slot)).is_none()
                    && !survey.taken.contains(&source(slot))
            };
            let steps = if is_table { offsets } else { (0..length).collect() };
            let fits =
                |start: &u32| steps.iter().all(|&it| is_free(self.survey, start.wrapping_add(it)));
            (if is_plain { FAR_INDEX } else { 0 }..u32::MAX).find(fits).unwrap_or(0)
        });
        if !is_table {
            self.survey.resources[at].usage.heap_start = Some(start);
        }
        self.reads.heap_indices.push((input, start));
        let first = if is_table { start.wrapping_add(offset) } else { start };
        first..first.saturating_add(length)
    }
}
