//! Judges a tree against its graph: by WGSL's rules, and by running both.

use std::hash::{DefaultHasher, Hash, Hasher};

use crate::structure::*;

/// Structures the graph, and checks everything that must hold for any graph.
pub fn checked(graph: &Graph) -> Tree {
    let tree = structure(graph);
    let mut rules =
        Rules { tree: &tree, graph, uses: vec![0; graph.blocks.len()], nodes: 0, depth: 0 };
    let falls = rules
        .body(tree.root, Place { depth: 0, breaks_loop: false, in_loop: false, ends_loop: false });
    assert!(!falls, "control gets to the end of the function");
    assert_eq!((rules.depth, rules.nodes), (tree.depth, tree.all_nodes().len()));

    let dominators = dominators_of(graph);
    for (index, &uses) in (0..).zip(&rules.uses) {
        assert_eq!(
            uses,
            u32::from(dominators.is_reachable(BlockIndex(index))),
            "uses of block {index}"
        );
    }
    let size: usize = graph.blocks.iter().map(|block| 1 + block.exit.edges().count()).sum();
    assert!(rules.nodes <= 5 * size, "{} nodes for a graph of size {size}", rules.nodes);

    for seed in 0..12 {
        let mut run =
            Run { tree: &tree, graph, seed, steps: 0, at: None, edge: None, selectors: Vec::new() };
        run.selectors.resize(tree.selectors.len(), None);
        assert!(matches!(run.body(tree.root), Err(Jump::Stop)));
    }
    tree
}

pub fn dominators_of(graph: &Graph) -> Dominators {
    Dominators::new(graph.blocks.len(), |block| {
        graph.blocks[block.index()].exit.edges().map(|edge| edge.target)
    })
}

#[derive(Clone, Copy)]
struct Place {
    depth: u32,
    in_loop: bool,
    breaks_loop: bool,
    ends_loop: bool,
}

struct Rules<'a> {
    tree: &'a Tree,
    graph: &'a Graph,
    uses: Vec<u32>,
    nodes: usize,
    depth: u32,
}

impl Rules<'_> {
    /// Returns whether WGSL thinks that control can get to the body's end.
    fn body(&mut self, body: Body, place: Place) -> bool {
        self.depth = self.depth.max(place.depth);
        let nodes = self.tree.nodes(body);
        self.nodes += nodes.len();
        let mut falls = true;
        for (index, node) in nodes.iter().enumerate() {
            assert!(falls, "dead code");
            falls = self.node(
                node,
                Place { ends_loop: place.ends_loop && index + 1 == nodes.len(), ..place },
            );
        }
        falls
    }

    fn node(&mut self, node: &Node, place: Place) -> bool {
        let inner = Place { depth: place.depth + 1, ..place };
        match node {
            Node::Block(block) => self.uses[block.index()] += 1,
            Node::Edge(_) => {}
            Node::Select(selector, value) => {
                assert!(*value < self.tree.selectors[selector.0 as usize].values)
            }
            Node::If { condition, then, otherwise } => {
                assert!(!then.is_empty(), "an if with nothing to do");
                self.condition(condition, true, 1);
                let then_falls = self.body(*then, inner);
                assert!(then_falls || otherwise.is_empty(), "an else after an exit");
                return self.body(*otherwise, inner) || then_falls;
            }
            Node::Switch { block, arms } => {
                let mut slots: Vec<_> = arms.iter().flat_map(|arm| &arm.slots).copied().collect();
                slots.sort_unstable();
                assert!(
                    slots
                        .into_iter()
                        .eq(0..self.graph.blocks[block.index()].exit.edges().count() as u32)
                );
                return arms
                    .iter()
                    .filter(|arm| self.body(arm.body, Place { breaks_loop: false, ..inner }))
                    .count()
                    > 0;
            }
            Node::Loop { body, continuing, break_if, .. } => {
                self.body(
                    *body,
                    Place { in_loop: true, breaks_loop: true, ends_loop: true, ..inner },
                );
                assert!(
                    self.body(*continuing, Place { in_loop: false, breaks_loop: false, ..inner })
                );
                break_if.iter().for_each(|until| self.condition(&until.condition, true, 1));
                return break_if.is_some() || self.breaks(*body);
            }
            Node::Break => assert!(place.breaks_loop, "a break that does not leave a loop"),
            Node::Continue => {
                assert!(place.in_loop && !place.ends_loop, "a stray or trailing continue")
            }
            Node::Leave(_) => {}
        }
        !matches!(node, Node::Break | Node::Continue | Node::Leave(_))
    }

    fn breaks(&self, body: Body) -> bool {
        self.tree.nodes(body).iter().any(|node| match node {
            Node::If { then, otherwise, .. } => self.breaks(*then) || self.breaks(*otherwise),
            node => *node == Node::Break,
        })
    }

    fn condition(&mut self, condition: &Condition, is_first: bool, depth: u32) {
        assert!(depth <= Condition::MAX_DEPTH);
        match condition {
            Condition::Branch { block, .. } if !is_first => {
                assert!(self.graph.blocks[block.index()].expression_only);
                self.uses[block.index()] += 1;
            }
            Condition::Branch { .. } | Condition::Selector { .. } => {}
            Condition::All(terms) | Condition::Any(terms) => {
                for (index, term) in terms.iter().enumerate() {
                    self.condition(term, is_first && index == 0, depth + 1);
                }
            }
        }
    }
}

