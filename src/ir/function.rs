//! Functions, blocks and instructions.

use std::cell::RefCell;
use std::ops::{Index, IndexMut};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::compact::Renumbering;
use super::kinds::Kinds;
use super::{
    Args, BlockId, Effect, EntryAttributes, GlobalId, Kind, Op, Origin, Port, Scalar, Type, Value,
};
use crate::structure::Dominators;

/// Offsets, lanes and shift counts are mostly below this.
const SMALL_WORDS: usize = 64;

/// What a rewrite need not do again for an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    New,
    Folded,
    /// Folded, and compared with its neighbours.
    Shared,
    /// Folded. It changes memory, so no other can take its place.
    Unique,
}

impl Progress {
    pub(super) fn once_compared(effect: Effect) -> Self {
        if effect.changes_memory() { Self::Unique } else { Self::Shared }
    }

    pub(super) fn is_final(self) -> bool {
        matches!(self, Self::Shared | Self::Unique)
    }
}

#[derive(Clone, Debug)]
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

impl Inst {
    #[inline]
    pub fn new(op: Op, ty: Type, args: &[Value], origin: Origin) -> Self {
        let args = Args::from_slice(args);
        Self { op, ty, args, origin, is_precise: false, progress: Progress::New }
    }

    pub fn is_dx(&self) -> bool {
        matches!(self.op, Op::Dx(_))
    }

    /// The operand at `position`, absent past the end.
    #[inline]
    pub fn arg(&self, position: usize) -> Value {
        self.args.at(position)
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
    #[inline]
    pub fn edges(&self) -> impl Iterator<Item = &Edge> {
        let (cases, first, second) = match self {
            Self::Return(_) | Self::Unreachable => (&[][..], None, None),
            Self::Jump(edge) => (&[][..], Some(edge), None),
            Self::Branch { then, otherwise, .. } => (&[][..], Some(then), Some(otherwise)),
            Self::Switch { cases, default, .. } => (&cases[..], Some(default), None),
        };
        in_turn(cases.iter().map(|(_, edge)| edge), first, second)
    }

    #[inline]
    pub fn edges_mut(&mut self) -> impl Iterator<Item = &mut Edge> {
        let (cases, first, second) = match self {
            Self::Return(_) | Self::Unreachable => (&mut [][..], None, None),
            Self::Jump(edge) => (&mut [][..], Some(edge), None),
            Self::Branch { then, otherwise, .. } => (&mut [][..], Some(then), Some(otherwise)),
            Self::Switch { cases, default, .. } => (&mut cases[..], Some(default), None),
        };
        in_turn(cases.iter_mut().map(|(_, edge)| edge), first, second)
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
        for edge in self.edges_mut() {
            edge.args.iter_mut().for_each(|arg| *arg = map(*arg));
        }
    }
}

/// Two nested `Chain`s would do, but take twice as long.
#[inline]
fn in_turn<T>(
    mut many: impl Iterator<Item = T>,
    mut first: Option<T>,
    mut second: Option<T>,
) -> impl Iterator<Item = T> {
    std::iter::from_fn(move || many.next().or_else(|| std::mem::replace(&mut first, second.take())))
}

#[derive(Clone, Debug, Default)]
pub struct Block {
    pub params: Vec<Value>,
    pub insts: Vec<Value>,
    pub terminator: Terminator,
    /// The origin of the terminator.
    pub origin: Origin,
    /// It was proved that a whole thread group leaves it by the same edge.
    pub is_uniform_branch: bool,
}

/// Block 0 is the entry, and no edge leads to it.
#[derive(Clone, Debug, Default)]
pub struct Function {
    pub name: String,
    /// One line to print above it.
    pub comment: String,
    /// Present once it is the target's entry point.
    pub entry: Option<EntryAttributes>,
    pub result: Option<Type>,
    /// For an entry point whose result is no struct.
    pub result_port: Option<Port>,
    /// Those of an entry point's parameters.
    pub ports: FxHashMap<Value, Port>,
    /// Names that the printer should prefer; any text will do.
    pub names: FxHashMap<Value, String>,
    /// Names for values that need one anyway; unlike those above, they force no `let`.
    pub spare_names: FxHashMap<Value, String>,
    pub labels: Vec<super::Label>,
    /// Dead ones stay here, in no block, until [`Self::compact`].
    pub values: Vec<Inst>,
    pub blocks: Vec<Block>,
    /// Has every block printed as if it held a barrier: none moves into a loop or behind a `continue`.
    pub keeps_blocks_in_place: bool,
    kinds: Kinds,
    constants: FxHashMap<(u64, Scalar), Value>,
    /// The `u32` constants by value, and absent where there is none yet.
    small_words: Vec<Value>,
    globals: FxHashMap<(GlobalId, Type), Value>,
    /// The latest dominators, and the graph that they hold for.
    dominators: RefCell<(Vec<BlockId>, Option<Arc<Dominators>>)>,
}

impl Function {
    pub fn new(name: String) -> Self {
        let absent = Inst::new(Op::Absent, Type::Void, &[], Origin::NONE);
        let (values, blocks) = (vec![absent], vec![Block::default()]);
        let small_words = vec![Value::ABSENT; SMALL_WORDS];
        Self { name, values, blocks, small_words, ..Self::default() }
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
        self.push(Inst { progress: Progress::New, ..inst })
    }

