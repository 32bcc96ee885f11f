//! Moves lanes back up to their siblings.
//!
//! In `c = a * b; if (c.w < 0.5) discard; return c;` LLVM leaves one product before the branch and
//! sinks the others past it. Only lanes of one block can be packed.

use rustc_hash::FxHashMap;

use crate::ir::*;
use crate::structure::Dominators;

/// The first lane of a vector operation, and which lanes have been seen.
struct Family {
    first: Value,
    block: BlockId,
    lanes: u8,
}

#[derive(Clone, Copy)]
struct Place {
    home: BlockId,
    /// The vector that the value is a lane of, or the first of its family.
    source: Value,
    lane: Option<u8>,
}

pub fn lanes(function: &mut Function) {
    if function.blocks.len() == 1 {
        return;
    }
    let dominators = function.dominators();
    let unknown = Place { home: BlockId::ENTRY, source: Value::ABSENT, lane: None };
    let mut places = vec![unknown; function.values.len()];
    let mut families: FxHashMap<u128, Family> = FxHashMap::default();
    let mut has_moved = false;
    for &block in dominators.reverse_postorder() {
        function[block].params.iter().for_each(|param| places[param.index()].home = block);
        let insts = std::mem::take(&mut function[block].insts);
        for &value in &insts {
            let (inst, place) = (&function[value], &mut places[value.index()]);
            place.home = block;
            let math = match (inst.op, inst.ty) {
                (Op::Swizzle(lanes), Type::Scalar(_)) => {
                    (place.source, place.lane) = (inst.arg(0), Some(lanes.as_slice()[0]));
                    continue;
                }
                (Op::Math(math), Type::Scalar(_)) => math,
                _ => continue,
            };
            let Some((key, lane)) = family_of(math, inst, &places) else { continue };
            if families.capacity() == 0 {
                families.reserve(function.values.len() / 16);
            }
            let family = families.entry(key).or_insert(Family { first: value, block, lanes: 0 });
            let is_apart = family.block != block;
            if family.lanes & (1 << lane) != 0
                || is_apart && !dominators.dominates(family.block, block)
            {
                continue;
            }
            family.lanes |= 1 << lane;
            places[value.index()] = Place { home: block, source: family.first, lane: Some(lane) };
            if is_apart {
                has_moved |= lift(function, &dominators, &mut places, value, family.block);
            }
        }
        function[block].insts = insts;
    }
    if has_moved {
        for block in function.block_ids() {
            function[block].insts.retain(|value| places[value.index()].home == block);
        }
    }
}

/// The operation and the sources of its operands as one number, and the lane that they agree on.
#[inline]
fn family_of(math: Math, inst: &Inst, places: &[Place]) -> Option<(u128, u8)> {
    // No operation with a vector form has more operands.
    let (mut sources, mut lane) = ([Value::ABSENT; 3], None);
    for (source, &arg) in sources.iter_mut().zip(inst.args.iter()) {
        let place = places[arg.index()];
        *source = match place.lane {
            None => arg,
            Some(own) if *lane.get_or_insert(own) == own => place.source,
            Some(_) => return None,
        };
    }
    let lane = lane.filter(|_| math.has_vector_form())?;
    if sources[0] > sources[1] && math.is_commutative() {
        sources.swap(0, 1);
    }
    Some((sources.iter().fold(math as u128, |key, it| key << 32 | u128::from(it.0)), lane))
}

/// Adds `value` to the end of `block`, if each operand is there or can be picked there.
fn lift(
    function: &mut Function,
    dominators: &Dominators,
    places: &mut [Place],
    value: Value,
    block: BlockId,
) -> bool {
    let is_there = |arg: Value| dominators.dominates(places[arg.index()].home, block);
    let picks: Vec<_> = function[value].args.iter().copied().filter(|&it| !is_there(it)).collect();
    let can_follow = |&pick: &Value| {
        matches!(function[pick].op, Op::Swizzle(_)) && is_there(function[pick].arg(0))
    };
    if !picks.iter().all(can_follow) {
        return false;
    }
    for moved in picks.into_iter().chain([value]) {
        if std::mem::replace(&mut places[moved.index()].home, block) != block {
            function[block].insts.push(moved);
        }
    }
    true
}
