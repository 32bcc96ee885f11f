//! Orders a block so that each pack stands in one place, after its operands and before its users.
//!
//! An instruction stays where it is, unless it has to wait for a pack's last lane. Whatever is not
//! pure keeps its order. A pack that would have to come before itself is given up.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::Pack;
use crate::ir::{BlockId, Effect, Function, Module, Value};

const NONE: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub enum Item {
    Single(Value),
    /// Its place in the list of packs.
    Pack(u32),
}

#[derive(Clone, Copy)]
struct Slot {
    pack: u32,
    /// Its position in the block while it is held back, and otherwise `NONE`.
    held_at: u32,
    /// How many earlier instructions it still waits for.
    waits_for: u32,
    /// The latest entry of [`Schedule::waits`] for it.
    latest_wait: u32,
}

pub struct Schedule<'a> {
    packs: &'a [Pack],
    /// Indexed by pack: how many of its lanes have all their operands placed.
    arrivals: Vec<u8>,
    /// Indexed by value.
    slots: Vec<Slot>,
    held_count: usize,
    /// An instruction that waits, and the next that waits for the same.
    waits: Vec<(Value, u32)>,
    /// Held instructions that wait no longer, with their positions.
    ready: BinaryHeap<Reverse<(u32, Value)>>,
    items: Vec<Item>,
}

impl<'a> Schedule<'a> {
    pub fn new(function: &Function, packs: &'a [Pack]) -> Self {
        let empty = Slot { pack: NONE, held_at: NONE, waits_for: 0, latest_wait: NONE };
        let mut slots = vec![empty; function.values.len()];
        for (at, pack) in (0..).zip(packs) {
            pack.lanes.iter().for_each(|lane| slots[lane.index()].pack = at);
        }
        let (waits, ready, items) = Default::default();
        Self { packs, arrivals: vec![0; packs.len()], slots, held_count: 0, waits, ready, items }
    }

    pub fn order(&mut self, module: &Module, function: &Function, block: BlockId) -> &[Item] {
        let insts = &function[block].insts;
        self.waits.clear();
        self.items.clear();
        self.items.reserve(insts.len());
        let mut last_pinned = Value::ABSENT;
        for (position, &value) in (0..).zip(insts) {
            let (is_lane, mut waits_for) = (self.slot(value).pack != NONE, 0);
            if self.held_count > 0 {
                let inst = &function[value];
                inst.args.iter().for_each(|&arg| waits_for += self.wait(value, arg));
                if !is_lane && module.effect(inst.op) != Effect::Pure {
                    waits_for += self.wait(value, std::mem::replace(&mut last_pinned, value));
                }
            }
            if waits_for == 0 && !is_lane {
                self.items.push(Item::Single(value));
                continue;
            }
            self.held_count += 1;
            let slot = self.slot(value);
            (slot.held_at, slot.waits_for) = (position, waits_for);
            if waits_for == 0 {
                self.arrive(value);
                self.place_ready();
            }
        }
        if self.held_count > 0 {
            insts.iter().for_each(|&value| self.give_up_if_held(value));
        }
        &self.items
    }

    /// The first instruction that is still held waits for nothing but the other lanes of its pack.
    fn give_up_if_held(&mut self, value: Value) {
        let Slot { pack, held_at, .. } = *self.slot(value);
        let Some(pack) = self.packs.get(pack as usize).filter(|_| held_at != NONE) else { return };
        for &lane in pack.lanes.iter() {
            let slot = &mut self.slots[lane.index()];
            slot.pack = NONE;
            if slot.waits_for == 0 {
                self.ready.push(Reverse((slot.held_at, lane)));
            }
        }
        self.place_ready();
    }

    fn slot(&mut self, value: Value) -> &mut Slot {
        &mut self.slots[value.index()]
    }

    /// Counts 1 if `user` has to wait.
    #[inline]
    fn wait(&mut self, user: Value, earlier: Value) -> u32 {
        let slot = &mut self.slots[earlier.index()];
        if slot.held_at == NONE {
            return 0;
        }
        self.waits.push((user, slot.latest_wait));
        slot.latest_wait = self.waits.len() as u32 - 1;
        1
    }

    #[inline]
    fn place_ready(&mut self) {
        while let Some(Reverse((_, value))) = self.ready.pop() {
            self.arrive(value);
        }
    }

    /// For a held instruction whose operands are all placed.
    fn arrive(&mut self, value: Value) {
        let at = self.slot(value).pack;
        let Some(pack) = self.packs.get(at as usize) else {
            self.items.push(Item::Single(value));
            return self.release(value);
        };
        self.arrivals[at as usize] += 1;
        if usize::from(self.arrivals[at as usize]) == pack.lanes.len() {
            self.items.push(Item::Pack(at));
            pack.lanes.iter().for_each(|&lane| self.release(lane));
        }
    }

    #[inline]
    fn release(&mut self, value: Value) {
        self.held_count -= 1;
        self.slot(value).held_at = NONE;
        let mut next = self.slot(value).latest_wait;
        while let Some(&(user, before)) = self.waits.get(next as usize) {
            let slot = &mut self.slots[user.index()];
            slot.waits_for -= 1;
            if slot.waits_for == 0 {
                self.ready.push(Reverse((slot.held_at, user)));
            }
            next = before;
        }
    }
}
