//! Chooses which scalars to pack.

use std::collections::{BTreeMap, VecDeque};

use smallvec::SmallVec;

use super::Pack;
use crate::ir::*;

/// How many levels of operands a decision looks at.
const LOOK_AHEAD: u32 = 3;
/// Scores are half-tokens of text saved. This is the cost of spelling out a vector's scalars.
const GATHER: i32 = -3;
/// The users of one lane that are tried as the start of a pack.
const MAX_USERS: usize = 12;
/// A parameter with more incoming edges is not worth the search.
const MAX_EDGES: usize = 8;

/// Built-ins that work on each lane alone.
const LANE_WISE: [&str; 14] = [
    "dpdxCoarse",
    "dpdyCoarse",
    "dpdxFine",
    "dpdyFine",
    "dpdx",
    "dpdy",
    "subgroupAdd",
    "subgroupMul",
    "subgroupMin",
    "subgroupMax",
    "subgroupBroadcastFirst",
    "quadSwapX",
    "quadSwapY",
    "quadSwapDiagonal",
];

struct Chooser<'a> {
    module: &'a Module,
    function: &'a Function,
    incoming: &'a [Vec<(BlockId, usize)>],
    /// Each value's block and, for a parameter, its position.
    homes: Vec<Option<(BlockId, u32)>>,
    /// Nothing convergent may move in a block that discards.
    discards: Vec<bool>,
    pack_of: Vec<Option<u32>>,
    packs: Vec<Pack>,
    users: Vec<SmallVec<[Value; 2]>>,
    /// Candidates with two, three and four lanes, each with the score to beat. The widest go first.
    pending: [VecDeque<(Args, i32)>; 3],
}

