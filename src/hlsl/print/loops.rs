//! Spells loops. HLSL has no `continuing`, so what a `continue` must still do goes into the loop's head.

use rustc_hash::FxHashSet;

use super::BodyPrinter;
use crate::ir::Origin;
use crate::plan::{Binding, Local, Set, Statement, Test, break_test};

/// The most assignments that read well in the head of a loop.
const MAX_STEPS: usize = 3;

/// The local that a statement declares.
fn declared(statement: &Statement) -> Option<Local> {
    match statement {
        Statement::Declare(local) => Some(*local),
        Statement::Set(set) if set.binding != Binding::Assign => Some(set.local),
        _ => None,
    }
}

impl BodyPrinter<'_, '_> {
    /// Whether a branch of this loop, and of no inner one, forbids unrolling.
    fn is_rolled(&self, body: &[Statement]) -> bool {
        body.iter().any(|statement| match statement {
            Statement::Break(origin) | Statement::Continue(origin) => {
                (self.printer.hints.is_rolled)(*origin)
            }
            Statement::If { then, otherwise, .. } => {
                self.is_rolled(then) || self.is_rolled(otherwise)
            }
            _ => false,
        })
    }

    fn start_loop(&mut self, body: &[Statement], origin: Origin, head: impl FnOnce(&mut Self)) {
        self.printer.out.indent();
        let is_rolled = (self.printer.hints.is_rolled)(origin) || self.is_rolled(body);
        self.spanned(origin, |code| {
            code.push(if is_rolled { "[loop] " } else { "" });
            head(code);
        });
    }

    pub(super) fn for_loop(
        &mut self,
        [start, step]: [Option<&Set>; 2],
        test: &Test,
        body: &[Statement],
        origin: Origin,
    ) {
        let start = start.filter(|&it| {
            if !self.is_expression(it) {
                self.set(it);
            }
            self.is_expression(it)
        });
        let test = self.test(test);
        self.start_loop(body, origin, |code| {
            if start.is_none() && step.is_none() {
                return code.condition("while", &test);
            }
            code.push("for (");
            start.into_iter().for_each(|it| code.assignment(it));
            code.push("; ");
            code.printer.write(&test);
            code.push(";");
            code.printer.out.gap();
            step.into_iter().for_each(|it| code.assignment(it));
            code.push(")");
        });
        self.block_of(|code| code.statements(body));
        self.printer.out.end_line();
    }

    pub(super) fn any_loop(
        &mut self,
        [body, continuing]: [&[Statement]; 2],
        break_if: Option<&Test>,
        origin: Origin,
    ) {
        if continuing.is_empty() && break_if.is_none() {
            return self.simple_loop(body, origin);
        }
        let mut later = FxHashSet::default();
        continuing.iter().for_each(|it| {
            self.locals.mentioned_by(self.function, it, &mut |local, _| _ = later.insert(local))
        });
        break_if.into_iter().for_each(|it| {
            self.locals.read_by_test(self.function, it, &mut |local| _ = later.insert(local))
        });
        let steps = continuing
            .iter()
            .map(|statement| match statement {
                Statement::Set(set) if self.is_expression(set) => Some(set),
                _ => None,
            })
            .collect::<Option<Vec<_>>>()
            .filter(|it| it.len() <= MAX_STEPS);
        let in_head = continuing.iter().filter(|_| steps.is_some());
        for local in body.iter().chain(in_head).filter_map(declared).filter(|it| later.contains(it))
        {
            self.declare(local);
            self.hoisted.insert(local);
        }
        match (steps, break_if) {
            (Some(steps), Some(test)) => self.do_while(body, &steps, test, origin),
            (Some(steps), None) => {
                self.start_loop(body, origin, |code| {
                    code.push("for (;; ");
                    code.steps(&steps);
                    code.push(")");
                });
                self.block_of(|code| code.statements(body));
                self.printer.out.end_line();
            }
            (None, _) => self.rotated([body, continuing], break_if, origin),
        }
    }

    /// A loop with no `continue` to mind.
    fn simple_loop(&mut self, body: &[Statement], origin: Origin) {
        if let [rest @ .., last] = body
            && let Some(test) = break_test(last)
            && !rest.iter().any(Statement::may_continue)
        {
            let (inside, mut reads_inside): (FxHashSet<_>, _) =
                (rest.iter().filter_map(declared).collect(), false);
            self.locals.read_by_test(self.function, test, &mut |local| {
                reads_inside |= inside.contains(&local)
            });
            if !reads_inside {
                return self.do_while(rest, &[], test, origin);
            }
        }
        self.start_loop(body, origin, |code| code.push("while (true)"));
        self.block_of(|code| code.statements(body));
        self.printer.out.end_line();
    }

    fn steps(&mut self, steps: &[&Set]) {
        for (position, step) in steps.iter().enumerate() {
            self.printer.out.separate(position);
            self.spanned(step.origin, |code| code.assignment(step));
        }
    }

    fn do_while(&mut self, body: &[Statement], steps: &[&Set], break_if: &Test, origin: Origin) {
        self.start_loop(body, origin, |code| code.push("do"));
        self.block_of(|code| code.statements(body));
        let test = self.test(&break_if.clone().negated());
        self.spanned(origin, |code| {
            code.push(" while (");
            code.steps(steps);
            code.printer.out.separate(steps.len());
            code.printer.write(&test);
            code.push(");");
        });
        self.printer.out.end_line();
    }

    /// Each pass but the first starts with the end of the one before. Copying that code to each
    /// `continue` would split the lanes that a wave operation in it sees.
    fn rotated(
        &mut self,
        [body, continuing]: [&[Statement]; 2],
        break_if: Option<&Test>,
        origin: Origin,
    ) {
        let again = self.scope.claim("again");
        self.start_loop(body, origin, |code| {
            code.push(&format!("for (bool {again} = false;; {again} = true)"))
        });
        self.block_of(|code| {
            code.printer.out.indent();
            code.push(&format!("if ({again})"));
            code.block_of(|code| {
                code.statements(continuing);
                break_if
                    .into_iter()
                    .for_each(|it| code.branch(it, [&[Statement::Break(origin)], &[]], origin));
            });
            code.printer.out.end_line();
            code.statements(body);
        });
        self.printer.out.end_line();
    }
}
