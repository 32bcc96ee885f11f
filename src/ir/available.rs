//! Finds an earlier instruction that is equal to a new one.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use rustc_hash::FxHasher;

use super::{BlockId, Effect, Function, Inst, Op, Value};
use crate::structure::Dominators;

const END: u32 = u32::MAX;

struct Entry {
    hash: u32,
    epoch: u32,
    value: Value,
    block: BlockId,
    /// The next entry of its bucket.
    next: u32,
}

/// A chained hash table whose keys are the function's own instructions, so none is copied.
pub(super) struct Available {
    dominators: Arc<Dominators>,
    buckets: Vec<u32>,
    entries: Vec<Entry>,
    /// Changes wherever memory may have, so that reads match only within one stretch.
    epoch: u32,
    /// The block that is meant instead of the given one, where the dominators are of another graph.
    pub stand_in: Option<BlockId>,
}

impl Available {
    pub fn new(dominators: Arc<Dominators>, expected: usize) -> Self {
        let buckets = vec![END; (2 * expected).next_power_of_two()];
        let entries = Vec::with_capacity(expected);
        Self { dominators, buckets, entries, epoch: 0, stand_in: None }
    }

    #[inline]
    pub fn forget_reads(&mut self) {
        self.epoch += 1;
    }

    /// The value that equals `inst` and dominates `block`; if there is none, `value` becomes it.
    #[inline]
    pub fn find_or_add(
        &mut self,
        function: &Function,
        inst: &Inst,
        effect: Effect,
        (block, value): (BlockId, Value),
    ) -> Option<Value> {
        let epoch = match effect {
            Effect::Pure if inst.op != Op::KeepInLoop => 0,
            Effect::Read | Effect::Convergent | Effect::Pure => self.epoch,
            _ => {
                self.forget_reads();
                return None;
            }
        };
        let block = self.stand_in.unwrap_or(block);
        let mut hasher = FxHasher::default();
        inst.op.hash(&mut hasher);
        hasher.write_u64(inst.args.mixed_bits() ^ u64::from(epoch) << 8);
        let hash = hasher.finish() as u32;
        let bucket = hash as usize & (self.buckets.len() - 1);
        let mut next = self.buckets[bucket];
        while let Some(entry) = self.entries.get_mut(next as usize) {
            if (entry.hash, entry.epoch) == (hash, epoch) {
                let known = &function[entry.value];
                if known.op == inst.op && known.ty == inst.ty && known.args == inst.args {
                    if self.dominators.dominates(entry.block, block) {
                        return Some(entry.value);
                    }
                    (entry.value, entry.block) = (value, block);
                    return None;
                }
            }
            next = entry.next;
        }
        let next = std::mem::replace(&mut self.buckets[bucket], self.entries.len() as u32);
        self.entries.push(Entry { hash, epoch, value, block, next });
        if self.entries.len() > self.buckets.len() {
            self.grow();
        }
        None
    }

    #[cold]
    fn grow(&mut self) {
        self.buckets = vec![END; 4 * self.buckets.len()];
        let mask = self.buckets.len() - 1;
        for (index, entry) in (0..).zip(&mut self.entries) {
            entry.next = std::mem::replace(&mut self.buckets[entry.hash as usize & mask], index);
        }
    }
}
