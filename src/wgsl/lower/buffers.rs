//! Raw and structured buffers, and hidden counters.
//!
//! Needs: resolved handles. A structured buffer gets its reflected type if every access names a
//! member exactly. Any other is an array of words, atomic as a whole if one access needs that.

use rustc_hash::FxHashMap;

use super::bindings::{Role, bound_place};
use super::layout::Converter;
use super::storage::{
    Address, Storage, StorageDecl, prefers_signed, require_64_bit_atomics, wrap_in_struct,
};
use super::words;
use crate::dxil::{DxOp, ResourceClass, ResourceKind};
use crate::finding::Code;
use crate::interface::{BindingKind, Contents};
use crate::ir::*;
use crate::opt::members::{Linear, Path, Shape, follow};
use crate::opt::ranges::Ranges;
use crate::wgsl::Context;

#[derive(Default)]
struct Buffer {
    /// `None` for an array of words.
    shape: Option<Shape>,
    /// `None` for a raw buffer.
    stride: Option<u32>,
    atomics: Vec<Atomic>,
    is_pooled: bool,
    has_wide_atomics: bool,
    has_partial_words: bool,
    storage: Option<Storage>,
}

fn is_access(inst: &Inst) -> bool {
    matches!(inst.op, Op::BufferLoad | Op::BufferStore | Op::BufferAtomic(_) | Op::BufferSize)
}

pub fn lower(module: &mut Module, cx: &mut Context<'_>) {
    if module.may_hold(Kind::BufferAccess) {
        lower_accesses(module, cx);
    }
    if module.may_hold(Kind::Dx(DxOp::BufferUpdateCounter.family())) {
        lower_counters(module, cx);
    }
}

fn lower_accesses(module: &mut Module, cx: &mut Context<'_>) {
    let mut buffers: FxHashMap<ResourceId, Buffer> = FxHashMap::default();
    let mut all_ranges = Vec::new();
    for function in &module.functions {
        let has_accesses = function.insts().any(is_access);
        all_ranges.push(has_accesses.then(|| Ranges::with_loops(function, cx.entry.thread_group)));
        let Some(Some(ranges)) = all_ranges.last() else { continue };
        for inst in function.insts().filter(|inst| is_access(inst)) {
            let Op::Handle(resource) = function[inst.arg(0)].op else { continue };
            let buffer =
                buffers.entry(resource).or_insert_with(|| Buffer::new(cx, &module[resource]));
            buffer.observe(cx, function, ranges, inst);
        }
    }
    let mut all_ranges = all_ranges.into_iter();
    module.for_each_function(|module, function| {
        let Some(ranges) = &all_ranges.next().flatten() else { return };
        function.rewrite_if(module, is_access, |b, inst| {
            let (resource, slot) = b.handle(inst.arg(0))?;
            let buffer = buffers.get_mut(&resource)?;
            let storage = buffer.storage.unwrap_or_else(|| buffer.bind(cx, b, resource));
            let access = Access { storage, stride: buffer.stride, slot, inst, ranges };
            match &buffer.shape {
                Some(shape) => access.typed(b, shape),
                None => access.untyped(cx, b),
            }
        });
    });
}

impl Buffer {
    fn new(cx: &Context<'_>, resource: &Resource) -> Self {
        let stride = resource
            .shape
            .stride
            .filter(|&stride| stride > 0 && resource.shape.kind != ResourceKind::RawBuffer);
        let is_pooled = cx.is_pooled(resource, Role::Main);
        let is_typable = resource.shape.kind == ResourceKind::StructuredBuffer
            && !is_pooled
            && !resource.shape.globally_coherent;
        let layout = resource.layout.as_ref().zip(stride).filter(|_| is_typable);
        let shape = layout.and_then(|(layout, stride)| {
            Converter { cx, is_uniform: false }.element(layout, stride, u32::MAX)
        });
        Self { shape, stride, is_pooled, ..Self::default() }
    }

