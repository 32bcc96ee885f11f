//! Keeps threads that return before a barrier alive, with their effects masked.
//!
//! In Direct3D a barrier waits only for the threads that are left. In WGSL it needs them all, so a
//! thread that would return sets a flag and goes on with the others.

use super::{Graph, Question};
use crate::ir::uniformity::{PostDominators, Rule, Traits};
use crate::ir::*;

/// Each costs a search of the whole function.
const MAX_RETURNS: usize = 32;

/// The module with every barrier reached by the whole group, and the first return that was in the way.
pub(super) fn keep_alive(
    module: &Module,
    traits: &[Traits],
    group: [u32; 3],
) -> Option<(Module, Origin)> {
    let mut module = module.clone();
    let name = module.names.claim("has_returned");
    let flag =
        module.add_global(Global::new(name, Type::BOOL, AddressSpace::Function, Origin::NONE));
    let (mut resumed, mut first) = (Vec::new(), None);
    // A later branch seems to depend on the thread until those before it are dealt with.
    while let Some((block, slot)) =
        next_return(&module, traits, group).filter(|_| resumed.len() < MAX_RETURNS)
    {
        first = first.or(Some(module[Module::ENTRY][block].origin));
        resumed.push(module.with_function(Module::ENTRY, |module, function| {
            resume(module, function, (block, slot), flag)
        })?);
    }
    module.with_function(Module::ENTRY, |module, function| {
        let masked = reachable(function, &resumed, None);
        end_loops(module, function, traits, &masked, flag)?;
        let blocks = function.block_ids().filter(|it| masked[it.index()] && !resumed.contains(it));
        blocks
            .collect::<Vec<_>>()
            .into_iter()
            .try_for_each(|block| mask(module, function, traits, block, flag))
    })?;
    let is_mended = !Graph::spread(&module, traits, group, Question::Barrier).has_split_barrier();
    first.filter(|_| is_mended).map(|origin| (module, origin))
}

fn has_barrier(function: &Function, traits: &[Traits], block: BlockId) -> bool {
    function[block].insts.iter().any(
        |&it| matches!(function[it].op, Op::Call(id) if traits[id.index()].is_under(Rule::Barrier)),
    )
}

/// Indexed by block: whether a path from one of `starts` gets there without entering `avoided`.
fn reachable(function: &Function, starts: &[BlockId], avoided: Option<BlockId>) -> Vec<bool> {
    let (mut seen, mut pending) = (vec![false; function.blocks.len()], starts.to_vec());
    while let Some(block) = pending.pop() {
        if Some(block) != avoided && !std::mem::replace(&mut seen[block.index()], true) {
            pending.extend(function[block].terminator.edges().map(|edge| edge.target));
        }
    }
    seen
}

/// The first branch outside a loop by which only some threads leave all barriers behind, and that edge.
fn next_return(module: &Module, traits: &[Traits], group: [u32; 3]) -> Option<(BlockId, usize)> {
    let (graph, function) =
        (Graph::spread(module, traits, group, Question::Barrier), &module[Module::ENTRY]);
    let waiting: Vec<_> =
        function.block_ids().filter(|&it| has_barrier(function, traits, it)).collect();
    let is_deciding = PostDominators::of(function).deciding(waiting.iter().copied());
    function.dominators().reverse_postorder().iter().filter(|it| is_deciding[it.index()]).find_map(
        |&block| {
            let Terminator::Branch { condition, then, otherwise } = &function[block].terminator
            else {
                return None;
            };
            graph.taint.blame(graph.functions[Module::ENTRY.index()].value(*condition))?;
            let ahead = [then, otherwise].map(|edge| reachable(function, &[edge.target], None));
            let waits = ahead.each_ref().map(|seen| waiting.iter().any(|it| seen[it.index()]));
            (waits[0] != waits[1] && !ahead.iter().any(|seen| seen[block.index()]))
                .then_some((block, usize::from(waits[0])))
        },
    )
}

/// Leads the threads that take edge `slot` to the other one, once they have done their last work.
fn resume(
    module: &mut Module,
    function: &mut Function,
    (block, slot): (BlockId, usize),
    flag: GlobalId,
) -> Option<BlockId> {
    let only_returns = |function: &Function, block: BlockId| {
        function[block].insts.is_empty()
            && matches!(function[block].terminator, Terminator::Return(Value::ABSENT))
    };
    let (leaving, staying) = (
        function[block].terminator.edge(slot)?.target,
        function[block].terminator.edge(1 - slot)?.clone(),
    );
    let (dominators, ahead) = (function.dominators(), reachable(function, &[leaving], None));
    let shared = reachable(function, &[staying.target], None);
    let own: Vec<_> = function
        .block_ids()
        .filter(|&it| ahead[it.index()] && !only_returns(function, it))
        .collect();
    if own.iter().any(|&it| shared[it.index()] || !dominators.dominates(block, it))
        || function.result.is_some()
    {
        return None;
    }
    let resumed = function.add_block();
    let edge = Edge { target: resumed, args: Args::new() };
    if own.is_empty() {
        *function[block].terminator.edge_mut(slot)? = edge.clone();
    }
    for &last in &own {
        let terminator = &mut function[last].terminator;
        if let Terminator::Return(_) = terminator {
            *terminator = Terminator::Jump(edge.clone());
        }
        terminator
            .edges_mut()
            .filter(|it| !own.contains(&it.target))
            .for_each(|it| *it = edge.clone());
    }
    let mut b = Builder::new(module, function, resumed);
    b.origin = b.function[block].origin;
    let (place, is_so) = (b.global(flag), b.bool(true));
    b.store(place, is_so, Value::ABSENT);
    b.terminate(Terminator::Jump(staying));
    Some(resumed)
}

