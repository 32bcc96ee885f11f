//! Removes branches that decide nothing: those on a constant, jumps to a block with no other way
//! in, and those that only pick between values, which become selects.
//!
//! Only pure instructions move, so nothing convergent crosses a branch.

use super::dead_code::incoming_edges;
use crate::ir::*;

/// An arm with more instructions reads better as an `if`.
const MAX_ARM_SIZE: usize = 1;
/// With more selects than this, the condition is better said once.
const MAX_SELECTS: usize = 4;

pub fn simplify(module: &mut Module) {
    module.for_each_function(|module, function| {
        if function.blocks.len() == 1 {
            return;
        }
        if fold_constant_branches(function) {
            function.settle(module);
        }
        let ways_in = incoming_edges(function).iter().map(|edges| edges.len()).collect();
        let order = function.dominators().reverse_postorder().to_vec();
        let mut graph = Graph { module, function, ways_in, replacements: Replacements::default() };
        // Inner diamonds first, and each block is absorbed once.
        order.iter().rev().for_each(|&block| graph.form_selects(block));
        order.iter().for_each(|&block| graph.absorb_successors(block));
        graph.replacements.apply(graph.function);
    });
}

fn fold_constant_branches(function: &mut Function) -> bool {
    let mut has_changed = false;
    for block in function.block_ids() {
        let terminator = &function[block].terminator;
        let taken = match (terminator, function.const_bits(terminator.operand())) {
            (Terminator::Branch { then, otherwise, .. }, Some(bits)) => {
                if bits == 0 {
                    otherwise
                } else {
                    then
                }
            }
            (Terminator::Switch { cases, default, .. }, Some(bits)) => {
                cases.iter().find(|case| u64::from(case.0) == bits).map_or(default, |case| &case.1)
            }
            _ => continue,
        };
        function[block].terminator = Terminator::Jump(taken.clone());
        has_changed = true;
    }
    has_changed
}

struct Graph<'a> {
    module: &'a mut Module,
    function: &'a mut Function,
    ways_in: Vec<usize>,
    replacements: Replacements,
}

impl Graph<'_> {
    /// Where an edge leads once a small, pure block on the way is left out, and that block.
    fn look_through(&self, edge: &Edge) -> (Edge, Option<BlockId>) {
        let block = &self.function[edge.target];
        let is_cheap = |&value: &Value| {
            matches!(
                self.function[value].op,
                Op::Math(_) | Op::Select | Op::Swizzle(_) | Op::Compose
            )
        };
        let is_arm = self.ways_in[edge.target.index()] == 1
            && block.params.is_empty()
            && block.insts.len() <= MAX_ARM_SIZE
            && block.insts.iter().all(is_cheap);
        match &block.terminator {
            Terminator::Jump(next) if is_arm => (next.clone(), Some(edge.target)),
            _ => (edge.clone(), None),
        }
    }

    fn form_selects(&mut self, block: BlockId) {
        let Terminator::Branch { condition, ref then, ref otherwise } =
            self.function[block].terminator
        else {
            return;
        };
        let (then, otherwise) = (self.look_through(then), self.look_through(otherwise));
        let pairs = || then.0.args.iter().copied().zip(otherwise.0.args.iter().copied());
        let differing = || pairs().filter(|(a, b)| a != b);
        if then.0.target != otherwise.0.target
            || self.function[condition].op == Op::KeepInLoop
            || differing().count() > MAX_SELECTS
            || differing().any(|(a, _)| self.function[a].ty.scalar().is_none())
        {
            return;
        }
        let mut origin = self.function[block].origin;
        for arm in [then.1, otherwise.1].into_iter().flatten() {
            let arm = std::mem::take(&mut self.function[arm]);
            origin = self.module.origins.join(origin, arm.origin);
            self.function[block].insts.extend(arm.insts);
        }
        let target = then.0.target;
        let mut b = Builder::new(self.module, self.function, block);
        b.origin = origin;
        let args =
            pairs().map(|(x, y)| if x == y { x } else { b.select(condition, x, y) }).collect();
        b.terminate(Terminator::Jump(Edge { target, args }));
        self.ways_in[target.index()] -= 1;
    }

    fn absorb_successors(&mut self, block: BlockId) {
        while let Terminator::Jump(edge) = &self.function[block].terminator
            && self.ways_in[edge.target.index()] == 1
            && edge.target != block
        {
            let edge = edge.clone();
            let next = std::mem::take(&mut self.function[edge.target]);
            for (&param, &arg) in next.params.iter().zip(&edge.args) {
                let (arg, origin) = (self.replacements.resolve(arg), self.function[param].origin);
                Builder::new(self.module, self.function, block).credit(arg, origin);
                self.replacements.set(param, arg);
            }
            let origin = self.module.origins.join(next.origin, self.function[block].origin);
            let block = &mut self.function[block];
            block.insts.extend(next.insts);
            (block.terminator, block.origin) = (next.terminator, origin);
        }
    }
}
