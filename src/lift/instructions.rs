//! LLVM's instructions, other than arithmetic, memory and control flow.

use super::operands::Lanes;
use super::{Handle, Lifted, Lifter, Outcome, Refusal, malformed};
use crate::bitcode::{self, CastOp, FunctionId, InstKind, Operand, TypeId};
use crate::dxil::{DxCallError, dx_call};
use crate::finding::Code;
use crate::ir::{Math, Op, Scalar, Type, Value, Variable, VariableKind};

/// A longer vector goes through an array when its index is not constant.
const MAX_SELECTED_LANES: usize = 4;

impl Lifter<'_> {
    pub(super) fn instruction(&mut self, kind: &InstKind, ty: TypeId) -> Outcome {
        match *kind {
            _ if let Some(high_bits) = self.high_bits(ty) => self.wide(kind, high_bits),
            InstKind::Cast { op: CastOp::Trunc, value }
                if self.high_bits(self.type_of(value)).is_some() =>
            {
                self.truncate_wide(value, ty)
            }
            InstKind::Binary { op, lhs, rhs, .. } => self.binary(op, [lhs, rhs], ty),
            InstKind::Compare { predicate, lhs, rhs, .. } => {
                self.compare(predicate, [lhs, rhs], ty)
            }
            InstKind::Cast { op: CastOp::Bitcast | CastOp::AddrSpaceCast, value }
                if self.source[ty].pointee().is_some() =>
            {
                self.pointer(value).map(|(target, offset)| Lifted::Pointer(target, offset))
            }
            InstKind::Cast { op, value } => self.cast(op, value, ty),
            InstKind::Select { condition, if_true, if_false } => {
                self.select(condition, [if_true, if_false], ty)
            }
            InstKind::Call { callee, ref args, .. } => match dx_call(self.source, kind) {
                Some(Ok((op, operands))) => self.intrinsic(op, operands, ty),
                Some(Err(error @ DxCallError::UnknownOpcode(_))) => {
                    Err(Refusal::New(Code::UnknownOp, error.to_string()))
                }
                Some(Err(error)) => Err(malformed(error.to_string())),
                None => self.call(callee, args, ty),
            },
            InstKind::ExtractValue { aggregate, ref indices } => {
                if let Some(value) = self.member_of_flat_struct(aggregate, indices) {
                    return self.assemble(ty, &[value]);
                }
                let (start, count) = self.span_of(aggregate, indices)?;
                let Lifted::Parts(parts) = self.operand(aggregate)? else {
                    return Err(Refusal::Inherited);
                };
                self.assemble(
                    ty,
                    parts.get(start..start + count).ok_or_else(|| malformed("no such member"))?,
                )
            }
            InstKind::InsertValue { aggregate, value, ref indices } => {
                let (start, _) = self.span_of(aggregate, indices)?;
                let (mut parts, new) = (self.lanes(aggregate)?, self.lanes(value)?);
                parts.iter_mut().skip(start).zip(new).for_each(|(part, new)| *part = new);
                self.assemble(ty, &parts)
            }
            InstKind::ExtractElement { vector, index } => self.extract_element(vector, index, ty),
            InstKind::InsertElement { vector, value, index } => {
                let scalar = self.scalar(ty)?;
                let (mut lanes, value) = (self.lanes(vector)?, self.typed(value, scalar)?);
                let index = self.index(index)?;
                for (position, lane) in (0..).zip(&mut lanes) {
                    let is_chosen = self.b.math_with(Math::IEq, index, position);
                    *lane = self.b.select(is_chosen, value, *lane);
                }
                self.assemble(ty, &lanes)
            }
            InstKind::ShuffleVector { first, second, mask } => {
                let mut both = self.lanes(first)?;
                both.extend(self.lanes(second)?);
                let mask = self.lanes(mask)?;
                let picked =
                    mask.iter().map(|&lane| both.get(self.b.const_bits(lane)? as usize).copied());
                let picked: Option<Lanes> = picked.collect();
                self.assemble(ty, &picked.ok_or_else(|| malformed("the mask names no lane"))?)
            }
            InstKind::Alloca { allocated, count, .. } => self.alloca(allocated, count),
            InstKind::GetElementPtr { source, base, ref indices, .. } => {
                self.element_pointer(source, base, indices)
            }
            InstKind::Load { pointer, .. } => self.load(pointer, ty),
            InstKind::Store { pointer, value, .. } => self.store(pointer, value),
            InstKind::AtomicRmw { op, pointer, value, .. } => {
                self.read_modify_write(op, pointer, value, ty)
            }
            InstKind::CmpXchg { pointer, expected, replacement, .. } => {
                self.compare_exchange(pointer, expected, replacement, ty)
            }
            InstKind::Fence { .. } => Err(malformed("DXIL has no fence instruction")),
            // Phis get their values from the edges, so this one follows another kind of instruction.
            _ => Err(malformed("a phi must stand at the start of a block that a branch leads to")),
        }
    }

    fn call(&mut self, callee: FunctionId, args: &[Operand], ty: TypeId) -> Outcome {
        const WITHOUT_EFFECT: [&str; 4] =
            ["llvm.dbg.", "llvm.lifetime.", "llvm.donothing", "dx.noop"];
        match self.source[callee].name.as_str() {
            name if WITHOUT_EFFECT.iter().any(|prefix| name.starts_with(prefix)) => {
                Ok(Lifted::Nothing)
            }
            "dx.break" => {
                let keep = self.b.emit(Op::KeepInLoop, Type::BOOL, &[]);
                self.assemble(ty, &[keep])
            }
            name if name.starts_with("llvm.") => {
                Err(malformed(format!("DXIL has no intrinsic `{}`", name.escape_debug())))
            }
            _ => self.inline(callee, args, ty),
        }
    }

    /// The short way for the results of DXIL ops, whose members are all scalars.
    fn member_of_flat_struct(&self, aggregate: Operand, indices: &[u32]) -> Option<Value> {
        let (Operand::Inst(id), &[index]) = (aggregate, indices) else { return None };
        let bitcode::Type::Struct { fields, .. } = &self.source[self.type_of(aggregate)] else {
            return None;
        };
        let is_flat =
            fields.get(..=index as usize)?.iter().all(|&it| self.whole_type(it).is_some());
        let Lifted::Parts(parts) = self.frame.find(id).filter(|_| is_flat)? else { return None };
        parts.get(index as usize).copied()
    }

    /// The first scalar of a nested member, and how many it has.
    fn span_of(&mut self, aggregate: Operand, indices: &[u32]) -> Outcome<(usize, usize)> {
        let (mut start, mut ty) = (0, self.type_of(aggregate));
        for &index in indices {
            let (offset, member) = self.member_offset(ty, index.into(), Scalar::U64.bytes())?;
            (start, ty) = (start + offset as usize, member);
        }
        Ok((start, self.leaf_count(ty)? as usize))
    }

    fn select(&mut self, condition: Operand, choices: [Operand; 2], ty: TypeId) -> Outcome {
        if self.scalar(self.type_of(condition))? != Scalar::Bool
            || choices.iter().any(|&choice| self.type_of(choice) != ty)
        {
            return Err(malformed("a select needs a boolean and two values of its own type"));
        }
        let conditions = self.lanes(condition)?;
        match (&conditions[..], self.operand(choices[0])?, self.operand(choices[1])?) {
            (&[condition], Lifted::Pointer(first, a), Lifted::Pointer(second, b)) => Ok(
                Lifted::Pointer(self.common_target(first, second)?, self.b.select(condition, a, b)),
            ),
            (_, Lifted::Handle(Handle::Unknown, _), only)
            | (_, only, Lifted::Handle(Handle::Unknown, _)) => Ok(only),
            (&[condition], Lifted::Handle(first, a), Lifted::Handle(second, b)) => Ok(
                Lifted::Handle(self.common_handle(first, second)?, self.b.select(condition, a, b)),
            ),
            _ => {
                let pairs = self.lanes(choices[0])?.into_iter().zip(self.lanes(choices[1])?);
                let lanes =
                    pairs.zip(conditions.iter().cycle()).map(|((a, b), &c)| self.b.select(c, a, b));
                let lanes: Lanes = lanes.collect();
                self.assemble(ty, &lanes)
            }
        }
    }

    fn extract_element(&mut self, vector: Operand, index: Operand, ty: TypeId) -> Outcome {
        let (cell, index) = (self.scalar(self.type_of(vector))?, self.index(index)?);
        let Lifted::Parts(lanes) = self.operand(vector)? else { return Err(Refusal::Inherited) };
        let mut chosen = self.b.constant(cell, 0);
        if let Some(position) = self.b.const_bits(index) {
            chosen = lanes.get(position as usize).copied().unwrap_or(chosen);
        } else if lanes.len() <= MAX_SELECTED_LANES {
            for (position, &lane) in (0..).zip(lanes.iter()) {
                let is_chosen = self.b.math_with(Math::IEq, index, position);
                chosen = if position == 0 { lane } else { self.b.select(is_chosen, lane, chosen) };
            }
        } else {
            chosen = self.index_through_array(cell, &lanes, index)?;
        }
        self.assemble(ty, &[chosen])
    }

    fn index_through_array(
        &mut self,
        cell: Scalar,
        lanes: &[Value],
        index: Value,
    ) -> Outcome<Value> {
        self.charge(lanes.len())?;
        let array = self.b.module.add_variable(Variable {
            name: "lanes".to_owned(),
            kind: VariableKind::Local,
            cell,
            cells: lanes.len() as u32,
            initializer: None,
            origin: self.b.origin,
        });
        for (position, &lane) in (0..).zip(lanes) {
            let position = self.b.u32(position);
            self.b.emit(Op::VariableStore(array), Type::Void, &[position, lane]);
        }
        Ok(self.b.emit(Op::VariableLoad(array), Type::Scalar(cell), &[index]))
    }
}
