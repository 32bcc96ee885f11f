//! FXC calls it a race when a whole group stores to one address, even if all store the same value.

use naga::{
    Binding, Block, BuiltIn, EntryPoint, Expression, Function, Handle, LocalVariable, Module,
    Statement,
};
use rustc_hash::FxHashSet;

use crate::targets::edit::blocks::{self, Callees};
use crate::targets::edit::{Value, for_each_operand};

/// Whether some store's address and the branches around it may all be the same for every thread.
pub fn may_race(module: &Module, entry: &EntryPoint) -> bool {
    let stores = Callees::new(module, |function, statement| {
        shared_address(module, function, statement).is_some()
    });
    entry.workgroup_size.iter().any(|&threads| threads > 1) && {
        let search = Search {
            module,
            function: &entry.function,
            stores,
            by_thread: by_thread(&entry.function),
        };
        search.has_common_store(&entry.function.body)
    }
}

/// Where a statement stores to memory that threads share.
fn shared_address(module: &Module, function: &Function, statement: &Statement) -> Option<Value> {
    match *statement {
        Statement::ImageStore { coordinate, .. } => Some(coordinate),
        Statement::Store { pointer, .. } => {
            let space = module.global_variables[function.originating_global(pointer)?].space;
            (space != naga::AddressSpace::Private).then_some(pointer)
        }
        _ => None,
    }
}

/// The values that are computed from a thread's id or from the result of an atomic.
fn by_thread(function: &Function) -> FxHashSet<Value> {
    use BuiltIn::{GlobalInvocationId, LocalInvocationId, LocalInvocationIndex};
    let local = |pointer| match function.expressions[pointer] {
        Expression::LocalVariable(local) => Some(local),
        _ => None,
    };
    let (mut values, mut locals) =
        (FxHashSet::default(), FxHashSet::<Handle<LocalVariable>>::default());
    loop {
        let known = values.len() + locals.len();
        for (value, expression) in function.expressions.iter() {
            let mut depends = match *expression {
                Expression::FunctionArgument(index) => matches!(
                    function.arguments[index as usize].binding,
                    Some(Binding::BuiltIn(
                        GlobalInvocationId | LocalInvocationId | LocalInvocationIndex
                    ))
                ),
                Expression::LocalVariable(local) => locals.contains(&local),
                _ => matches!(expression, Expression::AtomicResult { .. }),
            };
            for_each_operand(&mut expression.clone(), |operand| {
                depends |= values.contains(operand)
            });
            values.extend(depends.then_some(value));
        }
        for (statement, _) in blocks::statements(&function.body) {
            match statement {
                Statement::Store { pointer, value } if values.contains(value) => {
                    locals.extend(local(*pointer))
                }
                Statement::Call { arguments, result, .. }
                    if arguments.iter().any(|it| values.contains(it)) =>
                {
                    values.extend(result);
                }
                _ => {}
            }
        }
        if values.len() + locals.len() == known {
            return values;
        }
    }
}

struct Search<'a, F> {
    module: &'a Module,
    function: &'a Function,
    stores: Callees<F>,
    by_thread: FxHashSet<Value>,
}

impl<F: Fn(&Function, &Statement) -> bool> Search<'_, F> {
    fn has_common_store(&self, block: &Block) -> bool {
        let is_common = |value: &Value| !self.by_thread.contains(value);
        block.iter().any(|statement| match statement {
            Statement::If { condition: value, .. } | Statement::Switch { selector: value, .. }
                if !is_common(value) =>
            {
                false
            }
            // A helper takes the value last, after what makes the address.
            Statement::Call { arguments, .. } if self.stores.is_call(statement) => {
                arguments.iter().rev().skip(1).all(is_common)
            }
            _ => {
                shared_address(self.module, self.function, statement)
                    .as_ref()
                    .is_some_and(is_common)
                    || blocks::children(statement)
                        .into_iter()
                        .any(|inner| self.has_common_store(inner))
            }
        })
    }
}
