//! Rewrites branches into the shapes that a person would write. Nothing is declared yet, so
//! statements may change scope freely.

use super::lifetimes::Liveness;
use super::statement::ends_in_exit;
use super::{Case, Locals, Statement, Test};
use crate::ir::{Function, Origin, Value};

/// The most comparisons that nested `if`s are joined into.
const MAX_JOINED_TESTS: usize = 4;
/// The fewest statements that are worth an early `return` to unindent.
const MIN_AFTER_EARLY_RETURN: usize = 8;

pub struct Tidier<'a> {
    pub function: &'a Function,
    pub locals: &'a Locals,
    pub liveness: &'a Liveness,
}

impl Tidier<'_> {
    /// Unless `may_grow`, a lone `if` stays one statement, so that it can follow an `else`.
    pub fn tidy(&self, body: Vec<Statement>, may_grow: bool) -> Vec<Statement> {
        if body.iter().rev().skip(1).all(is_plain) && body.last().is_none_or(Statement::is_simple) {
            return body;
        }
        let mut out = Vec::with_capacity(body.len());
        for mut statement in body {
            if is_plain(&statement) {
                out.push(statement);
                continue;
            }
            if let Statement::If { test, then, otherwise, origin } = statement {
                let may_arms_grow = [!is_link(&then, &otherwise), !is_link(&otherwise, &then)];
                let mut arms =
                    [self.tidy(then, may_arms_grow[0]), self.tidy(otherwise, may_arms_grow[1])];
                if may_grow {
                    self.hoist_defaults(&test, &mut arms, &mut out);
                }
                self.push_if(test, arms, origin, &mut out);
            } else {
                statement
                    .bodies_mut()
                    .for_each(|inner| *inner = self.tidy(std::mem::take(inner), true));
                match statement {
                    Statement::Switch { selector, cases, origin } => {
                        push_switch(selector, cases, origin, &mut out)
                    }
                    Statement::Loop { .. } => self.push_loop(statement, &mut out),
                    _ => out.push(statement),
                }
            }
            if ends_in_exit(&out) {
                break;
            }
        }
        out
    }

    fn push_if(
        &self,
        mut test: Test,
        arms: [Vec<Statement>; 2],
        origin: Origin,
        out: &mut Vec<Statement>,
    ) {
        let [mut then, mut otherwise] = arms;
        if let Test::Always(holds) = test {
            return out.extend(if holds { then } else { otherwise });
        }
        let is_lone_if = |body: &[Statement]| matches!(body, [Statement::If { .. }]);
        let prefers_swap = match (ends_in_exit(&then), ends_in_exit(&otherwise)) {
            _ if then.is_empty() || otherwise.is_empty() => then.is_empty(),
            (false, false) => is_lone_if(&then) && !is_lone_if(&otherwise),
            (then_exits, _) => !then_exits,
        };
        if prefers_swap {
            (test, then, otherwise) = (test.negated(), otherwise, then);
        }
        if then.is_empty() {
            return;
        }
        let is_only_a_guard = self.unrotate_under(&test, &mut then);
        if !otherwise.is_empty() {
            self.unrotate_under(&test.clone().negated(), &mut otherwise);
        }
        if is_only_a_guard && otherwise.is_empty() {
            return out.extend(then);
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
}

/// Whether it neither branches nor jumps.
fn is_plain(statement: &Statement) -> bool {
    matches!(statement, Statement::Set(_) | Statement::Effect(_))
}

/// Whether `arm` goes on with a chain of `else if`s, rather than repeating its sibling.
fn is_link(arm: &[Statement], sibling: &[Statement]) -> bool {
    !sibling.is_empty()
        && matches!(arm, [Statement::If { then, otherwise, .. }] if then != sibling && otherwise != sibling)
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
    let Some(Statement::If { test, then, otherwise, .. }) = body.last_mut() else { return };
    drop_last(then, is_idle);
    drop_last(otherwise, is_idle);
    if then.is_empty() {
        *test = test.clone().negated();
        std::mem::swap(then, otherwise);
    }
    if then.is_empty() {
        body.pop();
    }
}

/// Drops a last `return;`, or adds the last `return` that a function with a result needs.
pub fn end_function(function: &Function, mut body: Vec<Statement>) -> Vec<Statement> {
    if function.result.is_none() {
        drop_last(&mut body, |last| matches!(last, Statement::Return(..)));
        return_early(&mut body);
    } else if !ends_in_exit(&body) {
        body.push(Statement::Return(Value::ABSENT, Origin::NONE));
    }
    body
}

/// Turns an `if` around the rest of a function with no result into an early `return`.
fn return_early(body: &mut Vec<Statement>) {
    while let Some(Statement::If { test, then, otherwise, origin }) = body.last_mut()
        && otherwise.is_empty()
        && then.len() >= MIN_AFTER_EARLY_RETURN
    {
        *test = test.clone().negated();
        let rest = std::mem::replace(then, vec![Statement::Return(Value::ABSENT, *origin)]);
        body.extend(rest);
    }
}
