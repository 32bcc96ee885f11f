//! Where the user stands in a recorded wave, and the marks that this lays over the code panes.

pub mod activity;
mod marks;
pub mod path;
pub mod spelling;
pub mod variables;
mod walk;

pub use walk::{Stepping, Walk};
