//! A pipeline layout, made from the interfaces of a pipeline's stages.

use std::collections::{BTreeMap, BTreeSet};
use std::num::{NonZeroU32, NonZeroU64};

use wgpu::{BindingType, ShaderStages};

use super::Device;
use super::formats::{texture_format, view_dimension};
use crate::gpu::Failure;
use crate::interface::{Access, Binding, BindingKind, Interface, PipelineStage, SampleType, Slot};
use crate::profile::Format;

pub struct Layout {
    pub pipeline: wgpu::PipelineLayout,
    pub groups: Vec<wgpu::BindGroupLayout>,
    pub entries: BTreeMap<Slot, Entry>,
}

pub struct Entry {
    pub binding: Binding,
    pub visibility: ShaderStages,
    /// Whether this texture is sampled through, or this sampler is, one that may filter.
    pub filters: bool,
}

impl Device {
    /// Stages that use one slot must agree on its kind. `unfilterable` names the float textures
    /// whose format cannot be filtered.
    pub(super) fn layout(
        &self,
        stages: &[&Interface],
        unfilterable: &BTreeSet<Slot>,
    ) -> Result<Layout, Failure> {
        let entries = entries(stages, unfilterable);
        let group_count = entries.keys().last().map_or(0, |slot| slot.group.saturating_add(1));
        self.check_limit("the layout", "maxBindGroups", group_count.into())?;
        for stage in stages {
            self.check_counts(stage)?;
        }
        let mut groups = vec![Vec::new(); group_count as usize];
        for (slot, entry) in &entries {
            groups[slot.group as usize].push(wgpu::BindGroupLayoutEntry {
                binding: slot.binding,
                visibility: entry.visibility,
                ty: self.binding_type(entry)?,
                count: entry.binding.count.and_then(NonZeroU32::new),
            });
        }
        self.checked(|| {
            let descriptors = groups
                .iter()
                .map(|entries| wgpu::BindGroupLayoutDescriptor { label: None, entries });
            let groups: Vec<_> =
                descriptors.map(|it| self.device.create_bind_group_layout(&it)).collect();
            let pipeline = self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                label: None,
                bind_group_layouts: &groups.iter().map(Some).collect::<Vec<_>>(),
                immediate_size: 0,
            });
            Ok(Layout { pipeline, groups, entries })
        })
    }

    /// wgpu's own limits have no default that a requirement could pass, so they are counted here.
    fn check_counts(&self, stage: &Interface) -> Result<(), Failure> {
        let mut counts = BTreeMap::<_, u64>::new();
        for binding in &stage.bindings {
            let limit = match (binding.kind, binding.count) {
                (BindingKind::Sampler { .. }, Some(_)) => {
                    "maxBindingArraySamplerElementsPerShaderStage"
                }
                (_, Some(_)) => "maxBindingArrayElementsPerShaderStage",
                (BindingKind::AccelerationStructure, None) => {
                    "maxAccelerationStructuresPerShaderStage"
                }
                _ => continue,
            };
            *counts.entry(limit).or_default() += u64::from(binding.count.unwrap_or(1));
        }
        counts.into_iter().try_for_each(|(name, count)| self.check_limit("the layout", name, count))
    }

    fn binding_type(&self, entry: &Entry) -> Result<BindingType, Failure> {
        use wgpu::{BufferBindingType as Buffer, SamplerBindingType as Sampler};
        let buffer = |ty, size: u32| BindingType::Buffer {
            ty,
            has_dynamic_offset: false,
            min_binding_size: NonZeroU64::new(size.into()),
        };
        Ok(match entry.binding.kind {
            BindingKind::Uniform { size, .. } => buffer(Buffer::Uniform, size),
            BindingKind::Storage { is_writable, min_size, .. } => {
                buffer(Buffer::Storage { read_only: !is_writable }, min_size)
            }
            BindingKind::Texture { shape, sample } => BindingType::Texture {
                sample_type: match sample {
                    SampleType::Float => {
                        wgpu::TextureSampleType::Float { filterable: entry.filters }
                    }
                    SampleType::Depth => wgpu::TextureSampleType::Depth,
                    SampleType::Sint => wgpu::TextureSampleType::Sint,
                    SampleType::Uint => wgpu::TextureSampleType::Uint,
                },
                view_dimension: view_dimension(shape.dimension),
                multisampled: shape.is_multisampled,
            },
            BindingKind::StorageTexture { shape, format, access } => BindingType::StorageTexture {
                access: self.storage_access(&entry.binding, format, access)?,
                format: texture_format(format)?,
                view_dimension: view_dimension(shape.dimension),
            },
            BindingKind::Sampler { is_comparison: true } => {
                BindingType::Sampler(Sampler::Comparison)
            }
            BindingKind::Sampler { .. } if entry.filters => {
                BindingType::Sampler(Sampler::Filtering)
            }
            BindingKind::Sampler { .. } => BindingType::Sampler(Sampler::NonFiltering),
            BindingKind::AccelerationStructure => {
                BindingType::AccelerationStructure { vertex_return: false }
            }
        })
    }

    fn storage_access(
        &self,
        binding: &Binding,
        format: Format,
        access: Access,
    ) -> Result<wgpu::StorageTextureAccess, Failure> {
        use wgpu::{StorageTextureAccess as Mode, TextureFormatFeatureFlags as Flags};
        let (mode, flag, name) = match access {
            Access::Read => (Mode::ReadOnly, Flags::STORAGE_READ_ONLY, "read"),
            Access::Write => (Mode::WriteOnly, Flags::STORAGE_WRITE_ONLY, "write"),
            Access::ReadWrite => (Mode::ReadWrite, Flags::STORAGE_READ_WRITE, "read-write"),
            Access::Atomic => (Mode::Atomic, Flags::STORAGE_ATOMIC, "atomic"),
        };
        if self.format_features(texture_format(format)?)?.flags.contains(flag) {
            return Ok(mode);
        }
        Err(Failure::unsupported(format!(
            "{} needs {name} access to {} storage textures, which the adapter lacks",
            binding.name,
            format.name()
        )))
    }
}

fn entries(stages: &[&Interface], unfilterable: &BTreeSet<Slot>) -> BTreeMap<Slot, Entry> {
    let mut entries = BTreeMap::new();
    for stage in stages {
        for binding in &stage.bindings {
            let entry = entries.entry(binding.slot).or_insert_with(|| Entry {
                binding: binding.clone(),
                visibility: ShaderStages::NONE,
                filters: matches!(binding.kind, BindingKind::Sampler { .. }),
            });
            entry.visibility |= visibility(stage.stage);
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
    entries
}

fn visibility(stage: PipelineStage) -> ShaderStages {
    match stage {
        PipelineStage::Vertex => ShaderStages::VERTEX,
        PipelineStage::Fragment => ShaderStages::FRAGMENT,
        PipelineStage::Compute => ShaderStages::COMPUTE,
        PipelineStage::Mesh => ShaderStages::MESH,
        PipelineStage::Task => ShaderStages::TASK,
    }
}
