//! For each cell of a memory, the few accesses that a later one could race with.

use std::ops::Range;

use super::order::Order;
use super::{Access, Deed, Touch};

const PAGE_CELLS: usize = 256;
const MAX_BYTES: usize = 256 << 20;

/// The memory that the records have taken.
#[derive(Default)]
pub struct Budget {
    taken: usize,
    pub is_spent: bool,
}

impl Budget {
    pub fn take(&mut self, bytes: usize) -> Option<()> {
        self.taken = self.taken.saturating_add(bytes);
        self.is_spent = self.taken > MAX_BYTES;
        (!self.is_spent).then_some(())
    }
}

/// A page exists once one of its cells is set.
#[derive(Default)]
struct Pages<T>(Vec<Option<Box<[T]>>>);

trait Cell: Copy + Default {
    fn is_set(&self) -> bool;
}

impl Cell for Option<Access> {
    fn is_set(&self) -> bool {
        self.is_some()
    }
}

impl Cell for Option<Overwritten> {
    fn is_set(&self) -> bool {
        self.is_some()
    }
}

/// A write that a later one raced with. Otherwise a mild race would hide it from a grave one.
#[derive(Clone, Copy)]
pub struct Overwritten {
    pub access: Access,
    /// Whether the cell has had the same value ever since.
    pub is_unchanged: bool,
}

impl Cell for Witnesses {
    fn is_set(&self) -> bool {
        self[0].is_some()
    }
}

impl<T: Cell> Pages<T> {
    fn get(&self, cell: usize) -> Option<&T> {
        let Some(Some(page)) = self.0.get(cell / PAGE_CELLS) else { return None };
        Some(&page[cell % PAGE_CELLS])
    }

    fn get_mut(&mut self, cell: usize, budget: &mut Budget) -> Option<&mut T> {
        let index = cell / PAGE_CELLS;
        if !matches!(self.0.get(index), Some(Some(_))) {
            self.0.resize(self.0.len().max(index + 1), None);
            budget.take(PAGE_CELLS * size_of::<T>())?;
            self.0[index] = Some(vec![T::default(); PAGE_CELLS].into());
        }
        self.0[index].as_mut()?.get_mut(cell % PAGE_CELLS)
    }

    fn page(&self, index: usize) -> Option<&[T]> {
        self.0.get(index)?.as_deref()
    }

    /// Whether a cell is set in both.
    fn overlaps<U: Cell>(&self, other: &Pages<U>) -> bool {
        let mut pairs =
            (0..other.0.len()).filter_map(|index| other.page(index).zip(self.page(index)));
        pairs.any(|(theirs, ours)| theirs.iter().zip(ours).any(|(a, b)| a.is_set() && b.is_set()))
    }

    fn absorb(&mut self, other: Self, budget: &mut Budget, merge: impl Fn(T, T) -> T) {
        self.0.resize(self.0.len().max(other.0.len()), None);
        for (ours, theirs) in self.0.iter_mut().zip(other.0) {
            match (ours.as_mut(), theirs) {
                (Some(ours), Some(theirs)) => {
                    ours.iter_mut().zip(theirs).for_each(|(old, new)| *old = merge(*old, new));
                }
                (None, Some(mut theirs)) if budget.take(size_of_val(&*theirs)).is_some() => {
                    theirs.iter_mut().for_each(|new| *new = merge(T::default(), *new));
                    *ours = Some(theirs);
                }
                _ => {}
            }
        }
    }

    fn clear(&mut self) {
        self.0.iter_mut().flatten().for_each(|page| page.fill(T::default()));
    }
}

/// The oldest access that nothing orders yet, and one by another thread, if possible of another
/// wave. Whoever writes next differs from one of the two.
type Witnesses = [Option<Access>; 2];

#[derive(Default)]
pub struct Shadow {
    /// The bytes of a cell, as the first access gave them.
    grain: Option<u64>,
    writes: Pages<Option<Access>>,
    overwritten: Pages<Option<Overwritten>>,
    reads: Pages<Witnesses>,
    updates: Pages<Witnesses>,
}

