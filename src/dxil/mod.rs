//! What a module means as DXIL: its operations, shaders, signatures and resources.

mod coded;
mod component;
mod demangle;
mod entry;
mod flags;
mod layout;
pub mod listing;

mod ops;
mod program;
mod read;
mod reflection;
mod register;
mod resource;
mod shape;
mod signature;
#[cfg(test)]
mod tests;
mod tuple;

pub use component::*;
pub use demangle::*;
pub use entry::*;
pub use flags::*;
pub use layout::*;
pub use ops::*;
pub use program::*;
pub use reflection::*;
pub use register::*;
pub use resource::*;
pub use shape::*;
pub use signature::*;
