//! What a call means for uniformity, gathered from what each callee declares.

use crate::ir::{BuiltIn, CalleeBody, CalleeId, Flow, GlobalId, Helper, Module, Op, Property};

/// A kind of call that is allowed only in uniform control flow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(test, derive(serde::Serialize, serde::Deserialize))]
pub enum Rule {
    Barrier,
    Derivative,
    Subgroup,
}

impl Rule {
    pub const ALL: [Self; 3] = [Self::Barrier, Self::Derivative, Self::Subgroup];
}

/// Those of a helper include its callees'. A function of the module has only `rules`.
#[derive(Clone, Debug, Default)]
pub struct Traits {
    /// Indexed by [`Rule`].
    rules: [bool; Rule::ALL.len()],
    /// A call under a rule may stand under a condition, which callers cannot see.
    pub has_inner_branch: bool,
    /// Its result differs between threads, even where they pass the same arguments.
    pub tells_threads_apart: bool,
    /// It may read through its pointers and textures, and does not just ask for their size.
    pub reads_contents: bool,
    pub globals: Vec<GlobalId>,
}

impl Traits {
    pub fn is_under(&self, rule: Rule) -> bool {
        self.rules[rule as usize]
    }

    fn add_built_in(&mut self, built_in: BuiltIn) {
        built_in.rule().into_iter().for_each(|rule| self.rules[rule as usize] = true);
        self.tells_threads_apart |= built_in.is(Property::PerThread);
    }

    fn add_helper(&mut self, other: &Self) {
        self.rules.iter_mut().zip(other.rules).for_each(|(own, other)| *own |= other);
        self.has_inner_branch |= other.has_inner_branch;
        self.tells_threads_apart |= other.tells_threads_apart;
        self.globals.extend(&other.globals);
    }

    fn of_built_in(built_in: BuiltIn) -> Self {
        let mut traits =
            Self { reads_contents: !built_in.is(Property::SizeOnly), ..Self::default() };
        traits.add_built_in(built_in);
        traits
    }

    /// `earlier` has the traits of every callee before it, which are all that it can call.
    fn of_helper(Helper { uses, .. }: &Helper, earlier: &[Self]) -> Self {
        let mut traits = Self {
            reads_contents: true,
            has_inner_branch: uses.flow == Flow::Branches,
            globals: uses.globals.to_vec(),
            ..Self::default()
        };
        uses.helpers.iter().for_each(|called| traits.add_helper(&earlier[called.index()]));
        uses.built_ins.iter().for_each(|&built_in| traits.add_built_in(built_in));
        traits.globals.sort_unstable();
        traits.globals.dedup();
        traits
    }
}

impl Module {
    /// False only if nothing that it calls is under one of `rules`.
    pub fn may_call_under(&self, rules: &[Rule]) -> bool {
        let built_ins = self.callees.iter().flat_map(|callee| callee.built_ins());
        built_ins.filter_map(|it| it.rule()).any(|rule| rules.contains(&rule))
    }
}

/// Indexed by callee.
pub fn traits_of_callees(module: &Module) -> Vec<Traits> {
    let mut all: Vec<Traits> = Vec::with_capacity(module.callees.len());
    for callee in &module.callees {
        all.push(match &callee.body {
            CalleeBody::BuiltIn(built_in) => Traits::of_built_in(*built_in),
            CalleeBody::Helper(helper) => Traits::of_helper(helper, &all),
            CalleeBody::Function(_) | CalleeBody::Intrinsic(_) => Traits::default(),
        });
    }
    hand_rules_to_callers(module, &mut all);
    all
}

fn hand_rules_to_callers(module: &Module, all: &mut [Traits]) {
    let mut callers = vec![Vec::new(); all.len()];
    for (caller, callee) in (0..).map(CalleeId).zip(&module.callees) {
        let CalleeBody::Function(id) = callee.body else { continue };
        for inst in module[id].insts() {
            if let Op::Call(called) = inst.op {
                callers[called.index()].push(caller);
            }
        }
    }
    for rule in Rule::ALL {
        let mut pending: Vec<_> = (0..all.len()).filter(|&at| all[at].is_under(rule)).collect();
        while let Some(called) = pending.pop() {
            for caller in &callers[called] {
                if !std::mem::replace(&mut all[caller.index()].rules[rule as usize], true) {
                    pending.push(caller.index());
                }
            }
        }
    }
}
