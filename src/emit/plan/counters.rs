//! Undoes loop rotation. A compiler tests a counted loop at its end, and once more before it unless
//! the answer is known. Where the test is sure to pass at first, it can go back to the top.

use super::locals::Access;
use super::loops::{break_test, take_set};
use super::tidy::Tidier;
use super::{Local, Set, Source, Statement, Test};
use crate::ir::{Math, Op, Value};

/// `left math right`, on integer scalars.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Comparison {
    math: Math,
    left: Value,
    right: Value,
}

impl Comparison {
    fn mirrored(self) -> Self {
        let math = self.math.mirrored().unwrap_or(self.math);
        Self { math, left: self.right, right: self.left }
    }
}

/// A loop that ends by stepping a counter and comparing it.
struct Counted {
    test: Test,
    /// The instruction behind `test`, and whether the counter is its first operand.
    compared: (Value, bool),
    counter: Local,
    /// What `test` would say before the first pass.
    at_first: Comparison,
    step_position: usize,
    /// It only ever grows by one.
    counts_up: bool,
}

impl Tidier<'_> {
    /// Unrotates the first loop of `body`, which runs only if `guard` holds. Tells whether `body`
    /// then makes the same test itself, and so needs no guard.
    pub fn unrotate_under(&self, guard: &Test, body: &mut Vec<Statement>) -> bool {
        let Some(at) = body.iter().position(|inner| matches!(inner, Statement::Loop { .. })) else {
            return false;
        };
        let &Test::Branch { block, negated } = guard else { return false };
        let Some(skip) = self.function[block].terminator.edges().nth((!negated).into()) else {
            return false;
        };
        let after = body.split_off(at + 1);
        let is_same_test = self.unrotate(Some(guard), body);
        let is_unseen = |statement: &Statement| {
            matches!(statement, Statement::Set(set)
                if self.is_trivial(&set.source) && self.liveness.is_dead_at(set.local, skip.target))
        };
        let is_alone = after.is_empty() && body[..at].iter().all(is_unseen);
        body.extend(after);
        is_same_test && is_alone
    }

    /// Turns the loop that ends `out` into a `for` if it can. Tells whether its first test is then
    /// the same as `guard`.
    pub fn unrotate(&self, guard: Option<&Test>, out: &mut Vec<Statement>) -> bool {
        let Some((last, before)) = out.split_last_mut() else { return false };
        let Some(counted) = self.counted(last, before) else { return false };
        let known = guard.and_then(|guard| self.comparison(guard)).map(|(_, known)| known);
        let at_first = counted.at_first;
        let is_known = |math| {
            let asked = self.canonical(Comparison { math, ..at_first });
            known.is_some_and(|known| {
                [known, known.mirrored()].iter().any(|&k| self.canonical(k) == asked)
            })
        };
        let holds = |math| is_known(math) || self.evaluate(Comparison { math, ..at_first });
        // Counting up by one, `!=` and `<` agree, and the latter is what the source said.
        let is_signed = self.locals.list[counted.counter.index()].ty.is_signed();
        let below = if is_signed { [Math::SLt, Math::ULt] } else { [Math::ULt, Math::SLt] };
        let can_be_below = at_first.math == Math::INe && counted.counts_up && counted.compared.1;
        let (math, test) = match below.into_iter().find(|&math| can_be_below && holds(math)) {
            Some(math) => (math, Test::Compare { value: counted.compared.0, math, negated: false }),
            None if holds(at_first.math) => (at_first.math, counted.test),
            None => return false,
        };
        let Statement::Loop { body, continuing, break_if, origin } = last else { return false };
        if break_if.is_none() {
            body.pop();
        }
        let step =
            take_set(if break_if.is_some() { continuing } else { body }, counted.step_position);
        *last =
            Statement::For { start: None, test, step, body: std::mem::take(body), origin: *origin };
        self.bring_start(counted.counter, before);
        is_known(math)
    }

    fn counted(&self, statement: &Statement, before: &[Statement]) -> Option<Counted> {
        let Statement::Loop { body, continuing, break_if, .. } = statement else { return None };
        let (exit, body, continuing) = match (break_if, &continuing[..], body.split_last()?) {
            (Some(exit), [_], _) => (exit, &body[..], Some(continuing)),
            (None, [], (last, rest)) if !rest.iter().any(Statement::may_continue) => {
                (break_test(last)?, rest, None)
            }
            _ => return None,
        };
        let test = exit.clone().negated();
        let (compared, comparison) = self.comparison(&test)?;
        let step_position = self.find_step(&test, body, continuing)?;
        let Statement::Set(step) = &continuing.map_or(body, Vec::as_slice)[step_position] else {
            return None;
        };
        let counter = step.local;
        let is_first = self.locals.home(comparison.left) == Some(counter);
        let comparison = if is_first { comparison } else { comparison.mirrored() };
        let (_, start) = self.find_start(counter, before)?;
        let (Source::Use(start) | Source::Compute(start)) = start.source else { return None };
        if self.locals.home(comparison.left) != Some(counter)
            || self.locals.home(comparison.right) == Some(counter)
        {
            return None;
        }
        let writes = body.iter().filter(|inner| self.mentions(inner, counter, Some(Access::Write)));
        let counts_up = writes.count() == usize::from(continuing.is_none()) && self.adds_one(step);
        let at_first = Comparison { left: start, ..comparison };
        Some(Counted {
            test,
            compared: (compared, is_first),
            counter,
            at_first,
            step_position,
            counts_up,
        })
    }

    fn adds_one(&self, step: &Set) -> bool {
        self.locals.computed(&step.source).map(|value| &self.function[value]).is_some_and(|inst| {
            inst.op == Op::Math(Math::IAdd) && self.function.const_bits(inst.arg(1)) == Some(1)
        })
    }

    /// The comparison of integers that `test` spells out, and its instruction.
    fn comparison(&self, test: &Test) -> Option<(Value, Comparison)> {
        let &Test::Branch { block, negated } = test else { return None };
        let value =
            self.locals.computed(&Source::Use(self.function[block].terminator.operand()))?;
        let inst = &self.function[value];
        let Op::Math(math) = inst.op else { return None };
        let math = math.opposite().map(|opposite| if negated { opposite } else { math })?;
        Some((value, Comparison { math, left: inst.arg(0), right: inst.arg(1) }))
    }

    /// Nothing is below an unsigned zero, so `0 < n` is `0 != n`.
    fn canonical(&self, comparison: Comparison) -> Comparison {
        match (comparison.math, self.function.const_bits(comparison.left)) {
            (Math::ULt, Some(0)) => Comparison { math: Math::INe, ..comparison },
            _ => comparison,
        }
    }

    /// Whether it compares constants, and holds.
    fn evaluate(&self, Comparison { math, left, right }: Comparison) -> bool {
        let bits = |value| self.function.const_bits(value);
        let (Some(a), Some(b), Some(scalar)) =
            (bits(left), bits(right), self.function[left].ty.scalar())
        else {
            return false;
        };
        let signed = scalar.sign_extend(a).cmp(&scalar.sign_extend(b));
        match math {
            Math::INe => a != b,
            Math::ULt => a < b,
            Math::ULe => a <= b,
            Math::UGt => a > b,
            Math::UGe => a >= b,
            Math::SLt => signed.is_lt(),
            Math::SLe => signed.is_le(),
            Math::SGt => signed.is_gt(),
            Math::SGe => signed.is_ge(),
            _ => false,
        }
    }
}
