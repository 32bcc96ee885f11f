//! Fits a shader's bindings to the limits. Only a lowered shader shows how many it has, so each
//! choice here costs another attempt.

use super::checks::limits::{counted_by, limit_for};
use crate::interface::{Binding, BindingKind, Contents, Interface, Lookup, Source};
use crate::ir::Resource;
use crate::profile::{Limit, Options, Profile};

/// Each sampler's slot is a case in the switch for each texture's.
const MAX_SAMPLER_SLOTS: u32 = 4;
/// For acceleration structures, on which WebGPU has no limit.
const MAX_UNLIMITED_SLOTS: u32 = 4;

#[derive(Clone, Debug, Default)]
pub struct Fit {
    /// Even a short array is left to the host, in place of a binding for each element.
    pub expands_no_array: bool,
    /// Each with whether its counter is meant.
    packed: Vec<(Source, Lookup, bool)>,
    /// For each array with slots. Empty until all else fits.
    slots: Vec<u32>,
}

impl Fit {
    pub fn packs(&self, resource: &Resource, is_counter: bool) -> bool {
        self.packed
            .iter()
            .any(|it| (it.0, &it.1, it.2) == (resource.source, &resource.lookup, is_counter))
    }

    pub fn slots(&self, array: u32) -> u32 {
        self.slots.get(array as usize).copied().unwrap_or(1)
    }

    /// What to try after an attempt that gave `interface`, unless that is final.
    pub fn next(
        &self,
        interface: &Interface,
        has_expanded: bool,
        options: &Options,
    ) -> Option<Self> {
        let room = |limit| {
            let used = interface.bindings.iter().filter(|it| counted_by(it) == Some(limit)).count();
            i64::from(
                options
                    .limits
                    .get(limit_for(limit, interface.stage))
                    .min(options.limits.get(limit)),
            ) - used as i64
        };
        let is_over = |binding: &Binding| counted_by(binding).is_some_and(|limit| room(limit) < 0);
        if !self.slots.is_empty() {
            return None;
        }
        if options.profile == Profile::Browser && interface.bindings.iter().any(is_over) {
            if has_expanded {
                return Some(Self { expands_no_array: true, ..Self::default() });
            }
            let packed =
                to_pack(interface, -room(Limit::UniformBuffers), -room(Limit::StorageBuffers));
            if self.packed.is_empty() && !packed.is_empty() && options.emulation {
                return Some(Self { packed, ..self.clone() });
            }
        }
        let slots = share_out(interface, room);
        slots.iter().any(|&count| count > 1).then(|| Self { slots, ..self.clone() })
    }
}

/// As few as will do. Constant buffers go only to make room among their own kind, and counters last.
fn to_pack(
    interface: &Interface,
    uniforms_over: i64,
    mut buffers_over: i64,
) -> Vec<(Source, Lookup, bool)> {
    let has_pool = |wanted: bool| {
        interface.bindings.iter().any(|it| {
            matches!((&it.lookup, it.kind), (Lookup::Pool(_), BindingKind::Storage { is_writable, .. }) if is_writable == wanted)
        })
    };
    let views = || {
        interface
            .bindings
            .iter()
            .rev()
            .filter(|it| it.source != Source::Host && !matches!(it.lookup, Lookup::Slot { .. }))
    };
    let uniforms = views().filter(|it| matches!(it.kind, BindingKind::Uniform { .. }));
    let mut chosen: Vec<_> = uniforms.take(uniforms_over.max(0) as usize).collect();
    buffers_over += i64::from(!chosen.is_empty() && !has_pool(false));
    let is_read_only =
        |it: &&Binding| matches!(it.kind, BindingKind::Storage { is_writable: false, .. });
    let mut read_only: Vec<_> = views().filter(is_read_only).collect();
    // A pool holds plain words, so structures lose the most by going there.
    read_only.sort_by_key(|it| {
        matches!(it.kind, BindingKind::Storage { contents: Contents::Structured { .. }, .. })
    });
    let counters = views().filter(|it| it.is_counter()).collect();
    for (candidates, has_pool) in
        [(read_only, has_pool(false) || !chosen.is_empty()), (counters, has_pool(true))]
    {
        let own = i64::from(!has_pool);
        let count = (buffers_over + own).min(candidates.len() as i64);
        if buffers_over > 0 && count > own {
            chosen.extend(&candidates[..count as usize]);
            buffers_over -= count - own;
        }
    }
    chosen.into_iter().map(|it| (it.source, it.lookup.clone(), it.is_counter())).collect()
}

/// Gives the arrays a slot each in turn, while there is room.
fn share_out(interface: &Interface, room: impl Fn(Limit) -> i64) -> Vec<u32> {
    struct Array {
        count: u32,
        most: u32,
        /// One for each binding that a slot takes.
        costs: Vec<Limit>,
    }
    let mut arrays: Vec<Array> = Vec::new();
    for binding in &interface.bindings {
        let Lookup::Slot { array, position: 0, indices, .. } = &binding.lookup else { continue };
        arrays.resize_with(arrays.len().max(*array as usize + 1), || Array {
            count: 1,
            most: 1,
            costs: Vec::new(),
        });
        let (array, limit) = (&mut arrays[*array as usize], counted_by(binding));
        array.most = (indices.end - indices.start).min(match limit {
            Some(Limit::Samplers) => MAX_SAMPLER_SLOTS,
            Some(_) => super::lower::handles::MAX_SEPARATE / 4,
            None => MAX_UNLIMITED_SLOTS,
        });
        array.costs.extend(limit);
    }
    let mut spent: Vec<Limit> = Vec::new();
    let mut has_grown = true;
    while std::mem::take(&mut has_grown) {
        for array in arrays.iter_mut().filter(|it| it.count < it.most) {
            let wanted =
                |limit| spent.iter().chain(&array.costs).filter(|&&it| it == limit).count() as i64;
            if array.costs.iter().all(|&limit| wanted(limit) <= room(limit)) {
                spent.extend(&array.costs);
                (array.count, has_grown) = (array.count + 1, true);
            }
        }
    }
    arrays.into_iter().map(|it| it.count).collect()
}
