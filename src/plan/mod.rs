//! Decides a function's statements and variables, with no thought of their spelling.

mod build;
mod coalesce;
mod condition;
mod copies;
mod counters;
mod declare;
mod defaults;
mod graph;
mod inline;
mod lifetimes;
mod locals;
mod loops;
mod remarks;
mod statement;
mod tidy;

use crate::finding::{Code, Findings, Site};
use crate::ir::{BlockId, Function, Math, Module};
use crate::structure::{self, Tree};

pub use condition::Test;
pub use locals::{Local, Locals, Placement};
pub use loops::break_test;
pub use remarks::mark_inlined_calls;
pub use statement::{Binding, Case, Set, Source, Statement, ends_in_exit};

/// What a plan must know of the language that it is for.
pub struct Language {
    pub name: &'static str,
    /// It also bounds every recursion over statements.
    pub max_nesting: u32,
    /// The columns that an operation takes without its operands.
    pub width_of: fn(Math) -> u32,
    /// A select on one condition evaluates only the operand that it picks.
    pub has_lazy_select: bool,
}

/// The statements of a function; none, with a finding, if they nest too deep.
pub fn plan(
    module: &Module,
    function: &Function,
    language: &Language,
    findings: &mut Findings,
) -> (Locals, Vec<Statement>) {
    if let [only] = &function.blocks[..]
        && only.terminator.edges().next().is_none()
    {
        let order = [BlockId::ENTRY];
        let placements = inline::place(module, function, language, &order, &Tree::default());
        let mut locals = Locals::new(function, placements);
        let body = build::straight_line(function, &mut locals);
        return (locals, tidy::end_function(function, body));
    }
    let dominators = function.dominators();
    let order = dominators.reverse_postorder();
    let tree = structure::structure(&graph::graph(module, function, order));
    if tree.irreducible {
        findings.report(Code::IrreducibleFlow, Site::Module, "a loop has more than one entry");
    }
    if tree.depth > language.max_nesting {
        let Language { name, max_nesting, .. } = language;
        let message =
            format!("control flow nests {} deep, and {name} allows {max_nesting}", tree.depth);
        findings.report(Code::TooLarge, Site::Module, message);
        let locals = Locals::new(function, vec![Placement::Unused; function.values.len()]);
        return (locals, tidy::end_function(function, Vec::new()));
    }
    let mut locals = Locals::new(function, inline::place(module, function, language, order, &tree));
    let liveness = coalesce::assign_locals(function, order, &mut locals);
    let body = build::statements(function, &tree, &mut locals);
    let tidier = tidy::Tidier { function, locals: &locals, liveness: &liveness };
    let mut body = tidy::end_function(function, tidier.tidy(body, true));
    declare::declare(function, &locals, tree.irreducible, &mut body);
    (locals, body)
}
