//! naga keeps an array of matrices with two rows as an array of structs when it is a member. It
//! converts one that is loaded from there, but not one that is taken out of a struct's value.

use naga::valid::ModuleInfo;
use naga::{Expression, Handle, Module, Type, TypeInner, VectorSize};

use crate::targets::edit::{self, Typed, Value, plan_and_edit, rebuild};

/// Builds each such matrix from its columns, which naga does reach.
pub fn rebuild_from_columns(module: &mut Module, info: &ModuleInfo) {
    // A variable for a whole array would have the wrong type too.
    let arrays = |function: Typed<'_>| -> Vec<Value> {
        let is_array = |&value: &Value| {
            extracted(function, value).is_some_and(|ty| {
                let mut parts = edit::parts_of(function.module, ty).into_iter();
                matches!(function.module.types[ty].inner, TypeInner::Array { .. })
                    && parts.any(|part| columns(function.module, part).is_some())
            })
        };
        function.function.named_expressions.keys().copied().filter(is_array).collect()
    };
    plan_and_edit(module, info, arrays, |function, arrays| {
        function.named_expressions.retain(|value, _| !arrays.contains(value));
    });
    rebuild(module, info, |b, old, value, expression| {
        let base = b.add(expression);
        let matrix = extracted(old, value).and_then(|ty| Some((ty, columns(old.module, ty)?)));
        let Some((ty, columns)) = matrix else { return base };
        let column = |index| b.add(Expression::AccessIndex { base, index });
        let components = (0..columns).map(column).collect();
        b.add(Expression::Compose { ty, components })
    });
}

/// The type of a part of another value.
fn extracted(function: Typed<'_>, value: Value) -> Option<Handle<Type>> {
    let expression = &function.function.expressions[value];
    let is_part = matches!(expression, Expression::Access { .. } | Expression::AccessIndex { .. });
    function.info[value].ty.handle().filter(|_| is_part)
}

/// Of a matrix with two rows.
fn columns(module: &Module, ty: Handle<Type>) -> Option<u32> {
    match module.types[ty].inner {
        TypeInner::Matrix { columns, rows: VectorSize::Bi, .. } => Some(columns as u32),
        _ => None,
    }
}
