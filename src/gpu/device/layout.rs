//! A binding's layout as wgpu has it.

use std::num::{NonZeroU32, NonZeroU64};

use wgpu::{BindingType, ShaderStages};

use super::formats::{texture_format, view_dimension};
use crate::gpu::Failure;
use crate::gpu::submission::*;
use crate::interface::PipelineStage;

pub fn layout_entry(entry: &LayoutEntry) -> Result<wgpu::BindGroupLayoutEntry, Failure> {
    let visibility = entry.visibility.iter().map(|stage| match stage {
        PipelineStage::Vertex => ShaderStages::VERTEX,
        PipelineStage::Fragment => ShaderStages::FRAGMENT,
        PipelineStage::Compute => ShaderStages::COMPUTE,
        PipelineStage::Mesh => ShaderStages::MESH,
        PipelineStage::Task => ShaderStages::TASK,
    });
    Ok(wgpu::BindGroupLayoutEntry {
        binding: entry.binding,
        visibility: visibility.collect(),
        ty: binding_type(entry)?,
        count: entry.count.and_then(NonZeroU32::new),
    })
}

fn binding_type(entry: &LayoutEntry) -> Result<BindingType, Failure> {
    use wgpu::{BufferBindingType, SamplerBindingType};
    Ok(match entry.layout {
        BindingLayout::Buffer { r#type, min_binding_size } => BindingType::Buffer {
            ty: match r#type {
                BufferType::Uniform => BufferBindingType::Uniform,
                BufferType::Storage => BufferBindingType::Storage { read_only: false },
                BufferType::ReadOnlyStorage => BufferBindingType::Storage { read_only: true },
            },
            has_dynamic_offset: false,
            min_binding_size: NonZeroU64::new(min_binding_size.into()),
        },
        BindingLayout::Sampler { r#type } => BindingType::Sampler(match r#type {
            SamplerType::Filtering => SamplerBindingType::Filtering,
            SamplerType::NonFiltering => SamplerBindingType::NonFiltering,
            SamplerType::Comparison => SamplerBindingType::Comparison,
        }),
        BindingLayout::Texture { sample_type, view_dimension: dimension, multisampled } => {
            let sample_type = match sample_type {
                TextureSampleType::Float => wgpu::TextureSampleType::Float { filterable: true },
                TextureSampleType::UnfilterableFloat => {
                    wgpu::TextureSampleType::Float { filterable: false }
                }
                TextureSampleType::Depth => wgpu::TextureSampleType::Depth,
                TextureSampleType::Sint => wgpu::TextureSampleType::Sint,
                TextureSampleType::Uint => wgpu::TextureSampleType::Uint,
            };
            let view_dimension = view_dimension(dimension);
            BindingType::Texture { sample_type, view_dimension, multisampled }
        }
        BindingLayout::StorageTexture { access, format, view_dimension: dimension } => {
            BindingType::StorageTexture {
                access: match access {
                    StorageAccess::ReadOnly => wgpu::StorageTextureAccess::ReadOnly,
                    StorageAccess::WriteOnly => wgpu::StorageTextureAccess::WriteOnly,
                    StorageAccess::ReadWrite => wgpu::StorageTextureAccess::ReadWrite,
                    StorageAccess::Atomic => wgpu::StorageTextureAccess::Atomic,
                },
                format: texture_format(format)?,
                view_dimension: view_dimension(dimension),
            }
        }
        BindingLayout::AccelerationStructure {} => {
            BindingType::AccelerationStructure { vertex_return: false }
        }
    })
}
