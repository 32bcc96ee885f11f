//! Control flow for the code that a stage adds. Not for use during a rewrite.

use crate::ir::{Args, BlockId, Builder, Edge, Math, Terminator, Type, Value};

fn edge(target: BlockId, args: &[Value]) -> Edge {
    Edge { target, args: Args::from_slice(args) }
}

/// Builds `if condition { body }`, and goes on after it.
pub fn when(b: &mut Builder<'_>, condition: Value, body: impl FnOnce(&mut Builder<'_>)) {
    let [inside, after] = [(); 2].map(|()| b.function.add_block());
    b.terminate(Terminator::Branch {
        condition,
        then: edge(inside, &[]),
        otherwise: edge(after, &[]),
    });
    b.block = inside;
    body(b);
    b.terminate(Terminator::Jump(edge(after, &[])));
    b.block = after;
}

/// Builds a loop over `first`, `first + step` and so on, below `end`, and goes on after it.
pub fn count(
    b: &mut Builder<'_>,
    first: Value,
    end: u32,
    step: u32,
    body: impl FnOnce(&mut Builder<'_>, Value),
) {
    let [header, inside, after] = [(); 3].map(|()| b.function.add_block());
    let index = b.function.add_param(header, Type::U32, b.origin);
    b.terminate(Terminator::Jump(edge(header, &[first])));
    b.block = header;
    let condition = b.math_with(Math::ULt, index, end.into());
    b.terminate(Terminator::Branch {
        condition,
        then: edge(inside, &[]),
        otherwise: edge(after, &[]),
    });
    b.block = inside;
    body(b, index);
    let next = b.math_with(Math::IAdd, index, step.into());
    b.terminate(Terminator::Jump(edge(header, &[next])));
    b.block = after;
}
