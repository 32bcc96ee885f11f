//! Orders a block so that each pack stands in one place, after its operands and before its users.
//!
//! Whatever is not pure keeps its order. A pack that would have to come before itself is given up.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Pack;
use crate::ir::{Effect, Function, Module, Value};

pub enum Item<'a> {
    Single(Value),
    Pack(&'a Pack),
}

/// `packs` all lie in one block.
pub fn order<'a>(module: &Module, function: &Function, packs: &'a [Pack]) -> Vec<Item<'a>> {
    let insts = &function[packs[0].block].insts;
    let position_of: FxHashMap<Value, usize> = insts.iter().copied().zip(0..).collect();
    let positions = |pack: &'a Pack| pack.lanes.iter().map(|lane| position_of[lane]);
    let mut pack_at: Vec<Option<&Pack>> = vec![None; insts.len()];
    for pack in packs {
        positions(pack).for_each(|position| pack_at[position] = Some(pack));
    }

    let mut users = vec![SmallVec::<[usize; 4]>::new(); insts.len()];
    let mut waits_for = vec![0u32; insts.len()];
    let mut last_pinned = None;
    for (position, &value) in insts.iter().enumerate() {
        let is_pinned =
            module.effect(function[value].op) != Effect::Pure && pack_at[position].is_none();
        let before = if is_pinned { last_pinned.replace(position) } else { None };
        for earlier in function[value]
            .args
            .iter()
            .filter_map(|arg| position_of.get(arg).copied())
            .chain(before)
        {
            users[earlier].push(position);
            waits_for[position] += 1;
        }
    }

    let mut ready: BinaryHeap<_> =
        (0..insts.len()).filter(|&position| waits_for[position] == 0).map(Reverse).collect();
    let (mut has_arrived, mut is_placed) = (vec![false; insts.len()], vec![false; insts.len()]);
    let mut items = Vec::with_capacity(insts.len());
    let mut first_unplaced = 0;
    while first_unplaced < insts.len() {
        let Some(Reverse(position)) = ready.pop() else {
            // The first unplaced instruction waits for nothing but the other lanes of its pack.
            for position in pack_at[first_unplaced].into_iter().flat_map(positions) {
                pack_at[position] = None;
                ready.extend(has_arrived[position].then_some(Reverse(position)));
            }
            continue;
        };
        has_arrived[position] = true;
        let placed: SmallVec<[usize; 4]> = match pack_at[position] {
            Some(pack) if positions(pack).all(|lane| has_arrived[lane]) => {
                items.push(Item::Pack(pack));
                positions(pack).collect()
            }
            Some(_) => continue,
            None => {
                items.push(Item::Single(insts[position]));
                [position][..].into()
            }
        };
        for position in placed {
            is_placed[position] = true;
            for &user in &users[position] {
                waits_for[user] -= 1;
                ready.extend((waits_for[user] == 0).then_some(Reverse(user)));
            }
        }
        while is_placed.get(first_unplaced) == Some(&true) {
            first_unplaced += 1;
        }
    }
    items
}
