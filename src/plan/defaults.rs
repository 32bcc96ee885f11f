//! Turns `if c { x = f(); } else { x = 0; }` into `x = 0; if c { x = f(); }`.

use rustc_hash::FxHashMap;

use super::tidy::Tidier;
use super::{Set, Source, Statement, Test};
use crate::ir::{Op, Value};

impl Tidier<'_> {
    /// Whether evaluating it costs nothing: a constant, or a copy of a variable or of its part.
    pub fn is_trivial(&self, source: &Source) -> bool {
        match *source {
            Source::Use(value) => self.is_trivial_value(value),
            Source::Number(_) => true,
            _ => false,
        }
    }

    fn is_trivial_value(&self, value: Value) -> bool {
        let inst = &self.function[value];
        self.locals.home(value).is_some()
            || matches!(
                inst.op,
                Op::Const(_) | Op::Global(_) | Op::Compose | Op::Swizzle(_) | Op::Member(_)
            ) && inst.args.iter().all(|&arg| self.is_trivial_value(arg))
    }

    /// Moves an arm of trivial assignments to `out`, if the other arm overwrites them all.
    pub fn hoist_defaults(
        &self,
        test: &Test,
        arms: &mut [Vec<Statement>; 2],
        out: &mut Vec<Statement>,
    ) {
        let [then, otherwise] = arms;
        if !self.hoist(test, otherwise, then, out) {
            self.hoist(test, then, otherwise, out);
        }
    }

    fn hoist(
        &self,
        test: &Test,
        arm: &mut Vec<Statement>,
        other: &mut Vec<Statement>,
        out: &mut Vec<Statement>,
    ) -> bool {
        let Some(repeats) = self.overwritten(test, arm, other) else { return false };
        let mut repeats = repeats.into_iter();
        other.retain(|_| repeats.next() != Some(true));
        out.append(arm);
        true
    }

    /// For each statement of `other` up to the last overwrite: whether it only repeats `arm`.
    fn overwritten(
        &self,
        test: &Test,
        arm: &[Statement],
        other: &[Statement],
    ) -> Option<Vec<bool>> {
        let is_default =
            |it: &Statement| matches!(it, Statement::Set(set) if self.is_trivial(&set.source));
        if arm.is_empty() || arm.len() > other.len() || !arm.iter().all(is_default) {
            return None;
        }
        let sets = arm.iter().filter_map(|statement| match statement {
            Statement::Set(set) => Some((set.local, set)),
            _ => None,
        });
        let mut pending: FxHashMap<_, &Set> = sets.collect();
        let mut is_observed = pending.len() != arm.len();
        self.locals.read_by_test(self.function, test, &mut |local| {
            is_observed |= pending.contains_key(&local)
        });
        let mut repeats = Vec::new();
        let mut is_worthwhile = false;
        let mut statements = other.iter();
        while !pending.is_empty() && !is_observed {
            let statement = statements.next()?;
            let mut is_repeat = false;
            if let Statement::Set(set) = statement {
                self.locals.read_by_source(self.function, &set.source, &mut |local| {
                    is_observed |= pending.contains_key(&local)
                });
                if let Some(default) = pending.remove(&set.local) {
                    is_repeat = default.source == set.source;
                    is_worthwhile |=
                        is_repeat || !self.is_trivial(&set.source) || repeats.len() >= arm.len();
                }
            } else {
                is_observed = statement.may_break() || statement.may_continue();
                self.locals.mentioned_by(self.function, statement, &mut |local, _| {
                    is_observed |= pending.contains_key(&local)
                });
            }
            repeats.push(is_repeat);
        }
        (is_worthwhile && !is_observed).then_some(repeats)
    }
}
