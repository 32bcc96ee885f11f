//! Appends instructions to a block, folding them and reusing equal ones as it goes.

use std::ops::Index;
use std::sync::Arc;

use smallvec::SmallVec;

use super::available::Available;
use super::function::Progress;
use super::*;
use crate::dxil::ResourceClass;
use crate::finding::Site;
use crate::structure::Dominators;

pub struct Builder<'a> {
    pub module: &'a mut Module,
    pub function: &'a mut Function,
    pub block: BlockId,
    /// What each new instruction inherits.
    pub origin: Origin,
    pub is_precise: bool,
    /// During a rewrite, the instruction being visited, with the operands that it had.
    pub visited: Value,
    /// Known only while the graph stays as it is.
    pub(super) available: Option<Available>,
}

impl Index<Value> for Builder<'_> {
    type Output = Inst;

    #[inline]
    fn index(&self, value: Value) -> &Inst {
        &self.function[value]
    }
}

impl<'a> Builder<'a> {
    pub fn new(module: &'a mut Module, function: &'a mut Function, block: BlockId) -> Self {
        Self {
            module,
            function,
            block,
            origin: Origin::NONE,
            is_precise: false,
            visited: Value::ABSENT,
            available: None,
        }
    }

    /// Shares equal instructions while a function is first built. `dominators` are those of its
    /// source, whose blocks [`Self::enter_source_block`] names.
    pub fn start_sharing(&mut self, dominators: Arc<Dominators>, expected: usize) {
        self.available = Some(Available::new(dominators, expected));
    }

    pub fn enter_source_block(&mut self, block: BlockId) {
        self.forget_reads();
        self.available.iter_mut().for_each(|available| available.stand_in = Some(block));
    }

    /// Leaves the sharing to the next rewrite, that of what is built so far included.
    pub fn stop_sharing(&mut self) {
        if self.available.take().is_some() {
            self.function.values.iter_mut().for_each(|inst| inst.progress = Progress::Folded);
        }
    }

    #[inline]
    pub fn emit(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        let mut inst = Inst::new(op, ty, args, self.origin);
        inst.is_precise = self.is_precise;
        self.place(inst, None)
    }

    /// Puts `inst` at the end of the block, under the id `reused` if given, unless a value that is
    /// already there will do.
    pub(super) fn place(&mut self, mut inst: Inst, reused: Option<Value>) -> Value {
        if let Some(simpler) = simplify::simplify(self, &inst) {
            self.credit(simpler, inst.origin);
            return simpler;
        }
        let value = reused.unwrap_or(Value(self.function.values.len() as u32));
        inst.progress = Progress::Folded;
        if let Some(available) = &mut self.available {
            let effect = self.module.effect(inst.op);
            if let Some(equal) =
                available.find_or_add(self.function, &inst, effect, (self.block, value))
            {
                return self.merge(equal, inst.is_precise, inst.origin);
            }
            inst.progress = Progress::once_compared(effect);
        }
        match reused {
            Some(value) => self.function[value] = inst,
            None => _ = self.function.push(inst),
        }
        self.function[self.block].insts.push(value);
        value
    }

    /// Puts a folded value at the end of the block, unless an equal one is already there.
    pub(super) fn share(&mut self, value: Value) -> Value {
        let inst = &self.function[value];
        let (effect, place) = (self.module.effect(inst.op), (self.block, value));
        let available = self.available.as_mut();
        if let Some(equal) =
            available.and_then(|known| known.find_or_add(self.function, inst, effect, place))
        {
            return self.merge(equal, inst.is_precise, inst.origin);
        }
        self.function[value].progress = Progress::once_compared(effect);
        self.function[self.block].insts.push(value);
        value
    }

    fn merge(&mut self, equal: Value, is_precise: bool, origin: Origin) -> Value {
        self.function[equal].is_precise |= is_precise;
        self.credit(equal, origin);
        equal
    }

