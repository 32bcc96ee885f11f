//! Reads and changes what a description holds beside its buffers: the work's size, and the samplers.

use super::description::{Place, Resource, Target};
use super::{Description, MeshDraw, Sampler, Setup, View, Work};
use crate::dxil::ResourceClass;
use crate::interface::{Source, Visibility};

impl Work {
    /// Direct3D's limit on thread groups, along each axis.
    pub const MAX_COUNT: u32 = 65535;

    /// Of thread groups, or of rays.
    pub fn counts(&self) -> Option<[u32; 3]> {
        match *self {
            Self::Dispatch(it)
            | Self::Rays { size: it, .. }
            | Self::DrawMeshes(MeshDraw { groups: it, .. }) => Some(it),
            _ => None,
        }
    }

    pub fn set_counts(&mut self, counts: [u32; 3]) {
        if let Self::Dispatch(it)
        | Self::Rays { size: it, .. }
        | Self::DrawMeshes(MeshDraw { groups: it, .. }) = self
        {
            *it = counts;
        }
    }
}

impl Setup {
    /// Each once, with the first place where a stage finds it.
    pub fn samplers(&self) -> Vec<(Source, &Sampler)> {
        let mut all: Vec<(Source, &Sampler)> = Vec::new();
        for (source, id) in self.stages.iter().flat_map(|&it| self.sources.within(.., it)) {
            if let View::Sampler(sampler) = &self[id]
                && all.iter().all(|it| it.1.name != sampler.name)
            {
                all.push((source, sampler));
            }
        }
        all
    }
}

impl Description {
    /// Replaces the sampler of that name, or else takes the place of a root signature's static one.
    pub fn set_sampler(&mut self, source: Source, sampler: Sampler) {
        if let Some(own) = self.samplers.iter_mut().find(|it| it.name == sampler.name) {
            *own = sampler;
        } else if let Source::Register(register) = source {
            self.sets.push(vec![Resource {
                line: self.sets_line,
                class: ResourceClass::Sampler,
                target: Target::Sampler(self.samplers.len()),
                place: Place::Register(register),
                visibility: Visibility::All,
            }]);
            self.samplers.push(sampler);
        }
    }
}
