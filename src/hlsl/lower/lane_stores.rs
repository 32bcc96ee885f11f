//! Joins stores to the lanes of one vector, from which `vectorise` can start.

use super::as_they_are;
use crate::hlsl::types::Types;
use crate::ir::*;

/// Stores to one vector that nothing has come between.
struct Run {
    vector: Value,
    lanes: [Value; 4],
    origin: Origin,
}

pub fn join(module: &mut Module, function: &mut Function, types: &Types) {
    for block in function.block_ids() {
        let insts = std::mem::take(&mut function[block].insts);
        let (mut b, mut run) = (Builder::new(module, function, block), None::<Run>);
        for value in insts {
            let target = target_of(&b, value, types);
            let goes_on = target.zip(run.as_ref()).is_some_and(|((vector, lane), run)| {
                run.vector == vector && run.lanes[lane] == Value::ABSENT
            });
            if !goes_on && b.module.effect(b[value].op) != Effect::Pure {
                flush(&mut b, run.take());
            }
            match target {
                Some((vector, lane)) => {
                    let run = run.get_or_insert(Run {
                        vector,
                        lanes: [Value::ABSENT; 4],
                        origin: Origin::NONE,
                    });
                    run.lanes[lane] = b[value].arg(1);
                    run.origin = b.module.origins.join(run.origin, b.function[value].origin);
                }
                None => b.function[block].insts.push(value),
            }
        }
        flush(&mut b, run);
    }
}

fn target_of(b: &Builder<'_>, store: Value, types: &Types) -> Option<(Value, usize)> {
    let place =
        Some(&b[b[store].arg(0)]).filter(|it| b[store].op == Op::Store && it.op == Op::Index)?;
    let (vector, lane) = (place.arg(0), b.const_bits(place.arg(1))? as usize);
    // HLSL can name the lanes of a matrix's column only if it knows which column.
    let holder = &b[b[vector].arg(0)];
    let is_some_column = b[vector].op == Op::Index
        && b.const_bits(b[vector].arg(1)).is_none()
        && matches!(holder.op, Op::Member(_))
        && types.is_column_major(b.ty(holder.arg(0)));
    (matches!(b.ty(vector), Type::Vector(..)) && lane < 4 && !is_some_column)
        .then_some((vector, lane))
}

fn flush(b: &mut Builder<'_>, run: Option<Run>) {
    let Some(Run { vector, lanes, origin }) = run else { return };
    b.origin = origin;
    let mask =
        (0..4).filter(|&lane| lanes[lane] != Value::ABSENT).fold(0, |mask, lane| mask | 1 << lane);
    let values: Args = lanes.into_iter().filter(|&it| it != Value::ABSENT).collect();
    let value = b.compose(&values);
    if values.len() == b.ty(vector).lanes() {
        b.store(vector, value, Value::ABSENT);
    } else {
        b.intrinsic(
            ("", Intrinsic::Assign(mask)),
            Effect::Write,
            Type::Void,
            &as_they_are(&[vector, value]),
        );
    }
}
