//! The values of a wave, in rows of 32-bit words, so that an op on a row is a few vector instructions.

use std::cmp::Ordering;
use std::ops::Range;

use crate::finding::InstructionId;
use crate::interp::Mask;
use crate::interp::code::{Action, Code, Op, Slot};
use crate::interp::math::Kernel;

pub const MAX_LANES: usize = 128;
/// Rows are worked on in runs of this many lanes.
const RUN: usize = 8;
/// Up to this many lanes are quicker one by one.
const FEW: u32 = 2;

/// Some lanes, in the forms that loops over rows need.
struct Gate {
    lanes: Mask,
    count: u32,
    /// Whole runs that hold them all.
    range: Range<usize>,
    /// All ones for each of them.
    words: [u32; MAX_LANES],
}

pub struct Registers {
    size: usize,
    /// Slot after slot.
    low: Vec<u32>,
    /// The same for the upper halves, which only wide slots have.
    high: Vec<u32>,
    is_wide: Vec<bool>,
    undefined: Vec<Mask>,
    /// Where the undefined value in each slot arose.
    origins: Vec<Option<InstructionId>>,
    gate: Gate,
}

/// One row to write, and a way to read any other.
#[inline(always)]
fn split<'w>(
    words: &'w mut [u32],
    size: usize,
    to: Slot,
    lanes: &Range<usize>,
) -> (&'w mut [u32], Others<'w>) {
    let (below, rest) = words.split_at_mut(to.0 * size);
    let (row, above) = rest.split_at_mut(size);
    (&mut row[lanes.clone()], Others { below, above, size, to, start: lanes.start })
}

struct Others<'w> {
    below: &'w [u32],
    above: &'w [u32],
    size: usize,
    to: Slot,
    start: usize,
}

impl Others<'_> {
    /// From the first lane that is worked on. It may run past the last.
    #[inline(always)]
    fn row(&self, slot: Slot) -> &[u32] {
        match slot.0.cmp(&self.to.0) {
            Ordering::Less => &self.below[slot.0 * self.size + self.start..],
            Ordering::Greater => &self.above[(slot.0 - self.to.0 - 1) * self.size + self.start..],
            // Only damaged code makes an instruction its own operand.
            Ordering::Equal => &[0; MAX_LANES],
        }
    }
}

#[inline(always)]
fn blend(row: &mut [u32], gate: &[u32], new: impl Fn(usize) -> u32) {
    let (gate, mut lane) = (&gate[..row.len()], 0);
    // Not an iterator, which would make unoptimised builds several times slower.
    while lane < row.len() {
        row[lane] = new(lane) & gate[lane] | row[lane] & !gate[lane];
        lane += 1;
    }
}

/// On its own, so that the compiler knows the rows to be apart.
#[inline(never)]
fn blend_row(row: &mut [u32], gate: &[u32], new: &[u32]) {
    let new = &new[..row.len()];
    blend(row, gate, |lane| new[lane]);
}

impl Registers {
    pub fn new(code: &Code, size: usize) -> Self {
        let slots = code.kinds.len();
        let mut registers = Self {
            size,
            low: vec![0; slots * size],
            high: vec![0; slots * size],
            is_wide: code.kinds.iter().map(|it| it.is_wide()).collect(),
            undefined: vec![Mask::NONE; slots],
            origins: vec![None; slots],
            gate: Gate { lanes: Mask::NONE, count: 0, range: 0..0, words: [0; MAX_LANES] },
        };
        for &(slot, bits) in &code.constants {
            registers.fill(slot, Mask::below(size), bits.unwrap_or(0));
            registers.undefined[slot.0] = if bits.is_some() { Mask::NONE } else { Mask::ALL };
        }
        registers
    }

    #[inline(always)]
    pub fn get(&self, slot: Slot, lane: usize) -> u64 {
        let at = slot.0 * self.size + lane;
        let high = if self.is_wide[slot.0] { self.high[at] } else { 0 };
        u64::from(self.low[at]) | u64::from(high) << 32
    }

