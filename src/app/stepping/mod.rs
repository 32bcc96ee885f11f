//! Where the user stands in a recorded wave, and the marks that this lays over the code panes.

pub mod activity;
pub mod constants;
pub mod expression;
mod marks;
pub mod path;
pub mod spelling;
mod stack;
mod subject;
pub mod variables;
mod walk;

pub use subject::Subject;
pub use walk::{Stepping, Walk};
