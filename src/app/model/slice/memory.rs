//! Which stores a load may read: those to the same object from which control can reach it.
//!
//! Constant indices tell the cells of a variable apart. A resource is one whole, and two resources
//! are taken not to overlap.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Direction;
use crate::bitcode::{BlockId, Body, InstId, InstKind, Operand, Type};
use crate::dxil::{DxOp, Effect, Family, Handles, ResourceId};

/// Of casts, offsets and choices between a pointer and its variable.
const MAX_STEPS: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Object {
    /// By its `alloca`, its global or its parameter.
    Variable(Operand),
    Resource(ResourceId),
    /// Where the hidden counter of a buffer is.
    Counter(Option<ResourceId>),
    /// Any view from a descriptor heap.
    Heap,
    RayQuery(Operand),
    /// The registers of a shader that was converted from DXBC.
    Registers,
    /// What a geometry shader is about to emit.
    Outputs,
}

#[derive(Clone)]
struct Access {
    at: InstId,
    /// The leading indices that are constant.
    cell: Vec<u64>,
    reads: bool,
    writes: bool,
    /// It writes all of its cell, which no other thread can.
    replaces: bool,
}

/// A place that a search for one cell has been to.
#[derive(PartialEq, Eq, Hash)]
enum Visit {
    Access(InstId),
    Block(BlockId),
}

pub struct Memory<'a> {
    body: &'a Body,
    direction: Direction,
    /// For each block, those next to it in the slice's direction.
    neighbours: Vec<Vec<BlockId>>,
    /// In the order of the function.
    accesses: FxHashMap<Object, Vec<Access>>,
    objects: FxHashMap<InstId, Vec<Object>>,
    visited: FxHashMap<(Object, Vec<u64>), FxHashSet<Visit>>,
}

impl<'a> Memory<'a> {
    pub fn new(code: Handles<'a>, direction: Direction) -> Self {
        let body = code.body;
        let neighbours = match direction {
            Direction::Backward => body.predecessors(),
            Direction::Forward => {
                body.block_ids().map(|it| body.successors(it).collect()).collect()
            }
        };
        let (accesses, objects, visited) = Default::default();
        let mut memory = Self { body, direction, neighbours, accesses, objects, visited };
        for at in (0..body.insts.len() as u32).map(InstId) {
            for (object, access) in accesses_of(code, at) {
                memory.accesses.entry(object).or_default().push(access);
                memory.objects.entry(at).or_default().push(object);
            }
        }
        memory
    }

    /// Gives the stores that a load may read, or the loads that may read a store. It may leave out
    /// those that it gave before.
    pub fn follow(&mut self, from: InstId, mut found: impl FnMut(InstId)) {
        let is_backward = self.direction == Direction::Backward;
        for object in self.objects.remove(&from).unwrap_or_default() {
            let all = &self.accesses[&object];
            let own = &all[all.partition_point(|it| it.at < from)];
            if !(if is_backward { own.reads } else { own.writes }) {
                continue;
            }
            let visited = self.visited.entry((object, own.cell.clone())).or_default();
            let block = self.body.block_of(from);
            let whole = &self.body[block].range;
            let rest = if is_backward { whole.start..from.0 } else { from.0 + 1..whole.end };
            let mut pending = vec![(block, rest)];
            'blocks: while let Some((block, range)) = pending.pop() {
                let [start, end] =
                    [range.start, range.end].map(|at| all.partition_point(|it| it.at.0 < at));
                let mut inside = all[start..end].iter();
                while let Some(other) = if is_backward { inside.next_back() } else { inside.next() }
                {
                    if other.cell.iter().zip(&own.cell).any(|(a, b)| a != b) {
                        continue;
                    }
                    if !visited.insert(Visit::Access(other.at)) {
                        continue 'blocks;
                    }
                    if if is_backward { other.writes } else { other.reads } {
                        found(other.at);
                    }
                    if other.replaces && other.cell.len() <= own.cell.len() {
                        continue 'blocks;
                    }
                }
                let next = self.neighbours[block.index()].iter();
                let unseen = next.filter(|&&next| visited.insert(Visit::Block(next)));
                pending.extend(unseen.map(|&next| (next, self.body[next].range.clone())));
            }
        }
    }
}

