//! The structurer's input: a control-flow graph with nothing inside its blocks.

/// A block's position in [`Graph::blocks`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BlockIndex(pub u32);

impl BlockIndex {
    pub const ENTRY: Self = Self(0);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Edges with equal target and class carry the same phi values, so either may stand for both.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ArgumentClass(pub u32);

impl ArgumentClass {
    /// The edge copies nothing, and gets no node in the tree.
    pub const NONE: Self = Self(0);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Edge {
    pub target: BlockIndex,
    pub arguments: ArgumentClass,
}

/// Names an edge. A jump has slot 0; a branch 0 (then) and 1 (otherwise); a switch one slot for
/// each case, then one for the default.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EdgeId {
    pub from: BlockIndex,
    pub slot: u32,
}

/// How a block ends.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Exit {
    /// A return, or unreachable code.
    Leave,
    Jump(Edge),
    Branch {
        then: Edge,
        otherwise: Edge,
    },
    Switch {
        cases: Vec<Edge>,
        default: Edge,
    },
}

impl Exit {
    /// The outgoing edges in slot order.
    pub fn edges(&self) -> impl Iterator<Item = Edge> + '_ {
        let (cases, last): (&[Edge], _) = match self {
            Self::Leave => (&[], [None, None]),
            Self::Jump(edge) => (&[], [Some(*edge), None]),
            Self::Branch { then, otherwise } => (&[], [Some(*then), Some(*otherwise)]),
            Self::Switch { cases, default } => (cases, [Some(*default), None]),
        };
        cases.iter().copied().chain(last.into_iter().flatten())
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Block {
    pub exit: Exit,
    /// The block has no phis or effects and only its branch uses its values, so it can be evaluated
    /// inside an `&&` or `||`.
    pub expression_only: bool,
    /// The block has no barrier, derivative, wave or quad op, so it does not matter which lanes run
    /// it together.
    pub movable: bool,
}

/// Block 0 is the entry, and every edge must name one of the blocks. Blocks that the entry does not
/// reach are left out of the tree.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Graph {
    pub blocks: Vec<Block>,
}
