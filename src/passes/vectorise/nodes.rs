//! What the search for packs asks about each value, in a form that is quick to compare.

use std::ops::{Deref, Index};

use crate::ir::*;
use crate::passes::dead_code::Incoming;

/// The users of one lane that are tried as the start of a pack.
const MAX_USERS: u8 = 12;
/// A parameter with more incoming edges is not worth the search.
const MAX_EDGES: usize = 8;
const END: u32 = u32::MAX;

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

/// Up to four values.
#[derive(Clone, Copy)]
pub struct Group {
    values: [Value; 4],
    count: u8,
}

impl Group {
    pub const EMPTY: Self = Self { values: [Value::ABSENT; 4], count: 0 };

    /// The first four.
    pub fn of(values: &[Value]) -> Self {
        let at = |position| values.get(position).copied().unwrap_or(Value::ABSENT);
        Self { values: [at(0), at(1), at(2), at(3)], count: values.len().min(4) as u8 }
    }

    pub fn push(&mut self, value: Value) {
        if let Some(slot) = self.values.get_mut(usize::from(self.count)) {
            (*slot, self.count) = (value, self.count + 1);
        }
    }

    pub fn at(&self, position: usize) -> Value {
        self.values[position]
    }
}

impl Deref for Group {
    type Target = [Value];

    fn deref(&self) -> &[Value] {
        &self.values[..usize::from(self.count).min(4)]
    }
}

/// An operation as one number. All swizzles are one, and so are all constants.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Operation(u32);

impl Operation {
    pub const SWIZZLE: Self = Self(0);
    pub const CONSTANT: Self = Self(1);
    pub const PARAM: Self = Self(2);

    fn of(op: Op) -> Self {
        let numbered = |kind: u32, number: u32| Self(number << 4 | kind);
        match op {
            Op::Swizzle(_) => Self::SWIZZLE,
            Op::Const(_) => Self::CONSTANT,
            Op::Param => Self::PARAM,
            Op::Math(math) => numbered(3, math as u32),
            Op::Call(id) => numbered(4, id.0),
            Op::Member(member) => numbered(5, member),
            Op::Global(id) => numbered(6, id.0),
            Op::Select => Self(7),
            Op::Index => Self(8),
            Op::Load => Self(9),
            Op::Compose => Self(10),
            _ => Self(11),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Node {
    pub operation: Operation,
    pub args: Group,
    pub block: BlockId,
    /// The types of a lane-wise scalar and of its operands, four bits each; 0 for any other value.
    pub types: u32,
    pub is_commutative: bool,
    /// For a parameter, its place among its block's.
    pub position: u32,
    /// The pack that it has joined.
    pub pack: Option<u32>,
    latest_use: u32,
    use_count: u8,
}

pub struct Nodes {
    nodes: Vec<Node>,
    /// Each user, and the use of the same value before it.
    uses: Vec<(Value, u32)>,
}

impl Nodes {
    pub fn new(module: &Module, function: &Function, incoming: &[Incoming]) -> Self {
        let node = |inst: &Inst| Node {
            operation: Operation::of(inst.op),
            args: Group::EMPTY,
            block: BlockId::ENTRY,
            types: 0,
            is_commutative: false,
            position: 0,
            pack: None,
            latest_use: END,
            use_count: 0,
        };
        let nodes = function.values.iter().map(node).collect();
        let mut all = Self { nodes, uses: Vec::with_capacity(function.values.len()) };
        for id in function.block_ids() {
            let block = &function[id];
            let can_pack = id != BlockId::ENTRY && incoming[id.index()].len() <= MAX_EDGES;
            for (position, &param) in (0..).zip(&block.params) {
                let node = &mut all.nodes[param.index()];
                let types = if can_pack { types_of(function, &function[param]) } else { 0 };
                (node.block, node.position, node.types) = (id, position, types);
            }
            for edge in block.terminator.edges() {
                let params = function[edge.target].params.iter();
                params.zip(&edge.args).for_each(|(&param, &arg)| all.add_use(arg, param));
            }
            // Nothing convergent may move in a block that discards.
            let discards =
                block.insts.iter().any(|&value| matches!(function[value].op, Op::Discard));
            for &value in &block.insts {
                let (inst, node) = (&function[value], &mut all.nodes[value.index()]);
                (node.block, node.args) = (id, Group::of(&inst.args));
                let is_lane_wise = match inst.op {
                    Op::Select => true,
                    Op::Math(math) => {
                        node.is_commutative = math.is_commutative();
                        math.has_vector_form()
                    }
                    Op::Call(id) => {
                        matches!(module[id].body, CalleeBody::BuiltIn)
                            && !discards
                            && LANE_WISE.contains(&&*module[id].name)
                    }
                    _ => false,
                };
                if is_lane_wise {
                    node.types = types_of(function, inst);
                    inst.args.iter().for_each(|&arg| all.add_use(arg, value));
                }
            }
        }
        all
    }

    fn add_use(&mut self, value: Value, user: Value) {
        let node = &mut self.nodes[value.index()];
        if node.use_count < MAX_USERS && node.operation != Operation::CONSTANT {
            self.uses.push((user, node.latest_use));
            (node.latest_use, node.use_count) = (self.uses.len() as u32 - 1, node.use_count + 1);
        }
    }

    /// Those that might be packed, the latest first.
    pub fn users(&self, value: Value) -> impl Iterator<Item = Value> {
        let latest = self.uses.get(self[value].latest_use as usize);
        std::iter::successors(latest, |it| self.uses.get(it.1 as usize)).map(|it| it.0)
    }

    pub fn join(&mut self, lane: Value, pack: u32) {
        let node = &mut self.nodes[lane.index()];
        (node.pack, node.types) = (Some(pack), 0);
    }

    /// Whether two free scalars of one block have the same lane-wise operation.
    pub fn are_alike(&self, a: Value, b: Value) -> bool {
        let kind = |node: &Node| (node.operation, node.types, node.block);
        a != b && self[a].types != 0 && kind(&self[a]) == kind(&self[b])
    }

    /// How well two values would sit in one vector, judging by their operands too.
    pub fn likeness(&self, a: Value, b: Value) -> u32 {
        let own = self.own_likeness(a, b);
        if own != SAME_OPERATION {
            return own;
        }
        let mut operands = 0;
        for &arg in self[a].args.iter() {
            let fits = self[b].args.iter().map(|&other| self.own_likeness(arg, other));
            operands += fits.fold(0, u32::max);
        }
        own + operands / 4
    }

    #[inline]
    fn own_likeness(&self, a: Value, b: Value) -> u32 {
        let (first, second) = (&self[a], &self[b]);
        match first.operation {
            _ if a == b => 8,
            other if other != second.operation => 0,
            Operation::SWIZZLE if first.args.at(0) == second.args.at(0) => 8,
            Operation::SWIZZLE => 1,
            Operation::CONSTANT => 6,
            _ => SAME_OPERATION,
        }
    }
}

/// The likeness of two values that share nothing but their operation.
pub const SAME_OPERATION: u32 = 2;

fn types_of(function: &Function, inst: &Inst) -> u32 {
    let code = |ty: Type| match ty {
        Type::Scalar(scalar) => Some(1 + scalar.with_sign(false) as u32),
        _ => None,
    };
    let add = |types: u32, &arg: &Value| Some(types << 4 | code(function[arg].ty)?);
    code(inst.ty).and_then(|own| inst.args.iter().try_fold(own, add)).unwrap_or(0)
}

impl Index<Value> for Nodes {
    type Output = Node;

    fn index(&self, value: Value) -> &Node {
        &self.nodes[value.index()]
    }
}
