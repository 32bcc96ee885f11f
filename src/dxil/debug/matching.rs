//! Pairs the instructions of a function with those of its twin in the debug module.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHasher;

use crate::bitcode::{Block, Body, ConstKind, InstId, InstKind, Module, Operand};

type Side<'a> = (&'a Module, &'a Body);

pub struct Pairs {
    /// By the twin's instruction.
    ours: Vec<Option<InstId>>,
    pub unmatched_blocks: usize,
}

impl Pairs {
    pub fn ours(&self, twin: InstId) -> Option<InstId> {
        *self.ours.get(twin.index())?
    }
}

/// A block is paired whole or not at all: a wrong line is worse than none.
pub fn pair(ours: Side<'_>, twin: Side<'_>) -> Pairs {
    let mut pairs =
        Pairs { ours: vec![None; twin.1.insts.len()], unmatched_blocks: ours.1.blocks.len() };
    if ours.1.blocks.len() != twin.1.blocks.len() {
        return pairs;
    }
    for (block, twin_block) in ours.1.blocks.iter().zip(&twin.1.blocks) {
        let shapes = code(ours, block).map(|id| shape(ours, id));
        if shapes.eq(code(twin, twin_block).map(|id| shape(twin, id))) {
            pairs.unmatched_blocks -= 1;
            for (id, twin_id) in code(ours, block).zip(code(twin, twin_block)) {
                pairs.ours[twin_id.index()] = Some(id);
            }
        }
    }
    pairs
}

/// A block's instructions without the debug intrinsics.
fn code<'a>((module, body): Side<'a>, block: &Block) -> impl Iterator<Item = InstId> + use<'a> {
    block.insts().filter(move |&id| {
        !matches!(body[id].kind, InstKind::Call { callee, .. }
            if module[callee].name.starts_with("llvm.dbg."))
    })
}

/// A digest of what stays the same when ids are renumbered and types and globals renamed.
fn shape((module, body): Side<'_>, id: InstId) -> u64 {
    let (kind, digest) = (&body[id].kind, &mut FxHasher::default());
    std::mem::discriminant(kind).hash(digest);
    match kind {
        InstKind::Binary { op, .. } => op.hash(digest),
        InstKind::Cast { op, .. } => op.hash(digest),
        InstKind::Compare { predicate, .. } => predicate.hash(digest),
        InstKind::ExtractValue { indices, .. } => indices.hash(digest),
        // The rest of the name spells a type.
        InstKind::Call { callee, .. } => {
            module[*callee].name.split('.').take(3).for_each(|word| word.hash(digest))
        }
        _ => {}
    }
    kind.successors().for_each(|block| block.hash(digest));
    kind.for_each_operand(|operand: Operand| {
        std::mem::discriminant(&operand).hash(digest);
        if let Some(ConstKind::Int(bits) | ConstKind::Float(bits)) =
            module.constant(operand).map(|constant| &constant.kind)
        {
            bits.hash(digest);
        }
    });
    digest.finish()
}
