//! What a target allows: dialect, features and emulation policy.

mod feature;
mod format;
mod options;

pub use feature::{Feature, Features};
pub use format::{Encoding, Format};
pub use options::{Dialect, Options, Profile, UnknownName};
