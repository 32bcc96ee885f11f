//! Turns a control-flow graph into a tree of WGSL-shaped control flow.

mod dominators;
mod graph;
mod tree;

pub use dominators::Dominators;
pub use graph::{ArgumentClass, Block, BlockIndex, Edge, EdgeId, Exit, Graph};
pub use tree::{Arm, Body, BreakIf, Condition, Node, Selector, SelectorRange, Tree};
