//! Reading and writing files, for the command line and the window alike.

mod description;
mod pdb;
mod read;
mod walk;
mod write;

pub use description::read_description;
pub use read::{OpenError, open};
pub use walk::{Found, walk};
pub use write::write_atomically;
