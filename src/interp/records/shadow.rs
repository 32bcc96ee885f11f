//! For each cell of a memory, the few accesses that a later one could race with.

use std::ops::Range;

use super::order::Order;
use super::{Access, Deed, Touch};

const PAGE_CELLS: usize = 1024;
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

impl<T: Copy + Default> Pages<T> {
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
    reads: Pages<Witnesses>,
    updates: Pages<Witnesses>,
}

impl Shadow {
    pub fn clear(&mut self) {
        self.writes.clear();
        self.reads.clear();
        self.updates.clear();
    }

    pub fn cells(&mut self, touch: &Touch) -> Range<usize> {
        let grain = *self.grain.get_or_insert(touch.grain.max(1));
        (touch.bytes.start / grain) as usize..touch.bytes.end.div_ceil(grain) as usize
    }

    /// The latest that is not atomic.
    pub fn write(&self, cell: usize) -> Option<Access> {
        *self.writes.get(cell)?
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
