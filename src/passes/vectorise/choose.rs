//! Chooses which scalars to pack.

use std::collections::VecDeque;

use smallvec::SmallVec;

use super::nodes::{Group, Nodes, Operation, SAME_OPERATION};
use super::{Operands, Pack};
use crate::ir::*;
use crate::passes::dead_code::Incoming;

/// How many levels of operands a decision looks at.
const LOOK_AHEAD: u32 = 3;
/// Scores are half-tokens of text saved. This is the cost of spelling out a vector's scalars.
const GATHER: i32 = -3;

struct Chooser<'a> {
    function: &'a Function,
    incoming: &'a [Incoming],
    nodes: Nodes,
    packs: Vec<Pack>,
    /// Candidates with two, three and four lanes, each with the score to beat. The widest go first.
    pending: [VecDeque<(Group, i32)>; 3],
}

pub fn packs(module: &Module, function: &Function, incoming: &[Incoming]) -> Vec<Pack> {
    let nodes = Nodes::new(module, function, incoming);
    let mut chooser =
        Chooser { function, incoming, nodes, packs: Vec::new(), pending: Default::default() };
    let mut picked = Vec::new();
    for &value in function.blocks.iter().flat_map(|block| &block.insts) {
        let inst = &function[value];
        match (inst.op, inst.ty) {
            (Op::Swizzle(lanes), Type::Scalar(_)) => {
                picked.push((inst.arg(0), lanes.as_slice()[0], value))
            }
            (Op::Compose, Type::Vector(..)) => {
                let runs = inst.args.split(|&part| function[part].ty.lanes() > 1);
                runs.for_each(|run| chooser.propose(run));
            }
            _ => {}
        }
    }
    picked.sort_unstable();
    for picks in picked.chunk_by(|a, b| a.0 == b.0) {
        let mut lanes = Group::EMPTY;
        picks.iter().for_each(|pick| lanes.push(pick.2));
        chooser.propose_users(&lanes);
    }
    while let Some((lanes, least_score)) =
        chooser.pending.iter_mut().rev().find_map(VecDeque::pop_front)
    {
        chooser.consider(lanes, least_score);
    }
    chooser.packs
}

