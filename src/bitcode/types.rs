//! LLVM's types.

use smallvec::SmallVec;

use super::TypeId;

pub type Params = SmallVec<[TypeId; 10]>;

/// No type contains itself except through a pointer to a named struct.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Void,
    Half,
    Float,
    Double,
    Label,
    Metadata,
    /// From 1 to 64 bits.
    Int(u32),
    Pointer {
        pointee: TypeId,
        address_space: u32,
    },
    Array {
        element: TypeId,
        len: u64,
    },
    Vector {
        element: TypeId,
        len: u32,
    },
    Struct {
        name: Option<String>,
        fields: SmallVec<[TypeId; 6]>,
        packed: bool,
    },
    Opaque {
        name: String,
    },
    Function {
        result: TypeId,
        params: Params,
        variadic: bool,
    },
}

impl Type {
    #[inline]
    pub fn is_float(&self) -> bool {
        matches!(self, Type::Half | Type::Float | Type::Double)
    }

    /// The width of an integer or a float.
    #[inline]
    pub fn scalar_bits(&self) -> Option<u32> {
        match *self {
            Type::Int(bits) => Some(bits),
            Type::Half => Some(16),
            Type::Float => Some(32),
            Type::Double => Some(64),
            _ => None,
        }
    }

    #[inline]
    pub fn pointee(&self) -> Option<TypeId> {
        match *self {
            Type::Pointer { pointee, .. } => Some(pointee),
            _ => None,
        }
    }

    /// A struct's field, or the element of an array or a vector whatever the index.
    #[inline]
    pub fn member(&self, index: u64) -> Option<TypeId> {
        match self {
            Type::Array { element, .. } | Type::Vector { element, .. } => Some(*element),
            Type::Struct { fields, .. } => fields.get(usize::try_from(index).ok()?).copied(),
            _ => None,
        }
    }

    /// The number of members of a struct, an array or a vector.
    #[inline]
    pub fn member_count(&self) -> Option<u64> {
        match self {
            Type::Array { len, .. } => Some(*len),
            Type::Vector { len, .. } => Some(u64::from(*len)),
            Type::Struct { fields, .. } => Some(fields.len() as u64),
            _ => None,
        }
    }

    #[inline]
    pub fn struct_name(&self) -> Option<&str> {
        match self {
            Type::Struct { name, .. } => name.as_deref(),
            Type::Opaque { name } => Some(name),
            _ => None,
        }
    }
}
