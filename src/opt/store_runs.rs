//! Joins stores to neighbouring members of one buffer element, which DXC writes one by one.
//!
//! Needs: resolved handles. Stores are joined only while nothing else touches memory between them.

use crate::dxil::ResourceKind;
use crate::ir::*;

/// Each store is compared with the others of its run.
const MAX_RUN: usize = 256;

/// Where a store starts and ends in its element, and the store.
type Extent = (u64, u64, Value);

pub fn join(module: &mut Module) {
    if !module.may_hold(Kind::BufferAccess) {
        return;
    }
    module.for_each_function(|module, function| {
        for block in function.block_ids() {
            if function[block].insts.iter().all(|&value| function[value].op != Op::BufferStore) {
                continue;
            }
            let mut insts = Vec::with_capacity(function[block].insts.len());
            let mut run: Vec<Extent> = Vec::new();
            for value in std::mem::take(&mut function[block].insts) {
                let extent = extent_of(module, function, value);
                let goes_on = extent.zip(run.first()).is_some_and(|((start, end, _), first)| {
                    function[value].args[..2] == function[first.2].args[..2]
                        && run.len() < MAX_RUN
                        && run.iter().all(|other| end <= other.0 || other.1 <= start)
                });
                if !goes_on && !run.is_empty() && module.effect(function[value].op) != Effect::Pure
                {
                    flush(module, function, &mut run, &mut insts);
                }
                match extent {
                    Some(extent) => run.push(extent),
                    None => insts.push(value),
                }
            }
            flush(module, function, &mut run, &mut insts);
            function[block].insts = insts;
        }
    });
}

fn extent_of(module: &Module, function: &Function, value: Value) -> Option<Extent> {
    let inst = Some(&function[value]).filter(|inst| inst.op == Op::BufferStore)?;
    let Op::Handle(resource) = function[inst.arg(0)].op else { return None };
    let start = function
        .const_bits(inst.arg(2))
        .filter(|_| module[resource].shape.kind == ResourceKind::StructuredBuffer)?;
    let bytes =
        inst.args[3..].iter().filter_map(|&scalar| function[scalar].ty.scalar()).map(Scalar::bytes);
    Some((start, start + u64::from(bytes.sum::<u32>()), value))
}

fn flush(
    module: &mut Module,
    function: &mut Function,
    run: &mut Vec<Extent>,
    insts: &mut Vec<Value>,
) {
    run.sort_unstable();
    for neighbours in run.chunk_by(|a, b| a.1 == b.0) {
        let first = neighbours[0].2;
        for &(.., next) in &neighbours[1..] {
            let Inst { args, origin, .. } = function[next].clone();
            function[first].args.extend_from_slice(&args[3..]);
            function[first].origin = module.origins.join(function[first].origin, origin);
        }
        insts.push(first);
    }
    run.clear();
}