enum Jump {
    Break,
    Continue,
    Stop,
}

/// Runs the tree in step with the graph: every block must be the one that the graph runs next.
struct Run<'a> {
    tree: &'a Tree,
    graph: &'a Graph,
    seed: u32,
    steps: usize,
    /// The last block to run, and the slot that it takes.
    at: Option<EdgeId>,
    /// The edge whose copies were done since then.
    edge: Option<EdgeId>,
    selectors: Vec<Option<u32>>,
}

impl Run<'_> {
    fn lookup(&self, id: EdgeId) -> Edge {
        self.graph.blocks[id.from.index()].exit.edges().nth(id.slot as usize).unwrap()
    }

    fn enter(&mut self, block: BlockIndex) -> Result<(), Jump> {
        let taken = self.at.map(|id| self.lookup(id));
        assert_eq!(block, taken.map_or(BlockIndex::ENTRY, |edge| edge.target));
        let copied = self.edge.take().map(|id| self.lookup(id));
        assert_eq!(copied, taken.filter(|edge| edge.arguments != ArgumentClass::NONE));

        let mut hasher = DefaultHasher::new();
        (self.seed, self.steps).hash(&mut hasher);
        let random = hasher.finish();
        let slots = self.graph.blocks[block.index()].exit.edges().count().max(1) as u64;
        // Some runs nearly always take the last slot, to get far down a long chain.
        let keeps_going = !(random >> 32).is_multiple_of([1, 1, 8, 256][self.seed as usize % 4]);
        self.at = Some(EdgeId {
            from: block,
            slot: if keeps_going { slots - 1 } else { random % slots } as u32,
        });
        self.steps += 1;
        if self.steps > 100 + self.graph.blocks.len() { Err(Jump::Stop) } else { Ok(()) }
    }

    fn slot_of(&self, block: BlockIndex) -> u32 {
        let at = self.at.unwrap();
        assert_eq!(at.from, block);
        at.slot
    }

    fn copy(&mut self, edge: Option<EdgeId>) {
        assert_eq!(std::mem::replace(&mut self.edge, edge), None);
    }

    fn test(&mut self, condition: &Condition, is_first: bool) -> Result<bool, Jump> {
        Ok(match condition {
            Condition::Branch { block, negated } => {
                if !is_first {
                    self.enter(*block)?;
                }
                (self.slot_of(*block) == 0) != *negated
            }
            Condition::Selector { selector, value, negated } => {
                (self.selectors[selector.0 as usize].unwrap() == *value) != *negated
            }
            Condition::All(terms) | Condition::Any(terms) => {
                let decisive = matches!(condition, Condition::Any(_));
                for (index, term) in terms.iter().enumerate() {
                    if self.test(term, is_first && index == 0)? == decisive {
                        return Ok(decisive);
                    }
                }
                !decisive
            }
        })
    }

    fn body(&mut self, body: Body) -> Result<(), Jump> {
        self.tree.nodes(body).iter().try_for_each(|node| self.node(node))
    }

    fn node(&mut self, node: &Node) -> Result<(), Jump> {
        match node {
            Node::Block(block) => self.enter(*block)?,
            Node::Edge(edge) => self.copy(Some(*edge)),
            Node::Select(selector, value) => self.selectors[selector.0 as usize] = Some(*value),
            Node::If { condition, then, otherwise } => {
                let taken = if self.test(condition, true)? { then } else { otherwise };
                self.body(*taken)?;
            }
            Node::Switch { block, arms } => {
                let slot = self.slot_of(*block);
                self.body(arms.iter().find(|arm| arm.slots.contains(&slot)).unwrap().body)?;
            }
            Node::Loop { body, continuing, break_if, .. } => {
                self.repeat(*body, *continuing, break_if.as_ref())?
            }
            Node::Break => return Err(Jump::Break),
            Node::Continue => return Err(Jump::Continue),
            Node::Leave(block) => {
                assert_eq!(
                    (self.at.unwrap().from, &self.graph.blocks[block.index()].exit),
                    (*block, &Exit::Leave)
                );
                return Err(Jump::Stop);
            }
        }
        Ok(())
    }

    fn repeat(
        &mut self,
        body: Body,
        continuing: Body,
        break_if: Option<&BreakIf>,
    ) -> Result<(), Jump> {
        loop {
            let before = self.steps;
            match self.body(body) {
                Err(Jump::Break) => return Ok(()),
                Err(Jump::Stop) => return Err(Jump::Stop),
                Ok(()) | Err(Jump::Continue) => self.body(continuing)?,
            }
            assert!(self.steps > before, "an iteration that runs no block");
            if let Some(until) = break_if {
                let leaves = self.test(&until.condition, true)?;
                self.copy(if leaves { until.leave } else { until.repeat });
                if leaves {
                    return Ok(());
                }
            }
        }
    }
}
