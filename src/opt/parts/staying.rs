//! What no part may take, once a barrier or a wave op stands under a branch.
//!
//! Threads must still meet where they did, and neither a part's result nor a variable that it
//! shares can be proved uniform.

use rustc_hash::FxHashSet;

use crate::ir::uniformity::{Rule, Traits};
use crate::ir::{Function, Inst, Module, Op, Value};

const MEETINGS: &[Rule] = &[Rule::Barrier, Rule::Subgroup];

pub struct Staying {
    meetings: FxHashSet<Value>,
    /// The values that decide whether a barrier is reached.
    steering: FxHashSet<Value>,
}

fn is_under(inst: &Inst, traits: &[Traits], rules: &[Rule]) -> bool {
    matches!(inst.op, Op::Call(id) if rules.iter().any(|&rule| traits[id.index()].is_under(rule)))
}

pub fn meets_under_a_branch(function: &Function, traits: &[Traits]) -> bool {
    function.is_any_conditional(&function.blocks_with(|inst| is_under(inst, traits, MEETINGS)))
}

impl Staying {
    pub fn of(module: &Module, function: &Function, traits: &[Traits]) -> Self {
        let barriers = function.blocks_with(|inst| is_under(inst, traits, &[Rule::Barrier]));
        let steering = match (module.may_call_under(&[Rule::Barrier]), function.entry) {
            (false, _) => FxHashSet::default(),
            (true, Some(_)) => function.steering_to(module, barriers),
            // A caller may branch on its result.
            (true, None) => function.steering(module, function.block_ids()),
        };
        let values = function.blocks.iter().flat_map(|block| &block.insts).copied();
        let meetings = values.filter(|&it| is_under(&function[it], traits, MEETINGS)).collect();
        Self { meetings, steering }
    }

    pub fn has(&self, value: Value) -> bool {
        self.meetings.contains(&value) || self.steering.contains(&value)
    }

    pub fn can_share_variables(&self) -> bool {
        self.steering.is_empty()
    }
}
