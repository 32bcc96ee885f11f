//! The set of DXIL instructions behind each node. Sets share structure, so joining costs one entry.

use rustc_hash::FxHashSet;

use crate::finding::{InstructionId, Site};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Origin(u32);

impl Origin {
    pub const NONE: Self = Self(0);
}

#[derive(Clone, Copy, Debug)]
struct Node {
    /// The instruction that the set started from.
    main: InstructionId,
    parts: Option<(Origin, Origin)>,
}

#[derive(Clone, Debug, Default)]
pub struct Origins {
    nodes: Vec<Node>,
}

impl Origins {
    pub fn of(&mut self, instruction: InstructionId) -> Origin {
        self.push(Node { main: instruction, parts: None })
    }

    pub fn reserve(&mut self, additional: usize) {
        self.nodes.reserve(additional);
    }

    /// Both sets. The main instruction stays that of `main`.
    #[inline]
    pub fn join(&mut self, main: Origin, other: Origin) -> Origin {
        if other == Origin::NONE || other == main {
            return main;
        }
        match self.node(main) {
            None => other,
            Some(Node { parts: Some((_, last)), .. }) if last == other => main,
            Some(node) => self.push(Node { main: node.main, parts: Some((main, other)) }),
        }
    }

    pub fn main(&self, origin: Origin) -> Option<InstructionId> {
        self.node(origin).map(|node| node.main)
    }

    pub fn site(&self, origin: Origin) -> Site {
        self.main(origin).map_or(Site::Module, Site::Instruction)
    }

    /// The whole set, sorted.
    pub fn instructions(&self, origin: Origin) -> Vec<InstructionId> {
        let mut found = Vec::new();
        let mut seen = FxHashSet::default();
        let mut pending = vec![origin];
        while let Some(origin) = pending.pop() {
            match self.node(origin) {
                Some(Node { parts: Some((a, b)), .. }) if seen.insert(origin) => {
                    pending.extend([a, b])
                }
                Some(Node { parts: None, main }) => found.push(main),
                _ => {}
            }
        }
        found.sort_unstable();
        found.dedup();
        found
    }

    /// Tells which sets hold one of `wanted`, after one sweep over them all.
    pub fn holding_any(&self, wanted: &[InstructionId]) -> impl Fn(Origin) -> bool + use<> {
        // A table and no set, since a click can select a block of 50,000 instructions.
        let mut table: Vec<Vec<bool>> = Vec::new();
        for id in wanted {
            let (function, index) = (id.function as usize, id.index as usize);
            table.resize(table.len().max(function + 1), Vec::new());
            let row = &mut table[function];
            row.resize(row.len().max(index + 1), false);
            row[index] = true;
        }
        let is_wanted = |id: InstructionId| {
            table.get(id.function as usize).and_then(|row| row.get(id.index as usize))
                == Some(&true)
        };
        let mut holds = vec![false];
        for node in &self.nodes {
            holds.push(match node.parts {
                Some((a, b)) => holds[a.0 as usize] || holds[b.0 as usize],
                None => is_wanted(node.main),
            });
        }
        move |origin| holds[origin.0 as usize]
    }

    /// Each instruction in one of `sets`, with the place of the first set that holds it. One sweep,
    /// however much the sets overlap. An instruction that was lifted twice comes twice.
    pub fn first_holders(&self, sets: impl Iterator<Item = Origin>) -> Vec<(InstructionId, usize)> {
        let mut first = vec![usize::MAX; self.nodes.len() + 1];
        for (place, set) in sets.enumerate() {
            first[set.0 as usize] = first[set.0 as usize].min(place);
        }
        let mut found = Vec::new();
        for (index, node) in self.nodes.iter().enumerate().rev() {
            let place = first[index + 1];
            match node.parts {
                _ if place == usize::MAX => {}
                Some((a, b)) => {
                    for part in [a.0 as usize, b.0 as usize] {
                        first[part] = first[part].min(place);
                    }
                }
                None => found.push((node.main, place)),
            }
        }
        found.reverse();
        found
    }

    /// Each instruction that was lifted, and whether one of `sets` holds it.
    #[cfg(feature = "gui")]
    pub fn held_by(&self, sets: Vec<Origin>) -> rustc_hash::FxHashMap<InstructionId, bool> {
        let mut is_held = vec![false; self.nodes.len() + 1];
        sets.into_iter().for_each(|set| is_held[set.0 as usize] = true);
        let mut found = rustc_hash::FxHashMap::default();
        for (index, node) in self.nodes.iter().enumerate().rev() {
            let is_this_held = is_held[index + 1];
            match node.parts {
                Some((a, b)) => [a, b].iter().for_each(|it| is_held[it.0 as usize] |= is_this_held),
                None => *found.entry(node.main).or_default() |= is_this_held,
            }
        }
        found
    }

    fn node(&self, origin: Origin) -> Option<Node> {
        self.nodes.get((origin.0 as usize).checked_sub(1)?).copied()
    }

    fn push(&mut self, node: Node) -> Origin {
        self.nodes.push(node);
        Origin(self.nodes.len() as u32)
    }
}
