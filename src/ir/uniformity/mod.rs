//! Tools for asking whether the threads of a group agree on a value, or reach a place together.

mod callees;
mod control;
mod steering;
mod taint;

pub use callees::{Rule, Traits, traits_of_callees};
pub use control::PostDominators;
pub use taint::{Node, Taint};

use super::{Function, GlobalId, Op, Port, Value};

impl Function {
    /// The global that a place, or a pointer to one, lies in.
    pub fn root_global(&self, mut place: Value) -> Option<GlobalId> {
        loop {
            match self[place].op {
                Op::Member(_) | Op::Index | Op::AddressOf => place = self[place].arg(0),
                Op::Global(id) => return Some(id),
                _ => return None,
            }
        }
    }

    /// Whether this parameter of an entry point is the same in a whole workgroup.
    pub fn is_uniform_input(&self, param: Value) -> bool {
        self.entry.is_some_and(|entry| entry.workgroup_size.is_some())
            && matches!(self.ports.get(&param), Some(Port::BuiltIn(it)) if it.is_uniform_in_group())
    }
}
