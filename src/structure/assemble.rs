//! Writes the laid-out graph as a tree, innermost first.

use std::collections::LinkedList;

use super::flow::{Flow, Kind, Link, PerVertex, Route, VertexId};
use super::graph::BlockIndex;
use super::tree::{Arm, Body, BreakIf, Condition, Node, Tree};

/// Statements that are not yet in the arena. A linked list joins in constant time, which long
/// flattened chains need.
#[derive(Clone, Default)]
struct Code {
    nodes: LinkedList<Node>,
    /// Control never gets to its end.
    exits: bool,
    depth: u32,
    size: usize,
}

impl Code {
    fn push(&mut self, node: Node) {
        self.exits = matches!(node, Node::Break | Node::Continue | Node::Leave(_));
        self.size += 1;
        self.nodes.push_back(node);
    }

    fn append(&mut self, mut later: Self) {
        // Only a funnel whose links all became `continue` can be dead code.
        if !self.exits {
            self.nodes.append(&mut later.nodes);
            self.exits = later.exits;
            self.depth = self.depth.max(later.depth);
            self.size += later.size;
        }
    }
}

/// `vertices` lists each vertex before those that are written in or after it.
pub fn assemble(flow: Flow, vertices: &[VertexId], irreducible: bool) -> Tree {
    let mut assembler =
        Assembler { flow: &flow, codes: flow.table(Code::default()), arena: Vec::new() };
    for &vertex in vertices.iter().rev().filter(|&&vertex| !flow[vertex].continued) {
        assembler.codes[vertex] = assembler.vertex(vertex);
    }
    let code = assembler.take(VertexId::START);
    let depth = code.depth;
    let root = assembler.store(code);
    let arena = assembler.arena;
    Tree { arena, root, selectors: flow.selectors, depth, irreducible }
}

struct Assembler<'a> {
    flow: &'a Flow,
    codes: PerVertex<Code>,
    arena: Vec<Node>,
}

impl Assembler<'_> {
    fn vertex(&mut self, id: VertexId) -> Code {
        let flow = self.flow;
        let vertex = &flow[id];
        let mut code = Code::default();
        vertex.block.into_iter().for_each(|block| code.push(Node::Block(block)));
        vertex.resets.iter().for_each(|&selector| code.push(Node::Select(selector, 0)));
        match &vertex.kind {
            Kind::Leave(block) => code.push(Node::Leave(*block)),
            Kind::Jump | Kind::Body { .. } => code.append(self.link(&vertex.links[0])),
            Kind::End { .. } => {}
            Kind::Branch(condition) => {
                let (then, otherwise) = (self.link(&vertex.links[0]), self.link(&vertex.links[1]));
                self.push_branch(&mut code, condition.clone(), then, otherwise);
            }
            Kind::Switch(block, slots) => self.push_switch(&mut code, *block, slots, &vertex.links),
            Kind::Loop(header) => self.push_loop(&mut code, *header, &vertex.links),
        }

        let labels: Vec<_> = flow.labels_backwards(id).collect();
        for &label in labels.iter().rev() {
            let body = self.take(label);
            match flow[label].guard.clone() {
                Some(guard) => self.push_if(&mut code, guard, body, Code::default()),
                None => code.append(body),
            }
        }
        code
    }

    fn link(&mut self, link: &Link) -> Code {
        let mut code = Code::default();
        link.copies.into_iter().for_each(|edge| code.push(Node::Edge(edge)));
        link.selects.iter().for_each(|&(selector, value)| code.push(Node::Select(selector, value)));
        match link.route {
            Route::Fall => {}
            Route::Inline => code.append(self.take(link.target)),
            Route::Break => code.push(Node::Break),
            Route::Continue => code.push(Node::Continue),
        }
        code
    }

    /// An arm that exits goes first and needs no `else`; of two, the shallower, which keeps chains flat.
    fn push_branch(&mut self, code: &mut Code, condition: Condition, then: Code, otherwise: Code) {
        let swap = match (then.exits, otherwise.exits) {
            (true, true) => (otherwise.depth, otherwise.size) < (then.depth, then.size),
            (false, false) if then.size > 0 && otherwise.size > 0 => condition.is_mostly_negated(),
            (false, false) => then.size == 0,
            (_, otherwise_exits) => otherwise_exits,
        };
        let condition = condition.negated_if(swap);
        let (then, otherwise) = if swap { (otherwise, then) } else { (then, otherwise) };
        if then.exits {
            self.push_if(code, condition, then, Code::default());
            code.append(otherwise);
        } else {
            self.push_if(code, condition, then, otherwise);
        }
    }

    fn push_if(&mut self, code: &mut Code, condition: Condition, then: Code, otherwise: Code) {
        let (then, otherwise) = (self.nest(code, then), self.nest(code, otherwise));
        code.push(Node::If { condition, then, otherwise });
    }

    fn push_switch(
        &mut self,
        code: &mut Code,
        block: BlockIndex,
        slots: &[Vec<u32>],
        links: &[Link],
    ) {
        let mut exits = true;
        let mut arms = Vec::with_capacity(links.len());
        for (slots, link) in slots.iter().zip(links) {
            let body = self.link(link);
            exits &= body.exits;
            arms.push(Arm { slots: slots.clone(), body: self.nest(code, body) });
        }
        code.push(Node::Switch { block, arms });
        code.exits = exits;
    }

    fn push_loop(&mut self, code: &mut Code, header: BlockIndex, links: &[Link]) {
        let body = self.link(&links[0]);
        let (continuing, break_if) = self.continuing(links[0].target).unwrap_or_default();
        let (body, continuing) = (self.nest(code, body), self.nest(code, continuing));
        code.push(Node::Loop { header, body, continuing, break_if });
        match links.get(1) {
            Some(after) => code.append(self.link(after)),
            None => code.exits = true,
        }
    }

    /// A latch becomes `continuing` only if a `continue` needs it; otherwise it just ends the body.
    fn continuing(&self, body: VertexId) -> Option<(Code, Option<BreakIf>)> {
        let latch = &self.flow[self.flow.labels_backwards(body).nth(1)?];
        let mut code = Code::default();
        code.push(Node::Block(latch.block.filter(|_| latch.continued)?));
        let Kind::Branch(condition) = &latch.kind else {
            latch.links[0].copies.into_iter().for_each(|edge| code.push(Node::Edge(edge)));
            return Some((code, None));
        };
        let leaving = usize::from(latch.links[1].route == Route::Break);
        let condition = condition.clone().negated_if(leaving == 1);
        let (leave, repeat) = (latch.links[leaving].copies, latch.links[1 - leaving].copies);
        Some((code, Some(BreakIf { condition, leave, repeat })))
    }

    fn take(&mut self, vertex: VertexId) -> Code {
        std::mem::take(&mut self.codes[vertex])
    }

    fn nest(&mut self, outer: &mut Code, inner: Code) -> Body {
        outer.depth = outer.depth.max(inner.depth + 1);
        outer.size += inner.size;
        self.store(inner)
    }

    fn store(&mut self, code: Code) -> Body {
        let start = self.arena.len() as u32;
        self.arena.extend(code.nodes);
        Body { start, end: self.arena.len() as u32 }
    }
}
