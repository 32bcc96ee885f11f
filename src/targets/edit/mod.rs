//! Reading and rewriting a naga module, which naga itself offers no means for.

pub mod blocks;
mod operands;
mod rebuild;
mod retype;

use naga::valid::{FunctionInfo, ModuleInfo};
use naga::{
    AddressSpace, Expression, Function, Handle, Module, Scalar, Span, Type, TypeInner, UniqueArena,
    VectorSize,
};
use rustc_hash::FxHashSet;

pub use operands::{for_each_operand, for_each_statement_operand};
pub use rebuild::{Builder, rebuild};
pub use retype::retype;

pub type Value = Handle<Expression>;

/// A function, with the types of its expressions.
#[derive(Clone, Copy)]
pub struct Typed<'a> {
    pub module: &'a Module,
    pub function: &'a Function,
    pub info: &'a FunctionInfo,
}

impl<'a> Typed<'a> {
    /// In the order of [`blocks::functions_mut`].
    pub fn all(module: &'a Module, info: &'a ModuleInfo) -> impl Iterator<Item = Self> {
        let helpers = module.functions.iter().map(|(handle, function)| (function, &info[handle]));
        let entries = (module.entry_points.iter().enumerate())
            .map(|(index, entry)| (&entry.function, info.get_entry_point(index)));
        helpers.chain(entries).map(move |(function, info)| Self { module, function, info })
    }

    pub fn values(self) -> impl Iterator<Item = (Value, &'a Expression)> {
        self.function.expressions.iter()
    }

    pub fn ty(self, value: Value) -> &'a TypeInner {
        self.info[value].ty.inner_with(&self.module.types)
    }

    /// The lanes and the scalar of a scalar or a vector.
    pub fn number(self, value: Value) -> Option<(Option<VectorSize>, Scalar)> {
        self.ty(value).vector_size_and_scalar()
    }

    /// The type of a struct or an array, or of what a pointer leads to.
    pub fn referent(self, value: Value) -> Option<Handle<Type>> {
        match *self.ty(value) {
            TypeInner::Pointer { base, .. } => Some(base),
            _ => self.info[value].ty.handle(),
        }
    }
}

/// Runs `edit` on each function with what `plan` made of it, since a plan borrows the whole module.
pub fn plan_and_edit<P>(
    module: &mut Module,
    info: &ModuleInfo,
    plan: impl FnMut(Typed<'_>) -> P,
    mut edit: impl FnMut(&mut Function, P),
) {
    let plans: Vec<_> = Typed::all(module, info).map(plan).collect();
    blocks::functions_mut(module).zip(plans).for_each(|(function, plan)| edit(function, plan));
}

pub fn unnamed(types: &mut UniqueArena<Type>, inner: TypeInner) -> Handle<Type> {
    types.insert(Type { name: None, inner }, Span::UNDEFINED)
}

/// `ty` and every type inside it.
pub fn parts_of(module: &Module, ty: Handle<Type>) -> FxHashSet<Handle<Type>> {
    let (mut found, mut pending) = (FxHashSet::default(), vec![ty]);
    while let Some(ty) = pending.pop() {
        match &module.types[ty].inner {
            _ if !found.insert(ty) => {}
            TypeInner::Struct { members, .. } => pending.extend(members.iter().map(|it| it.ty)),
            TypeInner::Array { base, .. } | TypeInner::BindingArray { base, .. } => {
                pending.push(*base);
            }
            _ => {}
        }
    }
    found
}

/// Every type in the variables of the chosen address spaces.
pub fn types_in(module: &Module, is_chosen: fn(AddressSpace) -> bool) -> FxHashSet<Handle<Type>> {
    let chosen = module.global_variables.iter().filter(|(_, global)| is_chosen(global.space));
    chosen.flat_map(|(_, global)| parts_of(module, global.ty)).collect()
}

pub fn is_uniform(space: AddressSpace) -> bool {
    space == AddressSpace::Uniform
}

pub fn is_storage(space: AddressSpace) -> bool {
    matches!(space, AddressSpace::Storage { .. })
}
