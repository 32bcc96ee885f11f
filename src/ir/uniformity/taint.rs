//! A graph along whose edges non-uniformity spreads.

use crate::ir::Origin;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Node(u32);

impl Node {
    /// The one that was added `count` nodes later.
    pub fn plus(self, count: usize) -> Self {
        Self(self.0 + count as u32)
    }

    /// The inverse of [`Self::plus`].
    pub fn after(self, first: Self) -> Option<usize> {
        self.0.checked_sub(first.0).map(|count| count as usize)
    }
}

#[derive(Clone, Copy, Default)]
struct State {
    is_tainted: bool,
    /// The node's own branch, or else the last one that the taint passed on its way here.
    branch: Origin,
    last_edge: Option<u32>,
}

pub struct Taint {
    nodes: Vec<State>,
    /// Each edge's target, and the previous edge from the same node.
    edges: Vec<(Node, Option<u32>)>,
}

impl Default for Taint {
    fn default() -> Self {
        Self { nodes: vec![State::default()], edges: Vec::new() }
    }
}

impl Taint {
    /// What may differ between threads.
    pub const SOURCE: Node = Node(0);

    /// Adds `count` nodes, and gives the first.
    pub fn add(&mut self, count: usize) -> Node {
        let first = self.nodes.len();
        self.nodes.resize(first + count, State::default());
        Node(first as u32)
    }

    /// A node that is tainted if any of `inputs` is.
    pub fn join(&mut self, inputs: &[Node]) -> Node {
        let node = self.add(1);
        inputs.iter().for_each(|&input| self.link(input, node));
        node
    }

    /// A node for the branch at `origin`, which decides on `condition`.
    pub fn branch(&mut self, condition: Node, origin: Origin) -> Node {
        let node = self.join(&[condition]);
        self.nodes[node.0 as usize].branch = origin;
        node
    }

    pub fn link(&mut self, from: Node, to: Node) {
        let previous = self.nodes[from.0 as usize].last_edge.replace(self.edges.len() as u32);
        self.edges.push((to, previous));
    }

    /// Taints all that the source reaches. `more` may name further successors of each tainted node.
    pub fn spread(&mut self, mut more: impl FnMut(Node, &mut Vec<Node>)) {
        let mut queue = std::collections::VecDeque::from([Self::SOURCE]);
        let mut successors = Vec::new();
        self.nodes[0].is_tainted = true;
        while let Some(node) = queue.pop_front() {
            let State { branch, mut last_edge, .. } = self.nodes[node.0 as usize];
            while let Some(edge) = last_edge {
                let (target, previous) = self.edges[edge as usize];
                successors.push(target);
                last_edge = previous;
            }
            more(node, &mut successors);
            for next in successors.drain(..) {
                let state = &mut self.nodes[next.0 as usize];
                if !std::mem::replace(&mut state.is_tainted, true) {
                    if state.branch == Origin::NONE {
                        state.branch = branch;
                    }
                    queue.push_back(next);
                }
            }
        }
    }

    /// After [`Self::spread`]: if the node is tainted, the branch to blame.
    pub fn blame(&self, node: Node) -> Option<Origin> {
        let state = self.nodes[node.0 as usize];
        state.is_tainted.then_some(state.branch)
    }
}
