//! Rewrites branches into the shapes that a person would write. Nothing is declared yet, so
//! statements may change scope freely.

use super::statement::{Case, ends_in_exit};
use super::{Locals, Statement, Test, loops};
use crate::ir::{Function, Origin, Value};

/// The most comparisons that nested `if`s are joined into.
const MAX_JOINED_TESTS: usize = 4;

pub fn tidy(function: &Function, locals: &Locals, body: Vec<Statement>) -> Vec<Statement> {
    let mut out = Vec::with_capacity(body.len());
    for mut statement in body {
        for inner in statement.bodies_mut() {
            *inner = tidy(function, locals, std::mem::take(inner));
        }
        match statement {
            Statement::If { test, then, otherwise, origin } => {
                push_if(test, then, otherwise, origin, &mut out)
            }
            Statement::Switch { selector, cases, origin } => {
                push_switch(selector, cases, origin, &mut out)
            }
            Statement::Loop { .. } => loops::push_loop(function, locals, statement, &mut out),
            _ => out.push(statement),
        }
        if ends_in_exit(&out) {
            break;
        }
    }
    out
}

fn push_if(
    mut test: Test,
    mut then: Vec<Statement>,
    mut otherwise: Vec<Statement>,
    origin: Origin,
    out: &mut Vec<Statement>,
) {
    if let Test::Always(holds) = test {
        return out.extend(if holds { then } else { otherwise });
    }
    let is_lone_if = |body: &[Statement]| matches!(body, [Statement::If { .. }]);
    let is_chain = |body: &[Statement]| matches!(body, [Statement::If { otherwise, .. }] if !otherwise.is_empty());
    let prefers_swap = match (ends_in_exit(&then), ends_in_exit(&otherwise)) {
        _ if then.is_empty() || otherwise.is_empty() => then.is_empty(),
        (false, false) => is_chain(&then) && !is_lone_if(&otherwise),
        (then_exits, _) => !then_exits,
    };
    if prefers_swap {
        (test, then, otherwise) = (test.negated(), otherwise, then);
    }
    if then.is_empty() {
        return;
    }
    if !otherwise.is_empty() && !ends_in_exit(&then) {
        return out.push(Statement::If { test, then, otherwise, origin });
    }
    if let [Statement::If { test: inner, then: body, otherwise: rest, .. }] = &mut then[..]
        && rest.is_empty()
        && test.size() + inner.size() <= MAX_JOINED_TESTS
    {
        test = Test::all([test, inner.clone()]);
        then = std::mem::take(body);
    }
    out.push(Statement::when(test, then, origin));
    out.extend(otherwise);
}

fn push_switch(selector: Value, mut cases: Vec<Case>, origin: Origin, out: &mut Vec<Statement>) {
    for case in &mut cases {
        drop_last(&mut case.body, |last| matches!(last, Statement::Break(_)));
    }
    if cases.iter().any(|case| case.is_default && case.body.is_empty()) {
        cases.retain(|case| case.is_default || !case.body.is_empty());
    }
    cases.sort_by_key(|case| case.is_default);
    if cases.iter().any(|case| !case.body.is_empty()) {
        out.push(Statement::Switch { selector, cases, origin });
    }
}

/// Removes a jump that leads where the end of `body` leads anyway.
pub fn drop_last(body: &mut Vec<Statement>, is_idle: fn(&Statement) -> bool) {
    body.pop_if(|last| is_idle(last));
}

/// Drops a last `return;`, or adds the last `return` that a function with a result needs.
pub fn end_function(function: &Function, mut body: Vec<Statement>) -> Vec<Statement> {
    if function.result.is_none() {
        drop_last(&mut body, |last| matches!(last, Statement::Return(..)));
    } else if !ends_in_exit(&body) {
        body.push(Statement::Return(Value::ABSENT, Origin::NONE));
    }
    body
}
