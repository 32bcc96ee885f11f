//! Fills the structurer's tree with statements. Every local is assigned, and none declared yet.

use super::{Binding, Case, Local, Locals, Placement, Set, Source, Statement, Test, copies};
use crate::ir::{BlockId, Function, Op, Origin, Terminator, Type, Value};
use crate::structure::{Arm, Body, BreakIf, Condition, EdgeId, Node, Tree};

struct Filler<'a> {
    function: &'a Function,
    tree: &'a Tree,
    locals: &'a mut Locals,
    selectors: Vec<Local>,
    /// The branch that led here.
    origin: Origin,
}

pub fn statements(function: &Function, tree: &Tree, locals: &mut Locals) -> Vec<Statement> {
    let selectors = tree.selectors.iter().map(|range| match range.values {
        ..=2 => locals.add(Type::BOOL, Value::ABSENT, "flag"),
        _ => locals.add(Type::I32, Value::ABSENT, "path"),
    });
    let selectors = selectors.collect();
    let mut out = Vec::with_capacity(locals.list.len() + 2 * function.blocks.len());
    Filler { function, tree, locals, selectors, origin: Origin::NONE }.fill(tree.root, &mut out);
    out
}

/// The finished statements of a function of one block, where each named value is a `let`.
pub fn straight_line(function: &Function, locals: &mut Locals) -> Vec<Statement> {
    let block = &function[BlockId::ENTRY];
    let mut out = Vec::with_capacity(2 + block.insts.len() / 2);
    for &value in &block.insts {
        match locals.placements[value.index()] {
            Placement::Named => {
                let (local, origin) = (locals.add_home(function, value), function[value].origin);
                let source = Source::Compute(value);
                out.push(Statement::Set(Set { local, source, binding: Binding::Let, origin }));
            }
            Placement::Effect => out.push(Statement::Effect(value)),
            Placement::Unused | Placement::Inline => {}
        }
    }
    if let Terminator::Return(value) = block.terminator {
        out.push(Statement::Return(value, block.origin));
    }
    out
}

impl Filler<'_> {
    fn fill(&mut self, body: Body, out: &mut Vec<Statement>) {
        self.tree.nodes(body).iter().for_each(|node| self.node(node, out));
    }

    /// Grows at the end of `outer`, so that its own list is allocated once.
    fn body(&mut self, body: Body, outer: &mut Vec<Statement>) -> Vec<Statement> {
        let start = outer.len();
        self.fill(body, outer);
        outer.split_off(start)
    }

    fn node(&mut self, node: &Node, out: &mut Vec<Statement>) {
        let function = self.function;
        match *node {
            Node::Block(id) => self.block(id, out),
            Node::Edge(edge) => self.edge(edge, out),
            Node::If { ref condition, then, otherwise } => {
                let (test, origin) = (self.test(condition), self.origin);
                let then = self.body(then, out);
                self.origin = origin;
                let otherwise = self.body(otherwise, out);
                out.push(Statement::If { test, then, otherwise, origin });
            }
            Node::Switch { block, ref arms } => {
                let cases = arms.iter().map(|arm| self.case(block, arm, out)).collect();
                let (selector, origin) =
                    (function[block].terminator.operand(), function[block].origin);
                out.push(Statement::Switch { selector, cases, origin });
            }
            Node::Loop { body, continuing, ref break_if, .. } => {
                let (body, mut continuing) = (self.body(body, out), self.body(continuing, out));
                let break_if = break_if.as_ref().map(|exit| self.break_if(exit, &mut continuing));
                out.push(Statement::Loop { body, continuing, break_if, origin: self.origin });
            }
            Node::Break => out.push(Statement::Break(self.origin)),
            Node::Continue => out.push(Statement::Continue(self.origin)),
            // Unreachable code simply runs on: a `return` there could make a barrier non-uniform.
            Node::Leave(id) => {
                if let Terminator::Return(value) = function[id].terminator {
                    out.push(Statement::Return(value, function[id].origin));
                }
            }
            Node::Select(selector, number) => {
                let local = self.selectors[selector.0 as usize];
                out.push(Statement::assign(local, Source::Number(number), self.origin));
            }
        }
    }

    fn block(&mut self, id: BlockId, out: &mut Vec<Statement>) {
        for &value in &self.function[id].insts {
            match (self.locals.placements[value.index()], self.locals.home(value)) {
                (Placement::Effect, _) => out.push(Statement::Effect(value)),
                (_, Some(local)) => {
                    let origin = self.function[value].origin;
                    out.push(Statement::assign(local, Source::Compute(value), origin));
                }
                _ => {}
            }
        }
        self.origin = self.function[id].origin;
    }

    fn edge(&mut self, id: EdgeId, out: &mut Vec<Statement>) {
        let block = &self.function[id.from];
        if let Some(edge) = block.terminator.edge(id.slot as usize) {
            copies::copy(self.function, edge, block.origin, self.locals, out);
        }
    }

    fn case(&mut self, block: BlockId, arm: &Arm, outer: &mut Vec<Statement>) -> Case {
        let cases = match &self.function[block].terminator {
            Terminator::Switch { cases, .. } => &cases[..],
            _ => &[],
        };
        let values: Vec<_> =
            arm.slots.iter().filter_map(|&slot| Some(cases.get(slot as usize)?.0)).collect();
        self.origin = self.function[block].origin;
        Case {
            is_default: values.len() < arm.slots.len(),
            values,
            body: self.body(arm.body, outer),
        }
    }

    /// The copies may change what the condition reads, so it is evaluated before them.
    fn break_if(&mut self, exit: &BreakIf, out: &mut Vec<Statement>) -> Test {
        let (test, origin) = (self.test(&exit.condition), self.origin);
        let [then, otherwise] = [exit.leave, exit.repeat].map(|edge| {
            let mut copies = Vec::new();
            edge.into_iter().for_each(|edge| self.edge(edge, &mut copies));
            copies
        });
        if then.is_empty() && otherwise.is_empty() {
            return test;
        }
        let local = self.locals.add(Type::BOOL, Value::ABSENT, "done");
        out.push(Statement::assign(local, Source::Test(test.into()), origin));
        let done = Test::Equals { local, number: 1, negated: false };
        out.push(Statement::If { test: done.clone(), then, otherwise, origin });
        done
    }

    fn test(&self, condition: &Condition) -> Test {
        match *condition {
            Condition::Branch { block, negated } => {
                match self.function[self.function[block].terminator.operand()].op {
                    Op::KeepInLoop => Test::Always(!negated),
                    Op::Const(bits) => Test::Always((bits != 0) != negated),
                    _ => Test::Branch { block, negated },
                }
            }
            Condition::Selector { selector, value, negated } => {
                Test::Equals { local: self.selectors[selector.0 as usize], number: value, negated }
            }
            Condition::All(ref terms) => Test::all(terms.iter().map(|term| self.test(term))),
            Condition::Any(ref terms) => Test::any(terms.iter().map(|term| self.test(term))),
        }
    }
}
