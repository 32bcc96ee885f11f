//! Turns a control-flow graph into a tree of WGSL-shaped control flow.
//!
//! No block is copied, the tree is linear in the graph, and no stage recurses on it.

mod ancestry;
mod assemble;
mod conditions;
mod dominators;
mod flow;
mod graph;
mod guards;
mod irreducible;
mod layout;
mod loops;
mod nest;
mod outline;
#[cfg(test)]
mod tests;
mod tree;

pub use dominators::Dominators;
pub use graph::{ArgumentClass, Block, BlockIndex, Edge, EdgeId, Exit, Graph};
pub use tree::{Arm, Body, BreakIf, Condition, Node, Tree};

use flow::Flow;
use layout::Hoisting;
use nest::Nest;

/// Browsers reject code that nests much deeper.
const DEPTH_LIMIT: u32 = 60;

/// Only loops nested in loops can take the tree to a depth of 60 or more.
pub fn structure(graph: &Graph) -> Tree {
    if graph.blocks.is_empty() {
        return Tree::default();
    }
    let tree = structure_with(graph, Hoisting::Chains);
    if tree.depth < DEPTH_LIMIT {
        return tree;
    }
    std::cmp::min_by_key(tree, structure_with(graph, Hoisting::Everything), |tree| tree.depth)
}

fn structure_with(graph: &Graph, hoisting: Hoisting) -> Tree {
    let mut flow = Flow::new(graph);
    let mut survey = flow.survey();
    if conditions::fold_short_circuits(&mut flow, &mut survey) {
        survey = flow.survey();
    }
    let irreducible = irreducible::add_dispatches(&mut flow, &survey);
    if irreducible {
        survey = flow.survey();
    }
    if let Some(nest) = Nest::find(&flow, &survey) {
        loops::collapse_loops(&mut flow, &survey, &nest);
        survey = flow.survey();
    }
    let outlines = outline::outline(&mut flow, &survey);
    layout::lay_out(&mut flow, &outlines, hoisting);
    let vertices = guards::guard_labels(&mut flow);
    assemble::assemble(flow, &vertices, irreducible)
}
