//! One record to one instruction. The commonest have their operands' types checked here, and the
//! rest once the function is complete.

use smallvec::{SmallVec, smallvec};

use super::decoder::{Decoder, absolute};
use super::fault::{Read, bail, ensure, need};
use super::fields::{Fields, alignment, fast_math, signed};
use super::function::Draft;
use super::{Reader, Value, filled, typing};
use crate::bitcode::*;

mod code {
    pub const BINARY: u32 = 2;
    pub const CAST: u32 = 3;
    pub const OLD_GEP: u32 = 4;
    pub const OLD_SELECT: u32 = 5;
    pub const EXTRACT_ELEMENT: u32 = 6;
    pub const INSERT_ELEMENT: u32 = 7;
    pub const SHUFFLE: u32 = 8;
    pub const OLD_COMPARE: u32 = 9;
    pub const RETURN: u32 = 10;
    pub const BRANCH: u32 = 11;
    pub const SWITCH: u32 = 12;
    pub const UNREACHABLE: u32 = 15;
    pub const PHI: u32 = 16;
    pub const ALLOCA: u32 = 19;
    pub const LOAD: u32 = 20;
    pub const OLD_STORE: u32 = 24;
    pub const EXTRACT_VALUE: u32 = 26;
    pub const INSERT_VALUE: u32 = 27;
    pub const COMPARE: u32 = 28;
    pub const SELECT: u32 = 29;
    pub const OLD_INBOUNDS_GEP: u32 = 30;
    pub const CALL: u32 = 34;
    pub const FENCE: u32 = 36;
    pub const OLD_CMPXCHG: u32 = 37;
    pub const ATOMIC_RMW: u32 = 38;
    pub const ATOMIC_LOAD: u32 = 41;
    pub const OLD_ATOMIC_STORE: u32 = 42;
    pub const GEP: u32 = 43;
    pub const STORE: u32 = 44;
    pub const ATOMIC_STORE: u32 = 45;
    pub const CMPXCHG: u32 = 46;
}

const VOID: TypeId = Module::VOID_TYPE;

type Typed = (InstKind, TypeId);

impl Reader {
    #[inline]
    pub(super) fn read_instruction(
        &mut self,
        code: u32,
        fields: Fields,
        bit: u64,
        draft: &mut Draft,
    ) -> Read<()> {
        let decoder = Decoder { reader: self, draft, fields, bit };
        match code {
            code::CALL => decoder.call(),
            code::BINARY => decoder.binary(),
            code::EXTRACT_VALUE => decoder.extract_value(),
            _ => decoder.other(code),
        }
    }
}

