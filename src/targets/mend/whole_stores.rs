//! A gap in a buffer's struct holds members that the shader never names. WGSL leaves it alone when
//! the whole struct is stored, and C's assignment does not, so such a store goes member by member.

use naga::valid::ModuleInfo;
use naga::{ArraySize, Block, Expression, Handle, Module, Statement, Type, TypeInner};
use rustc_hash::FxHashMap;

use super::padding;
use crate::targets::edit::{self, Typed, Value, blocks, plan_and_edit};

/// The indices that lead to a part without gaps.
type Path = Vec<u32>;

pub fn split(module: &mut Module, info: &ModuleInfo) {
    let plan = |function: Typed<'_>| -> FxHashMap<Value, Vec<Path>> {
        find(function).map(|(pointer, ty)| (pointer, paths(function.module, ty))).collect()
    };
    plan_and_edit(module, info, plan, |function, stores| {
        blocks::rewrite(&mut function.body, |statement, span, block| {
            let Statement::Store { pointer, value } = statement else {
                return block.push(statement, span);
            };
            let mut follow = |base, path: &Path, block: &mut Block| {
                path.iter().fold(base, |base, &index| {
                    let step = Expression::AccessIndex { base, index };
                    blocks::compute(&mut function.expressions, step, span, block)
                })
            };
            for path in stores.get(&pointer).unwrap_or(&vec![Path::new()]) {
                let (pointer, value) = (follow(pointer, path, block), follow(value, path, block));
                block.push(Statement::Store { pointer, value }, span);
            }
        });
    });
}

/// The pointer and the type of each store that covers a gap.
pub fn find(function: Typed<'_>) -> impl Iterator<Item = (Value, Handle<Type>)> {
    blocks::statements(&function.function.body).filter_map(move |(statement, _)| {
        let &Statement::Store { pointer, .. } = statement else { return None };
        let TypeInner::Pointer { base, space } = *function.ty(pointer) else { return None };
        (edit::is_storage(space) && has_gaps(function.module, base)).then_some((pointer, base))
    })
}

fn has_gaps(module: &Module, ty: Handle<Type>) -> bool {
    let mut gaps =
        edit::parts_of(module, ty).into_iter().flat_map(|it| padding::gaps(module, it, false));
    gaps.any(|gap| !gap.is_empty())
}

fn paths(module: &Module, ty: Handle<Type>) -> Vec<Path> {
    let parts: Vec<_> = match &module.types[ty].inner {
        _ if !has_gaps(module, ty) => return vec![Path::new()],
        TypeInner::Struct { members, .. } => members.iter().map(|member| member.ty).collect(),
        &TypeInner::Array { base, size: ArraySize::Constant(count), .. } => {
            vec![base; count.get() as usize]
        }
        _ => return vec![Path::new()],
    };
    let inside =
        |(index, part)| paths(module, part).into_iter().map(move |it| [vec![index], it].concat());
    (0..).zip(parts).flat_map(inside).collect()
}
