//! What a module declares beside its functions.

use super::{Origin, Scalar, Type};
use crate::dxil::{Layout, ResourceClass, ResourceShape};
use crate::interface::{Slot, Source};

/// A Direct3D resource, or an array of them.
#[derive(Clone, Debug)]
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
}

/// Local, static or groupshared memory, as cells of one scalar type.
#[derive(Clone, Debug)]
pub struct Variable {
    pub name: String,
    pub kind: VariableKind,
    pub cell: Scalar,
    pub cells: u32,
    /// The bits of each cell.
    pub initializer: Option<Vec<u64>>,
    pub origin: Origin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VariableKind {
    Local,
    Table,
    Shared,
    /// What the entry point's pointer argument at this position points to.
    Argument(u32),
}

/// A WGSL variable or constant.
#[derive(Clone, Debug)]
pub struct Global {
    /// Claimed from the module's names.
    pub name: String,
    pub ty: Type,
    pub space: AddressSpace,
    pub slot: Option<Slot>,
    /// Such as `@coherent`.
    pub attributes: &'static str,
    /// The bits of each scalar in it, in order.
    pub initializer: Option<Vec<u64>>,
    pub origin: Origin,
}

impl Global {
    pub fn new(name: String, ty: Type, space: AddressSpace, origin: Origin) -> Self {
        Self { name, ty, space, slot: None, attributes: "", initializer: None, origin }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
        count: u32,
    },
    Atomic(Scalar),
    /// A texture, a sampler or the like, as WGSL spells it.
    Opaque(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Member {
    /// A valid identifier, unique in its struct.
    pub name: String,
    pub ty: Type,
    /// Such as `@size(32)` or `@location(0)`.
    pub attributes: String,
}
