//! Moves lanes back up to their siblings.
//!
//! In `c = a * b; if (c.w < 0.5) discard; return c;` LLVM leaves one product before the branch and
//! sinks the others past it. Only lanes of one block can be packed.

use rustc_hash::FxHashMap;

use crate::ir::*;

/// The first lane of a vector operation, and which lanes have been seen.
struct Family {
    first: Value,
    block: BlockId,
    lanes: u8,
}

/// A value as one lane of a vector, or of the family that this value leads.
type Lane = (Value, u8);

pub fn lanes(function: &mut Function) {
    if function.blocks.len() == 1 {
        return;
    }
    let dominators = function.dominators();
    let mut homes = vec![BlockId::ENTRY; function.values.len()];
    let mut lane_of: Vec<Option<Lane>> = vec![None; function.values.len()];
    let mut families: FxHashMap<(Op, Args), Family> = FxHashMap::default();
    let mut has_moved = false;
    for &block in dominators.reverse_postorder() {
        function[block].params.iter().for_each(|param| homes[param.index()] = block);
        for position in 0..function[block].insts.len() {
            let value = function[block].insts[position];
            homes[value.index()] = block;
            let inst = &function[value];
            match (inst.op, inst.ty) {
                (Op::Swizzle(lanes), Type::Scalar(_)) => {
                    lane_of[value.index()] = Some((inst.arg(0), lanes.as_slice()[0]));
                    continue;
                }
                (Op::Math(math), Type::Scalar(_)) if math.has_vector_form() => {}
                _ => continue,
            }
            let mut lanes = inst.args.iter().filter_map(|arg| Some(lane_of[arg.index()]?.1));
            let Some(lane) = lanes.next().filter(|&first| lanes.all(|lane| lane == first)) else {
                continue;
            };
            let source = |&arg: &Value| lane_of[arg.index()].map_or(arg, |it| it.0);
            let mut sources: Args = inst.args.iter().map(source).collect();
            if matches!(inst.op, Op::Math(math) if math.is_commutative()) {
                sources[..2].sort_unstable();
            }
            let started = Family { first: value, block, lanes: 0 };
            let family = families.entry((inst.op, sources)).or_insert(started);
            if family.lanes & (1 << lane) != 0 || !dominators.dominates(family.block, block) {
                continue;
            }
            family.lanes |= 1 << lane;
            lane_of[value.index()] = Some((family.first, lane));
            if family.block == block {
                continue;
            }
            let is_there = |arg: Value| dominators.dominates(homes[arg.index()], family.block);
            let picks: Args = inst.args.iter().copied().filter(|&arg| !is_there(arg)).collect();
            let can_follow = |&pick: &Value| {
                matches!(function[pick].op, Op::Swizzle(_)) && is_there(function[pick].arg(0))
            };
            if picks.iter().all(can_follow) {
                for moved in picks.into_iter().chain([value]) {
                    if std::mem::replace(&mut homes[moved.index()], family.block) != family.block {
                        function[family.block].insts.push(moved);
                    }
                }
                has_moved = true;
            }
        }
    }
    if has_moved {
        for block in function.block_ids() {
            function[block].insts.retain(|value| homes[value.index()] == block);
        }
    }
}
