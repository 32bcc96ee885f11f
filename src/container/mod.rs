//! The DXBC container and its parts.

mod contents;
mod error;
mod parts;
mod pdb;
mod program;
mod reader;
mod sources;
#[cfg(test)]
mod tests;

pub use contents::Registers;
pub use contents::Row;
pub use contents::root_signature::{self, RootSignature};
pub use error::ReadError;
pub use parts::{Container, FourCc, Part};
pub use pdb::container_in_pdb;
pub use program::{Program, ShaderKind, Version};
