//! Holds a module to WGSL's uniformity rules: adds the diagnostic filters that it needs, and for a
//! browser makes each barrier provably uniform.

mod analysis;
mod broadcast;
mod reshape;

use rustc_hash::FxHashSet;

use super::LANGUAGE;
use crate::finding::{Code, Finding, Findings};
use crate::ir::uniformity::{PostDominators, Rule, Traits, traits_of_callees};
use crate::ir::{BlockId, CalleeBody, Directive, Function, FunctionId, Module, Op, Origin, Value};
use crate::plan::{self, Locals, Statement};
use crate::profile::{Dialect, Options};
use analysis::{Verdict, analyse};

/// A broadcast can undo a rewrite that hid another condition, so one round may not be enough.
const MAX_ROUNDS: usize = 6;

pub(super) struct Plan {
    pub locals: Locals,
    pub body: Vec<Statement>,
}

/// The statements that were judged, by function, and so must be the ones printed.
#[derive(Default)]
pub struct Plans(Vec<Option<Plan>>);

impl Plans {
    /// Those of the functions that the entry point reaches.
    fn of(module: &Module, findings: &mut Findings) -> Self {
        let mut plans: Vec<_> = module.functions.iter().map(|_| None).collect();
        let mut pending = vec![Module::ENTRY];
        while let Some(id) = pending.pop() {
            if let Some(slot @ None) = plans.get_mut(id.index()) {
                let (locals, body) = plan::plan(module, &module[id], &LANGUAGE, findings);
                *slot = Some(Plan { locals, body });
                pending.extend(module[id].insts().filter_map(|inst| match inst.op {
                    Op::Call(callee) if let CalleeBody::Function(id) = module[callee].body => {
                        Some(id)
                    }
                    _ => None,
                }));
            }
        }
        Self(plans)
    }

    fn iter(&self) -> impl Iterator<Item = (FunctionId, &Plan)> {
        (0..).map(FunctionId).zip(&self.0).filter_map(|(id, plan)| Some((id, plan.as_ref()?)))
    }

    pub(super) fn take(&mut self, function: usize) -> Option<(Locals, Vec<Statement>)> {
        self.0.get_mut(function)?.take().map(|plan| (plan.locals, plan.body))
    }
}

/// Needs: the divergence check done.
pub fn enforce_uniformity(
    module: &mut Module,
    options: &Options,
    findings: &mut Findings,
) -> Plans {
    // naga checks no rule, and knows only the filter for derivatives.
    let rules: &[Rule] = match options.dialect() {
        Dialect::Standard => &Rule::ALL,
        Dialect::Naga => &[Rule::Derivative],
    };
    if !module.may_call_under(rules) {
        return Plans::default();
    }
    let traits = traits_of_callees(module);
    let plans = Plans::of(module, findings);
    let verdict = analyse(module, &traits, &plans, &FxHashSet::default());
    let mut state = State { module, findings, traits, plans, verdict };
    if rules.contains(&Rule::Barrier) && state.breaks(Rule::Barrier) && !state.findings.has_errors()
    {
        // A broadcast gives every thread one thread's value, which is right only if they all have it.
        let is_proved =
            |(id, block): (FunctionId, BlockId)| state.module[id][block].is_uniform_branch;
        let may_broadcast =
            options.emulation && state.deciding_branches().into_iter().all(is_proved);
        state.repair(may_broadcast);
        state.refuse_the_rest(options.emulation);
    }
    for rule in [Rule::Derivative, Rule::Subgroup] {
        if rules.contains(&rule) && state.breaks(rule) {
            state.module.directives.push(Directive::Waive(rule));
        }
    }
    state.plans
}

struct State<'a> {
    module: &'a mut Module,
    findings: &'a mut Findings,
    traits: Vec<Traits>,
    plans: Plans,
    verdict: Verdict,
}

