//! Reads of a groupshared variable that nothing can have raced with yet.
//!
//! Most are ordered by a barrier before the next write, so they are only listed, and enter the
//! shadow if a write comes first.

use super::order::Order;
use super::shadow::{Budget, Shadow};
use super::{Access, Deed, Region, Touch};
use crate::interp::Mask;

const MAX_READS: usize = 1024;

#[derive(Default)]
pub struct Postponed {
    /// The latest write or atomic of each wave, until a barrier orders it.
    writes: Vec<Access>,
    /// As the first lane would make each, with the lanes that did.
    reads: Vec<(Access, Mask)>,
    /// A row for each read, of bytes from `start`.
    offsets: Vec<u32>,
    start: u64,
    grain: u64,
}

impl Postponed {
    pub fn clear(&mut self) {
        self.writes.clear();
        self.reads.clear();
        self.offsets.clear();
    }

    pub fn can_take_reads(&self) -> bool {
        self.writes.is_empty()
    }

    pub fn is_full(&self) -> bool {
        self.reads.len() >= MAX_READS
    }

    pub fn add_reads(
        &mut self,
        (start, grain): (u64, u64),
        first: Access,
        lanes: Mask,
        row: &[u32],
    ) {
        (self.start, self.grain) = (start, grain);
        self.reads.push((first, lanes));
        self.offsets.extend_from_slice(row);
    }

    pub fn add_write(&mut self, first: Access) {
        match self.writes.iter_mut().rfind(|it| it.thread == first.thread) {
            Some(earlier) => *earlier = first,
            None => self.writes.push(first),
        }
    }

    /// After the group has met.
    pub fn settle(&mut self, order: &Order) {
        self.writes.retain(|&it| !order.is_settled(Region::Groupshared, it));
    }

    /// Records the reads that no barrier has ordered.
    pub fn flush(&mut self, shadow: &mut Shadow, order: &Order, budget: &mut Budget) {
        let Some(size) = self.offsets.len().checked_div(self.reads.len()) else { return };
        let (region, grain) = (Region::Groupshared, self.grain);
        for ((first, lanes), offsets) in self.reads.drain(..).zip(self.offsets.chunks(size)) {
            for lane in lanes.lanes().take_while(|_| !order.is_settled(region, first)) {
                let start = self.start + u64::from(offsets[lane]);
                let bytes = start..start + 4;
                let touch = Touch { region, bytes, grain, deed: Deed::Read, is_silent: false };
                let access = Access { thread: first.thread.lane(lane), ..first };
                for cell in shadow.cells(&touch) {
                    shadow.record(cell, &touch, access, order, budget);
                }
            }
        }
        self.offsets.clear();
    }
}
