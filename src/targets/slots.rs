//! Numbers the bindings for a target that has no bind groups.
//!
//! A binding keeps the number of its Direct3D register where that is free. The others follow in
//! the order of their groups, each on the lowest free numbers.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use super::Refusal;
use crate::dxil::Register;
use crate::interface::{Binding, Lookup, Source};

/// One run of numbers, such as Metal's buffer slots.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Table {
    /// What a slot is called, in the singular.
    pub name: &'static str,
    pub space: u32,
    pub length: u32,
}

/// What a binding asks for.
pub struct Wish {
    pub table: Table,
    pub number: Option<u32>,
    pub count: u32,
}

#[derive(Clone, Copy)]
pub struct Placed<'a> {
    pub binding: &'a Binding,
    pub table: Table,
    pub number: u32,
}

impl Placed<'_> {
    pub fn key(&self) -> naga::ResourceBinding {
        let slot = self.binding.slot;
        naga::ResourceBinding { group: slot.group, binding: slot.binding }
    }
}

/// The register that a binding stands for. A counter leaves it to its buffer.
pub fn own_register(binding: &Binding) -> Option<Register> {
    match binding.source {
        Source::Register(register)
            if !binding.is_counter()
                && matches!(binding.lookup, Lookup::Fixed | Lookup::Unsized { .. }) =>
        {
            Some(register)
        }
        _ => None,
    }
}

/// Its register's number, for a target that has no register spaces.
pub fn own_number(binding: &Binding) -> Option<u32> {
    own_register(binding).filter(|register| register.space == 0).map(|register| register.index)
}

/// `spill` names the table for a binding that did not get the number that it wished for.
pub fn assign(
    bindings: &[Binding],
    wish: impl Fn(&Binding) -> Option<Wish>,
    mut spill: impl FnMut(&Binding, Table) -> Table,
) -> Result<Vec<Placed<'_>>, Refusal> {
    let mut sorted: Vec<_> = bindings.iter().collect();
    sorted.sort_by_key(|binding| binding.slot);
    let mut tables = BTreeMap::<Table, Taken>::new();
    let (mut placed, mut waiting) = (Vec::new(), Vec::new());
    for binding in sorted {
        let Some(Wish { table, number, count }) = wish(binding) else { continue };
        match number.filter(|&n| tables.entry(table).or_default().take(n, count, table.length)) {
            Some(number) => placed.push(Placed { binding, table, number }),
            None => waiting.push((binding, spill(binding, table), count)),
        }
    }
    for (binding, table, count) in waiting {
        let number = tables.entry(table).or_default().take_next(count, table.length);
        let number = number.ok_or_else(|| {
            let Table { name, length, .. } = table;
            Refusal::new(format!("all {length} {name} slots are taken before `{}`", binding.name))
        })?;
        placed.push(Placed { binding, table, number });
    }
    placed.sort_by_key(|placed| placed.binding.slot);
    Ok(placed)
}

/// A comment that tells the host what to bind where.
pub fn legend(placed: &[Placed<'_>], slot: impl Fn(&Placed<'_>) -> String) -> String {
    let mut text = String::new();
    for placed in placed {
        let (name, source) = (&placed.binding.name, placed.binding.origin());
        let part = if placed.binding.is_counter() { "the counter of " } else { "" };
        let _ = writeln!(text, "// {}: {name}, from {part}{source}", slot(placed));
    }
    text
}

#[derive(Default)]
struct Taken {
    /// The start and end of each run. They do not overlap.
    runs: BTreeSet<(u32, u32)>,
    /// Where the search for free numbers goes on.
    next: u32,
}

impl Taken {
    fn take(&mut self, start: u32, count: u32, length: u32) -> bool {
        let end = start.checked_add(count).filter(|&end| end <= length);
        let free = end.filter(|&end| self.end_before(end) <= start);
        free.is_some_and(|end| self.runs.insert((start, end)))
    }

    fn take_next(&mut self, count: u32, length: u32) -> Option<u32> {
        while !self.take(self.next, count, length) {
            let end = self.next.checked_add(count).filter(|&end| end <= length)?;
            self.next = self.end_before(end).max(self.next + 1);
        }
        Some(self.next)
    }

    /// The end of the last run that starts before `number`.
    fn end_before(&self, number: u32) -> u32 {
        self.runs.range(..(number, 0)).next_back().map_or(0, |&(_, end)| end)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_never_overlap_nor_leave_the_table() {
        let mut taken = Taken::default();
        assert!(taken.take(1, 2, 8));
        assert!(!taken.take(2, 1, 8) && !taken.take(0, 2, 8) && !taken.take(7, 2, 8));
        assert!(!taken.take(u32::MAX, 2, u32::MAX));
        assert!(taken.take(4, 1, 8));
        let found = [1, 1, 2, 1, 1].map(|count| taken.take_next(count, 8));
        assert_eq!(found, [Some(0), Some(3), Some(5), Some(7), None]);
    }
}
