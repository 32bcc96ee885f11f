//! Makes a function again of an inlined one whose copies have the same shape. It needs debug info.
//!
//! A copy is straight-line code in one block, with one result and no write. The call stands where
//! that result did, so nothing crosses a branch, a write or a barrier. Nothing is folded here.

mod build;
mod region;

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::dxil::debug::{CallIndex, InlinedCalls};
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
    let is_barrier = |inst: &Inst| module.effect(inst.op) == Effect::Barrier;
    let has_conditional_barrier =
        module.functions.iter().any(|it| it.is_any_conditional(&it.blocks_with(is_barrier)));
    let (heights, functions) = (heights(&calls), module.functions.len() as u32);
    // From the innermost outwards, so that a function calls only those that were made before it.
    for height in 0..=heights.iter().copied().max().unwrap_or(0).min(MAX_HEIGHT) {
        let owner =
            |call| calls.chain(Some(call)).find(|it: &CallIndex| heights[it.0 as usize] == height);
        let mut alike: BTreeMap<usize, Vec<Region>> = BTreeMap::new();
        let mut shapes = FxHashMap::default();
        for id in (0..functions).map(FunctionId) {
            // A compiler that must prove a branch uniform may take all calls of a function as one.
            let kept = if has_conditional_barrier {
                module[id].steering(module, module[id].block_ids())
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
