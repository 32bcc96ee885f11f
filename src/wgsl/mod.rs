//! From Direct3D's meaning to WGSL: lowering, checks, uniformity and the printer.
//!
//! `phases` has the order of the passes. The text comes with a map back to the DXIL.

mod checks;
mod context;
mod fit;
mod library;
mod lower;
pub mod names;
mod phases;
mod print;
mod spelling;
#[cfg(test)]
pub mod tests;
mod uniformity;

use crate::finding::{Findings, InstructionId};
use crate::ir::Module;
use crate::plan::Language;
use crate::print::SourceMap;

#[cfg(test)]
pub use checks::leftovers::standing_refusal;
pub use checks::limits::check_limits;
pub use checks::linking::NextStage;
use context::Context;
pub use fit::Fit;
pub use phases::{Lowered, Pipeline, lower};
mod stated;
pub use uniformity::{Plans, enforce_uniformity};

/// The limit on nesting is Tint's.
const LANGUAGE: Language =
    Language { name: "WGSL", max_nesting: 62, width_of: spelling::width, has_lazy_select: false };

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
    let (text, spans) = print::write_module(&module, names, plans, number_of, findings);
    Wgsl { text, map: SourceMap::new(spans, module.origins) }
}
