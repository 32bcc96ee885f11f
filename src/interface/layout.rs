//! The layout of a pipeline's bindings, in WebGPU's own terms.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{Access, Binding, BindingKind, Dimension, Interface, PipelineStage, SampleType, Slot};
use crate::profile::Format;

pub struct Layout<'a>(pub BTreeMap<Slot, Entry<'a>>);

pub struct Entry<'a> {
    pub binding: &'a Binding,
    visibility: Vec<PipelineStage>,
    /// Whether this texture is sampled through, or this sampler is, one that may filter.
    pub filters: bool,
}

impl<'a> Layout<'a> {
    /// `unfilterable` names the float textures whose format turns out not to be filtered.
    pub fn for_any_adapter(stages: &[&'a Interface], unfilterable: &BTreeSet<Slot>) -> Self {
        let mut entries = BTreeMap::new();
        for stage in stages {
            for binding in &stage.bindings {
                let entry = entries.entry(binding.slot).or_insert_with(|| Entry {
                    binding,
                    visibility: Vec::new(),
                    filters: matches!(binding.kind, BindingKind::Sampler { is_nearest: false, .. }),
                });
                entry.visibility.push(stage.stage);
            }
        }
        let pairs = || stages.iter().flat_map(|stage| &stage.sampled);
        for (_, sampler) in pairs().filter(|(texture, _)| unfilterable.contains(texture)) {
            entries.entry(*sampler).and_modify(|sampler| sampler.filters = false);
        }
        for (texture, sampler) in pairs() {
            let filters = entries.get(sampler).is_some_and(|it| it.filters);
            entries.entry(*texture).and_modify(|texture| texture.filters |= filters);
        }
        Self(entries)
    }

    /// The entries of each group, from group 0.
    pub fn groups(&self) -> Vec<Vec<LayoutEntry>> {
        let mut groups = vec![Vec::new(); self.group_count()];
        for (slot, entry) in &self.0 {
            groups[slot.group as usize].push(LayoutEntry {
                label: entry.binding.name.clone(),
                binding: slot.binding,
                visibility: entry.visibility.clone(),
                count: entry.binding.count,
                layout: entry.layout(),
            });
        }
        groups
    }

    pub fn group_count(&self) -> usize {
        self.0.keys().last().map_or(0, |slot| slot.group as usize + 1)
    }
}

impl Entry<'_> {
    fn layout(&self) -> BindingLayout {
        let buffer = |r#type, min_binding_size| BindingLayout::Buffer { r#type, min_binding_size };
        let sampler = |r#type| BindingLayout::Sampler { r#type };
        match self.binding.kind {
            BindingKind::Uniform { size, .. } => buffer(BufferType::Uniform, size),
            BindingKind::Storage { is_writable: true, min_size, .. } => {
                buffer(BufferType::Storage, min_size)
            }
            BindingKind::Storage { min_size, .. } => buffer(BufferType::ReadOnlyStorage, min_size),
            BindingKind::Texture { shape, sample } => BindingLayout::Texture {
                sample_type: match sample {
                    SampleType::Float if self.filters => TextureSampleType::Float,
                    SampleType::Float => TextureSampleType::UnfilterableFloat,
                    SampleType::Depth => TextureSampleType::Depth,
                    SampleType::Sint => TextureSampleType::Sint,
                    SampleType::Uint => TextureSampleType::Uint,
                },
                view_dimension: shape.dimension,
                multisampled: shape.is_multisampled,
            },
            BindingKind::StorageTexture { shape, format, access } => {
                BindingLayout::StorageTexture {
                    access: match access {
                        Access::Read => StorageAccess::ReadOnly,
                        Access::Write => StorageAccess::WriteOnly,
                        Access::ReadWrite => StorageAccess::ReadWrite,
                        Access::Atomic => StorageAccess::Atomic,
                    },
                    format,
                    view_dimension: shape.dimension,
                }
            }
            BindingKind::Sampler { is_comparison: true, .. } => sampler(SamplerType::Comparison),
            BindingKind::Sampler { .. } if self.filters => sampler(SamplerType::Filtering),
            BindingKind::Sampler { .. } => sampler(SamplerType::NonFiltering),
            BindingKind::AccelerationStructure => BindingLayout::AccelerationStructure {},
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LayoutEntry {
    pub label: String,
    pub binding: u32,
    pub visibility: Vec<PipelineStage>,
    /// Of a binding array, which is wgpu's own.
    pub count: Option<u32>,
    #[serde(flatten)]
    pub layout: BindingLayout,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum BindingLayout {
    Buffer {
        r#type: BufferType,
        min_binding_size: u32,
    },
    Sampler {
        r#type: SamplerType,
    },
    Texture {
        sample_type: TextureSampleType,
        view_dimension: Dimension,
        multisampled: bool,
    },
    StorageTexture {
        access: StorageAccess,
        format: Format,
        view_dimension: Dimension,
    },
    /// wgpu's own.
    AccelerationStructure {},
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum BufferType {
    Uniform,
    Storage,
    ReadOnlyStorage,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SamplerType {
    Filtering,
    NonFiltering,
    Comparison,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum TextureSampleType {
    Float,
    UnfilterableFloat,
    Depth,
    Sint,
    Uint,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum StorageAccess {
    ReadOnly,
    WriteOnly,
    ReadWrite,
    /// wgpu's own.
    Atomic,
}
