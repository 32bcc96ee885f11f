//! Puts the parallel copies of an edge in an order that reads each local before it changes.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Local, Locals, Source, Statement};
use crate::ir::{Edge, Function, Op, Origin, Value};

/// So few are compared each with each.
const FEW_COPIES: usize = 8;

pub fn copy(
    function: &Function,
    edge: &Edge,
    branch: Origin,
    locals: &mut Locals,
    out: &mut Vec<Statement>,
) {
    let pairs = function[edge.target].params.iter().zip(&edge.args);
    let mut copies: SmallVec<[_; 8]> = pairs
        .filter_map(|(&param, &arg)| {
            let local = locals.home(param).filter(|&local| locals.home(arg) != Some(local))?;
            let origin = Some(function[param].origin).filter(|&origin| origin != Origin::NONE);
            Some((local, arg, origin.unwrap_or(branch)))
        })
        .collect();
    // A loop's counter goes last, where a `for` can take it.
    copies.sort_by_key(|&(_, arg, _)| is_step(function, arg));
    if copies.len() <= FEW_COPIES && are_independent(function, locals, &copies) {
        let assign = |&(local, arg, origin)| Statement::assign(local, Source::Use(arg), origin);
        return out.extend(copies.iter().map(assign));
    }
    let writer_of: FxHashMap<_, _> =
        copies.iter().zip(0..).map(|(copy, at)| (copy.0, at)).collect();
    let mut readers = vec![0u32; copies.len()];
    let mut held_up = vec![SmallVec::<[usize; 2]>::new(); copies.len()];
    for (at, &(_, arg, _)) in copies.iter().enumerate() {
        locals.read_by(function, arg, &mut |local| {
            if let Some(&writer) = writer_of.get(&local).filter(|&&writer| writer != at) {
                readers[writer] += 1;
                held_up[at].push(writer);
            }
        });
    }
    let (mut ready, mut waiting): (BTreeSet<_>, BTreeSet<_>) =
        (0..copies.len()).partition(|&at| readers[at] == 0);
    let mut deferred = Vec::new();
    while let Some(at) = ready.pop_first().or_else(|| waiting.pop_first()) {
        let (mut local, arg, origin) = copies[at];
        if readers[at] > 0 {
            let spare = locals.add(locals.list[local.index()].ty, Value::ABSENT, "next");
            deferred.push(Statement::assign(local, Source::Local(spare), origin));
            local = spare;
        }
        out.push(Statement::assign(local, Source::Use(arg), origin));
        for &writer in &held_up[at] {
            readers[writer] -= 1;
            if readers[writer] == 0 && waiting.remove(&writer) {
                ready.insert(writer);
            }
        }
    }
    out.append(&mut deferred);
}

/// Whether none reads what another writes.
fn are_independent(
    function: &Function,
    locals: &Locals,
    copies: &[(Local, Value, Origin)],
) -> bool {
    if copies.len() < 2 {
        return true;
    }
    let mut is_read = false;
    for &(own, arg, _) in copies {
        locals.read_by(function, arg, &mut |local| {
            is_read |= local != own && copies.iter().any(|copy| copy.0 == local);
        });
    }
    !is_read
}

fn is_step(function: &Function, value: Value) -> bool {
    let inst = &function[value];
    matches!(inst.op, Op::Math(_))
        && inst.ty.is_integer()
        && function.const_bits(inst.arg(1)).is_some()
}
