//! The statement tree, and the local variables that it mentions.

use crate::ir::{Function, Origin, Type, Value};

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
    /// By value: the local that holds it. Several values may share one.
    pub homes: Vec<Option<Local>>,
    pub list: Vec<LocalInfo>,
}

impl Locals {
    pub fn new(function: &Function, placements: Vec<Placement>) -> Self {
        let mut locals = Self { homes: vec![None; placements.len()], placements, list: Vec::new() };
        for &param in function.blocks.iter().take(1).flat_map(|entry| &entry.params) {
            locals.homes[param.index()] = Some(locals.add(function[param].ty, param, "arg"));
        }
        locals
    }

    pub fn add(&mut self, ty: Type, value: Value, role: &'static str) -> Local {
        self.list.push(LocalInfo { ty, value, role });
        Local(self.list.len() as u32 - 1)
    }

    pub fn home(&self, value: Value) -> Option<Local> {
        self.homes[value.index()]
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
        function[value].args.iter().for_each(|&arg| self.read_by(function, arg, visit));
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

    pub fn read_by_test(&self, function: &Function, test: &Test, visit: &mut impl FnMut(Local)) {
        match test {
            Test::Always(_) => {}
            Test::Value { value, .. } => self.read_by(function, *value, visit),
            Test::Equals { local, .. } => visit(*local),
            Test::All(terms) | Test::Any(terms) => {
                terms.iter().for_each(|term| self.read_by_test(function, term, visit))
            }
        }
    }
}

/// A condition.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Test {
    Always(bool),
    Value {
        value: Value,
        negated: bool,
        origin: Origin,
    },
    /// A boolean local equals 1 when it is true.
    Equals {
        local: Local,
        number: u32,
        negated: bool,
    },
    All(Vec<Test>),
    Any(Vec<Test>),
}

impl Test {
    pub fn negated(self) -> Self {
        let each = |terms: Vec<Self>| terms.into_iter().map(Self::negated).collect();
        match self {
            Self::Always(holds) => Self::Always(!holds),
            Self::Value { value, negated, origin } => {
                Self::Value { value, negated: !negated, origin }
            }
            Self::Equals { local, number, negated } => {
                Self::Equals { local, number, negated: !negated }
            }
            Self::All(terms) => Self::Any(each(terms)),
            Self::Any(terms) => Self::All(each(terms)),
        }
    }

    pub fn all(terms: impl IntoIterator<Item = Self>) -> Self {
        let mut kept = Vec::new();
        for term in terms {
            match term {
                Self::Always(true) => {}
                Self::Always(false) => return term,
                Self::All(inner) => kept.extend(inner),
                _ => kept.push(term),
            }
        }
        if kept.len() > 1 { Self::All(kept) } else { kept.pop().unwrap_or(Self::Always(true)) }
    }

    pub fn any(terms: impl IntoIterator<Item = Self>) -> Self {
        Self::all(terms.into_iter().map(Self::negated)).negated()
    }

    /// How many comparisons it joins.
    pub fn size(&self) -> usize {
        match self {
            Self::All(terms) | Self::Any(terms) => terms.iter().map(Self::size).sum(),
            _ => 1,
        }
    }

