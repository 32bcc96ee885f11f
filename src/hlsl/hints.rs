//! What the DXIL says of instructions, beyond what the IR holds.

use crate::bitcode::{BinaryOp, Flags, InstId, InstKind, MetadataId, Module};
use crate::dxil::{Family, dx_call};
use crate::finding::InstructionId;
use crate::ir::{Origin, Origins};

const BRANCH: u64 = 1;
const FLATTEN: u64 = 2;

type Test = Box<dyn Fn(Origin) -> bool>;

/// Each tells whether a node stands for an instruction of that kind.
pub struct Hints {
    /// Integer arithmetic that must wrap around, which HLSL promises only of unsigned types.
    pub wraps: Test,
    pub is_branch: Test,
    pub is_flatten: Test,
    /// The way back to the top of a loop that is not to be unrolled.
    pub is_rolled: Test,
}

impl Hints {
    pub fn new(module: &Module, origins: &Origins) -> Self {
        let kinds = ["dx.controlflow.hints", "llvm.loop"].map(|it| module.metadata_kind(it));
        let [mut wraps, mut branch, mut flatten, mut rolled] = [const { Vec::new() }; 4];
        for (function, body) in (0..).zip(&module.functions) {
            let Some(body) = &body.body else { continue };
            for (index, inst) in (0..).zip(&body.insts) {
                let id = InstructionId { function, index };
                wraps.extend(must_wrap(module, &inst.kind).then_some(id));
                if !inst.kind.is_terminator() {
                    continue;
                }
                let [flow, repeat] =
                    kinds.map(|kind| fields(module, body.attachment(InstId(index), kind?)?));
                let says =
                    |code| flow.is_some_and(|it| it.iter().any(|&it| module.int(it) == Some(code)));
                branch.extend(says(BRANCH).then_some(id));
                flatten.extend(says(FLATTEN).then_some(id));
                let mut options =
                    repeat.into_iter().flatten().filter_map(|&it| fields(module, it?));
                let is_rolled = options.any(|it| {
                    it.first().and_then(|&it| module.string(it)) == Some("llvm.loop.unroll.disable")
                });
                rolled.extend(is_rolled.then_some(id));
            }
        }
        let test = |ids: Vec<InstructionId>| -> Test { Box::new(origins.holding_any(&ids)) };
        Self {
            wraps: test(wraps),
            is_branch: test(branch),
            is_flatten: test(flatten),
            is_rolled: test(rolled),
        }
    }
}

fn fields(module: &Module, id: MetadataId) -> Option<&[Option<MetadataId>]> {
    module.node(id)
}

fn must_wrap(module: &Module, kind: &InstKind) -> bool {
    match *kind {
        InstKind::Binary {
            op: BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Shl,
            flags,
            ..
        } => !flags.contains(Flags::NO_SIGNED_WRAP),
        _ => {
            matches!(dx_call(module, kind), Some(Ok((op, _))) if op.family() == Family::Arithmetic)
        }
    }
}
