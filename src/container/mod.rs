//! The DXBC container and its parts.

mod contents;
mod error;
mod parts;
mod program;
mod reader;
#[cfg(test)]
mod tests;

pub use contents::Registers;
pub use contents::Row;
pub use contents::root_signature::{self, RootSignature};
pub use error::ReadError;
pub use parts::{Container, FourCc, Part};
pub use program::{Program, ShaderKind, Version};
