//! Constant, raw and structured buffers, as accesses to single scalars.

use smallvec::SmallVec;

use super::handles::ROW_BYTES;
use super::operands::{Extend, Lanes};
use super::{Lifted, Lifter, Outcome, malformed};
use crate::bitcode::{self, Operand, TypeId};
use crate::dxil::{DxOp, ResourceClass, ResourceKind};
use crate::ir::{Atomic, Math, Op, Scalar, Type, Value};

impl Lifter<'_> {
    /// `None` for an op on a texture or a typed buffer.
    pub(super) fn buffer_op(
        &mut self,
        op: DxOp,
        operands: &[Operand],
        ty: TypeId,
    ) -> Outcome<Option<Lifted>> {
        use {DxOp as D, ResourceKind as K};
        let (resource, handle) = self.handle(operands[0])?;
        let (class, kind) = (self.b.module[resource].class, self.b.module[resource].shape.kind);
        let misfit = || malformed(format!("{op} cannot be applied to this {kind}"));
        let lifted = match (op, kind) {
            (D::CBufferLoadLegacy, K::CBuffer) => self.load_row(handle, operands[1], ty)?,
            (D::CBufferLoad, K::CBuffer) => {
                let (address, scalar) = (self.index(operands[1])?, self.number_type(ty)?);
                let row = self.b.math_with(Math::LShr, address, ROW_BYTES.ilog2().into());
                let byte = self.b.math_with(Math::And, address, (ROW_BYTES - 1).into());
                let stored = Type::Scalar(self.as_stored(scalar));
                let value = self.b.emit(Op::ConstantLoad, stored, &[handle, row, byte]);
                let value = self.resized(value, scalar);
                self.assemble(ty, &[value])?
            }
            (D::CBufferLoadLegacy | D::CBufferLoad, _) | (_, K::CBuffer | K::Sampler) => {
                return Err(misfit());
            }
            (D::BufferUpdateCounter, _) if class == ResourceClass::Uav => return Ok(None),
            (_, K::RawBuffer | K::StructuredBuffer | K::TBuffer) => match op {
                D::GetDimensions => {
                    let (size, zero) =
                        (self.b.emit(Op::BufferSize, Type::U32, &[handle]), self.b.u32(0));
                    self.assemble(ty, &[size, zero, zero, zero])?
                }
                D::BufferLoad | D::RawBufferLoad | D::RawBufferVectorLoad => {
                    let address = self.address(handle, kind, &operands[1..])?;
                    self.load_buffer(address, ty)?
                }
                _ if class != ResourceClass::Uav => return Err(misfit()),
                D::BufferStore | D::RawBufferStore | D::RawBufferVectorStore => {
                    let address = self.address(handle, kind, &operands[1..])?;
                    self.store_buffer(address, &operands[3..], op == D::RawBufferVectorStore)?
                }
                D::AtomicBinOp => {
                    let atomic = Atomic::from_code(self.immediate(operands[1])?);
                    let address = self.address(handle, kind, &operands[2..])?;
                    self.buffer_atomic(
                        atomic.ok_or_else(|| malformed("no such atomic"))?,
                        address,
                        &[operands[5]],
                        ty,
                    )?
                }
                D::AtomicCompareExchange => {
                    let address = self.address(handle, kind, &operands[1..])?;
                    self.buffer_atomic(
                        Atomic::CompareExchange,
                        address,
                        &[operands[5], operands[4]],
                        ty,
                    )?
                }
                _ => return Err(misfit()),
            },
            (
                D::RawBufferLoad
                | D::RawBufferStore
                | D::RawBufferVectorLoad
                | D::RawBufferVectorStore,
                _,
            ) => {
                return Err(misfit());
            }
            _ => return Ok(None),
        };
        Ok(Some(lifted))
    }

    fn number_type(&self, ty: TypeId) -> Outcome<Scalar> {
        match self.scalar(ty)? {
            Scalar::Bool => Err(malformed("a buffer holds no one-bit values")),
            scalar => Ok(scalar),
        }
    }

    /// The type of the first member of a result struct.
    fn value_type(&self, ty: TypeId) -> Outcome<Scalar> {
        self.number_type(
            self.source[ty].member(0).ok_or_else(|| malformed("the result must be a struct"))?,
        )
    }

    fn load_row(&mut self, handle: Value, row: Operand, ty: TypeId) -> Outcome {
        let (row, scalar) = (self.index(row)?, self.value_type(ty)?);
        let stored = self.as_stored(scalar);
        let scalars = (0..ROW_BYTES).step_by(stored.bytes() as usize).map(|byte| {
            let byte = self.b.u32(byte);
            let value = self.b.emit(Op::ConstantLoad, Type::Scalar(stored), &[handle, row, byte]);
            self.resized(value, scalar)
        });
        let scalars: Lanes = scalars.collect();
        self.assemble(ty, &scalars)
    }

    /// The handle, the element and the byte offset.
    fn address(
        &mut self,
        handle: Value,
        kind: ResourceKind,
        coordinates: &[Operand],
    ) -> Outcome<[Value; 3]> {
        let offset = if kind == ResourceKind::StructuredBuffer {
            self.index(coordinates[1])?
        } else {
            self.b.u32(0)
        };
        Ok([handle, self.index(coordinates[0])?, offset])
    }

    fn load_buffer(&mut self, [handle, element, offset]: [Value; 3], ty: TypeId) -> Outcome {
        let scalar = self.value_type(ty)?;
        let count = self.leaf_count(ty)?.saturating_sub(1);
        self.charge(count as usize)?;
        let (mut scalars, stored) = (Lanes::new(), self.as_stored(scalar));
        for position in 0..count {
            let step = self.b.u32(position * stored.bytes());
            let offset = self.add(offset, step);
            let value =
                self.b.emit(Op::BufferLoad, Type::Scalar(stored), &[handle, element, offset]);
            scalars.push(self.resized(value, scalar));
        }
        scalars.push(self.mapped_status(scalars.at(0)));
        self.assemble(ty, &scalars)
    }

    /// `values` are four scalars and a mask, or one vector.
    fn store_buffer(
        &mut self,
        [handle, element, offset]: [Value; 3],
        values: &[Operand],
        is_vector: bool,
    ) -> Outcome {
        let scalar = self.number_type(self.type_of(values[0]))?;
        let mut scalars = SmallVec::<[Option<Value>; 4]>::new();
        if is_vector {
            scalars.extend(self.lanes(values[0])?.into_iter().map(Some));
        } else {
            let mask = self.immediate(values[4])?;
            // Only the DXBC converter stores a minimum-precision integer as it is.
            let extend = if self.source[self.type_of(values[0])] == bitcode::Type::Int(16) {
                Extend::Sign
            } else {
                Extend::No
            };
            for (position, &value) in values[..4].iter().enumerate() {
                let is_written = mask >> position & 1 == 1 && !self.source.is_undef(value);
                let value = is_written.then(|| self.typed(value, scalar)).transpose()?;
                scalars.push(value.map(|value| self.extend(value, 16, extend)));
            }
        }
        let scalar = self.as_stored(scalar);
        scalars.iter_mut().flatten().for_each(|value| *value = self.resized(*value, scalar));
        let mut position = 0;
        for run in scalars.split(Option::is_none) {
            if !run.is_empty() {
                let step = self.b.u32(position * scalar.bytes());
                let mut args = Lanes::from_slice(&[handle, element, self.add(offset, step)]);
                args.extend(run.iter().flatten().copied());
                self.b.emit(Op::BufferStore, Type::Void, &args);
            }
            position += run.len() as u32 + 1;
        }
        Ok(Lifted::Nothing)
    }

    fn buffer_atomic(
        &mut self,
        atomic: Atomic,
        address: [Value; 3],
        values: &[Operand],
        ty: TypeId,
    ) -> Outcome {
        let scalar = self.scalar(ty)?;
        if !matches!(scalar, Scalar::U32 | Scalar::U64) {
            return Err(malformed("an atomic needs a 32- or 64-bit integer"));
        }
        let mut args = Lanes::from_slice(&address);
        for &value in values {
            args.push(self.typed(value, scalar)?);
        }
        let old = self.b.emit(Op::BufferAtomic(atomic), Type::Scalar(scalar), &args);
        self.assemble(ty, &[old])
    }
}
