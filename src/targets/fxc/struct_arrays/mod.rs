//! FXC cannot compile a store through a dynamic index into an array inside a local or private
//! struct. This pass copies the array to a local, stores there, and copies it back.
//!
//! FXC does accept such a store when the variable itself is an array, so those are left alone.

#[cfg(test)]
mod tests;

use naga::{
    AddressSpace, Arena, Block, Expression, FunctionArgument, GlobalVariable, Handle,
    LocalVariable, Module, Span, Statement, Type, TypeInner, UniqueArena,
};
use rustc_hash::FxHashMap;

use crate::targets::edit::blocks;

pub fn localise_struct_arrays(module: &mut Module) {
    let helpers = module.functions.iter_mut().map(|(_, function)| function);
    for function in helpers.chain(module.entry_points.iter_mut().map(|entry| &mut entry.function)) {
        let mut localiser = Localiser {
            types: &module.types,
            globals: &module.global_variables,
            arguments: &function.arguments,
            locals: &mut function.local_variables,
            expressions: &mut function.expressions,
            copies: FxHashMap::default(),
        };
        blocks::rewrite(&mut function.body, |statement, span, block| {
            if let Statement::Store { pointer, value } = statement
                && let Some(place) = localiser.place(pointer)
                && place.steps.iter().any(|step| step.copied.is_some())
            {
                localiser.store(&place, value, span, block);
            } else {
                block.push(statement, span);
            }
        });
    }
}

#[derive(Clone, Copy)]
enum Index {
    Constant(u32),
    Dynamic(Handle<Expression>),
}

struct Step {
    index: Index,
    /// The type of the struct member that this step reaches, if that array must be copied.
    copied: Option<Handle<Type>>,
}

/// The way from a struct variable to what is stored.
struct Place {
    variable: Handle<Expression>,
    steps: Vec<Step>,
}

struct Localiser<'a> {
    types: &'a UniqueArena<Type>,
    globals: &'a Arena<GlobalVariable>,
    arguments: &'a [FunctionArgument],
    locals: &'a mut Arena<LocalVariable>,
    expressions: &'a mut Arena<Expression>,
    /// One local for each array type will do, since no array holds its own type.
    copies: FxHashMap<Handle<Type>, Handle<Expression>>,
}

impl Localiser<'_> {
    /// `None` unless `pointer` leads into a local or private struct.
    fn place(&self, pointer: Handle<Expression>) -> Option<Place> {
        let (mut variable, mut steps) = (pointer, Vec::new());
        loop {
            let (base, index) = match self.expressions[variable] {
                Expression::Access { base, index } => (base, Index::Dynamic(index)),
                Expression::AccessIndex { base, index } => (base, Index::Constant(index)),
                _ => break,
            };
            steps.push(Step { index, copied: None });
            variable = base;
        }
        steps.reverse();

        let mut ty = self.own_type(variable)?;
        if !matches!(self.types[ty].inner, TypeInner::Struct { .. }) {
            return None;
        }
        let mut member = (0, ty);
        for at in 0..steps.len() {
            match (&self.types[ty].inner, steps[at].index) {
                (TypeInner::Struct { members, .. }, Index::Constant(index)) => {
                    ty = members.get(index as usize)?.ty;
                    member = (at, ty);
                }
                (&TypeInner::Array { base, .. }, index) => {
                    if let Index::Dynamic(_) = index {
                        steps[member.0].copied = Some(member.1);
                    }
                    ty = base;
                }
                _ => break,
            }
        }
        Some(Place { variable, steps })
    }

    /// The type of a variable that belongs to the invocation.
    fn own_type(&self, variable: Handle<Expression>) -> Option<Handle<Type>> {
        let (ty, space) = match self.expressions[variable] {
            Expression::LocalVariable(local) => (self.locals[local].ty, AddressSpace::Function),
            Expression::GlobalVariable(global) => {
                (self.globals[global].ty, self.globals[global].space)
            }
            Expression::FunctionArgument(index) => {
                match self.types[self.arguments.get(index as usize)?.ty].inner {
                    TypeInner::Pointer { base, space } => (base, space),
                    _ => return None,
                }
            }
            _ => return None,
        };
        matches!(space, AddressSpace::Function | AddressSpace::Private).then_some(ty)
    }

    fn store(&mut self, place: &Place, value: Handle<Expression>, span: Span, block: &mut Block) {
        let (mut pointer, mut copied) = (place.variable, Vec::new());
        for step in &place.steps {
            let access = match step.index {
                Index::Constant(index) => Expression::AccessIndex { base: pointer, index },
                Index::Dynamic(index) => Expression::Access { base: pointer, index },
            };
            pointer = self.emit(access, span, block);
            if let Some(ty) = step.copied {
                let copy = self.local_for(ty);
                self.copy(pointer, copy, span, block);
                copied.push((copy, pointer));
                pointer = copy;
            }
        }
        block.push(Statement::Store { pointer, value }, span);
        for (copy, original) in copied.into_iter().rev() {
            self.copy(copy, original, span, block);
        }
    }

    fn local_for(&mut self, ty: Handle<Type>) -> Handle<Expression> {
        *self.copies.entry(ty).or_insert_with(|| {
            let local = LocalVariable { name: Some("array_copy".to_owned()), ty, init: None };
            let local = self.locals.append(local, Span::UNDEFINED);
            self.expressions.append(Expression::LocalVariable(local), Span::UNDEFINED)
        })
    }

    fn copy(
        &mut self,
        from: Handle<Expression>,
        to: Handle<Expression>,
        span: Span,
        block: &mut Block,
    ) {
        let value = self.emit(Expression::Load { pointer: from }, span, block);
        block.push(Statement::Store { pointer: to, value }, span);
    }

    fn emit(
        &mut self,
        expression: Expression,
        span: Span,
        block: &mut Block,
    ) -> Handle<Expression> {
        blocks::compute(self.expressions, expression, span, block)
    }
}
