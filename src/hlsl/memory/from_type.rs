//! A layout from an LLVM type alone. Stripping takes the names and offsets, but leaves the types.

use super::{Packing, alignment};
use crate::bitcode::{Module, Type, TypeId};
use crate::dxil::{self, ComponentType, Layout, Member, Reflection, source_name};

/// Types are shared and trees are not, so a small module can describe a vast tree.
const MAX_MEMBERS: u32 = 1 << 16;

pub struct TypeReader<'a> {
    module: &'a Module,
    reflection: &'a Reflection,
    packing: Packing,
    /// The fewest bytes that a float and an integer take.
    least: [u32; 2],
    members: u32,
}

impl<'a> TypeReader<'a> {
    pub fn new(
        module: &'a Module,
        reflection: &'a Reflection,
        packing: Packing,
        least: [u32; 2],
    ) -> Self {
        Self { module, reflection, packing, least, members: 0 }
    }

    /// A member whose name is lost has an empty one.
    pub fn read(&mut self, ty: TypeId) -> Option<Layout> {
        self.layout(ty, false, 0)
    }

    fn scalar(&self, ty: TypeId, is_signed: bool) -> Option<dxil::Scalar> {
        use ComponentType::*;
        let component = match self.module[ty] {
            Type::Int(1) => Bool,
            Type::Int(16) => [U16, I16][usize::from(is_signed)],
            Type::Int(32) => [U32, I32][usize::from(is_signed)],
            Type::Int(64) => [U64, I64][usize::from(is_signed)],
            Type::Half => F16,
            Type::Float => F32,
            Type::Double => F64,
            _ => return None,
        };
        let size = (component.bits() / 8).max(self.least[usize::from(!component.is_float())]);
        Some(dxil::Scalar { component, size })
    }

    /// From `[n x <m x T>]`. Outside a variable, those are columns unless the source said otherwise.
    fn matrix(&self, ty: TypeId, is_signed: bool) -> Option<Layout> {
        let Type::Array { element, len: count @ 1..=4 } = self.module[ty] else { return None };
        let Type::Vector { element, len: length @ 1..=4 } = self.module[element] else {
            return None;
        };
        let (scalar, row_major) =
            (self.scalar(element, is_signed)?, self.packing == Packing::Cells);
        let (rows, columns) =
            if row_major { (count as u32, length) } else { (length, count as u32) };
        let stride = self.packing.stride(scalar.size * length);
        Some(Layout::Matrix { scalar, rows, columns, row_major, stride })
    }

    fn layout(&mut self, ty: TypeId, is_signed: bool, depth: u32) -> Option<Layout> {
        self.members += 1;
        if depth > Layout::MAX_DEPTH || self.members > MAX_MEMBERS {
            return None;
        }
        let module = self.module;
        Some(match &module[ty] {
            &Type::Vector { element, len } => Layout::Vector(self.scalar(element, is_signed)?, len),
            Type::Array { len: 2.., .. }
                if self.packing != Packing::Cells
                    && let Some(matrix @ Layout::Matrix { rows: 3.., columns: 3.., .. }) =
                        self.matrix(ty, is_signed)
                    && super::first_scalar(&matrix)?.component.is_float() =>
            {
                matrix
            }
            &Type::Array { element, len } => {
                let element = self.layout(element, is_signed, depth + 1)?;
                let (count, stride) =
                    (u32::try_from(len).ok()?, self.packing.stride(element.size()));
                stride.checked_mul(count)?;
                Layout::Array { element: element.into(), count, stride }
            }
            Type::Struct { name: Some(name), fields, .. } if name.starts_with("class.matrix.") => {
                self.matrix(*fields.first()?, is_signed)?
            }
            Type::Struct { name, fields, .. } => {
                let name = name.as_deref().unwrap_or("Data");
                let (known, mut members) = (self.reflection.members_of(name), Vec::new());
                for (position, &field) in fields.iter().enumerate() {
                    let known = known.get(position);
                    let layout =
                        self.layout(field, known.is_some_and(|it| it.is_signed), depth + 1)?;
                    if layout.size() > 0 {
                        let offset = self.packing.place(members.last(), &layout);
                        let name = known.map(|it| it.name.clone()).unwrap_or_default();
                        members.push(Member { name, offset, layout });
                    }
                }
                let unit = members.iter().map(|it| alignment(&it.layout)).max();
                let unit = unit.filter(|_| self.packing == Packing::Natural).unwrap_or(1);
                let size = self.packing.end_of(&members).checked_next_multiple_of(unit)?;
                Layout::Struct { name: source_name(name).to_owned(), members, size }
            }
            _ => Layout::Scalar(self.scalar(ty, is_signed)?),
        })
    }
}
