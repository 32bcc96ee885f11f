//! Moves bytes to the GPU and back. A texture's are packed level by level, then slice by slice.

use std::sync::mpsc;

use wgpu::{BufferUsages, TextureFormat, TextureUsages};

use crate::gpu::Failure;
use crate::gpu::device::Device;
use crate::gpu::device::formats::format_name;
use crate::gpu::device::trial::{DEPTH_FORMAT, begin_drawing, depth_state};
use crate::inputs::{Bytes, Extent};

/// Draws a level of a float texture as depth, since nothing can be copied into a depth texture.
const DEPTH_FROM_FLOATS: &str = "
@group(0) @binding(0) var floats: texture_2d<f32>;
@vertex fn cover(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(f32(index & 1) * 4 - 1, f32(index & 2) * 2 - 1, 0, 1);
}
@fragment fn copy(@builtin(position) position: vec4f) -> @builtin(frag_depth) f32 {
    return textureLoad(floats, vec2u(position.xy), 0).x;
}";

#[derive(Clone, Copy)]
pub struct Image<'a> {
    pub name: &'a str,
    pub format: TextureFormat,
    pub extent: Extent,
    pub is_volume: bool,
}

fn level_size(texture: &wgpu::Texture, level: u32) -> (wgpu::Extent3d, u32) {
    let size = texture.size().mip_level_size(level, texture.dimension());
    (size, size.width * texture.format().block_copy_size(None).unwrap_or(0))
}

fn rows(bytes_per_row: u32, size: wgpu::Extent3d) -> wgpu::TexelCopyBufferLayout {
    wgpu::TexelCopyBufferLayout {
        offset: 0,
        bytes_per_row: Some(bytes_per_row),
        rows_per_image: Some(size.height),
    }
}

impl Device {
    /// Zeros pad the buffer to `min_size` and to a whole number of words.
    pub(super) fn upload(
        &self,
        bytes: &[u8],
        min_size: usize,
        usage: BufferUsages,
    ) -> wgpu::Buffer {
        let buffer =
            self.blank_buffer(bytes.len().max(min_size) as u64, usage | BufferUsages::COPY_DST);
        let mut padded = bytes.to_vec();
        padded.resize(buffer.size() as usize, 0);
        self.queue.write_buffer(&buffer, 0, &padded);
        buffer
    }

    pub(super) fn download(&self, buffer: &wgpu::Buffer, size: usize) -> Result<Vec<u8>, Failure> {
        let mut bytes = self.copied_out(buffer.size(), |encoder, staging| {
            encoder.copy_buffer_to_buffer(buffer, 0, staging, 0, buffer.size());
        })?;
        bytes.truncate(size);
        Ok(bytes)
    }

    pub(super) fn create_texture(
        &self,
        image: &Image,
        usage: TextureUsages,
    ) -> Result<wgpu::Texture, Failure> {
        let &Image { name, format, extent: Extent { width, height, depth, mip_levels }, is_volume } =
            image;
        if !self.format_features(format)?.allowed_usages.contains(usage) {
            let format = format_name(format);
            return Err(Failure::unsupported(format!(
                "the adapter cannot use a {format} texture as {name} is used"
            )));
        }
        let (dimension, side_limit, depth_limit) = match is_volume {
            true => (wgpu::TextureDimension::D3, "maxTextureDimension3D", "maxTextureDimension3D"),
            false => (wgpu::TextureDimension::D2, "maxTextureDimension2D", "maxTextureArrayLayers"),
        };
        self.check_limit(name, side_limit, width.max(height).into())?;
        self.check_limit(name, depth_limit, depth.into())?;
        self.checked(|| {
            Ok(self.device.create_texture(&wgpu::TextureDescriptor {
                label: Some(name),
                size: wgpu::Extent3d { width, height, depth_or_array_layers: depth },
                mip_level_count: mip_levels,
                sample_count: 1,
                dimension,
                format,
                usage,
                view_formats: &[],
            }))
        })
    }

