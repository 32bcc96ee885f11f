//! Which resource each instruction touches, where in it, and as what type.

use rustc_hash::FxHashMap;

use super::code::{Affine, Code, MAX_DEPTH};
use super::{
    Cell, Cells, FAR_INDEX, INDEXED_ELEMENTS, MAX_ELEMENTS, Number, Role, Survey, Surveyed, Usage,
};
use crate::bitcode::{BinaryOp, CastOp, InstKind, Operand, Type};
use crate::dxil::{DxOp, Family, Register, ResourceClass, ResourceKind, ResourceShape, Resources};
use crate::interface::Source;
use crate::run::{DataFormat, Notation};

const ROW_BYTES: u32 = 16;
/// Each costs a generated resource.
const MAX_HEAP_TYPES: usize = 64;
const MAX_VECTOR_LENGTH: u32 = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Owner {
    Resource(usize),
    Input(usize),
}

/// The values that come straight from an input.
#[derive(Default)]
pub struct Reads {
    pub places: FxHashMap<Operand, (Owner, Cell)>,
    /// The resource behind each handle.
    pub handles: FxHashMap<Operand, usize>,
    /// Each computed index into a heap, with the slot that has its resource.
    pub heap_indices: Vec<(Operand, u32)>,
    /// Each index into an unbounded array that is an input as it is, with that array.
    pub plain_indices: Vec<(Operand, usize)>,
}

impl Survey {
    fn cells_of(&mut self, owner: Owner) -> Option<&mut Cells> {
        match owner {
            Owner::Resource(index) => Some(&mut self.resources.get_mut(index)?.usage.cells),
            Owner::Input(index) => self.inputs.get_mut(index),
        }
    }

    pub(super) fn number(&mut self, (owner, cell): (Owner, Cell)) -> Option<&mut Number> {
        self.cells_of(owner)?.0.get_mut(&cell)
    }

    /// A place that is both float and integer counts as float, since any float is some integer.
    fn touch(&mut self, (owner, cell): (Owner, Cell), format: DataFormat) {
        let Some(cells) = self.cells_of(owner) else { return };
        let number = cells.0.entry(cell).or_insert(Number { format, role: Role::Plain });
        if format.notation == Notation::Float && number.format.notation != Notation::Float {
            number.format = format;
        }
    }
}

struct Recorder<'a> {
    survey: &'a mut Survey,
    code: Code<'a>,
    declared: &'a Resources,
    reads: Reads,
}

pub fn record(survey: &mut Survey, code: Code, declared: &Resources) -> Reads {
    let mut recorder = Recorder { survey, code, declared, reads: Reads::default() };
    // Blocks need not come in order, so each kind of instruction waits for those that it uses.
    for pass in [Recorder::create, Recorder::annotate, Recorder::access, Recorder::reinterpret] {
        for value in code.values() {
            pass(&mut recorder, value);
        }
    }
    recorder.reads
}

