//! Removes instructions and block parameters that nothing with an effect depends on, and
//! parameters that only ever get one value.

use smallvec::SmallVec;

use crate::ir::{BlockId, Function, FunctionId, Module, Origins, Replacements, Value};

pub fn remove(module: &mut Module) {
    for id in (0..module.functions.len() as u32).map(FunctionId) {
        let mut incoming = Vec::new();
        if module[id].blocks.iter().skip(1).any(|block| !block.params.is_empty()) {
            incoming = incoming_edges(&module[id]);
            forward_constant_params(
                &mut module.origins,
                &mut module.functions[id.index()],
                &incoming,
            );
        }
        let is_live = mark(module, &module[id], &incoming);
        sweep(&mut module.functions[id.index()], &is_live);
    }
}

/// The block and slot of each edge into one block.
pub type Incoming = SmallVec<[(BlockId, usize); 2]>;

pub fn incoming_edges(function: &Function) -> Vec<Incoming> {
    let mut incoming = Vec::new();
    incoming.resize_with(function.blocks.len(), Incoming::new);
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

fn forward_constant_params(origins: &mut Origins, function: &mut Function, incoming: &[Incoming]) {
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
                        let origin = origins.join(function[only].origin, function[param].origin);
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
            if is_live[value.index()] | module.changes_memory(inst) {
                is_live[value.index()] = true;
                inst.args.for_each_padded(|arg| is_live[arg.index()] = true);
            }
        }
    }
    let mut pending = Vec::new();
    for id in function.block_ids() {
        let block = &function[id];
        if !dominators.is_reachable(id) {
            pending.push(block.terminator.operand());
            pending.extend(block.insts.iter().filter(|&&it| module.changes_memory(&function[it])));
        }
        for edge in block.terminator.edges().filter(|edge| !edge.args.is_empty()) {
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

fn search(
    function: &Function,
    incoming: &[Incoming],
    mut pending: Vec<Value>,
    is_live: &mut [bool],
) {
    let mut param_homes = vec![(BlockId::ENTRY, 0); function.values.len()];
    for id in function.block_ids() {
        for (position, param) in (0u32..).zip(&function[id].params) {
            param_homes[param.index()] = (id, position);
        }
    }
    while let Some(value) = pending.pop() {
        if std::mem::replace(&mut is_live[value.index()], true) {
            continue;
        }
        pending.extend(function[value].args.iter().filter(|arg| !is_live[arg.index()]));
        let (block, position) = param_homes[value.index()];
        if block != BlockId::ENTRY {
            let edges = incoming[block.index()].iter();
            pending.extend(edges.map(|&edge| passed(function, edge, position as usize)));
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
        // Without a branch, since which are dead cannot be predicted.
        let (insts, mut kept) = (&mut block.insts[..], 0);
        for position in 0..insts.len() {
            let value = insts[position];
            insts[kept] = value;
            kept += usize::from(is_live[value.index()]);
        }
        block.insts.truncate(kept);
    }
}