fn has_returned(b: &mut Builder<'_>, flag: GlobalId) -> Value {
    let place = b.global(flag);
    b.read(place)
}

/// A thread that has returned computes on values that mean nothing, so it leaves each loop that it
/// may. One with a barrier must end without it, even if no thread is left to write.
fn end_loops(
    module: &mut Module,
    function: &mut Function,
    traits: &[Traits],
    masked: &[bool],
    flag: GlobalId,
) -> Option<()> {
    let dominators = function.dominators();
    for latch in function.block_ids().filter(|it| masked[it.index()]) {
        let targets: Vec<_> = function[latch].terminator.edges().map(|edge| edge.target).collect();
        for header in targets.into_iter().filter(|&it| dominators.dominates(it, latch)) {
            let is_inside = |block: BlockId| {
                block == header
                    || dominators.dominates(header, block)
                        && reachable(function, &[block], Some(header))[latch.index()]
            };
            let inside: Vec<_> = function
                .block_ids()
                .filter(|&it| dominators.is_reachable(it) && is_inside(it))
                .collect();
            let (exit, leaves_if) = inside.iter().find_map(|&block| {
                let Terminator::Branch { then, otherwise, .. } = &function[block].terminator else {
                    return None;
                };
                let stays = [then, otherwise].map(|edge| inside.contains(&edge.target));
                (stays[0] != stays[1] && dominators.dominates(block, latch))
                    .then_some((block, stays[1]))
            })?;
            let condition = function[exit].terminator.operand();
            if inside.iter().any(|&it| has_barrier(function, traits, it)) {
                (!reads_memory(module, function, condition)).then_some(())?;
                continue;
            }
            let mut b = Builder::new(module, function, exit);
            b.origin = b.function[exit].origin;
            let (is_gone, leaving) = (has_returned(&mut b, flag), b.bool(leaves_if));
            let forced = b.select(is_gone, leaving, condition);
            if let Terminator::Branch { condition, .. } = &mut function[exit].terminator {
                *condition = forced;
            }
        }
    }
    Some(())
}

/// Whether the value depends on memory that the shader can change.
fn reads_memory(module: &Module, function: &Function, value: Value) -> bool {
    let (mut seen, mut pending) = (vec![false; function.values.len()], vec![value]);
    while let Some(value) = pending.pop() {
        if std::mem::replace(&mut seen[value.index()], true) {
            continue;
        }
        if module.effect(function[value].op) != Effect::Pure {
            return true;
        }
        pending.extend(function[value].args.iter());
        for edge in function
            .blocks
            .iter()
            .flat_map(|it| it.terminator.edges())
            .filter(|_| function[value].op == Op::Param)
        {
            pending.extend(
                function[edge.target]
                    .params
                    .iter()
                    .zip(&edge.args)
                    .filter(|it| *it.0 == value)
                    .map(|it| it.1),
            );
        }
    }
    false
}

/// Puts each write, and each operation across lanes, behind the flag.
fn mask(
    module: &mut Module,
    function: &mut Function,
    traits: &[Traits],
    mut block: BlockId,
    flag: GlobalId,
) -> Option<()> {
    let (terminator, origin) =
        (std::mem::take(&mut function[block].terminator), function[block].origin);
    for value in std::mem::take(&mut function[block].insts) {
        let inst = function[value].clone();
        let is_own = |id: GlobalId| {
            matches!(module[id].space, AddressSpace::Function | AddressSpace::Private)
        };
        let is_masked = match inst.op {
            Op::Store => !function.root_global(inst.arg(0)).is_some_and(is_own),
            Op::Call(id) if traits[id.index()].is_under(Rule::Barrier) => {
                module.built_in_of(inst.op).map(|_| false)?
            }
            op => matches!(module.effect(op), Effect::Write | Effect::Convergent),
        };
        if !is_masked {
            function[block].insts.push(value);
            continue;
        }
        let (guarded, after) = (function.add_block(), function.add_block());
        let moved = function.add_value(inst.clone());
        let mut b = Builder::new(module, function, block);
        b.origin = inst.origin;
        let (condition, results) = (has_returned(&mut b, flag), usize::from(inst.ty != Type::Void));
        let edge = |target, values: &[Value]| Edge { target, args: Args::from_slice(values) };
        let then = edge(after, &[b.zero(inst.ty)][..results]);
        b.terminate(Terminator::Branch { condition, then, otherwise: edge(guarded, &[]) });
        b.block = guarded;
        b.function[guarded].insts.push(moved);
        b.terminate(Terminator::Jump(edge(after, &[moved][..results])));
        function[value] = Inst::new(Op::Param, inst.ty, &[], inst.origin);
        function[after].params.extend(&[value][..results]);
        block = after;
    }
    (function[block].terminator, function[block].origin) = (terminator, origin);
    Some(())
}