    #[inline]
    pub(super) fn push(&mut self, inst: Inst) -> Value {
        self.kinds.add(inst.op, inst.ty);
        self.values.push(inst);
        Value(self.values.len() as u32 - 1)
    }

    /// False only where it surely has no such instruction.
    pub fn may_hold(&self, kind: Kind) -> bool {
        self.kinds.has(kind)
    }

    /// Whether an instruction passes `test`, which only those of `kinds` can.
    pub fn holds(&self, kinds: &[Kind], test: impl FnMut(&Inst) -> bool) -> bool {
        kinds.iter().any(|&kind| self.may_hold(kind)) && self.insts().any(test)
    }

    /// Integer constants are unsigned; the printer spells them as each user wants.
    #[inline]
    pub fn constant(&mut self, scalar: Scalar, bits: u64) -> Value {
        match self.small_words.get(bits as u32 as usize) {
            Some(&known) if scalar == Scalar::U32 && known != Value::ABSENT => known,
            _ => self.find_or_add_constant(scalar.with_sign(false), bits & scalar.mask()),
        }
    }

    fn find_or_add_constant(&mut self, scalar: Scalar, bits: u64) -> Value {
        let next = Value(self.values.len() as u32);
        let known = match self.small_words.get_mut(bits as u32 as usize) {
            Some(known) if scalar == Scalar::U32 => known,
            _ => self.constants.entry((bits, scalar)).or_insert(Value::ABSENT),
        };
        if *known != Value::ABSENT {
            return *known;
        }
        *known = next;
        self.push(Inst::new(Op::Const(bits), Type::Scalar(scalar), &[], Origin::NONE))
    }

    pub fn global(&mut self, global: GlobalId, ty: Type) -> Value {
        let next = Value(self.values.len() as u32);
        let known = *self.globals.entry((global, ty)).or_insert(next);
        if known == next {
            self.push(Inst::new(Op::Global(global), ty, &[], Origin::NONE));
        }
        known
    }

    pub(super) fn renumber_floating(&mut self, new: &Renumbering) {
        let known = self.constants.values_mut().chain(self.globals.values_mut());
        known.chain(&mut self.small_words).for_each(|value| *value = new.of(*value));
    }

    /// Each global that it has ever named, with the value that stands for it.
    pub fn global_values(&self) -> impl Iterator<Item = (GlobalId, Value)> {
        self.globals.iter().map(|(&(global, _), &value)| (global, value))
    }

    #[inline]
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

    /// For each block, the source of each edge into it.
    pub fn predecessors(&self) -> Vec<Vec<BlockId>> {
        let mut all = vec![Vec::new(); self.blocks.len()];
        for from in self.block_ids() {
            self[from].terminator.edges().for_each(|edge| all[edge.target.index()].push(from));
        }
        all
    }

    /// Few passes change the graph, and comparing it is far cheaper than computing these.
    pub fn dominators(&self) -> Arc<Dominators> {
        let successors = |block: BlockId| self[block].terminator.edges().map(|edge| edge.target);
        let (graph, dominators) = &mut *self.dominators.borrow_mut();
        let mut known = graph.iter().copied();
        // No edge leads to the entry, so it can close each block's list.
        let is_same = self.block_ids().all(|block| {
            successors(block).all(|target| known.next() == Some(target))
                && known.next() == Some(BlockId::ENTRY)
        });
        if !is_same || known.next().is_some() {
            graph.clear();
            graph.reserve(3 * self.blocks.len());
            for block in self.block_ids() {
                successors(block).for_each(|target| graph.push(target));
                graph.push(BlockId::ENTRY);
            }
            *dominators = None;
        }
        let compute = || Arc::new(Dominators::new(self.blocks.len(), successors));
        dominators.get_or_insert_with(compute).clone()
    }

    /// How often each value is an operand, by its index. The count of absent ones means nothing.
    pub fn use_counts(&self) -> Vec<u32> {
        let mut counts = vec![0; self.values.len()];
        for block in &self.blocks {
            let mut count = |value: Value| counts[value.index()] += 1;
            block.insts.iter().for_each(|&value| self[value].args.for_each_padded(&mut count));
            block.terminator.edges().for_each(|edge| edge.args.for_each_padded(&mut count));
            count(block.terminator.operand());
        }
        counts
    }
}

impl Index<Value> for Function {
    type Output = Inst;

    #[inline]
    fn index(&self, value: Value) -> &Inst {
        &self.values[value.index()]
    }
}

impl IndexMut<Value> for Function {
    #[inline]
    fn index_mut(&mut self, value: Value) -> &mut Inst {
        &mut self.values[value.index()]
    }
}

impl Index<BlockId> for Function {
    type Output = Block;

    #[inline]
    fn index(&self, block: BlockId) -> &Block {
        &self.blocks[block.index()]
    }
}

impl IndexMut<BlockId> for Function {
    #[inline]
    fn index_mut(&mut self, block: BlockId) -> &mut Block {
        &mut self.blocks[block.index()]
    }
}