    pub(super) fn upload_texture(
        &self,
        image: &Image,
        mut bytes: &[u8],
        usage: TextureUsages,
    ) -> Result<wgpu::Texture, Failure> {
        if image.format == DEPTH_FORMAT {
            return self.upload_depth(image, bytes, usage);
        }
        let texture =
            self.create_texture(image, usage | TextureUsages::COPY_DST | TextureUsages::COPY_SRC)?;
        for mip_level in 0..texture.mip_level_count() {
            let (size, row) = level_size(&texture, mip_level);
            let length = row as usize * size.height as usize * size.depth_or_array_layers as usize;
            let level = bytes
                .split_off(..length)
                .ok_or_else(|| Failure::failed(format!("{} is too short", image.name)))?;
            let place = wgpu::TexelCopyTextureInfo { mip_level, ..texture.as_image_copy() };
            self.queue.write_texture(place, level, rows(row, size), size);
        }
        Ok(texture)
    }

    fn upload_depth(
        &self,
        image: &Image,
        bytes: &[u8],
        usage: TextureUsages,
    ) -> Result<wgpu::Texture, Failure> {
        let floats = Image { format: TextureFormat::R32Float, ..*image };
        let floats = self.upload_texture(&floats, bytes, TextureUsages::TEXTURE_BINDING)?;
        let texture = self.create_texture(image, usage | TextureUsages::RENDER_ATTACHMENT)?;
        let module = &self.compile(DEPTH_FROM_FLOATS, "copy")?;
        let pipeline = self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: None,
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[],
            },
            primitive: Default::default(),
            depth_stencil: Some(wgpu::DepthStencilState {
                depth_compare: Some(wgpu::CompareFunction::Always),
                ..depth_state()
            }),
            multisample: Default::default(),
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                targets: &[],
            }),
            multiview_mask: None,
            cache: None,
        });
        let mut encoder = self.encoder();
        let Extent { depth, mip_levels, .. } = image.extent;
        for (layer, level) in
            (0..depth).flat_map(|layer| (0..mip_levels).map(move |level| (layer, level)))
        {
            let slice = wgpu::TextureViewDescriptor {
                dimension: Some(wgpu::TextureViewDimension::D2),
                base_mip_level: level,
                mip_level_count: Some(1),
                base_array_layer: layer,
                array_layer_count: Some(1),
                ..Default::default()
            };
            let source = floats.create_view(&slice);
            let group = self.device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: None,
                layout: &pipeline.get_bind_group_layout(0),
                entries: &[wgpu::BindGroupEntry {
                    binding: 0,
                    resource: wgpu::BindingResource::TextureView(&source),
                }],
            });
            begin_drawing(
                &mut encoder,
                &[],
                Some(&texture.create_view(&slice)),
                &pipeline,
                &[group],
            )
            .draw(0..3, 0..1);
        }
        self.submit(encoder)?;
        Ok(texture)
    }

    pub(super) fn download_texture(&self, texture: &wgpu::Texture) -> Result<Bytes, Failure> {
        let mut packed = Vec::new();
        for mip_level in 0..texture.mip_level_count() {
            let (size, row) = level_size(texture, mip_level);
            let pitch = row.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
            let length =
                u64::from(pitch) * u64::from(size.height) * u64::from(size.depth_or_array_layers);
            let padded = self.copied_out(length, |encoder, buffer| {
                let from = wgpu::TexelCopyTextureInfo { mip_level, ..texture.as_image_copy() };
                let to = wgpu::TexelCopyBufferInfo { buffer, layout: rows(pitch, size) };
                encoder.copy_texture_to_buffer(from, to, size);
            })?;
            padded
                .chunks_exact(pitch as usize)
                .for_each(|it| packed.extend_from_slice(&it[..row as usize]));
        }
        Ok(Bytes(packed))
    }

    /// What `copy` puts in a buffer of this size.
    fn copied_out(
        &self,
        size: u64,
        copy: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
    ) -> Result<Vec<u8>, Failure> {
        let staging = self.blank_buffer(size, BufferUsages::COPY_DST | BufferUsages::MAP_READ);
        let mut encoder = self.encoder();
        copy(&mut encoder, &staging);
        self.submit(encoder)?;
        let (sender, mapped) = mpsc::channel();
        staging.map_async(wgpu::MapMode::Read, .., move |result| drop(sender.send(result)));
        self.wait()?;
        let view = mapped
            .recv()
            .ok()
            .and_then(Result::ok)
            .and_then(|()| staging.get_mapped_range(..).ok());
        Ok(view.ok_or_else(|| Failure::failed("the results could not be read back"))?.to_vec())
    }
}
