//! Makes a function again of an inlined one whose copies have the same shape. It needs debug info.
//!
//! A copy is straight-line code in one block, with one result and no write. The call stands where
//! that result did, so nothing crosses a branch, a write or a barrier. Nothing is folded here.

mod build;
mod region;

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::dxil::debug::{CallIndex, InlinedCalls};
use crate::ir::uniformity::PostDominators;
use crate::ir::*;
use region::{Finder, Region};
pub(super) use region::{is_path, is_place};

/// How many levels of calls within calls are tried.
const MAX_HEIGHT: u32 = 6;

pub fn run(module: &mut Module) {
    run_without(module, &FxHashSet::default());
}

/// No other function can name the `parameters` of an entry point.
pub fn run_without(module: &mut Module, parameters: &FxHashSet<GlobalId>) {
    let calls = module.inlined.clone();
    if calls.calls.is_empty() {
        return;
    }
    let has_conditional_barrier = module.functions.iter().any(|it| decides_a_barrier(module, it));
    let (heights, functions) = (heights(&calls), module.functions.len() as u32);
    // From the innermost outwards, so that a function calls only those that were made before it.
    for height in 0..=heights.iter().copied().max().unwrap_or(0).min(MAX_HEIGHT) {
        let owner =
            |call| calls.chain(Some(call)).find(|it: &CallIndex| heights[it.0 as usize] == height);
        let mut alike: BTreeMap<usize, Vec<Region>> = BTreeMap::new();
        let mut shapes = FxHashMap::default();
        for id in (0..functions).map(FunctionId) {
            let kept = if has_conditional_barrier {
                steering(module, &module[id])
            } else {
                FxHashSet::default()
            };
            for (shape, region) in Finder::new(module, id, parameters, &owner).regions(&kept) {
                let (key, next) = ((&calls.get(region.call).function, shape), shapes.len());
                alike.entry(*shapes.entry(key).or_insert(next)).or_default().push(region);
            }
        }
        let mut has_changed = false;
        for copies in alike.values().filter(|copies| copies.len() > 1) {
            has_changed |= build::function(module, copies, parameters);
        }
        if has_changed {
            super::dead_code::remove(module);
        }
    }
}

/// By call: how deep the calls inside it go.
fn heights(calls: &InlinedCalls) -> Vec<u32> {
    let mut heights = vec![0; calls.calls.len()];
    for (at, call) in calls.calls.iter().enumerate().rev() {
        if let Some(caller) = call.caller {
            heights[caller.0 as usize] = heights[caller.0 as usize].max(heights[at] + 1);
        }
    }
    heights
}

/// The values that a branch may depend on. A compiler that must prove one uniform may take all calls
/// of a function as one, so these stay as they are.
fn steering(module: &Module, function: &Function) -> FxHashSet<Value> {
    let mut pending: Vec<_> = function.blocks.iter().map(|it| it.terminator.operand()).collect();
    for inst in function.insts() {
        let is_own = |id: GlobalId| {
            matches!(module[id].space, AddressSpace::Function | AddressSpace::Private)
        };
        let is_kept = match inst.op {
            Op::Store => function.root_global(inst.arg(0)).is_some_and(is_own),
            Op::Call(id) => {
                matches!(module[id].body, CalleeBody::Function(_)) && module.changes_memory(inst)
            }
            _ => false,
        };
        pending.extend(inst.args.iter().filter(|_| is_kept));
    }
    let mut passed: FxHashMap<Value, Vec<Value>> = FxHashMap::default();
    for edge in function.blocks.iter().flat_map(|block| block.terminator.edges()) {
        for (&param, &arg) in function[edge.target].params.iter().zip(&edge.args) {
            passed.entry(param).or_default().push(arg);
        }
    }
    let mut found = FxHashSet::default();
    while let Some(value) = pending.pop() {
        if found.insert(value) {
            pending.extend(
                function[value].args.iter().chain(passed.get(&value).into_iter().flatten()),
            );
        }
    }
    found
}

fn decides_a_barrier(module: &Module, function: &Function) -> bool {
    let is_barrier = |&value: &Value| module.effect(function[value].op) == Effect::Barrier;
    let blocks: FxHashSet<_> =
        function.block_ids().filter(|&it| function[it].insts.iter().any(is_barrier)).collect();
    !blocks.is_empty() && PostDominators::of(function).deciding(blocks.into_iter()).contains(&true)
}
