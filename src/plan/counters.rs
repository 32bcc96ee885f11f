//! Undoes loop rotation. A compiler tests a loop at its end, and once more before it unless the
//! answer is known. Where the test is sure to pass at first, it can go back to the top.

use super::locals::Access;
use super::loops::{break_test, take_set};
use super::tidy::Tidier;
use super::{Set, Source, Statement, Test};
use crate::ir::{BlockId, Math, Op, Value};

/// `left math right`, on integer scalars.
#[derive(Clone, Copy)]
struct Comparison {
    math: Math,
    left: Value,
    right: Value,
}

/// A loop that ends in its test, taken apart.
struct Rotated<'a> {
    /// It holds where the loop goes on.
    test: Test,
    body: &'a [Statement],
    /// The step alone, where some `continue` needs it there.
    continuing: Option<&'a Vec<Statement>>,
}

impl<'a> Rotated<'a> {
    fn new(statement: &'a Statement) -> Option<Self> {
        let Statement::Loop { body, continuing, break_if, .. } = statement else { return None };
        let (exit, body, continuing) = match (break_if, &continuing[..], body.split_last()?) {
            (Some(exit), [_], _) => (exit, &body[..], Some(continuing)),
            (None, [], (last, rest)) if !rest.iter().any(Statement::may_continue) => {
                (break_test(last)?, rest, None)
            }
            _ => return None,
        };
        Some(Self { test: exit.clone().negated(), body, continuing })
    }
}

