//! What a module declares beside its functions.

use super::{Origin, Port, ResourceId, Scalar, Type};
use crate::dxil::{Layout, ResourceClass, ResourceShape};
use crate::interface::{Access, Dimension, Lookup, Slot, Source};
use crate::profile::Format;

/// A Direct3D resource, or an array of them.
#[derive(Clone, Debug)]
#[cfg_attr(test, derive(serde::Serialize, serde::Deserialize))]
pub struct Resource {
    /// As the file gives it, or made from the register.
    pub name: String,
    pub class: ResourceClass,
    pub shape: ResourceShape,
    /// Its first element.
    pub source: Source,
    /// `None` for an unbounded array or a heap.
    pub count: Option<u32>,
    /// From reflection: a constant buffer's contents, or a structured buffer's element.
    pub layout: Option<Layout>,
    #[cfg_attr(test, serde(default))]
    pub lookup: Lookup,
    /// The array or heap that it was split off.
    #[cfg_attr(test, serde(default))]
    pub array: Option<ResourceId>,
}

/// Local, static or groupshared memory, as cells of one scalar type.
#[derive(Clone, Debug)]
#[cfg_attr(test, derive(serde::Serialize, serde::Deserialize))]
pub struct Variable {
    pub name: String,
    pub kind: VariableKind,
    pub cell: Scalar,
    pub cells: u32,
    /// The bits of each cell.
    pub initializer: Option<Vec<u64>>,
    #[cfg_attr(test, serde(skip))]
    pub origin: Origin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(test, derive(serde::Serialize, serde::Deserialize))]
pub enum VariableKind {
    Local,
    Table,
    Shared,
    /// What the entry point's pointer argument at this position points to.
    Argument(u32),
}

/// A variable or constant as the target declares it.
#[derive(Clone, Debug)]
#[cfg_attr(test, derive(serde::Serialize, serde::Deserialize))]
pub struct Global {
    /// Claimed from the module's names.
    pub name: String,
    pub ty: Type,
    pub space: AddressSpace,
    pub slot: Option<Slot>,
    /// The bits of each scalar in it, in order.
    pub initializer: Option<Vec<u64>>,
    #[cfg_attr(test, serde(skip))]
    pub origin: Origin,
}

impl Global {
    pub fn new(name: String, ty: Type, space: AddressSpace, origin: Origin) -> Self {
        Self { name, ty, space, slot: None, initializer: None, origin }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(test, derive(serde::Serialize, serde::Deserialize))]
pub enum AddressSpace {
    /// Declared at the top of the one function that uses it.
    Function,
    Private,
    /// A table that is only read.
    Constant,
    Workgroup,
    Uniform,
    Storage {
        is_writable: bool,
    },
    Handle,
    TaskPayload,
}

impl AddressSpace {
    /// Whether reading it takes an `Op::Load`.
    pub fn is_mutable(self) -> bool {
        !matches!(
            self,
            Self::Constant | Self::Uniform | Self::Storage { is_writable: false } | Self::Handle
        )
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(test, derive(serde::Serialize, serde::Deserialize))]
pub enum TypeDecl {
    /// Its name is claimed from the module's names. A predeclared one is not printed.
    Struct {
        name: String,
        members: Vec<Member>,
        is_predeclared: bool,
    },
    Array {
        element: Type,
        count: Option<u32>,
    },
    BindingArray {
        element: Type,
        count: Option<u32>,
    },
    Atomic(Scalar),
    Texture(TextureType),
    Sampler {
        is_comparison: bool,
    },
    AccelerationStructure,
    RayQuery,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(test, derive(serde::Serialize, serde::Deserialize))]
pub struct TextureType {
    pub dimension: Dimension,
    pub is_multisampled: bool,
    pub class: TextureClass,
    /// The type of a texel's channels.
    pub scalar: Scalar,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(test, derive(serde::Serialize, serde::Deserialize))]
pub enum TextureClass {
    Sampled,
    Depth,
    Storage(Format, Access),
}

impl TextureType {
    /// Whether a shader can read texels that it, or another thread, has written.
    pub fn is_read_and_written(self) -> bool {
        matches!(self.class, TextureClass::Storage(_, Access::ReadWrite | Access::Atomic))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(test, derive(serde::Serialize, serde::Deserialize))]
pub struct Member {
    /// A valid identifier, unique in its struct.
    pub name: String,
    pub ty: Type,
    /// The bytes up to the next member, where padding follows this one.
    pub size: Option<u32>,
    pub port: Option<Port>,
}

impl Member {
    pub fn new(name: impl Into<String>, ty: Type) -> Self {
        Self { name: name.into(), ty, size: None, port: None }
    }

    pub fn with_port(name: String, ty: Type, port: Port) -> Self {
        Self { port: Some(port), ..Self::new(name, ty) }
    }
}
