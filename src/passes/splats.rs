//! Writes `v * s` for `v * vec3f(s)`, wherever WGSL lets a scalar stand beside a vector.
//!
//! It goes last: the builder's rules expect operands of one width.

use super::Context;
use crate::ir::*;

pub fn remove(module: &mut Module, _: &mut Context<'_>) {
    module.for_each_function(|_, function| {
        for block in function.block_ids() {
            let mut insts = Vec::with_capacity(function[block].insts.len());
            for value in std::mem::take(&mut function[block].insts) {
                for position in scalar_positions(function, &function[value]) {
                    if let Some(scalar) =
                        repeated(function, function[value].arg(*position), &mut insts)
                    {
                        function[value].args[*position] = scalar;
                        break;
                    }
                }
                insts.push(value);
            }
            function[block].insts = insts;
        }
    });
}

/// The operands of which one may be a scalar.
fn scalar_positions(function: &Function, inst: &Inst) -> &'static [usize] {
    use Math::*;
    match inst.op {
        _ if inst.ty.lanes() == 1 || inst.args.iter().any(|&arg| function[arg].ty.lanes() == 1) => {
            &[]
        }
        Op::Math(
            FAdd | FSub | FMul | FDiv | FRem | IAdd | ISub | IMul | SDiv | SRem | UDivNonzero
            | URemNonzero,
        ) => &[1, 0],
        Op::Select => &[0],
        _ => &[],
    }
}

/// The scalar that fills `vector`; picking it out of another vector adds to `insts`.
fn repeated(function: &mut Function, vector: Value, insts: &mut Vec<Value>) -> Option<Value> {
    let inst = &function[vector];
    match inst.op {
        Op::Compose => Some(inst.arg(0)).filter(|&first| {
            function[first].ty.lanes() == 1
                && first != Value::ABSENT
                && inst.args.iter().all(|&part| part == first)
        }),
        Op::Swizzle(lanes) if lanes.as_slice().windows(2).all(|pair| pair[0] == pair[1]) => {
            let (op, ty) =
                (Op::Swizzle(Lanes::new(&lanes.as_slice()[..1])), Type::Scalar(inst.ty.scalar()?));
            let lane = function.add_value(Inst { op, ty, ..inst.clone() });
            insts.push(lane);
            Some(lane)
        }
        _ => None,
    }
}
