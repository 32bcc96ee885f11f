//! The state of one wave.

use rustc_hash::FxHashMap;

use super::flow::Call;
use super::rays::Query;
use crate::finding::InstructionId;
use crate::interp::code::{Code, Memory, Slot};
use crate::interp::math::Kernel;
use crate::interp::probe::{MAX_COMPONENTS, Tapped};
use crate::interp::records::Access;
use crate::interp::{Invocation, Mask, Tap, Trace};

const MAX_LANES: usize = 128;

pub struct Wave {
    /// What each lane runs. Its length is the wave size.
    pub invocations: Vec<Option<Invocation>>,
    /// The lanes of a pixel shader whose results are dropped, the discarded ones included.
    pub helpers: Mask,
    pub taps: Vec<Tap>,
    /// For each lane, and each tap.
    pub(in crate::interp) tapped: Vec<[Tapped; MAX_COMPONENTS]>,
    pub trace: Option<Box<Trace>>,
    /// To memory that threads share, as its first lane would make it.
    pub(super) latest_access: Option<Access>,
    /// For a report, the lanes that are counted in it.
    pub(super) counted: FxHashMap<usize, Mask>,
    pub(super) present: Mask,
    pub(super) active: Mask,
    /// The next op.
    pub(super) position: usize,
    pub(super) calls: Vec<Call>,
    pub(super) steps: u64,
    pub(super) registers: Registers,
    /// Lane after lane.
    pub(super) private: Memory,
    /// The registers of a shader converted from DXBC, by lane and index.
    pub(super) temporaries: FxHashMap<(usize, u32), u64>,
    /// By lane and by the op that made it.
    pub(super) queries: FxHashMap<(usize, u32), Query>,
}

impl Wave {
    /// About how much memory a wave takes.
    pub fn bytes(code: &Code, size: usize) -> usize {
        (8 * code.kinds.len() + 2 * code.private.bytes.len()) * size
    }

    pub fn new(code: &Code, size: usize) -> Self {
        let slots = code.kinds.len();
        let mut registers = Registers {
            size,
            words: vec![0; slots * size],
            undefined: vec![Mask::NONE; slots],
            origins: vec![None; slots],
            results: [0; MAX_LANES],
        };
        for &(slot, bits) in &code.constants {
            registers.words[slot.0 * size..][..size].fill(bits.unwrap_or(0));
            registers.undefined[slot.0] = if bits.is_some() { Mask::NONE } else { Mask::ALL };
        }
        Self {
            invocations: vec![None; size],
            helpers: Mask::NONE,
            taps: Vec::new(),
            tapped: vec![Default::default(); size],
            latest_access: None,
            counted: FxHashMap::default(),
            trace: None,
            present: Mask::NONE,
            active: Mask::NONE,
            position: 0,
            calls: Vec::new(),
            steps: 0,
            registers,
            private: Memory::default(),
            temporaries: FxHashMap::default(),
            queries: FxHashMap::default(),
        }
    }

    pub fn size(&self) -> usize {
        self.invocations.len()
    }

    /// Puts the first lanes at the start of one of the code's functions.
    pub fn start(
        &mut self,
        code: &Code,
        function: usize,
        invocations: impl IntoIterator<Item = Invocation>,
    ) {
        let mut invocations = invocations.into_iter();
        self.invocations.fill_with(|| invocations.next());
        self.present = Mask::below(self.size()).filter(|lane| self.invocations[lane].is_some());
        (self.active, self.helpers, self.steps) = (self.present, Mask::NONE, 0);
        self.position = code.functions[function].start;
        self.calls.clear();
        self.calls.push(Call::outermost(function));
        self.private.bytes = code.private.bytes.repeat(self.size());
        self.private.is_defined = code.private.is_defined.repeat(self.size());
        if !self.taps.is_empty() {
            self.tapped.fill(Default::default());
        }
        self.latest_access = None;
        self.counted.clear();
        self.temporaries.clear();
        self.queries.clear();
    }
}

pub struct Registers {
    size: usize,
    /// Slot after slot.
    words: Vec<u64>,
    undefined: Vec<Mask>,
    /// Where the undefined value in each slot arose.
    origins: Vec<Option<InstructionId>>,
    results: [u64; MAX_LANES],
}

impl Registers {
    #[inline(always)]
    pub fn get(&self, slot: Slot, lane: usize) -> u64 {
        self.words[slot.0 * self.size + lane]
    }

    #[inline(always)]
    pub fn set(&mut self, slot: Slot, lane: usize, bits: u64) {
        self.words[slot.0 * self.size + lane] = bits;
    }

    pub fn row(&self, slot: Slot) -> &[u64] {
        &self.words[slot.0 * self.size..][..self.size]
    }

    pub fn undefined(&self, slot: Slot) -> Mask {
        self.undefined[slot.0]
    }

    /// Which of `lanes` have an undefined value in one of `slots`, and where one of those arose.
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
        let range = lanes.range();
        if range.len() == lanes.count() as usize {
            let start = from.0 * self.size;
            self.words.copy_within(
                start + range.start..start + range.end,
                to.0 * self.size + range.start,
            );
        } else {
            lanes.lanes().for_each(|lane| self.set(to, lane, self.get(from, lane)));
        }
        self.mark(to, lanes, self.undefined[from.0], self.origins[from.0].or(by));
    }

    /// The kernel runs on the idle lanes in between too, which is quicker than skipping them.
    pub fn apply(&mut self, kernel: &Kernel, [a, b, c]: [Slot; 3], to: Slot, lanes: Mask) {
        let (range, size) = (lanes.range(), self.size);
        let from = |slot: Slot| &self.words[slot.0 * size + range.start..];
        kernel(&mut self.results[range.clone()], [from(a), from(b), from(c)]);
        let row = &mut self.words[to.0 * size..][..size];
        if range.len() == lanes.count() as usize {
            row[range.clone()].copy_from_slice(&self.results[range]);
        } else {
            lanes.lanes().for_each(|lane| row[lane] = self.results[lane]);
        }
    }
}
