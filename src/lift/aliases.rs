//! Pointers that may lead into either of several variables.
//!
//! A pointer is one variable and an offset, so such variables are laid end to end in one. Which
//! they are shows only while lifting, and a loop's back edge comes last: the shader is lifted again.

use rustc_hash::FxHashMap;

use super::{Lifted, Lifter, Outcome, Refusal, Target, malformed};
use crate::bitcode::GlobalId;
use crate::finding::{Code, Site};
use crate::ir::{Module, Variable, VariableId, VariableKind};

/// What declares a variable in the DXIL.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Declaration {
    Global(GlobalId),
    Alloca(Site),
}

#[derive(Default)]
pub struct Aliases {
    declared_by: FxHashMap<VariableId, Declaration>,
    /// Sets of variables that one pointer may lead into.
    sets: Vec<Vec<VariableId>>,
    /// From the first lift: one variable for each set.
    merged: Vec<Variable>,
    /// The position in `merged` and the first cell there.
    places: FxHashMap<Declaration, (usize, u32)>,
}

impl Aliases {
    fn unite(&mut self, pair: [VariableId; 2]) {
        let meets = |set: &mut Vec<_>| pair.iter().any(|it| set.contains(it));
        let mut united: Vec<_> = self.sets.extract_if(.., meets).flatten().chain(pair).collect();
        united.sort();
        united.dedup();
        self.sets.push(united);
    }

    /// What a second lift needs, if the first, which gave `module`, found any set.
    pub fn for_second_lift(&self, module: &Module) -> Option<Self> {
        let mut next = Self::default();
        for set in &self.sets {
            let mut merged =
                Variable { cells: 0, initializer: None, ..module[*set.first()?].clone() };
            for id in set {
                let (part, declaration) = (&module[*id], self.declared_by.get(id)?.clone());
                // Each inlined call has its own copy of an alloca, and one place serves them all.
                if next.places.contains_key(&declaration) {
                    continue;
                }
                next.places.insert(declaration, (next.merged.len(), merged.cells));
                if let Some(bits) = &part.initializer {
                    let all = merged.initializer.get_or_insert_default();
                    all.resize(merged.cells as usize, 0);
                    all.extend(bits);
                }
                if part.kind != VariableKind::Table {
                    merged.kind = part.kind;
                }
                merged.cells = merged.cells.saturating_add(part.cells);
            }
            merged.initializer.iter_mut().for_each(|bits| bits.resize(merged.cells as usize, 0));
            next.merged.push(merged);
        }
        (!next.merged.is_empty()).then_some(next)
    }
}

impl Lifter<'_> {
    /// A pointer to the start of a variable, which `declare` makes unless it is part of a merged one.
    pub(super) fn pointer_to(
        &mut self,
        declaration: Declaration,
        declare: impl FnOnce(&mut Self) -> Outcome<VariableId>,
    ) -> Outcome {
        let aliases = &self.shared.aliases;
        let (variable, start) = match aliases.places.get(&declaration) {
            Some(&(set, start)) => {
                let add = || self.b.module.add_variable(aliases.merged[set].clone());
                (*self.merged_variables.entry(set).or_insert_with(add), start)
            }
            None => {
                let variable = declare(self)?;
                self.shared.aliases.declared_by.insert(variable, declaration);
                (variable, 0)
            }
        };
        Ok(Lifted::Pointer(Target::Variable(variable), self.b.u32(start)))
    }

    pub(super) fn is_merged(&self, variable: VariableId) -> bool {
        self.merged_variables.values().any(|&merged| merged == variable)
    }

    pub(super) fn common_target(&mut self, first: Target, second: Target) -> Outcome<Target> {
        let pair = match (first, second) {
            (Target::Unknown, only) | (only, Target::Unknown) => return Ok(only),
            _ if first == second => return Ok(first),
            (Target::Variable(a), Target::Variable(b)) => [a, b],
            _ => return Err(malformed("a pointer may lead to either of two resources")),
        };
        let [a, b] = pair.map(|id| &self.b.module[id]);
        let (aliases, bytes) = (&mut self.shared.aliases, &self.shared.byte_addressed);
        let is_plain = |id| aliases.declared_by.contains_key(id) && !bytes.contains(id);
        let is_one_space = (a.kind == VariableKind::Shared) == (b.kind == VariableKind::Shared);
        if !aliases.merged.is_empty()
            || a.cell != b.cell
            || !is_one_space
            || !pair.iter().all(is_plain)
        {
            let message = "a pointer may lead into either of two variables of different layouts";
            return Err(Refusal::New(Code::NotImplemented, message.to_owned()));
        }
        // A write through the pointer must not seem to go to a constant.
        let target = if a.kind == VariableKind::Table { second } else { first };
        aliases.unite(pair);
        Ok(target)
    }
}
