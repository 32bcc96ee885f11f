//! Chooses which scalars to pack.

use std::array;
use std::collections::VecDeque;

use super::likeness::{self, SAME_OPERATION};
use super::nodes::{CONSTANTS, Group, MAX_USERS, Nodes};
use super::{Pack, Packs};
use crate::ir::*;
use crate::opt::dead_code::Incoming;

/// How many levels of operands a decision looks at.
const LOOK_AHEAD: u32 = 3;
/// Scores are half-tokens of text saved. This is the cost of spelling out a vector's scalars.
const GATHER: i32 = -3;

struct Chooser<'a> {
    function: &'a Function,
    incoming: &'a [Incoming],
    nodes: &'a mut Nodes,
    packs: Packs,
    /// Candidates with two, three and four lanes, each with the score to beat. The widest go first.
    pending: [VecDeque<(Group, i32)>; 3],
}

pub fn packs(function: &Function, incoming: &[Incoming], nodes: &mut Nodes) -> Packs {
    let (composed, mut picks) =
        (std::mem::take(&mut nodes.composed), std::mem::take(&mut nodes.picks));
    let mut chooser =
        Chooser { function, incoming, nodes, packs: Packs::default(), pending: Default::default() };
    for &vector in &composed {
        let runs = function[vector].args.split(|&part| function[part].ty.lanes() > 1);
        runs.for_each(|run| chooser.propose(run));
    }
    chooser.nodes.composed = composed;
    picks.sort_unstable();
    for picks in picks.chunk_by(|a, b| a.0 == b.0).filter(|picks| picks.len() > 1) {
        let mut lanes = Group::EMPTY;
        picks.iter().for_each(|pick| lanes.push(pick.2));
        chooser.propose_users(&lanes);
    }
    while let Some((lanes, least_score)) =
        chooser.pending.iter_mut().rev().find_map(VecDeque::pop_front)
    {
        match *lanes {
            [x, y] => chooser.consider([x, y], least_score),
            [x, y, z] => chooser.consider([x, y, z], least_score),
            [x, y, z, w] => chooser.consider([x, y, z, w], least_score),
            _ => {}
        }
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
        let (nodes, [first, rest @ ..]) = (&*self.nodes, lanes) else { return };
        let (mut users, mut count) = ([Value::ABSENT; MAX_USERS], 0);
        for user in nodes.users(*first).filter(|&user| nodes[user].is_free()) {
            users[count] = user;
            count += 1;
        }
        let function = self.function;
        let others = |user: Value, lane: Value| {
            function[user].args.iter().copied().filter(move |&arg| arg != lane)
        };
        for &user in users[..count].iter().rev() {
            let mut alike = Group::of(&[user]);
            for &lane in rest {
                let (mut best, mut best_fit) = (None, SAME_OPERATION + 1);
                for other in nodes.users(lane) {
                    if nodes.are_alike(user, other) && !alike.contains(&other) {
                        let pairs = others(user, *first).zip(others(other, lane));
                        let fit = pairs
                            .map(|(a, b)| likeness::of(function, a, b))
                            .fold(u32::MAX, u32::min);
                        if fit >= best_fit {
                            (best, best_fit) = (Some(other), fit);
                        }
                    }
                }
                if let Some(best) = best {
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

    fn consider<const N: usize>(&mut self, lanes: [Value; N], least_score: i32) {
        if !self.can_pack(lanes) {
            if least_score == GATHER {
                self.propose_runs(&lanes);
            }
            return;
        }
        let score = self.packed_score(lanes, LOOK_AHEAD);
        // An alpha or a w often has the same operation as the rest by chance.
        let leading_score = match lanes[..] {
            [x, y, _] => Some(self.score([x, y], LOOK_AHEAD + 1)),
            [x, y, z, _] => Some(self.score([x, y, z], LOOK_AHEAD + 1)),
            _ => None,
        };
        if leading_score.is_some_and(|leading| leading + GATHER > score) {
            return self.propose(&lanes[..N - 1]);
        }
        if score > least_score {
            let mut operands = std::mem::take(&mut self.packs.operands);
            self.for_each_operand(lanes, |operand| operands.push(Group::of(&operand)));
            self.packs.operands = operands;
            self.accept(Group::of(&lanes));
        }
    }

    /// Proposes each run of lanes that are alike, unless they all are.
    fn propose_runs(&mut self, lanes: &[Value]) {
        let mut start = 0;
        for end in 1..=lanes.len() {
            if lanes.get(end).is_none_or(|&next| !self.nodes.are_alike(lanes[end - 1], next)) {
                if (2..lanes.len()).contains(&(end - start)) {
                    self.propose(&lanes[start..end]);
                }
                start = end;
            }
        }
    }

    /// Makes a pack of `lanes`, whose operands were the last to be listed.
    fn accept(&mut self, lanes: Group) {
        let start = self.packs.list.last().map_or(0, |pack| pack.operands.end);
        let operands = start..self.packs.operands.len();
        self.nodes.join(&lanes);
        for at in operands.clone() {
            let operand = self.packs.operands[at];
            self.propose(&operand);
        }
        self.propose_users(&lanes);
        let (block, are_params) = (self.nodes[lanes[0]].block, self.is_param(lanes[0]));
        self.packs.list.push(Pack { lanes, block, are_params, operands });
    }

    fn is_param(&self, value: Value) -> bool {
        matches!(self.function[value].op, Op::Param)
    }

    #[inline]
    fn can_pack<const N: usize>(&self, lanes: [Value; N]) -> bool {
        (1..N).all(|at| {
            self.nodes.are_alike(lanes[0], lanes[at]) && (1..at).all(|it| lanes[it] != lanes[at])
        })
    }

    /// Visits the operands of lanes that can be packed.
    #[inline]
    fn for_each_operand<const N: usize>(
        &self,
        lanes: [Value; N],
        mut visit: impl FnMut([Value; N]),
    ) {
        if self.is_param(lanes[0]) {
            for &(from, slot) in &self.incoming[self.nodes[lanes[0]].block.index()] {
                if let Some(edge) = self.function[from].terminator.edge(slot) {
                    visit(array::from_fn(|at| edge.args[self.nodes[lanes[at]].position as usize]));
                }
            }
            return;
        }
        let insts: [_; N] = array::from_fn(|at| &self.function[lanes[at]]);
        let mut swaps = [0; N];
        if matches!(insts[0].op, Op::Math(math) if math.is_commutative()) {
            for at in 1..N {
                swaps[at] = self.nodes.fits_swapped(self.function, lanes[0], lanes[at]).into();
            }
        }
        for position in 0..insts[0].args.len() {
            visit(array::from_fn(|at| insts[at].arg(position ^ swaps[at])));
        }
    }

    fn packed_score<const N: usize>(&self, lanes: [Value; N], depth: u32) -> i32 {
        // A variable is declared and assigned on each edge, so packing one saves more.
        let weight = if self.is_param(lanes[0]) { 6 } else { 2 };
        let mut score = weight * (N as i32 - 1);
        self.for_each_operand(lanes, |operand| score += self.score(operand, depth));
        score
    }

    #[inline]
    fn score<const N: usize>(&self, lanes: [Value; N], depth: u32) -> i32 {
        let source = |at: usize| self.nodes[lanes[at]].source;
        let shared = (1..N).filter(|&at| source(at - 1) == source(at)).count();
        if shared == N - 1 {
            let is_listed = source(0) == CONSTANTS && lanes.iter().any(|&lane| lane != lanes[0]);
            return if is_listed { -1 } else { 2 * shared as i32 };
        }
        let gathered = GATHER + shared as i32;
        match depth {
            _ if !self.can_pack(lanes) => gathered,
            0 => 0,
            _ => self.packed_score(lanes, depth - 1).max(gathered),
        }
    }
}
