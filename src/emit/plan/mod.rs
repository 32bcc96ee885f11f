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
mod statement;
mod tidy;

use crate::finding::{Code, Findings, Site};
use crate::ir::{BlockId, Function, Module};
use crate::structure::{self, Tree};

pub use condition::Test;
pub use locals::{Local, Locals, Placement};
pub use statement::{Binding, Case, Set, Source, Statement};

/// Tint stops here; it also bounds every recursion over statements.
const MAX_NESTING: u32 = 62;

/// The statements of a function; none, with a finding, if they nest too deep.
pub fn plan(
    module: &Module,
    function: &Function,
    findings: &mut Findings,
) -> (Locals, Vec<Statement>) {
    if let [only] = &function.blocks[..]
        && only.terminator.edges().next().is_none()
    {
        let order = [BlockId::ENTRY];
        let placements = inline::place(module, function, &order, &Tree::default());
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
    if tree.depth > MAX_NESTING {
        let message =
            format!("control flow nests {} deep, and WGSL allows {MAX_NESTING}", tree.depth);
        findings.report(Code::TooLarge, Site::Module, message);
        let locals = Locals::new(function, vec![Placement::Unused; function.values.len()]);
        return (locals, tidy::end_function(function, Vec::new()));
    }
    let mut locals = Locals::new(function, inline::place(module, function, order, &tree));
    let liveness = coalesce::assign_locals(function, order, &mut locals);
    let body = build::statements(function, &tree, &mut locals);
    let tidier = tidy::Tidier { function, locals: &locals, liveness: &liveness };
    let mut body = tidy::end_function(function, tidier.tidy(body, true));
    declare::declare(function, &locals, tree.irreducible, &mut body);
    (locals, body)
}