pub fn packs(
    module: &Module,
    function: &Function,
    incoming: &[Vec<(BlockId, usize)>],
) -> Vec<Pack> {
    let mut chooser = Chooser {
        module,
        function,
        incoming,
        homes: vec![None; function.values.len()],
        discards: vec![false; function.blocks.len()],
        pack_of: vec![None; function.values.len()],
        packs: Vec::new(),
        users: vec![SmallVec::new(); function.values.len()],
        pending: Default::default(),
    };
    let mut picked: BTreeMap<Value, Vec<(u8, Value)>> = BTreeMap::new();
    for id in function.block_ids() {
        for (position, param) in (0..).zip(&function[id].params) {
            chooser.homes[param.index()] = Some((id, position));
        }
        for edge in function[id].terminator.edges() {
            for (&param, arg) in function[edge.target].params.iter().zip(&edge.args) {
                let users = &mut chooser.users[arg.index()];
                users.extend((users.len() < MAX_USERS).then_some(param));
            }
        }
        for &value in &function[id].insts {
            chooser.homes[value.index()] = Some((id, 0));
            let inst = &function[value];
            chooser.discards[id.index()] |= inst.op == Op::Discard;
            for arg in inst.args.iter().filter(|&&arg| !function[arg].op.is_floating()) {
                let users = &mut chooser.users[arg.index()];
                users.extend((users.len() < MAX_USERS).then_some(value));
            }
            if let (Op::Swizzle(lanes), Type::Scalar(_)) = (inst.op, inst.ty) {
                picked.entry(inst.arg(0)).or_default().push((lanes.as_slice()[0], value));
            }
            if let (Op::Compose, Type::Vector(..)) = (inst.op, inst.ty) {
                inst.args
                    .split(|&part| function[part].ty.lanes() > 1)
                    .for_each(|run| chooser.propose(run));
            }
        }
    }
    for mut lanes in picked.into_values() {
        lanes.sort_unstable();
        chooser.propose_users(&lanes.into_iter().map(|(_, lane)| lane).collect::<Args>());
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
        {
            list.push_front((lanes.into(), GATHER));
        }
    }

    /// Proposes the users that do one thing to the lanes of a vector, though nothing may want the result whole.
    fn propose_users(&mut self, lanes: &[Value]) {
        let Some((first, rest)) = lanes.split_first() else { return };
        for user in self.users[first.index()].clone() {
            let mut alike = Args::from_slice(&[user]);
            let others = |user: Value, lane: Value| {
                self.function[user].args.iter().copied().filter(move |&arg| arg != lane)
            };
            for &lane in rest.iter().take(3) {
                let candidates = self.users[lane.index()]
                    .iter()
                    .copied()
                    .filter(|&other| self.are_alike(user, other));
                let fit = |other: Value| {
                    let fits = others(user, *first)
                        .zip(others(other, lane))
                        .map(|(a, b)| self.likeness(a, b, 1));
                    fits.min().unwrap_or(u32::MAX)
                };
                let best = candidates
                    .filter(|other| !alike.contains(other))
                    .rev()
                    .max_by_key(|&other| fit(other));
                alike.extend(best.filter(|&best| fit(best) > 2));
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

    fn consider(&mut self, lanes: Args, least_score: i32) {
        let Some((block, operands)) = self.operands(&lanes) else {
            let runs: SmallVec<[&[Value]; 4]> =
                lanes.chunk_by(|&a, &b| self.are_alike(a, b)).collect();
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
        lanes.iter().for_each(|lane| self.pack_of[lane.index()] = Some(self.packs.len() as u32));
        operands.iter().for_each(|operand| self.propose(operand));
        self.propose_users(&lanes);
        self.packs.push(Pack { lanes, block, operands });
    }

    /// Whether two free scalars of one block have the same lane-wise operation.
    fn are_alike(&self, a: Value, b: Value) -> bool {
        let (first, second) = (&self.function[a], &self.function[b]);
        let block = |value: Value| self.homes[value.index()].map(|home| home.0);
        let operand_types = |inst: &'_ Inst, position| self.function[inst.arg(position)].ty;
        a != b
            && first.op == second.op
            && first.ty.matches(second.ty)
            && matches!(first.ty, Type::Scalar(_))
            && self.pack_of[a.index()].or(self.pack_of[b.index()]).is_none()
            && block(a).is_some_and(|home| block(b) == Some(home) && self.is_lane_wise(first, home))
            && (0..first.args.len()).all(|position| {
                let ty = operand_types(first, position);
                matches!(ty, Type::Scalar(_)) && ty.matches(operand_types(second, position))
            })
    }

    fn is_lane_wise(&self, inst: &Inst, block: BlockId) -> bool {
        match inst.op {
            Op::Param => block != BlockId::ENTRY && self.incoming[block.index()].len() <= MAX_EDGES,
            Op::Select => true,
            Op::Math(math) => math.has_vector_form(),
            Op::Call(id) => {
                let callee = &self.module[id];
                matches!(callee.body, CalleeBody::BuiltIn)
                    && LANE_WISE.contains(&&*callee.name)
                    && !self.discards[block.index()]
            }
            _ => false,
        }
    }

    /// The block and the operands of these lanes as one pack, if they can be one.
    fn operands(&self, lanes: &[Value]) -> Option<(BlockId, SmallVec<[Args; 3]>)> {
        let are_alike =
            |at: usize| self.are_alike(lanes[0], lanes[at]) && !lanes[..at].contains(&lanes[at]);
        if !(1..lanes.len()).all(are_alike) {
            return None;
        }
        let (block, first) = (self.homes[lanes[0].index()]?.0, &self.function[lanes[0]]);
        if first.op == Op::Param {
            let passed = self.incoming[block.index()].iter().map(|&(from, slot)| {
                let edge = self.function[from].terminator.edge(slot)?;
                lanes
                    .iter()
                    .map(|lane| Some(edge.args[self.homes[lane.index()]?.1 as usize]))
                    .collect()
            });
            return Some((block, passed.collect::<Option<_>>()?));
        }
        let mut operands: SmallVec<[Args; 3]> =
            first.args.iter().map(|&arg| Args::from_slice(&[arg])).collect();
        for &lane in &lanes[1..] {
            let mut args = self.function[lane].args.clone();
            if matches!(first.op, Op::Math(math) if math.is_commutative()) {
                let fit = |a: usize, b: usize| {
                    self.likeness(first.args[0], args[a], 1)
                        + self.likeness(first.args[1], args[b], 1)
                };
                if fit(1, 0) > fit(0, 1) {
                    args.swap(0, 1);
                }
            }
            operands.iter_mut().zip(args).for_each(|(operand, arg)| operand.push(arg));
        }
        Some((block, operands))
    }

    /// How well two values would sit in one vector.
    fn likeness(&self, a: Value, b: Value, depth: u32) -> u32 {
        let (first, second) = (&self.function[a], &self.function[b]);
        match (first.op, second.op) {
            _ if a == b => 8,
            (Op::Swizzle(_), Op::Swizzle(_)) => {
                if first.arg(0) == second.arg(0) {
                    8
                } else {
                    1
                }
            }
            (Op::Const(_), Op::Const(_)) => 6,
            (x, y) if x == y && depth > 0 => {
                let best = |&arg: &Value| {
                    second.args.iter().map(|&other| self.likeness(arg, other, depth - 1)).max()
                };
                2 + first.args.iter().filter_map(best).sum::<u32>() / 4
            }
            (x, y) => 2 * u32::from(x == y),
        }
    }

    fn packed_score(&self, lanes: &[Value], operands: &[Args], depth: u32) -> i32 {
        let operands = operands.iter().map(|operand| self.score(operand, depth));
        // A variable is declared and assigned on each edge, so packing one saves more.
        let weight = if self.function[lanes[0]].op == Op::Param { 6 } else { 2 };
        weight * (lanes.len() as i32 - 1) + operands.sum::<i32>()
    }

    fn score(&self, lanes: &[Value], depth: u32) -> i32 {
        #[derive(PartialEq)]
        enum Source {
            Vector(Value),
            Pack(u32),
            Constant,
            Scalar(Value),
        }
        let source = |&lane: &Value| match (self.function[lane].op, self.pack_of[lane.index()]) {
            (Op::Swizzle(_), _) => Source::Vector(self.function[lane].arg(0)),
            (Op::Const(_), _) => Source::Constant,
            (_, Some(pack)) => Source::Pack(pack),
            _ => Source::Scalar(lane),
        };
        let runs = lanes.chunk_by(|a, b| source(a) == source(b)).count();
        if runs == 1 {
            let is_listed =
                source(&lanes[0]) == Source::Constant && lanes.iter().any(|&lane| lane != lanes[0]);
            return if is_listed { -1 } else { 2 * (lanes.len() as i32 - 1) };
        }
        let gathered = GATHER + (lanes.len() - runs) as i32;
        match self.operands(lanes) {
            Some(_) if depth == 0 => 0,
            Some((_, operands)) => self.packed_score(lanes, &operands, depth - 1).max(gathered),
            None => gathered,
        }
    }
}
