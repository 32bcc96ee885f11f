//! How well two values would sit in one vector.

use crate::ir::{Function, Op, Value};

/// The likeness of two values that share nothing but their operation.
pub const SAME_OPERATION: u32 = 2;

/// Judges by their operands too.
#[inline]
pub fn of(function: &Function, a: Value, b: Value) -> u32 {
    match own(function, a, b) {
        SAME_OPERATION => SAME_OPERATION + of_operands(function, a, b) / 4,
        own => own,
    }
}

/// Whether the two operands of `lane` sit better beside those of `first` the other way round.
pub fn fits_swapped(function: &Function, first: Value, lane: Value) -> bool {
    let [(a, b), (x, y)] = [first, lane].map(|it| (function[it].arg(0), function[it].arg(1)));
    of(function, a, y) + of(function, b, x) > of(function, a, x) + of(function, b, y)
}

fn of_operands(function: &Function, a: Value, b: Value) -> u32 {
    let others = &function[b].args[..];
    let best =
        |&arg: &Value| others.iter().take(4).map(|&it| own(function, arg, it)).fold(0, u32::max);
    function[a].args.iter().take(4).map(best).sum()
}

#[inline(always)]
fn own(function: &Function, a: Value, b: Value) -> u32 {
    let (first, second) = (&function[a], &function[b]);
    match (first.op, second.op) {
        _ if a == b => 8,
        (Op::Math(x), Op::Math(y)) => SAME_OPERATION * u32::from(x == y),
        (Op::Swizzle(_), Op::Swizzle(_)) if first.arg(0) == second.arg(0) => 8,
        (Op::Swizzle(_), Op::Swizzle(_)) => 1,
        (Op::Const(_), Op::Const(_)) => 6,
        (Op::Math(_) | Op::Swizzle(_) | Op::Const(_), _) => 0,
        (x, y) => SAME_OPERATION * u32::from(x == y),
    }
}
