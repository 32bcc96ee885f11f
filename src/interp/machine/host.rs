//! What a ray-tracing shader asks of its pipeline. Such a shader runs alone, in the first lane.

use super::{Machine, Wave};
use crate::dxil::DxOp;
use crate::interp::code::{Code, Leaves, Op, Space, offset_pointer};
use crate::interp::resources::{Bound, read_bits, write_bits};

pub struct Request {
    pub op: DxOp,
    /// The low 32 bits of each operand.
    pub operands: Vec<u32>,
    pub scene: Option<Bound>,
    /// The payload or the attributes: two words for a 64-bit scalar, and one for any other.
    pub words: Vec<u32>,
    /// The op's place in the code.
    position: usize,
}

impl Machine<'_, '_> {
    pub(super) fn request(&mut self, op: &Op, dx: DxOp, leaves: &Leaves) -> Request {
        self.demand(op, op.args.iter().flat_map(|span| span.slots()), "calls a shader with");
        self.define(op);
        let pointer = self.bits(op.arg(op.args.len().saturating_sub(1)), 0);
        let scene = self.world.resources.bound(self.bits(op.arg(0), 0));
        Request {
            op: dx,
            operands: (0..op.args.len()).map(|arg| self.word(op, arg, 0)).collect(),
            scene: scene.filter(|_| dx == DxOp::TraceRay),
            words: self.wave.read_words(self.code, pointer, leaves),
            position: self.wave.position - 1,
        }
    }
}

/// Where a scalar lies in the first lane's memory.
fn place(code: &Code, pointer: u64, offset: u32, size: usize) -> Option<std::ops::Range<usize>> {
    let pointer = offset_pointer(pointer, offset.into());
    let variable = code.variables.get(((pointer >> 32) as usize).checked_sub(1)?)?;
    let start = variable.bytes.start + usize::try_from(pointer as i32).ok()?;
    (variable.space == Space::Private && start + size <= variable.bytes.end)
        .then(|| start..start + size)
}

impl Wave {
    pub fn read_words(&self, code: &Code, pointer: u64, leaves: &Leaves) -> Vec<u32> {
        let mut words = Vec::new();
        for &(kind, offset) in leaves {
            let size = kind.bytes() as usize;
            let bits = place(code, pointer, offset, size)
                .map_or(0, |it| read_bits(&self.private.bytes[it]));
            words.extend([bits as u32, (bits >> 32) as u32].into_iter().take(size.div_ceil(4)));
        }
        words
    }

    pub fn write_words(&mut self, code: &Code, pointer: u64, leaves: &Leaves, words: &[u32]) {
        let mut words = words.iter().map(|&word| u64::from(word));
        for &(kind, offset) in leaves {
            let size = kind.bytes() as usize;
            let bits = words
                .by_ref()
                .take(size.div_ceil(4))
                .zip([0, 32])
                .map(|(it, shift)| it << shift)
                .sum();
            if let Some(range) = place(code, pointer, offset, size) {
                write_bits(&mut self.private.bytes[range.clone()], bits);
                self.private.is_defined[range].fill(true);
            }
        }
    }

    /// Gives a request its result, and its payload back.
    pub fn answer(
        &mut self,
        code: &Code,
        request: &Request,
        is_accepted: bool,
        payload: Option<&[u32]>,
    ) {
        let op = &code.ops[request.position];
        op.result.slots().for_each(|slot| self.registers.set(slot, 0, is_accepted.into()));
        if op.result.len > 0 {
            self.watch_answer(op, is_accepted.into());
        }
        if let Some((words, leaves)) = payload.zip(op.passed()) {
            let pointer = self.registers.get(op.arg(op.args.len().saturating_sub(1)), 0);
            self.write_words(code, pointer, leaves, words);
        }
    }
}
