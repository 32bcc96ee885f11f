//! Spells a module as HLSL.

mod arithmetic;
mod declarations;
mod expression;
mod literal;
mod loops;
mod statements;
mod syntax;
mod tested;
mod values;

use rustc_hash::FxHashSet;

use super::hints::Hints;
use super::lower::{Declarations, Precise};
use super::{Hlsl, Input, arguments};
use crate::finding::Findings;
use crate::ir::{Function, Module, Names, Value};
use crate::plan::{Language, Local, Locals};
use crate::print::{LocalNames, NumberOf, SourceMap, Writer};

/// DXC allows 256 open brackets.
const LANGUAGE: Language =
    Language { name: "HLSL", max_nesting: 200, width_of: arithmetic::width, has_lazy_select: true };

struct Printer<'a> {
    module: &'a Module,
    declarations: &'a Declarations,
    hints: Hints,
    number_of: NumberOf<'a>,
    findings: &'a mut Findings,
    out: Writer,
}

/// Prints the inside of one function.
struct BodyPrinter<'p, 'a> {
    printer: &'p mut Printer<'a>,
    function: &'p Function,
    locals: &'p Locals,
    names: LocalNames,
    scope: Names,
    precise: FxHashSet<Local>,
    /// Declared before the loop whose body the plan declares them in.
    hoisted: FxHashSet<Local>,
    /// Calls with an effect that stand in the one condition that reads them.
    tested: FxHashSet<Value>,
}

pub fn print(
    input: Input<'_>,
    module: Module,
    declarations: &Declarations,
    precise: &Precise,
    number_of: NumberOf<'_>,
    findings: &mut Findings,
) -> Hlsl {
    let out = Writer::sized_for(module.insts().count());
    let hints = Hints::new(input.module, &module.origins);
    let mut printer = Printer { module: &module, declarations, hints, number_of, findings, out };
    let entry = declarations.heads.last().map(|it| it.name.as_str());
    printer.out.line(&format!("// dxc {}", arguments::of(input, entry)));
    printer.root_signature(input);
    printer.types_and_resources();
    printer.globals();
    let heads = declarations.heads.len();
    // What the entry points call comes first.
    for id in (heads..module.functions.len()).chain(0..heads) {
        let has_root_signature = input.root_signature.is_some() && id + 1 == heads;
        printer.function(
            &module.functions[id],
            declarations.heads.get(id),
            has_root_signature,
            precise.get(id),
        );
    }
    let (text, spans) = printer.out.finish();
    Hlsl {
        text,
        map: SourceMap::new(spans, module.origins),
        resources: declarations.declared.clone(),
    }
}
