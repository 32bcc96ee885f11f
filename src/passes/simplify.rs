//! Folds constants and shares equal instructions, and empties blocks that nothing reaches.

use super::Context;
use crate::ir::Module;

pub fn run(module: &mut Module, _: &mut Context<'_>) {
    module.for_each_function(|module, function| function.settle(module));
}
