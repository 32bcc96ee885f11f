//! LLVM's types as rows of scalars.

use std::rc::Rc;

use super::{Decoder, too_large};
use crate::bitcode::{Type, TypeId};
use crate::interp::Kind;
use crate::interp::report::{Fault, Outcome};

const MAX_DEPTH: u32 = 64;
const MAX_BYTES: u64 = 16 << 20;

/// The measures of a type. Members have their natural alignment.
#[derive(Default)]
pub struct Shape {
    pub scalars: usize,
    pub bytes: u32,
    align: u32,
    /// Of a struct: where each field starts, in scalars and in bytes.
    fields: Vec<(usize, u32)>,
}

/// Where a member starts within its aggregate.
pub struct Member {
    pub ty: TypeId,
    pub scalar: usize,
    pub byte: u32,
}

impl Decoder<'_> {
    /// `None` for an aggregate, and for a type without values.
    pub(super) fn scalar_kind(&self, ty: TypeId) -> Option<Kind> {
        let shader = self.code.shader;
        Some(match &shader.module[ty] {
            Type::Int(1) => Kind::Bool,
            Type::Int(bits @ ..=64) => Kind::Int(*bits),
            Type::Half if shader.program.flags.native_low_precision() => Kind::Half,
            Type::Half | Type::Float => Kind::Float,
            Type::Double => Kind::Double,
            Type::Pointer { .. } => Kind::Pointer,
            other if other.struct_name() == Some("dx.types.Handle") => Kind::Handle,
            _ => return None,
        })
    }

    pub(super) fn shape(&mut self, ty: TypeId) -> Outcome<Rc<Shape>> {
        self.nested_shape(ty, 0)
    }

    fn nested_shape(&mut self, ty: TypeId, depth: u32) -> Outcome<Rc<Shape>> {
        if let Some(shape) = self.shapes.get(&ty) {
            return Ok(shape.clone());
        }
        if depth > MAX_DEPTH {
            return Err(too_large("a type"));
        }
        let checked = |bytes: u64| (bytes <= MAX_BYTES).then_some(bytes as u32);
        let mut shape = Shape { align: 1, ..Shape::default() };
        match (self.scalar_kind(ty), &self.code.shader.module[ty]) {
            (Some(kind), _) => {
                (shape.scalars, shape.bytes, shape.align) = (1, kind.bytes(), kind.bytes());
            }
            // Wider than a register: a low and a high half.
            (_, Type::Int(_)) => (shape.scalars, shape.bytes, shape.align) = (2, 16, 8),
            (_, whole @ (Type::Array { element, .. } | Type::Vector { element, .. })) => {
                let (element, count) =
                    (self.nested_shape(*element, depth + 1)?, whole.member_count().unwrap_or(0));
                shape.bytes = checked(count.saturating_mul(element.bytes.into()))
                    .ok_or_else(|| too_large("an array"))?;
                (shape.scalars, shape.align) = (element.scalars * count as usize, element.align);
            }
            (_, Type::Struct { fields, .. }) => {
                for &field in fields {
                    let field = self.nested_shape(field, depth + 1)?;
                    let start = shape.bytes.next_multiple_of(field.align);
                    shape.fields.push((shape.scalars, start));
                    shape.bytes = checked(u64::from(start) + u64::from(field.bytes))
                        .ok_or_else(|| too_large("a struct"))?;
                    shape.scalars += field.scalars;
                    shape.align = shape.align.max(field.align);
                }
                shape.bytes = shape.bytes.next_multiple_of(shape.align);
            }
            _ => {}
        }
        Ok(self.shapes.entry(ty).or_insert(Rc::new(shape)).clone())
    }

    pub(super) fn member(&mut self, ty: TypeId, index: u64) -> Outcome<Member> {
        let whole = &self.code.shader.module[ty];
        let member = whole.member(index).filter(|_| Some(index) < whole.member_count());
        let member = member.ok_or_else(|| Fault::malformed("the type has no such member"))?;
        let (outer, inner) = (self.shape(ty)?, self.shape(member)?);
        let (scalar, byte) = match outer.fields.get(index as usize) {
            Some(&start) => start,
            None => (inner.scalars * index as usize, inner.bytes * index as u32),
        };
        Ok(Member { ty: member, scalar, byte })
    }

    /// The kind and the byte offset of each scalar.
    pub(super) fn leaves(&mut self, ty: TypeId) -> Outcome<Vec<(Kind, u32)>> {
        let (mut leaves, mut pending) = (Vec::new(), vec![(ty, 0)]);
        while let Some((ty, start)) = pending.pop() {
            if let Some(kind) = self.scalar_kind(ty) {
                leaves.push((kind, start));
            } else if matches!(self.code.shader.module[ty], Type::Int(_)) {
                leaves.extend([(Kind::Int(64), start), (Kind::Int(64), start + 8)]);
            } else if self.shape(ty)?.scalars > 0 {
                for index in (0..self.code.shader.module[ty].member_count().unwrap_or(0)).rev() {
                    let member = self.member(ty, index)?;
                    pending.push((member.ty, start + member.byte));
                }
            }
        }
        Ok(leaves)
    }

    /// The leaves and the size of what an array of any rank holds.
    pub(super) fn element(&mut self, mut ty: TypeId) -> Outcome<(Vec<(Kind, u32)>, u32)> {
        while let Type::Array { element, len: 1.. } = self.code.shader.module[ty] {
            ty = element;
        }
        Ok((self.leaves(ty)?, self.shape(ty)?.bytes))
    }

    /// How many resources an array of them, of any rank, holds.
    pub(super) fn resource_count(&self, mut ty: TypeId) -> i64 {
        let mut count = 1i64;
        while let Type::Array { element, len } = self.code.shader.module[ty] {
            (count, ty) = (count.saturating_mul(len.cast_signed()), element);
        }
        count
    }
}
