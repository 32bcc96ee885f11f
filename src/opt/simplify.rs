//! Folds constants and shares equal instructions, and empties blocks that nothing reaches.

use crate::ir::Module;

pub fn run(module: &mut Module) {
    module.for_each_function(|module, function| function.settle(module));
}