impl Recorder<'_> {
    fn create(&mut self, value: Operand) -> Option<()> {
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
        let code = self.code;
        let is_thread = |&it: &Operand| {
            use DxOp::{FlattenedThreadIdInGroup, GroupId, ThreadId, ThreadIdInGroup};
            matches!(
                code.call(it),
                Some((ThreadId | GroupId | ThreadIdInGroup | FlattenedThreadIdInGroup, _))
            )
        };
        let is_per_thread = code.slice(index, 16, |it| code.terms(it)).iter().any(is_thread);
        let plain = index
            .and_then(|it| self.plain_input(it, declared[id].lower_bound?))
            .filter(|_| declared[id].count.is_none());
        self.reads.plain_indices.extend(plain.map(|it| (it, id.index())));
        let usage = &mut self.survey.resources.get_mut(id.index())?.usage;
        usage.is_far |= plain.is_some();
        usage.is_near |= plain.is_none() && index.is_some_and(|it| code.constant(it).is_none());
        match index.map(|it| self.code.constant(it)) {
            Some(Some(register)) => usage.fixed_places.push(register),
            Some(None) if is_per_thread => usage.indexed = MAX_ELEMENTS,
            Some(None) => usage.indexed = usage.indexed.max(INDEXED_ELEMENTS),
            None => {}
        }
        self.reads.handles.insert(value, id.index());
        Some(())
    }

    /// The loaded number that `index` is, plus `first`.
    fn plain_input(&self, index: Operand, first: u32) -> Option<Operand> {
        let input = match *self.code.kind(index)? {
            InstKind::Binary { op: BinaryOp::Add, lhs, rhs, .. }
                if self.code.constant(rhs) == Some(first) =>
            {
                lhs
            }
            _ if first == 0 => index,
            _ => return None,
        };
        // Engines write -1 for no resource, and clamp that away.
        let input = match self.code.call(input) {
            Some((DxOp::IMax, &[value, least] | &[least, value]))
                if self.code.constant(least) == Some(0) =>
            {
                value
            }
            _ => input,
        };
        let InstKind::ExtractValue { aggregate, .. } = *self.code.kind(input)? else { return None };
        let is_load =
            matches!(self.code.call(aggregate)?.0, DxOp::CBufferLoadLegacy | DxOp::RawBufferLoad);
        (is_load && self.code.format(self.code.type_of(input))?.bytes == 4).then_some(input)
    }

    fn annotate(&mut self, value: Operand) -> Option<()> {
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

    /// One resource for each type, which takes a constant index as its slot, or else free ones.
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
        let is_free = |survey: &Survey, slot| survey.resource_at(source(slot)).is_none();
        let slots: Vec<u32> = match self.code.constant(index) {
            Some(slot) => vec![slot],
            None if self.survey.resources[at].usage.indexed > 0 => Vec::new(),
            None => {
                let fixed = self.fixed_heap_slots();
                let first = if self.plain_input(index, 0).is_some() { FAR_INDEX } else { 0 };
                let free = (first..).filter(|&it| {
                    !fixed.contains(&it)
                        && is_free(self.survey, it)
                        && !self.survey.taken.contains(&source(it))
                });
                let slots: Vec<_> = free.take(INDEXED_ELEMENTS as usize).collect();
                let usage = &mut self.survey.resources[at].usage;
                (usage.indexed, usage.fixed_places) = (INDEXED_ELEMENTS, slots.clone());
                slots
            }
        };
        for slot in slots {
            if is_free(self.survey, slot) {
                self.survey.resources[at].places.push((source(slot), None));
            }
        }
        let start = self.survey.resources[at].usage.fixed_places.first();
        self.reads.heap_indices.extend(start.map(|&slot| (index, slot)));
        Some(at)
    }

    fn fixed_heap_slots(&self) -> Vec<u32> {
        let slot = |value| match self.code.call(value)? {
            (DxOp::CreateHandleFromHeap, &[index, ..]) => self.code.constant(index),
            _ => None,
        };
        self.code.values().filter_map(slot).collect()
    }

    /// Of a choice between handles, the first.
    fn resource(&self, mut handle: Operand) -> Option<usize> {
        for _ in 0..MAX_DEPTH {
            if let Some(&resource) = self.reads.handles.get(&handle) {
                return Some(resource);
            }
            handle = self.code.ingredients(handle)[0]?;
        }
        None
    }

    fn access(&mut self, value: Operand) -> Option<()> {
        use DxOp::*;
        if let InstKind::ExtractValue { aggregate, indices } = self.code.kind(value)? {
            return self.load(value, *aggregate, *indices.first()?);
        }
        let (op, operands) = self.code.call(value)?;
        match (op, operands) {
            (ThreadId | GroupId, &[axis]) => {
                *self.survey.uses_axis.get_mut(self.code.constant(axis)? as usize)? = true;
            }
            (LoadInput, &[element, row, column, _]) => {
                let Affine { step, base } = self.code.affine(row).times(ROW_BYTES);
                let offset = base.wrapping_add(self.code.constant(column)?.wrapping_mul(4));
                let owner = Owner::Input(self.code.constant(element)? as usize);
                self.read(value, (owner, Cell { period: step, offset }))?;
            }
            (CBufferLoad, _) => self.load(value, value, 0)?,
            _ => {}
        }
        let resource = self.resource(*operands.first()?)?;
        let usage = &mut self.survey.resources[resource].usage;
        usage.is_sampled |= op.family() == Family::Sampling;
        match op {
            BufferStore | RawBufferStore | RawBufferVectorStore | TextureStore => {
                let named = op.operands().iter().zip(operands);
                let values = named.filter(|(name, _)| name.starts_with("value")).map(|it| *it.1);
                for (component, stored) in (0..).zip(values) {
                    self.store(resource, (op, operands), component, stored);
                }
            }
            AtomicBinOp | AtomicCompareExchange => {
                (usage.has_atomics, usage.is_read) = (true, true);
                usage.has_wide_atomics |= self.code.format(self.code.type_of(value))?.bytes == 8;
            }
            BufferUpdateCounter => usage.has_counter = true,
            SampleCmp | SampleCmpLevelZero | SampleCmpLevel | SampleCmpGrad | SampleCmpBias
            | TextureGatherCmp => (usage.is_compared, usage.is_read) = (true, true),
            GetDimensions | AnnotateHandle => {}
            _ => usage.is_read = true,
        }
        Some(())
    }

    fn load(&mut self, value: Operand, call: Operand, component: u32) -> Option<()> {
        let (op, operands) = self.code.call(call)?;
        let resource = self.resource(*operands.first()?)?;
        let ty = self.code.type_of(value);
        // What follows the components is the status.
        if op != DxOp::CBufferLoadLegacy && component >= 4
            || op == DxOp::RawBufferVectorLoad && component > 0
        {
            return None;
        }
        let format = self.code.format(ty)?;
        for lane in (0..self.lanes(value)).rev() {
            let cell = self.cell(resource, (op, operands), component.checked_add(lane)?, format)?;
            self.read(value, (Owner::Resource(resource), cell));
        }
        Some(())
    }

    fn lanes(&self, value: Operand) -> u32 {
        match self.code.module[self.code.type_of(value)] {
            Type::Vector { len, .. } => len.min(MAX_VECTOR_LENGTH),
            _ => 1,
        }
    }

    fn read(&mut self, value: Operand, place: (Owner, Cell)) -> Option<()> {
        self.survey.touch(place, self.code.format(self.code.type_of(value))?);
        self.reads.places.insert(value, place);
        Some(())
    }

    fn store(
        &mut self,
        resource: usize,
        call: (DxOp, &[Operand]),
        component: u32,
        stored: Operand,
    ) -> Option<()> {
        let code = self.code;
        let makers = code.slice([stored], 32, |it| code.ingredients(it));
        let format = code.format(code.type_of(self.bits_source(stored).unwrap_or(stored)));
        let format = format.filter(|_| !code.module.is_undef(stored))?;
        let has_float_bits = makers.iter().any(|&it| self.bits_source(it).is_some());
        let usage = &mut self.survey.resources[resource].usage;
        usage.stores_floats |= format.notation == Notation::Float || has_float_bits;
        usage.stores_halves |=
            makers.iter().any(|&it| matches!(code.call(it), Some((DxOp::LegacyF32ToF16, _))));
        for lane in 0..self.lanes(stored) {
            let cell = self.cell(resource, call, component + lane, format)?;
            self.survey.touch((Owner::Resource(resource), cell), format);
        }
        Some(())
    }

    /// The value whose bits this one is.
    fn bits_source(&self, value: Operand) -> Option<Operand> {
        match (self.code.kind(value)?, self.code.call(value)) {
            (&InstKind::Cast { op: CastOp::Bitcast, value }, _) => Some(value),
            (_, Some((DxOp::BitcastI32toF32 | DxOp::BitcastF32toI32, &[value]))) => Some(value),
            _ => None,
        }
    }

    /// Raw buffers are loaded as integers, whatever they hold.
    fn reinterpret(&mut self, value: Operand) -> Option<()> {
        let place = *self.reads.places.get(&self.bits_source(value)?)?;
        self.read(value, place)
    }

    fn cell(
        &self,
        resource: usize,
        (op, operands): (DxOp, &[Operand]),
        component: u32,
        format: DataFormat,
    ) -> Option<Cell> {
        let (shape, bytes) = (self.survey.resources[resource].shape, u32::from(format.bytes));
        let address = |at: usize| operands.get(at).map(|&it| self.code.affine(it));
        let (start, bytes) = match (op, shape.kind) {
            (DxOp::GetDimensions | DxOp::TextureGather | DxOp::TextureGatherCmp, _) => return None,
            (DxOp::CBufferLoadLegacy, _) | (_, ResourceKind::TBuffer) => {
                (address(1)?.times(ROW_BYTES), bytes)
            }
            (DxOp::CBufferLoad, _) | (_, ResourceKind::RawBuffer) => (address(1)?, bytes),
            (_, ResourceKind::StructuredBuffer) => (address(2)?, bytes),
            _ => (Affine { step: 0, base: 0 }, 4),
        };
        // An address is aligned even where the arithmetic does not show it.
        let period = if start.step == 0 { 0 } else { start.step.max(bytes) };
        let offset = start.base.wrapping_add(component.checked_mul(bytes)?);
        let wraps =
            period > 0 && (shape.kind == ResourceKind::RawBuffer || offset.cast_signed() < 0);
        let wrapped = || i64::from(offset.cast_signed()).rem_euclid(period.into()) as u32;
        Some(Cell { period, offset: if wraps { wrapped() } else { offset } })
    }
}
