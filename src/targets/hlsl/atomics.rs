//! naga loads and stores a buffer's 64-bit atomic with the 32-bit `InterlockedOr` and
//! `InterlockedExchange`. It does choose the right width for the same operations when they are
//! asked for by name.

use naga::valid::ModuleInfo;
use naga::{AtomicFunction, Expression, Handle, Module, Scalar, Statement, Type, TypeInner};
use rustc_hash::FxHashMap;

use crate::targets::edit::{self, Typed, Value, blocks, plan_and_edit};

/// The scalar of the 64-bit atomic in a buffer that `pointer` leads to.
pub fn wide_atomic_at(function: Typed<'_>, pointer: Value) -> Option<Scalar> {
    let TypeInner::Pointer { base, space } = *function.ty(pointer) else { return None };
    let TypeInner::Atomic(scalar) = function.module.types[base].inner else { return None };
    (scalar.width == 8 && edit::is_storage(space)).then_some(scalar)
}

pub fn spell_out_wide_accesses(module: &mut Module, info: &ModuleInfo) {
    let atomics = module.types.iter().filter_map(|(_, ty)| match ty.inner {
        TypeInner::Atomic(scalar) => Some(scalar),
        _ => None,
    });
    let atomics: Vec<_> = atomics.collect();
    let declare = |scalar| (scalar, edit::unnamed(&mut module.types, TypeInner::Scalar(scalar)));
    let types: FxHashMap<_, _> = atomics.into_iter().map(declare).collect();
    let plan = |function: Typed<'_>| -> FxHashMap<Value, Handle<Type>> {
        let typed = |(pointer, _)| Some((pointer, types[&wide_atomic_at(function, pointer)?]));
        function.values().filter_map(typed).collect()
    };
    plan_and_edit(module, info, plan, |function, pointers| {
        blocks::split_emits(function);
        let expressions = &mut function.expressions;
        blocks::rewrite(&mut function.body, |mut statement, span, block| {
            if let Statement::Store { pointer, value } = statement
                && let Some(&ty) = pointers.get(&pointer)
            {
                let unused =
                    expressions.append(Expression::AtomicResult { ty, comparison: false }, span);
                let fun = AtomicFunction::Exchange { compare: None };
                statement = Statement::Atomic { pointer, fun, value, result: Some(unused) };
            } else if let Statement::Emit(range) = &statement
                && let Some((result, _)) = range.first_and_last()
                && let Expression::Load { pointer } = expressions[result]
                && let Some(&ty) = pointers.get(&pointer)
            {
                expressions[result] = Expression::AtomicResult { ty, comparison: false };
                let (fun, value) = (
                    AtomicFunction::InclusiveOr,
                    expressions.append(Expression::ZeroValue(ty), span),
                );
                statement = Statement::Atomic { pointer, fun, value, result: Some(result) };
            }
            block.push(statement, span);
        });
    });
}