impl Chooser<'_> {
    /// Proposes lanes that are wanted as a vector, and will be gathered if they are not packed.
    fn propose(&mut self, lanes: &[Value]) {
        if let Some(list) = lanes.len().checked_sub(2).and_then(|width| self.pending.get_mut(width))
            && lanes.windows(2).any(|pair| self.nodes.are_alike(pair[0], pair[1]))
        {
            list.push_front((Group::of(lanes), GATHER));
        }
    }

    /// Proposes the users that do one thing to the lanes of a vector, though nothing may want the
    /// result whole.
    fn propose_users(&mut self, lanes: &[Value]) {
        let (nodes, [first, rest @ ..]) = (&self.nodes, lanes) else { return };
        let users = nodes.users(*first).filter(|&user| nodes[user].types != 0);
        for user in users.collect::<SmallVec<[Value; 12]>>().into_iter().rev() {
            let mut alike = Group::of(&[user]);
            let others = |user: Value, lane: Value| {
                nodes[user].args.iter().copied().filter(move |&arg| arg != lane)
            };
            for &lane in rest {
                let fit = |other: Value| {
                    let pairs = others(user, *first).zip(others(other, lane));
                    pairs.map(|(a, b)| nodes.likeness(a, b)).fold(u32::MAX, u32::min)
                };
                let best = nodes
                    .users(lane)
                    .filter(|&other| nodes.are_alike(user, other) && !alike.contains(&other))
                    .map(|other| (other, fit(other)))
                    .max_by_key(|&(_, fit)| fit);
                if let Some((best, _)) = best.filter(|&(_, fit)| fit > SAME_OPERATION) {
                    alike.push(best);
                }
            }
            if let Some(list) =
                alike.len().checked_sub(2).and_then(|width| self.pending.get_mut(width))
            {
                // Each lane may have to be picked out again.
                let least_score = 3 * (alike.len() as i32 - 1);
                list.push_back((alike, least_score));
            }
        }
    }

    fn consider(&mut self, lanes: Group, least_score: i32) {
        let Some(operands) = self.operands(&lanes) else {
            let runs: SmallVec<[&[Value]; 4]> =
                lanes.chunk_by(|&a, &b| self.nodes.are_alike(a, b)).collect();
            if runs.len() > 1 && least_score == GATHER {
                runs.into_iter().for_each(|run| self.propose(run));
            }
            return;
        };
        let score = self.packed_score(&lanes, &operands, LOOK_AHEAD);
        // An alpha or a w often has the same operation as the rest by chance.
        let leading = &lanes[..lanes.len() - 1];
        if leading.len() > 1 && self.score(leading, LOOK_AHEAD + 1) + GATHER > score {
            return self.propose(leading);
        }
        if score <= least_score {
            return;
        }
        lanes.iter().for_each(|&lane| self.nodes.join(lane, self.packs.len() as u32));
        operands.iter().for_each(|operand| self.propose(operand));
        self.propose_users(&lanes);
        self.packs.push(Pack { lanes, block: self.nodes[lanes[0]].block, operands });
    }

    fn can_pack(&self, lanes: &[Value]) -> bool {
        (1..lanes.len()).all(|at| {
            self.nodes.are_alike(lanes[0], lanes[at]) && !lanes[1..at].contains(&lanes[at])
        })
    }

    /// The operands of these lanes as one pack, if they can be one.
    fn operands(&self, lanes: &[Value]) -> Option<Operands> {
        let first = self.can_pack(lanes).then(|| &self.nodes[lanes[0]])?;
        let mut operands = Operands::new();
        if first.operation == Operation::PARAM {
            for &(from, slot) in &self.incoming[first.block.index()] {
                let (edge, mut passed) = (self.function[from].terminator.edge(slot)?, Group::EMPTY);
                lanes
                    .iter()
                    .for_each(|&it| passed.push(edge.args[self.nodes[it].position as usize]));
                operands.push(passed);
            }
            return Some(operands);
        }
        let mut columns = [0, 1, 2, 3].map(|position| Group::of(&[first.args.at(position)]));
        for &lane in &lanes[1..] {
            let args = &self.nodes[lane].args;
            let fit = |a: usize, b: usize| {
                self.nodes.likeness(first.args.at(0), args.at(a))
                    + self.nodes.likeness(first.args.at(1), args.at(b))
            };
            let swapped = usize::from(first.is_commutative && fit(1, 0) > fit(0, 1));
            for (position, column) in columns.iter_mut().enumerate().take(first.args.len()) {
                column.push(args.at(position ^ swapped));
            }
        }
        Some(Operands::from_buf_and_len(columns, first.args.len()))
    }

    fn packed_score(&self, lanes: &[Value], operands: &[Group], depth: u32) -> i32 {
        let operands = operands.iter().map(|operand| self.score(operand, depth));
        // A variable is declared and assigned on each edge, so packing one saves more.
        let weight = if self.nodes[lanes[0]].operation == Operation::PARAM { 6 } else { 2 };
        weight * (lanes.len() as i32 - 1) + operands.sum::<i32>()
    }

    fn score(&self, lanes: &[Value], depth: u32) -> i32 {
        let share_source = |pair: &&[Value]| {
            let (a, b) = (&self.nodes[pair[0]], &self.nodes[pair[1]]);
            match (a.operation, b.operation) {
                (Operation::SWIZZLE, Operation::SWIZZLE) => a.args.at(0) == b.args.at(0),
                (Operation::CONSTANT, Operation::CONSTANT) => true,
                _ => pair[0] == pair[1] || a.pack.is_some() && a.pack == b.pack,
            }
        };
        let shared = lanes.windows(2).filter(share_source).count();
        if shared == lanes.len() - 1 {
            let is_listed = self.nodes[lanes[0]].operation == Operation::CONSTANT
                && lanes.iter().any(|&lane| lane != lanes[0]);
            return if is_listed { -1 } else { 2 * shared as i32 };
        }
        let gathered = GATHER + shared as i32;
        if depth == 0 {
            return if self.can_pack(lanes) { 0 } else { gathered };
        }
        let packed = self.operands(lanes).map(|it| self.packed_score(lanes, &it, depth - 1));
        packed.map_or(gathered, |packed| packed.max(gathered))
    }
}
