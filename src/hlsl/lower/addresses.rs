//! Spells computed offsets as sums and multiples again, so that their members can be found.
//!
//! LLVM turns a sum into an `or` where no bit can carry, and moves masks outside of shifts.

use crate::ir::*;

const MAX_DEPTH: u32 = 5;

pub fn unfold(module: &mut Module) {
    let offset_at = |inst: &Inst| match inst.op {
        Op::ConstantLoad => Some(1),
        Op::BufferLoad | Op::BufferStore | Op::BufferAtomic(_) => Some(2),
        _ => None,
    };
    module.for_each_function(|module, function| {
        for block in function.block_ids() {
            for value in std::mem::take(&mut function[block].insts) {
                if let Some(at) =
                    offset_at(&function[value]).filter(|&at| at < function[value].args.len())
                {
                    let mut b = Builder::new(module, function, block);
                    let offset = b[value].arg(at);
                    b.origin = b[offset].origin;
                    function[value].args[at] = unfolded(&mut b, offset, MAX_DEPTH);
                }
                function[block].insts.push(value);
            }
        }
    });
}

/// The builder would fold it up again.
fn place(b: &mut Builder<'_>, math: Math, args: [Value; 2]) -> Value {
    let value = b.function.add_value(Inst::new(Op::Math(math), Type::U32, &args, b.origin));
    b.function[b.block].insts.push(value);
    value
}

fn unfolded(b: &mut Builder<'_>, value: Value, depth: u32) -> Value {
    let Op::Math(math) = b[value].op else { return value };
    let args @ [left, right] = [0, 1].map(|at| b[value].arg(at));
    let bits = |it| b.function.possible_bits(it, MAX_DEPTH - 1);
    let is_sum = math == Math::IAdd || math == Math::Or && bits(left) & bits(right) == 0;
    let is_multiple = matches!(math, Math::Shl | Math::IMul) && b.const_bits(right).is_some();
    let zeros = bits(value).trailing_zeros();
    if depth == 0 || !b[value].ty.matches(Type::U32) {
        value
    } else if is_sum || is_multiple {
        let parts = args.map(|it| unfolded(b, it, depth - 1));
        let new = if is_sum { Math::IAdd } else { math };
        if (new, parts) == (math, args) { value } else { place(b, new, parts) }
    } else if math == Math::And
        && b.const_bits(right).is_some()
        && b[left].op == Op::Math(Math::INeg)
        && bits(b[left].arg(0)) == 1
    {
        // `-bit & n` is `bit * n`.
        place(b, Math::IMul, [b[left].arg(0), right])
    } else if (1..32).contains(&zeros) {
        let parts = [b.math_with(Math::LShr, value, zeros.into()), b.u32(1 << zeros)];
        place(b, Math::IMul, parts)
    } else {
        value
    }
}
