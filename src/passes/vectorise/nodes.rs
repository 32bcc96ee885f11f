//! What the search for packs asks about each value, in a form that is quick to compare.

use std::cell::{Cell, LazyCell};
use std::ops::{Deref, Index};

use crate::ir::*;
use crate::passes::dead_code::Incoming;

/// The users of one lane that are tried as the start of a pack.
pub const MAX_USERS: usize = 12;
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
    #[inline]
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
        self.values[position % 4]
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
    /// Of a value that has not been met yet.
    const UNKNOWN: Self = Self(15);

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

#[derive(Clone)]
pub struct Node {
    pub operation: Operation,
    pub args: Group,
    pub block: BlockId,
    /// The types of a lane-wise scalar and of its operands, four bits each; 0 for any other value.
    pub types: u32,
    /// Equal for all constants, for the lanes of one vector, and for those of one pack.
    pub source: Value,
    /// For a parameter, its place among its block's.
    pub position: u32,
    pub use_count: u32,
    pub is_commutative: bool,
    pub is_packed: bool,
    /// Its own four bits of `types`; 0 unless it is a scalar.
    type_code: u8,
    listed_users: u8,
    latest_use: u32,
    /// The last question to [`Nodes::fits_swapped`] and its answer, since each level asks again.
    swap: Cell<(Value, bool)>,
}

impl Node {
    #[inline]
    fn describe(&mut self, value: Value, inst: &Inst) {
        self.operation = Operation::of(inst.op);
        self.source = match inst.op {
            Op::Swizzle(_) => inst.arg(0),
            Op::Const(_) => Value(END),
            _ => value,
        };
        if let Type::Scalar(scalar) = inst.ty {
            self.type_code = 1 + scalar.with_sign(false) as u8;
        }
    }
}

pub struct Nodes {
    nodes: Vec<Node>,
    /// Each user, and the use of the same value before it.
    uses: Vec<(Value, u32)>,
    /// Each scalar that is picked from a vector, after that vector and its lane.
    pub picks: Vec<(Value, u8, Value)>,
    /// The vectors that are composed from several parts.
    pub composed: Vec<Value>,
}

impl Nodes {
    /// `incoming` may be empty if no block but the entry has two parameters.
    pub fn new(module: &Module, function: &Function, incoming: &[Incoming]) -> Self {
        let unknown = Node {
            operation: Operation::UNKNOWN,
            args: Group::EMPTY,
            block: BlockId::ENTRY,
            types: 0,
            source: Value::ABSENT,
            position: 0,
            use_count: 0,
            is_commutative: false,
            is_packed: false,
            type_code: 0,
            listed_users: 0,
            latest_use: END,
            swap: Cell::new((Value::ABSENT, false)),
        };
        let count = function.values.len();
        let mut all = Self {
            nodes: vec![unknown; count],
            uses: Vec::with_capacity(count),
            picks: Vec::with_capacity(count / 4),
            composed: Vec::with_capacity(count / 8),
        };
        for id in function.block_ids() {
            let block = &function[id];
            let can_pack = id != BlockId::ENTRY
                && incoming.get(id.index()).is_some_and(|edges| edges.len() <= MAX_EDGES);
            for (position, &param) in (0..).zip(&block.params) {
                let node = &mut all.nodes[param.index()];
                node.describe(param, &function[param]);
                let types = if can_pack { node.type_code.into() } else { 0 };
                (node.block, node.position, node.types) = (id, position, types);
            }
            all.add_use(function, block.terminator.operand(), None);
            for edge in block.terminator.edges() {
                for (&param, &arg) in function[edge.target].params.iter().zip(&edge.args) {
                    all.add_use(function, arg, Some(param));
                }
            }
            // Nothing convergent may move in a block that discards.
            let discards = LazyCell::new(|| {
                block.insts.iter().any(|&value| matches!(function[value].op, Op::Discard))
            });
            for &value in &block.insts {
                let inst = &function[value];
                let is_lane_wise = match inst.op {
                    Op::Select => true,
                    Op::Math(math) => math.has_vector_form(),
                    Op::Call(id) => {
                        matches!(module[id].body, CalleeBody::BuiltIn)
                            && LANE_WISE.contains(&&*module[id].name)
                            && !*discards
                    }
                    _ => false,
                };
                all.add_instruction(function, id, value, is_lane_wise);
            }
        }
        all
    }

