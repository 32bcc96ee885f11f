//! Writes `v * s` for `v * vec3f(s)`, wherever a scalar may stand beside a vector.
//!
//! It goes last: the builder's rules expect operands of one width.

use crate::ir::*;

pub fn remove(module: &mut Module) {
    // Each lane that is picked anew, after the position of its user.
    let mut picks = Vec::new();
    for function in &mut module.functions {
        for block in function.block_ids() {
            let insts = std::mem::take(&mut function[block].insts);
            for (at, &value) in insts.iter().enumerate() {
                if let Some(position) = splat_operand(function, &function[value]) {
                    let splat = &function[function[value].arg(position)];
                    let scalar = match (splat.op, splat.ty) {
                        (Op::Swizzle(lanes), Type::Vector(scalar, _)) => {
                            let op = Op::Swizzle(Lanes::new(&lanes.as_slice()[..1]));
                            let pick = Inst { op, ty: Type::Scalar(scalar), ..splat.clone() };
                            let pick = function.add_value(pick);
                            picks.push((at, pick));
                            pick
                        }
                        _ => splat.arg(0),
                    };
                    function[value].args[position] = scalar;
                }
            }
            function[block].insts = with_inserted(insts, &mut picks);
        }
    }
}

/// Empties `additions`, which are in order, into `insts`.
fn with_inserted(mut insts: Vec<Value>, additions: &mut Vec<(usize, Value)>) -> Vec<Value> {
    let mut end = insts.len();
    insts.resize(end + additions.len(), Value::ABSENT);
    while let Some((at, value)) = additions.pop() {
        insts.copy_within(at..end, at + additions.len() + 1);
        (insts[at + additions.len()], end) = (value, at);
    }
    insts
}

/// The position of an operand that can be a scalar instead.
#[inline]
fn splat_operand(function: &Function, inst: &Inst) -> Option<usize> {
    use Math::*;
    let Type::Vector(..) = inst.ty else { return None };
    let positions: &[usize] = match inst.op {
        Op::Math(
            FAdd | FSub | FMul | FDiv | IAdd | ISub | IMul | SDiv | SRem | UDivNonzero
            | URemNonzero,
        ) => &[1, 0],
        Op::Select => &[0],
        _ => return None,
    };
    let position = positions.iter().copied().find(|&it| is_splat(function, inst.arg(it)))?;
    inst.args.iter().all(|&arg| function[arg].ty.lanes() > 1).then_some(position)
}

/// Whether `vector` is written as one scalar, repeated.
#[inline]
pub fn is_splat(function: &Function, vector: Value) -> bool {
    let (inst, first) = (&function[vector], function[vector].arg(0));
    match inst.op {
        Op::Compose => {
            first != Value::ABSENT
                && inst.args.iter().all(|&part| part == first)
                && function[first].ty.lanes() == 1
        }
        Op::Swizzle(lanes) => lanes.as_slice().windows(2).all(|pair| pair[0] == pair[1]),
        _ => false,
    }
}
