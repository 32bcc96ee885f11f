//! The rules for conditions, expressions and calls.

use super::{Signature, Walk};
use crate::ir::uniformity::{Node, Rule, Taint};
use crate::ir::*;
use crate::plan::{Local, Test};

impl Walk<'_, '_> {
    /// The flow once the test has decided.
    pub fn test(&mut self, test: &Test, origin: Origin) -> Node {
        match *test {
            Test::Always(_) => self.flow,
            Test::Branch { block, .. } => {
                let value = self.function[block].terminator.operand();
                let condition = self.expression(|walk, to| walk.operand(value, to));
                self.branch(condition, value, self.function[block].origin)
            }
            Test::Compare { value, .. } => {
                let condition = self.expression(|walk, to| walk.compute(value, to));
                self.branch(condition, value, origin)
            }
            Test::Equals { local, .. } => self.local(local),
            Test::All(ref terms) | Test::Any(ref terms) => {
                let before = self.flow;
                terms.iter().for_each(|term| self.flow = self.test(term, origin));
                std::mem::replace(&mut self.flow, before)
            }
        }
    }

    pub fn branch(&mut self, condition: Node, value: Value, origin: Origin) -> Node {
        if self.graph.trusted.contains(&(self.id, value)) {
            self.graph.conditions.push((condition, (self.id, value)));
            return self.flow;
        }
        let branch = self.graph.taint.branch(condition, origin);
        self.graph.taint.join(&[self.flow, branch])
    }

    pub fn local(&mut self, local: Local) -> Node {
        self.graph.taint.join(&[self.flow, self.variables.get(local)])
    }

    /// A node for what `fill` links to it.
    pub fn expression(&mut self, fill: impl FnOnce(&mut Self, Node)) -> Node {
        let node = self.graph.taint.join(&[self.flow]);
        fill(self, node);
        node
    }

    pub fn operand(&mut self, value: Value, to: Node) {
        match self.locals.home(value) {
            Some(local) => self.graph.taint.link(self.variables.get(local), to),
            None => self.compute(value, to),
        }
    }

    pub fn compute(&mut self, value: Value, to: Node) {
        let inst = &self.function[value];
        let guard = match inst.op {
            Op::Call(id) => return self.call(id, inst, to),
            Op::Store => inst.arg(2),
            Op::Math(Math::And | Math::Or) if inst.ty == Type::BOOL => inst.arg(0),
            _ => Value::ABSENT,
        };
        let before = self.flow;
        if guard != Value::ABSENT {
            self.flow = self.expression(|walk, to| walk.operand(guard, to));
            self.graph.taint.link(self.flow, to);
        }
        inst.args.iter().filter(|&&arg| arg != guard).for_each(|&arg| self.operand(arg, to));
        self.flow = before;
        match inst.op {
            Op::Load => self.read(self.function.root_global(inst.arg(0)), to),
            Op::Store => self.write(self.function.root_global(inst.arg(0)), to),
            Op::Global(id) if self.graph.module[id].space == AddressSpace::Constant => {
                self.read(Some(id), to)
            }
            _ => {}
        }
    }

    fn read(&mut self, global: Option<GlobalId>, to: Node) {
        if let Some(contents) = global.and_then(|id| self.graph.contents(id)) {
            self.graph.taint.link(contents, to);
        }
    }

    fn write(&mut self, global: Option<GlobalId>, from: Node) {
        if let Some(id) = global {
            self.graph.taint.link(from, self.graph.globals.plus(id.index()));
        }
    }

    fn call(&mut self, id: CalleeId, inst: &Inst, to: Node) {
        let (module, traits) = (self.graph.module, &self.graph.traits[id.index()]);
        let args = inst.args.iter().map(|&arg| self.expression(|walk, to| walk.operand(arg, to)));
        let args: Vec<_> = args.collect();
        if let CalleeBody::Function(callee) = module[id].body {
            let Signature { flow, params, result } = self.graph.signatures[callee.index()];
            let count = module[callee].blocks.first().map_or(0, |entry| entry.params.len());
            (0..count).zip(args).for_each(|(at, arg)| self.graph.taint.link(arg, params.plus(at)));
            self.graph.taint.link(self.flow, flow);
            return self.graph.taint.link(result, to);
        }
        let mut result = self.graph.taint.join(&args);
        let passed = inst.args.iter().filter(|&&arg| self.function[arg].ty.scalar().is_none());
        let passed = passed.filter_map(|&arg| self.function.root_global(arg));
        for global in passed.filter(|_| traits.reads_contents).chain(traits.globals.clone()) {
            self.read(Some(global), result);
            self.write(Some(global), result);
        }
        for rule in Rule::ALL.into_iter().filter(|&rule| traits.is_under(rule)) {
            let is_hidden = rule != Rule::Barrier && traits.has_inner_branch;
            let demanded = if is_hidden { Taint::SOURCE } else { self.flow };
            self.graph.demands.push((demanded, rule, inst.origin));
            result = if rule == Rule::Barrier { result } else { Taint::SOURCE };
        }
        if !module[id].is_broadcast() {
            self.graph.taint.link(result, to);
        }
    }
}
