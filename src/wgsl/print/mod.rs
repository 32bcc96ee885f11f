//! Spells a module as WGSL.

mod arithmetic;
mod declarations;
mod expression;
mod literal;
mod operator;
mod statements;
mod usage;

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::{LANGUAGE, spelling};
use crate::finding::{Findings, InstructionId};
use crate::ir::{Module, Names, Type};

use crate::print::{Span, Writer};
use usage::Usage;

struct Printer<'a> {
    module: &'a Module,
    usage: &'a Usage,
    number_of: &'a dyn Fn(InstructionId) -> Option<u32>,
    findings: &'a mut Findings,
    out: Writer,
    /// The function that stands in for a refused value of each type.
    stand_ins: FxHashMap<Type, String>,
    /// The function that makes a NaN or an infinity, and whether anything calls it.
    from_bits: (Cow<'static, str>, bool),
}

pub fn write_module(
    module: &Module,
    mut names: Names,
    mut plans: super::Plans,
    number_of: &dyn Fn(InstructionId) -> Option<u32>,
    findings: &mut Findings,
) -> (String, Vec<Span>) {
    let usage = &Usage::of(module);
    let from_bits = (names.claim_in_place("f32_from_bits"), false);
    let name_stand_in =
        |&ty: &Type| (ty, names.claim(&format!("refused_{}", module.type_name(ty))));
    let stand_ins = usage.stand_ins.iter().map(name_stand_in).collect();
    let blocks = module.functions.iter().flat_map(|function| &function.blocks);
    let out = Writer::sized_for(blocks.map(|block| block.insts.len()).sum());
    let mut printer = Printer { module, usage, number_of, findings, out, stand_ins, from_bits };
    module
        .directives
        .iter()
        .for_each(|directive| printer.out.line(spelling::directive(*directive)));
    printer.structs();
    printer.globals();
    for (callee, _) in module.callees.iter().zip(&usage.callees).filter(|(_, used)| **used) {
        if let Some(helper) = callee.helper() {
            printer.helper(&helper.source, helper.origin);
        }
    }
    for (id, function) in module.functions.iter().enumerate().rev() {
        if usage.functions[id] {
            let plan = plans.take(id).unwrap_or_else(|| {
                crate::plan::plan(module, function, &LANGUAGE, printer.findings)
            });
            // The entry point comes last, so it may use up the module's names.
            let is_entry = id == Module::ENTRY.index();
            let scope = if is_entry { std::mem::take(&mut names) } else { names.clone() };
            printer.function(function, plan, scope.into_function(), is_entry);
        }
    }
    printer.own_helpers();
    printer.out.finish()
}
