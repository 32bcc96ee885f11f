//! The DXBC container and its parts.

mod error;
mod parts;
mod program;
mod reader;

pub use error::ReadError;
pub use parts::{Container, FourCc, Part};
pub use program::{Program, ShaderKind, Version};
