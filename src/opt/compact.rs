//! Keeps walks over a large function quick. Passes add their values at the end and leave dead ones
//! between, so a walk comes to jump about in more memory than the processor's caches hold.

use crate::ir::Module;

/// About a megabyte of instructions. The fuzzer's inputs are all smaller.
const MIN_VALUES: usize = if cfg!(fuzzing) { 0 } else { 16_384 };

pub fn run(module: &mut Module) {
    for function in module.functions.iter_mut().filter(|it| it.values.len() >= MIN_VALUES) {
        function.compact();
    }
}