impl State<'_> {
    fn breaks(&self, rule: Rule) -> bool {
        self.verdict.violations.iter().any(|violation| violation.rule == rule)
    }

    fn judge(&mut self) {
        self.traits = traits_of_callees(self.module);
        self.verdict = analyse(self.module, &self.traits, &self.plans, &FxHashSet::default());
    }

    fn plan_and_judge(&mut self) {
        self.plans = Plans::of(self.module, self.findings);
        self.judge();
    }

    /// Tries each remedy in turn, while a barrier still needs one.
    fn repair(&mut self, may_broadcast: bool) {
        let mut is_reshaped = false;
        for _ in 0..MAX_ROUNDS {
            if !self.breaks(Rule::Barrier) {
                return;
            }
            let (mut unproven, is_enough) = self.conditions_to_broadcast();
            let mut selectors = Vec::new();
            if !is_enough && !is_reshaped {
                is_reshaped = true;
                self.reshape();
                self.plan_and_judge();
                continue;
            }
            if !may_broadcast {
                return;
            }
            if !is_enough {
                selectors = self.broadcast_selectors();
                unproven = self.conditions_to_broadcast().0;
            }
            // A selector's broadcast lives in the plan, and so lasts only if that is the final one.
            if unproven.is_empty() {
                return selectors.into_iter().for_each(|origin| self.note(origin));
            }
            for (id, block) in unproven {
                broadcast::broadcast_condition(self.module, id, block);
                self.note(self.module[id][block].origin);
            }
            self.plan_and_judge();
        }
    }

    /// The fewest that make all deciding branches uniform, and whether the barriers then are.
    fn conditions_to_broadcast(&self) -> (Vec<(FunctionId, BlockId)>, bool) {
        let mut deciding = self.deciding_branches();
        let condition = |&(id, block): &(FunctionId, BlockId)| {
            (id, self.module[id][block].terminator.operand())
        };
        let trusted = deciding.iter().map(condition).collect();
        let hoped = analyse(self.module, &self.traits, &self.plans, &trusted);
        deciding.retain(|branch| hoped.unproven.contains(&condition(branch)));
        (deciding, hoped.violations.iter().all(|it| it.rule != Rule::Barrier))
    }

    fn broadcast_selectors(&mut self) -> Vec<Origin> {
        let mut origins = Vec::new();
        for (id, plan) in (0..).map(FunctionId).zip(&mut self.plans.0) {
            let Some(plan) = plan else { continue };
            origins.extend(broadcast::broadcast_selectors(self.module, &self.traits, id, plan));
        }
        self.judge();
        origins
    }

    fn barrier_blocks(&self, function: &Function) -> Vec<BlockId> {
        let is_barrier = |&value: &Value| matches!(function[value].op, Op::Call(id) if self.traits[id.index()].is_under(Rule::Barrier));
        function.block_ids().filter(|&block| function[block].insts.iter().any(is_barrier)).collect()
    }

    /// The branches that a barrier depends on, but for those already broadcast.
    fn deciding_branches(&self) -> Vec<(FunctionId, BlockId)> {
        let mut found = Vec::new();
        for (id, _) in self.plans.iter() {
            let function = &self.module[id];
            let barriers = self.barrier_blocks(function).into_iter();
            let is_deciding = PostDominators::of(function).deciding(barriers);
            let is_broadcast = |block: BlockId| matches!(function[function[block].terminator.operand()].op, Op::Call(id) if self.module[id].is_broadcast());
            let blocks =
                function.block_ids().filter(|&it| is_deciding[it.index()] && !is_broadcast(it));
            found.extend(blocks.map(|block| (id, block)));
        }
        found
    }

    fn reshape(&mut self) {
        for at in 0..self.module.functions.len() {
            let barriers = self.barrier_blocks(&self.module.functions[at]);
            if !barriers.is_empty() {
                reshape::merge_returns(&mut self.module.functions[at]);
                reshape::close_regions(&mut self.module.functions[at], &barriers);
            }
        }
    }

    fn note(&mut self, branch: Origin) {
        let message = "a barrier depends on this condition, so it is broadcast to the group";
        self.findings.report(Code::BroadcastCondition, self.module.origins.site(branch), message);
    }

    fn refuse_the_rest(&mut self, may_broadcast: bool) {
        let message = match may_broadcast {
            true => "WGSL cannot prove that the whole group reaches this barrier",
            false => {
                "WGSL cannot prove that the whole group reaches this barrier, and emulation is off"
            }
        };
        let origins = &self.module.origins;
        for violation in self.verdict.violations.iter().filter(|it| it.rule == Rule::Barrier) {
            let site = origins.site(violation.call);
            let mut finding = Finding::new(Code::UnprovenBarrier, site, message);
            let reason = "WGSL takes this branch to depend on the thread".to_owned();
            finding.related.push((origins.site(violation.branch), reason));
            self.findings.push(finding);
        }
    }
}
