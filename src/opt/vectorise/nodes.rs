//! What the search for packs asks about each value, in a form that is quick to compare.

use std::cell::{Cell, LazyCell};
use std::ops::{Deref, Index};

use super::likeness;
use crate::ir::*;
use crate::opt::dead_code::Incoming;

/// The users of one lane that are tried as the start of a pack.
pub const MAX_USERS: usize = 12;
/// A parameter with more incoming edges is not worth the search.
const MAX_EDGES: usize = 8;
const END: u32 = u32::MAX;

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
}

impl Deref for Group {
    type Target = [Value];

    fn deref(&self) -> &[Value] {
        &self.values[..usize::from(self.count).min(4)]
    }
}

/// The source of every constant.
pub const CONSTANTS: Value = Value(u32::MAX);

#[derive(Clone)]
pub struct Node {
    /// A lane-wise scalar's operation, type and operand types as one number. It is 0 for any other
    /// value, and once the scalar has joined a pack.
    kind: u64,
    pub block: BlockId,
    /// Equal for the lanes of one vector, for those of one pack, and for constant operands.
    pub source: Value,
    pub use_count: u32,
    latest_use: u32,
    listed_users: u8,
    pub is_packed: bool,
    /// The last question to [`Nodes::fits_swapped`] and its answer, since each level asks again.
    swap_asked: Cell<Value>,
    swap_answer: Cell<bool>,
    /// For a parameter, its place among its block's.
    pub position: u32,
}

impl Node {
    pub fn is_free(&self) -> bool {
        self.kind != 0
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
        let node = |value: u32| Node {
            kind: 0,
            block: BlockId::ENTRY,
            source: Value(value),
            use_count: 0,
            latest_use: END,
            listed_users: 0,
            is_packed: false,
            swap_asked: Cell::new(Value::ABSENT),
            swap_answer: Cell::new(false),
            position: 0,
        };
        let count = function.values.len();
        let mut all = Self {
            nodes: (0..count as u32).map(node).collect(),
            uses: Vec::with_capacity(count),
            picks: Vec::with_capacity(count / 4),
            composed: Vec::with_capacity(count / 8),
        };
        for id in function.block_ids() {
            let edges = incoming.get(id.index()).filter(|_| id != BlockId::ENTRY);
            if edges.is_some_and(|edges| edges.len() <= MAX_EDGES) {
                all.add_params(function, id);
            }
            all.count_use(function[id].terminator.operand());
            for edge in function[id].terminator.edges() {
                for (&param, &arg) in function[edge.target].params.iter().zip(&edge.args) {
                    all.add_user(function, arg, param);
                }
            }
            all.add_instructions(module, function, id);
        }
        all
    }

    fn add_params(&mut self, function: &Function, block: BlockId) {
        for (position, &param) in (0..).zip(&function[block].params) {
            let node = &mut self.nodes[param.index()];
            (node.block, node.position) = (block, position);
            node.kind = type_code(function[param].ty);
        }
    }

    fn add_instructions(&mut self, module: &Module, function: &Function, block: BlockId) {
        let insts = &function[block].insts;
        // Nothing convergent may move in a block that discards.
        let discards =
            LazyCell::new(|| insts.iter().any(|&it| matches!(function[it].op, Op::Discard)));
        let is_lane_wise = |op| module.is_lane_wise_call(op) && !*discards;
        for &value in insts {
            let inst = &function[value];
            let operation = match (inst.op, inst.ty) {
                (Op::Select, _) => 1,
                (Op::Math(math), _) if math.has_vector_form() => 2 + math as u64,
                (Op::Call(id), _) if is_lane_wise(inst.op) => 0x200 + u64::from(id.0),
                (Op::Swizzle(lanes), Type::Scalar(_)) => {
                    self.nodes[value.index()].source = inst.arg(0);
                    self.picks.push((inst.arg(0), lanes.as_slice()[0], value));
                    continue;
                }
                (op, ty) => {
                    if matches!((op, ty), (Op::Compose, Type::Vector(..))) && inst.args.len() > 1 {
                        self.composed.push(value);
                    }
                    inst.args.for_each_padded(|arg| self.count_use(arg));
                    continue;
                }
            };
            let mut types = type_code(inst.ty);
            let mut are_scalars = types != 0;
            for &arg in inst.args.iter() {
                let code = type_code(function[arg].ty);
                (types, are_scalars) = (types << 4 | code, are_scalars && code != 0);
                self.add_user(function, arg, value);
            }
            let node = &mut self.nodes[value.index()];
            (node.block, node.kind) =
                (block, if are_scalars { operation << 24 | types } else { 0 });
        }
    }

    #[inline]
    fn count_use(&mut self, value: Value) {
        self.nodes[value.index()].use_count += 1;
    }

    /// For a user that might be packed.
    #[inline(always)]
    fn add_user(&mut self, function: &Function, value: Value, user: Value) {
        let node = &mut self.nodes[value.index()];
        node.use_count += 1;
        if let Op::Const(_) = function[value].op {
            node.source = CONSTANTS;
        } else if usize::from(node.listed_users) < MAX_USERS {
            let before = std::mem::replace(&mut node.latest_use, self.uses.len() as u32);
            node.listed_users += 1;
            self.uses.push((user, before));
        }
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
            (node.is_packed, node.source, node.kind) = (true, lanes[0], 0);
        }
    }

    /// Whether two free scalars of one block have the same lane-wise operation.
    #[inline]
    pub fn are_alike(&self, a: Value, b: Value) -> bool {
        let (first, second) = (&self[a], &self[b]);
        first.is_free() && first.kind == second.kind && first.block == second.block && a != b
    }

    /// Whether the two operands of `lane` sit better beside those of `first` the other way round.
    #[inline]
    pub fn fits_swapped(&self, function: &Function, first: Value, lane: Value) -> bool {
        let node = &self[lane];
        if node.swap_asked.replace(first) != first {
            node.swap_answer.set(likeness::fits_swapped(function, first, lane));
        }
        node.swap_answer.get()
    }
}

/// Four bits for a scalar type, whatever its sign, and 0 for any other.
#[inline]
fn type_code(ty: Type) -> u64 {
    match ty {
        Type::Scalar(scalar) => 1 + scalar.with_sign(false) as u64,
        _ => 0,
    }
}

impl Index<Value> for Nodes {
    type Output = Node;

    #[inline]
    fn index(&self, value: Value) -> &Node {
        &self.nodes[value.index()]
    }
}