    #[inline]
    pub(super) fn forget_reads(&mut self) {
        self.available.iter_mut().for_each(Available::forget_reads);
    }

    /// Records that `value` also stands for the instructions of `origin`.
    #[inline]
    pub fn credit(&mut self, value: Value, origin: Origin) {
        let inst = &mut self.function[value];
        if inst.origin != origin && !inst.op.is_floating() {
            inst.origin = self.module.origins.join(inst.origin, origin);
        }
    }

    /// Makes what is built next stand for `value` as well, for a rewrite that swallows it.
    pub fn absorb(&mut self, value: Value) {
        self.origin = self.module.origins.join(self.origin, self.function[value].origin);
    }

    /// Where a finding about the current instruction belongs.
    pub fn site(&self) -> Site {
        self.module.origins.site(self.origin)
    }

    pub fn terminate(&mut self, terminator: Terminator) {
        let block = &mut self.function[self.block];
        (block.terminator, block.origin) = (terminator, self.origin);
    }

    #[inline]
    pub fn ty(&self, value: Value) -> Type {
        self.function[value].ty
    }

    #[inline]
    pub fn const_bits(&self, value: Value) -> Option<u64> {
        self.function.const_bits(value)
    }

    #[inline]
    pub fn constant(&mut self, scalar: Scalar, bits: u64) -> Value {
        self.function.constant(scalar, bits)
    }

    #[inline]
    pub fn u32(&mut self, value: u32) -> Value {
        self.constant(Scalar::U32, value.into())
    }

    pub fn f32(&mut self, value: f32) -> Value {
        self.constant(Scalar::F32, value.to_bits().into())
    }

    pub fn bool(&mut self, value: bool) -> Value {
        self.constant(Scalar::Bool, value.into())
    }

    /// The float of type `scalar` that is nearest to `value`.
    pub fn float(&mut self, scalar: Scalar, value: f64) -> Value {
        let bits = match scalar {
            Scalar::F16 => half::f16::from_f64(value).to_bits().into(),
            Scalar::F64 => value.to_bits(),
            _ => (value as f32).to_bits().into(),
        };
        self.constant(scalar, bits)
    }

    pub fn zero(&mut self, ty: Type) -> Value {
        match ty {
            Type::Void | Type::Handle => Value::ABSENT,
            Type::Scalar(scalar) => self.constant(scalar, 0),
            Type::Vector(scalar, lanes) => {
                let zero = self.constant(scalar, 0);
                self.compose(&[zero; 4][..lanes.into()])
            }
            Type::Matrix { .. } | Type::Declared(_) => self.emit(Op::Compose, ty, &[]),
        }
    }

    /// `value`, or a zero where it is absent.
    pub fn or_zero(&mut self, value: Value, ty: Type) -> Value {
        if value == Value::ABSENT { self.zero(ty) } else { value }
    }

    /// Anything but a conversion.
    #[inline]
    pub fn math(&mut self, math: Math, args: &[Value]) -> Value {
        let first = args.first().map_or(Type::Void, |&first| self.ty(first));
        self.emit(Op::Math(math), math.result_type(first).unwrap_or(first), args)
    }

    /// `value` combined with an integer constant; a shift's count is always 32 bits wide.
    pub fn math_with(&mut self, math: Math, value: Value, constant: u64) -> Value {
        let is_shift = matches!(math, Math::Shl | Math::LShr | Math::AShr);
        let scalar = self.ty(value).scalar().filter(|_| !is_shift).unwrap_or(Scalar::U32);
        let constant = self.constant(scalar, constant);
        let constant = match self.ty(value) {
            Type::Vector(_, lanes) => self.compose(&[constant; 4][..lanes.into()]),
            _ => constant,
        };
        self.math(math, &[value, constant])
    }

