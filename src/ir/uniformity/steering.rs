//! The values that a compiler must prove uniform before it accepts a barrier under a branch.

use rustc_hash::{FxHashMap, FxHashSet};

use super::PostDominators;
use crate::ir::*;

/// After this many levels of branches that decide branches, every branch counts.
const MAX_ROUNDS: usize = 8;

impl Function {
    /// The blocks with an instruction that passes `test`.
    pub fn blocks_with(&self, test: impl Fn(&Inst) -> bool) -> FxHashSet<BlockId> {
        self.block_ids().filter(|&id| self[id].insts.iter().any(|&it| test(&self[it]))).collect()
    }

    /// Whether a branch decides if, or how often, one of `blocks` runs.
    pub fn is_any_conditional(&self, blocks: &FxHashSet<BlockId>) -> bool {
        !blocks.is_empty()
            && PostDominators::of(self).deciding(blocks.iter().copied()).contains(&true)
    }

    /// The values that the branches at the ends of `blocks` may depend on.
    pub fn steering(
        &self,
        module: &Module,
        blocks: impl Iterator<Item = BlockId>,
    ) -> FxHashSet<Value> {
        let mut pending: Vec<_> = blocks.map(|it| self[it].terminator.operand()).collect();
        let kept = self.insts().filter(|inst| self.may_be_read_back(module, inst));
        pending.extend(kept.flat_map(|inst| inst.args.iter()));
        let mut passed: FxHashMap<Value, Vec<Value>> = FxHashMap::default();
        for edge in self.blocks.iter().flat_map(|block| block.terminator.edges()) {
            for (&param, &arg) in self[edge.target].params.iter().zip(&edge.args) {
                passed.entry(param).or_default().push(arg);
            }
        }
        let mut found = FxHashSet::default();
        while let Some(value) = pending.pop() {
            if found.insert(value) {
                let incoming = passed.get(&value).into_iter().flatten();
                pending.extend(self[value].args.iter().chain(incoming));
            }
        }
        found
    }

    /// The values that decide whether one of `blocks` runs.
    pub fn steering_to(&self, module: &Module, mut blocks: FxHashSet<BlockId>) -> FxHashSet<Value> {
        let after = PostDominators::of(self);
        blocks.extend(self.blocks_with(|inst| self.may_be_read_back(module, inst)));
        let mut senders = FxHashSet::default();
        for _ in 0..MAX_ROUNDS {
            let is_deciding = after.deciding(blocks.iter().chain(&senders).copied());
            let branches =
                self.block_ids().filter(|id| is_deciding[id.index()] || senders.contains(id));
            let found = self.steering(module, branches);
            // A parameter also depends on which edge was taken.
            let known = senders.len();
            for id in self.block_ids() {
                if self[id].params.iter().any(|param| found.contains(param)) {
                    senders.extend(after.predecessors(id).iter().copied());
                }
            }
            if senders.len() == known {
                return found;
            }
        }
        self.steering(module, self.block_ids())
    }

    /// Whether its operands may come back through a variable of the thread's own.
    fn may_be_read_back(&self, module: &Module, inst: &Inst) -> bool {
        let is_own = |id: GlobalId| {
            matches!(module[id].space, AddressSpace::Function | AddressSpace::Private)
        };
        match inst.op {
            Op::Store => self.root_global(inst.arg(0)).is_some_and(is_own),
            Op::Call(id) => {
                matches!(module[id].body, CalleeBody::Function(_)) && module.changes_memory(inst)
            }
            _ => false,
        }
    }
}
