//! What a translation needs, as wgpu's own types, for programs that make their own pipelines.

use std::collections::BTreeSet;

use super::device::{layout_entry, raise_limit, wgpu_features};
use super::host::Layout;
use crate::document::Linked;
use crate::interface::{Interface, Need};

type Groups = Vec<Vec<wgpu::BindGroupLayoutEntry>>;

fn groups(stages: &[&Interface]) -> Option<Groups> {
    let groups = Layout::for_any_adapter(stages, &BTreeSet::new()).groups();
    groups
        .iter()
        .map(|group| group.iter().map(|entry| layout_entry(entry).ok()).collect())
        .collect()
}

impl Interface {
    /// The entries of each bind group, from group 0. A float texture that is sampled is filterable.
    /// `None` if a storage texture has a format that wgpu lacks.
    pub fn wgpu_layouts(&self) -> Option<Groups> {
        groups(&[self])
    }

    /// The features that a device must be asked for.
    pub fn wgpu_features(&self) -> wgpu::Features {
        self.features().fold(wgpu::Features::empty(), |all, it| all | wgpu_features(it))
    }

    /// `limits`, raised to what the shader needs.
    pub fn wgpu_limits(&self, mut limits: wgpu::Limits) -> wgpu::Limits {
        for requirement in &self.requirements {
            if let Need::Limit { name, value, .. } = &requirement.need {
                raise_limit(&mut limits, name, *value);
            }
        }
        limits
    }
}

impl Linked {
    /// As [`Interface::wgpu_layouts`], for the pipeline of both stages.
    pub fn wgpu_layouts(&self) -> Option<Groups> {
        groups(&[self.vertex.interface(), self.pixel.interface()])
    }
}
