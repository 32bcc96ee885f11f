//! Finds where block parameters, and the values passed to them, are live.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::{Local, Locals, Placement};
use crate::ir::{BlockId, Function, NumberOfValue, Value};

/// Liveness may visit this many blocks for each value and block; then values stop sharing.
const STEPS_PER_NODE: usize = 32;
/// More stretches than these are kept in a tree, where adding one moves no others.
const FEW_STRETCHES: usize = 64;

/// A point in the code. Each statement has two: one where it reads, then one where it writes.
type Point = u32;

/// The stretches in which a variable is live, as start to end, the end excluded.
pub enum Lifetime {
    /// Sorted.
    Few(Vec<(Point, Point)>),
    Many(BTreeMap<Point, Point>),
}

impl Lifetime {
    fn new(sorted: Vec<(Point, Point)>) -> Self {
        if sorted.len() > FEW_STRETCHES {
            Self::Many(sorted.into_iter().collect())
        } else {
            Self::Few(sorted)
        }
    }

    pub fn stretches(&self) -> usize {
        match self {
            Self::Few(list) => list.len(),
            Self::Many(tree) => tree.len(),
        }
    }

    fn is_live_in(&self, start: Point, end: Point) -> bool {
        let last_end = match self {
            Self::Few(list) => list[..list.partition_point(|it| it.0 < end)].last().map(|it| it.1),
            Self::Many(tree) => tree.range(..end).next_back().map(|it| *it.1),
        };
        last_end.is_some_and(|last| last > start)
    }

    pub fn meets(&self, larger: &Self) -> bool {
        match self {
            Self::Few(list) => list.iter().any(|&(start, end)| larger.is_live_in(start, end)),
            Self::Many(tree) => tree.iter().any(|(&start, &end)| larger.is_live_in(start, end)),
        }
    }

    pub fn add_all(&mut self, smaller: Self) {
        match smaller {
            Self::Few(list) => list.into_iter().for_each(|stretch| self.add(stretch)),
            Self::Many(tree) => tree.into_iter().for_each(|stretch| self.add(stretch)),
        }
    }

    fn add(&mut self, (start, end): (Point, Point)) {
        match self {
            Self::Few(list) => {
                list.insert(list.partition_point(|it| it.0 < start), (start, end));
                if list.len() > FEW_STRETCHES {
                    *self = Self::new(std::mem::take(list));
                }
            }
            Self::Many(tree) => _ = tree.insert(start, end),
        }
    }
}

/// Where the locals of block parameters are live.
#[derive(Default)]
pub struct Liveness {
    lifetimes: FxHashMap<Local, Lifetime>,
    /// Indexed by block: its first point, and the one after its last.
    extents: Vec<(Point, Point)>,
}

impl Liveness {
    pub fn insert(&mut self, local: Local, lifetime: Lifetime) {
        self.lifetimes.insert(local, lifetime);
    }

    /// Whether it is certain that nothing from `block` on reads what `local` holds before it.
    pub fn is_dead_at(&self, local: Local, block: BlockId) -> bool {
        self.lifetimes.get(&local).is_some_and(|lifetime| {
            let start = self.extents[block.index()].0;
            !lifetime.is_live_in(start, start + 1)
        })
    }
}

/// The values whose lifetimes are wanted, numbered from 0.
pub struct Tracked {
    pub values: Vec<Value>,
    numbers: NumberOfValue,
}

impl Tracked {
    pub fn new(function: &Function, wanted: impl Iterator<Item = Value>) -> Self {
        let mut numbers = NumberOfValue::with_room_for(function.values.len());
        let mut values = Vec::new();
        wanted.for_each(|value| {
            if numbers.get(value).is_none() {
                numbers.set(value, values.len() as u32);
                values.push(value);
            }
        });
        Self { values, numbers }
    }

    pub fn number(&self, value: Value) -> Option<usize> {
        self.numbers.get(value).map(|number| number as usize)
    }
}

/// Many lists in one allocation; each gives its items last to first.
struct Lists<T> {
    heads: Vec<u32>,
    items: Vec<(T, u32)>,
}

impl<T: Copy> Lists<T> {
    fn new(count: usize) -> Self {
        Self { heads: vec![u32::MAX; count], items: Vec::with_capacity(2 * count) }
    }

