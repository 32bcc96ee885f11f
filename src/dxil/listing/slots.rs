//! The `!N` of metadata nodes and the `#N` of attribute sets, in the order that LLVM meets them.

use rustc_hash::FxHashMap;

use crate::bitcode::*;

/// An instruction's debug location is a node in the text, though not in the file.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Node {
    Stored(MetadataId),
    Location(DebugLocation),
}

#[derive(Default)]
pub struct Slots {
    /// By number.
    pub nodes: Vec<Node>,
    node_numbers: FxHashMap<Node, usize>,
    /// By number: a list that has this set as its function attributes.
    pub attribute_sets: Vec<AttributesId>,
    attribute_numbers: FxHashMap<AttributesId, usize>,
    pub kind_names: FxHashMap<MetadataKind, String>,
}

impl Slots {
    pub fn new(module: &Module) -> Self {
        let mut slots = Slots {
            kind_names: (module.metadata_kinds.iter())
                .map(|&(kind, name)| (kind, module[name].to_owned()))
                .collect(),
            ..Slots::default()
        };
        let bodies = || module.functions.iter().filter_map(|function| function.body.as_ref());

        for &id in module.named_metadata.iter().flat_map(|named| &named.operands) {
            slots.number_nodes(module, Node::Stored(id));
        }
        for body in bodies() {
            for (id, instruction) in (0..).map(InstId).zip(&body.insts) {
                instruction.kind.for_each_operand(|operand| {
                    if let Operand::Metadata(argument) = operand {
                        slots.number_nodes(module, Node::Stored(argument));
                    }
                });
                let attached = body.attachments_of(id).iter().map(|a| Node::Stored(a.node));
                for node in body.location(id).map(Node::Location).into_iter().chain(attached) {
                    slots.number_nodes(module, node);
                }
            }
        }

        let of_calls = bodies().flat_map(|body| &body.insts).filter_map(|inst| match inst.kind {
            InstKind::Call { info, .. } => info.attributes,
            _ => None,
        });
        slots.number_attributes(
            module,
            module.functions.iter().filter_map(|f| f.attributes).chain(of_calls),
        );
        slots
    }

    pub fn node(&self, module: &Module, node: Node) -> Option<usize> {
        self.node_numbers.get(&canonical(module, node)).copied()
    }

    pub fn attributes(&self, id: Option<AttributesId>) -> Option<usize> {
        self.attribute_numbers.get(&id?).copied()
    }

    /// Numbers a node, then what it refers to, depth first.
    fn number_nodes(&mut self, module: &Module, root: Node) {
        let mut stack = vec![root];
        while let Some(node) = stack.pop() {
            let node = canonical(module, node);
            if self.node_numbers.contains_key(&node) {
                continue;
            }
            let Some(operands) = operands(module, node) else { continue };
            self.node_numbers.insert(node, self.nodes.len());
            self.nodes.push(node);
            stack.extend(operands.into_iter().rev().flatten().map(Node::Stored));
        }
    }

    fn number_attributes(&mut self, module: &Module, uses: impl Iterator<Item = AttributesId>) {
        let mut by_content = FxHashMap::default();
        for id in uses.filter(|&id| !module[id].function.is_empty()) {
            self.attribute_numbers.entry(id).or_insert_with(|| {
                *by_content.entry(&module[id].function).or_insert_with(|| {
                    self.attribute_sets.push(id);
                    self.attribute_sets.len() - 1
                })
            });
        }
    }
}

/// A stored location that is not distinct is the same node as an instruction's equal one.
fn canonical(module: &Module, node: Node) -> Node {
    let Node::Stored(id) = node else { return node };
    match &module[id] {
        Metadata::Debug(stored @ DebugNode { kind: DebugKind::Location, distinct: false, .. }) => {
            Node::Location(DebugLocation {
                line: stored.int("line").unwrap_or(0) as u32,
                column: stored.int("column").unwrap_or(0) as u32,
                scope: stored.reference("scope"),
                inlined_at: stored.reference("inlinedAt"),
            })
        }
        _ => node,
    }
}

/// `None` for strings and values, which are written in place.
fn operands(module: &Module, node: Node) -> Option<Vec<Option<MetadataId>>> {
    match node {
        Node::Location(location) => Some(vec![location.scope, location.inlined_at]),
        Node::Stored(id) => match &module[id] {
            Metadata::Node { operands, .. } => Some(module[*operands].to_vec()),
            Metadata::Debug(node) => {
                // In memory, LLVM keeps the file first in everything but a variable.
                let is_variable =
                    matches!(node.kind, DebugKind::GlobalVariable | DebugKind::LocalVariable);
                let file = node.reference("file").filter(|_| !is_variable);
                let references = node.fields.iter().filter_map(|field| match field {
                    DebugField::Ref(id) => Some(*id),
                    DebugField::Int(_) => None,
                });
                Some([file].into_iter().chain(references).collect())
            }
            _ => None,
        },
    }
}
