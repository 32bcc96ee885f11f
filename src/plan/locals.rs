//! The local variables of a function, and which values they hold.

use super::{Source, Statement, Test};
use crate::ir::{Function, NumberOfValue, Type, Value};

/// A `let`, a `var` or a parameter of the function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Local(pub u32);

impl Local {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Where a value is computed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placement {
    /// Nowhere.
    Unused,
    /// At each use.
    Inline,
    /// In a statement of its own, for its effect alone.
    Effect,
    /// Once, into a local.
    Named,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
}

#[derive(Clone, Debug)]
pub struct LocalInfo {
    pub ty: Type,
    /// The value that it is named after; absent for one that only steers control flow.
    pub value: Value,
    /// Its name where the value offers none.
    pub role: &'static str,
}

#[derive(Clone, Debug)]
pub struct Locals {
    pub placements: Vec<Placement>,
    /// The local that holds each value. Several values may share one.
    homes: NumberOfValue,
    pub list: Vec<LocalInfo>,
}

impl Locals {
    pub fn new(function: &Function, placements: Vec<Placement>) -> Self {
        let homes = NumberOfValue::with_room_for(placements.len());
        let list = Vec::with_capacity(placements.len() / 8);
        let mut locals = Self { homes, placements, list };
        for &param in function.blocks.iter().take(1).flat_map(|entry| &entry.params) {
            let local = locals.add(function[param].ty, param, "arg");
            locals.set_home(param, local);
        }
        locals
    }

    /// Gives `value` a local of its own.
    pub fn add_home(&mut self, function: &Function, value: Value) -> Local {
        let local = self.add(function[value].ty, value, "v");
        self.set_home(value, local);
        local
    }

    pub fn set_home(&mut self, value: Value, local: Local) {
        self.homes.set(value, local.0);
    }

    /// Makes room for the function's newest value, and names it.
    pub fn push_named(&mut self, local: Local) {
        self.set_home(Value(self.placements.len() as u32), local);
        self.placements.push(Placement::Named);
    }

    pub fn add(&mut self, ty: Type, value: Value, role: &'static str) -> Local {
        self.list.push(LocalInfo { ty, value, role });
        Local(self.list.len() as u32 - 1)
    }

    pub fn home(&self, value: Value) -> Option<Local> {
        self.homes.get(value).map(Local)
    }

    /// The value whose instruction `source` spells out, if it does.
    pub fn computed(&self, source: &Source) -> Option<Value> {
        match *source {
            Source::Compute(value) => Some(value),
            Source::Use(value) if self.home(value).is_none() => Some(value),
            _ => None,
        }
    }

    /// Visits the locals that a use of `value` reads. Inlining bounds the depth.
    pub fn read_by(&self, function: &Function, value: Value, visit: &mut impl FnMut(Local)) {
        match self.home(value) {
            Some(local) => visit(local),
            None => self.read_by_operands(function, value, visit),
        }
    }

    pub fn read_by_operands(
        &self,
        function: &Function,
        value: Value,
        visit: &mut impl FnMut(Local),
    ) {
        for &arg in function[value].args.iter() {
            match self.home(arg) {
                Some(local) => visit(local),
                None if function[arg].op.is_floating() => {}
                None => self.read_by_operands(function, arg, visit),
            }
        }
    }

    pub fn read_by_source(
        &self,
        function: &Function,
        source: &Source,
        visit: &mut impl FnMut(Local),
    ) {
        match source {
            Source::Compute(value) => self.read_by_operands(function, *value, visit),
            Source::Use(value) => self.read_by(function, *value, visit),
            Source::Local(local) => visit(*local),
            Source::Number(_) => {}
            Source::Test(test) => self.read_by_test(function, test, visit),
        }
    }

    /// Visits the locals that a statement, or any inside it, reads or assigns.
    pub fn mentioned_by(
        &self,
        function: &Function,
        statement: &Statement,
        visit: &mut impl FnMut(Local, Access),
    ) {
        let mut read = |local| visit(local, Access::Read);
        let mut sets = [None, None];
        match statement {
            Statement::Set(set) => sets[0] = Some(set),
            Statement::Effect(value) => self.read_by_operands(function, *value, &mut read),
            Statement::If { test, .. } | Statement::Loop { break_if: Some(test), .. } => {
                self.read_by_test(function, test, &mut read)
            }
            Statement::Switch { selector: value, .. } | Statement::Return(value, _) => {
                self.read_by(function, *value, &mut read)
            }
            Statement::For { start, test, step, .. } => {
                self.read_by_test(function, test, &mut read);
                sets = [start.as_deref(), step.as_deref()];
            }
            _ => {}
        }
        for set in sets.into_iter().flatten() {
            self.read_by_source(function, &set.source, &mut |local| visit(local, Access::Read));
            visit(set.local, Access::Write);
        }
        if !statement.is_simple() {
            statement.bodies().flatten().for_each(|it| self.mentioned_by(function, it, visit));
        }
    }

    pub fn read_by_test(&self, function: &Function, test: &Test, visit: &mut impl FnMut(Local)) {
        match test {
            Test::Always(_) => {}
            Test::Branch { block, .. } => {
                self.read_by(function, function[*block].terminator.operand(), visit)
            }
            Test::Compare { value, .. } => self.read_by_operands(function, *value, visit),
            Test::Equals { local, .. } => visit(*local),
            Test::All(terms) | Test::Any(terms) => {
                terms.iter().for_each(|term| self.read_by_test(function, term, visit))
            }
        }
    }
}
