//! Cuts a very long function into parts, each a function that is called once.
//!
//! naga's parser takes time in the square of a function's length, here and in the user's wgpu.

mod crossing;
mod extract;
mod stretch;

use crate::ir::uniformity::PostDominators;
use crate::ir::*;
use crossing::Crossing;

/// In instructions.
#[derive(Clone, Copy)]
struct Lengths {
    /// A shorter function stays whole.
    function: usize,
    least_part: usize,
    most_part: usize,
}

pub fn run(module: &mut Module) {
    cut(module, Lengths { function: 6000, least_part: 100, most_part: 1200 });
}

fn cut(module: &mut Module, lengths: Lengths) {
    let length = |it: &Function| it.blocks.iter().map(|it| it.insts.len()).sum::<usize>();
    if module.functions.iter().all(|it| length(it) < lengths.function)
        || module.functions.iter().any(|it| needs_uniform_branches(module, it))
    {
        return;
    }
    for id in (0..module.functions.len() as u32).map(FunctionId) {
        if length(&module[id]) >= lengths.function {
            module.with_function(id, |module, function| cut_function(module, function, lengths));
        }
    }
}

/// A value that has passed through a part's result can no longer be proved uniform.
fn needs_uniform_branches(module: &Module, function: &Function) -> bool {
    let blocks = function.block_ids().filter(|&block| {
        function[block].insts.iter().any(|&it| is_collective(module, &function[it]))
    });
    PostDominators::of(function).deciding(blocks).contains(&true)
}

fn is_collective(module: &Module, inst: &Inst) -> bool {
    matches!(module.effect(inst.op), Effect::Convergent | Effect::Barrier)
}

fn cut_function(module: &mut Module, function: &mut Function, lengths: Lengths) {
    break_up_blocks(function, lengths.most_part);
    let stretches = stretch::find(function, lengths);
    let escaping = crossing::escaping(function, &stretches);
    for stretch in &stretches {
        if let Some(crossing) = Crossing::of(module, function, stretch, &escaping) {
            extract::part(module, function, stretch, &crossing);
        }
    }
    drop_unreachable_blocks(function);
    function.compact();
}

fn break_up_blocks(function: &mut Function, most: usize) {
    for block in function.block_ids() {
        while function[block].insts.len() > most {
            let (tail, head) = (function.add_block(), &mut function[block]);
            let jump = Terminator::Jump(Edge { target: tail, args: Args::default() });
            function[tail] = Block {
                params: Vec::new(),
                insts: head.insts.split_off(head.insts.len() - most),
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
