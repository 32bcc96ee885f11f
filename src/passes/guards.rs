use super::Context;
use crate::ir::Module;

pub fn lower(_: &mut Module, _: &mut Context<'_>) {}
