//! The walk that most passes share: visit each instruction, and keep or replace it.

use std::sync::Arc;

use super::available::Available;
use super::function::Progress;
use super::*;
use crate::structure::Dominators;

/// Which value takes the place of which.
#[derive(Default)]
pub struct Replacements(NumberOfValue);

impl Replacements {
    pub fn set(&mut self, old: Value, new: Value) {
        if old != new {
            self.0.set(old, new.0);
        }
    }

    #[inline]
    fn next(&self, value: Value) -> Option<Value> {
        self.0.get(value).map(Value)
    }

    #[inline]
    pub fn resolve(&mut self, value: Value) -> Value {
        match self.next(value) {
            None => value,
            Some(next) if self.next(next).is_none() => next,
            Some(_) => self.resolve_chain(value),
        }
    }

    #[inline(never)]
    fn resolve_chain(&mut self, value: Value) -> Value {
        let mut last = value;
        while let Some(next) = self.next(last) {
            last = next;
        }
        let mut step = value;
        while let Some(next) = self.next(step) {
            self.0.set(step, last.0);
            step = next;
        }
        last
    }

    /// Whether any of `args` changed.
    #[inline]
    fn resolve_all(&mut self, args: &mut Args) -> bool {
        let mut has_changed = false;
        args.map_padded(|old| {
            let new = self.resolve(old);
            has_changed |= new != old;
            new
        });
        has_changed
    }

    /// Changes every use in `function`, and hands names on to the new values.
    pub fn apply(&mut self, function: &mut Function) {
        if self.0.is_untouched() {
            return;
        }
        for block in &mut function.blocks {
            for value in &block.insts {
                let inst = &mut function.values[value.index()];
                if self.resolve_all(&mut inst.args) {
                    inst.progress = Progress::New;
                }
            }
            block.terminator.map_values(|value| self.resolve(value));
        }
        self.move_names(function);
    }

    fn move_names(&mut self, function: &mut Function) {
        function.move_labels(self);
        if function.names.is_empty() {
            return;
        }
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
        let mut id = FunctionId(0);
        while let Some(function) = self.functions.get(id.index()) {
            if function.insts().any(&is_of_interest) {
                self.with_function(id, |module, function| {
                    function.rewrite_if(module, &is_of_interest, &mut visit);
                });
            }
            id.0 += 1;
        }
    }
}

impl Function {
    /// Folds and shares whatever was added or changed outside a rewrite.
    pub fn settle(&mut self, module: &mut Module) {
        let is_settled = self.insts().all(|inst| inst.progress.is_final())
            && self.dominators().reverse_postorder().len() == self.blocks.len();
        if is_settled {
            self.move_labels(&mut Replacements::default());
        } else {
            self.rewrite_if(module, |_| false, |_, _| None);
        }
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
        let mut walk = Walk::start(module, self);
        let mut insts = Vec::new();
        for &block in walk.dominators.clone().reverse_postorder() {
            walk.enter(block, &mut insts);
            for &old in &insts {
                let inst = &walk.b[old];
                let (is_stale, progress) = (walk.is_stale(inst), inst.progress);
                if is_of_interest(inst) {
                    walk.revisit(old, is_stale, Some(&mut visit));
                } else if is_stale {
                    walk.revisit(old, is_stale, None);
                } else {
                    walk.keep(old, progress);
                }
            }
            walk.leave(block);
        }
        walk.replacements.move_names(walk.b.function);
    }
}

type Visit<'v> = &'v mut dyn FnMut(&mut Builder<'_>, &Inst) -> Option<Value>;

struct Walk<'a> {
    b: Builder<'a>,
    dominators: Arc<Dominators>,
    replacements: Replacements,
    /// Indexed by value: it was replaced or got other operands, so its users may now fold.
    has_changed: Vec<bool>,
}

impl<'a> Walk<'a> {
    fn start(module: &'a mut Module, function: &'a mut Function) -> Self {
        let dominators = function.dominators();
        if dominators.reverse_postorder().len() < function.blocks.len() {
            for block in function.block_ids().filter(|&block| !dominators.is_reachable(block)) {
                function[block] = Block::default();
            }
        }
        let count = function.values.len();
        let mut b = Builder::new(module, function, BlockId::ENTRY);
        b.available = Some(Available::new(dominators.clone(), count));
        let replacements = Replacements(NumberOfValue::with_room_for(count));
        Self { b, dominators, replacements, has_changed: vec![false; count] }
    }

    /// Moves the block's instructions to `insts`, whose room the block takes in exchange.
    fn enter(&mut self, block: BlockId, insts: &mut Vec<Value>) {
        self.b.block = block;
        self.b.forget_reads();
        let own = &mut self.b.function[block].insts;
        insts.clear();
        insts.reserve(own.len() + own.len() / 2);
        std::mem::swap(own, insts);
    }

    fn leave(&mut self, block: BlockId) {
        self.b.function[block].terminator.map_values(|value| self.replacements.resolve(value));
    }

    #[inline(always)]
    fn is_stale(&self, inst: &Inst) -> bool {
        let mut is_stale = inst.progress == Progress::New;
        inst.args.for_each_padded(|arg| is_stale |= self.has_changed[arg.index()]);
        is_stale
    }

    #[inline]
    fn replace(&mut self, old: Value, new: Value) {
        if old != new {
            self.has_changed[old.index()] = true;
            self.replacements.set(old, new);
        }
    }

    /// For an instruction that has nothing left to fold.
    #[inline(always)]
    fn keep(&mut self, old: Value, progress: Progress) {
        if !progress.is_final() {
            let new = self.b.share(old);
            return self.replace(old, new);
        }
        if progress == Progress::Unique {
            self.b.forget_reads();
        }
        self.b.function[self.b.block].insts.push(old);
    }

    fn revisit(&mut self, old: Value, is_stale: bool, visit: Option<Visit<'_>>) {
        let b = &mut self.b;
        let mut inst = b[old].clone();
        if is_stale {
            self.has_changed[old.index()] =
                self.replacements.resolve_all(&mut inst.args) || inst.progress == Progress::New;
        }
        (b.origin, b.is_precise, b.visited) = (inst.origin, inst.is_precise, old);
        let new = match visit.and_then(|visit| visit(b, &inst)) {
            Some(new) => {
                b.credit(new, inst.origin);
                new
            }
            None if is_stale => b.place(inst, Some(old)),
            None => return self.keep(old, inst.progress),
        };
        self.replace(old, new);
    }
}
