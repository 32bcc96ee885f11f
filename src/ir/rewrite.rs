//! The walk that most passes share: visit each instruction, and keep or replace it.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::*;
use crate::structure::Dominators;

/// Instructions that a later, equal one can reuse.
pub(super) struct Available {
    dominators: Dominators,
    known: FxHashMap<(Op, Type, Args, u32), (Value, BlockId)>,
    /// Changes wherever memory may have, so that reads match only within one stretch.
    epoch: u32,
}

impl Available {
    pub(super) fn find_or_add(
        &mut self,
        inst: &Inst,
        effect: Effect,
        block: BlockId,
        value: Value,
    ) -> Option<Value> {
        let epoch = match effect {
            Effect::Pure if inst.op != Op::KeepInLoop => 0,
            Effect::Read | Effect::Convergent | Effect::Pure => self.epoch,
            _ => {
                self.epoch += 1;
                return None;
            }
        };
        match self.known.entry((inst.op, inst.ty, inst.args.clone(), epoch)) {
            Entry::Occupied(entry) if self.dominators.dominates(entry.get().1, block) => {
                Some(entry.get().0)
            }
            entry => {
                entry.insert_entry((value, block));
                None
            }
        }
    }
}

/// Which value takes the place of which.
#[derive(Default)]
pub struct Replacements(Vec<Option<Value>>);

impl Replacements {
    pub fn set(&mut self, old: Value, new: Value) {
        if old != new {
            if self.0.len() <= old.index() {
                self.0.resize(old.index() + 1, None);
            }
            self.0[old.index()] = Some(new);
        }
    }

    pub fn resolve(&mut self, value: Value) -> Value {
        let mut last = value;
        while let Some(&Some(next)) = self.0.get(last.index()) {
            last = next;
        }
        let mut step = value;
        while let Some(Some(next)) = self.0.get_mut(step.index()) {
            step = std::mem::replace(next, last);
        }
        last
    }

    /// Changes every use in `function`, and hands names on to the new values.
    pub fn apply(&mut self, function: &mut Function) {
        if self.0.is_empty() {
            return;
        }
        for block in &mut function.blocks {
            for value in &block.insts {
                let args = &mut function.values[value.index()].args;
                args.iter_mut().for_each(|arg| *arg = self.resolve(*arg));
            }
            block.terminator.map_values(|value| self.resolve(value));
        }
        self.move_names(function);
    }

    fn move_names(&mut self, function: &mut Function) {
        function.move_labels(self);
        let mut moved: Vec<_> =
            function.names.extract_if(|&old, _| self.resolve(old) != old).collect();
        moved.sort_unstable();
        for (old, name) in moved {
            let new = self.resolve(old);
            if !function[new].op.is_floating() {
                function.names.entry(new).or_insert(name);
            }
        }
    }
}

impl Module {
    /// Rewrites every function; see [`Function::rewrite`].
    pub fn rewrite(&mut self, mut visit: impl FnMut(&mut Builder<'_>, &Inst) -> Option<Value>) {
        self.for_each_function(|module, function| function.rewrite(module, &mut visit));
    }

    /// As [`Self::rewrite`], but skips functions that have no instruction of interest.
    pub fn rewrite_if(
        &mut self,
        is_of_interest: impl Fn(&Inst) -> bool,
        mut visit: impl FnMut(&mut Builder<'_>, &Inst) -> Option<Value>,
    ) {
        self.for_each_function(|module, function| {
            if function.insts().any(&is_of_interest) {
                function.rewrite(module, |b, inst| is_of_interest(inst).then(|| visit(b, inst))?);
            }
        });
    }
}

impl Function {
    /// Visits each instruction after those that dominate it, with its operands already replaced.
    ///
    /// `visit` returns `None` to keep it, or builds what takes its place and returns that (absent
    /// where nothing uses the result). Kept and new instructions alike are folded and shared.
    /// Blocks that the entry does not reach are emptied.
    pub fn rewrite(
        &mut self,
        module: &mut Module,
        mut visit: impl FnMut(&mut Builder<'_>, &Inst) -> Option<Value>,
    ) {
        self.rewrite_each(module, |b, _, inst| visit(b, inst));
    }

    /// As [`Self::rewrite`], and `visit` is also told which value the instruction was.
    pub fn rewrite_each(
        &mut self,
        module: &mut Module,
        mut visit: impl FnMut(&mut Builder<'_>, Value, &Inst) -> Option<Value>,
    ) {
        let dominators = self.dominators();
        let order = dominators.reverse_postorder().to_vec();
        for block in self.block_ids().filter(|&block| !dominators.is_reachable(block)) {
            self[block] = Block::default();
        }
        let mut replacements = Replacements(vec![None; self.values.len()]);
        let mut known = FxHashMap::default();
        known.reserve(self.blocks.iter().map(|block| block.insts.len()).sum());
        let mut b = Builder::new(module, self, BlockId::ENTRY);
        b.available = Some(Available { dominators, known, epoch: 0 });
        for block in order {
            b.block = block;
            if let Some(available) = &mut b.available {
                available.epoch += 1;
            }
            let fresh = Vec::with_capacity(b.function[block].insts.len());
            for old in std::mem::replace(&mut b.function[block].insts, fresh) {
                let mut inst = b[old].clone();
                inst.args.iter_mut().for_each(|arg| *arg = replacements.resolve(*arg));
                (b.origin, b.is_precise, b.visited) = (inst.origin, inst.is_precise, old);
                let new = match visit(&mut b, old, &inst) {
                    Some(new) => {
                        b.credit(new, inst.origin);
                        new
                    }
                    None => b.place(inst, Some(old)),
                };
                replacements.set(old, new);
            }
            b.function[block].terminator.map_values(|value| replacements.resolve(value));
        }
        replacements.move_names(self);
    }
}
