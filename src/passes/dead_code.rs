//! Removes instructions and block parameters that nothing with an effect depends on, and
//! parameters that only ever get one value.

use super::Context;
use crate::ir::{BlockId, Effect, Function, Module, Replacements, Value};

pub fn remove(module: &mut Module, _: &mut Context<'_>) {
    module.for_each_function(|module, function| {
        let incoming = incoming_edges(function);
        forward_constant_params(module, function, &incoming);
        sweep(function, &mark(module, function, &incoming));
    });
}

/// For each block, the block and slot of each edge into it.
pub fn incoming_edges(function: &Function) -> Vec<Vec<(BlockId, usize)>> {
    let mut incoming = vec![Vec::new(); function.blocks.len()];
    for from in function.block_ids() {
        for (slot, edge) in function[from].terminator.edges().enumerate() {
            incoming[edge.target.index()].push((from, slot));
        }
    }
    incoming
}

fn passed(function: &Function, (from, slot): (BlockId, usize), position: usize) -> Value {
    function[from].terminator.edge(slot).map_or(Value::ABSENT, |edge| edge.args[position])
}

fn forward_constant_params(
    module: &mut Module,
    function: &mut Function,
    incoming: &[Vec<(BlockId, usize)>],
) {
    /// Each round settles one more level of nested loops.
    const MAX_ROUNDS: usize = 32;
    if function.blocks.iter().skip(1).all(|block| block.params.is_empty()) {
        return;
    }
    let mut replacements = Replacements::default();
    let dominators = function.dominators();
    for _ in 0..MAX_ROUNDS {
        let mut has_changed = false;
        for &block in dominators.reverse_postorder() {
            for position in 0..function[block].params.len() {
                let param = function[block].params[position];
                if replacements.resolve(param) != param {
                    continue;
                }
                let edges = incoming[block.index()].iter();
                let values =
                    edges.map(|&edge| replacements.resolve(passed(function, edge, position)));
                let mut others = values.filter(|&value| value != param);
                if let Some(only) =
                    others.next().filter(|&first| others.all(|value| value == first))
                {
                    replacements.set(param, only);
                    if !function[only].op.is_floating() {
                        let origin =
                            module.origins.join(function[only].origin, function[param].origin);
                        function[only].origin = origin;
                    }
                    has_changed = true;
                }
            }
        }
        if !has_changed {
            break;
        }
    }
    replacements.apply(function);
}

fn mark(module: &Module, function: &Function, incoming: &[Vec<(BlockId, usize)>]) -> Vec<bool> {
    let mut param_homes = vec![None; function.values.len()];
    let mut pending = function[BlockId::ENTRY].params.clone();
    for id in function.block_ids() {
        let block = &function[id];
        for (position, param) in block.params.iter().enumerate() {
            param_homes[param.index()] = Some((id, position));
        }
        pending.push(block.terminator.operand());
        pending.extend(block.insts.iter().filter(|&&value| {
            matches!(module.effect(function[value].op), Effect::Write | Effect::Barrier)
        }));
    }
    let mut is_live = vec![false; function.values.len()];
    while let Some(value) = pending.pop() {
        if std::mem::replace(&mut is_live[value.index()], true) {
            continue;
        }
        pending.extend(&function[value].args);
        if let Some((block, position)) = param_homes[value.index()] {
            pending.extend(
                incoming[block.index()].iter().map(|&edge| passed(function, edge, position)),
            );
        }
    }
    is_live
}

fn sweep(function: &mut Function, is_live: &[bool]) {
    for id in function.block_ids() {
        let mut terminator = std::mem::take(&mut function[id].terminator);
        for edge in terminator.edges_mut() {
            let mut params = function[edge.target].params.iter();
            edge.args.retain(|_| params.next().is_some_and(|param| is_live[param.index()]));
        }
        function[id].terminator = terminator;
    }
    for block in &mut function.blocks {
        block.params.retain(|value| is_live[value.index()]);
        block.insts.retain(|value| is_live[value.index()]);
    }
}
