//! The if/loop/switch tree as indented lines that lead to instructions.

use std::sync::Arc;

use super::FlowBlock;
use super::regions::Construct;
use crate::app::code::{CodeText, Language};
use crate::app::selection::Run;
use crate::structure::{Body, Condition, Node, Tree};

/// Deeper rows are indented no further, which keeps the text linear.
const MAX_INDENT: usize = 60;

pub struct Outline {
    pub code: Arc<CodeText>,
    pub rows: Vec<Row>,
}

pub struct Row {
    pub depth: usize,
    pub part: Part,
    /// Its own instructions: a block, or the branches behind a condition.
    pub runs: Vec<Run>,
}

/// What a row is of the function's structure.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Block(usize),
    Opening(Construct),
    Else,
    Other,
}

enum Item<'a> {
    Node(&'a Node),
    Line(String, Part, Vec<Run>),
}

impl Outline {
    pub fn new(tree: &Tree, blocks: &[FlowBlock]) -> Self {
        let writer = Writer { tree, blocks };
        let (mut text, mut rows) = (String::new(), Vec::new());
        let mut pending: Vec<_> = writer.body(tree.root, 0).rev().collect();
        while let Some((depth, item)) = pending.pop() {
            match item {
                Item::Node(node) => pending.extend(writer.expand(node, depth).into_iter().rev()),
                Item::Line(line, part, runs) => {
                    text.extend([&"  ".repeat(depth.min(MAX_INDENT)), &line, "\n"]);
                    rows.push(Row { depth, part, runs });
                }
            }
        }
        Self { code: Arc::new(CodeText::new(text, Language::Outline)), rows }
    }

    /// What choosing a row selects: its own instructions or, for a `loop`, `else` or `case`, all
    /// those under it.
    pub fn runs_of(&self, index: usize) -> Vec<&Run> {
        let Some([row, rest @ ..]) = self.rows.get(index..) else { return Vec::new() };
        let under = rest.iter().take_while(|inner| row.runs.is_empty() && inner.depth > row.depth);
        [row].into_iter().chain(under).flat_map(|row| &row.runs).collect()
    }
}

struct Writer<'a> {
    tree: &'a Tree,
    blocks: &'a [FlowBlock],
}

impl<'a> Writer<'a> {
    /// Phi copies are left out.
    fn nodes(&self, body: Body) -> impl DoubleEndedIterator<Item = &'a Node> + use<'a> {
        self.tree.nodes(body).iter().filter(|node| !matches!(node, Node::Edge(_)))
    }

    fn body(
        &self,
        body: Body,
        depth: usize,
    ) -> impl DoubleEndedIterator<Item = (usize, Item<'a>)> + use<'a> {
        self.nodes(body).map(move |node| (depth, Item::Node(node)))
    }

    fn expand(&self, node: &'a Node, depth: usize) -> Vec<(usize, Item<'a>)> {
        let keyword = |text: &str, part| (depth, Item::Line(text.to_owned(), part, Vec::new()));
        let plain =
            |depth, text: &str| (depth, Item::Line(text.to_owned(), Part::Other, Vec::new()));
        let test = |depth, (keyword, part), condition: &Condition| {
            let mut runs = Vec::new();
            let text = format!("{keyword} {}", self.condition(condition, &mut runs));
            (depth, Item::Line(text, part, runs))
        };
        let (mut items, branch) = (Vec::new(), ("if", Part::Opening(Construct::If)));
        match node {
            Node::Block(block) => {
                let (part, block) = (Part::Block(block.index()), &self.blocks[block.index()]);
                let text = format!("block {}  // {}", block.name, block.summary());
                items.push((depth, Item::Line(text, part, vec![block.run.clone()])));
            }
            // An arm of phi copies alone would show as empty.
            Node::If { condition, then, otherwise } if self.nodes(*then).next().is_none() => {
                items.push(test(depth, branch, &negation(condition)));
                items.extend(self.body(*otherwise, depth + 1));
            }
            Node::If { condition, then, otherwise } => {
                items.push(test(depth, branch, condition));
                items.extend(self.body(*then, depth + 1));
                if self.nodes(*otherwise).next().is_some() {
                    items.push(keyword("else", Part::Else));
                    items.extend(self.body(*otherwise, depth + 1));
                }
            }
            Node::Switch { block, arms } => {
                let block = &self.blocks[block.index()];
                let text = format!("switch {}", block.condition);
                items.push((
                    depth,
                    Item::Line(text, Part::Opening(Construct::Switch), vec![block.run.last()]),
                ));
                for arm in arms {
                    let labels =
                        arm.slots.iter().filter_map(|&slot| block.labels.get(slot as usize));
                    let labels = labels.cloned().collect::<Vec<_>>().join(", ");
                    let keyword = if labels == "default" { "" } else { "case " };
                    items.push(plain(depth + 1, &format!("{keyword}{labels}")));
                    items.extend(self.body(arm.body, depth + 2));
                }
            }
            Node::Loop { body, continuing, break_if, .. } => {
                items.push(keyword("loop", Part::Opening(Construct::Loop)));
                items.extend(self.body(*body, depth + 1));
                if self.nodes(*continuing).next().is_some() || break_if.is_some() {
                    items.push(plain(depth + 1, "continuing"));
                    items.extend(self.body(*continuing, depth + 2));
                    items.extend(
                        break_if
                            .iter()
                            .map(|b| test(depth + 2, ("break if", Part::Other), &b.condition)),
                    );
                }
            }
            Node::Leave(block) => {
                let runs = vec![self.blocks[block.index()].run.last()];
                items.push((depth, Item::Line("return".to_owned(), Part::Other, runs)));
            }
            Node::Select(selector, value) => {
                items.push(plain(depth, &format!("$path{} = {value}", selector.0)));
            }
            Node::Break => items.push(plain(depth, "break")),
            Node::Continue => items.push(plain(depth, "continue")),
            Node::Edge(_) => {}
        }
        items
    }

    /// Recurses at most [`Condition::MAX_DEPTH`] deep.
    fn condition(&self, condition: &Condition, runs: &mut Vec<Run>) -> String {
        let (parts, separator) = match condition {
            Condition::Branch { block, negated } => {
                let block = &self.blocks[block.index()];
                runs.push(block.run.last());
                return format!("{}{}", if *negated { "!" } else { "" }, block.condition);
            }
            Condition::Selector { selector, value, negated } => {
                return format!(
                    "$path{} {} {value}",
                    selector.0,
                    if *negated { "!=" } else { "==" }
                );
            }
            Condition::All(parts) => (parts, " && "),
            Condition::Any(parts) => (parts, " || "),
        };
        let parts: Vec<_> = parts.iter().map(|part| self.condition(part, runs)).collect();
        format!("({})", parts.join(separator))
    }
}

/// Recurses at most [`Condition::MAX_DEPTH`] deep.
fn negation(condition: &Condition) -> Condition {
    match *condition {
        Condition::Branch { block, negated } => Condition::Branch { block, negated: !negated },
        Condition::Selector { selector, value, negated } => {
            Condition::Selector { selector, value, negated: !negated }
        }
        Condition::All(ref parts) => Condition::Any(parts.iter().map(negation).collect()),
        Condition::Any(ref parts) => Condition::All(parts.iter().map(negation).collect()),
    }
}
