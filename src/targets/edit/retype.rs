//! Changes types. A type may hold only earlier ones, and no two may be equal, so all are made anew.

use naga::{Expression, Handle, Module, Type, TypeInner, UniqueArena};

use super::blocks;

/// `change` gets the new arena, and each old type with its parts already in that arena.
pub fn retype(
    module: &mut Module,
    mut change: impl FnMut(&mut UniqueArena<Type>, Handle<Type>, &mut TypeInner),
) {
    let (old, mut moved) = (module.types.take(), Vec::<Handle<Type>>::new());
    for (handle, ty) in old.iter() {
        let mut ty = ty.clone();
        match &mut ty.inner {
            TypeInner::Pointer { base, .. }
            | TypeInner::Array { base, .. }
            | TypeInner::BindingArray { base, .. } => *base = moved[base.index()],
            TypeInner::Struct { members, .. } => {
                members.iter_mut().for_each(|member| member.ty = moved[member.ty.index()]);
            }
            _ => {}
        }
        change(&mut module.types, handle, &mut ty.inner);
        moved.push(module.types.insert(ty, old.get_span(handle)));
    }

    let follow = |ty: &mut Handle<Type>| *ty = moved[ty.index()];
    let follow_in = |(_, expression): (_, &mut Expression)| match expression {
        Expression::ZeroValue(ty)
        | Expression::Compose { ty, .. }
        | Expression::AtomicResult { ty, .. }
        | Expression::WorkGroupUniformLoadResult { ty }
        | Expression::SubgroupOperationResult { ty } => follow(ty),
        _ => {}
    };
    let special = &mut module.special_types;
    let rays = special.ray_desc.iter_mut().chain(&mut special.ray_intersection);
    rays.chain(special.predeclared_types.values_mut()).for_each(follow);
    module.constants.iter_mut().for_each(|(_, constant)| follow(&mut constant.ty));
    module.global_variables.iter_mut().for_each(|(_, global)| follow(&mut global.ty));
    module.global_expressions.iter_mut().for_each(follow_in);
    for mesh in module.entry_points.iter_mut().filter_map(|entry| entry.mesh_info.as_mut()) {
        follow(&mut mesh.vertex_output_type);
        follow(&mut mesh.primitive_output_type);
    }
    for function in blocks::functions_mut(module) {
        function.arguments.iter_mut().for_each(|argument| follow(&mut argument.ty));
        function.result.iter_mut().for_each(|result| follow(&mut result.ty));
        function.local_variables.iter_mut().for_each(|(_, local)| follow(&mut local.ty));
        function.expressions.iter_mut().for_each(follow_in);
    }
}