    fn push(&mut self, list: usize, item: T) {
        let previous = std::mem::replace(&mut self.heads[list], self.items.len() as u32);
        self.items.push((item, previous));
    }

    fn iter(&self, list: usize) -> impl Iterator<Item = T> {
        let first = self.items.get(self.heads[list] as usize);
        std::iter::successors(first, |item| self.items.get(item.1 as usize)).map(|item| item.0)
    }
}

/// Where each tracked value is written and read.
struct Occurrences<'a> {
    function: &'a Function,
    locals: &'a Locals,
    tracked: &'a Tracked,
    definitions: Vec<Option<(BlockId, Point)>>,
    reads: Lists<(BlockId, Point)>,
    predecessors: Lists<BlockId>,
    extents: Vec<(Point, Point)>,
}

/// The lifetime of each tracked value, unless finding it would take too long.
pub fn trace(
    function: &Function,
    order: &[BlockId],
    locals: &Locals,
    tracked: &Tracked,
) -> (Liveness, Vec<Option<Lifetime>>) {
    let (count, blocks) = (tracked.values.len(), function.blocks.len());
    if count == 0 {
        return Default::default();
    }
    let mut found = Occurrences {
        function,
        locals,
        tracked,
        definitions: vec![None; count],
        reads: Lists::new(count),
        predecessors: Lists::new(blocks),
        extents: vec![(0, 0); blocks],
    };
    order.iter().fold(0, |start, &id| found.note_block(id, start));

    let mut steps = STEPS_PER_NODE * (function.values.len() + blocks);
    // By block: the latest value found live in it, and the position of that stretch.
    let mut latest = vec![(usize::MAX, 0); blocks];
    let mut pending = Vec::new();
    let trace_one = |number: usize| {
        let (home, defined) = found.definitions[number]?;
        let mut stretches = Vec::with_capacity(8);
        stretches.push((defined, defined + 1));
        latest[home.index()] = (number, 0);
        pending.clear();
        pending.extend(found.reads.iter(number).map(|(id, read)| (id, read + 1)));
        while let Some((id, end)) = pending.pop() {
            steps = steps.checked_sub(1)?;
            let (value, at) = &mut latest[id.index()];
            if *value == number {
                stretches[*at].1 = end.max(stretches[*at].1);
            } else {
                (*value, *at) = (number, stretches.len());
                stretches.push((found.extents[id.index()].0, end));
                let before = found.predecessors.iter(id.index());
                pending.extend(before.map(|it| (it, found.extents[it.index()].1)));
            }
        }
        stretches.sort_unstable_by_key(|&(start, _)| start);
        Some(Lifetime::new(stretches))
    };
    let lifetimes = (0..count).map(trace_one).collect();
    (Liveness { lifetimes: FxHashMap::default(), extents: found.extents }, lifetimes)
}

impl Occurrences<'_> {
    /// Gives the point after the block's last.
    fn note_block(&mut self, id: BlockId, start: Point) -> Point {
        let (function, mut point) = (self.function, start);
        let block = &function[id];
        block.params.iter().for_each(|&param| self.note_definition(param, (id, start)));
        for &value in &block.insts {
            if matches!(self.locals.placements[value.index()], Placement::Named | Placement::Effect)
            {
                point += 2;
                self.note_reads(&function[value].args, (id, point));
                self.note_definition(value, (id, point + 1));
            }
        }
        point += 2;
        self.note_reads(&[block.terminator.operand()], (id, point));
        block.terminator.edges().for_each(|edge| {
            self.predecessors.push(edge.target.index(), id);
            self.note_reads(&edge.args, (id, point));
        });
        self.extents[id.index()] = (start, point + 2);
        point + 2
    }

    fn note_definition(&mut self, value: Value, at: (BlockId, Point)) {
        if let Some(number) = self.tracked.number(value) {
            self.definitions[number] = Some(at);
        }
    }

    /// An inlined expression reads its operands where it is used. Inlining bounds the depth.
    fn note_reads(&mut self, values: &[Value], at: (BlockId, Point)) {
        for &value in values {
            if let Some(number) = self.tracked.number(value) {
                self.reads.push(number, at);
            } else if self.locals.placements[value.index()] == Placement::Inline
                && let inst = &self.function[value]
                && !inst.op.is_floating()
            {
                self.note_reads(&inst.args, at);
            }
        }
    }
}
