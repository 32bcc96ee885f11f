//! LLVM's types as scalars and sizes.
//!
//! An integer of a width that no target has (`i8`, or `i16` as a minimum-precision type) lives in
//! a wider one whose high bits mean nothing; whatever depends on them extends it first.

use std::rc::Rc;

use super::{Lifter, Outcome, Refusal, malformed};
use crate::bitcode::{Module, Type, TypeId};
use crate::finding::Code;
use crate::ir::Scalar;

const MAX_DEPTH: u32 = 64;
const MAX_REMEMBERED_LEAVES: usize = 16;
/// The most scalars in one value or variable.
pub const MAX_SCALARS: u32 = 1 << 20;

fn too_large() -> Refusal {
    let message = format!("a type has over {MAX_SCALARS} scalars or nests over {MAX_DEPTH} deep");
    Refusal::New(Code::TooLarge, message)
}

/// Indexed by type, for [`Lifter::whole_type`].
pub fn whole_types(module: &Module) -> Vec<Option<Scalar>> {
    let whole = |ty: &Type| match ty {
        Type::Int(1) => Some(Scalar::Bool),
        Type::Int(32) => Some(Scalar::U32),
        Type::Int(64) => Some(Scalar::U64),
        Type::Float => Some(Scalar::F32),
        Type::Double => Some(Scalar::F64),
        _ => None,
    };
    module.types.iter().map(whole).collect()
}

impl Lifter<'_> {
    /// The type of a scalar, or of a vector's lanes.
    #[inline]
    pub(super) fn scalar(&self, ty: TypeId) -> Outcome<Scalar> {
        self.whole_type(ty).map_or_else(|| self.any_scalar(ty), Ok)
    }

    /// The scalar for a type that is exactly one.
    #[inline]
    pub(super) fn whole_type(&self, ty: TypeId) -> Option<Scalar> {
        self.whole_types[ty.index()]
    }

    fn any_scalar(&self, ty: TypeId) -> Outcome<Scalar> {
        let is_native = self.shader.program.flags.native_low_precision();
        Ok(match *self.source.scalar_type(ty) {
            Type::Int(1) => Scalar::Bool,
            Type::Int(16) if is_native => Scalar::U16,
            Type::Int(..=32) => Scalar::U32,
            Type::Int(..=64) => Scalar::U64,
            Type::Int(_) => return Err(super::wide::too_wide()),
            Type::Half if is_native || self.shared.is_for_direct3d => Scalar::F16,
            Type::Half | Type::Float => Scalar::F32,
            Type::Double => Scalar::F64,
            _ => return Err(malformed("a number is expected here")),
        })
    }

    /// The width that the DXIL gives a scalar or a vector's lanes.
    pub(super) fn declared_bits(&self, ty: TypeId) -> u32 {
        self.source.scalar_type(ty).scalar_bits().unwrap_or(32)
    }

    pub(super) fn is_handle(&self, ty: TypeId) -> bool {
        matches!(&self.source[ty], Type::Struct { name: Some(name), .. } if name == "dx.types.Handle")
    }

    pub(super) fn is_aggregate(&self, ty: TypeId) -> bool {
        self.source[ty].member_count().is_some()
    }

    /// The scalars in a type, in order. The pointer inside an opaque object counts as a word.
    pub(super) fn leaves(&mut self, ty: TypeId) -> Outcome<Rc<[Scalar]>> {
        if let Some(known) = self.shared.leaves.get(&ty) {
            return Ok(known.clone());
        }
        let mut leaves = Vec::with_capacity(self.leaf_count(ty)? as usize);
        let mut pending = vec![ty];
        while let Some(ty) = pending.pop() {
            match &self.source[ty] {
                _ if self.leaf_count(ty)? == 0 => {}
                Type::Struct { fields, .. } => pending.extend(fields.iter().rev()),
                Type::Array { element, len } => pending.extend((0..*len).map(|_| *element)),
                Type::Vector { element, len } => pending.extend((0..*len).map(|_| *element)),
                _ => leaves.push(self.scalar(ty).unwrap_or(Scalar::U32)),
            }
        }
        let leaves: Rc<[Scalar]> = leaves.into();
        if leaves.len() <= MAX_REMEMBERED_LEAVES {
            self.shared.leaves.insert(ty, leaves.clone());
        }
        Ok(leaves)
    }

    pub(super) fn leaf_count(&mut self, ty: TypeId) -> Outcome<u32> {
        match self.source[ty] {
            Type::Int(_) | Type::Float => Ok(1),
            _ => self.size(ty, Scalar::U64.bytes()),
        }
    }

    /// How many units of `unit` bytes a type takes, where no scalar takes less than one.
    pub(super) fn size(&mut self, ty: TypeId, unit: u32) -> Outcome<u32> {
        if let Some(scalar) = self.whole_type(ty) {
            return Ok((scalar.bytes() / unit).max(1));
        }
        self.size_within(ty, unit, MAX_DEPTH).ok_or_else(too_large)
    }

    fn size_within(&mut self, ty: TypeId, unit: u32, depth: u32) -> Option<u32> {
        if let Some(&known) = self.shared.sizes.get(&(ty, unit)) {
            return Some(known);
        }
        let depth = depth.checked_sub(1)?;
        let size = match &self.source[ty] {
            Type::Struct { fields, .. } => fields.iter().try_fold(0u32, |sum, &field| {
                sum.checked_add(self.size_within(field, unit, depth)?)
            })?,
            Type::Array { element, len } => {
                self.size_within(*element, unit, depth)?.checked_mul(u32::try_from(*len).ok()?)?
            }
            Type::Vector { element, len } => {
                self.size_within(*element, unit, depth)?.checked_mul(*len)?
            }
            Type::Void => 0,
            Type::Int(8) => 1,
            _ => (self.scalar(ty).map_or(4, Scalar::bytes) / unit).max(1),
        };
        (size <= MAX_SCALARS).then(|| *self.shared.sizes.entry((ty, unit)).or_insert(size))
    }

    /// Where member `index` starts in its aggregate, and its type.
    pub(super) fn member_offset(
        &mut self,
        ty: TypeId,
        index: u64,
        unit: u32,
    ) -> Outcome<(u32, TypeId)> {
        let member = self.source[ty].member(index).ok_or_else(|| malformed("no such member"))?;
        let offset = match &self.source[ty] {
            Type::Struct { fields, .. } => {
                self.size(ty, unit)?;
                fields
                    .iter()
                    .take(index as usize)
                    .map(|&field| self.size(field, unit))
                    .sum::<Outcome<u32>>()?
            }
            _ => self.size(member, unit)?.wrapping_mul(index as u32),
        };
        Ok((offset, member))
    }
}