    /// That of its first branch.
    pub fn origin(&self) -> Origin {
        match self {
            Self::Value { origin, .. } => *origin,
            Self::All(terms) | Self::Any(terms) => terms.first().map_or(Origin::NONE, Self::origin),
            Self::Always(_) | Self::Equals { .. } => Origin::NONE,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    /// Runs the value's instruction.
    Compute(Value),
    /// Reads the value's local, or computes it if it has none.
    Use(Value),
    Local(Local),
    Number(u32),
    Test(Test),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding {
    Let,
    Var,
    /// The local is declared already.
    Assign,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Set {
    pub local: Local,
    pub source: Source,
    pub binding: Binding,
    pub origin: Origin,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Case {
    pub values: Vec<u32>,
    pub is_default: bool,
    pub body: Vec<Statement>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Statement {
    /// A `var` with no initial value.
    Declare(Local),
    Set(Set),
    /// A store, a discard or a call.
    Effect(Value),
    If {
        test: Test,
        then: Vec<Self>,
        otherwise: Vec<Self>,
        origin: Origin,
    },
    Switch {
        selector: Value,
        cases: Vec<Case>,
        origin: Origin,
    },
    Loop {
        body: Vec<Self>,
        continuing: Vec<Self>,
        break_if: Option<Test>,
        origin: Origin,
    },
    /// A `while` where it has neither `start` nor `step`.
    For {
        start: Option<Set>,
        test: Test,
        step: Option<Set>,
        body: Vec<Self>,
        origin: Origin,
    },
    Break(Origin),
    Continue(Origin),
    /// Absent for no result, and for a zero where control cannot arrive.
    Return(Value, Origin),
}

impl Statement {
    pub fn assign(local: Local, source: Source, origin: Origin) -> Self {
        Self::Set(Set { local, source, binding: Binding::Assign, origin })
    }

    pub fn when(test: Test, then: Vec<Self>, origin: Origin) -> Self {
        Self::If { test, then, otherwise: Vec::new(), origin }
    }

    /// The statement lists directly inside it.
    pub fn bodies(&self) -> impl Iterator<Item = &Vec<Self>> {
        let (cases, pair): (&[Case], _) = match self {
            Self::If { then, otherwise, .. } => (&[], [Some(then), Some(otherwise)]),
            Self::Loop { body, continuing, .. } => (&[], [Some(body), Some(continuing)]),
            Self::For { body, .. } => (&[], [Some(body), None]),
            Self::Switch { cases, .. } => (cases, [None, None]),
            _ => (&[], [None, None]),
        };
        cases.iter().map(|case| &case.body).chain(pair.into_iter().flatten())
    }

    pub fn bodies_mut(&mut self) -> impl Iterator<Item = &mut Vec<Self>> {
        let (cases, pair): (&mut [Case], _) = match self {
            Self::If { then, otherwise, .. } => (&mut [], [Some(then), Some(otherwise)]),
            Self::Loop { body, continuing, .. } => (&mut [], [Some(body), Some(continuing)]),
            Self::For { body, .. } => (&mut [], [Some(body), None]),
            Self::Switch { cases, .. } => (cases, [None, None]),
            _ => (&mut [], [None, None]),
        };
        cases.iter_mut().map(|case| &mut case.body).chain(pair.into_iter().flatten())
    }

    fn holds(&self, wanted: fn(&Self) -> bool) -> bool {
        self.bodies().flatten().any(wanted)
    }

    /// Whether it may break out of the loop or switch around it.
    pub fn may_break(&self) -> bool {
        match self {
            Self::Break(_) => true,
            Self::If { .. } => self.holds(Self::may_break),
            _ => false,
        }
    }

    /// Whether it may continue the loop around it.
    pub fn may_continue(&self) -> bool {
        match self {
            Self::Continue(_) => true,
            Self::If { .. } | Self::Switch { .. } => self.holds(Self::may_continue),
            _ => false,
        }
    }

    pub fn may_return(&self) -> bool {
        matches!(self, Self::Return(..)) || self.holds(Self::may_return)
    }

    /// Whether control never gets past it. A loop never counts, since naga does not look into one.
    pub fn is_exit(&self) -> bool {
        match self {
            Self::Break(_) | Self::Continue(_) | Self::Return(..) => true,
            Self::If { .. } => self.bodies().all(|body| ends_in_exit(body)),
            Self::Switch { .. } => {
                self.bodies().all(|body| ends_in_exit(body)) && !self.holds(Self::may_break)
            }
            _ => false,
        }
    }
}

pub fn ends_in_exit(body: &[Statement]) -> bool {
    body.last().is_some_and(Statement::is_exit)
}