    fn observe(&mut self, cx: &Context<'_>, function: &Function, ranges: &Ranges, inst: &Inst) {
        let is_proven = |path: &Path| path.first_unproven(function, ranges, 0).is_none();
        let is_exact = match (inst.op, &self.shape) {
            (Op::BufferAtomic(atomic), _) => {
                self.atomics.push(atomic);
                let is_allowed = cx.options.allows(crate::profile::Feature::Int64Atomics)
                    && cx.has_native(Scalar::U64)
                    && !self.is_pooled;
                self.has_wide_atomics |= is_allowed && inst.ty.scalar() == Some(Scalar::U64);
                false
            }
            (Op::BufferStore, shape) => {
                let mut scalars =
                    inst.args[3..].iter().filter_map(|&value| function[value].ty.scalar());
                self.has_partial_words |= scalars.any(|scalar| scalar.bits() < 32);
                let parts = shape.as_ref().and_then(|shape| stored_parts(function, shape, inst));
                parts.is_some_and(|parts| parts.iter().all(is_proven))
            }
            (Op::BufferLoad, Some(shape)) => {
                loaded_path(function, shape, inst).is_some_and(|path| is_proven(&path))
            }
            _ => true,
        };
        if !is_exact {
            self.shape = None;
        }
    }

    fn bind(&mut self, cx: &mut Context<'_>, b: &mut Builder<'_>, id: ResourceId) -> Storage {
        let resource = &b.module[id];
        let is_writable = resource.class == ResourceClass::Uav;
        let is_coherent = is_writable && resource.shape.globally_coherent;
        let contents = match self.stride {
            Some(stride) => Contents::Structured { stride },
            None if resource.class == ResourceClass::Cbv => Contents::Constants,
            None => Contents::Raw,
        };
        let decl = match &self.shape {
            Some(shape) => {
                let (element, element_bytes) = (shape.declare(b.module), shape.stride());
                StorageDecl {
                    element,
                    element_bytes,
                    words: 1,
                    is_writable,
                    is_atomic: false,
                    contents,
                }
            }
            None => {
                let word = if self.has_wide_atomics { Scalar::U64 } else { Scalar::U32 };
                let whole_words = self.stride.filter(|stride| stride.is_multiple_of(word.bytes()));
                StorageDecl {
                    element: Type::Scalar(
                        word.with_sign(prefers_signed(&self.atomics) && !self.is_pooled),
                    ),
                    element_bytes: word.bytes(),
                    words: whole_words.map_or(1, |stride| stride / word.bytes()),
                    is_writable,
                    is_atomic: is_coherent || self.has_partial_words || !self.atomics.is_empty(),
                    contents,
                }
            }
        };
        *self.storage.insert(Storage::bind(cx, b, id, Role::Main, decl))
    }
}

fn loaded_path(function: &Function, shape: &Shape, inst: &Inst) -> Option<Path> {
    let path = Path::find(shape, Linear::default().plus(function, inst.arg(2), 1))?;
    path.can_hold(inst.ty.scalar()?).then_some(path)
}

/// The members that a store covers. Each is covered whole, since writing one lane of a vector may
/// rewrite the others, and race with another thread.
fn stored_parts(function: &Function, shape: &Shape, inst: &Inst) -> Option<Vec<Path>> {
    let mut offset = Linear::default().plus(function, inst.arg(2), 1);
    let (mut parts, mut left) = (Vec::new(), &inst.args[3..]);
    while !left.is_empty() {
        let path = Path::find(shape, offset.clone()).filter(|path| path.lane == 0)?;
        let (lanes, rest) = left.split_at_checked(path.lanes as usize)?;
        let fits =
            |&lane: &Value| function[lane].ty.scalar().is_some_and(|scalar| path.can_hold(scalar));
        lanes.iter().all(fits).then_some(())?;
        offset.constant = offset.constant.checked_add(path.lanes * path.scalar.bytes())?;
        left = rest;
        parts.push(path);
    }
    Some(parts)
}

/// One instruction on one buffer.
struct Access<'a> {
    storage: Storage,
    stride: Option<u32>,
    slot: Value,
    inst: &'a Inst,
    ranges: &'a Ranges,
}

