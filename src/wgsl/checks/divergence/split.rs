//! Follows one function's threads from where they split to where they meet again.

use rustc_hash::FxHashMap;

use super::Nodes;
use crate::ir::uniformity::{Node, PostDominators};
use crate::ir::{BlockId, Function, Value};

pub(super) struct Split<'a> {
    function: &'a Function,
    pub nodes: Nodes,
    /// The parameters whose value does not depend on the edge that was taken.
    pub reads: FxHashMap<Value, Value>,
    tree: PostDominators,
    /// Indexed by block: itself until it is found divergent, and then a later post-dominator.
    unvisited: Vec<Option<BlockId>>,
    /// Indexed by block: another of its region, or itself if it stands for the region. A region is the
    /// blocks that one group's threads may be spread over at one time.
    regions: Vec<BlockId>,
    /// Indexed by region: what its edges pass to each parameter.
    passed: Vec<FxHashMap<Value, Value>>,
}

impl<'a> Split<'a> {
    pub fn new((function, &nodes): (&'a Function, &Nodes)) -> Self {
        Self {
            function,
            nodes,
            reads: FxHashMap::default(),
            tree: PostDominators::of(function),
            unvisited: function.block_ids().map(Some).collect(),
            regions: function.block_ids().collect(),
            passed: vec![FxHashMap::default(); function.blocks.len()],
        }
    }

    /// If `node` is a block's exit, adds to `next` what its divergence taints.
    pub fn follow(&mut self, node: Node, next: &mut Vec<Node>) {
        let function = self.function;
        let Some(at) = node.after(self.nodes.exits).filter(|&at| at < function.blocks.len()) else {
            return;
        };
        let source = BlockId(at as u32);
        let depth = self.tree.depth(source).max(1);
        for edge in function[source].terminator.edges() {
            for (&arg, &param) in edge.args.iter().zip(&function[edge.target].params) {
                self.pass(source, param, arg, next);
            }
            while let Some(block) =
                self.first_unvisited(edge.target).filter(|&it| self.tree.depth(it) >= depth)
            {
                self.unvisited[block.index()] = self.tree.parent(block);
                next.push(self.nodes.blocks.plus(block.index()));
                for before in self.tree.predecessors(block).to_vec() {
                    self.unite([before, block], next);
                }
            }
        }
    }

    /// A parameter differs between threads once one region passes it two values.
    fn pass(&mut self, from: BlockId, param: Value, arg: Value, next: &mut Vec<Node>) {
        let region = self.region(from);
        if *self.passed[region.index()].entry(param).or_insert(arg) != arg
            && !self.reads.contains_key(&param)
        {
            next.push(self.nodes.value(param));
        }
    }

    fn unite(&mut self, blocks: [BlockId; 2], next: &mut Vec<Node>) {
        let mut regions = blocks.map(|block| self.region(block));
        regions.sort_by_key(|region| self.passed[region.index()].len());
        let [small, large] = regions;
        if small != large {
            self.regions[small.index()] = large;
            for (param, arg) in std::mem::take(&mut self.passed[small.index()]) {
                self.pass(large, param, arg, next);
            }
        }
    }

    fn region(&mut self, mut block: BlockId) -> BlockId {
        while self.regions[block.index()] != block {
            let further = self.regions[self.regions[block.index()].index()];
            self.regions[block.index()] = further;
            block = further;
        }
        block
    }

    fn first_unvisited(&mut self, start: BlockId) -> Option<BlockId> {
        let mut found = Some(start);
        while let Some(block) = found.filter(|it| self.unvisited[it.index()] != found) {
            found = self.unvisited[block.index()];
        }
        let mut step = Some(start);
        while let Some(block) = step.filter(|_| step != found) {
            step = std::mem::replace(&mut self.unvisited[block.index()], found);
        }
        found
    }
}
