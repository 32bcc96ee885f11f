//! The conditions of statements.

use super::Local;
use crate::ir::{BlockId, Math, Value};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Test {
    Always(bool),
    /// The condition of the block's branch.
    Branch {
        block: BlockId,
        negated: bool,
    },
    /// The operands of a comparison, under another operator.
    Compare {
        value: Value,
        math: Math,
        negated: bool,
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
            Self::Branch { block, negated } => Self::Branch { block, negated: !negated },
            Self::Compare { value, math, negated } => {
                Self::Compare { value, math, negated: !negated }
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
}
