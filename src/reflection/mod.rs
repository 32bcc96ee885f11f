//! What a shader declares, in Direct3D's terms: its resources with their members, and its signatures.

use crate::document::{Document, Entry};
use crate::dxil::Register;

pub use crate::dxil::{
    ComponentType, ElementType, Interpolation, Layout, Member, ResourceKind, ResourceShape, Scalar,
    SignatureElement, Signatures, SystemValue,
};

/// A resource, or an array of them in consecutive registers.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Resource<'a> {
    /// `None` in a stripped shader.
    pub name: Option<&'a str>,
    /// The first register; `None` in a library that leaves the choice to the linker.
    pub register: Option<Register>,
    /// `None` for an unbounded array.
    pub count: Option<u32>,
    pub shape: ResourceShape,
    /// The contents of a constant buffer, or one element of a structured buffer.
    pub layout: Option<&'a Layout>,
}

impl Document {
    /// Every resource that the container declares.
    pub fn resources(&self) -> impl Iterator<Item = Resource<'_>> {
        self.program().resources.iter().map(|(id, declared)| {
            let reflected = &self.reflection()[id];
            Resource {
                name: reflected.name.as_deref(),
                register: declared.register(),
                count: declared.count,
                shape: declared.shape,
                layout: reflected.layout.as_ref(),
            }
        })
    }

    /// `None` for an entry point of another document.
    pub fn signatures(&self, entry: &Entry) -> Option<&Signatures> {
        self.entries().contains(entry).then(|| &self.entry_point(entry).signatures)
    }
}
