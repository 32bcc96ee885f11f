//! Orders a block so that each pack stands in one place, after its operands and before its users.
//!
//! An instruction stays where it is, unless it has to wait for a pack's last lane. Whatever is not
//! pure keeps its order. A pack that would have to come before itself is given up.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::Pack;
use crate::ir::{Effect, Function, Module, Value};

const NONE: u32 = u32::MAX;

pub enum Item<'a> {
    Single(Value),
    Pack(&'a Pack),
}

#[derive(Clone, Copy)]
struct Slot<'a> {
    pack: Option<&'a Pack>,
    /// How many earlier instructions it still waits for.
    waits_for: u32,
    /// The latest entry of [`Schedule::waits`] for it.
    latest_wait: u32,
    has_arrived: bool,
    is_placed: bool,
}

/// Instructions go by their position in the block.
struct Schedule<'a, 'f> {
    insts: &'f [Value],
    positions: &'f [u32],
    slots: Vec<Slot<'a>>,
    /// An instruction that waits, and the next that waits for the same.
    waits: Vec<(u32, u32)>,
    ready: BinaryHeap<Reverse<u32>>,
    items: Vec<Item<'a>>,
}

/// Room for each value's position, shared by a function's blocks.
pub struct Positions(Vec<u32>);

impl Positions {
    pub fn new(function: &Function) -> Self {
        Self(vec![NONE; function.values.len()])
    }
}

/// `packs` all lie in one block.
pub fn order<'a>(
    module: &Module,
    function: &Function,
    packs: &'a [Pack],
    Positions(positions): &mut Positions,
) -> Vec<Item<'a>> {
    let insts = &function[packs[0].block].insts;
    (0..).zip(insts).for_each(|(position, value)| positions[value.index()] = position);
    let empty =
        Slot { pack: None, waits_for: 0, latest_wait: NONE, has_arrived: false, is_placed: false };
    let mut schedule = Schedule {
        insts,
        positions,
        slots: vec![empty; insts.len()],
        waits: Vec::new(),
        ready: BinaryHeap::new(),
        items: Vec::with_capacity(insts.len()),
    };
    for pack in packs {
        pack.lanes.iter().for_each(|&lane| schedule.slot(lane).pack = Some(pack));
    }
    let mut last_pinned = NONE;
    for (position, &value) in (0..).zip(insts) {
        let inst = &function[value];
        inst.args.iter().for_each(|arg| schedule.wait(position, schedule.positions[arg.index()]));
        if module.effect(inst.op) != Effect::Pure && schedule.slot(value).pack.is_none() {
            schedule.wait(position, std::mem::replace(&mut last_pinned, position));
        }
        if schedule.slot(value).waits_for == 0 {
            schedule.arrive(position);
            schedule.place_ready();
        }
    }
    for &value in insts {
        // The first unplaced instruction waits for nothing but the other lanes of its pack.
        let slot = *schedule.slot(value);
        for &lane in slot.pack.filter(|_| !slot.is_placed).iter().flat_map(|it| &*it.lanes) {
            schedule.slot(lane).pack = None;
            if schedule.slot(lane).has_arrived {
                schedule.ready.push(Reverse(schedule.positions[lane.index()]));
            }
        }
        schedule.place_ready();
    }
    let items = schedule.items;
    insts.iter().for_each(|value| positions[value.index()] = NONE);
    items
}

impl<'a> Schedule<'a, '_> {
    fn slot(&mut self, value: Value) -> &mut Slot<'a> {
        &mut self.slots[self.positions[value.index()] as usize]
    }

    fn wait(&mut self, user: u32, earlier: u32) {
        if let Some(slot) = self.slots.get_mut(earlier as usize).filter(|slot| !slot.is_placed) {
            self.waits.push((user, slot.latest_wait));
            slot.latest_wait = self.waits.len() as u32 - 1;
            self.slots[user as usize].waits_for += 1;
        }
    }

    fn place_ready(&mut self) {
        while let Some(Reverse(position)) = self.ready.pop() {
            self.arrive(position);
        }
    }

    /// For an instruction whose operands are all placed.
    fn arrive(&mut self, position: u32) {
        let value = self.insts[position as usize];
        self.slot(value).has_arrived = true;
        let pack = self.slot(value).pack;
        match pack {
            Some(pack) if pack.lanes.iter().all(|&lane| self.slot(lane).has_arrived) => {
                self.items.push(Item::Pack(pack));
                pack.lanes.iter().for_each(|&lane| self.release(lane));
            }
            Some(_) => {}
            None => {
                self.items.push(Item::Single(value));
                self.release(value);
            }
        }
    }

    fn release(&mut self, value: Value) {
        self.slot(value).is_placed = true;
        let mut next = self.slot(value).latest_wait;
        while let Some(&(user, before)) = self.waits.get(next as usize) {
            let waits_for = &mut self.slots[user as usize].waits_for;
            *waits_for -= 1;
            if *waits_for == 0 {
                self.ready.push(Reverse(user));
            }
            next = before;
        }
    }
}
