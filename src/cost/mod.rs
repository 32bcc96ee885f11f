//! What a shader's DXIL asks for: instructions by kind, and values that are live at once.
//!
//! A driver compiles DXIL again, so none of this is the cost of any GPU's code.

mod kind;
mod liveness;

use std::iter::Sum;
use std::ops::Index;

use serde::ser::{Serialize, SerializeMap, Serializer};

pub use kind::Kind;

use crate::bitcode::{FunctionId, Module};
use crate::finding::InstructionId;

/// For wherever the figures are shown.
pub const CAVEAT: &str =
    "These figures describe the DXIL, not the code that a GPU's driver makes of it.";

/// A number for each [`Kind`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts([u64; Kind::ALL.len()]);

impl Index<Kind> for Counts {
    type Output = u64;

    fn index(&self, kind: Kind) -> &u64 {
        &self.0[kind as usize]
    }
}

impl Sum<(Kind, u64)> for Counts {
    fn sum<I: Iterator<Item = (Kind, u64)>>(parts: I) -> Self {
        let mut counts = Self::default();
        parts.for_each(|(kind, count)| counts.0[kind as usize] += count);
        counts
    }
}

/// Of one entry point. Each instruction counts once, however often it runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cost {
    pub counts: Counts,
    /// The most 32-bit registers that any one of its functions has in use.
    pub peak_live: u32,
    /// The first instruction after which that many are.
    pub peak_at: Option<InstructionId>,
}

/// One of the numbers of a [`Cost`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Figure {
    Count(Kind),
    PeakLive,
}

impl Figure {
    pub fn all() -> impl Iterator<Item = Self> {
        Kind::ALL.into_iter().map(Self::Count).chain([Self::PeakLive])
    }

    /// As in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Count(kind) => kind.name(),
            Self::PeakLive => "peak_live",
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Count(kind) => kind.name(),
            Self::PeakLive => "peak live",
        }
    }

    pub fn meaning(self) -> &'static str {
        match self {
            Self::Count(kind) => kind.meaning(),
            Self::PeakLive => "the most 32-bit registers that hold a value at once",
        }
    }
}

impl Cost {
    /// Of the module's `functions`. Cheaper than [`Costs`] where they are few of many.
    pub fn of(module: &Module, functions: &[FunctionId]) -> Self {
        Costs::of_some(module, |function| functions.contains(&function)).total(functions)
    }

    pub fn get(&self, figure: Figure) -> u64 {
        match figure {
            Figure::Count(kind) => self.counts[kind],
            Figure::PeakLive => self.peak_live.into(),
        }
    }

    /// Such as `alu 40 to 44 (+4)`, for each figure that differs.
    pub fn changes_to(&self, new: &Self) -> Vec<String> {
        let change = |figure: Figure| {
            let (name, old, new) = (figure.title(), self.get(figure), new.get(figure));
            (old != new).then(|| format!("{name} {old} to {new} ({:+})", new as i64 - old as i64))
        };
        Figure::all().filter_map(change).collect()
    }
}

impl Serialize for Cost {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        Figure::all()
            .try_for_each(|figure| map.serialize_entry(figure.name(), &self.get(figure)))?;
        map.end()
    }
}

/// What is known of one instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Item {
    /// `None` for what only debuggers read.
    pub kind: Option<Kind>,
    /// The registers in use after it.
    pub live: u32,
}

/// An [`Item`] for each instruction, by function.
pub struct Costs(Vec<Vec<Item>>);

impl Costs {
    pub fn new(module: &Module) -> Self {
        Self::of_some(module, |_| true)
    }

    fn of_some(module: &Module, is_wanted: impl Fn(FunctionId) -> bool) -> Self {
        let items = |function: FunctionId| {
            let body = module[function].body.as_ref().filter(|_| is_wanted(function))?;
            let kinds = body.insts.iter().map(|it| Kind::of(module, &it.kind));
            let live = liveness::registers(module, body);
            Some(kinds.zip(live).map(|(kind, live)| Item { kind, live }).collect())
        };
        Self(module.function_ids().map(|function| items(function).unwrap_or_default()).collect())
    }

    pub fn get(&self, id: InstructionId) -> Option<Item> {
        self.0.get(id.function as usize)?.get(id.index as usize).copied()
    }

    pub fn ids(&self) -> impl Iterator<Item = InstructionId> {
        let ids = |(items, function): (&Vec<Item>, u32)| {
            (0..items.len() as u32).map(move |index| InstructionId { function, index })
        };
        self.0.iter().zip(0..).flat_map(ids)
    }

    pub fn total(&self, functions: &[FunctionId]) -> Cost {
        let items = || {
            functions.iter().flat_map(|&FunctionId(function)| {
                let items = self.0.get(function as usize).into_iter().flatten();
                items.zip(0..).map(move |(item, index)| (InstructionId { function, index }, item))
            })
        };
        let peak = items().min_by_key(|(_, item)| std::cmp::Reverse(item.live));
        Cost {
            counts: items().filter_map(|(_, item)| Some((item.kind?, 1))).sum(),
            peak_live: peak.map_or(0, |(_, item)| item.live),
            peak_at: peak.filter(|(_, item)| item.live > 0).map(|(id, _)| id),
        }
    }
}
