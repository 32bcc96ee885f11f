//! Makes a chain of shorter switches of one with very many cases, so that a part can hold each.

use std::collections::BTreeMap;

use super::{LONGEST_PART, SHORTEST_PART};
use crate::ir::{Args, BlockId, Edge, Function, Terminator};

type Cases = Vec<(u32, Edge)>;

pub fn break_up(function: &mut Function) {
    let lengths = dominated_lengths(function);
    for block in function.block_ids() {
        let Terminator::Switch { selector, cases, default } = &function[block].terminator else {
            continue;
        };
        let (selector, mut default, origin) = (*selector, default.clone(), function[block].origin);
        let mut groups = in_groups(cases, &lengths);
        // A shorter chain would only be harder to read.
        if groups.len() <= 2 {
            continue;
        }
        while let Some(cases) = groups.pop() {
            let target = if groups.is_empty() { block } else { function.add_block() };
            function[target].terminator = Terminator::Switch { selector, cases, default };
            function[target].origin = origin;
            default = Edge { target, args: Args::default() };
        }
    }
}

/// By block: the instructions in it and in those that it dominates.
fn dominated_lengths(function: &Function) -> Vec<usize> {
    let dominators = function.dominators();
    let mut lengths: Vec<_> = function.blocks.iter().map(|it| it.insts.len().max(1)).collect();
    for &block in dominators.reverse_postorder().iter().rev() {
        if let Some(above) = dominators.immediate_dominator(block) {
            lengths[above.index()] += lengths[block.index()];
        }
    }
    lengths
}

/// Cases with one target stay together. Those that are long enough to be parts themselves go last.
fn in_groups(cases: &Cases, lengths: &[usize]) -> Vec<Cases> {
    let mut by_target: BTreeMap<BlockId, Cases> = BTreeMap::new();
    cases.iter().for_each(|case| by_target.entry(case.1.target).or_default().push(case.clone()));
    let (mut groups, mut long, mut room) = (Vec::<Cases>::new(), Cases::new(), 0);
    for (target, cases) in by_target {
        let length = lengths[target.index()];
        match groups.last_mut() {
            _ if length >= SHORTEST_PART => long.extend(cases),
            Some(group) if length <= room => {
                group.extend(cases);
                room -= length;
            }
            _ => {
                groups.push(cases);
                room = LONGEST_PART / 2 - length;
            }
        }
    }
    groups.extend((!long.is_empty()).then_some(long));
    groups
}
