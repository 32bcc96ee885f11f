//! Replaces one expression with several. naga wants each operand before its user, so a function's
//! expressions are all made anew.

use naga::valid::ModuleInfo;
use naga::{
    Arena, BinaryOperator, Block, Expression, Function, Literal, MathFunction, Module, Span,
    Statement, VectorSize,
};

use super::{Typed, Value, blocks, for_each_operand, for_each_statement_operand, plan_and_edit};

/// The new expressions of one function.
#[derive(Default)]
pub struct Builder {
    expressions: Arena<Expression>,
    /// For each old expression, the new ones that stand for it. The last is its value.
    replacements: Vec<Vec<Value>>,
    names: Vec<(Value, &'static str)>,
    span: Span,
}

/// `rewrite` gets each expression with new operands, and adds what replaces it.
pub fn rebuild(
    module: &mut Module,
    info: &ModuleInfo,
    mut rewrite: impl FnMut(&mut Builder, Typed<'_>, Value, Expression) -> Value,
) {
    let plan = |old: Typed<'_>| {
        let mut b = Builder::default();
        for (value, expression) in old.values() {
            let mut expression = expression.clone();
            for_each_operand(&mut expression, |operand| *operand = b.replacement(*operand));
            b.span = old.function.expressions.get_span(value);
            b.replacements.push(Vec::new());
            let replacement = rewrite(&mut b, old, value, expression);
            debug_assert_eq!(replacement, b.replacement(value));
        }
        b
    };
    plan_and_edit(module, info, plan, |function, b| b.install(function));
}

impl Builder {
    pub fn add(&mut self, expression: Expression) -> Value {
        let value = self.expressions.append(expression, self.span);
        if let Some(current) = self.replacements.last_mut() {
            current.push(value);
        }
        value
    }

    /// In each of `lanes`, for a vector.
    pub fn literal(&mut self, literal: Literal, lanes: Option<VectorSize>) -> Value {
        let value = self.add(Expression::Literal(literal));
        lanes.map_or(value, |size| self.add(Expression::Splat { size, value }))
    }

    pub fn binary(&mut self, op: BinaryOperator, left: Value, right: Value) -> Value {
        self.add(Expression::Binary { op, left, right })
    }

    pub fn math(&mut self, fun: MathFunction, arg: Value, rest: &[Value]) -> Value {
        let [arg1, arg2, arg3] = [0, 1, 2].map(|at| rest.get(at).copied());
        self.add(Expression::Math { fun, arg, arg1, arg2, arg3 })
    }

    /// Has the back end keep `value` in a variable of its type.
    pub fn name(&mut self, value: Value, name: &'static str) -> Value {
        self.names.push((value, name));
        value
    }

    fn replacement(&self, old: Value) -> Value {
        self.replacements[old.index()].last().copied().unwrap_or(old)
    }

    fn emit(&self, old: Value, span: Span, block: &mut Block) {
        let values = self.replacements[old.index()].iter();
        for &value in values.filter(|&&value| !self.expressions[value].needs_pre_emit()) {
            block.push(blocks::emit(value), span);
        }
    }

    fn install(self, function: &mut Function) {
        blocks::rewrite(&mut function.body, |mut statement, span, block| {
            if let Statement::Emit(range) = statement {
                return range.for_each(|old| self.emit(old, span, block));
            }
            for_each_statement_operand(&mut statement, |it| *it = self.replacement(*it));
            block.push(statement, span);
        });
        // What is computed from an argument, for one, has no `Emit` to follow.
        let mut body = Block::new();
        for (old, _) in function.expressions.iter().filter(|(_, it)| it.needs_pre_emit()) {
            self.emit(old, Span::UNDEFINED, &mut body);
        }
        body.append(&mut function.body);
        function.body = body;

        let initial = function.local_variables.iter_mut().filter_map(|(_, it)| it.init.as_mut());
        initial.for_each(|value| *value = self.replacement(*value));
        let named = std::mem::take(&mut function.named_expressions).into_iter();
        let named = named.map(|(old, name)| (self.replacement(old), name));
        let added = self.names.iter().map(|&(value, name)| (value, name.to_owned()));
        function.named_expressions = added.chain(named).collect();
        function.expressions = self.expressions;
    }
}