    #[inline]
    pub fn convert(&mut self, math: Math, to: Scalar, value: Value) -> Value {
        let is_identity =
            matches!(math, Math::Bitcast | Math::UResize | Math::SResize | Math::FResize)
                && self.ty(value).scalar().is_some_and(|from| from.matches(to));
        if is_identity { value } else { self.emit_conversion(math, to, value) }
    }

    fn emit_conversion(&mut self, math: Math, to: Scalar, value: Value) -> Value {
        let to = to.with_sign(math.result_is_signed() == Some(true));
        let ty = self.ty(value).with_scalar(to);
        self.emit(Op::Math(math), ty, &[value])
    }

    pub fn bitcast(&mut self, to: Scalar, value: Value) -> Value {
        self.convert(Math::Bitcast, to, value)
    }

    /// A scalar as a variable of type `to` holds it: a narrower type keeps its number, and any other
    /// its bits.
    pub fn coerce(&mut self, value: Value, to: Scalar) -> Value {
        let from = self.ty(value).scalar().unwrap_or(to);
        if from.bits() == to.bits() {
            return self.bitcast(to, value);
        } else if from.is_float() && to.is_float() {
            return self.convert(Math::FResize, to, value);
        }
        let bits = if from.is_float() { self.bitcast(from.as_bits(), value) } else { value };
        if to == Scalar::Bool {
            return self.math_with(Math::INe, bits, 0);
        }
        let extends_sign = from.is_signed() && to.bits() > from.bits();
        let resized = self.convert(
            if extends_sign { Math::SResize } else { Math::UResize },
            to.as_bits(),
            bits,
        );
        self.bitcast(to, resized)
    }

    /// The low and high words of any 64-bit value.
    pub fn split_words(&mut self, value: Value) -> [Value; 2] {
        let bits = self.bitcast(Scalar::U64, value);
        [Math::LowWord, Math::HighWord].map(|half| self.convert(half, Scalar::U32, bits))
    }

    pub fn join_words(&mut self, to: Scalar, words: [Value; 2]) -> Value {
        let bits = self.emit(Op::Math(Math::JoinWords), Type::Scalar(Scalar::U64), &words);
        self.bitcast(to, bits)
    }

