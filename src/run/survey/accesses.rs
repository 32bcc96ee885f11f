//! Which resource each instruction touches, where in it, and as what type.

use rustc_hash::FxHashMap;

use super::code::{Affine, Code, MAX_DEPTH};
use super::handles::ArrayIndex;
use super::{Cell, Cells, Number, Role, Survey};
use crate::bitcode::{CastOp, InstKind, Operand, Type};
use crate::dxil::{DxOp, Family, ResourceKind, Resources};
use crate::run::{DataFormat, Notation};

const ROW_BYTES: u32 = 16;
/// A wider span comes from a mask on an input, whose generated values are small.
const MAX_REACHED: u32 = 4096;
const MAX_LAYERS: u32 = 16;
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
    /// Each other index into a heap. The inputs in it must be small.
    pub small_indices: Vec<Operand>,
    pub array_indices: Vec<ArrayIndex>,
    /// Which element of its buffer a value is in, where a constant says so.
    pub elements: FxHashMap<Operand, u32>,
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

pub struct Recorder<'a> {
    pub survey: &'a mut Survey,
    pub code: Code<'a>,
    pub declared: &'a Resources,
    /// The index of each handle from a heap.
    pub into_heaps: Vec<Operand>,
    pub reads: Reads,
}

pub fn record(survey: &mut Survey, code: Code, declared: &Resources) -> Reads {
    let mut recorder = Recorder {
        survey,
        code,
        declared,
        into_heaps: code.heap_indices(),
        reads: Reads::default(),
    };
    // Blocks need not come in order, so each kind of instruction waits for those that it uses.
    for pass in [Recorder::create, Recorder::annotate, Recorder::access, Recorder::reinterpret] {
        for value in code.values() {
            pass(&mut recorder, value);
        }
    }
    recorder.reads
}

impl Recorder<'_> {
    /// Of a choice between handles, the first.
    pub(super) fn resource(&self, mut handle: Operand) -> Option<usize> {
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
                let axis = self.code.constant(axis)? as usize;
                *self.survey.uses_axis.get_mut(axis)? = true;
                *self.survey.counts_threads.get_mut(axis)? |= op == ThreadId;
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
        self.reach(resource, (op, operands));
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

    /// Notes how many elements or layers an access needs, and how many texels a group writes.
    fn reach(&mut self, resource: usize, call: (DxOp, &[Operand])) -> Option<()> {
        let (code, group) = (self.code, self.survey.thread_group);
        if let (
            DxOp::BufferLoad | DxOp::BufferStore | DxOp::RawBufferLoad | DxOp::RawBufferStore,
            &[_, index, ..],
        ) = call
            && let Some([_, last]) = code.span(index, group)
            && (last < MAX_REACHED || code.is_hash(index))
        {
            let usage = &mut self.survey.resources[resource].usage;
            usage.elements = usage.elements.max(last.saturating_add(1));
        }
        let ((DxOp::TextureStore, &[_, x, y, layer, ..])
        | (DxOp::TextureLoad, &[_, _, x, y, layer, ..])) = call
        else {
            return None;
        };
        if let Some([_, last @ ..MAX_LAYERS]) = code.span(layer, group) {
            let usage = &mut self.survey.resources[resource].usage;
            usage.layers = usage.layers.max(last + 1);
        }
        for (axis, coordinate) in
            [x, y].into_iter().enumerate().filter(|_| call.0 == DxOp::TextureStore)
        {
            let tile = &mut self.survey.tile[axis];
            *tile = (*tile).max(code.growth(coordinate, axis as u32, group[axis]) as u32);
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
        let kind = self.survey.resources[resource].shape.kind;
        if matches!(kind, ResourceKind::StructuredBuffer | ResourceKind::TypedBuffer) {
            let element = operands.get(1).and_then(|&it| self.code.constant(it));
            self.reads.elements.extend(element.map(|it| (value, it)));
        }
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
