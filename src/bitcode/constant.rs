//! Constants, of the module and of its functions alike.

use super::{InstKind, Operand, TypeId};

#[derive(Clone, Debug, PartialEq)]
pub struct Constant {
    pub ty: TypeId,
    pub kind: ConstKind,
}

/// Constants refer only to constants, globals and functions, and never in a cycle.
#[derive(Clone, Debug, PartialEq)]
pub enum ConstKind {
    Undef,
    /// A null pointer or an aggregate of zeros. A scalar zero is an `Int` or a `Float`.
    Null,
    /// Zero-extended from the type's width.
    Int(u64),
    /// The bits of a half, a float or a double.
    Float(u64),
    /// One operand for each member of a struct, an array or a vector.
    Aggregate(Vec<Operand>),
    /// The bits of each element of an array or a vector of scalars, zero-extended.
    Data(Vec<u64>),
    /// A constant expression: a cast, a GEP, a binary op, a comparison, a select or a vector op.
    Expr(Box<InstKind>),
}
