//! Writes the laid-out graph as a tree, innermost first.

use smallvec::SmallVec;

use super::flow::{Flow, Kind, Link, PerVertex, Route, VertexId};
use super::graph::BlockIndex;
use super::tree::{Arm, Body, BreakIf, Condition, Node, Tree};

/// A node that is not yet in the arena, and the one that follows it.
struct Draft {
    node: Node,
    next: u32,
}

/// A list of drafts. It joins another in constant time, which long flattened chains need.
#[derive(Clone, Copy, Default)]
struct Code {
    first: u32,
    last: u32,
    length: u32,
    /// Control never gets to its end.
    exits: bool,
    depth: u32,
    /// Nested nodes included.
    size: u32,
}

/// `vertices` lists each vertex before those that are written in or after it.
pub fn assemble(flow: Flow, vertices: &[VertexId], irreducible: bool) -> Tree {
    let room = 3 * vertices.len();
    let (drafts, arena) = (Vec::with_capacity(room), Vec::with_capacity(room));
    let mut assembler =
        Assembler { flow: &flow, codes: flow.table(Code::default()), drafts, arena };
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
    drafts: Vec<Draft>,
    arena: Vec<Node>,
}

impl Assembler<'_> {
    fn vertex(&mut self, id: VertexId) -> Code {
        let flow = self.flow;
        let vertex = &flow[id];
        let mut code = Code::default();
        vertex.block.into_iter().for_each(|block| self.push(&mut code, Node::Block(block)));
        vertex.resets.iter().for_each(|&selector| self.push(&mut code, Node::Select(selector, 0)));
        match &vertex.kind {
            Kind::Leave(block) => self.push(&mut code, Node::Leave(*block)),
            Kind::Jump | Kind::Body { .. } => self.push_link(&mut code, &vertex.links[0]),
            Kind::End { .. } => {}
            Kind::Branch(condition) => {
                let (then, otherwise) = (self.link(&vertex.links[0]), self.link(&vertex.links[1]));
                self.push_branch(&mut code, condition.clone(), then, otherwise);
            }
            Kind::Switch(block, slots) => self.push_switch(&mut code, *block, slots, &vertex.links),
            Kind::Loop(header) => self.push_loop(&mut code, *header, &vertex.links),
        }

        let labels: SmallVec<[_; 4]> = flow.labels_backwards(id).collect();
        for &label in labels.iter().rev() {
            let body = self.take(label);
            match flow[label].guard.clone() {
                Some(guard) => self.push_if(&mut code, guard, body, Code::default()),
                None => self.append(&mut code, body),
            }
        }
        code
    }

    fn link(&mut self, link: &Link) -> Code {
        let mut code = Code::default();
        self.push_link(&mut code, link);
        code
    }

    fn push_link(&mut self, code: &mut Code, link: &Link) {
        link.copies.into_iter().for_each(|edge| self.push(code, Node::Edge(edge)));
        for &(selector, value) in &link.selects {
            self.push(code, Node::Select(selector, value));
        }
        match link.route {
            Route::Fall => {}
            Route::Inline => {
                let inline = self.take(link.target);
                self.append(code, inline);
            }
            Route::Break => self.push(code, Node::Break),
            Route::Continue => self.push(code, Node::Continue),
        }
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
            self.append(code, otherwise);
        } else {
            self.push_if(code, condition, then, otherwise);
        }
    }

    fn push_if(&mut self, code: &mut Code, condition: Condition, then: Code, otherwise: Code) {
        let (then, otherwise) = (self.nest(code, then), self.nest(code, otherwise));
        self.push(code, Node::If { condition, then, otherwise });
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
        self.push(code, Node::Switch { block, arms });
        code.exits = exits;
    }

    fn push_loop(&mut self, code: &mut Code, header: BlockIndex, links: &[Link]) {
        let body = self.link(&links[0]);
        let (continuing, break_if) = self.continuing(links[0].target).unwrap_or_default();
        let (body, continuing) = (self.nest(code, body), self.nest(code, continuing));
        self.push(code, Node::Loop { header, body, continuing, break_if });
        match links.get(1) {
            Some(after) => self.push_link(code, after),
            None => code.exits = true,
        }
    }

    /// A latch becomes `continuing` only if a `continue` needs it; otherwise it just ends the body.
    fn continuing(&mut self, body: VertexId) -> Option<(Code, Option<BreakIf>)> {
        let flow = self.flow;
        let latch = &flow[flow.labels_backwards(body).nth(1)?];
        let mut code = Code::default();
        self.push(&mut code, Node::Block(latch.block.filter(|_| latch.continued)?));
        let Kind::Branch(condition) = &latch.kind else {
            latch.links[0]
                .copies
                .into_iter()
                .for_each(|edge| self.push(&mut code, Node::Edge(edge)));
            return Some((code, None));
        };
        let leaving = usize::from(latch.links[1].route == Route::Break);
        let condition = condition.clone().negated_if(leaving == 1);
        let (leave, repeat) = (latch.links[leaving].copies, latch.links[1 - leaving].copies);
        Some((code, Some(BreakIf { condition, leave, repeat })))
    }

    #[inline]
    fn push(&mut self, code: &mut Code, node: Node) {
        let exits = matches!(node, Node::Break | Node::Continue | Node::Leave(_));
        let at = self.drafts.len() as u32;
        self.drafts.push(Draft { node, next: 0 });
        self.join(code, Code { first: at, last: at, length: 1, exits, depth: 0, size: 1 });
    }

    fn append(&mut self, code: &mut Code, later: Code) {
        // Only a funnel whose links all became `continue` can be dead code.
        if !code.exits {
            self.join(code, later);
        }
    }

    #[inline]
    fn join(&mut self, code: &mut Code, later: Code) {
        if later.length > 0 {
            match code.length {
                0 => code.first = later.first,
                _ => self.drafts[code.last as usize].next = later.first,
            }
            code.last = later.last;
        }
        code.length += later.length;
        code.exits = later.exits;
        code.depth = code.depth.max(later.depth);
        code.size += later.size;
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
        let mut at = code.first;
        self.arena.extend((0..code.length).map(|_| {
            let draft = &mut self.drafts[at as usize];
            at = draft.next;
            std::mem::replace(&mut draft.node, Node::Break)
        }));
        Body { start, end: self.arena.len() as u32 }
    }
}