impl Shadow {
    pub fn clear(&mut self) {
        self.writes.clear();
        self.overwritten.clear();
        self.reads.clear();
        self.updates.clear();
    }

    pub fn cells(&mut self, touch: &Touch) -> Range<usize> {
        self.grain.get_or_insert(touch.grain.max(1));
        self.cells_of(&touch.bytes)
    }

    pub fn cells_of(&self, bytes: &Range<u64>) -> Range<usize> {
        match self.grain {
            // The usual grain, without a division.
            Some(4) => (bytes.start / 4) as usize..bytes.end.div_ceil(4) as usize,
            Some(grain) => (bytes.start / grain) as usize..bytes.end.div_ceil(grain) as usize,
            None => 0..0,
        }
    }

    pub fn without_reads(self) -> Self {
        Self { reads: Pages::default(), ..self }
    }

    pub fn is_updated(&self, cell: usize) -> bool {
        self.updates.get(cell).is_some_and(Cell::is_set)
    }

    /// Whether an access of `part`, which has no atomics, may race with one here.
    pub fn meets(&self, part: &Self) -> bool {
        self.grain.zip(part.grain).is_some_and(|(ours, theirs)| ours != theirs)
            || self.writes.overlaps(&part.writes)
            || self.writes.overlaps(&part.reads)
            || self.reads.overlaps(&part.writes)
            || self.updates.overlaps(&part.writes)
            || self.updates.overlaps(&part.reads)
    }

    /// Of a part that it does not [meet](Self::meets).
    pub fn absorb(&mut self, part: Self, renumber: impl Fn(Access) -> Access, budget: &mut Budget) {
        self.grain = self.grain.or(part.grain);
        self.writes.absorb(part.writes, budget, |old, new| new.map(&renumber).or(old));
        self.reads.absorb(part.reads, budget, |old, new| match old {
            [None, _] => new.map(|it| it.map(&renumber)),
            [first, second] => [first, second.or(new[0].map(&renumber))],
        });
    }

    /// The latest that is not atomic.
    pub fn write(&self, cell: usize) -> Option<Access> {
        *self.writes.get(cell)?
    }

    pub fn overwritten(&self, cell: usize) -> Option<Overwritten> {
        *self.overwritten.get(cell)?
    }

    pub fn keep_overwritten(&mut self, cell: usize, write: Overwritten, budget: &mut Budget) {
        self.overwritten.get_mut(cell, budget).into_iter().for_each(|it| *it = Some(write));
    }

    /// The reads and atomics that a deed must not meet.
    pub fn for_each_rival(&self, cell: usize, deed: Deed, mut visit: impl FnMut(Access)) {
        let mut among = |pages: &Pages<Witnesses>| {
            if let Some(witnesses) = pages.get(cell) {
                witnesses.iter().flatten().for_each(|&it| visit(it));
            }
        };
        if deed != Deed::Read {
            among(&self.reads);
        }
        if deed != Deed::Update && !self.updates.0.is_empty() {
            among(&self.updates);
        }
    }

    pub fn record(
        &mut self,
        cell: usize,
        touch: &Touch,
        now: Access,
        order: &Order,
        budget: &mut Budget,
    ) {
        let pages = match touch.deed {
            Deed::Read => &mut self.reads,
            Deed::Update => &mut self.updates,
            Deed::Write => {
                return self
                    .writes
                    .get_mut(cell, budget)
                    .into_iter()
                    .for_each(|it| *it = Some(now));
            }
        };
        let Some(witnesses) = pages.get_mut(cell, budget) else { return };
        let open = |access: Option<Access>| match access {
            Some(access) if order.is_settled(touch.region, access) => None,
            other => other,
        };
        *witnesses = match [open(witnesses[0]), open(witnesses[1])] {
            [None, None] => [Some(now), None],
            [Some(one), None] | [None, Some(one)] => {
                [Some(one), Some(now).filter(|_| one.thread != now.thread)]
            }
            [Some(one), Some(two)]
                if order.share_a_wave(one.thread, two.thread)
                    && !order.share_a_wave(one.thread, now.thread) =>
            {
                [Some(one), Some(now)]
            }
            both => both,
        };
    }
}
