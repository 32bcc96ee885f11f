//! `dx.op` calls. Those whose lowering depends on the stage or the target are carried as they are.

use smallvec::SmallVec;

use super::operands::{Extend, Lanes};
use super::{Lifted, Lifter, Outcome, Refusal, Target, malformed};
use crate::bitcode::{self, Operand, TypeId};
use crate::dxil::{ComponentType, DxOp, Family};
use crate::finding::Code;
use crate::ir::{Math, Op, Scalar, Type, Value, Variable, VariableId, VariableKind};

type Arguments = SmallVec<[Value; 16]>;

/// Components in each register of a DXBC shader.
const REGISTER_WIDTH: u64 = 4;

impl Lifter<'_> {
    pub(super) fn intrinsic(&mut self, op: DxOp, operands: &[Operand], ty: TypeId) -> Outcome {
        match (op, op.family()) {
            (_, Family::Arithmetic) => self.arithmetic(op, operands, ty),
            (_, Family::Handle) => self.handle_op(op, operands),
            (_, Family::Register) => self.register_op(op, operands, ty),
            // No debugger is attached to a translated shader.
            (DxOp::ExperimentalNop | DxOp::DebugBreak | DxOp::IsDebuggingEnabled, _) => {
                self.filled(ty, |b, scalar| b.constant(scalar, 0))
            }
            (_, Family::Preview) => Err(Refusal::New(
                Code::UnknownOp,
                format!("{op} belongs to the preview of Shader Model 6.10"),
            )),
            (DxOp::CheckAccessFullyMapped, _) => {
                let status = self.typed(operands[0], Scalar::U32)?;
                let is_mapped = self.b.math_with(Math::INe, status, 0);
                self.assemble(ty, &[is_mapped])
            }
            (DxOp::Discard, _) => {
                let condition = self.typed(operands[0], Scalar::Bool)?;
                match self.b.const_bits(condition) {
                    Some(0) => Value::ABSENT,
                    Some(_) => self.b.emit(Op::Discard, Type::Void, &[]),
                    None => self.b.emit(Op::Discard, Type::Void, &[condition]),
                };
                Ok(Lifted::Nothing)
            }
            (_, Family::Resource) => match self.buffer_op(op, operands, ty)? {
                Some(lifted) => Ok(lifted),
                None => self.carry(op, operands, ty),
            },
            (_, Family::Wave | Family::Quad | Family::Derivative)
                if operands
                    .first()
                    .is_some_and(|&first| self.is_aggregate(self.type_of(first))) =>
            {
                self.carry_each_lane(op, operands, ty)
            }
            _ => self.carry(op, operands, ty),
        }
    }

    fn carry(&mut self, op: DxOp, operands: &[Operand], ty: TypeId) -> Outcome {
        let mut args = self.arguments(op, operands)?;
        // The payload may be a part of its variable, so its size in words goes with it.
        if matches!(op, DxOp::DispatchMesh | DxOp::TraceRay | DxOp::CallShader | DxOp::ReportHit)
            && let Some(payload) =
                operands.last().and_then(|&it| self.source[self.type_of(it)].pointee())
        {
            let words = self.size(payload, 4)?;
            args.push(self.b.u32(words));
        }
        match self.source[ty] {
            bitcode::Type::Void => {
                self.b.emit(Op::Dx(op), Type::Void, &args);
                Ok(Lifted::Nothing)
            }
            bitcode::Type::Pointer { pointee, .. } => self.carry_pointer(op, &args, pointee),
            _ if self.is_handle(ty) => Err(malformed(format!("{op} gives no handle"))),
            _ => {
                let leaves = self.leaves(ty)?;
                let scalar = *leaves.first().ok_or_else(|| malformed("the result is empty"))?;
                let count = leaves.len().min(4);
                let result = self.b.emit(Op::Dx(op), Type::of(scalar, count), &args);
                let mut scalars: Lanes = (0..count).map(|lane| self.b.lane(result, lane)).collect();
                if leaves.len() > count {
                    scalars.push(self.mapped_status(result));
                }
                self.assemble(ty, &scalars)
            }
        }
    }

    /// A mesh shader's payload, or a work graph's record.
    fn carry_pointer(&mut self, op: DxOp, args: &[Value], pointee: TypeId) -> Outcome {
        let variable = match (op, self.mesh_payload) {
            (DxOp::GetMeshPayload, Some(known)) => known,
            (DxOp::GetMeshPayload, None) => {
                let variable = self.variable("payload", VariableKind::Argument(0), pointee)?;
                *self.mesh_payload.insert(variable)
            }
            _ => {
                let record = self.b.emit(Op::Dx(op), Type::U32, args);
                self.b.emit(Op::StandIn, Type::Void, &[record]);
                self.variable("record", VariableKind::Shared, pointee)?
            }
        };
        Ok(Lifted::Pointer(Target::Variable(variable), self.b.u32(0)))
    }

    fn carry_each_lane(&mut self, op: DxOp, operands: &[Operand], ty: TypeId) -> Outcome {
        let mut lanes = self.arguments(op, operands)?;
        let count = self.leaf_count(self.type_of(operands[0]))? as usize;
        if self.source.is_undef(operands[0]) {
            return self.filled(ty, |b, scalar| b.constant(scalar, 0));
        }
        let rest: Arguments = lanes.drain(count.min(lanes.len())..).collect();
        let result = if op == DxOp::WaveMatch {
            Type::of(Scalar::U32, 4)
        } else {
            Type::Scalar(self.scalar(ty)?)
        };
        let mut results = Lanes::new();
        for lane in lanes {
            let args: Arguments = std::iter::once(lane).chain(rest.iter().copied()).collect();
            results.push(self.b.emit(Op::Dx(op), result, &args));
        }
        if op == DxOp::WaveMatch {
            let all = results.into_iter().reduce(|a, b| self.b.math(Math::And, &[a, b]));
            results = all
                .into_iter()
                .flat_map(|all| [0, 1, 2, 3].map(|lane| self.b.lane(all, lane)))
                .collect();
        }
        self.assemble(ty, &results)
    }

    fn arguments(&mut self, op: DxOp, operands: &[Operand]) -> Outcome<Arguments> {
        let mut args = Arguments::new();
        for &operand in operands {
            if self.source.is_undef(operand) {
                args.push(Value::ABSENT);
                continue;
            } else if let Some(value) = self.whole_scalar(operand) {
                args.push(value);
                continue;
            }
            let ty = self.type_of(operand);
            if self.is_handle(ty) {
                args.push(self.handle(operand)?.1);
            } else if self.source[ty].pointee().is_some() {
                let (variable, cell) = self.cell_pointer(operand)?;
                args.push(self.b.emit(Op::VariableAddress(variable), Type::Handle, &[cell]));
            } else {
                let is_narrow = self.declared_bits(ty) == 16;
                let extend =
                    if is_narrow { self.extension_for(op, operands) } else { Extend::Zero };
                args.extend(self.extended_lanes(operand, extend)?);
            }
        }
        Ok(args)
    }

    /// How an op reads a minimum-precision integer, whose sign LLVM's type does not tell.
    fn extension_for(&mut self, op: DxOp, operands: &[Operand]) -> Extend {
        let signatures = &self.shader.entry.signatures;
        let first = operands.first().and_then(|&first| self.source.const_int(first));
        let component =
            |list: &[crate::dxil::SignatureElement]| Some(list.get(first? as usize)?.component);
        let is_signed = match op {
            DxOp::StoreOutput | DxOp::StoreVertexOutput => {
                component(&signatures.output) == Some(ComponentType::I16)
            }
            DxOp::StorePatchConstant | DxOp::StorePrimitiveOutput => {
                component(&signatures.patch_constant) == Some(ComponentType::I16)
            }
            DxOp::WaveActiveOp => self.source.const_int(operands[2]) == Some(0),
            DxOp::TextureStore | DxOp::TextureStoreSample | DxOp::BufferStore => {
                let element = self
                    .handle(operands[0])
                    .ok()
                    .and_then(|(id, _)| self.b.module[id].shape.element);
                element.is_some_and(|element| element.component.is_signed_integer())
            }
            _ => false,
        };
        if is_signed { Extend::Sign } else { Extend::Zero }
    }

    /// The registers of a shader that was converted from DXBC.
    fn register_op(&mut self, op: DxOp, operands: &[Operand], ty: TypeId) -> Outcome {
        let (variable, cell) = if matches!(op, DxOp::TempRegLoad | DxOp::TempRegStore) {
            (self.temporary_register(self.immediate(operands[0])?), self.b.u32(0))
        } else {
            let (variable, start) = self.cell_pointer(operands[0])?;
            let (register, component) = (self.index(operands[1])?, self.index(operands[2])?);
            let first = self.b.math_with(Math::IMul, register, REGISTER_WIDTH);
            let offset = self.add(first, component);
            (variable, self.add(start, offset))
        };
        if matches!(op, DxOp::TempRegLoad | DxOp::MinPrecXRegLoad) {
            let value = self.load_scalar(variable, cell, &mut 0, self.scalar(ty)?)?;
            return self.assemble(ty, &[value]);
        }
        let scalars = self.lanes(operands[operands.len() - 1])?;
        self.store_scalars(variable, cell, &scalars)
    }

    fn temporary_register(&mut self, index: u64) -> VariableId {
        *self.registers.entry(index).or_insert_with(|| {
            let component = ['x', 'y', 'z', 'w'][(index % REGISTER_WIDTH) as usize];
            self.b.module.add_variable(Variable {
                name: format!("r{}{component}", index / REGISTER_WIDTH),
                kind: VariableKind::Local,
                cell: Scalar::U32,
                cells: 1,
                initializer: None,
                origin: self.b.origin,
            })
        })
    }
}
