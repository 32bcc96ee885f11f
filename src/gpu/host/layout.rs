//! A pipeline layout from the interfaces of a pipeline's stages, and bind groups that fill it.

use std::collections::{BTreeMap, BTreeSet};

use super::encoder::{Bindings, Encoder, Image, ONE_TEXEL};
use crate::gpu::submission::{
    self, AddressMode, BindingLayout, BufferType, BufferUsage, LayoutEntry, Resource, Sampler,
    SamplerType, StorageAccess, TextureFormat, TextureUsage,
};
use crate::gpu::{Adapter, Failure};
use crate::interface::{
    Access, Binding, BindingKind, Dimension, Interface, PipelineStage, SampleType, Slot,
    TextureShape,
};
use crate::profile::Format;
use crate::run::{Comparison, Extent, Filter};

/// Of whatever is multisampled.
pub const SAMPLE_COUNT: u32 = 4;

pub struct Layout<'a>(pub BTreeMap<Slot, Entry<'a>>);

pub struct Entry<'a> {
    pub binding: &'a Binding,
    visibility: Vec<PipelineStage>,
    /// Whether this texture is sampled through, or this sampler is, one that may filter.
    pub filters: bool,
}

impl<'a> Layout<'a> {
    /// Stages that use one slot must agree on its kind. `unfilterable` names the float textures
    /// whose format cannot be filtered.
    pub fn new(
        adapter: &Adapter,
        stages: &[&'a Interface],
        unfilterable: &BTreeSet<Slot>,
    ) -> Result<Self, Failure> {
        stages.iter().try_for_each(|stage| check_counts(adapter, stage))?;
        let layout = Self::for_any_adapter(stages, unfilterable);
        adapter.check_limit("the layout", "maxBindGroups", layout.group_count() as u64)?;
        Ok(layout)
    }

    pub fn for_any_adapter(stages: &[&'a Interface], unfilterable: &BTreeSet<Slot>) -> Self {
        let mut entries = BTreeMap::new();
        for stage in stages {
            for binding in &stage.bindings {
                let entry = entries.entry(binding.slot).or_insert_with(|| Entry {
                    binding,
                    visibility: Vec::new(),
                    filters: matches!(binding.kind, BindingKind::Sampler { .. }),
                });
                entry.visibility.push(stage.stage);
            }
        }
        for (texture, sampler) in stages.iter().flat_map(|stage| &stage.sampled) {
            let Some(entry) = entries.get_mut(texture) else { continue };
            entry.filters = !unfilterable.contains(texture)
                && !matches!(
                    entry.binding.kind,
                    BindingKind::Texture { sample: SampleType::Sint | SampleType::Uint, .. }
                );
            if !entry.filters {
                entries.entry(*sampler).and_modify(|sampler| sampler.filters = false);
            }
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

    fn group_count(&self) -> usize {
        self.0.keys().last().map_or(0, |slot| slot.group as usize + 1)
    }

    /// Binds what `given` has for each entry and element, and a blank resource wherever it has none.
    pub fn bind<'e>(
        &self,
        encoder: &mut Encoder<'e>,
        mut given: impl FnMut(&mut Encoder<'e>, &Entry, usize) -> Result<Option<Resource>, Failure>,
    ) -> Result<Bindings, Failure> {
        let mut groups = vec![Vec::new(); self.group_count()];
        for (slot, entry @ Entry { binding, .. }) in &self.0 {
            let (mut elements, mut shared_blank) = (Vec::new(), None);
            for index in 0..binding.count.unwrap_or(1) as usize {
                elements.push(match given(encoder, entry, index)?.or(shared_blank) {
                    Some(element) => element,
                    None => *shared_blank.insert(blank(encoder, binding)?),
                });
            }
            groups[slot.group as usize].push(elements);
        }
        Ok(Bindings { layout: self.groups(), groups })
    }
}

/// wgpu's own limits have no default that a requirement could pass, so they are counted here.
fn check_counts(adapter: &Adapter, stage: &Interface) -> Result<(), Failure> {
    let mut counts = BTreeMap::<_, u64>::new();
    for binding in &stage.bindings {
        let limit = match (binding.kind, binding.count) {
            (BindingKind::Sampler { .. }, Some(_)) => {
                "maxBindingArraySamplerElementsPerShaderStage"
            }
            (_, Some(_)) => "maxBindingArrayElementsPerShaderStage",
            (BindingKind::AccelerationStructure, None) => "maxAccelerationStructuresPerShaderStage",
            _ => continue,
        };
        *counts.entry(limit).or_default() += u64::from(binding.count.unwrap_or(1));
    }
    counts.into_iter().try_for_each(|(name, count)| adapter.check_limit("the layout", name, count))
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
                    SampleType::Float if self.filters => submission::SampleType::Float,
                    SampleType::Float => submission::SampleType::UnfilterableFloat,
                    SampleType::Depth => submission::SampleType::Depth,
                    SampleType::Sint => submission::SampleType::Sint,
                    SampleType::Uint => submission::SampleType::Uint,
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
            BindingKind::Sampler { is_comparison: true } => sampler(SamplerType::Comparison),
            BindingKind::Sampler { .. } if self.filters => sampler(SamplerType::Filtering),
            BindingKind::Sampler { .. } => sampler(SamplerType::NonFiltering),
            BindingKind::AccelerationStructure => BindingLayout::AccelerationStructure {},
        }
    }
}

/// The smallest resource that a binding takes, holding zeros.
fn blank(encoder: &mut Encoder, binding: &Binding) -> Result<Resource, Failure> {
    let mut texture = |shape: TextureShape, format, usage: &[TextureUsage]| {
        let is_cube = matches!(shape.dimension, Dimension::Cube | Dimension::CubeArray);
        let image = Image {
            name: &binding.name,
            format,
            extent: Extent { depth: if is_cube { 6 } else { 1 }, ..ONE_TEXEL },
            is_volume: shape.dimension == Dimension::D3,
            sample_count: if shape.is_multisampled { SAMPLE_COUNT } else { 1 },
        };
        let demanded = shape.is_multisampled.then_some(TextureUsage::RenderAttachment);
        let texture = encoder.texture(&image, usage.iter().copied().chain(demanded))?;
        Ok(Resource::View(texture.view(shape.dimension)))
    };
    match binding.kind {
        BindingKind::Uniform { size, .. } => {
            Ok(Resource::Buffer(encoder.buffer(&[], size.into(), BufferUsage::Uniform)))
        }
        BindingKind::Storage { min_size, .. } => {
            Ok(Resource::Buffer(encoder.buffer(&[], min_size.into(), BufferUsage::Storage)))
        }
        BindingKind::Texture { shape, sample } => {
            let format = match sample {
                SampleType::Float => TextureFormat::Colour(Format::Rgba8Unorm),
                SampleType::Depth => TextureFormat::Depth,
                SampleType::Sint => TextureFormat::Colour(Format::Rgba8Sint),
                SampleType::Uint => TextureFormat::Colour(Format::Rgba8Uint),
            };
            texture(shape, format, &[TextureUsage::TextureBinding])
        }
        BindingKind::StorageTexture { shape, format, access } => {
            texture(shape, TextureFormat::Colour(format), storage_usage(access))
        }
        BindingKind::Sampler { is_comparison } => Ok(Resource::Sampler(encoder.sampler(Sampler {
            address_modes: [AddressMode::ClampToEdge; 3],
            border: None,
            mag_filter: Filter::Nearest,
            min_filter: Filter::Nearest,
            mipmap_filter: Filter::Nearest,
            lod_min_clamp: 0.0,
            lod_max_clamp: f32::MAX,
            compare: is_comparison.then_some(Comparison::Never),
            max_anisotropy: 1,
        }))),
        BindingKind::AccelerationStructure => Ok(Resource::Scene(None)),
    }
}

pub fn storage_usage(access: Access) -> &'static [TextureUsage] {
    match access {
        Access::Atomic => &[TextureUsage::StorageBinding, TextureUsage::StorageAtomic],
        _ => &[TextureUsage::StorageBinding],
    }
}
