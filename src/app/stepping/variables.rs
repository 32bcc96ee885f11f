//! The HLSL variables that debug info names, with all that one lane assigns to them.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::path::{Path, Turn};
use crate::bitcode::{InstKind, Operand};
use crate::dxil::debug::{FileId, Home, Lines, Stack, VariablePart};
use crate::finding::InstructionId;
use crate::interp::Scalar;

pub struct Variable {
    /// Such as `light.color`.
    pub name: Arc<str>,
    home: Home,
    /// For each component, its assignments in order, with their place in the turn's value.
    components: Vec<Vec<(Turn, Scalar, usize)>>,
}

/// A variable at one moment.
pub struct Reading<'a> {
    pub name: &'a str,
    /// `None` for one that has no value yet, or that the compiler did away with.
    pub components: Vec<Option<Scalar>>,
    /// For each component, the turn that made it, and its place in that turn's value.
    pub origins: Vec<Option<(Turn, usize)>>,
    /// Of the latest assignment.
    pub assigned: Turn,
}

/// A place in the list of variables, and when it is assigned to.
type Assignments = (usize, Vec<Turn>);

#[derive(Default)]
pub struct Variables {
    list: Vec<Variable>,
    /// For a line of a file, the variables that it assigns to, and when.
    by_line: FxHashMap<(FileId, usize), Vec<Assignments>>,
}

impl Variable {
    fn at(&self, turn: Turn) -> Option<Reading<'_>> {
        let latest = |all: &Vec<(Turn, Scalar, usize)>| {
            all[..all.partition_point(|it| it.0 <= turn)].last().copied()
        };
        let assigned = self.components.iter().filter_map(latest).map(|it| it.0).max()?;
        let components = self.components.iter().map(|it| Some(latest(it)?.1)).collect();
        let origins = self.components.iter().map(|it| latest(it).map(|it| (it.0, it.2))).collect();
        Some(Reading { name: &self.name, components, origins, assigned })
    }
}

impl Variables {
    pub fn along(path: &Path) -> Self {
        let info = path.shader().document.debug_info();
        let (mut all, mut places) = (Self::default(), FxHashMap::default());
        for turn in 0..path.len() {
            let id = path.instruction(turn);
            for (part, home) in info.homes_of(id).chain(stored_part(path, turn)) {
                let value = path.value(turn);
                let (first, count) =
                    part.lane.map_or((0, value.len()), |it| (it.index.into(), it.of.into()));
                let place = *places.entry((&part.path, home)).or_insert_with(|| {
                    all.list.push(Variable {
                        name: Arc::clone(&part.path),
                        home,
                        components: Vec::new(),
                    });
                    all.list.len() - 1
                });
                let components = &mut all.list[place].components;
                components.resize(count.max(components.len()), Vec::new());
                components
                    .iter_mut()
                    .skip(first)
                    .zip(value.into_iter().enumerate())
                    .for_each(|(it, (index, value))| it.push((turn, value, index)));

                // Of the lines that the instruction was inlined through, the variable's own.
                let outward: Vec<_> = info.lines.locations(id).collect();
                if let Some(at) = outward.iter().rev().nth(part.call_depth.into()) {
                    let assigned = all.by_line.entry((at.file, at.line_index())).or_default();
                    match assigned.iter_mut().find(|it| it.0 == place) {
                        Some((_, turns)) => turns.push(turn),
                        None => assigned.push((place, vec![turn])),
                    }
                }
            }
        }
        all
    }

    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    /// Those that have a value, the latest to be assigned first.
    pub fn at(&self, turn: Turn) -> Vec<Reading<'_>> {
        let mut readings: Vec<_> = self.list.iter().filter_map(|it| it.at(turn)).collect();
        readings.sort_by_key(|it| std::cmp::Reverse(it.assigned));
        readings
    }

    /// The same, of those that the innermost of these calls can see.
    pub fn in_scope(&self, turn: Turn, lines: &Lines, calls: &Stack) -> Vec<Reading<'_>> {
        let Some(frame) = calls.last() else { return self.at(turn) };
        let homes = lines.scopes_of(frame).map(|it| Home { call: frame.call, scope: Some(it) });
        let mut readings: Vec<Reading> = Vec::new();
        for home in homes.chain([Home::default()]) {
            let inner = readings.len();
            for variable in self.list.iter().filter(|it| it.home == home) {
                if readings[..inner].iter().all(|it| root(it.name) != root(&variable.name)) {
                    readings.extend(variable.at(turn));
                }
            }
        }
        readings.sort_by_key(|it| std::cmp::Reverse(it.assigned));
        readings
    }

    /// What a line last assigned, as it left them.
    pub fn on_line(&self, file: FileId, line: usize, turn: Turn) -> Vec<Reading<'_>> {
        let reading = |(place, turns): &Assignments| {
            self.list[*place].at(*turns[..turns.partition_point(|&it| it <= turn)].last()?)
        };
        let all = self.by_line.get(&(file, line)).into_iter().flatten();
        let mut readings: Vec<Reading> = all.filter_map(reading).collect();
        readings.sort_by_key(|it| std::cmp::Reverse(it.assigned));
        // Of several calls of one function, the latest.
        let mut seen = FxHashSet::default();
        readings.retain(|it| seen.insert(it.name));
        readings
    }
}

/// The variable that a path such as `light.color` starts with.
pub fn root(path: &str) -> &str {
    path.split(['.', '[']).next().unwrap_or(path)
}

/// Whether a line of source has that variable in it.
pub fn names(line: &str, path: &str) -> bool {
    line.split(|it: char| !it.is_alphanumeric() && it != '_').any(|word| word == root(path))
}

/// What a store writes, if it is a named element of a local array.
fn stored_part(path: &Path, turn: Turn) -> Option<(&VariablePart, Home)> {
    let (id, shader) = (path.instruction(turn), path.shader());
    let InstKind::Store { pointer: Operand::Inst(pointer), .. } = shader.instruction(id)?.kind
    else {
        return None;
    };
    let pointer = InstructionId { index: pointer.0, ..id };
    let variable = match shader.instruction(pointer)?.kind {
        InstKind::GetElementPtr { base: Operand::Inst(base), .. } => {
            InstructionId { index: base.0, ..id }
        }
        _ => pointer,
    };
    let storage = shader.document.debug_info().storage_of(variable)?;
    let offset = path.value(*path.visits_until(pointer, turn).last()?).first()?.bits as u32;
    let cell = storage.cells.get((offset / path.value(turn).first()?.kind.bytes()) as usize)?;
    Some((cell, storage.home))
}
