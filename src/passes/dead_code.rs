//! Removes instructions and block parameters that nothing with an effect depends on, and
//! parameters that only ever get one value.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Context;
use crate::ir::{BlockId, Effect, Function, Inst, Module, Replacements, Value};

pub fn remove(module: &mut Module, _: &mut Context<'_>) {
    module.for_each_function(|module, function| {
        let mut incoming = Vec::new();
        if function.blocks.iter().skip(1).any(|block| !block.params.is_empty()) {
            incoming = incoming_edges(function);
            forward_constant_params(module, function, &incoming);
        }
        sweep(function, &mark(module, function, &incoming));
    });
}

/// The block and slot of each edge into one block.
pub type Incoming = SmallVec<[(BlockId, usize); 2]>;

pub fn incoming_edges(function: &Function) -> Vec<Incoming> {
    let mut incoming = vec![Incoming::new(); function.blocks.len()];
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

fn forward_constant_params(module: &mut Module, function: &mut Function, incoming: &[Incoming]) {
    /// Each round settles one more level of nested loops.
    const MAX_ROUNDS: usize = 32;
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

/// Goes backwards, so that only what a loop carries round needs a search.
fn mark(module: &Module, function: &Function, incoming: &[Incoming]) -> Vec<bool> {
    let mut is_live = vec![false; function.values.len()];
    function[BlockId::ENTRY].params.iter().for_each(|param| is_live[param.index()] = true);
    let dominators = function.dominators();
    for &id in dominators.reverse_postorder().iter().rev() {
        let block = &function[id];
        is_live[block.terminator.operand().index()] = true;
        for edge in block.terminator.edges() {
            for (param, arg) in function[edge.target].params.iter().zip(&edge.args) {
                is_live[arg.index()] |= is_live[param.index()];
            }
        }
        for &value in block.insts.iter().rev() {
            let inst = &function[value];
            if is_live[value.index()] || has_effect(module, inst) {
                is_live[value.index()] = true;
                inst.args.iter().for_each(|arg| is_live[arg.index()] = true);
            }
        }
    }
    let mut pending = Vec::new();
    for id in function.block_ids() {
        let block = &function[id];
        if !dominators.is_reachable(id) {
            pending.push(block.terminator.operand());
            pending.extend(block.insts.iter().filter(|&&it| has_effect(module, &function[it])));
        }
        for edge in block.terminator.edges() {
            let pairs = function[edge.target].params.iter().zip(&edge.args);
            let missed =
                pairs.filter(|(param, arg)| is_live[param.index()] && !is_live[arg.index()]);
            pending.extend(missed.map(|(_, arg)| arg));
        }
    }
    if !pending.is_empty() {
        search(function, incoming, pending, &mut is_live);
    }
    is_live
}

fn has_effect(module: &Module, inst: &Inst) -> bool {
    matches!(module.effect(inst.op), Effect::Write | Effect::Barrier)
}

fn search(
    function: &Function,
    incoming: &[Incoming],
    mut pending: Vec<Value>,
    is_live: &mut [bool],
) {
    let mut param_homes = FxHashMap::default();
    for id in function.block_ids().skip(1) {
        param_homes.extend(function[id].params.iter().zip(0..).map(|(&it, at)| (it, (id, at))));
    }
    while let Some(value) = pending.pop() {
        if std::mem::replace(&mut is_live[value.index()], true) {
            continue;
        }
        function[value].args.iter().for_each(|&arg| pending.push(arg));
        if let Some(&(block, position)) = param_homes.get(&value) {
            pending.extend(
                incoming[block.index()].iter().map(|&edge| passed(function, edge, position)),
            );
        }
    }
}

fn sweep(function: &mut Function, is_live: &[bool]) {
    let has_dead_params =
        function.blocks.iter().any(|block| block.params.iter().any(|it| !is_live[it.index()]));
    for id in function.block_ids().filter(|_| has_dead_params) {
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
