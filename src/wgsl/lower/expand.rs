//! The walk for the few ops that need branches in their own function: a ray query cannot be passed
//! to a helper, and a helper cannot end its caller.

use crate::ir::*;

/// Visits each instruction. `visit` keeps it, or builds its replacement, and may leave the builder
/// in a new block, where the rest of the old one then follows.
pub fn expand(
    module: &mut Module,
    function: &mut Function,
    mut visit: impl FnMut(&mut Builder<'_>, &Inst) -> Option<Value>,
) {
    let mut replacements = Replacements::default();
    for block in function.block_ids() {
        let insts = std::mem::take(&mut function[block].insts);
        let terminator = std::mem::take(&mut function[block].terminator);
        let last = function[block].origin;
        let mut b = Builder::new(module, function, block);
        for value in insts {
            let inst = b[value].clone();
            b.origin = inst.origin;
            match visit(&mut b, &inst) {
                Some(new) => replacements.set(value, new),
                None => b.function[b.block].insts.push(value),
            }
        }
        b.origin = last;
        b.terminate(terminator);
    }
    replacements.apply(function);
}

fn edge(target: BlockId) -> Edge {
    Edge { target, args: Args::new() }
}

/// Runs the arm whose number `selector` is, or else the last, and gives its value.
pub fn switch(
    b: &mut Builder<'_>,
    selector: Value,
    numbers: &[u32],
    ty: Type,
    mut arm: impl FnMut(&mut Builder<'_>, u32) -> Value,
) -> Value {
    if let [only] = *numbers {
        return arm(b, only);
    }
    let (start, merge) = (b.block, b.function.add_block());
    let result = (ty != Type::Void).then(|| b.function.add_param(merge, ty, b.origin));
    let mut cases = Vec::new();
    for &number in numbers {
        b.block = b.function.add_block();
        cases.push((number, edge(b.block)));
        let value = arm(b, number);
        let args = result.map(|_| value).into_iter().collect();
        b.terminate(Terminator::Jump(Edge { target: merge, args }));
    }
    b.block = start;
    if let Some((_, default)) = cases.pop() {
        b.terminate(Terminator::Switch { selector, cases, default });
    }
    b.block = merge;
    result.unwrap_or(Value::ABSENT)
}

/// Returns from the function if `condition` holds, or always if it is absent.
pub fn return_if(b: &mut Builder<'_>, condition: Value) {
    let rest = b.function.add_block();
    if condition != Value::ABSENT {
        let exit = b.function.add_block();
        b.terminate(Terminator::Branch { condition, then: edge(exit), otherwise: edge(rest) });
        b.block = exit;
    }
    b.terminate(Terminator::Return(Value::ABSENT));
    b.block = rest;
}
