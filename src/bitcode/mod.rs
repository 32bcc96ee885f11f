//! LLVM 3.7 bitcode as a typed [`Module`]. Knows nothing of DXIL.
//!
//! Reading checks every id once, so the ids found in a module always index it.

mod constant;
mod ids;
mod instruction;
mod metadata;
mod module;
mod read;
mod types;

pub use constant::*;
pub use ids::*;
pub use instruction::*;
pub use metadata::*;
pub use module::*;
pub use read::{read_declarations, read_program};
pub use types::*;
