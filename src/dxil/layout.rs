//! Where each member of a buffer lies.

use super::ComponentType;

/// A scalar in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(test, derive(serde::Serialize, serde::Deserialize))]
pub struct Scalar {
    pub component: ComponentType,
    /// The bytes that it takes: 4 for a `bool` and for the minimum-precision types.
    pub size: u32,
}

/// An HLSL type with its exact place in a buffer. All distances are in bytes.
///
/// Trees are at most [`Layout::MAX_DEPTH`] deep, so walking one may recurse.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(test, derive(serde::Serialize, serde::Deserialize))]
pub enum Layout {
    Scalar(Scalar),
    /// Components lie side by side.
    Vector(Scalar, u32),
    /// `stride` parts the rows of a row-major matrix, and the columns of any other.
    Matrix {
        scalar: Scalar,
        rows: u32,
        columns: u32,
        row_major: bool,
        stride: u32,
    },
    Array {
        element: Box<Layout>,
        count: u32,
        stride: u32,
    },
    /// Members are in declaration order, which `packoffset` can make differ from memory order.
    /// `size` has the padding at the end only in a structured buffer.
    Struct {
        name: String,
        members: Vec<Member>,
        size: u32,
    },
}

/// A member of a struct or constant buffer.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(test, derive(serde::Serialize, serde::Deserialize))]
pub struct Member {
    /// A base class is a member named after it. Empty for the word that holds a run of bit fields.
    pub name: String,
    /// From the start of its struct.
    pub offset: u32,
    pub layout: Layout,
}

impl Layout {
    pub const MAX_DEPTH: u32 = 32;

    /// The bytes from its start to the end of its last element.
    pub fn size(&self) -> u32 {
        let span = |count: u32, stride: u32, last: u32| match count {
            0 => 0,
            _ => stride.saturating_mul(count - 1).saturating_add(last),
        };
        match *self {
            Self::Scalar(scalar) => scalar.size,
            Self::Vector(scalar, count) => scalar.size.saturating_mul(count),
            Self::Matrix { scalar, rows, columns, row_major, stride } => {
                let (vectors, length) = if row_major { (rows, columns) } else { (columns, rows) };
                span(vectors, stride, scalar.size * length)
            }
            Self::Array { ref element, count, stride } => span(count, stride, element.size()),
            Self::Struct { size, .. } => size,
        }
    }

    /// The type as HLSL spells it, such as `row_major float3x4[2]`.
    #[cfg(test)]
    pub fn type_name(&self) -> String {
        let mut extents = String::new();
        let mut inner = self;
        loop {
            let base = match inner {
                Self::Array { element, count, .. } => {
                    extents += &format!("[{count}]");
                    inner = element;
                    continue;
                }
                Self::Scalar(scalar) => scalar.component.to_string(),
                Self::Vector(scalar, count) => format!("{}{count}", scalar.component),
                Self::Matrix { scalar, rows, columns, row_major, .. } => {
                    let order = if *row_major { "row_major " } else { "" };
                    format!("{order}{}{rows}x{columns}", scalar.component)
                }
                Self::Struct { name, .. } => name.clone(),
            };
            return base + &extents;
        }
    }
}