    pub fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        self.emit(Op::Select, self.ty(if_true).with_sign(false), &[condition, if_true, if_false])
    }

    /// A vector of these scalars and vectors; one alone stays as it is.
    pub fn compose(&mut self, parts: &[Value]) -> Value {
        let [first, _, ..] = *parts else { return parts.first().copied().unwrap_or(Value::ABSENT) };
        let scalar = self.ty(first).scalar().unwrap_or(Scalar::U32).with_sign(false);
        let lanes = parts.iter().map(|&part| self.ty(part).lanes()).sum();
        self.emit(Op::Compose, Type::of(scalar, lanes), parts)
    }

    pub fn swizzle(&mut self, vector: Value, lanes: &[u8]) -> Value {
        match self.ty(vector) {
            Type::Vector(scalar, _) => {
                self.emit(Op::Swizzle(Lanes::new(lanes)), Type::of(scalar, lanes.len()), &[vector])
            }
            _ => self.compose(&[vector; 4][..lanes.len()]),
        }
    }

    pub fn lane(&mut self, vector: Value, lane: usize) -> Value {
        let inst = &self[vector];
        match (inst.op, inst.ty) {
            // A vector of scalars alone is the commonest, and needs no folding.
            (Op::Compose, Type::Vector(_, lanes))
                if inst.args.len() == usize::from(lanes) && lane < lanes.into() =>
            {
                let part = inst.arg(lane);
                self.credit(part, self.origin);
                part
            }
            _ => self.swizzle(vector, &[lane as u8]),
        }
    }

    /// Calls the helper that does one thing to a global. `define` makes it on first use.
    pub fn call_accessor(
        &mut self,
        key: (GlobalId, &'static str),
        args: &[Value],
        define: impl FnOnce(&mut Self) -> CalleeId,
    ) -> Value {
        if let Some(&known) = self.module.accessors.get(&key) {
            return self.call(known, args);
        }
        let callee = define(self);
        self.module.accessors.insert(key, callee);
        self.call(callee, args)
    }

    pub fn global(&mut self, id: GlobalId) -> Value {
        self.function.global(id, self.module[id].ty)
    }

    pub fn member(&mut self, base: Value, member: u32) -> Value {
        self.emit(Op::Member(member), self.module.part_type(self.ty(base), member), &[base])
    }

    pub fn index(&mut self, base: Value, index: Value) -> Value {
        self.emit(Op::Index, self.module.part_type(self.ty(base), 0), &[base, index])
    }

    /// The value at a place, with a load where the place can change.
    pub fn read(&mut self, place: Value) -> Value {
        let mut root = place;
        while matches!(self[root].op, Op::Member(_) | Op::Index) {
            root = self[root].arg(0);
        }
        let is_mutable = match self[root].op {
            Op::Global(id) => self.module[id].space.is_mutable(),
            Op::Contents => self
                .handle(self[root].arg(0))
                .is_some_and(|(id, _)| self.module[id].class == ResourceClass::Uav),
            _ => false,
        };
        if is_mutable { self.emit(Op::Load, self.ty(place), &[place]) } else { place }
    }

    /// `only_if` may be absent.
    pub fn store(&mut self, place: Value, value: Value, only_if: Value) -> Value {
        self.emit(Op::Store, Type::Void, &[place, value, only_if])
    }

    pub fn address_of(&mut self, place: Value) -> Value {
        self.emit(Op::AddressOf, Type::Handle, &[place])
    }

    /// `args` has a value for each operand in the built-in's row. Absent ones are left out.
    pub fn built_in(&mut self, built_in: BuiltIn, ty: Type, args: &[Value]) -> Value {
        let (mut values, mut wants) = (Args::new(), SmallVec::<[Want; 8]>::new());
        for (&value, sign) in args.iter().zip(built_in.signs()).filter(|it| *it.0 != Value::ABSENT)
        {
            values.push(value);
            wants.push(match sign {
                OperandSign::Any => Want::Any,
                OperandSign::Signed => Want::Signed,
                OperandSign::Unsigned => Want::Unsigned,
                OperandSign::Result => Want::Result,
                OperandSign::Held => Want::of(self.held_type(args[0])),
            });
        }
        let callee = self.module.built_in(built_in, &wants);
        self.emit(Op::Call(callee), ty, &values)
    }

    /// The scalar in a texture, or in the atomic that a pointer leads to.
    fn held_type(&self, holder: Value) -> Type {
        let place = if self[holder].op == Op::AddressOf { self[holder].arg(0) } else { holder };
        let Type::Declared(id) = self.ty(place) else { return Type::Void };
        match self.module[id] {
            TypeDecl::Atomic(scalar) | TypeDecl::Texture(TextureType { scalar, .. }) => {
                Type::Scalar(scalar)
            }
            _ => Type::Void,
        }
    }

    /// Calls a helper or a function of the module.
    pub fn call(&mut self, callee: CalleeId, args: &[Value]) -> Value {
        self.emit(Op::Call(callee), self.module.result_of(callee).unwrap_or(Type::Void), args)
    }

    /// Calls a helper that is written on first use; see [`Module::helper`].
    pub fn call_helper(
        &mut self,
        name_hint: &str,
        effect: Effect,
        args: &[Value],
        write: impl FnOnce(&mut HelperWriter<'_>) -> String,
    ) -> Value {
        let callee = self.module.helper(name_hint, effect, self.origin, write);
        self.call(callee, args)
    }

    /// The resource behind a resolved handle, and the element of it, which may be absent.
    pub fn handle(&self, handle: Value) -> Option<(ResourceId, Value)> {
        match self[handle].op {
            Op::Handle(resource) => Some((resource, self[handle].arg(0))),
            _ => None,
        }
    }
}
