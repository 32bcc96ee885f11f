//! What a target allows: dialect, features and emulation policy.

mod feature;
mod format;
mod limits;
mod options;
pub mod sampler;

pub use feature::{Feature, Features};
pub use format::{Encoding, Format};
pub use limits::{Limit, Limits, LimitsError};
pub use options::{Dialect, Options, Profile, UnknownName};
