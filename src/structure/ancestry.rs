//! A growing tree that finds a node's ancestor at any depth in logarithmic time, by skew-binary
//! jump pointers (Myers, "An Applicative Random-Access Stack").

#[derive(Clone, Copy)]
struct Entry {
    parent: usize,
    jump: usize,
    depth: usize,
}

/// Nodes are numbered as they are added; the root is 0, and is its own parent.
pub struct Ancestry(Vec<Entry>);

impl Ancestry {
    pub fn with_root() -> Self {
        Self(vec![Entry { parent: 0, jump: 0, depth: 0 }])
    }

    pub fn add_child(&mut self, parent: usize) -> usize {
        let near = self.0[parent];
        let far = self.0[near.jump];
        let doubles = near.depth - far.depth == far.depth - self.depth(far.jump);
        self.0.push(Entry {
            parent,
            jump: if doubles { far.jump } else { parent },
            depth: near.depth + 1,
        });
        self.0.len() - 1
    }

    pub fn parent(&self, node: usize) -> usize {
        self.0[node].parent
    }

    pub fn depth(&self, node: usize) -> usize {
        self.0[node].depth
    }

    /// The node itself if it is no deeper than `depth`.
    pub fn ancestor_at(&self, mut node: usize, depth: usize) -> usize {
        while self.depth(node) > depth {
            let Entry { parent, jump, .. } = self.0[node];
            node = if self.depth(jump) >= depth { jump } else { parent };
        }
        node
    }

    pub fn contains(&self, outer: usize, inner: usize) -> bool {
        self.ancestor_at(inner, self.depth(outer)) == outer
    }

    /// The child of `outer` on the way down to `inner`.
    pub fn child_towards(&self, outer: usize, inner: usize) -> usize {
        self.ancestor_at(inner, self.depth(outer) + 1)
    }
}
