//! Prints the lowered IR as WGSL, with a map from the text back to the DXIL.

use std::ops::Range;

use crate::finding::{Findings, InstructionId};
use crate::ir::Module;

#[derive(Clone, Debug, Default)]
pub struct Wgsl {
    pub text: String,
    pub map: SourceMap,
}

#[derive(Clone, Debug, Default)]
pub struct SourceMap {}

impl SourceMap {
    /// The innermost span around a byte of the text, and its instructions, the main one first.
    pub fn at(&self, _offset: usize) -> Option<(Range<usize>, Vec<InstructionId>)> {
        None
    }

    /// The spans that come from any of these instructions, in the order of the text.
    pub fn spans_of(&self, _instructions: &[InstructionId]) -> Vec<Range<usize>> {
        Vec::new()
    }
}

/// `number_of` gives an instruction's `%` number in the listing, for naming its value.
pub fn print(
    _module: Module,
    _number_of: &dyn Fn(InstructionId) -> Option<u32>,
    _findings: &mut Findings,
) -> Wgsl {
    Wgsl::default()
}
