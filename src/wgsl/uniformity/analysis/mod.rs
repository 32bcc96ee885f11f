//! WGSL's uniformity analysis, over the statements that are about to be printed.
//!
//! It follows the specification's rules for statements and local variables. It is coarser in three
//! ways, none of which accepts what a browser rejects: one graph serves all calls of a function, a
//! local array has one node for its whole life, and helpers are judged by their [`Traits`].

mod expressions;
mod statements;
mod variables;

use rustc_hash::FxHashSet;

use super::{Plan, Plans};
use crate::ir::uniformity::{Node, Rule, Taint, Traits};
use crate::ir::*;
use crate::plan::{Local, Locals};
use variables::{Merge, Variables};

/// A call that WGSL cannot prove all threads to make together.
pub struct Violation {
    pub rule: Rule,
    pub call: Origin,
    pub branch: Origin,
}

#[derive(Default)]
pub struct Verdict {
    pub violations: Vec<Violation>,
    /// The trusted conditions that WGSL cannot prove uniform, even though it trusts the others.
    pub unproven: FxHashSet<(FunctionId, Value)>,
}

/// The first of each kind of node that a function has.
#[derive(Clone, Copy)]
struct Signature {
    flow: Node,
    params: Node,
    result: Node,
}

struct Graph<'a> {
    module: &'a Module,
    traits: &'a [Traits],
    trusted: &'a FxHashSet<(FunctionId, Value)>,
    taint: Taint,
    globals: Node,
    /// Indexed by global.
    is_variable_table: Vec<bool>,
    signatures: Vec<Signature>,
    demands: Vec<(Node, Rule, Origin)>,
    conditions: Vec<(Node, (FunctionId, Value))>,
}

/// Branches on the `trusted` conditions count as uniform.
pub fn analyse(
    module: &Module,
    traits: &[Traits],
    plans: &Plans,
    trusted: &FxHashSet<(FunctionId, Value)>,
) -> Verdict {
    let mut taint = Taint::default();
    let globals = taint.add(module.globals.len());
    let signatures = module.functions.iter().map(|function| Signature {
        flow: taint.add(1),
        params: taint.add(function.blocks.first().map_or(0, |entry| entry.params.len())),
        result: taint.add(1),
    });
    let (signatures, demands, conditions) = (signatures.collect(), Vec::new(), Vec::new());
    let is_variable_table = module.globals.iter().map(|it| is_variable_table(module, it)).collect();
    let mut graph = Graph {
        module,
        traits,
        trusted,
        taint,
        globals,
        is_variable_table,
        signatures,
        demands,
        conditions,
    };
    plans.iter().for_each(|(id, plan)| graph.function(id, plan));
    graph.taint.spread(|_, _| ());
    let violations = graph.demands.iter().filter_map(|&(node, rule, call)| {
        Some(Violation { rule, call, branch: graph.taint.blame(node)? })
    });
    let unproven = graph.conditions.iter().filter(|(node, _)| graph.taint.blame(*node).is_some());
    Verdict { violations: violations.collect(), unproven: unproven.map(|pair| pair.1).collect() }
}

/// A table with a NaN or an infinity is printed as a private variable.
fn is_variable_table(module: &Module, global: &Global) -> bool {
    let mut parts = std::iter::successors(Some(global.ty), |&ty| Some(module.part_type(ty, 0)));
    let cell =
        parts.find(|ty| matches!(ty, Type::Void | Type::Scalar(_))).and_then(|ty| ty.scalar());
    let is_finite = |&bits: &u64| {
        cell.filter(|it| it.is_float()).map(|it| float_value(it, bits)).is_none_or(f64::is_finite)
    };
    !global.initializer.as_ref().is_some_and(|cells| cells.iter().all(is_finite))
}

impl Graph<'_> {
    fn function(&mut self, id: FunctionId, plan: &Plan) {
        let (function, signature) = (&self.module[id], self.signatures[id.index()]);
        let mut variables = Variables::new(vec![signature.flow; plan.locals.list.len()]);
        for (at, &param) in function.blocks.iter().take(1).flat_map(|it| &it.params).enumerate() {
            let differs = id == Module::ENTRY && !function.is_uniform_input(param);
            let node = if differs { Taint::SOURCE } else { signature.params.plus(at) };
            variables.bind(Local(at as u32), node);
        }
        let (locals, flow) = (&plan.locals, signature.flow);
        let (breaks, continues) = (Vec::new(), Vec::new());
        Walk { graph: self, id, function, locals, variables, flow, breaks, continues }
            .function_body(&plan.body);
    }

    /// What reading the global's contents yields, if they can change.
    fn contents(&self, id: GlobalId) -> Option<Node> {
        let global = &self.module[id];
        let is_mutable = match global.space {
            AddressSpace::Function => return Some(self.globals.plus(id.index())),
            AddressSpace::Handle => {
                self.module.texture_type(global.ty).is_some_and(TextureType::is_read_and_written)
            }
            AddressSpace::Constant => self.is_variable_table[id.index()],
            space => space.is_mutable(),
        };
        is_mutable.then_some(Taint::SOURCE)
    }
}

/// Recurses on statements and inlined operands, whose depths the plan bounds.
struct Walk<'w, 'a> {
    graph: &'w mut Graph<'a>,
    id: FunctionId,
    function: &'w Function,
    locals: &'w Locals,
    variables: Variables,
    /// Tainted if only some threads may be here.
    flow: Node,
    breaks: Vec<Merge>,
    continues: Vec<Merge>,
}
