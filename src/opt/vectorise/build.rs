//! Puts a vector in the place of each pack, and makes its scalars pick their lanes from it.

use std::cmp::Reverse;

use super::nodes::{Group, Nodes};
use super::schedule::{Item, Schedule};
use super::{Pack, Packs};
use crate::ir::*;
use crate::opt::dead_code::Incoming;

struct Packer<'a> {
    module: &'a mut Module,
    function: &'a mut Function,
    nodes: Nodes,
    packs: &'a Packs,
}

/// Leaves the new instructions to be folded and shared.
pub fn vectors(
    module: &mut Module,
    function: &mut Function,
    incoming: &[Incoming],
    nodes: Nodes,
    packs: &Packs,
) {
    let mut packer = Packer { module, function, nodes, packs };
    packer.instructions();
    let mut blocks = Vec::new();
    for pack in packs.list.iter().filter(|pack| pack.are_params) {
        packer.params(pack, &incoming[pack.block.index()]);
        blocks.push(pack.block);
    }
    blocks.sort_unstable();
    blocks.dedup();
    for block in blocks {
        retire_params(packer.function, block, &incoming[block.index()]);
    }
    packer.bypass_lanes();
    packer.tidy();
}

impl Packer<'_> {
    fn instructions(&mut self) {
        let packs = self.packs;
        let mut counts = vec![0; self.function.blocks.len()];
        for pack in packs.list.iter().filter(|pack| !pack.are_params) {
            counts[pack.block.index()] += 1;
        }
        let mut schedule = Schedule::new(self.function, &packs.list);
        for (block, count) in self.function.block_ids().zip(counts).filter(|pair| pair.1 > 0) {
            let mut insts = Vec::with_capacity(self.function[block].insts.len() + 4 * count);
            for &item in schedule.order(self.module, self.function, block) {
                match item {
                    Item::Single(value) => insts.push(value),
                    Item::Pack(at) => self.instruction(&packs.list[at as usize], &mut insts),
                }
            }
            self.function[block].insts = insts;
        }
    }

    fn instruction(&mut self, pack: &Pack, insts: &mut Vec<Value>) {
        let (ty, origin) = self.joined(&pack.lanes);
        let operands = &self.packs.operands[pack.operands.clone()];
        let mut args = [Value::ABSENT; 4];
        for (arg, lanes) in args.iter_mut().zip(operands) {
            *arg = self.gather(lanes, origin, insts);
        }
        let op = self.function[pack.lanes[0]].op;
        let mut vector = Inst::new(op, ty, &args[..operands.len()], origin);
        vector.is_precise = pack.lanes.iter().any(|&lane| self.function[lane].is_precise);
        let vector = self.function.add_value(vector);
        insts.push(vector);
        self.become_lanes(&pack.lanes, vector);
        insts.extend(pack.lanes.iter().copied());
    }

    /// Adds the vector parameter; [`retire_params`] takes the scalars away.
    fn params(&mut self, pack: &Pack, incoming: &[(BlockId, usize)]) {
        let (ty, origin) = self.joined(&pack.lanes);
        let vector = self.function.add_param(pack.block, ty, origin);
        self.become_lanes(&pack.lanes, vector);
        let operands = &self.packs.operands[pack.operands.clone()];
        for (&(from, slot), lanes) in incoming.iter().zip(operands) {
            let mut insts = std::mem::take(&mut self.function[from].insts);
            let passed = self.gather(lanes, origin, &mut insts);
            self.function[from].insts = insts;
            if let Some(edge) = self.function[from].terminator.edge_mut(slot) {
                edge.args.push(passed);
            }
        }
    }

    /// The type and origin of a vector of these lanes.
    fn joined(&mut self, lanes: &[Value]) -> (Type, Origin) {
        let ty = self.function[lanes[0]].ty;
        let ty = ty.scalar().map_or(ty, |scalar| Type::of(scalar, lanes.len()));
        (ty, self.origin_with(Origin::NONE, lanes))
    }

    fn origin_with(&mut self, origin: Origin, lanes: &[Value]) -> Origin {
        let origins = &mut self.module.origins;
        lanes.iter().fold(origin, |all, &lane| origins.join(all, self.function[lane].origin))
    }

    /// A vector of these scalars. The commonest kinds come out as folding would leave them.
    fn gather(&mut self, lanes: &[Value], origin: Origin, insts: &mut Vec<Value>) -> Value {
        let first = lanes[0];
        let inst = if let Some((vector, picked)) = self.pick_instead(lanes) {
            if picked == [0, 1, 2, 3] && lanes.len() == self.function[vector].ty.lanes() {
                // A pack's vector stands for its lanes already.
                let unheld = if self.nodes[first].is_packed { &[] } else { lanes };
                let origin = self.origin_with(origin, unheld);
                Builder::new(self.module, self.function, BlockId::ENTRY).credit(vector, origin);
                return vector;
            }
            let origin = self.origin_with(origin, lanes);
            swizzle(self.function, vector, &picked[..lanes.len()], origin)
        } else {
            let scalar = self.function[first].ty.scalar().unwrap_or(Scalar::U32).with_sign(false);
            let is_splat = lanes.iter().all(|&lane| lane == first) && !self.nodes[first].is_packed;
            let parts = if is_splat { &lanes[..1] } else { lanes };
            Inst::new(Op::Compose, Type::of(scalar, lanes.len()), parts, origin)
        };
        let value = self.function.add_value(inst);
        insts.push(value);
        value
    }

    /// If these scalars are all picked from one vector, which and how; each then has one use less.
    #[inline(always)]
    fn pick_instead(&mut self, lanes: &[Value]) -> Option<(Value, [u8; 4])> {
        let found = picked_from(self.function, lanes)?;
        lanes.iter().for_each(|&lane| self.nodes.drop_use(lane));
        Some(found)
    }

    /// Has what composed the lanes of a pack pick them from its vector.
    fn bypass_lanes(&mut self) {
        for value in std::mem::take(&mut self.nodes.composed) {
            let Inst { ref args, ty, origin, is_precise, .. } = self.function[value];
            if args.len() == ty.lanes() && self.nodes[args[0]].is_packed {
                let lanes = Group::of(args);
                if let Some((vector, picked)) = self.pick_instead(&lanes) {
                    let origin = self.origin_with(origin, &lanes);
                    let inst = swizzle(self.function, vector, &picked[..lanes.len()], origin);
                    self.function[value] = Inst { is_precise, ..inst };
                }
            }
        }
    }

    fn become_lanes(&mut self, lanes: &[Value], vector: Value) {
        for (position, &lane) in (0..).zip(lanes) {
            let Inst { ty, origin, is_precise, .. } = self.function[lane];
            let pick = Inst::new(Op::Swizzle(Lanes::new(&[position])), ty, &[vector], origin);
            self.function[lane] = Inst { is_precise, ..pick };
        }
    }

    /// Drops the lanes that only packs used, and has each old vector compared with the new ones.
    fn tidy(&mut self) {
        let Function { blocks, values, .. } = &mut *self.function;
        for block in blocks {
            block.insts.retain(|&value| {
                let inst = &mut values[value.index()];
                if !matches!(inst.ty, Type::Vector(..)) {
                    return !matches!(inst.op, Op::Swizzle(_)) || self.nodes[value].use_count > 0;
                }
                if inst.progress == Progress::Shared {
                    inst.progress = Progress::Folded;
                }
                true
            });
        }
    }
}