impl Tidier<'_> {
    /// Unrotates the first loop of `body`, which runs only if `guard` holds. Tells whether `body`
    /// then makes the same test itself, and so needs no guard.
    pub fn unrotate_under(&self, guard: &Test, body: &mut [Statement]) -> bool {
        let Some(at) = body.iter().position(|inner| matches!(inner, Statement::Loop { .. })) else {
            return false;
        };
        let &Test::Branch { block, negated } = guard else { return false };
        let Some(skip) = self.function[block].terminator.edges().nth((!negated).into()) else {
            return false;
        };
        let is_same_test = self.unrotate(Some(guard), &mut body[..=at]);
        let is_unseen = |statement: &Statement| {
            matches!(statement, Statement::Set(set)
                if self.is_harmless(&set.source) && self.liveness.is_dead_at(set.local, skip.target))
        };
        is_same_test && at + 1 == body.len() && body[..at].iter().all(is_unseen)
    }

    /// Turns the loop that ends `out` into a `for` or a `while` if it can. Tells whether its first
    /// test is then the same as `guard`.
    pub fn unrotate(&self, guard: Option<&Test>, out: &mut [Statement]) -> bool {
        let Some((last, before)) = out.split_last_mut() else { return false };
        let Some(rotated) = Rotated::new(last) else { return false };
        let step_at = self.find_step(&rotated.test, rotated.body, rotated.continuing);
        if rotated.continuing.is_some() && step_at.is_none() {
            return false;
        }
        let mut tests = self.as_below(&rotated, step_at);
        tests.push(rotated.test.clone());
        let is_guard = |test: &Test| guard.is_some_and(|guard| self.repeats(test, guard, before));
        let Some(test) =
            tests.into_iter().find(|test| is_guard(test) || self.holds_at_first(test, before))
        else {
            return false;
        };
        let is_same_test = is_guard(&test);
        let Statement::Loop { body, continuing, break_if, origin } = last else { return false };
        if break_if.is_none() {
            body.pop();
        }
        let step =
            step_at.and_then(|at| take_set(if break_if.is_some() { continuing } else { body }, at));
        step.iter().for_each(|step| self.bring_start(step.local, before));
        *last =
            Statement::For { start: None, test, step, body: std::mem::take(body), origin: *origin };
        is_same_test
    }

    /// Counting up by one from below a fixed limit, `!=` and `<` agree, and the source said `<`.
    fn as_below(&self, rotated: &Rotated<'_>, step_at: Option<usize>) -> Vec<Test> {
        let tail = rotated.continuing.map_or(rotated.body, Vec::as_slice);
        let (
            Some((value, Comparison { math: Math::INe, left, right })),
            Some(Statement::Set(step)),
        ) = (self.comparison(&rotated.test), step_at.map(|at| &tail[at]))
        else {
            return Vec::new();
        };
        let statements = || rotated.body.iter().chain(rotated.continuing.into_iter().flatten());
        let writes =
            |local| statements().filter(|s| self.mentions(s, local, Some(Access::Write))).count();
        let mut is_fixed = true;
        self.locals.read_by(self.function, right, &mut |local| is_fixed &= writes(local) == 0);
        let counts_up = self.locals.home(left) == Some(step.local)
            && self.adds_one(step)
            && writes(step.local) == 1;
        let is_signed = self.function[left].ty.is_signed();
        let below = if is_signed { [Math::SLt, Math::ULt] } else { [Math::ULt, Math::SLt] };
        let tests = below.map(|math| Test::Compare { value, math, negated: false });
        if is_fixed && counts_up { tests.into() } else { Vec::new() }
    }

    fn adds_one(&self, step: &Set) -> bool {
        self.locals.computed(&step.source).map(|value| &self.function[value]).is_some_and(|inst| {
            inst.op == Op::Math(Math::IAdd) && self.function.const_bits(inst.arg(1)) == Some(1)
        })
    }

    /// Whether it may run where it did not: it is arithmetic, and no index can be out of range.
    pub fn is_harmless(&self, source: &Source) -> bool {
        self.locals.computed(source).filter(|&it| it != Value::ABSENT).is_none_or(|value| {
            let inst = &self.function[value];
            is_arithmetic(inst.op)
                && (inst.op != Op::Index || self.function.const_bits(inst.arg(1)).is_some())
                && inst.args.iter().all(|&arg| self.is_harmless(&Source::Use(arg)))
        })
    }

    /// The comparison of integers that `test` spells out, and its instruction.
    fn comparison(&self, test: &Test) -> Option<(Value, Comparison)> {
        let (value, math, negated) = match *test {
            Test::Compare { value, math, negated } => (value, math, negated),
            Test::Branch { block, negated } => {
                let value = self
                    .locals
                    .computed(&Source::Use(self.function[block].terminator.operand()))?;
                let Op::Math(math) = self.function[value].op else { return None };
                (value, math, negated)
            }
            _ => return None,
        };
        let math = math.opposite().map(|opposite| if negated { opposite } else { math })?;
        let inst = &self.function[value];
        Some((value, Comparison { math, left: inst.arg(0), right: inst.arg(1) }))
    }

    /// Whether `test`, made after `between`, gives the answer that `guard` gave before it.
    fn repeats(&self, test: &Test, guard: &Test, between: &[Statement]) -> bool {
        let (Some((_, asked)), Some((_, known))) = (self.comparison(test), self.comparison(guard))
        else {
            let condition = |block: BlockId| self.function[block].terminator.operand();
            return matches!((test, guard), (&Test::Branch { block: a, negated }, &Test::Branch { block: b, negated: other })
                if negated == other && self.is_same(condition(a), condition(b), between));
        };
        let mirror = known.math.mirrored().map(|math| Comparison {
            math,
            left: known.right,
            right: known.left,
        });
        let start = self.constant_at_first(asked.left, between);
        [known].into_iter().chain(mirror).any(|known| {
            let bound = self.function.const_bits(known.left);
            // `0 < n` is `0 != n`, and `2 <= n` is `1 < n`.
            let lefts_agree = match (asked.math, known.math) {
                (Math::ULt, Math::INe) | (Math::INe, Math::ULt) => {
                    start == Some(0) && bound == Some(0)
                }
                (Math::ULe, Math::ULt) | (Math::SLe, Math::SLt) => {
                    bound.is_some_and(|bound| bound < i16::MAX as u64 && start == Some(bound + 1))
                }
                (a, b) => a == b && self.is_same(asked.left, known.left, between),
            };
            lefts_agree && self.is_same(asked.right, known.right, between)
        })
    }

    /// Whether `later`, read after `between`, equals `earlier`, read before it.
    fn is_same(&self, later: Value, earlier: Value, between: &[Statement]) -> bool {
        if later == Value::ABSENT || earlier == Value::ABSENT {
            return later == earlier;
        }
        let Some(local) = self.locals.home(later) else {
            let (a, b) = (&self.function[later], &self.function[earlier]);
            return self.locals.home(earlier).is_none()
                && is_arithmetic(a.op)
                && (a.op, a.args.len()) == (b.op, b.args.len())
                && a.ty.matches(b.ty)
                && a.args.iter().zip(&b.args).all(|(&a, &b)| self.is_same(a, b, between));
        };
        match between.iter().rfind(|inner| self.mentions(inner, local, Some(Access::Write))) {
            Some(Statement::Set(set)) => set.source == Source::Use(earlier),
            Some(_) => false,
            None => self.locals.home(earlier) == Some(local),
        }
    }

    fn constant_at_first(&self, value: Value, before: &[Statement]) -> Option<u64> {
        let Some(local) = self.locals.home(value) else { return self.function.const_bits(value) };
        match self.find_start(local, before)?.1.source {
            Source::Use(start) => self.function.const_bits(start),
            _ => None,
        }
    }

    /// Whether it compares what are constants after `before`, and holds.
    fn holds_at_first(&self, test: &Test, before: &[Statement]) -> bool {
        let Some((_, Comparison { math, left, right })) = self.comparison(test) else {
            return false;
        };
        let [a, b] = [left, right].map(|value| self.constant_at_first(value, before));
        let (Some(a), Some(b), Some(scalar)) = (a, b, self.function[left].ty.scalar()) else {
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

/// Whether its result follows from its operands, or from memory that never changes.
fn is_arithmetic(op: Op) -> bool {
    use Op::*;
    matches!(op, Const(_) | Math(_) | Select | Compose | Swizzle(_) | Global(_) | Member(_) | Index)
        || matches!(op, Handle(_) | NonUniform | Contents)
}
