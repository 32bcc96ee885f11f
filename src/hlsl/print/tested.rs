//! Writes `if (query.Proceed())` and `while (query.Proceed())`. The plan gives each call that has an
//! effect a variable, and the compiler has copied the test of such a loop to its end.

use rustc_hash::FxHashSet;

use crate::ir::{Effect, Function, Math, Module, Op, Type, Value};
use crate::plan::{Binding, Locals, Set, Source, Statement, Test, break_test};

struct Mover<'a> {
    module: &'a Module,
    function: &'a Function,
    locals: &'a Locals,
    uses: Vec<u32>,
    moved: FxHashSet<Value>,
}

/// Gives the calls that are no longer statements.
pub fn move_into_conditions(
    module: &Module,
    function: &Function,
    locals: &Locals,
    body: &mut Vec<Statement>,
) -> FxHashSet<Value> {
    let mut mover = Mover {
        module,
        function,
        locals,
        uses: function.use_counts(),
        moved: FxHashSet::default(),
    };
    mover.body(body);
    mover.moved
}

impl Mover<'_> {
    /// The value that `test` reads and nothing else does, and whether the test is its negation.
    fn subject(&self, test: &Test) -> Option<(Value, bool)> {
        let &Test::Branch { block, mut negated } = test else { return None };
        let mut value = self.function[block].terminator.operand();
        if self.function[value].op == Op::Math(Math::Not) && self.locals.home(value).is_none() {
            (value, negated) = (self.function[value].arg(0), !negated);
        }
        (self.uses[value.index()] == 1 && self.function[value].ty == Type::BOOL)
            .then_some((value, negated))
    }

    fn body(&mut self, body: &mut Vec<Statement>) {
        for mut statement in std::mem::take(body) {
            statement.bodies_mut().for_each(|inner| self.body(inner));
            if let Statement::If { test, .. } = &statement
                && let Some((call, _)) = self.subject(test)
                && let Some(at) = body.iter().rposition(|it| !self.is_constant(it))
                && self.is_call(&body[at], call)
            {
                body.remove(at);
                self.moved.insert(call);
                statement = self.unrotated(&statement).unwrap_or(statement);
            }
            body.push(statement);
        }
    }

    /// Whether it only gives a variable its first value.
    fn is_constant(&self, statement: &Statement) -> bool {
        let is_literal = |value: Value| {
            self.function[value].op.may_be_constant()
                && self.locals.home(value).is_none()
                && self.function[value]
                    .args
                    .iter()
                    .all(|&it| self.function.const_bits(it).is_some())
        };
        match statement {
            Statement::Set(Set { source: Source::Use(value), binding: Binding::Var, .. }) => {
                is_literal(*value)
            }
            _ => matches!(statement, Statement::Declare(_)),
        }
    }

    fn is_call(&self, statement: &Statement, call: Value) -> bool {
        matches!(statement, Statement::Set(set) if set.source == Source::Compute(call) && set.binding == Binding::Let)
            && self.module.intrinsic_of(self.function[call].op).is_some_and(|it| !it.has_out())
            && self.module.effect(self.function[call].op) == Effect::Write
    }

    /// `if (f()) { while (true) { ...; if (!f()) break; } }` as one loop.
    fn unrotated(&self, guard: &Statement) -> Option<Statement> {
        let Statement::If { test, then, otherwise, .. } = guard else { return None };
        let ([Statement::Loop { body, continuing, break_if: None, origin }], []) =
            (&then[..], &otherwise[..])
        else {
            return None;
        };
        let (last, rest) = body.split_last().filter(|_| continuing.is_empty())?;
        let ((first, goes_on), (again, leaves)) =
            (self.subject(test)?, self.subject(break_test(last)?)?);
        let [a, b] = [first, again].map(|it| &self.function[it]);
        let is_same = (a.op, &a.args) == (b.op, &b.args)
            && a.args.iter().all(|&it| self.function[it].op.is_floating());
        (is_same
            && goes_on != leaves
            && self.moved.contains(&again)
            && !rest.iter().any(Statement::may_continue))
        .then(|| Statement::For {
            start: None,
            test: test.clone(),
            step: None,
            body: rest.to_vec(),
            origin: *origin,
        })
    }
}