    #[inline]
    fn add_instruction(
        &mut self,
        function: &Function,
        block: BlockId,
        value: Value,
        is_lane_wise: bool,
    ) {
        let inst = &function[value];
        let (mut types, mut are_scalars) = (0, is_lane_wise);
        for &arg in inst.args.iter() {
            let code = self.add_use(function, arg, is_lane_wise.then_some(value));
            (types, are_scalars) = (types << 4 | u32::from(code), are_scalars && code != 0);
        }
        let node = &mut self.nodes[value.index()];
        node.describe(value, inst);
        (node.block, node.args) = (block, Group::of(&inst.args));
        if are_scalars && node.type_code != 0 {
            node.types = types << 4 | u32::from(node.type_code);
        }
        match (inst.op, inst.ty) {
            (Op::Math(math), _) => node.is_commutative = math.is_commutative(),
            (Op::Swizzle(lanes), Type::Scalar(_)) => {
                self.picks.push((inst.arg(0), lanes.as_slice()[0], value))
            }
            (Op::Compose, Type::Vector(..)) if inst.args.len() > 1 => self.composed.push(value),
            _ => {}
        }
    }

    /// Lists `user` if there is one that might be packed. Gives the value's type code.
    #[inline]
    fn add_use(&mut self, function: &Function, value: Value, user: Option<Value>) -> u8 {
        let node = &mut self.nodes[value.index()];
        if node.operation == Operation::UNKNOWN {
            node.describe(value, &function[value]);
        }
        node.use_count += 1;
        if let Some(user) = user
            && usize::from(node.listed_users) < MAX_USERS
            && node.operation != Operation::CONSTANT
        {
            self.uses.push((user, node.latest_use));
            node.latest_use = self.uses.len() as u32 - 1;
            node.listed_users += 1;
        }
        node.type_code
    }

    pub fn drop_use(&mut self, value: Value) {
        self.nodes[value.index()].use_count -= 1;
    }

    /// Those that might be packed, the latest first.
    pub fn users(&self, value: Value) -> impl Iterator<Item = Value> {
        let latest = self.uses.get(self[value].latest_use as usize);
        std::iter::successors(latest, |it| self.uses.get(it.1 as usize)).map(|it| it.0)
    }

    pub fn join(&mut self, lanes: &[Value]) {
        for lane in lanes {
            let node = &mut self.nodes[lane.index()];
            (node.is_packed, node.source, node.types) = (true, lanes[0], 0);
        }
    }

    /// Whether two free scalars of one block have the same lane-wise operation.
    #[inline]
    pub fn are_alike(&self, a: Value, b: Value) -> bool {
        let kind = |node: &Node| (node.types, node.operation, node.block);
        self[a].types != 0 && kind(&self[a]) == kind(&self[b]) && a != b
    }

    /// Whether the two operands of `lane` sit better beside those of `first` the other way round.
    #[inline]
    pub fn fits_swapped(&self, first: Value, lane: Value) -> bool {
        match self[lane].swap.get() {
            (asked, answer) if asked == first => answer,
            _ => self.compare_orders(first, lane),
        }
    }

    fn compare_orders(&self, first: Value, lane: Value) -> bool {
        let (a, b) = (&self[first].args, &self[lane].args);
        let fit = |x, y| self.likeness(a.at(0), b.at(x)) + self.likeness(a.at(1), b.at(y));
        let answer = fit(1, 0) > fit(0, 1);
        self[lane].swap.set((first, answer));
        answer
    }

    /// How well two values would sit in one vector, judging by their operands too.
    #[inline]
    pub fn likeness(&self, a: Value, b: Value) -> u32 {
        match self.own_likeness(a, b) {
            SAME_OPERATION => SAME_OPERATION + self.likeness_of_operands(a, b) / 4,
            own => own,
        }
    }

    fn likeness_of_operands(&self, a: Value, b: Value) -> u32 {
        let best = |&arg: &Value| {
            self[b].args.iter().map(|&other| self.own_likeness(arg, other)).fold(0, u32::max)
        };
        self[a].args.iter().map(best).sum()
    }

    #[inline]
    fn own_likeness(&self, a: Value, b: Value) -> u32 {
        let (first, second) = (&self[a], &self[b]);
        match first.operation {
            _ if a == b => 8,
            other if other != second.operation => 0,
            Operation::SWIZZLE if first.source == second.source => 8,
            Operation::SWIZZLE => 1,
            Operation::CONSTANT => 6,
            _ => SAME_OPERATION,
        }
    }
}

/// The likeness of two values that share nothing but their operation.
pub const SAME_OPERATION: u32 = 2;

impl Index<Value> for Nodes {
    type Output = Node;

    #[inline]
    fn index(&self, value: Value) -> &Node {
        &self.nodes[value.index()]
    }
}
