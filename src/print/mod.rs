//! What the printers of WGSL and HLSL share.

mod digits;
mod naming;
mod source_map;
mod writer;

pub use digits::{ROUNDS_TWICE, reads_best_in_hexadecimal, write_shortest};
pub use naming::{LocalNames, NumberOf};
pub use source_map::{SourceMap, Span};
pub use writer::Writer;