#[inline]
fn swizzle(function: &Function, vector: Value, picked: &[u8], origin: Origin) -> Inst {
    let ty = Type::of(function[vector].ty.scalar().unwrap_or(Scalar::U32), picked.len());
    Inst::new(Op::Swizzle(Lanes::new(picked)), ty, &[vector], origin)
}

/// The vector and its lanes, if these scalars are all picked from one. Any further lanes are in order.
#[inline(always)]
fn picked_from(function: &Function, lanes: &[Value]) -> Option<(Value, [u8; 4])> {
    let (vector, mut picked) = (function[lanes[0]].arg(0), [0, 1, 2, 3]);
    for (pick, &lane) in picked.iter_mut().zip(lanes) {
        match function[lane].op {
            Op::Swizzle(one) if function[lane].arg(0) == vector => *pick = one.as_slice()[0],
            _ => return None,
        }
    }
    Some((vector, picked))
}

/// Moves the parameters that have become lanes to the start of their block.
fn retire_params(function: &mut Function, block: BlockId, incoming: &[(BlockId, usize)]) {
    let mut params = std::mem::take(&mut function[block].params);
    let is_kept: Vec<_> = params.iter().map(|&it| matches!(function[it].op, Op::Param)).collect();
    for &(from, slot) in incoming {
        if let Some(edge) = function[from].terminator.edge_mut(slot) {
            let mut is_kept = is_kept.iter();
            edge.args.retain(|_| is_kept.next() == Some(&true));
        }
    }
    let mut lanes: Vec<_> =
        params.extract_if(.., |it| !matches!(function[*it].op, Op::Param)).collect();
    lanes.sort_unstable_by_key(|&lane| {
        picked_from(function, &[lane]).map(|(vector, picked)| (Reverse(vector), picked[0]))
    });
    function[block].params = params;
    function[block].insts.splice(0..0, lanes);
}
