//! A reflected layout as WGSL types with the very same offsets.
//!
//! A member that WGSL cannot place is left out; a buffer whose code reads one is declared as plain
//! words instead.

use crate::dxil::{self, Layout};
use crate::ir::*;
use crate::opt::members::{Field, Shape, held_scalar};
use crate::profile::Dialect;
use crate::wgsl::Context;
use crate::wgsl::checks::limits::MAX_STRUCT_MEMBERS;

/// Uniform buffers align arrays and structs to this.
const ROW_BYTES: u32 = 16;

/// Sizes and alignments by WGSL's rules.
impl Shape {
    pub fn size(&self) -> u32 {
        match self {
            Self::Number(scalar, lanes) => scalar.bytes() * lanes,
            Self::Matrix { columns, rows, .. } => {
                Self::Number(Scalar::F32, *rows).stride() * columns
            }
            Self::Array { element, count, .. } => element.stride().saturating_mul(*count),
            Self::Struct { size, .. } => *size,
        }
    }

    pub fn align(&self) -> u32 {
        match self {
            Self::Number(scalar, lanes) => scalar.bytes() * lanes.next_power_of_two(),
            Self::Matrix { rows, .. } => Self::Number(Scalar::F32, *rows).align(),
            Self::Array { element, .. } => element.align(),
            Self::Struct { fields, .. } => {
                fields.iter().map(|field| field.shape.align()).max().unwrap_or(1)
            }
        }
    }

    /// The distance between two of them in an array.
    pub fn stride(&self) -> u32 {
        self.size().checked_next_multiple_of(self.align()).unwrap_or(u32::MAX)
    }

    /// An array's element or a matrix's column, and how many there are.
    pub fn elements(&self) -> Option<(&Self, u32)> {
        static COLUMNS: [Shape; 3] = [
            Shape::Number(Scalar::F32, 2),
            Shape::Number(Scalar::F32, 3),
            Shape::Number(Scalar::F32, 4),
        ];
        match *self {
            Self::Array { ref element, count, .. } => Some((element, count)),
            Self::Matrix { columns, rows, .. } => {
                Some((COLUMNS.get(rows.checked_sub(2)? as usize)?, columns))
            }
            _ => None,
        }
    }

    /// How many scalars and vectors it is made of.
    pub fn numbers(&self) -> usize {
        match self {
            Self::Number(..) => 1,
            Self::Matrix { columns, .. } => *columns as usize,
            Self::Array { element, count, .. } => element.numbers().saturating_mul(*count as usize),
            Self::Struct { fields, .. } => {
                fields.iter().map(|field| field.shape.numbers()).fold(0, usize::saturating_add)
            }
        }
    }

    /// The vector with the lanes of a short array of scalars.
    pub fn as_vector(&self) -> Option<Type> {
        let Self::Array { element, count: count @ 2..=4, .. } = self else { return None };
        let Self::Number(scalar, 1) = **element else { return None };
        Some(Type::of(scalar, *count as usize))
    }

    /// A value of this type, from its scalars and vectors in order.
    pub fn compose(&self, b: &mut Builder<'_>, numbers: &mut dyn Iterator<Item = Value>) -> Value {
        let parts: Vec<Value> = match self {
            Self::Number(..) => return numbers.next().unwrap_or(Value::ABSENT),
            Self::Matrix { columns, .. } => numbers.take(*columns as usize).collect(),
            Self::Array { element, count, .. } => {
                (0..*count).map(|_| element.compose(b, numbers)).collect()
            }
            Self::Struct { fields, .. } => {
                fields.iter().map(|field| field.shape.compose(b, numbers)).collect()
            }
        };
        let ty = self.declare(b.module);
        b.emit(Op::Compose, ty, &parts)
    }

    pub fn declare(&self, module: &mut Module) -> Type {
        match self {
            Self::Number(scalar, lanes) => Type::of(*scalar, *lanes as usize),
            Self::Matrix { columns, rows, .. } => {
                Type::Matrix { columns: *columns as u8, rows: *rows as u8 }
            }
            Self::Array { element, count, .. } => {
                let element = element.declare(module);
                module.declare(TypeDecl::Array { element, count: Some(*count) })
            }
            Self::Struct { name, fields, size } => {
                let mut members = Vec::with_capacity(fields.len());
                for (position, field) in fields.iter().enumerate() {
                    let next = fields.get(position + 1);
                    let (end, align) = match next {
                        Some(next) => (next.offset, next.shape.align()),
                        None => (*size, self.align()),
                    };
                    let is_padded =
                        (field.offset + field.shape.size()).next_multiple_of(align) != end;
                    let member = Member::new(&field.name, field.shape.declare(module));
                    members.push(Member { size: is_padded.then(|| end - field.offset), ..member });
                }
                module.declare_struct(name, members)
            }
        }
    }
}

/// Records the wide and narrow types in use, so that an unread member demands no feature.
pub fn find_scalars_in_use(module: &Module, cx: &mut Context<'_>) {
    if !module.may_hold(Kind::UnusualWidth) {
        return;
    }
    for (function, inst) in module.insts() {
        let stored =
            inst.args.iter().filter(|_| inst.op == Op::BufferStore).map(|&arg| function[arg].ty);
        for scalar in stored.chain([inst.ty]).filter_map(|ty| ty.with_sign(false).scalar()) {
            if matches!(scalar.bits(), 16 | 64) && !cx.scalars_in_use.contains(&scalar) {
                cx.scalars_in_use.push(scalar);
            }
        }
    }
}

/// Converts layouts for one address space.
#[derive(Clone, Copy)]
pub struct Converter<'a, 'b> {
    pub cx: &'a Context<'b>,
    pub is_uniform: bool,
}

