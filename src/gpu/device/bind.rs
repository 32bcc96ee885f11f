//! Bind groups, with blank resources wherever the caller has none.

use wgpu::{BindingResource, BufferUsages, TextureFormat, TextureUsages};

use super::Device;
use super::formats::{texture_format, view_dimension};
use super::layout::Layout;
use crate::gpu::Failure;
use crate::interface::{Access, Binding, BindingKind, Dimension, SampleType, TextureShape};

pub const SAMPLE_COUNT: u32 = 4;

/// What one element of a binding is bound to.
#[derive(Clone)]
pub enum Bound {
    Buffer(wgpu::Buffer),
    Texture(wgpu::TextureView),
    Sampler(wgpu::Sampler),
    Scene(Box<wgpu::Tlas>),
}

/// The elements of a binding, in the form that wgpu takes. Only one list is filled.
#[derive(Default)]
struct Elements<'a> {
    buffers: Vec<wgpu::BufferBinding<'a>>,
    textures: Vec<&'a wgpu::TextureView>,
    samplers: Vec<&'a wgpu::Sampler>,
    scenes: Vec<&'a wgpu::Tlas>,
}

impl<'a> Elements<'a> {
    fn new(bound: &'a [Bound]) -> Self {
        let mut elements = Self::default();
        for element in bound {
            match element {
                Bound::Buffer(buffer) => elements.buffers.push(buffer.as_entire_buffer_binding()),
                Bound::Texture(view) => elements.textures.push(view),
                Bound::Sampler(sampler) => elements.samplers.push(sampler),
                Bound::Scene(scene) => elements.scenes.push(scene),
            }
        }
        elements
    }

    fn resource(&self, is_array: bool) -> BindingResource<'_> {
        match (&self.buffers[..], &self.textures[..], &self.samplers[..], &self.scenes[..]) {
            ([one], ..) if !is_array => BindingResource::Buffer(one.clone()),
            (_, [one], ..) if !is_array => BindingResource::TextureView(one),
            (.., [one], _) if !is_array => BindingResource::Sampler(one),
            (.., [one]) if !is_array => BindingResource::AccelerationStructure(one),
            (all @ [_, ..], ..) => BindingResource::BufferArray(all),
            (_, all @ [_, ..], ..) => BindingResource::TextureViewArray(all),
            (.., all @ [_, ..], _) => BindingResource::SamplerArray(all),
            (.., all) => BindingResource::AccelerationStructureArray(all),
        }
    }
}

impl Device {
    /// Fills a layout with what `given` has for each binding and element.
    pub(super) fn bind_groups(
        &self,
        layout: &Layout,
        mut given: impl FnMut(&Binding, u32) -> Result<Option<Bound>, Failure>,
    ) -> Result<Vec<wgpu::BindGroup>, Failure> {
        let mut bound = Vec::new();
        for binding in layout.entries.values().map(|entry| &entry.binding) {
            let mut blank: Option<Bound> = None;
            let elements = (0..binding.count.unwrap_or(1)).map(|index| {
                match given(binding, index)?.or_else(|| blank.clone()) {
                    Some(element) => Ok(element),
                    None => Ok(blank.insert(self.blank(binding.kind)?).clone()),
                }
            });
            bound.push((binding, elements.collect::<Result<Vec<_>, Failure>>()?));
        }
        let elements: Vec<_> = bound.iter().map(|(it, all)| (it, Elements::new(all))).collect();
        let groups = layout.groups.iter().zip(0..).map(|(layout, group)| {
            let members = elements.iter().filter(|(binding, _)| binding.slot.group == group);
            let entries = members.map(|(binding, elements)| wgpu::BindGroupEntry {
                binding: binding.slot.binding,
                resource: elements.resource(binding.count.is_some()),
            });
            let entries = &entries.collect::<Vec<_>>();
            self.device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: None,
                layout,
                entries,
            })
        });
        self.checked(|| Ok(groups.collect()))
    }

    /// The smallest resource of a kind, holding zeros.
    fn blank(&self, kind: BindingKind) -> Result<Bound, Failure> {
        let texture =
            |shape, format, usage| Bound::Texture(self.blank_texture(shape, format, usage));
        Ok(match kind {
            BindingKind::Uniform { size, .. } => {
                Bound::Buffer(self.blank_buffer(size.into(), BufferUsages::UNIFORM))
            }
            BindingKind::Storage { min_size, .. } => {
                Bound::Buffer(self.blank_buffer(min_size.into(), BufferUsages::STORAGE))
            }
            BindingKind::Texture { shape, sample } => {
                let format = match sample {
                    SampleType::Float => TextureFormat::Rgba8Unorm,
                    SampleType::Depth => TextureFormat::Depth32Float,
                    SampleType::Sint => TextureFormat::Rgba8Sint,
                    SampleType::Uint => TextureFormat::Rgba8Uint,
                };
                texture(shape, format, TextureUsages::TEXTURE_BINDING)
            }
            BindingKind::StorageTexture { shape, format, access } => {
                texture(shape, texture_format(format)?, storage_usage(access))
            }
            BindingKind::Sampler { is_comparison } => {
                let compare = is_comparison.then_some(wgpu::CompareFunction::Never);
                Bound::Sampler(
                    self.device
                        .create_sampler(&wgpu::SamplerDescriptor { compare, ..Default::default() }),
                )
            }
            BindingKind::AccelerationStructure => Bound::Scene(Box::new(self.empty_scene()?)),
        })
    }

    pub(super) fn blank_buffer(&self, size: u64, usage: BufferUsages) -> wgpu::Buffer {
        let size = size.max(1).next_multiple_of(wgpu::COPY_BUFFER_ALIGNMENT);
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size,
            usage,
            mapped_at_creation: false,
        })
    }

    pub(super) fn blank_texture(
        &self,
        shape: TextureShape,
        format: TextureFormat,
        mut usage: TextureUsages,
    ) -> wgpu::TextureView {
        let dimension = view_dimension(shape.dimension);
        let is_cube = matches!(shape.dimension, Dimension::Cube | Dimension::CubeArray);
        if shape.is_multisampled {
            usage |= TextureUsages::RENDER_ATTACHMENT;
        }
        let texture = self.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d {
                width: 1,
                height: 1,
                depth_or_array_layers: if is_cube { 6 } else { 1 },
            },
            mip_level_count: 1,
            sample_count: if shape.is_multisampled { SAMPLE_COUNT } else { 1 },
            dimension: dimension.compatible_texture_dimension(),
            format,
            usage,
            view_formats: &[],
        });
        texture.create_view(&wgpu::TextureViewDescriptor {
            dimension: Some(dimension),
            ..Default::default()
        })
    }

    fn empty_scene(&self) -> Result<wgpu::Tlas, Failure> {
        let scene = self.device.create_tlas(&wgpu::CreateTlasDescriptor {
            label: None,
            max_instances: 1,
            flags: wgpu::AccelerationStructureFlags::empty(),
            update_mode: wgpu::AccelerationStructureUpdateMode::Build,
        });
        let mut encoder = self.encoder();
        encoder.build_acceleration_structures([], [&scene]);
        self.submit(encoder)?;
        Ok(scene)
    }
}

pub fn storage_usage(access: Access) -> TextureUsages {
    match access {
        Access::Atomic => TextureUsages::STORAGE_BINDING | TextureUsages::STORAGE_ATOMIC,
        _ => TextureUsages::STORAGE_BINDING,
    }
}
