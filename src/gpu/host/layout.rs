//! A pipeline layout that fits an adapter, and bind groups that fill it.

use std::collections::{BTreeMap, BTreeSet};

use super::encoder::{Bindings, Encoder, Image, ONE_TEXEL};
use crate::gpu::submission::{
    AddressMode, BufferUsage, Resource, Sampler, TextureFormat, TextureUsage,
};
use crate::gpu::{Adapter, Failure};
pub use crate::interface::layout::{Entry, Layout};
use crate::interface::{
    Access, Binding, BindingKind, Dimension, Interface, SampleType, Slot, TextureShape,
};
use crate::profile::Format;
use crate::run::{Comparison, Extent, Filter};

/// Of whatever is multisampled.
pub const SAMPLE_COUNT: u32 = 4;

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
        BindingKind::Sampler { is_comparison, .. } => {
            Ok(Resource::Sampler(encoder.sampler(Sampler {
                address_modes: [AddressMode::ClampToEdge; 3],
                border: None,
                mag_filter: Filter::Nearest,
                min_filter: Filter::Nearest,
                mipmap_filter: Filter::Nearest,
                lod_min_clamp: 0.0,
                lod_max_clamp: f32::MAX,
                compare: is_comparison.then_some(Comparison::Never),
                max_anisotropy: 1,
            })))
        }
        BindingKind::AccelerationStructure => Ok(Resource::Scene(None)),
    }
}

pub fn storage_usage(access: Access) -> &'static [TextureUsage] {
    match access {
        Access::Atomic => &[TextureUsage::StorageBinding, TextureUsage::StorageAtomic],
        _ => &[TextureUsage::StorageBinding],
    }
}