    #[inline(always)]
    pub fn set(&mut self, slot: Slot, lane: usize, bits: u64) {
        let at = slot.0 * self.size + lane;
        self.low[at] = bits as u32;
        if self.is_wide[slot.0] {
            self.high[at] = (bits >> 32) as u32;
        }
    }

    /// The lower half of each lane's value.
    #[inline(always)]
    pub fn row(&self, slot: Slot) -> &[u32] {
        &self.low[slot.0 * self.size..][..self.size]
    }

    #[inline(always)]
    fn open(&mut self, lanes: Mask) {
        if self.gate.lanes != lanes {
            self.reopen(lanes);
        }
    }

    fn reopen(&mut self, lanes: Mask) {
        let (Range { start, end }, gate) = (lanes.range(), &mut self.gate);
        (gate.lanes, gate.count) = (lanes, lanes.count());
        gate.range = (start / RUN * RUN).min(self.size)..end.next_multiple_of(RUN).min(self.size);
        for (words, bits) in gate.words.as_chunks_mut().0.iter_mut().zip(lanes.words(self.size)) {
            *words = Mask::spread(bits);
        }
    }

    /// The number of lanes.
    pub fn count(&mut self, lanes: Mask) -> u32 {
        self.open(lanes);
        self.gate.count
    }

    /// Those of `lanes` in which a slot has a value.
    pub fn matching(&self, slot: Slot, bits: u64, lanes: Mask) -> Mask {
        let low = lanes & Mask::equal(self.row(slot), bits as u32);
        match self.is_wide[slot.0] {
            true => {
                low & Mask::equal(
                    &self.high[slot.0 * self.size..][..self.size],
                    (bits >> 32) as u32,
                )
            }
            false => low,
        }
    }

    /// The value that all of `lanes` have.
    pub fn uniform(&self, slot: Slot, lanes: Mask) -> Option<u64> {
        let bits = self.get(slot, lanes.first()?);
        (self.matching(slot, bits, lanes) == lanes).then_some(bits)
    }

    /// The upper half that all of `lanes` have.
    pub fn uniform_high(&self, slot: Slot, lanes: Mask) -> Option<u32> {
        let row = &self.high[slot.0 * self.size..][..self.size];
        let word = row[lanes.first()?];
        (lanes & Mask::equal(row, word) == lanes).then_some(word)
    }

    pub fn fill(&mut self, slot: Slot, lanes: Mask, bits: u64) {
        self.open(lanes);
        let (Gate { range, words, .. }, start) = (&self.gate, slot.0 * self.size);
        let (row, gate) = (start + range.start..start + range.end, &words[range.clone()]);
        blend(&mut self.low[row.clone()], gate, |_| bits as u32);
        if self.is_wide[slot.0] {
            blend(&mut self.high[row], gate, |_| (bits >> 32) as u32);
        }
    }

    /// Gives each of `lanes` its word, under one upper half.
    pub fn put_row(&mut self, slot: Slot, lanes: Mask, low: &[u32], high: u32) {
        self.open(lanes);
        let (Gate { range, words, .. }, start) = (&self.gate, slot.0 * self.size);
        let (row, gate) = (start + range.start..start + range.end, &words[range.clone()]);
        blend_row(&mut self.low[row.clone()], gate, &low[range.start..]);
        if self.is_wide[slot.0] {
            blend(&mut self.high[row], gate, |_| high);
        }
    }

    /// Forgets what an earlier wave left in a slot.
    pub fn clear(&mut self, slot: Slot) {
        self.fill(slot, Mask::below(self.size), 0);
    }

    pub fn undefined(&self, slot: Slot) -> Mask {
        self.undefined[slot.0]
    }

