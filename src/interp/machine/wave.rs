//! The state of one wave.

use rustc_hash::FxHashMap;

use super::flow::Call;
use super::rays::Query;
use super::registers::Registers;
use crate::interp::code::{Code, Memory};
use crate::interp::probe::{MAX_COMPONENTS, Tapped};
use crate::interp::records::Access;
use crate::interp::{Executed, Invocation, Mask, Tap, Trace};

pub struct Wave {
    /// What each lane runs. Its length is the wave size.
    pub invocations: Vec<Option<Invocation>>,
    /// The lanes of a pixel shader whose results are dropped, the discarded ones included.
    pub helpers: Mask,
    pub taps: Vec<Tap>,
    /// For each lane, and each tap.
    pub(in crate::interp) tapped: Vec<[Tapped; MAX_COMPONENTS]>,
    /// For each lane, if its stage is counted.
    pub executed: Vec<Executed>,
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
        Self {
            invocations: vec![None; size],
            helpers: Mask::NONE,
            taps: Vec::new(),
            tapped: vec![Default::default(); size],
            latest_access: None,
            counted: FxHashMap::default(),
            executed: Vec::new(),
            trace: None,
            present: Mask::NONE,
            active: Mask::NONE,
            position: 0,
            calls: Vec::new(),
            steps: 0,
            registers: Registers::new(code, size),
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
        self.private.bytes.clear();
        self.private.is_defined.clear();
        for _ in (0..self.size()).take_while(|_| !code.private.bytes.is_empty()) {
            self.private.bytes.extend_from_slice(&code.private.bytes);
            self.private.is_defined.extend_from_slice(&code.private.is_defined);
        }
        code.exposed.iter().for_each(|&slot| self.registers.clear(slot));
        if !self.taps.is_empty() {
            self.tapped.fill(Default::default());
        }
        self.executed.clear();
        self.latest_access = None;
        self.counted.clear();
        self.temporaries.clear();
        self.queries.clear();
    }
}
