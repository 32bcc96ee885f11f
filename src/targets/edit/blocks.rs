//! Walks over the functions and statements of a naga module.

use naga::{Arena, Block, Expression, Function, Handle, Module, Span, Statement};
use rustc_hash::FxHashSet;

use super::Value;

/// Tells the statements of one kind, and the calls that lead to one.
pub struct Callees<F> {
    is_of_kind: F,
    functions: FxHashSet<Handle<Function>>,
}

impl<F: Fn(&Function, &Statement) -> bool> Callees<F> {
    pub fn new(module: &Module, is_of_kind: F) -> Self {
        let mut found = Self { is_of_kind, functions: FxHashSet::default() };
        // A callee comes before its callers.
        for (handle, function) in module.functions.iter() {
            if statements(&function.body).any(|(statement, _)| found.includes(function, statement))
            {
                found.functions.insert(handle);
            }
        }
        found
    }

    pub fn includes(&self, function: &Function, statement: &Statement) -> bool {
        self.is_call(statement) || (self.is_of_kind)(function, statement)
    }

    pub fn is_call(&self, statement: &Statement) -> bool {
        matches!(statement, Statement::Call { function, .. } if self.functions.contains(function))
    }
}

pub fn functions(module: &Module) -> impl Iterator<Item = &Function> {
    let helpers = module.functions.iter().map(|(_, function)| function);
    helpers.chain(module.entry_points.iter().map(|entry| &entry.function))
}

pub fn functions_mut(module: &mut Module) -> impl Iterator<Item = &mut Function> {
    let helpers = module.functions.iter_mut().map(|(_, function)| function);
    helpers.chain(module.entry_points.iter_mut().map(|entry| &mut entry.function))
}

/// Rebuilds `body` and every block in it. `rewrite` pushes what stands for each statement, and
/// does not see again what it pushed.
pub fn rewrite(body: &mut Block, mut rewrite: impl FnMut(Statement, Span, &mut Block)) {
    let mut pending = vec![body];
    while let Some(block) = pending.pop() {
        for (statement, span) in std::mem::take(block).span_into_iter() {
            rewrite(statement, span, block);
        }
        pending.extend(block.iter_mut().flat_map(children_mut));
    }
}

pub fn children_mut(statement: &mut Statement) -> Vec<&mut Block> {
    match statement {
        Statement::Block(inner) => vec![inner],
        Statement::If { accept, reject, .. } => vec![accept, reject],
        Statement::Loop { body, continuing, .. } => vec![body, continuing],
        Statement::Switch { cases, .. } => cases.iter_mut().map(|case| &mut case.body).collect(),
        _ => Vec::new(),
    }
}

pub fn children(statement: &Statement) -> Vec<&Block> {
    match statement {
        Statement::Block(inner) => vec![inner],
        Statement::If { accept, reject, .. } => vec![accept, reject],
        Statement::Loop { body, continuing, .. } => vec![body, continuing],
        Statement::Switch { cases, .. } => cases.iter().map(|case| &case.body).collect(),
        _ => Vec::new(),
    }
}

/// `body` and every block in it.
pub fn all(body: &Block) -> impl Iterator<Item = &Block> {
    let mut pending = vec![body];
    std::iter::from_fn(move || {
        let block = pending.pop()?;
        pending.extend(block.iter().flat_map(children));
        Some(block)
    })
}

/// Every statement in `body`, however deep.
pub fn statements(body: &Block) -> impl Iterator<Item = (&Statement, Span)> {
    all(body).flat_map(Block::span_iter).map(|(statement, &span)| (statement, span))
}

/// The body and the `continuing` block of every loop in `body`.
pub fn loop_bodies(body: &Block) -> impl Iterator<Item = &Block> {
    let loops = statements(body).filter(|(it, _)| matches!(it, Statement::Loop { .. }));
    loops.flat_map(|(statement, _)| children(statement))
}

pub fn emit(value: Value) -> Statement {
    Statement::Emit(naga::Range::new_from_bounds(value, value))
}

/// Adds an expression that nothing earlier uses, and computes it at the end of `block`.
pub fn compute(
    expressions: &mut Arena<Expression>,
    expression: Expression,
    span: Span,
    block: &mut Block,
) -> Value {
    let is_computed = !expression.needs_pre_emit();
    let value = expressions.append(expression, span);
    if is_computed {
        block.push(emit(value), span);
    }
    value
}

/// One `Emit` an expression, with that expression's span.
pub fn split_emits(function: &mut Function) {
    rewrite(&mut function.body, |statement, span, block| match statement {
        Statement::Emit(range) => range.for_each(|handle| {
            block.push(emit(handle), function.expressions.get_span(handle));
        }),
        _ => block.push(statement, span),
    });
}
