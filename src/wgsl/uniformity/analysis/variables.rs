//! Which node each variable holds at the current statement, and how those of several paths merge.
//!
//! Every change is logged, so a merge costs only what changed since its previous path arrived.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::uniformity::{Node, Taint};
use crate::plan::Local;

pub struct Variables {
    current: Vec<Node>,
    /// Each changed variable, with what it held before.
    log: Vec<(Local, Node)>,
}

/// A moment to return to.
#[derive(Clone, Copy)]
pub struct Mark(usize);

/// A place where paths meet.
pub struct Merge {
    since: Mark,
    pub is_reached: bool,
    nodes: FxHashMap<Local, Node>,
}

impl Variables {
    pub fn new(current: Vec<Node>) -> Self {
        Self { current, log: Vec::new() }
    }

    pub fn get(&self, local: Local) -> Node {
        self.current[local.index()]
    }

    /// For a name that gets no other value, and that no other path can see.
    pub fn bind(&mut self, local: Local, node: Node) {
        self.current[local.index()] = node;
    }

    pub fn set(&mut self, local: Local, node: Node) {
        let before = std::mem::replace(&mut self.current[local.index()], node);
        if before != node {
            self.log.push((local, before));
        }
    }

    pub fn mark(&self) -> Mark {
        Mark(self.log.len())
    }

    /// Each variable that was set since `mark`, with what it held then.
    fn changes(&self, mark: Mark) -> Vec<(Local, Node)> {
        let mut seen = FxHashSet::default();
        self.log[mark.0..].iter().copied().filter(|&(local, _)| seen.insert(local)).collect()
    }

    pub fn restore(&mut self, mark: Mark) {
        self.changes(mark).into_iter().for_each(|(local, before)| self.set(local, before));
    }

    pub fn merge(&self) -> Merge {
        Merge { since: self.mark(), is_reached: false, nodes: FxHashMap::default() }
    }

    /// Leads the current path to `merge`.
    pub fn arrive(&self, merge: &mut Merge, taint: &mut Taint) {
        for (local, before) in self.changes(merge.since) {
            let earlier: &[Node] = if merge.is_reached { &[before] } else { &[] };
            let node = *merge.nodes.entry(local).or_insert_with(|| taint.join(earlier));
            taint.link(self.get(local), node);
        }
        (merge.since, merge.is_reached) = (self.mark(), true);
    }

    /// Goes on from `merge`, once all its paths have arrived.
    pub fn resume(&mut self, merge: Merge) {
        self.restore(merge.since);
        merge.nodes.into_iter().for_each(|(local, node)| self.set(local, node));
    }
}
