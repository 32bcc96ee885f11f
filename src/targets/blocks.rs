//! Walks over the functions and statements of a naga module.

use naga::{Block, Function, Module, Statement};

pub fn functions_mut(module: &mut Module) -> impl Iterator<Item = &mut Function> {
    let helpers = module.functions.iter_mut().map(|(_, function)| function);
    helpers.chain(module.entry_points.iter_mut().map(|entry| &mut entry.function))
}

/// Rebuilds `body` and every block in it. `rewrite` pushes what stands for each statement, and
/// does not see again what it pushed.
pub fn rewrite(body: &mut Block, mut rewrite: impl FnMut(Statement, naga::Span, &mut Block)) {
    let mut pending = vec![body];
    while let Some(block) = pending.pop() {
        for (statement, span) in std::mem::take(block).span_into_iter() {
            rewrite(statement, span, block);
        }
        for statement in block.iter_mut() {
            match statement {
                Statement::Block(inner) => pending.push(inner),
                Statement::If { accept, reject, .. } => pending.extend([accept, reject]),
                Statement::Loop { body, continuing, .. } => pending.extend([body, continuing]),
                Statement::Switch { cases, .. } => {
                    pending.extend(cases.iter_mut().map(|case| &mut case.body));
                }
                _ => {}
            }
        }
    }
}

/// One `Emit` an expression, with that expression's span.
pub fn split_emits(function: &mut Function) {
    rewrite(&mut function.body, |statement, span, block| match statement {
        Statement::Emit(range) => range.for_each(|handle| {
            let alone = naga::Range::new_from_bounds(handle, handle);
            block.push(Statement::Emit(alone), function.expressions.get_span(handle));
        }),
        _ => block.push(statement, span),
    });
}
