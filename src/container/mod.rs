//! The DXBC container and its parts.

mod bare;
mod contents;
mod digest;
mod error;
mod parts;
mod pdb;
mod program;
mod reader;
mod sources;
mod start;
#[cfg(test)]
mod tests;
pub mod text;

pub use bare::{bare_bitcode, wrap_bitcode};
pub use contents::Registers;
pub use contents::Row;
pub use contents::root_signature::{self, RootSignature};
pub use contents::subobjects::Subobject;
pub use digest::{Digest, sign};
pub use error::ReadError;
pub use parts::{Container, FourCc, Holds, Part};
pub use pdb::{container_in_pdb, is_pdb};
pub use program::{Program, ShaderKind, Version};
pub use start::{START_BYTES, declared_size};
