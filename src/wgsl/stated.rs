//! What the user and the root signature state about a resource.

use std::collections::BTreeMap;

use super::Context;
use crate::interface::{Lookup, Source, ranges_with, static_sampler_at};
use crate::ir::{Module, Resource, ResourceId};
use crate::profile::Dialect;
use crate::profile::sampler::{Address, Sampler};

/// The entry for a resource itself: by its name, its register, or its type in a heap.
pub fn of_one<T: Copy>(map: &BTreeMap<String, T>, resource: &Resource) -> Option<T> {
    if map.is_empty() {
        return None;
    }
    let (is_split_off, is_in_heap) =
        (resource.array.is_some(), !matches!(resource.source, Source::Register(_)));
    let key = match resource.lookup {
        _ if is_in_heap && !is_split_off => Some(resource.shape.to_string()),
        Lookup::Computed(_) | Lookup::Slot { .. } => None,
        _ => Some(resource.source.to_string()),
    };
    map.get(&resource.name).or_else(|| map.get(&key?)).copied()
}

/// Its own entry, or else that of the array that it was split off.
pub fn of<T: Copy>(map: &BTreeMap<String, T>, module: &Module, id: ResourceId) -> Option<T> {
    std::iter::successors(Some(id), |&it| module[it].array).find_map(|it| of_one(map, &module[it]))
}

impl Context<'_> {
    /// The elements that the root signature gives an array, unless its range is unbounded.
    pub fn table_length(&self, resource: &Resource) -> Option<u32> {
        let (Source::Register(mut register), signature) = (resource.source, self.root_signature?)
        else {
            return None;
        };
        let first = register.index;
        // Ranges that follow each other make one array.
        while let Some((range, _)) =
            ranges_with(signature, register).find(|it| it.1.includes(self.entry.stage))
        {
            register.index = range.last.checked_add(1)?;
        }
        Some(register.index - first).filter(|&length| length > 0)
    }

    pub fn sampler_state(&self, resource: &Resource) -> Option<Sampler> {
        let (Source::Register(register), Lookup::Fixed, Some(1)) =
            (resource.source, &resource.lookup, resource.count)
        else {
            return None;
        };
        if let Some(given) = &self.options.samplers {
            return given.get(&register).cloned();
        }
        static_sampler_at(self.root_signature?, register, self.entry.stage)
    }

    /// Whether code applies part of this state. wgpu's own samplers have a border.
    pub fn emulates(&self, state: &Sampler) -> bool {
        state.lod_bias != 0.0
            || state.is_min_max
            || state.address.contains(&Address::MirrorOnce)
            || state.address.contains(&Address::Border)
                && self.options.dialect() == Dialect::Standard
    }
}
