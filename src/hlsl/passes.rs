//! The neutral passes around the lowering.

use crate::ir::Module;
use crate::opt::{self, Pass};

/// Whatever is dead must go first, or it would shape the layouts that are guessed from use.
pub const CLEAN_UP: &[Pass] =
    &[opt::SIMPLIFY, opt::LOCALS, opt::DEAD_CODE, opt::SIMPLIFY, opt::BRANCHES, opt::DEAD_CODE];

/// Matrices and whole vectors are in sight by now. Nothing may fold after `SPLATS`.
pub const RAISING: &[Pass] = &[
    opt::SIMPLIFY,
    opt::DEAD_CODE,
    opt::COMPACT,
    opt::INTRINSICS,
    opt::DEAD_CODE,
    opt::SINK,
    opt::VECTORISE,
    opt::COMPACT,
    opt::VECTOR_INTRINSICS,
    opt::SPLATS,
    opt::DEAD_CODE,
    opt::SIGNS,
];

pub fn run(passes: &[Pass], module: &mut Module) {
    passes.iter().for_each(|pass| (pass.run)(module));
}