fn accesses_of(code: Handles<'_>, at: InstId) -> Vec<(Object, Access)> {
    let whole = |reads, writes| Access { at, cell: Vec::new(), reads, writes, replaces: false };
    let through = |pointer: Operand, reads: bool, writes: bool| {
        let (variables, exact) = (variables_of(code, pointer), cell_of(code, pointer));
        let is_private = matches!(
            code.module[code.module.type_of(code.body, pointer)],
            Type::Pointer { address_space: 0, .. }
        );
        let (cell, is_exact) = exact.unwrap_or_default();
        let access =
            Access { cell, replaces: !reads && is_exact && is_private, ..whole(reads, writes) };
        variables.into_iter().map(move |it| (Object::Variable(it), access.clone()))
    };
    match &code.body[at].kind {
        InstKind::Load { pointer, .. } => through(*pointer, true, false).collect(),
        InstKind::Store { pointer, .. } => through(*pointer, false, true).collect(),
        InstKind::AtomicRmw { pointer, .. } | InstKind::CmpXchg { pointer, .. } => {
            through(*pointer, true, true).collect()
        }
        InstKind::Call { args, .. } => {
            let call = code.call(Operand::Inst(at));
            let writes = call.is_none_or(|(op, _)| op.effect() == Effect::Write);
            let is_pointer = |&&it: &&Operand| {
                matches!(code.module[code.module.type_of(code.body, it)], Type::Pointer { .. })
            };
            let passed = args.iter().filter(is_pointer).flat_map(|&it| through(it, true, writes));
            let own = call.and_then(|(op, operands)| {
                let is_emit = matches!(op, DxOp::EmitStream | DxOp::EmitThenCutStream);
                // An atomic, like a step of a ray query, builds on what was there.
                let is_update = code.body[at].ty != crate::bitcode::Module::VOID_TYPE;
                let access = whole(!writes || is_update || is_emit, writes && !is_emit);
                Some((object_of(code, op, operands)?, access))
            });
            passed.chain(own).collect()
        }
        _ => Vec::new(),
    }
}

fn object_of(code: Handles<'_>, op: DxOp, operands: &[Operand]) -> Option<Object> {
    let first = *operands.first()?;
    match (op, op.family()) {
        (DxOp::StoreOutput | DxOp::EmitStream | DxOp::EmitThenCutStream, _) => {
            Some(Object::Outputs)
        }
        (DxOp::BufferUpdateCounter, _) => Some(Object::Counter(code.resource(first))),
        (DxOp::GetDimensions | DxOp::CBufferLoad | DxOp::CBufferLoadLegacy, _) => None,
        (DxOp::AllocateRayQuery | DxOp::AllocateRayQuery2, _) => None,
        (_, Family::Register) => Some(Object::Registers),
        (_, Family::RayQuery) => Some(Object::RayQuery(first)),
        (_, Family::Resource) if op.effect() != Effect::Pure => {
            Some(code.resource(first).map_or(Object::Heap, Object::Resource))
        }
        _ => None,
    }
}

/// Those that a pointer may point into.
fn variables_of(code: Handles<'_>, pointer: Operand) -> Vec<Operand> {
    let (mut seen, mut pending, mut found) = (FxHashSet::default(), vec![pointer], Vec::new());
    while let Some(pointer) = pending.pop().filter(|_| seen.len() < MAX_STEPS) {
        match code.kind(pointer) {
            _ if !seen.insert(pointer) => {}
            Some(
                InstKind::GetElementPtr { base: inner, .. } | InstKind::Cast { value: inner, .. },
            ) => {
                pending.push(*inner);
            }
            Some(InstKind::Select { if_true, if_false, .. }) => {
                pending.extend([*if_true, *if_false])
            }
            Some(InstKind::Phi { incoming }) => pending.extend(incoming.iter().map(|it| it.0)),
            _ => found.push(pointer),
        }
    }
    found
}

/// The leading constant indices of a pointer straight into a variable, and whether they are all.
fn cell_of(code: Handles<'_>, pointer: Operand) -> Option<(Vec<u64>, bool)> {
    let is_variable = |it: Operand| matches!(code.kind(it), None | Some(InstKind::Alloca { .. }));
    match code.kind(pointer) {
        Some(InstKind::GetElementPtr { base, indices, .. }) if is_variable(*base) => {
            let cell: Vec<_> = indices.iter().map_while(|&it| code.module.const_int(it)).collect();
            let is_exact = cell.len() == indices.len();
            Some((cell, is_exact))
        }
        _ => is_variable(pointer).then(|| (Vec::new(), true)),
    }
}
