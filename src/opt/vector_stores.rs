//! Gathers the scalars of a buffer store into vectors, from which `vectorise` can start.
//!
//! A target's lowering does the same with its own types, and needs the scalars as they were.

use crate::ir::{Args, Inst, Module, Op};

/// The handle, the element and the byte offset.
const ADDRESS: usize = 3;

pub fn gather(module: &mut Module) {
    let has_several = |inst: &Inst| inst.op == Op::BufferStore && inst.args.len() > ADDRESS + 1;
    module.rewrite_if(has_several, |b, inst| {
        let (address, scalars) = inst.args.split_at(ADDRESS);
        let alike = scalars.chunk_by(|&x, &y| b.ty(x).lanes() == 1 && b.ty(x).matches(b.ty(y)));
        let vectors: Vec<_> = alike.flat_map(|run| run.chunks(4)).collect();
        let mut args = Args::from_slice(address);
        args.extend(vectors.into_iter().map(|lanes| b.compose(lanes)));
        Some(b.emit(inst.op, inst.ty, &args))
    });
}
