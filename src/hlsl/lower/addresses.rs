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
    let bits = |it| possible_bits(b.function, it, MAX_DEPTH);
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

/// The bits that may be set in a word.
fn possible_bits(function: &Function, value: Value, depth: u32) -> u32 {
    let inst = &function[value];
    let of = |at| possible_bits(function, inst.arg(at), depth - 1);
    let up_to = |most: u32| u32::MAX.checked_shr(most.leading_zeros()).unwrap_or(0);
    let from = |zeros: u32| u32::MAX.checked_shl(zeros).unwrap_or(0);
    let constant = function.const_bits(inst.arg(1)).map(|it| it as u32);
    match (inst.op, constant) {
        (Op::Const(bits), _) => bits as u32,
        _ if depth == 0 => u32::MAX,
        (Op::Select, _) => of(1) | of(2),
        (Op::Math(Math::And), _) => of(0) & of(1),
        (Op::Math(Math::Or | Math::Xor), _) => of(0) | of(1),
        (Op::Math(Math::Shl), Some(count)) => of(0) << (count & 31),
        (Op::Math(Math::LShr), Some(count)) => of(0) >> (count & 31),
        (Op::Math(Math::URem), Some(divisor @ 1..)) => up_to(divisor - 1),
        (Op::Math(Math::UMin), _) => up_to(of(0).min(of(1))),
        (Op::Math(Math::UResize), _) if function[inst.arg(0)].ty == Type::BOOL => 1,
        (Op::Math(Math::IAdd), _) => {
            let (left, right) = (of(0), of(1));
            up_to(left.saturating_add(right)) & from((left | right).trailing_zeros())
        }
        (Op::Math(Math::IMul), _) => {
            let (left, right) = (of(0), of(1));
            up_to(left.saturating_mul(right)) & from(left.trailing_zeros() + right.trailing_zeros())
        }
        _ => u32::MAX,
    }
}
