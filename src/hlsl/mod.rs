//! The decompiler: lifted IR to HLSL that Direct3D can take in the original's place.
//!
//! It adds no guard and emulates nothing, since the code runs where it came from.

mod arguments;
mod hints;
mod lower;
mod memory;
mod names;
mod passes;
mod print;
mod types;

use crate::container::{RootSignature, Subobject};
use crate::finding::{Code, Findings, Site};
use crate::lift::{self, Shader};
use crate::print::{NumberOf, SourceMap};
use crate::{bitcode, dxil};

/// All of a container that the decompiler reads.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub module: &'a bitcode::Module,
    pub program: &'a dxil::Program,
    pub reflection: &'a dxil::Reflection,
    pub debug: &'a dxil::debug::DebugInfo,
    pub markup: &'a std::sync::Arc<dxil::Markup>,
    pub root_signature: Option<&'a RootSignature>,
    pub subobjects: &'a [Subobject],
}

#[derive(Clone, Debug, Default)]
pub struct Hlsl {
    pub text: String,
    pub map: SourceMap,
    /// In the order of the program's resources.
    pub resources: Vec<DeclaredResource>,
}

/// A resource as the text has it, which makes up for what reflection lacks.
#[derive(Clone, Debug)]
pub struct DeclaredResource {
    pub name: String,
    pub layout: Option<dxil::Layout>,
    pub text: String,
}

/// The text is of no use if an error was found.
pub fn decompile(input: Input<'_>, number_of: NumberOf<'_>, findings: &mut Findings) -> Hlsl {
    let Input { module, program, reflection, debug, .. } = input;
    for export in &program.exports {
        let message =
            format!("`{}` is an exported function, not a shader", export.name.escape_debug());
        findings.report(Code::NotImplemented, Site::Module, message);
    }
    let mut whole = match program.entry_points.first() {
        Some(entry) => {
            let shader = Shader { module, program, reflection, debug, entry };
            lift::lift_whole(shader, &names::of_module(), findings)
        }
        None => lift::Whole::default(),
    };
    if findings.has_errors() {
        return Hlsl::default();
    }
    whole.module.markup = input.markup.clone();
    let (mut module, declarations) = lower::lower(input, whole, findings);
    if findings.has_errors() {
        return Hlsl::default();
    }
    passes::run(passes::RAISING, &mut module);
    crate::opt::outline::run_without(&mut module, &declarations.parameters);
    passes::run(&[crate::opt::NAMES], &mut module);
    let precise = lower::name_what_needs_a_variable(&mut module, &declarations);
    print::print(input, module, &declarations, &precise, number_of, findings)
}
