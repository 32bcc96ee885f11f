//! Finds an earlier instruction that is equal to a new one.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use hashbrown::HashTable;
use rustc_hash::FxHasher;

use super::{BlockId, Effect, Function, Inst, NumberOfValue, Op, Value};
use crate::structure::Dominators;

const END: u32 = u32::MAX;
/// How many instructions are listed under one operand. Any more go to the hash table.
const MAX_LISTED: usize = 6;

struct Entry {
    hash: u32,
    epoch: u32,
    value: Value,
    block: BlockId,
    /// The next entry of its list.
    next: u32,
}

/// Equal instructions have the same newest operand, so each is listed under that. Those lists are
/// used in about the order that they lie in memory. One hash table would be used at random, and
/// miss the processor's caches in a large function.
pub(super) struct Available {
    dominators: Arc<Dominators>,
    first_listed: NumberOfValue,
    listed: Vec<Entry>,
    unlisted: HashTable<Entry>,
    /// Changes wherever memory may have, so that reads match only within one stretch.
    epoch: u32,
    /// The block that is meant instead of the given one, where the dominators are of another graph.
    pub stand_in: Option<BlockId>,
}

impl Available {
    /// `values` is about how many the function will have.
    pub fn new(dominators: Arc<Dominators>, values: usize) -> Self {
        Self {
            dominators,
            first_listed: NumberOfValue::with_room_for(values + values / 2),
            listed: Vec::with_capacity(values / 2),
            unlisted: HashTable::new(),
            epoch: 0,
            stand_in: None,
        }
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
        let is_equal = |entry: &Entry| {
            (entry.hash, entry.epoch) == (hash, epoch) && {
                let known = &function[entry.value];
                known.op == inst.op && known.ty == inst.ty && known.args == inst.args
            }
        };
        let reuse_or_replace = |entry: &mut Entry| {
            if self.dominators.dominates(entry.block, block) {
                return Some(entry.value);
            }
            (entry.value, entry.block) = (value, block);
            None
        };

        let mut newest = Value::ABSENT;
        inst.args.for_each_padded(|arg| newest = newest.max(arg));
        let first = self.first_listed.get(newest).unwrap_or(END);
        let (mut next, mut length) = (first, 0);
        while let Some(entry) = self.listed.get_mut(next as usize) {
            if is_equal(entry) {
                return reuse_or_replace(entry);
            }
            (next, length) = (entry.next, length + 1);
        }
        let entry = Entry { hash, epoch, value, block, next: first };
        if length < MAX_LISTED {
            self.first_listed.set(newest, self.listed.len() as u32);
            self.listed.push(entry);
        } else if let Some(known) = self.unlisted.find_mut(entry.wide_hash(), is_equal) {
            return reuse_or_replace(known);
        } else {
            self.unlisted.insert_unique(entry.wide_hash(), entry, Entry::wide_hash);
        }
        None
    }
}

impl Entry {
    /// The table looks at both ends of a hash.
    fn wide_hash(&self) -> u64 {
        u64::from(self.hash) << 32 | u64::from(self.hash)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::{Builder, Math, Module, Origin, Scalar, Type};

    #[test]
    fn equal_instructions_are_shared_however_many_have_one_operand() {
        let (mut module, mut function) = (Module::default(), Function::new(String::new()));
        let ty = Type::Scalar(Scalar::F32);
        let params: Vec<_> = (0..10 * MAX_LISTED)
            .map(|_| function.add_param(BlockId::ENTRY, ty, Origin::NONE))
            .collect();
        let (&newest, others) = params.split_last().unwrap();
        let dominators = function.dominators();
        let mut b = Builder::new(&mut module, &mut function, BlockId::ENTRY);
        b.start_sharing(dominators, 0);
        let mut products = || -> Vec<_> {
            others.iter().map(|&it| b.emit(Op::Math(Math::FMul), ty, &[it, newest])).collect()
        };
        let (first, again) = (products(), products());
        assert_eq!(first, again);
        assert_eq!(function[BlockId::ENTRY].insts, first);
    }
}
