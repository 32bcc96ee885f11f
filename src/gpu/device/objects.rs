//! A submission's buffers, textures, samplers and scenes, and reading the buffers back.

use std::sync::mpsc;

use rustc_hash::FxHashMap;
use wgpu::{BufferUsages, TextureUsages};

use super::Device;
use super::formats::{any_texture_format, compare_function, features_of, view_dimension};
use super::scene::Bottoms;
use crate::gpu::Failure;
use crate::gpu::submission::*;
use crate::run::{Border, Bytes, Filter, SceneId};

pub struct Objects {
    pub buffers: Vec<wgpu::Buffer>,
    textures: Vec<wgpu::Texture>,
    pub samplers: Vec<wgpu::Sampler>,
    /// Those that are bound.
    pub scenes: FxHashMap<Option<SceneId>, wgpu::Tlas>,
}

impl Objects {
    pub fn view(&self, view: &TextureView) -> wgpu::TextureView {
        self.textures[view.texture.0].create_view(&wgpu::TextureViewDescriptor {
            dimension: Some(view_dimension(view.dimension)),
            base_mip_level: view.base_mip_level,
            mip_level_count: view.mip_level_count,
            base_array_layer: view.base_array_layer,
            ..Default::default()
        })
    }
}

fn extent([width, height, depth_or_array_layers]: [u32; 3]) -> wgpu::Extent3d {
    wgpu::Extent3d { width, height, depth_or_array_layers }
}

fn rows(bytes_per_row: u32, height: u32) -> wgpu::TexelCopyBufferLayout {
    wgpu::TexelCopyBufferLayout {
        offset: 0,
        bytes_per_row: Some(bytes_per_row),
        rows_per_image: Some(height),
    }
}

impl Device {
    pub(super) fn create_objects(&self, submission: &Submission) -> Result<Objects, Failure> {
        let (mut scenes, mut bottoms) = (FxHashMap::default(), Bottoms::default());
        for resource in submission.passes.iter().flat_map(|it| &it.groups).flatten().flatten() {
            if let &Resource::Scene(id) = resource
                && !scenes.contains_key(&id)
            {
                let instances = id.map_or(&[][..], |id| &submission.scenes.tops[id.0]);
                scenes.insert(id, self.scene(instances, &submission.scenes.bottoms, &mut bottoms)?);
            }
        }
        let buffer = |it: &Buffer| {
            let usage = match it.usage {
                BufferUsage::Uniform => BufferUsages::UNIFORM,
                BufferUsage::Storage => BufferUsages::STORAGE,
                BufferUsage::Vertex => BufferUsages::VERTEX,
                BufferUsage::CopyDst => BufferUsages::COPY_DST,
            };
            self.upload(&it.data.0, it.size, usage | BufferUsages::COPY_SRC)
        };
        Ok(Objects {
            buffers: submission.buffers.iter().map(buffer).collect(),
            textures: submission
                .textures
                .iter()
                .map(|it| self.texture(it))
                .collect::<Result<_, _>>()?,
            samplers: submission.samplers.iter().map(|it| self.sampler(it)).collect(),
            scenes,
        })
    }

    /// Zeros pad the buffer to `min_size` and to a whole number of words.
    pub(super) fn upload(&self, bytes: &[u8], min_size: u64, usage: BufferUsages) -> wgpu::Buffer {
        let mut words = bytes.to_vec();
        words.resize(bytes.len().next_multiple_of(4), 0);
        let buffer = self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: min_size.max(words.len() as u64),
            usage: usage | BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        self.queue.write_buffer(&buffer, 0, &words);
        buffer
    }

