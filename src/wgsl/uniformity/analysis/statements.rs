//! The rules for statements.

use super::Walk;
use crate::ir::Origin;
use crate::ir::uniformity::Node;
use crate::plan::{Binding, Local, Set, Source, Statement, Test};

/// The ways in which a statement may end.
#[derive(Clone, Copy, Default)]
struct Endings {
    goes_on: bool,
    breaks: bool,
    continues: bool,
    returns: bool,
}

impl Endings {
    const NONE: Self = Self { goes_on: false, breaks: false, continues: false, returns: false };
    const NEXT: Self = Self { goes_on: true, ..Self::NONE };

    fn or(self, other: Self) -> Self {
        Self {
            goes_on: self.goes_on || other.goes_on,
            breaks: self.breaks || other.breaks,
            continues: self.continues || other.continues,
            returns: self.returns || other.returns,
        }
    }

    fn may_jump(self) -> bool {
        self.breaks || self.continues || self.returns
    }
}

impl Walk<'_, '_> {
    pub fn function_body(&mut self, body: &[Statement]) {
        self.statements(body);
    }

    fn statements(&mut self, body: &[Statement]) -> Endings {
        let mut endings = Endings::NEXT;
        for statement in body {
            endings = Endings { goes_on: false, ..endings }.or(self.statement(statement));
            if !endings.goes_on {
                break;
            }
        }
        endings
    }

    fn statement(&mut self, statement: &Statement) -> Endings {
        match statement {
            Statement::Comment(_) => {}
            Statement::Declare(local) => self.variables.set(*local, self.flow),
            Statement::Set(set) => self.set(set),
            Statement::Effect(value) => _ = self.expression(|walk, to| walk.compute(*value, to)),
            Statement::If { test, origin, .. } => {
                let inside = self.test(test, *origin);
                return self.choice(inside, statement, false);
            }
            Statement::Switch { selector, origin, .. } => {
                let condition = self.expression(|walk, to| walk.operand(*selector, to));
                let inside = self.branch(condition, *selector, *origin);
                return self.choice(inside, statement, true);
            }
            Statement::Loop { body, continuing, break_if, origin } => {
                return self.repeat(statement, |walk| {
                    let mut endings = walk.loop_body(body);
                    if endings.goes_on {
                        walk.statements(continuing);
                        break_if.iter().for_each(|test| walk.leave_unless(test, *origin));
                        endings.breaks |= break_if.is_some();
                    }
                    endings
                });
            }
            Statement::For { start, test, step, body, origin } => {
                start.iter().for_each(|start| self.set(start));
                return self.repeat(statement, |walk| {
                    walk.leave_unless(test, *origin);
                    let endings = walk.loop_body(body);
                    step.iter().for_each(|step| walk.set(step));
                    Endings { breaks: true, ..endings }
                });
            }
            Statement::Break(_) => {
                self.arrive_after_break();
                return Endings { breaks: true, ..Endings::NONE };
            }
            Statement::Continue(_) => {
                self.arrive_at_continuing();
                return Endings { continues: true, ..Endings::NONE };
            }
            Statement::Return(value, _) => {
                let result = self.graph.signatures[self.id.index()].result;
                self.graph.taint.link(self.flow, result);
                self.operand(*value, result);
                return Endings { returns: true, ..Endings::NONE };
            }
        }
        Endings::NEXT
    }

    fn arrive_after_break(&mut self) {
        if let Some(merge) = self.breaks.last_mut() {
            self.variables.arrive(merge, &mut self.graph.taint);
        }
    }

    fn arrive_at_continuing(&mut self) {
        if let Some(merge) = self.continues.last_mut() {
            self.variables.arrive(merge, &mut self.graph.taint);
        }
    }

    /// An `if` or a `switch`, whose arms run in the flow `inside`.
    fn choice(&mut self, inside: Node, statement: &Statement, is_switch: bool) -> Endings {
        let (before, mut merge) = (self.flow, self.variables.merge());
        self.breaks.extend(is_switch.then(|| self.variables.merge()));
        let mut endings = Endings::default();
        let after = self.graph.taint.add(1);
        for arm in statement.bodies() {
            let start = self.variables.mark();
            self.flow = inside;
            let of_arm = self.statements(arm);
            match of_arm.goes_on {
                true if is_switch => self.arrive_after_break(),
                true => self.variables.arrive(&mut merge, &mut self.graph.taint),
                false => {}
            }
            self.graph.taint.link(self.flow, after);
            self.variables.restore(start);
            endings = endings.or(of_arm);
        }
        if is_switch {
            merge = self.breaks.pop().unwrap_or(merge);
            endings = Endings { goes_on: merge.is_reached, breaks: false, ..endings };
        }
        self.variables.resume(merge);
        self.flow = if endings.may_jump() { after } else { before };
        endings
    }

    /// A loop. `iteration` walks one pass of it, and tells whether another may follow.
    fn repeat(
        &mut self,
        whole: &Statement,
        iteration: impl FnOnce(&mut Self) -> Endings,
    ) -> Endings {
        let mut assigned = Vec::new();
        assigned_by(whole, &mut assigned);
        assigned.sort_unstable();
        assigned.dedup();
        let carried = assigned.into_iter().map(|local| {
            let at_top = self.graph.taint.join(&[self.variables.get(local)]);
            self.variables.set(local, at_top);
            (local, at_top)
        });
        let carried: Vec<_> = carried.collect();
        let (before, top) = (self.flow, self.graph.taint.join(&[self.flow]));
        self.flow = top;
        self.breaks.push(self.variables.merge());
        let endings = iteration(self);
        if endings.goes_on {
            self.graph.taint.link(self.flow, top);
            for (local, at_top) in carried {
                self.graph.taint.link(self.variables.get(local), at_top);
            }
        }
        if let Some(merge) = self.breaks.pop() {
            self.variables.resume(merge);
        }
        if !endings.returns {
            self.flow = before;
        }
        Endings { goes_on: endings.breaks, returns: endings.returns, ..Endings::NONE }
    }

    /// Walks as far as the loop's `continuing`, which it `goes_on` to.
    fn loop_body(&mut self, body: &[Statement]) -> Endings {
        self.continues.push(self.variables.merge());
        let endings = self.statements(body);
        if endings.goes_on {
            self.arrive_at_continuing();
        }
        if let Some(merge) = self.continues.pop() {
            self.variables.resume(merge);
        }
        Endings { goes_on: endings.goes_on || endings.continues, continues: false, ..endings }
    }

    fn leave_unless(&mut self, test: &Test, origin: Origin) {
        self.flow = self.test(test, origin);
        self.arrive_after_break();
    }

    fn set(&mut self, set: &Set) {
        let node = match &set.source {
            Source::Compute(value) => self.expression(|walk, to| walk.compute(*value, to)),
            Source::Use(value) => self.expression(|walk, to| walk.operand(*value, to)),
            Source::Local(local) => self.local(*local),
            Source::Number(_) => self.flow,
            Source::Test(test) => self.test(test, set.origin),
        };
        match set.binding {
            Binding::Let => self.variables.bind(set.local, node),
            Binding::Var | Binding::Assign => self.variables.set(set.local, node),
        }
    }
}

fn assigned_by(statement: &Statement, found: &mut Vec<Local>) {
    let set = match statement {
        Statement::Set(set) => Some(set),
        Statement::For { step, .. } => step.as_deref(),
        _ => None,
    };
    found.extend(set.filter(|set| set.binding == Binding::Assign).map(|set| set.local));
    statement.bodies().flatten().for_each(|inner| assigned_by(inner, found));
}
