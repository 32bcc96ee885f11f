//! Turns `loop` into `while` or `for` where it has that shape.

use rustc_hash::FxHashSet;

use super::locals::Access;
use super::tidy::{self, Tidier};
use super::{Local, Set, Source, Statement, Test};
use crate::ir::Op;

/// How many statements a counter's start or step may move past.
const MAX_MOVE: usize = 64;

/// The condition of `if test { break; }`.
pub fn break_test(statement: &Statement) -> Option<&Test> {
    match statement {
        Statement::If { test, then, otherwise, .. } if otherwise.is_empty() => {
            matches!(then[..], [Statement::Break(_)]).then_some(test)
        }
        _ => None,
    }
}

impl Tidier<'_> {
    pub fn push_loop(&self, statement: Statement, out: &mut Vec<Statement>) {
        let Statement::Loop { mut body, mut continuing, mut break_if, origin } = statement else {
            return;
        };
        tidy::drop_last(&mut body, |last| matches!(last, Statement::Continue(_)));
        let leave = |test| Statement::when(test, vec![Statement::Break(origin)], origin);
        let has_continue = body.iter().any(Statement::may_continue);
        if !has_continue {
            body.append(&mut continuing);
            body.extend(break_if.take().map(leave));
            self.sink_last_exit(&mut body);
        }
        if break_if.is_none() && !body.iter().any(|inner| inner.may_break() || inner.may_return()) {
            // Browsers reject a loop that has no way out.
            body.insert(0, leave(Test::Always(false)));
        }
        if let (Some(test), None) = (body.first().and_then(break_test), &break_if) {
            let test = test.clone().negated();
            let step = self.find_step(&test, &body, has_continue.then_some(&continuing));
            if continuing.len() <= usize::from(step.is_some()) {
                let step = step.and_then(|at| {
                    take_set(if has_continue { &mut continuing } else { &mut body }, at)
                });
                body.remove(0);
                step.iter().for_each(|step| self.bring_start(step.local, out));
                return out.push(Statement::For { start: None, test, step, body, origin });
            }
        }
        out.push(Statement::Loop { body, continuing, break_if, origin });
        self.unrotate(None, out);
    }

    /// Moves the copies of the back edge above the test that leaves the loop, if the code after the
    /// loop cannot tell.
    fn sink_last_exit(&self, body: &mut [Statement]) {
        let copies = body.iter().rev().take_while(|last| matches!(last, Statement::Set(_))).count();
        let Some(at) = body.len().checked_sub(copies + 1).filter(|&at| at > 0) else { return };
        let Some(test @ &Test::Branch { block, negated }) = break_test(&body[at]) else { return };
        let Some(exit) = self.function[block].terminator.edges().nth(negated.into()) else {
            return;
        };
        let mut read = self.reads_of(test);
        for &arg in &exit.args {
            self.locals.read_by(self.function, arg, &mut |local| _ = read.insert(local));
        }
        let is_unseen = |statement: &Statement| {
            matches!(statement, Statement::Set(set @ Set { source: Source::Use(_), .. })
                if self.is_harmless(&set.source)
                    && !read.contains(&set.local)
                    && self.liveness.is_dead_at(set.local, exit.target))
        };
        if body[at + 1..].iter().all(is_unseen) {
            body[at..].rotate_left(1);
        }
    }

    fn reads_of(&self, test: &Test) -> FxHashSet<Local> {
        let mut read = FxHashSet::default();
        self.locals.read_by_test(self.function, test, &mut |local| _ = read.insert(local));
        read
    }

    pub fn mentions(&self, statement: &Statement, local: Local, access: Option<Access>) -> bool {
        let mut is_found = false;
        self.locals.mentioned_by(self.function, statement, &mut |other, kind| {
            is_found |= other == local && access.is_none_or(|access| access == kind)
        });
        is_found
    }

    /// Finds the assignment that advances what `test` reads, if it could be the loop's last act.
    /// Its position is in `continuing` where that is given, else in `body`.
    pub fn find_step(
        &self,
        test: &Test,
        body: &[Statement],
        continuing: Option<&Vec<Statement>>,
    ) -> Option<usize> {
        let tail = continuing.map_or(body, Vec::as_slice);
        let read = self.reads_of(test);
        let mut last_ones =
            tail.iter().enumerate().rev().take(MAX_MOVE).map_while(|(at, last)| match last {
                Statement::Set(set) => Some((at, set)),
                _ => None,
            });
        let (at, step) = last_ones.find(|(_, set)| read.contains(&set.local))?;
        let inst = &self.function[self.locals.computed(&step.source)?];
        let is_counter = |value| self.locals.home(value) == Some(step.local);
        let [a, b] = inst.args[..] else { return None };
        let amount = if is_counter(a) { b } else { is_counter(b).then_some(a)? };
        let mut is_fixed = self.is_trivial(&Source::Use(amount));
        self.locals.read_by(self.function, amount, &mut |local| {
            is_fixed &= !body
                .iter()
                .chain(continuing.into_iter().flatten())
                .any(|inner| self.mentions(inner, local, Some(Access::Write)));
        });
        let is_last = !tail[at + 1..].iter().any(|later| self.mentions(later, step.local, None));
        (matches!(inst.op, Op::Math(_)) && is_fixed && is_last).then_some(at)
    }

    /// The last of the closing simple statements of `before` that mentions `counter`, if it sets it.
    pub fn find_start<'s>(
        &self,
        counter: Local,
        before: &'s [Statement],
    ) -> Option<(usize, &'s Set)> {
        let last_ones = before.iter().enumerate().rev().take(MAX_MOVE);
        let mut simple = last_ones
            .take_while(|(_, last)| matches!(last, Statement::Set(_) | Statement::Effect(_)));
        match simple.find(|(_, last)| self.mentions(last, counter, None))? {
            (at, Statement::Set(set)) if set.local == counter => Some((at, set)),
            _ => None,
        }
    }

    /// Moves the counter's first assignment to the end of `before`, where a `for` can take it.
    pub fn bring_start(&self, counter: Local, before: &mut [Statement]) {
        let Some((at, start)) = self.find_start(counter, before) else { return };
        let mut can_move = self.is_trivial(&start.source);
        self.locals.read_by_source(self.function, &start.source, &mut |local| {
            can_move &= !before[at + 1..]
                .iter()
                .any(|later| self.mentions(later, local, Some(Access::Write)));
        });
        if can_move {
            before[at..].rotate_left(1);
        }
    }
}

pub fn take_set(body: &mut Vec<Statement>, at: usize) -> Option<Box<Set>> {
    match body.remove(at) {
        Statement::Set(set) => Some(set.into()),
        _ => None,
    }
}