impl Decoder<'_> {
    #[inline(always)]
    fn add(self, kind: InstKind, ty: TypeId) -> Read<()> {
        if ty != VOID {
            self.reader.values.push(Value { operand: Operand::Inst(self.draft.next_id()), ty });
        }
        self.draft.body.insts.push(Instruction { kind, ty, bit: self.bit });
        Ok(())
    }

    #[inline]
    fn binary(mut self) -> Read<()> {
        let (lhs, ty) = self.typed_value()?;
        let (rhs, opcode) = (self.value_of(ty)?, self.fields.next()?);
        let (is_float, is_int) = match self.reader.module.scalar_type(ty) {
            Type::Int(_) => (false, true),
            other => (other.is_float(), false),
        };
        if !is_float && !is_int {
            self.draft.check_later();
        }
        let (op, flags) = self.fields.binary_op(opcode, is_float)?;
        self.add(InstKind::Binary { op, lhs, rhs, flags }, ty)
    }

    #[inline]
    fn extract_value(mut self) -> Read<()> {
        let ((aggregate, ty), indices) = (self.typed_value()?, self.literal_indices()?);
        let ty = typing::member_at(&self.reader.module, ty, &indices)?;
        self.add(InstKind::ExtractValue { aggregate, indices }, ty)
    }

    #[inline(never)]
    fn other(mut self, code: u32) -> Read<()> {
        self.draft.check_later();
        let (kind, ty) = self.decode(code)?;
        if kind.is_terminator() {
            self.draft.close_block();
        }
        self.add(kind, ty)
    }

    #[inline(always)]
    fn decode(&mut self, code: u32) -> Read<Typed> {
        Ok(match code {
            code::CAST => {
                let ((value, _), ty) = (self.typed_value()?, self.ty()?);
                (InstKind::Cast { op: self.fields.cast_op()?, value }, ty)
            }
            code::COMPARE | code::OLD_COMPARE => {
                let ((lhs, ty), rhs) = (self.typed_value()?, self.value()?);
                let predicate = self.fields.predicate()?;
                let flags = fast_math(self.fields.optional().unwrap_or(0));
                (InstKind::Compare { predicate, lhs, rhs, flags }, self.reader.comparison_type(ty))
            }
            code::SELECT | code::OLD_SELECT => {
                let ((if_true, ty), if_false) = (self.typed_value()?, self.value()?);
                let condition =
                    if code == code::SELECT { self.typed_value()?.0 } else { self.value()? };
                (InstKind::Select { condition, if_true, if_false }, ty)
            }
            code::PHI => self.phi()?,
            code::INSERT_VALUE => {
                let ((aggregate, ty), (value, _)) = (self.typed_value()?, self.typed_value()?);
                (InstKind::InsertValue { aggregate, value, indices: self.literal_indices()? }, ty)
            }
            code::EXTRACT_ELEMENT => {
                let ((vector, ty), (index, _)) = (self.typed_value()?, self.typed_value()?);
                (InstKind::ExtractElement { vector, index }, self.vector_shape(ty)?.0)
            }
            code::INSERT_ELEMENT => {
                let ((vector, ty), value) = (self.typed_value()?, self.value()?);
                (InstKind::InsertElement { vector, value, index: self.typed_value()?.0 }, ty)
            }
            code::SHUFFLE => {
                let ((first, ty), second) = (self.typed_value()?, self.value()?);
                let (mask, mask_type) = self.typed_value()?;
                let ty = Type::Vector {
                    element: self.vector_shape(ty)?.0,
                    len: self.vector_shape(mask_type)?.1,
                };
                (InstKind::ShuffleVector { first, second, mask }, self.reader.intern(ty))
            }
            code::ALLOCA => self.alloca()?,
            code::GEP | code::OLD_GEP | code::OLD_INBOUNDS_GEP => self.element_pointer(code)?,
            code::LOAD | code::ATOMIC_LOAD => self.load(code == code::ATOMIC_LOAD)?,
            code::STORE | code::OLD_STORE | code::ATOMIC_STORE | code::OLD_ATOMIC_STORE => {
                let (pointer, _) = self.typed_value()?;
                let is_old = matches!(code, code::OLD_STORE | code::OLD_ATOMIC_STORE);
                let value = if is_old { self.value()? } else { self.typed_value()?.0 };
                let access =
                    self.access(matches!(code, code::ATOMIC_STORE | code::OLD_ATOMIC_STORE))?;
                (InstKind::Store { pointer, value, access }, VOID)
            }
            code::ATOMIC_RMW => {
                let ((pointer, ty), value) = (self.typed_value()?, self.value()?);
                let op = self.fields.next()?;
                let op = need!(AtomicOp::from_code(op), "atomic op {op} does not exist");
                let volatile = self.fields.flag()?;
                let access = self.atomic_access(0, volatile)?;
                (InstKind::AtomicRmw { op, pointer, value, access }, self.pointee(ty)?)
            }
            code::CMPXCHG | code::OLD_CMPXCHG => self.compare_exchange(code)?,
            code::FENCE => (InstKind::Fence { access: self.atomic_access(0, false)? }, VOID),
            code::RETURN if self.fields.is_empty() => (InstKind::Return { value: None }, VOID),
            code::RETURN => (InstKind::Return { value: Some(self.typed_value()?.0) }, VOID),
            code::BRANCH if self.fields.0.len() == 1 => {
                (InstKind::Branch { target: self.block()? }, VOID)
            }
            code::BRANCH => {
                let (if_true, if_false) = (self.block()?, self.block()?);
                (InstKind::CondBranch { condition: self.value()?, if_true, if_false }, VOID)
            }
            code::SWITCH => (self.switch()?, VOID),
            code::UNREACHABLE => (InstKind::Unreachable, VOID),
            _ => bail!("instruction record {code} is not one of DXIL's"),
        })
    }

    #[inline]
    fn call(mut self) -> Read<()> {
        const EXPLICIT_TYPE: u64 = 1 << 15;
        const FAST_MATH: u64 = 1 << 17;
        let attributes = self.reader.attributes_id(self.fields.next()?)?;
        let bits = self.fields.next()?;
        let flags = fast_math(if bits & FAST_MATH != 0 { self.fields.next()? } else { 0 });
        if bits & EXPLICIT_TYPE != 0 {
            self.ty()?;
        }
        let (Operand::Function(callee), _) = self.typed_value()? else {
            bail!("a call is indirect, which DXIL forbids");
        };

        let Reader { module, values, metadata, relative_ids, .. } = &mut *self.reader;
        let Function { ref params, result, .. } = module[callee];
        let (count, given) = (params.len(), self.fields.0.len());
        ensure!(given == count, "a call has {given} arguments for {count} parameters");
        let mut args: Operands = filled(Operand::Arg(0), count);
        for ((arg, &param), &field) in args.iter_mut().zip(params).zip(self.fields.0) {
            let id = absolute(field, values, *relative_ids);
            *arg = match param {
                Module::METADATA_TYPE => Operand::Metadata(metadata.id(id.into(), self.bit)),
                _ => self.draft.operand_of(param, id, values)?,
            };
        }
        let info = CallInfo {
            attributes,
            convention: (bits >> 1 & 0x3FF) as u16,
            tail: bits & 1 != 0,
            flags,
        };
        self.add(InstKind::Call { callee, args, info }, result)
    }

    fn phi(&mut self) -> Read<Typed> {
        let ty = self.ty()?;
        let mut incoming = SmallVec::with_capacity(self.fields.0.len() / 2);
        while let Some(field) = self.fields.optional() {
            let id = self.absolute(if self.reader.relative_ids { signed(field) } else { field });
            incoming.push((self.operand(id)?, self.block()?));
        }
        Ok((InstKind::Phi { incoming }, ty))
    }

    fn switch(&mut self) -> Read<InstKind> {
        let (ty, selector, default) = (self.ty()?, self.value()?, self.block()?);
        let mut cases = Vec::with_capacity(self.fields.0.len() / 2);
        while let Some(id) = self.fields.optional() {
            let case = self.reader.defined_value(id)?;
            let value = self.reader.module.const_int(case.operand).filter(|_| case.ty == ty);
            cases.push((need!(value, "a case is no integer of the switch's type"), self.block()?));
        }
        Ok(InstKind::Switch { selector, default, cases })
    }

    fn alloca(&mut self) -> Read<Typed> {
        const EXPLICIT_TYPE: u64 = 1 << 6;
        let (declared, _count_type, count) = (self.ty()?, self.ty()?, self.fields.u32()?);
        let (count, bits) = (self.operand(count)?, self.fields.next()?);
        let allocated = if bits & EXPLICIT_TYPE != 0 { declared } else { self.pointee(declared)? };
        let ty = self.reader.pointer_to(allocated, 0);
        Ok((InstKind::Alloca { allocated, count, align: alignment(bits & 31)? }, ty))
    }

    fn element_pointer(&mut self, code: u32) -> Read<Typed> {
        let (inbounds, source) = match code {
            code::GEP => (self.fields.flag()?, Some(self.ty()?)),
            _ => (code == code::OLD_INBOUNDS_GEP, None),
        };
        let (base, base_type) = self.typed_value()?;
        let mut indices = SmallVec::new();
        while !self.fields.is_empty() {
            indices.push(self.typed_value()?.0);
        }
        let ty = typing::element_pointer(&self.reader.module, base_type, &indices)?;
        let source = source.unwrap_or(self.pointee(base_type)?);
        Ok((InstKind::GetElementPtr { source, base, indices, inbounds }, self.reader.intern(ty)))
    }

    fn load(&mut self, atomic: bool) -> Read<Typed> {
        let (pointer, pointer_type) = self.typed_value()?;
        let has_type = self.fields.0.len() == if atomic { 5 } else { 3 };
        let ty = if has_type { self.ty()? } else { self.pointee(pointer_type)? };
        Ok((InstKind::Load { pointer, access: self.access(atomic)? }, ty))
    }

    fn compare_exchange(&mut self, code: u32) -> Read<Typed> {
        let (pointer, pointer_type) = self.typed_value()?;
        let expected = if code == code::CMPXCHG { self.typed_value()?.0 } else { self.value()? };
        let (replacement, volatile) = (self.value()?, self.fields.flag()?);
        let access = self.atomic_access(0, volatile)?;
        let failure = match access.ordering {
            _ if !self.fields.is_empty() => self.ordering()?,
            Ordering::Release => Ordering::Monotonic,
            Ordering::AcquireRelease => Ordering::Acquire,
            same => same,
        };
        let weak = self.fields.optional().map(|weak| weak != 0);
        let kind = InstKind::CmpXchg {
            pointer,
            expected,
            replacement,
            access,
            failure,
            weak: weak == Some(true),
        };
        let old = self.pointee(pointer_type)?;
        let fields = smallvec![old, self.reader.intern(Type::Int(1))];
        let ty = self.reader.intern(Type::Struct { name: None, fields, packed: false });
        if weak.is_some() {
            return Ok((kind, ty));
        }

        // A record without the weak flag yields the old value alone.
        let pair = self.draft.next_id();
        self.draft.doubled.push(pair.0 - self.draft.doubled.len() as u32);
        self.draft.body.insts.push(Instruction { kind, ty, bit: self.bit });
        Ok((InstKind::ExtractValue { aggregate: Operand::Inst(pair), indices: smallvec![0] }, old))
    }
}
