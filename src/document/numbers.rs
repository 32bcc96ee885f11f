//! The `%` numbers of the listing, without the cost of building one.

use std::cell::OnceCell;

use crate::bitcode::{Body, Module, Operand};
use crate::finding::InstructionId;

/// Numbers a function when it is first asked about, since a library may have many.
pub struct ValueNumbers<'a> {
    module: &'a Module,
    functions: Vec<OnceCell<Vec<Option<u32>>>>,
}

impl<'a> ValueNumbers<'a> {
    pub fn new(module: &'a Module) -> Self {
        Self { module, functions: vec![OnceCell::new(); module.functions.len()] }
    }

    /// `None` for an instruction that has a name, or no result.
    pub fn of(&self, id: InstructionId) -> Option<u32> {
        let body = self.module.functions.get(id.function as usize)?.body.as_ref()?;
        let numbers = self.functions.get(id.function as usize)?.get_or_init(|| number(body));
        *numbers.get(id.index as usize)?
    }
}

/// Arguments, blocks and results that have no name share one count.
fn number(body: &Body) -> Vec<Option<u32>> {
    let mut count = 0..;
    let mut next = |name: Option<&str>| name.is_none_or(str::is_empty).then(|| count.next())?;
    for index in 0..body.arg_types.len() as u32 {
        next(body.name(Operand::Arg(index)));
    }
    let mut numbers = Vec::with_capacity(body.insts.len());
    for block in &body.blocks {
        next(block.name.as_deref());
        numbers.extend(block.insts().map(|id| {
            (body[id].ty != Module::VOID_TYPE).then(|| next(body.name(Operand::Inst(id))))?
        }));
    }
    numbers
}
