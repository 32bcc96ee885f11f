//! How many 32-bit registers hold a value after each instruction.
//!
//! Each value is followed from its uses back to its definition, as in Brandner et al., "Computing
//! Liveness Sets for SSA-Form Programs". Handles, pointers and local arrays take no register.

use rustc_hash::FxHashMap;

use crate::bitcode::{BlockId, Body, InstId, InstKind, Module, Operand, Type, TypeId};

/// A value, or a member that is taken out of one. A sample whose `x` alone is used holds one
/// register, from the sample on.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Value {
    whole: Operand,
    member: Option<u32>,
}

/// A block in which a value is needed, up to an instruction or to the block's end.
type Need = (BlockId, u32);

pub fn registers(module: &Module, body: &Body) -> Vec<u32> {
    let predecessors = body.predecessors();
    // How the count changes at each instruction.
    let mut steps = vec![0_i64; body.insts.len() + 1];
    let (mut ends, mut touched) = (vec![None::<u32>; body.blocks.len()], Vec::new());
    for (value, (words, mut pending)) in needs(module, body) {
        let defined = if let Operand::Inst(id) = value.whole { id } else { InstId(0) };
        let home = body.block_of(defined);
        while let Some((block, end)) = pending.pop() {
            let known = &mut ends[block.index()];
            if known.replace(known.unwrap_or(0).max(end)).is_none() {
                touched.push(block);
                let sources = predecessors[block.index()].iter().filter(|_| block != home);
                pending.extend(sources.map(|&source| (source, body[source].range.end)));
            }
        }
        for block in touched.drain(..) {
            let start = if block == home { defined.0 } else { body[block].range.start };
            let end = ends[block.index()].take().unwrap_or(0).max(start);
            steps[start as usize] += i64::from(words);
            steps[end as usize] -= i64::from(words);
        }
    }
    let sums = steps.iter().scan(0, |sum, step| {
        *sum += step;
        Some(u32::try_from(*sum).unwrap_or(u32::MAX))
    });
    sums.take(body.insts.len()).collect()
}

/// Each value that takes registers, with how many and where it is used.
fn needs(module: &Module, body: &Body) -> FxHashMap<Value, (u32, Vec<Need>)> {
    let mut found = FxHashMap::<Value, (u32, Vec<Need>)>::default();
    let mut note = |operand: Operand, need: Need| {
        let value = match operand {
            Operand::Inst(id) => {
                member(&body[id].kind).unwrap_or(Value { whole: operand, member: None })
            }
            Operand::Arg(_) => Value { whole: operand, member: None },
            _ => return,
        };
        match words(module, module.type_of(body, operand)) {
            0 => {}
            words => found.entry(value).or_insert((words, Vec::new())).1.push(need),
        }
    };
    for block in body.block_ids() {
        for id in body[block].insts() {
            match &body[id].kind {
                InstKind::Phi { incoming } => {
                    incoming.iter().for_each(|&(it, from)| note(it, (from, body[from].range.end)));
                }
                kind if member(kind).is_some() => {}
                kind => kind.for_each_operand(|operand| note(operand, (block, id.0))),
            }
        }
    }
    found
}

fn member(kind: &InstKind) -> Option<Value> {
    match kind {
        InstKind::ExtractValue { aggregate: whole @ Operand::Inst(_), indices }
            if indices.len() == 1 =>
        {
            Some(Value { whole: *whole, member: Some(indices[0]) })
        }
        _ => None,
    }
}

/// A boolean or a half takes a whole register. A struct counts by its scalar members.
fn words(module: &Module, ty: TypeId) -> u32 {
    let scalar = |ty: TypeId| module[ty].scalar_bits().map_or(0, |bits| bits.div_ceil(32));
    match &module[ty] {
        Type::Vector { element, len } => scalar(*element).saturating_mul(*len),
        Type::Struct { fields, .. } => fields.iter().map(|&field| scalar(field)).sum(),
        _ => scalar(ty),
    }
}
