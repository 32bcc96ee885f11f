//! Prints the lowered IR as WGSL, with a map from the text back to the DXIL.
//!
//! `plan` decides the statements and variables of each function; `text` spells them.

mod plan;
mod source_map;
#[cfg(test)]
mod tests;
mod text;
mod uniformity;

use crate::finding::{Findings, InstructionId};
use crate::ir::Module;

pub use source_map::SourceMap;
pub use uniformity::{Plans, enforce_uniformity};

#[derive(Clone, Debug, Default)]
pub struct Wgsl {
    pub text: String,
    pub map: SourceMap,
}

/// `number_of` gives an instruction's `%` number in the listing, for naming its value.
pub fn print(
    mut module: Module,
    plans: Plans,
    number_of: &dyn Fn(InstructionId) -> Option<u32>,
    findings: &mut Findings,
) -> Wgsl {
    let names = std::mem::take(&mut module.names);
    let (text, spans) = text::write_module(&module, names, plans, number_of, findings);
    Wgsl { text, map: SourceMap::new(spans, module.origins) }
}