    fn texture(&self, it: &Texture) -> Result<wgpu::Texture, Failure> {
        let usage = it.usage.iter().map(|usage| match usage {
            TextureUsage::CopySrc => TextureUsages::COPY_SRC,
            TextureUsage::CopyDst => TextureUsages::COPY_DST,
            TextureUsage::TextureBinding => TextureUsages::TEXTURE_BINDING,
            TextureUsage::StorageBinding => TextureUsages::STORAGE_BINDING,
            TextureUsage::StorageAtomic => TextureUsages::STORAGE_ATOMIC,
            TextureUsage::RenderAttachment => TextureUsages::RENDER_ATTACHMENT,
        });
        let (usage, format) = (usage.collect(), any_texture_format(it.format)?);
        let features = features_of(&self.adapter, format);
        if !features.flags.sample_count_supported(it.sample_count) {
            let (format, name, count) = (it.format.name(), &it.label, it.sample_count);
            return Err(Failure::unsupported(format!(
                "the adapter has no {format} textures of {count} samples, such as {name}"
            )));
        }
        if !features.allowed_usages.contains(usage) {
            let (format, name) = (it.format.name(), &it.label);
            return Err(Failure::unsupported(format!(
                "the adapter cannot use a {format} texture as {name} is used"
            )));
        }
        let texture = self.device.create_texture(&wgpu::TextureDescriptor {
            label: Some(&it.label),
            size: extent(it.size),
            mip_level_count: it.mip_level_count,
            sample_count: it.sample_count,
            dimension: view_dimension(it.dimension).compatible_texture_dimension(),
            format,
            usage,
            view_formats: &[],
        });
        for (mip_level, MipLevel { size, bytes_per_row, data }) in (0..).zip(&it.levels) {
            let place = wgpu::TexelCopyTextureInfo { mip_level, ..texture.as_image_copy() };
            self.queue.write_texture(place, &data.0, rows(*bytes_per_row, size[1]), extent(*size));
        }
        Ok(texture)
    }

    fn sampler(&self, it: &Sampler) -> wgpu::Sampler {
        let filter = |filter| match filter {
            Filter::Nearest => wgpu::FilterMode::Nearest,
            Filter::Linear => wgpu::FilterMode::Linear,
        };
        let [address_mode_u, address_mode_v, address_mode_w] =
            it.address_modes.map(|mode| match mode {
                AddressMode::Repeat => wgpu::AddressMode::Repeat,
                AddressMode::MirrorRepeat => wgpu::AddressMode::MirrorRepeat,
                AddressMode::ClampToEdge => wgpu::AddressMode::ClampToEdge,
                AddressMode::ClampToBorder => wgpu::AddressMode::ClampToBorder,
            });
        self.device.create_sampler(&wgpu::SamplerDescriptor {
            label: None,
            address_mode_u,
            address_mode_v,
            address_mode_w,
            mag_filter: filter(it.mag_filter),
            min_filter: filter(it.min_filter),
            mipmap_filter: match it.mipmap_filter {
                Filter::Nearest => wgpu::MipmapFilterMode::Nearest,
                Filter::Linear => wgpu::MipmapFilterMode::Linear,
            },
            lod_min_clamp: it.lod_min_clamp,
            lod_max_clamp: it.lod_max_clamp,
            compare: it.compare.map(compare_function),
            anisotropy_clamp: it.max_anisotropy,
            border_color: it.border.map(|border| match border {
                Border::Transparent => wgpu::SamplerBorderColor::TransparentBlack,
                Border::Black => wgpu::SamplerBorderColor::OpaqueBlack,
                Border::White => wgpu::SamplerBorderColor::OpaqueWhite,
            }),
        })
    }

    /// Adds the copies to the passes in `encoder`, and submits it.
    pub(super) fn read_back(
        &self,
        mut encoder: wgpu::CommandEncoder,
        submission: &Submission,
        objects: &Objects,
    ) -> Result<Readback, Failure> {
        for copy in &submission.copies {
            let (texture, buffer) =
                (&objects.textures[copy.texture.0], &objects.buffers[copy.buffer.0]);
            let layout = rows(copy.bytes_per_row, texture.height());
            let to = wgpu::TexelCopyBufferInfo { buffer, layout };
            encoder.copy_texture_to_buffer(texture.as_image_copy(), to, texture.size());
        }
        let staged = submission.buffers.iter().zip(&objects.buffers).map(|(it, buffer)| {
            it.is_read_back.then(|| {
                let staging = self.upload(&[], it.size, BufferUsages::MAP_READ);
                encoder.copy_buffer_to_buffer(buffer, 0, &staging, 0, it.size);
                staging
            })
        });
        let staged: Vec<_> = staged.collect();
        self.submit(encoder)?;
        let bytes =
            staged.iter().map(|it| it.as_ref().map_or(Ok(Bytes::default()), |it| self.map(it)));
        bytes.collect::<Result<_, _>>().map(Readback)
    }

    fn map(&self, staging: &wgpu::Buffer) -> Result<Bytes, Failure> {
        let (sender, mapped) = mpsc::channel();
        staging.map_async(wgpu::MapMode::Read, .., move |result| drop(sender.send(result)));
        self.wait()?;
        let view = mapped.recv().ok().and_then(Result::ok);
        let view = view.and_then(|()| staging.get_mapped_range(..).ok());
        Ok(Bytes(
            view.ok_or_else(|| Failure::failed("the results could not be read back"))?.to_vec(),
        ))
    }
}
