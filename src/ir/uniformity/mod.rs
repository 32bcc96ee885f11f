//! Tools for asking whether the threads of a group agree on a value, or reach a place together.

mod callees;
mod control;
mod taint;

pub use callees::{Rule, Rules, Traits, traits_of_all_callees, traits_of_callees};
pub use control::PostDominators;
pub use taint::{Node, Taint};

use super::{Function, GlobalId, Op, Value};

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

    /// Whether WGSL takes this parameter of an entry point to be the same in a whole workgroup.
    pub fn is_uniform_input(&self, param: Value) -> bool {
        const UNIFORM: [&str; 4] =
            ["(workgroup_id)", "(num_workgroups)", "(subgroup_size)", "(num_subgroups)"];
        let attributes = self.param_attributes.get(&param).map_or("", String::as_str);
        self.attributes.contains("@workgroup_size")
            && UNIFORM.iter().any(|name| attributes.contains(name))
    }
}
