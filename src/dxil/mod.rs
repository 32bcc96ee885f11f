//! What a module means as DXIL: its operations, shaders, signatures and resources.

mod calls;
mod coded;
mod component;
// Only the window shows the lines.
#[cfg_attr(not(feature = "gui"), allow(dead_code, unused_imports))]
pub mod debug;
mod demangle;
mod entry;
mod flags;
mod layout;
pub mod listing;
#[cfg_attr(not(feature = "gui"), allow(dead_code))]
mod markup;
#[cfg_attr(not(feature = "gui"), allow(dead_code))]
mod members;
mod ops;
mod program;
mod read;
mod reflection;
mod register;
mod resource;
mod shape;
mod signature;
mod source_type;
#[cfg(feature = "gui")]
pub mod spelled;
#[cfg(test)]
mod tests;
mod tuple;

pub use component::*;
pub use demangle::*;
pub use entry::*;
pub use flags::*;
pub use layout::*;
pub use markup::*;
pub use members::*;
pub use ops::*;
pub use program::*;
pub use reflection::*;
pub use register::*;
pub use resource::*;
pub use shape::*;
pub use signature::*;
pub use source_type::*;
