//! Finds what each LLVM operand has become.

use smallvec::SmallVec;

use super::{Handle, Lifted, Lifter, Outcome, Refusal, Target, malformed};
use crate::bitcode::{ConstId, ConstKind, Operand, Type, TypeId};
use crate::finding::Code;
use crate::ir::{self, Math, Op, Scalar, Value};

pub type Lanes = ir::Args;

const MAX_CONSTANT_DEPTH: u32 = 64;

/// How an operation reads an integer that is narrower than the value that holds it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extend {
    /// Its high bits do not matter.
    No,
    Zero,
    Sign,
}

impl Lifter<'_> {
    #[inline]
    pub(super) fn type_of(&self, operand: Operand) -> TypeId {
        self.source.type_of(self.frame.body, operand)
    }

    pub(super) fn operand(&mut self, operand: Operand) -> Outcome {
        match operand {
            Operand::Inst(id) => self.frame.value(id),
            Operand::Arg(index) => self.frame.argument(index),
            Operand::Global(id) => self.global_pointer(id),
            Operand::Const(id) if let Some(known) = &self.constants[id.index()] => {
                Ok(known.clone())
            }
            Operand::Const(id) => {
                if self.frame.constant_depth == MAX_CONSTANT_DEPTH {
                    let message = format!("a constant nests over {MAX_CONSTANT_DEPTH} deep");
                    return Err(Refusal::New(Code::TooLarge, message));
                }
                self.charge(1)?;
                self.frame.constant_depth += 1;
                let lifted = self.constant(id);
                self.frame.constant_depth -= 1;
                if let Ok(known @ (Lifted::Scalar(value) | Lifted::Pointer(_, value))) = &lifted
                    && self.b[*value].op.is_floating()
                {
                    self.constants[id.index()] = Some(known.clone());
                }
                lifted
            }
            Operand::Function(_) | Operand::Metadata(_) => {
                Err(malformed("a value is expected here"))
            }
        }
    }

    /// The short way to most operands: a scalar that fills the value that holds it, and so needs no
    /// extending.
    #[inline]
    pub(super) fn whole_scalar(&mut self, operand: Operand) -> Option<Value> {
        match operand {
            Operand::Inst(id) => self.frame.whole_scalar(id),
            Operand::Const(id) => {
                let constant = &self.source[id];
                let scalar = self.whole_type(constant.ty)?;
                match (&self.constants[id.index()], &constant.kind) {
                    (Some(Lifted::Scalar(known)), _) => Some(*known),
                    (_, ConstKind::Int(bits) | ConstKind::Float(bits)) => {
                        let value = self.b.constant(scalar, *bits);
                        self.constants[id.index()] = Some(Lifted::Scalar(value));
                        Some(value)
                    }
                    _ => None,
                }
            }
            _ => None,
        }
    }

    fn constant(&mut self, id: ConstId) -> Outcome {
        let constant = &self.source[id];
        match &constant.kind {
            ConstKind::Int(bits) | ConstKind::Float(bits) => {
                self.number(constant.ty, *bits).map(Lifted::Scalar)
            }
            ConstKind::Undef | ConstKind::Null => {
                self.filled(constant.ty, |b, scalar| b.constant(scalar, 0))
            }
            ConstKind::Data(elements) => {
                let element = self.source[constant.ty].member(0).unwrap_or(constant.ty);
                self.charge(elements.len())?;
                let parts = elements.iter().map(|&bits| self.number(element, bits));
                parts.collect::<Outcome<_>>().map(Lifted::Parts)
            }
            ConstKind::Aggregate(members) => {
                let mut parts = Vec::with_capacity(self.leaf_count(constant.ty)? as usize);
                for &member in members {
                    parts.extend(self.lanes(member)?);
                }
                Ok(Lifted::Parts(parts.into()))
            }
            ConstKind::Expr(kind) => self.instruction(kind, constant.ty),
        }
    }

    fn number(&mut self, ty: TypeId, bits: u64) -> Outcome<Value> {
        let scalar = self.scalar(ty)?;
        let bits = match (&self.source[ty], scalar) {
            (Type::Half, Scalar::F32) => {
                half::f16::from_bits(bits as u16).to_f32().to_bits().into()
            }
            // Either extension is right, and `x - 1` reads better than `x + 65535`.
            (Type::Int(16), Scalar::U32) => Scalar::U16.sign_extend(bits) as u64,
            _ => bits,
        };
        Ok(self.b.constant(scalar, bits))
    }

    /// A value of type `ty` whose scalars come from `make`; a pointer or a handle is unknown.
    pub(super) fn filled(
        &mut self,
        ty: TypeId,
        mut make: impl FnMut(&mut ir::Builder<'_>, Scalar) -> Value,
    ) -> Outcome {
        Ok(match self.source[ty] {
            Type::Void => Lifted::Nothing,
            Type::Pointer { .. } => Lifted::Pointer(Target::Unknown, self.b.u32(0)),
            _ if self.is_handle(ty) => Lifted::Handle(Handle::Unknown, Value::ABSENT),
            _ if self.is_aggregate(ty) => {
                let leaves = self.leaves(ty)?;
                self.charge(leaves.len())?;
                Lifted::Parts(leaves.iter().map(|&scalar| make(&mut self.b, scalar)).collect())
            }
            _ => {
                let scalar = self.scalar(ty)?;
                Lifted::Scalar(make(&mut self.b, scalar))
            }
        })
    }

    /// What takes the place of a refused instruction's result.
    pub(super) fn stand_in(&mut self, ty: TypeId) -> Lifted {
        let made = self.filled(ty, |b, scalar| b.emit(Op::StandIn, ir::Type::Scalar(scalar), &[]));
        if !matches!(made, Ok(Lifted::Scalar(_) | Lifted::Parts(_))) {
            self.b.emit(Op::StandIn, ir::Type::Void, &[]);
        }
        made.unwrap_or(Lifted::Nothing)
    }

    /// The scalars of a number, a vector or an aggregate.
    pub(super) fn lanes(&mut self, operand: Operand) -> Outcome<Lanes> {
        match self.operand(operand)? {
            Lifted::Scalar(value) => Ok(Lanes::from_slice(&[value])),
            Lifted::Parts(parts) => self.charge(parts.len()).map(|()| Lanes::from_slice(&parts)),
            Lifted::Nothing => Err(Refusal::Inherited),
            Lifted::Pointer(..) | Lifted::Handle(..) => {
                Err(malformed("a pointer or a handle is used as a number"))
            }
        }
    }

    pub(super) fn extended_lanes(&mut self, operand: Operand, extend: Extend) -> Outcome<Lanes> {
        if let Some(value) = self.whole_scalar(operand) {
            return Ok(Lanes::from_slice(&[value]));
        }
        let mut lanes = self.lanes(operand)?;
        let bits = self.declared_bits(self.type_of(operand));
        lanes.iter_mut().for_each(|lane| *lane = self.extend(*lane, bits, extend));
        Ok(lanes)
    }

    pub(super) fn extend(&mut self, value: Value, bits: u32, extend: Extend) -> Value {
        let held = self.b.ty(value).scalar().filter(|scalar| scalar.is_integer());
        let spare = held.map_or(0, |held| held.bits().saturating_sub(bits)).into();
        match extend {
            _ if spare == 0 => value,
            Extend::No => value,
            Extend::Zero => self.b.math_with(Math::And, value, (1 << bits) - 1),
            Extend::Sign => {
                let raised = self.b.math_with(Math::Shl, value, spare);
                self.b.math_with(Math::AShr, raised, spare)
            }
        }
    }

    /// An operand that must be one scalar of the type `wanted`.
    pub(super) fn typed(&mut self, operand: Operand, wanted: Scalar) -> Outcome<Value> {
        if let Some(value) = self.whole_scalar(operand)
            && self.b.ty(value).matches(ir::Type::Scalar(wanted))
        {
            return Ok(value);
        }
        match self.extended_lanes(operand, Extend::Zero)?[..] {
            [value] if self.b.ty(value).matches(ir::Type::Scalar(wanted)) => Ok(value),
            _ => Err(malformed(format!("an operand of type {} is expected", wanted.name()))),
        }
    }

    /// Any integer as a 32-bit index.
    pub(super) fn index(&mut self, operand: Operand) -> Outcome<Value> {
        if let Some(value) = self.whole_scalar(operand)
            && self.b.ty(value).matches(ir::Type::U32)
        {
            return Ok(value);
        }
        match self.extended_lanes(operand, Extend::Sign)?[..] {
            [value] if self.b.ty(value).scalar() == Some(Scalar::U16) => {
                Ok(self.b.convert(Math::SResize, Scalar::U32, value))
            }
            [value] if !self.b.ty(value).is_float() => {
                Ok(self.b.convert(Math::UResize, Scalar::U32, value))
            }
            _ => Err(malformed("an index must be an integer")),
        }
    }

    /// An operand that DXIL requires to be an integer constant.
    pub(super) fn immediate(&self, operand: Operand) -> Outcome<u64> {
        self.source.const_int(operand).ok_or_else(|| malformed("an operand must be a constant"))
    }

    /// Scalars as a value of type `ty`, which they must fit.
    #[inline]
    pub(super) fn assemble(&mut self, ty: TypeId, scalars: &[Value]) -> Outcome {
        match (self.whole_type(ty), scalars) {
            (Some(scalar), &[value]) if self.b.ty(value).matches(ir::Type::Scalar(scalar)) => {
                Ok(Lifted::Scalar(value))
            }
            _ => self.assemble_any(ty, scalars),
        }
    }

    fn assemble_any(&mut self, ty: TypeId, scalars: &[Value]) -> Outcome {
        let fits =
            |this: &Self, value: Value, scalar| this.b.ty(value).matches(ir::Type::Scalar(scalar));
        if self.is_aggregate(ty) {
            let leaves = self.leaves(ty)?;
            if leaves.len() == scalars.len()
                && scalars.iter().zip(&*leaves).all(|(&v, &s)| fits(self, v, s))
            {
                return Ok(Lifted::Parts(scalars.into()));
            }
        } else if let [value] = *scalars
            && fits(self, value, self.scalar(ty)?)
        {
            return Ok(Lifted::Scalar(value));
        }
        Err(malformed("the result's type does not fit the operation"))
    }

    /// Applies `lift` to each lane of operands that all have one type.
    #[inline]
    pub(super) fn lane_wise(
        &mut self,
        ty: TypeId,
        operands: &[Operand],
        extend: Extend,
        mut lift: impl FnMut(&mut Self, &[Value]) -> Outcome<Value>,
    ) -> Outcome {
        let mut args = [Value::ABSENT; 4];
        let mut count = 0;
        for (arg, &operand) in args.iter_mut().zip(operands) {
            let Some(value) = self.whole_scalar(operand) else { break };
            *arg = value;
            count += usize::from(self.type_of(operand) == self.type_of(operands[0]));
        }
        if count == 0 || count < operands.len() {
            return self.each_lane(ty, operands, extend, &mut lift);
        }
        let result = lift(self, &args[..count])?;
        self.assemble(ty, &[result])
    }

    fn each_lane(
        &mut self,
        ty: TypeId,
        operands: &[Operand],
        extend: Extend,
        lift: &mut dyn FnMut(&mut Self, &[Value]) -> Outcome<Value>,
    ) -> Outcome {
        let mut columns = SmallVec::<[Lanes; 4]>::new();
        for &operand in operands {
            if self.type_of(operand) != self.type_of(operands[0]) {
                return Err(malformed("the operands differ in type"));
            }
            self.scalar(self.type_of(operand))?;
            columns.push(self.extended_lanes(operand, extend)?);
        }
        let mut results = Lanes::new();
        for lane in 0..columns.iter().map(|column| column.len()).min().unwrap_or(0) {
            let args: Lanes = columns.iter().map(|column| column[lane]).collect();
            results.push(lift(self, &args)?);
        }
        self.assemble(ty, &results)
    }
}
