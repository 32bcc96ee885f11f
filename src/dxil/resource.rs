//! The resources that a program declares, and the ways its code refers to them.

use std::ops::Index;

use rustc_hash::FxHashMap;

use super::{Register, ResourceClass, ResourceShape};
use crate::bitcode::GlobalId;

/// A position in a program's [`Resources`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ResourceId(pub u32);

impl ResourceId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// One declaration: a resource, or an array of them in consecutive registers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Resource {
    /// What `CreateHandle` calls it, within its class.
    pub range_id: u32,
    /// Usually stripped, and then empty: [`Reflection`](super::Reflection) may still have it.
    pub name: String,
    pub space: u32,
    /// The first register; `None` in a library that leaves the choice to the linker.
    pub lower_bound: Option<u32>,
    /// How many registers it takes; `None` for an unbounded array.
    pub count: Option<u32>,
    pub shape: ResourceShape,
    /// Whether a 64-bit atomic touches it.
    pub has_64_bit_atomics: bool,
    /// The variable that a library loads for `CreateHandleForLib`.
    pub global: Option<GlobalId>,
}

impl Resource {
    pub fn class(&self) -> ResourceClass {
        self.shape.class
    }

    /// The first register, if it has one.
    pub fn register(&self) -> Option<Register> {
        Some(Register { class: self.class(), space: self.space, index: self.lower_bound? })
    }

    pub fn is_array(&self) -> bool {
        self.count != Some(1)
    }

    pub fn covers(&self, register: Register) -> bool {
        let offset = self.lower_bound.and_then(|first| register.index.checked_sub(first));
        (register.class, register.space) == (self.class(), self.space)
            && offset.is_some_and(|offset| self.count.is_none_or(|count| offset < count))
    }
}

/// All of a program's resources: read-only views, writable views, constant buffers, samplers.
#[derive(Clone, Debug, Default)]
pub struct Resources {
    list: Vec<Resource>,
    by_range: FxHashMap<(ResourceClass, u32), ResourceId>,
    by_global: FxHashMap<GlobalId, ResourceId>,
    /// Sorted by first register.
    by_register: Vec<(Register, ResourceId)>,
}

impl Resources {
    pub(super) fn new(list: Vec<Resource>) -> Self {
        let mut all = Self::default();
        all.by_range.reserve(list.len());
        all.by_register.reserve(list.len());
        for (id, resource) in (0..).map(ResourceId).zip(&list) {
            all.by_range.insert((resource.class(), resource.range_id), id);
            all.by_global.extend(resource.global.map(|global| (global, id)));
            all.by_register.extend(resource.register().map(|register| (register, id)));
        }
        all.by_register.sort_unstable();
        Self { list, ..all }
    }

    pub fn len(&self) -> usize {
        self.list.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = (ResourceId, &Resource)> {
        (0..).map(ResourceId).zip(&self.list)
    }

    /// The resource of a `CreateHandle`.
    pub fn by_range(&self, class: ResourceClass, range_id: u32) -> Option<ResourceId> {
        self.by_range.get(&(class, range_id)).copied()
    }

    /// The resource of a `CreateHandleForLib`.
    pub fn by_global(&self, global: GlobalId) -> Option<ResourceId> {
        self.by_global.get(&global).copied()
    }

    /// A resource's first register. Where a library leaves it open, it is what a linker would
    /// choose: after the bound resources of its class, in the order of declaration.
    pub fn linked_register(&self, id: ResourceId) -> Register {
        const ROOM_FOR_UNBOUNDED: u32 = 100;
        if let Some(register) = self[id].register() {
            return register;
        }
        let space_of = |it: &Resource| if it.space == u32::MAX { 0 } else { it.space };
        let (class, space) = (self[id].class(), space_of(&self[id]));
        let (mut bound_end, mut before) = (0u32, 0u32);
        for (other, resource) in
            self.iter().filter(|(_, r)| r.class() == class && space_of(r) == space)
        {
            let count = resource.count.unwrap_or(ROOM_FOR_UNBOUNDED);
            match resource.lower_bound {
                Some(first) => bound_end = bound_end.max(first.saturating_add(count)),
                None if other < id => before = before.saturating_add(count),
                None => {}
            }
        }
        Register { class, space, index: bound_end.saturating_add(before) }
    }

    /// The resource whose range holds `register`. Where ranges overlap, as a library's may, only
    /// the one that starts nearest below it is considered.
    pub fn by_register(&self, register: Register) -> Option<ResourceId> {
        let after = self.by_register.partition_point(|(first, _)| *first <= register);
        let (_, id) = self.by_register[after.checked_sub(1)?];
        self[id].covers(register).then_some(id)
    }
}

impl Index<ResourceId> for Resources {
    type Output = Resource;

    fn index(&self, id: ResourceId) -> &Resource {
        &self.list[id.index()]
    }
}
