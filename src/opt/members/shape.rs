//! The type of a buffer's contents, with the place of each part.

use crate::dxil::{self, Layout};
use crate::ir::{Member, Module, Names, Scalar, Type, TypeDecl};

/// A type that is not declared yet. All distances are in bytes.
#[derive(Clone, Debug)]
pub enum Shape {
    /// A scalar or a vector.
    Number(Scalar, u32),
    /// Of `f32`. Its columns are the vectors that lie whole in memory, `stride` apart.
    Matrix {
        columns: u32,
        rows: u32,
        stride: u32,
    },
    Array {
        element: Box<Shape>,
        count: u32,
        stride: u32,
    },
    /// Its fields are sorted by offset.
    Struct {
        name: String,
        fields: Vec<Field>,
        size: u32,
    },
}

#[derive(Clone, Debug)]
pub struct Field {
    pub name: String,
    pub offset: u32,
    pub shape: Shape,
}

/// The type that holds a reflected scalar.
pub fn held_scalar(scalar: dxil::Scalar) -> Option<Scalar> {
    let held = match (scalar.size, scalar.component.is_float()) {
        (2, true) => Scalar::F16,
        (2, false) => Scalar::U16,
        (4, true) => Scalar::F32,
        (4, false) => Scalar::U32,
        (8, true) => Scalar::F64,
        (8, false) => Scalar::U64,
        _ => return None,
    };
    Some(held.with_sign(scalar.component.is_signed_integer()))
}

impl Shape {
    /// The layout just as Direct3D has it, whatever a target can declare.
    pub fn of(layout: &Layout, names: &Names) -> Option<Self> {
        let array =
            |element, count, stride| Self::Array { element: Box::new(element), count, stride };
        Some(match *layout {
            Layout::Scalar(scalar) => Self::Number(held_scalar(scalar)?, 1),
            Layout::Vector(scalar, lanes @ 1..=4) => Self::Number(held_scalar(scalar)?, lanes),
            Layout::Vector(scalar, count) => {
                array(Self::Number(held_scalar(scalar)?, 1), count, scalar.size)
            }
            Layout::Matrix { scalar, rows, columns, row_major, stride } => {
                let (count, length) = if row_major { (rows, columns) } else { (columns, rows) };
                match (held_scalar(scalar)?, count, length) {
                    (Scalar::F32, 2..=4, 2..=4) => {
                        Self::Matrix { columns: count, rows: length, stride }
                    }
                    (held, _, 1..=4) => array(Self::Number(held, length), count, stride),
                    _ => return None,
                }
            }
            Layout::Array { ref element, count, stride } => {
                array(Self::of(element, names)?, count, stride)
            }
            Layout::Struct { ref name, ref members, size } => {
                let mut scope = names.for_struct();
                let field = |member: &dxil::Member| {
                    let shape = Self::of(&member.layout, names)?;
                    Some(Field { name: scope.claim(&member.name), offset: member.offset, shape })
                };
                let mut fields: Vec<_> = members.iter().map(field).collect::<Option<_>>()?;
                fields.sort_by_key(|field| field.offset);
                Self::Struct { name: name.clone(), fields, size }
            }
        })
    }

    /// A type with the same parts, which says nothing of where they lie.
    pub fn declare_parts(&self, module: &mut Module) -> Type {
        match self {
            Self::Number(scalar, lanes) => Type::of(*scalar, *lanes as usize),
            Self::Matrix { columns, rows, .. } => {
                Type::Matrix { columns: *columns as u8, rows: *rows as u8 }
            }
            Self::Array { element, count, .. } => {
                let element = element.declare_parts(module);
                module.declare(TypeDecl::Array { element, count: Some(*count) })
            }
            Self::Struct { name, fields, .. } => {
                let member =
                    |field: &Field| Member::new(&field.name, field.shape.declare_parts(module));
                let members = fields.iter().map(member).collect();
                module.declare_struct(name, members)
            }
        }
    }
}
