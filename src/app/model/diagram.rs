//! A function's graph with some regions folded into single nodes, laid out.

use std::sync::Arc;

use super::drawing::Drawings;
use super::regions::{Construct, Folds, Part, RegionId};
use super::{Flow, Layout};
use crate::app::look::counted;
use crate::finding::InstructionId;

pub struct Diagram {
    pub flow: Arc<Flow>,
    /// The entry first, and then by their first blocks.
    pub nodes: Vec<Node>,
    pub layout: Layout,
    pub drawings: Arc<Drawings>,
    /// For each block.
    owners: Vec<usize>,
}

pub struct Node {
    pub part: Part,
    /// The first is where it is entered.
    pub blocks: Vec<usize>,
    pub title: String,
    /// A block's instructions, or a region's blocks.
    pub size: String,
    pub notable: String,
    /// The innermost open region that starts with it.
    pub heads: Option<RegionId>,
    /// In the order of the layout's ports.
    pub exits: Vec<Exit>,
}

pub struct Exit {
    pub to: usize,
    pub label: String,
    /// The edges between blocks that it stands for.
    pub edges: Vec<[usize; 2]>,
}

impl Node {
    fn new(flow: &Flow, part: Part) -> Self {
        let blocks = match part {
            Part::Block(block) => vec![block],
            Part::Region(id) => flow.regions.blocks(id).to_vec(),
        };
        let first = &flow.blocks[blocks[0]];
        let (title, size) = match part {
            Part::Block(_) => (first.name.clone(), counted(first.run.indices.len(), "instruction")),
            Part::Region(id) => (flow.region_title(id), counted(blocks.len(), "block")),
        };
        let heads =
            flow.regions.around(part).next().filter(|&id| flow.regions.blocks(id)[0] == blocks[0]);
        Self { part, notable: flow.notable(&blocks), blocks, title, size, heads, exits: Vec::new() }
    }

    pub fn is_folded(&self) -> bool {
        matches!(self.part, Part::Region(_))
    }

    pub fn summary(&self) -> String {
        if self.notable.is_empty() {
            self.size.clone()
        } else {
            format!("{}: {}", self.size, self.notable)
        }
    }
}

impl Diagram {
    pub fn new(flow: Arc<Flow>, folds: &Folds) -> Self {
        let mut nodes: Vec<_> =
            flow.regions.visible(folds).into_iter().map(|it| Node::new(&flow, it)).collect();
        nodes.sort_by_key(|node| (!node.blocks.contains(&0), node.blocks[0]));
        let mut owners = vec![0; flow.blocks.len()];
        for (index, node) in nodes.iter().enumerate() {
            node.blocks.iter().for_each(|&block| owners[block] = index);
        }
        for (index, node) in nodes.iter_mut().enumerate() {
            node.exits = exits(&flow, (index, node), &owners);
        }
        let targets = nodes.iter().map(|node| node.exits.iter().map(|exit| exit.to).collect());
        let layout = Layout::new(&targets.collect::<Vec<_>>());
        Self { drawings: Arc::new(Drawings::new(&nodes, &layout)), flow, nodes, layout, owners }
    }

    pub fn node_of(&self, block: usize) -> usize {
        self.owners[block]
    }

    pub fn instructions(&self, node: usize) -> impl Iterator<Item = InstructionId> {
        self.nodes[node].blocks.iter().flat_map(|&block| self.flow.blocks[block].run.ids())
    }
}

fn exits(flow: &Flow, (index, node): (usize, &Node), owners: &[usize]) -> Vec<Exit> {
    let mut exits = Vec::<Exit>::new();
    for &from in &node.blocks {
        let block = &flow.blocks[from];
        for (port, &target) in block.successors.iter().enumerate() {
            let (to, edge) = (owners[target], [from, target]);
            let Part::Region(id) = node.part else {
                let label = block.labels.get(port).cloned().unwrap_or_default();
                exits.push(Exit { to, label, edges: vec![edge] });
                continue;
            };
            // An edge back to its start may belong to a loop around it.
            let is_outer = target == node.blocks[0]
                && flow.regions[id].construct == Construct::If
                && node.heads.is_some_and(|outer| flow.regions[outer].construct == Construct::Loop);
            match exits.iter_mut().find(|exit| exit.to == to) {
                _ if to == index && !is_outer => {}
                Some(exit) => exit.edges.push(edge),
                None => exits.push(Exit { to, label: String::new(), edges: vec![edge] }),
            }
        }
    }
    exits
}
