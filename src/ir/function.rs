//! Functions, blocks and instructions.

use std::cell::RefCell;
use std::ops::{Index, IndexMut};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{BlockId, GlobalId, Op, Origin, Scalar, Type, Value};
use crate::structure::Dominators;

pub type Args = SmallVec<[Value; 4]>;

/// `Args::from_slice`, without a call of `memcpy` for the few that fit inline.
#[inline]
pub fn args_of(values: &[Value]) -> Args {
    let none = Value::ABSENT;
    match *values {
        [] => Args::new(),
        [a] => Args::from_buf_and_len([a, none, none, none], 1),
        [a, b] => Args::from_buf_and_len([a, b, none, none], 2),
        [a, b, c] => Args::from_buf_and_len([a, b, c, none], 3),
        [a, b, c, d] => Args::from_buf([a, b, c, d]),
        _ => Args::from_slice(values),
    }
}

/// What a rewrite need not do again for an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    New,
    Folded,
    /// Folded, and compared with its neighbours.
    Shared,
}

#[derive(Debug)]
pub struct Inst {
    pub op: Op,
    pub ty: Type,
    pub args: Args,
    pub origin: Origin,
    /// Forbids rewrites that could change a float's bits.
    pub is_precise: bool,
    /// Whoever changes the operation or its operands in place sets this back.
    pub progress: Progress,
}

impl Clone for Inst {
    #[inline]
    fn clone(&self) -> Self {
        Self { args: args_of(&self.args), ..*self }
    }
}

impl Inst {
    #[inline]
    pub fn new(op: Op, ty: Type, args: &[Value], origin: Origin) -> Self {
        Self { op, ty, args: args_of(args), origin, is_precise: false, progress: Progress::New }
    }

    pub fn is_dx(&self) -> bool {
        matches!(self.op, Op::Dx(_))
    }

