//! The walk that most passes share: visit each instruction, and keep or replace it.

use super::available::Available;
use super::function::Progress;
use super::*;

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

    #[inline]
    pub fn resolve(&mut self, value: Value) -> Value {
        match self.0.get(value.index()) {
            Some(Some(_)) => self.resolve_chain(value),
            _ => value,
        }
    }

    fn resolve_chain(&mut self, value: Value) -> Value {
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
                let inst = &mut function.values[value.index()];
                for arg in inst.args.iter_mut() {
                    if let Some(Some(_)) = self.0.get(arg.index()) {
                        (*arg, inst.progress) = (self.resolve(*arg), Progress::New);
                    }
                }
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
    /// Rewrites each function that has an instruction of interest; see [`Function::rewrite_if`].
    pub fn rewrite_if(
        &mut self,
        is_of_interest: impl Fn(&Inst) -> bool,
        mut visit: impl FnMut(&mut Builder<'_>, &Inst) -> Option<Value>,
    ) {
        self.for_each_function(|module, function| {
            if function.insts().any(&is_of_interest) {
                function.rewrite_if(module, &is_of_interest, &mut visit);
            }
        });
    }
}

impl Function {
    /// Folds and shares whatever was added or changed outside a rewrite.
    pub fn settle(&mut self, module: &mut Module) {
        self.rewrite_if(module, |_| false, |_, _| None);
    }

    /// Visits each instruction after those that dominate it, with its operands already replaced.
    ///
    /// `visit` returns `None` to keep it, or builds what takes its place and returns that (absent
    /// where nothing uses the result). New instructions, and those whose operands change, are
    /// folded and shared. Blocks that the entry does not reach are emptied.
    pub fn rewrite(
        &mut self,
        module: &mut Module,
        visit: impl FnMut(&mut Builder<'_>, &Inst) -> Option<Value>,
    ) {
        self.rewrite_if(module, |_| true, visit);
    }

    /// As [`Self::rewrite`], and `visit` is also told which value the instruction was.
    pub fn rewrite_each(
        &mut self,
        module: &mut Module,
        mut visit: impl FnMut(&mut Builder<'_>, Value, &Inst) -> Option<Value>,
    ) {
        self.rewrite(module, |b, inst| visit(b, b.visited, inst));
    }

    /// As [`Self::rewrite`], and faster: only instructions of interest are visited.
    pub fn rewrite_if(
        &mut self,
        module: &mut Module,
        is_of_interest: impl Fn(&Inst) -> bool,
        mut visit: impl FnMut(&mut Builder<'_>, &Inst) -> Option<Value>,
    ) {
        let dominators = self.dominators();
        if dominators.reverse_postorder().len() < self.blocks.len() {
            for block in self.block_ids().filter(|&block| !dominators.is_reachable(block)) {
                self[block] = Block::default();
            }
        }
        let count = self.values.len();
        let mut walk = Walk {
            replacements: Replacements(vec![None; count]),
            has_changed: vec![false; count],
            has_any_changed: false,
        };
        let mut b = Builder::new(module, self, BlockId::ENTRY);
        b.available = Some(Available::new(dominators.clone(), count / 4));
        let mut spare = Vec::new();
        for &block in dominators.reverse_postorder() {
            b.block = block;
            b.forget_reads();
            spare.clear();
            spare.reserve(b.function[block].insts.len());
            std::mem::swap(&mut b.function[block].insts, &mut spare);
            for &old in &spare {
                let inst = &b[old];
                let is_stale = inst.progress == Progress::New
                    || walk.has_any_changed
                        && inst.args.iter().any(|arg| walk.has_changed[arg.index()]);
                if is_of_interest(inst) {
                    walk.revisit(&mut b, old, is_stale, &mut visit);
                } else if is_stale {
                    walk.revisit(&mut b, old, is_stale, &mut |_, _| None);
                } else {
                    walk.keep(&mut b, old);
                }
            }
            b.function[block].terminator.map_values(|value| walk.replacements.resolve(value));
        }
        walk.replacements.move_names(self);
    }
}

struct Walk {
    replacements: Replacements,
    /// By value: it was replaced or got other operands, so its users may now fold.
    has_changed: Vec<bool>,
    has_any_changed: bool,
}

impl Walk {
    fn replace(&mut self, old: Value, new: Value) {
        if old != new {
            (self.has_changed[old.index()], self.has_any_changed) = (true, true);
            self.replacements.set(old, new);
        }
    }

    /// For an instruction that has nothing left to fold.
    #[inline]
    fn keep(&mut self, b: &mut Builder<'_>, old: Value) {
        let inst = &b[old];
        if inst.progress != Progress::Shared {
            return self.replace(old, b.share(old));
        }
        if matches!(b.module.effect(inst.op), Effect::Write | Effect::Barrier) {
            b.forget_reads();
        }
        b.function[b.block].insts.push(old);
    }

    fn revisit(
        &mut self,
        b: &mut Builder<'_>,
        old: Value,
        is_stale: bool,
        visit: &mut dyn FnMut(&mut Builder<'_>, &Inst) -> Option<Value>,
    ) {
        let mut inst = b[old].clone();
        if is_stale {
            let mut has_changed = inst.progress == Progress::New;
            for arg in inst.args.iter_mut() {
                let new = self.replacements.resolve(*arg);
                has_changed |= std::mem::replace(arg, new) != new;
            }
            self.has_changed[old.index()] = has_changed;
            self.has_any_changed |= has_changed;
        }
        (b.origin, b.is_precise, b.visited) = (inst.origin, inst.is_precise, old);
        match visit(b, &inst) {
            Some(new) => {
                b.credit(new, inst.origin);
                self.replace(old, new);
            }
            None if is_stale => self.replace(old, b.place(inst, Some(old))),
            None => self.keep(b, old),
        }
    }
}