impl Converter<'_, '_> {
    /// The type of an array's element, which takes exactly `stride` bytes.
    ///
    /// `align` is the most that the array's own position allows.
    pub fn element(self, layout: &Layout, stride: u32, align: u32) -> Option<Shape> {
        let align = align.min(largest_alignment(stride));
        let shape = match self.shape(layout, stride, align)? {
            Shape::Struct { name, fields, .. } => Shape::Struct { name, fields, size: stride },
            shape if shape.stride() == stride => shape,
            // In a constant buffer each element has a row of its own.
            Shape::Number(scalar, _) if self.is_uniform && scalar.bytes() * 4 >= stride => {
                Shape::Number(scalar, stride / scalar.bytes())
            }
            shape => shape,
        };
        let is_row_aligned = !self.is_uniform || stride.is_multiple_of(ROW_BYTES);
        (shape.stride() == stride && shape.align() <= align && is_row_aligned).then_some(shape)
    }

    /// A type that fits in `room` bytes and needs no more than `align`.
    pub fn shape(self, layout: &Layout, room: u32, align: u32) -> Option<Shape> {
        let shape = match layout {
            Layout::Scalar(scalar) => Shape::Number(self.scalar(*scalar)?, 1),
            Layout::Vector(scalar, lanes) => {
                let vector = Shape::Number(self.scalar(*scalar)?, *lanes);
                if (1..=4).contains(lanes) && vector.align() <= align {
                    vector
                } else {
                    self.array(&Layout::Scalar(*scalar), *lanes, scalar.size, align)?
                }
            }
            &Layout::Matrix { scalar, rows, columns, row_major, stride } => {
                let (count, length) = if row_major { (rows, columns) } else { (columns, rows) };
                let vector = Layout::Vector(scalar, length);
                match self.array(&vector, count, stride, align) {
                    _ if count == 1 => self.shape(&vector, room, align)?,
                    Some(Shape::Array { element, count: 2..=4, .. }) if matches!(*element, Shape::Number(Scalar::F32, lanes) if lanes == length && lanes > 1) => {
                        Shape::Matrix { columns: count, rows: length, stride }
                    }
                    array => array?,
                }
            }
            Layout::Array { element, count, stride } => {
                self.array(element, *count, *stride, align)?
            }
            Layout::Struct { name, members, .. } => self.structure(name, members, room, align)?,
        };
        let is_composite = matches!(shape, Shape::Array { .. } | Shape::Struct { .. });
        let fits = match self.is_uniform && is_composite {
            true => align >= ROW_BYTES && shape.size().checked_next_multiple_of(ROW_BYTES)? <= room,
            false => shape.size() <= room,
        };
        (fits && shape.align() <= align).then_some(shape)
    }

    fn array(self, element: &Layout, count: u32, stride: u32, align: u32) -> Option<Shape> {
        count.checked_mul(stride).filter(|&size| size > 0)?;
        Some(Shape::Array {
            element: Box::new(self.element(element, stride, align)?),
            count,
            stride,
        })
    }

    fn structure(
        self,
        name: &str,
        members: &[dxil::Member],
        room: u32,
        align: u32,
    ) -> Option<Shape> {
        let mut members: Vec<_> = members.iter().filter(|member| member.offset < room).collect();
        members.sort_by_key(|member| member.offset);
        let mut fields = Vec::with_capacity(members.len());
        let mut names = crate::wgsl::names::of_struct();
        for (position, member) in members.iter().enumerate() {
            let end = members.get(position + 1).map_or(room, |next| next.offset);
            let name = if member.name.is_empty() { "base" } else { &member.name };
            let mut add = |name: &str, layout: &Layout, offset: u32| {
                let shape = self.shape(
                    layout,
                    end.checked_sub(offset)?,
                    align.min(largest_alignment(offset)),
                )?;
                fields.push(Field { name: names.claim(name), offset, shape });
                Some(())
            };
            // A constant buffer may start a vector anywhere in its row, where WGSL can only put scalars.
            if let (None, &Layout::Vector(scalar, lanes)) =
                (add(name, &member.layout, member.offset), &member.layout)
            {
                for (lane, letter) in (0..lanes).zip("xyzw".chars()) {
                    add(
                        &format!("{name}_{letter}"),
                        &Layout::Scalar(scalar),
                        member.offset.checked_add(lane * scalar.size)?,
                    );
                }
            }
        }
        if fields.first()?.offset != 0 {
            fields.first().filter(|first| first.offset >= 4 && align >= 4)?;
            fields.insert(
                0,
                Field {
                    name: names.claim("padding"),
                    offset: 0,
                    shape: Shape::Number(Scalar::U32, 1),
                },
            );
        }
        if fields.len() > MAX_STRUCT_MEMBERS && self.cx.options.dialect() == Dialect::Standard {
            return None;
        }
        let end = fields.last().and_then(|last| last.offset.checked_add(last.shape.size()))?;
        let size =
            end.checked_next_multiple_of(fields.iter().map(|field| field.shape.align()).max()?)?;
        Some(Shape::Struct { name: type_name(name), fields, size })
    }

    fn scalar(self, scalar: dxil::Scalar) -> Option<Scalar> {
        let held = held_scalar(scalar)?;
        let is_in_use = self.cx.scalars_in_use.contains(&held.with_sign(false));
        (scalar.size == 4 || self.cx.has_native(held) && is_in_use).then_some(held)
    }
}

fn largest_alignment(offset: u32) -> u32 {
    1 << offset.trailing_zeros().min(5)
}

/// Types start with a capital, which leaves the lower-case name to the variable.
fn type_name(name: &str) -> String {
    let mut letters = name.trim_start_matches('$').chars();
    letters.next().map(|first| first.to_ascii_uppercase()).into_iter().chain(letters).collect()
}