    /// The operand at `position`, absent past the end.
    pub fn arg(&self, position: usize) -> Value {
        self.args.get(position).copied().unwrap_or(Value::ABSENT)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edge {
    pub target: BlockId,
    /// One for each of the target's parameters.
    pub args: Args,
}

#[derive(Clone, Debug, Default)]
pub enum Terminator {
    /// Absent where the function returns nothing.
    Return(Value),
    #[default]
    Unreachable,
    Jump(Edge),
    Branch {
        condition: Value,
        then: Edge,
        otherwise: Edge,
    },
    /// On a 32-bit integer; the case values differ.
    Switch {
        selector: Value,
        cases: Vec<(u32, Edge)>,
        default: Edge,
    },
}

impl Terminator {
    /// In the structurer's slot order: then before otherwise, cases before the default.
    pub fn edges(&self) -> impl Iterator<Item = &Edge> {
        let (cases, first, second) = match self {
            Self::Return(_) | Self::Unreachable => (&[][..], None, None),
            Self::Jump(edge) => (&[][..], Some(edge), None),
            Self::Branch { then, otherwise, .. } => (&[][..], Some(then), Some(otherwise)),
            Self::Switch { cases, default, .. } => (&cases[..], Some(default), None),
        };
        cases.iter().map(|(_, edge)| edge).chain(first).chain(second)
    }

    pub fn edges_mut(&mut self) -> impl Iterator<Item = &mut Edge> {
        let (cases, first, second) = match self {
            Self::Return(_) | Self::Unreachable => (&mut [][..], None, None),
            Self::Jump(edge) => (&mut [][..], Some(edge), None),
            Self::Branch { then, otherwise, .. } => (&mut [][..], Some(then), Some(otherwise)),
            Self::Switch { cases, default, .. } => (&mut cases[..], Some(default), None),
        };
        cases.iter_mut().map(|(_, edge)| edge).chain(first).chain(second)
    }

    pub fn edge(&self, slot: usize) -> Option<&Edge> {
        match self {
            Self::Switch { cases, default, .. } => {
                Some(cases.get(slot).map_or(default, |case| &case.1))
            }
            _ => self.edges().nth(slot),
        }
    }

    pub fn edge_mut(&mut self, slot: usize) -> Option<&mut Edge> {
        match self {
            Self::Switch { cases, default, .. } => {
                Some(cases.get_mut(slot).map_or(default, |case| &mut case.1))
            }
            _ => self.edges_mut().nth(slot),
        }
    }

    /// The value that it returns or decides on.
    pub fn operand(&self) -> Value {
        match *self {
            Self::Return(value)
            | Self::Branch { condition: value, .. }
            | Self::Switch { selector: value, .. } => value,
            Self::Unreachable | Self::Jump(_) => Value::ABSENT,
        }
    }

    /// Changes its operand and the arguments of its edges.
    pub fn map_values(&mut self, mut map: impl FnMut(Value) -> Value) {
        if let Self::Return(value)
        | Self::Branch { condition: value, .. }
        | Self::Switch { selector: value, .. } = self
        {
            *value = map(*value);
        }
        self.edges_mut().flat_map(|edge| &mut edge.args).for_each(|arg| *arg = map(*arg));
    }
}

#[derive(Clone, Debug, Default)]
pub struct Block {
    pub params: Vec<Value>,
    pub insts: Vec<Value>,
    pub terminator: Terminator,
    /// The terminator's.
    pub origin: Origin,
}

/// Block 0 is the entry, and no edge leads to it.
#[derive(Clone, Debug, Default)]
pub struct Function {
    pub name: String,
    /// One line to print above it.
    pub comment: String,
    /// Such as `@fragment`.
    pub attributes: String,
    /// The result's type and attributes.
    pub result: Option<(Type, String)>,
    pub param_attributes: FxHashMap<Value, String>,
    /// Names that the printer should prefer; any text will do.
    pub names: FxHashMap<Value, String>,
    /// Names for values that need one anyway; unlike those above, they force no `let`.
    pub spare_names: FxHashMap<Value, String>,
    pub labels: Vec<super::Label>,
    /// Dead ones stay here, but in no block.
    pub values: Vec<Inst>,
    pub blocks: Vec<Block>,
    /// Has every block printed as if it held a barrier: none moves into a loop or behind a `continue`.
    pub keeps_blocks_in_place: bool,
    constants: FxHashMap<(u64, Scalar), Value>,
    globals: FxHashMap<(GlobalId, Type), Value>,
    /// The latest dominators, and the graph that they hold for.
    dominators: RefCell<(Vec<BlockId>, Arc<Dominators>)>,
}

impl Function {
    pub fn new(name: String) -> Self {
        let absent = Inst::new(Op::Absent, Type::Void, &[], Origin::NONE);
        Self { name, values: vec![absent], blocks: vec![Block::default()], ..Self::default() }
    }

    pub fn add_block(&mut self) -> BlockId {
        self.blocks.push(Block::default());
        BlockId(self.blocks.len() as u32 - 1)
    }

    pub fn add_param(&mut self, block: BlockId, ty: Type, origin: Origin) -> Value {
        let value = self.add_value(Inst::new(Op::Param, ty, &[], origin));
        self[block].params.push(value);
        value
    }

    /// Adds a value without placing it in a block.
    pub fn add_value(&mut self, inst: Inst) -> Value {
        self.values.push(Inst { progress: Progress::New, ..inst });
        Value(self.values.len() as u32 - 1)
    }

    /// Integer constants are unsigned; the printer spells them as each user wants.
    pub fn constant(&mut self, scalar: Scalar, bits: u64) -> Value {
        let (bits, scalar) = (bits & scalar.mask(), scalar.with_sign(false));
        let known = self.constants.entry((bits, scalar));
        *known.or_insert_with(|| float(&mut self.values, Op::Const(bits), Type::Scalar(scalar)))
    }

    pub(super) fn global(&mut self, global: GlobalId, ty: Type) -> Value {
        let known = self.globals.entry((global, ty));
        *known.or_insert_with(|| float(&mut self.values, Op::Global(global), ty))
    }

    pub fn const_bits(&self, value: Value) -> Option<u64> {
        match self[value].op {
            Op::Const(bits) => Some(bits),
            _ => None,
        }
    }

    pub fn block_ids(&self) -> impl DoubleEndedIterator<Item = BlockId> + use<> {
        (0..self.blocks.len() as u32).map(BlockId)
    }

    /// The instructions of every block.
    pub fn insts(&self) -> impl Iterator<Item = &Inst> {
        self.blocks.iter().flat_map(|block| &block.insts).map(|&value| &self[value])
    }

    /// Few passes change the graph, and comparing it is far cheaper than computing these.
    pub fn dominators(&self) -> Arc<Dominators> {
        let successors = |block: BlockId| self[block].terminator.edges().map(|edge| edge.target);
        let mut graph = Vec::with_capacity(3 * self.blocks.len());
        for block in self.block_ids() {
            successors(block).for_each(|target| graph.push(target));
            // No edge leads to the entry, so it can close each block's list.
            graph.push(BlockId::ENTRY);
        }
        let mut latest = self.dominators.borrow_mut();
        if latest.0 != graph {
            *latest = (graph, Arc::new(Dominators::new(self.blocks.len(), successors)));
        }
        latest.1.clone()
    }

    /// How often each value is an operand, by its index.
    pub fn use_counts(&self) -> Vec<u32> {
        let mut counts = vec![0; self.values.len()];
        for block in &self.blocks {
            let mut count = |value: &Value| counts[value.index()] += 1;
            block.insts.iter().for_each(|&value| self[value].args.iter().for_each(&mut count));
            block.terminator.edges().for_each(|edge| edge.args.iter().for_each(&mut count));
            counts[block.terminator.operand().index()] += 1;
        }
        counts
    }
}

/// Adds a value that belongs to no block.
fn float(values: &mut Vec<Inst>, op: Op, ty: Type) -> Value {
    values.push(Inst::new(op, ty, &[], Origin::NONE));
    Value(values.len() as u32 - 1)
}

impl Index<Value> for Function {
    type Output = Inst;

    fn index(&self, value: Value) -> &Inst {
        &self.values[value.index()]
    }
}

impl IndexMut<Value> for Function {
    fn index_mut(&mut self, value: Value) -> &mut Inst {
        &mut self.values[value.index()]
    }
}

impl Index<BlockId> for Function {
    type Output = Block;

    fn index(&self, block: BlockId) -> &Block {
        &self.blocks[block.index()]
    }
}

impl IndexMut<BlockId> for Function {
    fn index_mut(&mut self, block: BlockId) -> &mut Block {
        &mut self.blocks[block.index()]
    }
}
