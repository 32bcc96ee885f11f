//! Groupshared variables. One that gets an atomic is atomic as a whole.
//!
//! Needs: thread ids still as DXIL ops, since they bound most indices.

use rustc_hash::FxHashMap;

use super::storage::{Address, Storage, changes_nothing, prefers_signed, require_64_bit_atomics};
use crate::ir::*;
use crate::opt::ranges::Ranges;
use crate::profile::Feature;
use crate::wgsl::Context;

pub fn lower(module: &mut Module, cx: &mut Context<'_>) {
    let is_shared: Vec<bool> =
        module.variables.iter().map(|variable| variable.kind == VariableKind::Shared).collect();
    if !is_shared.contains(&true) {
        return;
    }
    let accessed = |inst: &Inst| match inst.op {
        Op::VariableLoad(id) | Op::VariableStore(id) | Op::VariableAtomic(id, _) => {
            Some(id).filter(|id| is_shared[id.index()])
        }
        _ => None,
    };
    let has_wide_atomics = cx.options.allows(Feature::Int64Atomics) && cx.has_native(Scalar::U64);
    let atomics = atomics_by_variable(module, has_wide_atomics);
    let mut declared: FxHashMap<VariableId, Storage> = FxHashMap::default();
    module.for_each_function(|module, function| {
        if !function.insts().any(|inst| accessed(inst).is_some()) {
            return;
        }
        let ranges = Ranges::with_loops(function, cx.entry.thread_group);
        function.rewrite_if(
            module,
            |inst| accessed(inst).is_some(),
            |b, inst| {
                let id = accessed(inst)?;
                let storage = *declared.entry(id).or_insert_with(|| {
                    let (variable, atomics) = (b.module[id].clone(), atomics.get(&id));
                    let element = atomics.map_or(variable.cell, |atomics| {
                        variable.cell.as_bits().with_sign(prefers_signed(atomics))
                    });
                    Storage::shared(b, &variable, Type::Scalar(element), atomics.is_some())
                });
                let is_proven = ranges.is_below(b.function, inst.arg(0), b.module[id].cells);
                access(cx, b, storage, inst, is_proven)
            },
        );
    });
}

fn atomics_by_variable(
    module: &Module,
    has_wide_atomics: bool,
) -> FxHashMap<VariableId, Vec<Atomic>> {
    let mut atomics: FxHashMap<VariableId, Vec<Atomic>> = FxHashMap::default();
    let functions = module.functions.iter().filter(|it| it.may_hold(Kind::VariableAtomic));
    for inst in functions.flat_map(Function::insts) {
        if let Op::VariableAtomic(id, atomic) = inst.op
            && (has_wide_atomics || module[id].cell.bits() == 32)
        {
            atomics.entry(id).or_default().push(atomic);
        }
    }
    atomics
}

fn access(
    cx: &mut Context<'_>,
    b: &mut Builder<'_>,
    storage: Storage,
    inst: &Inst,
    is_proven: bool,
) -> Option<Value> {
    let at = Address::new(Value::ABSENT, inst.arg(0));
    let held = storage.element.scalar()?;
    // A helper's text cannot follow a type that is emulated later.
    let uses_helper = !is_proven && cx.has_native(held);
    let call = |b: &mut Builder<'_>, built_in, ty, value| {
        let place = storage.place(b, at);
        let pointer = b.address_of(place);
        b.built_in(built_in, ty, &[pointer, value])
    };
    match inst.op {
        Op::VariableLoad(_) => {
            let value = if uses_helper {
                storage.load(b, at)
            } else if storage.is_atomic {
                call(b, BuiltIn::AtomicLoad, storage.element, Value::ABSENT)
            } else if is_proven {
                let place = storage.place(b, at);
                b.read(place)
            } else {
                let (is_in_bounds, first, zero) =
                    (storage.is_in_bounds(b, at), b.u32(0), b.zero(storage.element));
                let index = b.select(is_in_bounds, at.index, first);
                let place = storage.place(b, Address { index, ..at });
                let value = b.read(place);
                b.select(is_in_bounds, value, zero)
            };
            Some(b.bitcast(inst.ty.scalar()?, value))
        }
        Op::VariableStore(_) => {
            let value = b.bitcast(held, inst.arg(1));
            if uses_helper {
                storage.store(b, at, value);
            } else if storage.is_atomic {
                call(b, BuiltIn::AtomicStore, Type::Void, value);
            } else {
                let only_if = if is_proven { Value::ABSENT } else { storage.is_in_bounds(b, at) };
                let place = storage.place(b, at);
                b.store(place, value, only_if);
            }
            Some(Value::ABSENT)
        }
        Op::VariableAtomic(_, atomic) => {
            if held.bits() == 64 && !require_64_bit_atomics(cx, b.site()) {
                return Some(b.emit(Op::StandIn, inst.ty, &inst.args));
            }
            Some(match storage.built_in_for(atomic).filter(|_| is_proven) {
                Some(_) if changes_nothing(b, atomic, inst.arg(1)) => {
                    call(b, BuiltIn::AtomicLoad, storage.element, Value::ABSENT)
                }
                Some(built_in) => call(b, built_in, storage.element, inst.arg(1)),
                None => storage.atomic(b, at, atomic, inst.arg(1), inst.arg(2)),
            })
        }
        _ => None,
    }
}