    /// Which of `lanes` have an undefined value in one of `slots`, and where one of those arose.
    #[inline(always)]
    pub fn undefined_among(
        &self,
        slots: impl IntoIterator<Item = Slot>,
        lanes: Mask,
    ) -> (Mask, Option<InstructionId>) {
        let (mut found, mut origin) = (Mask::NONE, None);
        for slot in slots {
            if self.undefined[slot.0].0 & lanes.0 != 0 {
                found |= self.undefined[slot.0] & lanes;
                origin = origin.or(self.origins[slot.0]);
            }
        }
        (found, origin)
    }

    /// Of `lanes`, makes those in `undefined` so, and the others defined.
    #[inline(always)]
    pub fn mark(
        &mut self,
        slot: Slot,
        lanes: Mask,
        undefined: Mask,
        origin: Option<InstructionId>,
    ) {
        let known = &mut self.undefined[slot.0].0;
        *known = *known & !lanes.0 | undefined.0 & lanes.0;
        if undefined.0 & lanes.0 != 0 {
            self.origins[slot.0] = origin;
        }
    }

    /// `by` becomes the origin of an `undef`, which has none.
    pub fn copy(&mut self, from: Slot, to: Slot, lanes: Mask, by: Option<InstructionId>) {
        if lanes.0 & lanes.0.wrapping_sub(1) == 0 {
            lanes.lanes().for_each(|lane| self.set(to, lane, self.get(from, lane)));
        } else {
            self.open(lanes);
            let Gate { range, words, .. } = &self.gate;
            for plane in [&mut self.low, &mut self.high]
                .into_iter()
                .take(1 + usize::from(self.is_wide[to.0]))
            {
                let (row, others) = split(plane, self.size, to, range);
                blend_row(row, &words[range.clone()], others.row(from));
            }
        }
        let undefined = self.undefined[from.0] & lanes;
        let origin = if undefined.is_empty() { None } else { self.origins[from.0].or(by) };
        self.mark(to, lanes, undefined, origin);
    }

    /// Runs the first ops, as long as each is [plain](Op::is_plain) and finds its operands defined.
    /// Gives how many.
    pub fn apply_all(&mut self, ops: &[Op], lanes: Mask) -> usize {
        self.open(lanes);
        let Self { low, undefined, gate, size, .. } = self;
        let (Range { start, end }, size) = (gate.range.clone(), *size);
        let (words, is_few) = (&gate.words[start..end], gate.count <= FEW);
        for (done, op) in ops.iter().enumerate() {
            let kernel = match &op.action {
                Action::Nothing => continue,
                Action::Map(kernel, _) | Action::Select(kernel) if op.is_plain && !is_few => kernel,
                _ => return done,
            };
            let ([a, b, c], to) = (op.leading, op.result.slot(0));
            if (undefined[a.0].0 | undefined[b.0].0 | undefined[c.0].0) & lanes.0 != 0 {
                return done;
            }
            undefined[to.0].0 &= !lanes.0;
            let (row, others) = split(low, size, to, &(start..end));
            kernel.row(row, others.row(a), others.row(b), others.row(c), words);
        }
        ops.len()
    }

    /// The kernel may run on the idle lanes in between too, which is quicker than skipping them.
    #[inline(always)]
    pub fn apply(&mut self, kernel: &Kernel, [a, b, c]: [Slot; 3], to: Slot, lanes: Mask) {
        self.open(lanes);
        let wide = &self.is_wide;
        if self.gate.count <= FEW || wide[a.0] | wide[b.0] | wide[c.0] | wide[to.0] {
            for lane in lanes.lanes() {
                let bits = kernel.one(self.get(a, lane), self.get(b, lane), self.get(c, lane));
                self.set(to, lane, bits);
            }
            return;
        }
        let Gate { range, words, .. } = &self.gate;
        let (row, others) = split(&mut self.low, self.size, to, range);
        kernel.row(row, others.row(a), others.row(b), others.row(c), &words[range.clone()]);
    }
}