impl Access<'_> {
    fn typed(&self, b: &mut Builder<'_>, shape: &Shape) -> Option<Value> {
        let (storage, inst) = (self.storage, self.inst);
        let at = Address::new(self.slot, inst.arg(1));
        match inst.op {
            Op::BufferLoad => {
                let path = loaded_path(b.function, shape, inst)?;
                let element = match shape.as_vector() {
                    Some(vector) => storage.load_as_vector(b, at, vector),
                    None => storage.load(b, at),
                };
                Some(path.read(b, element, &path.steps, inst.ty.scalar()?))
            }
            Op::BufferStore => {
                let parts = stored_parts(b.function, shape, inst)?;
                let mut scalars = inst.args[3..].iter();
                let values = parts.iter().map(|path| {
                    let lanes = scalars.by_ref().take(path.lanes as usize);
                    let lanes: Args = lanes.map(|&value| b.bitcast(path.scalar, value)).collect();
                    b.compose(&lanes)
                });
                let values: Vec<Value> = values.collect();
                if let Some(vector) = shape.as_vector().filter(|it| it.lanes() == values.len()) {
                    let whole = b.compose(&values);
                    storage.store_as_vector(b, at, whole, vector);
                } else if values.len() == shape.numbers() {
                    let whole = shape.compose(b, &mut values.into_iter());
                    storage.store(b, at, whole);
                } else {
                    let (is_in_bounds, element) =
                        (storage.is_in_bounds(b, at), storage.place(b, at));
                    for (path, value) in parts.iter().zip(values) {
                        let member = follow(b, element, &path.steps);
                        b.store(member, value, is_in_bounds);
                    }
                }
                Some(Value::ABSENT)
            }
            _ => Some(storage.length(b, self.slot)),
        }
    }

    fn word(&self) -> Scalar {
        self.storage.element.scalar().unwrap_or(Scalar::U32).with_sign(false)
    }

    /// The stride, where elements are not whole words and so share them.
    fn ragged_stride(&self) -> Option<u32> {
        self.stride.filter(|stride| !stride.is_multiple_of(self.word().bytes()))
    }

    fn untyped(&self, cx: &mut Context<'_>, b: &mut Builder<'_>) -> Option<Value> {
        let (storage, inst, word) = (self.storage, self.inst, self.word());
        match inst.op {
            Op::BufferLoad => {
                let scalar = inst.ty.scalar()?;
                Some(words::read(
                    b,
                    scalar,
                    word,
                    |b| self.byte(b, 0),
                    |b, next| {
                        let at = self.address(b, scalar, next * word.bytes());
                        storage.load(b, at)
                    },
                ))
            }
            Op::BufferStore => {
                self.store(b, &inst.args[3..]);
                Some(Value::ABSENT)
            }
            Op::BufferAtomic(atomic) => {
                let scalar = inst.ty.scalar()?;
                if scalar.bits() == 64 && !require_64_bit_atomics(cx, b.site()) {
                    return Some(b.emit(Op::StandIn, inst.ty, &inst.args[1..]));
                }
                if scalar.bits() != word.bits() {
                    return Some(cx.refuse(
                        b,
                        inst,
                        Code::MixedAtomics,
                        "this buffer gets 64-bit atomics too",
                    ));
                }
                let at = self.address(b, scalar, 0);
                Some(storage.atomic(b, at, atomic, inst.arg(3), inst.arg(4)))
            }
            _ => {
                let length = storage.length(b, self.slot);
                if self.stride.is_some() && self.ragged_stride().is_none() {
                    return Some(length);
                }
                let bytes = b.math_with(Math::IMul, length, word.bytes().into());
                let Some(stride) = self.ragged_stride() else { return Some(bytes) };
                if stride < word.bytes() {
                    cx.report(b, Code::PaddedSize, "the count may include an element of padding");
                }
                Some(b.math_with(Math::UDiv, bytes, stride.into()))
            }
        }
    }

    fn store(&self, b: &mut Builder<'_>, values: &[Value]) {
        let (storage, word) = (self.storage, self.word());
        let mut step = 0;
        for &value in values {
            let scalar = b.ty(value).scalar().unwrap_or(word);
            let at = self.address(b, scalar, step);
            let bits = b.bitcast(scalar.as_bits(), value);
            if scalar.bits() > word.bits() {
                let ([low, high], next) =
                    (b.split_words(bits), self.address(b, scalar, step + word.bytes()));
                storage.store(b, at, low);
                storage.store(b, next, high);
            } else if scalar.bits() == word.bits() {
                storage.store(b, at, bits);
            } else {
                let byte = self.byte(b, step);
                let shift = words::shift_in_word(b, word, byte);
                let parts = [b.constant(word, scalar.mask()), b.convert(Math::UResize, word, bits)];
                let [mask, bits] = parts.map(|part| b.math(Math::Shl, &[part, shift]));
                storage.store_bits(b, at, mask, bits);
            }
            step += scalar.bytes();
        }
    }

    /// The byte offset in the element, or in the whole buffer where that is addressed by bytes.
    fn offset(&self, b: &mut Builder<'_>, step: u32) -> Linear {
        let offset =
            Linear { constant: step, ..Linear::default() }.plus(b.function, self.inst.arg(2), 1);
        match (self.stride, self.ragged_stride()) {
            (None, _) => offset.plus(b.function, self.inst.arg(1), 1),
            (_, Some(stride)) => {
                // Far enough to be out of bounds, and near enough not to wrap.
                let element = b.math_with(
                    Math::UMin,
                    self.inst.arg(1),
                    (u32::MAX / stride).saturating_sub(1).into(),
                );
                offset.plus(b.function, element, stride)
            }
            _ => offset,
        }
    }

    fn byte(&self, b: &mut Builder<'_>, step: u32) -> Value {
        let mut offset = self.offset(b, step);
        offset.terms.retain(|term| !term.1.is_multiple_of(self.word().bytes()));
        offset.build(b)
    }

    /// The word that holds the byte `step` bytes after the instruction's own address.
    fn address(&self, b: &mut Builder<'_>, scalar: Scalar, step: u32) -> Address {
        let word_bytes = self.word().bytes();
        let shift = word_bytes.ilog2().into();
        let after = b.const_bits(self.inst.arg(2)).map(|offset| offset + u64::from(step));
        if let (None, Some(after), true) = (self.stride, after, scalar.bytes() >= word_bytes) {
            // Adding after the shift keeps the last words of the address space from wrapping to the first.
            let first = b.math_with(Math::LShr, self.inst.arg(1), shift);
            let index =
                if after == 0 { first } else { b.math_with(Math::IAdd, first, after >> shift) };
            return Address::new(self.slot, index);
        }
        let offset = self.offset(b, step);
        let is_in_element = self.stride.is_some() && self.ragged_stride().is_none();
        // A sum that wraps, as `i - 1` does, must do so before it is divided.
        let may_divide = is_in_element && offset.reach(b.function, self.ranges) <= u32::MAX.into();
        let word = match offset.divided(word_bytes).filter(|_| may_divide) {
            Some(words) => words.build(b),
            None => {
                let bytes = offset.build(b);
                b.math_with(Math::LShr, bytes, shift)
            }
        };
        match is_in_element {
            true => Address { slot: self.slot, index: self.inst.arg(1), offset: word },
            false => Address::new(self.slot, word),
        }
    }
}

