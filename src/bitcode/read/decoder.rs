//! Reads the pieces of an instruction's record: operands, types, blocks and memory orderings.

use smallvec::SmallVec;

use super::fault::{Read, bail, ensure, need};
use super::fields::{Fields, alignment};
use super::function::Draft;
use super::{Reader, Value};
use crate::bitcode::*;

pub struct Decoder<'a> {
    pub reader: &'a mut Reader,
    pub draft: &'a mut Draft,
    pub fields: Fields<'a>,
    pub bit: u64,
}

impl Decoder<'_> {
    pub fn access(&mut self, atomic: bool) -> Read<Access> {
        let (align, volatile) = (alignment(self.fields.next()?)?, self.fields.flag()?);
        if atomic {
            return self.atomic_access(align, volatile);
        }
        Ok(Access { align, volatile, ordering: Ordering::NotAtomic, single_thread: false })
    }

    pub fn atomic_access(&mut self, align: u32, volatile: bool) -> Read<Access> {
        Ok(Access {
            align,
            volatile,
            ordering: self.ordering()?,
            single_thread: !self.fields.flag()?,
        })
    }

    pub fn ordering(&mut self) -> Read<Ordering> {
        // As in DXC's reader, an unknown ordering is the strongest.
        Ok(Ordering::from_code(self.fields.next()?).unwrap_or(Ordering::SequentiallyConsistent))
    }

    #[inline(always)]
    pub fn literal_indices(&mut self) -> Read<SmallVec<[u32; 4]>> {
        let mut indices = SmallVec::new();
        while !self.fields.is_empty() {
            indices.push(self.fields.u32()?);
        }
        Ok(indices)
    }

    pub fn vector_shape(&self, ty: TypeId) -> Read<(TypeId, u32)> {
        match self.reader.module[ty] {
            Type::Vector { element, len } => Ok((element, len)),
            _ => bail!("an operand of a vector op is no vector"),
        }
    }

    pub fn pointee(&self, ty: TypeId) -> Read<TypeId> {
        Ok(need!(self.reader.module[ty].pointee(), "the address of a memory op is no pointer"))
    }

    #[inline]
    pub fn ty(&mut self) -> Read<TypeId> {
        self.reader.types.get(self.fields.next()?)
    }

    pub fn block(&mut self) -> Read<BlockId> {
        let id = self.fields.next()?;
        ensure!(id < self.draft.declared_blocks.into(), "block {id} does not exist");
        Ok(BlockId(id as u32))
    }

    #[inline]
    pub fn absolute(&self, field: u64) -> u32 {
        absolute(field, &self.reader.values, self.reader.relative_ids)
    }

    #[inline]
    pub fn value_id(&mut self) -> Read<u32> {
        self.fields.next().map(|field| self.absolute(field))
    }

    #[inline]
    pub fn operand(&mut self, id: u32) -> Read<Operand> {
        match self.reader.values.get(id as usize) {
            Some(value) => Ok(value.operand),
            None => self.draft.forward_operand(id),
        }
    }

    #[inline(always)]
    pub fn value_of(&mut self, ty: TypeId) -> Read<Operand> {
        let id = self.value_id()?;
        self.draft.operand_of(ty, id, &self.reader.values)
    }

    #[inline]
    pub fn value(&mut self) -> Read<Operand> {
        let id = self.value_id()?;
        self.operand(id)
    }

    /// A forward reference is followed by its type.
    #[inline(always)]
    pub fn typed_value(&mut self) -> Read<(Operand, TypeId)> {
        let id = self.value_id()?;
        match self.reader.values.get(id as usize) {
            Some(value) => Ok((value.operand, value.ty)),
            None => Ok((self.draft.forward_operand(id)?, self.ty()?)),
        }
    }
}

/// Relative ids wrap around at 32 bits.
#[inline]
pub fn absolute(field: u64, values: &[Value], is_relative: bool) -> u32 {
    if is_relative { (values.len() as u32).wrapping_sub(field as u32) } else { field as u32 }
}
