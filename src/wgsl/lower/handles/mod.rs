//! Resolves each handle to one resource, which WGSL must know statically.
//!
//! `arrays` decides what becomes of each array that is indexed at run time. A handle that may then
//! still be one of several, by index or by branch, becomes a number, and each use of it a switch.
//!
//! Leaves: handles only as `Op::Handle`, with an element exactly where the resource is an array.

mod arrays;
mod bindless;
mod choice;
mod dispatch;
mod expression;

use crate::ir::*;
use crate::wgsl::Context;
use arrays::Arrays;

/// WebGPU has this many bindings in a group.
pub const MAX_SEPARATE: u32 = 1000;

pub fn resolve(module: &mut Module, cx: &mut Context<'_>) {
    let mut arrays = Arrays::plan(module, cx);
    arrays.clamp_indices(module);
    let mut dispatcher = dispatch::Dispatcher::default();
    for id in (0..module.functions.len() as u32).map(FunctionId) {
        module.with_function(id, |module, function| {
            let is_plain = |inst: &Inst| match inst.op {
                Op::Handle(resource) => {
                    module[resource].count == Some(1) && inst.arg(0) == Value::ABSENT
                }
                _ => inst.ty != Type::Handle || matches!(inst.op, Op::VariableAddress(_)),
            };
            let params = function
                .blocks
                .iter()
                .flat_map(|block| &block.params)
                .map(|&param| &function[param]);
            if !function.insts().chain(params).all(is_plain) {
                choice::resolve(module, function, cx, &mut arrays, &mut dispatcher);
            }
        });
    }
}