fn lower_counters(module: &mut Module, cx: &mut Context<'_>) {
    let mut counters: FxHashMap<ResourceId, GlobalId> = FxHashMap::default();
    let mut pooled: FxHashMap<ResourceId, Storage> = FxHashMap::default();
    let is_update = |inst: &Inst| inst.op == Op::Dx(DxOp::BufferUpdateCounter);
    module.rewrite_if(is_update, |b, inst| {
        let (resource, slot) = b.handle(inst.arg(0))?;
        let (Some(step), Type::U32) = (b.const_bits(inst.arg(1)), inst.ty) else {
            return Some(cx.refuse(
                b,
                inst,
                Code::MalformedInstruction,
                "a counter's step must be a constant",
            ));
        };
        let is_increment = step as i8 > 0;
        // Direct3D's decrement yields the new value.
        let result = |b: &mut Builder<'_>, old| {
            if is_increment { old } else { b.math_with(Math::ISub, old, 1) }
        };
        if cx.is_pooled(&b.module[resource], Role::Counter) {
            let decl = StorageDecl {
                element: Type::U32,
                element_bytes: 4,
                words: 1,
                is_writable: true,
                is_atomic: true,
                contents: Contents::Counter,
            };
            let storage = *pooled
                .entry(resource)
                .or_insert_with(|| Storage::bind(cx, b, resource, Role::Counter, decl));
            let (at, one) = (Address::new(slot, b.u32(0)), b.u32(1));
            let old = storage.atomic(
                b,
                at,
                if is_increment { Atomic::Add } else { Atomic::Sub },
                one,
                Value::ABSENT,
            );
            return Some(result(b, old));
        }
        let global = *counters.entry(resource).or_insert_with(|| {
            let mut ty = b.module.declare(TypeDecl::Atomic(Scalar::U32));
            if slot != Value::ABSENT {
                ty = wrap_in_struct(b.module, resource, ty);
            }
            let kind = BindingKind::Storage {
                is_writable: true,
                min_size: 4,
                contents: Contents::Counter,
            };
            cx.bind(b, resource, Role::Counter, kind, ty)
        });
        let mut counter = bound_place(b, global, slot);
        if slot != Value::ABSENT {
            counter = b.member(counter, 0);
        }
        let args = [b.address_of(counter), b.u32(1)];
        let step = if is_increment { BuiltIn::AtomicAdd } else { BuiltIn::AtomicSub };
        let old = b.built_in(step, Type::U32, &args);
        Some(result(b, old))
    });
}
