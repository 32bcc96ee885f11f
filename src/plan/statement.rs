//! The statement tree.

use super::{Local, Test};
use crate::ir::{Origin, Value};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    /// Runs the value's instruction.
    Compute(Value),
    /// Reads the value's local, or computes it if it has none.
    Use(Value),
    Local(Local),
    Number(u32),
    Test(Box<Test>),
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
        start: Option<Box<Set>>,
        test: Test,
        step: Option<Box<Set>>,
        body: Vec<Self>,
        origin: Origin,
    },
    /// One line, without its `//`. Only [`super::mark_inlined_calls`] makes these.
    Comment(String),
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

    /// Whether it has no statements inside.
    pub fn is_simple(&self) -> bool {
        !matches!(
            self,
            Self::If { .. } | Self::Switch { .. } | Self::Loop { .. } | Self::For { .. }
        )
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
        !self.is_simple() && self.bodies().any(|body| body.iter().any(wanted))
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
            Self::If { then, otherwise, .. } => ends_in_exit(otherwise) && ends_in_exit(then),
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
