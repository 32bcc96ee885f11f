//! The structurer's output: WGSL-shaped control flow that refers to the graph's blocks and edges.

use super::graph::{BlockIndex, EdgeId};

/// A run of nodes in a [`Tree`]; [`Tree::nodes`] gives them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Body {
    pub(super) start: u32,
    pub(super) end: u32,
}

#[cfg(test)]
impl Body {
    pub fn is_empty(self) -> bool {
        self.start == self.end
    }
}

/// A function-level variable that steers control flow: a position in [`Tree::selectors`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Selector(pub u32);

/// A selector is always set before it is tested, so its initial value does not matter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SelectorRange {
    /// The values are `0..values`. With two, it prints as a bool, and 1 is `true`.
    pub values: u32,
}

/// Nests at most [`Condition::MAX_DEPTH`] deep, so it may be walked by recursion.
///
/// The first `Branch` names a block that has already run. Any later one names an `expression_only`
/// block that appears nowhere else in the tree, and runs only if the short circuit gets to it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Condition {
    /// The block's branch takes its `then` edge; its `otherwise` edge if negated.
    Branch { block: BlockIndex, negated: bool },
    /// `selector == value`; `!=` if negated.
    Selector { selector: Selector, value: u32, negated: bool },
    /// `&&`
    All(Vec<Condition>),
    /// `||`
    Any(Vec<Condition>),
}

impl Condition {
    pub const MAX_DEPTH: u32 = 8;
}

/// The cases of a switch that share a body. Exactly one arm holds the default's slot.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Arm {
    pub slots: Vec<u32>,
    pub body: Body,
}

/// Ends a `continuing` body: evaluate the condition, do the copies of `leave` if it holds and those
/// of `repeat` if not, and then break if it held.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BreakIf {
    pub condition: Condition,
    pub leave: Option<EdgeId>,
    pub repeat: Option<EdgeId>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Node {
    /// Runs the block's instructions, without its terminator.
    Block(BlockIndex),
    /// Does the edge's phi copies, in parallel.
    Edge(EdgeId),
    If {
        condition: Condition,
        then: Body,
        otherwise: Body,
    },
    /// Runs one arm, chosen by the block's switch. Arms do not fall through.
    Switch {
        block: BlockIndex,
        arms: Vec<Arm>,
    },
    /// `continuing` holds no `Continue`, `Leave` or `Break` of this loop.
    Loop {
        header: BlockIndex,
        body: Body,
        continuing: Body,
        break_if: Option<BreakIf>,
    },
    /// Leaves the innermost loop or switch.
    Break,
    /// Goes to the innermost loop's `continuing`.
    Continue,
    /// The block's return, or its unreachable end.
    Leave(BlockIndex),
    /// Sets a selector.
    Select(Selector, u32),
}

/// Nodes sit in one flat arena, so cloning and dropping do not recurse.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tree {
    pub(super) arena: Vec<Node>,
    pub root: Body,
    pub selectors: Vec<SelectorRange>,
    /// The most ifs, switches and loops around any node; an else-if counts as nested. Check it
    /// before walking the tree by recursion.
    pub depth: u32,
    /// Some loop has several entries, and a selector dispatches between them.
    pub irreducible: bool,
}

impl Tree {
    pub fn nodes(&self, body: Body) -> &[Node] {
        &self.arena[body.start as usize..body.end as usize]
    }

    /// Every node, in no particular order.
    #[cfg(test)]
    pub fn all_nodes(&self) -> &[Node] {
        &self.arena
    }
}
