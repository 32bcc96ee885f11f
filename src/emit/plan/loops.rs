//! Turns `loop` into `while` or `for` where it has that shape.

use super::{Locals, Statement, Test, tidy};
use crate::ir::Function;

pub fn push_loop(_: &Function, _: &Locals, statement: Statement, out: &mut Vec<Statement>) {
    let Statement::Loop { mut body, continuing, break_if, origin } = statement else { return };
    tidy::drop_last(&mut body, |last| matches!(last, Statement::Continue(_)));
    if !body.iter().any(|inner| inner.may_break() || inner.may_return()) {
        // Browsers reject a loop that has no way out.
        body.insert(
            0,
            Statement::when(Test::Always(false), vec![Statement::Break(origin)], origin),
        );
    }
    out.push(Statement::Loop { body, continuing, break_if, origin });
}
