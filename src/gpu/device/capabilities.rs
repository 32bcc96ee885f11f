//! wgpu's features and limits, under the names that profiles use.

use wgpu::Features as F;

use super::formats::{features_of, texture_format};
use crate::gpu::Adapter;
use crate::profile::{Feature, Format};

pub fn describe(adapter: &wgpu::Adapter) -> Adapter {
    let (info, offered) = (adapter.get_info(), adapter.features());
    let features = Feature::ALL.iter().copied().filter(|&it| offered.contains(wgpu_features(it)));
    let formats_without = |has: &dyn Fn(wgpu::TextureFormat) -> bool| {
        Format::ALL.iter().copied().filter(|&it| !texture_format(it).is_ok_and(has)).collect()
    };
    let filterable = wgpu::TextureFormatFeatureFlags::FILTERABLE;
    Adapter {
        name: info.name,
        backend: info.backend.to_string(),
        driver: if info.driver_info.is_empty() { info.driver } else { info.driver_info },
        features: features.collect(),
        limits: limits(&adapter.limits()).map(|(name, value)| (name.to_owned(), value)).collect(),
        min_wave_size: info.subgroup_min_size,
        max_wave_size: info.subgroup_max_size,
        lacking_formats: formats_without(&|it| offered.contains(it.required_features())),
        unfilterable_formats: formats_without(&|it| {
            features_of(adapter, it).flags.contains(filterable)
        }),
        has_border_colours: offered.contains(F::ADDRESS_MODE_CLAMP_TO_BORDER),
    }
}

pub fn wgpu_features(feature: Feature) -> F {
    let indexed = F::SAMPLED_TEXTURE_AND_STORAGE_BUFFER_ARRAY_NON_UNIFORM_INDEXING;
    match feature {
        Feature::ShaderF16 => F::SHADER_F16,
        // wgpu cannot ask for a size, so the requirement on the size itself decides.
        Feature::Subgroups | Feature::SubgroupSizeControl => F::SUBGROUP,
        Feature::Float32Filterable => F::FLOAT32_FILTERABLE,
        Feature::PrimitiveIndex => F::PRIMITIVE_INDEX,
        Feature::ClipDistances => F::CLIP_DISTANCES,
        Feature::DualSourceBlending => F::DUAL_SOURCE_BLENDING,
        Feature::Bgra8UnormStorage => F::BGRA8UNORM_STORAGE,
        // wgpu has no tiers. The layout asks the adapter about each format that is used.
        Feature::TextureFormatsTier1 | Feature::TextureFormatsTier2 | Feature::AdapterFormats => {
            F::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES
        }
        Feature::ShaderF64 => F::SHADER_F64,
        Feature::ShaderInt16 => F::SHADER_I16,
        Feature::ShaderInt64 => F::SHADER_INT64,
        Feature::Int64Atomics => F::SHADER_INT64_ATOMIC_ALL_OPS,
        Feature::TextureAtomics => F::TEXTURE_ATOMIC,
        Feature::TextureInt64Atomics => F::TEXTURE_INT64_ATOMIC,
        Feature::CoherentMemory => F::MEMORY_DECORATION_COHERENT,
        Feature::VertexSubgroups => F::SUBGROUP_VERTEX,
        Feature::VertexWritableStorage => F::VERTEX_WRITABLE_STORAGE,
        Feature::TextureArrays => F::TEXTURE_BINDING_ARRAY | indexed,
        Feature::StorageTextureArrays => {
            F::TEXTURE_BINDING_ARRAY
                | F::STORAGE_RESOURCE_BINDING_ARRAY
                | F::STORAGE_TEXTURE_ARRAY_NON_UNIFORM_INDEXING
        }
        Feature::StorageBufferArrays => {
            F::BUFFER_BINDING_ARRAY | F::STORAGE_RESOURCE_BINDING_ARRAY | indexed
        }
        Feature::MultisampledArrays => F::MULTISAMPLE_ARRAY,
        Feature::EarlyDepthTest => F::SHADER_EARLY_DEPTH_TEST,
        Feature::Multiview => F::MULTIVIEW,
        Feature::Barycentrics => F::SHADER_BARYCENTRICS,
        Feature::PerVertex => F::SHADER_PER_VERTEX,
        Feature::RayQuery => F::EXPERIMENTAL_RAY_QUERY,
        Feature::MeshShader => F::EXPERIMENTAL_MESH_SHADER,
    }
}

macro_rules! named_limits {
    ($($name:literal $field:ident)*) => {
        fn limits(limits: &wgpu::Limits) -> impl Iterator<Item = (&'static str, u64)> {
            [$(($name, u64::from(limits.$field)),)*].into_iter()
        }

        /// Makes the limit of this name at least `value`.
        pub fn raise_limit(limits: &mut wgpu::Limits, name: &str, value: u32) {
            match name {
                $($name => limits.$field = limits.$field.max(value.into()),)*
                _ => {}
            }
        }
    };
}

named_limits! {
    "maxTextureDimension2D" max_texture_dimension_2d
    "maxTextureDimension3D" max_texture_dimension_3d
    "maxTextureArrayLayers" max_texture_array_layers
    "maxBindGroups" max_bind_groups
    "maxBindingsPerBindGroup" max_bindings_per_bind_group
    "maxSampledTexturesPerShaderStage" max_sampled_textures_per_shader_stage
    "maxSamplersPerShaderStage" max_samplers_per_shader_stage
    "maxStorageBuffersPerShaderStage" max_storage_buffers_per_shader_stage
    "maxStorageTexturesPerShaderStage" max_storage_textures_per_shader_stage
    "maxUniformBuffersPerShaderStage" max_uniform_buffers_per_shader_stage
    "maxAccelerationStructuresPerShaderStage" max_acceleration_structures_per_shader_stage
    "maxBindingArrayElementsPerShaderStage" max_binding_array_elements_per_shader_stage
    "maxBindingArraySamplerElementsPerShaderStage" max_binding_array_sampler_elements_per_shader_stage
    "maxUniformBufferBindingSize" max_uniform_buffer_binding_size
    "maxStorageBufferBindingSize" max_storage_buffer_binding_size
    "maxBufferSize" max_buffer_size
    "maxVertexAttributes" max_vertex_attributes
    "maxVertexBufferArrayStride" max_vertex_buffer_array_stride
    "maxInterStageShaderVariables" max_inter_stage_shader_variables
    "maxColorAttachments" max_color_attachments
    "maxColorAttachmentBytesPerSample" max_color_attachment_bytes_per_sample
    "maxComputeWorkgroupStorageSize" max_compute_workgroup_storage_size
    "maxComputeInvocationsPerWorkgroup" max_compute_invocations_per_workgroup
    "maxComputeWorkgroupSizeX" max_compute_workgroup_size_x
    "maxComputeWorkgroupSizeY" max_compute_workgroup_size_y
    "maxComputeWorkgroupSizeZ" max_compute_workgroup_size_z
    "maxComputeWorkgroupsPerDimension" max_compute_workgroups_per_dimension
    "maxTaskInvocationsPerWorkgroup" max_task_invocations_per_workgroup
    "maxTaskPayloadSize" max_task_payload_size
    "maxMeshInvocationsPerWorkgroup" max_mesh_invocations_per_workgroup
    "maxMeshOutputVertices" max_mesh_output_vertices
    "maxMeshOutputPrimitives" max_mesh_output_primitives
}
