//! Cuts a very long function into parts, each a function that is called once.
//!
//! naga's parser takes time in the square of a function's length, here and in the user's wgpu.

mod crossing;
mod extract;
mod staying;
mod stretch;
mod switches;

use crate::ir::uniformity::traits_of_callees;
use crate::ir::*;
use crossing::Crossing;
use staying::Staying;

/// The fuzzer's inputs are too short to be cut at the real lengths.
const SCALE: usize = if cfg!(fuzzing) { 1 } else { 50 };
/// In instructions. A shorter function stays whole.
const LONG_FUNCTION: usize = 120 * SCALE;
const SHORTEST_PART: usize = 2 * SCALE;
const LONGEST_PART: usize = 24 * SCALE;

pub fn run(module: &mut Module) {
    let is_long =
        |it: &Function| it.blocks.iter().map(|it| it.insts.len()).sum::<usize>() >= LONG_FUNCTION;
    if !module.functions.iter().any(is_long) {
        return;
    }
    let traits = traits_of_callees(module);
    let is_delicate = module.functions.iter().any(|it| staying::meets_under_a_branch(it, &traits));
    for id in (0..module.functions.len() as u32).map(FunctionId) {
        if is_long(&module[id]) {
            module.with_function(id, |module, function| {
                let staying = is_delicate.then(|| Staying::of(module, function, &traits));
                cut(module, function, staying.as_ref());
            });
        }
    }
}

fn is_collective(module: &Module, inst: &Inst) -> bool {
    matches!(module.effect(inst.op), Effect::Convergent | Effect::Barrier)
}

fn cut(module: &mut Module, function: &mut Function, staying: Option<&Staying>) {
    if staying.is_none() {
        switches::break_up(function);
    }
    break_up_blocks(function, |value| staying.is_some_and(|it| it.has(value)));
    let stretches = stretch::find(module, function, staying);
    let escaping = crossing::escaping(function, &stretches);
    let can_share = staying.is_none_or(Staying::can_share_variables);
    for stretch in &stretches {
        if let Some(crossing) = Crossing::of(module, function, stretch, &escaping)
            && (can_share || crossing.variables.is_empty())
        {
            extract::part(module, function, stretch, &crossing);
        }
    }
    drop_unreachable_blocks(function);
    function.compact();
}

/// Gives each long run of instructions that can move blocks of its own, which fit into a part.
fn break_up_blocks(function: &mut Function, stays: impl Fn(Value) -> bool) {
    for block in function.block_ids() {
        let (mut cuts, mut start) = (Vec::new(), 0);
        for run in function[block].insts.chunk_by(|&a, &b| !stays(a) && !stays(b)) {
            let end = start + run.len();
            if run.len() >= SHORTEST_PART {
                cuts.extend((start..end).step_by(LONGEST_PART).chain([end]));
            }
            start = end;
        }
        for at in cuts.into_iter().rev() {
            let (tail, head) = (function.add_block(), &mut function[block]);
            let jump = Terminator::Jump(Edge { target: tail, args: Args::default() });
            function[tail] = Block {
                params: Vec::new(),
                insts: head.insts.split_off(at),
                terminator: std::mem::replace(&mut head.terminator, jump),
                ..*head
            };
        }
    }
}

fn drop_unreachable_blocks(function: &mut Function) {
    let (dominators, mut kept) = (function.dominators(), Vec::new());
    let mut new = vec![BlockId::ENTRY; function.blocks.len()];
    for (id, block) in (0..).map(BlockId).zip(std::mem::take(&mut function.blocks)) {
        if dominators.is_reachable(id) {
            new[id.index()] = BlockId(kept.len() as u32);
            kept.push(block);
        }
    }
    function.blocks = kept;
    for edge in function.blocks.iter_mut().flat_map(|it| it.terminator.edges_mut()) {
        edge.target = new[edge.target.index()];
    }
}
