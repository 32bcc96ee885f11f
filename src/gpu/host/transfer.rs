//! Moves texels to the GPU and back. They are packed level by level, then slice by slice.

use super::encoder::{Encoder, Image};
use crate::gpu::Failure;
use crate::gpu::submission::*;
use crate::interface::{Dimension, PipelineStage};
use crate::profile::{Encoding, Format};
use crate::run::{Bytes, Comparison, Extent};

/// WebGPU's alignment for the rows that a texture is copied to.
const ROW_ALIGNMENT: u32 = 256;

/// Draws a level of a float texture as depth, since nothing can be copied into a depth texture.
const DEPTH_FROM_FLOATS: &str = "
@group(0) @binding(0) var floats: texture_2d<f32>;
@fragment fn copy(@builtin(position) position: vec4f) -> @builtin(frag_depth) f32 {
    return textureLoad(floats, vec2u(position.xy), 0).x;
}";

const SAMPLES_FROM_LAYERS: &str = "
@group(0) @binding(0) var layers: texture_2d_array<Scalar>;
@fragment fn copy(
    @builtin(position) position: vec4f,
    @builtin(sample_index) index: u32,
) -> @location(0) vec4<Scalar> {
    return textureLoad(layers, vec2u(position.xy), index, 0);
}";

const COVER: &str = "
@vertex fn cover(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(f32(index & 1) * 4 - 1, f32(index & 2) * 2 - 1, 0, 1);
}";

/// Where the first mip level of a texture ends up.
pub struct Download {
    buffer: BufferIndex,
    row_bytes: usize,
    pitch: usize,
}

impl Download {
    pub fn texels(&self, readback: &Readback) -> Vec<u8> {
        let rows = readback.bytes(self.buffer).chunks_exact(self.pitch);
        rows.map(|row| &row[..self.row_bytes]).collect::<Vec<_>>().concat()
    }
}

impl Encoder<'_> {
    pub fn upload_texture(
        &mut self,
        image: &Image,
        mut bytes: &[u8],
    ) -> Result<TextureIndex, Failure> {
        if image.extent.samples > 1 {
            return self.upload_samples(image, bytes);
        }
        if image.format == TextureFormat::Depth {
            return self.upload_depth(image, bytes);
        }
        let texture = self.texture(image, [TextureUsage::CopyDst])?;
        for size @ [width, height, depth] in image.extent.levels(image.is_volume) {
            let bytes_per_row = width * image.format.bytes();
            let data = bytes
                .split_off(..bytes_per_row as usize * height as usize * depth as usize)
                .ok_or_else(|| Failure::failed(format!("{} is too short", image.name)))?;
            let level = MipLevel { size, bytes_per_row, data: Bytes(data.to_vec()) };
            self.submission.textures[texture.0].levels.push(level);
        }
        Ok(texture)
    }

    fn upload_depth(&mut self, image: &Image, bytes: &[u8]) -> Result<TextureIndex, Failure> {
        let floats = Image { format: TextureFormat::Colour(Format::R32Float), ..*image };
        let floats = self.upload_texture(&floats, bytes)?;
        self.add_usage(floats, &[TextureUsage::TextureBinding]);
        let depths = self.texture(image, [TextureUsage::RenderAttachment])?;
        let source = (TextureSampleType::UnfilterableFloat, Dimension::D2);
        let pipeline = self.copying_pipeline(DEPTH_FROM_FLOATS, source, None, 1);
        for base_array_layer in 0..image.extent.depth {
            for base_mip_level in 0..image.extent.mip_levels {
                let slice = |texture: TextureIndex| TextureView {
                    base_mip_level,
                    mip_level_count: Some(1),
                    base_array_layer,
                    ..texture.view(Dimension::D2)
                };
                self.submission.passes.push(Pass {
                    pipeline,
                    groups: vec![vec![vec![Resource::View(slice(floats))]]],
                    colours: Vec::new(),
                    depth: Some(slice(depths)),
                    work: Work::Draw { vertices: None, count: 3 },
                });
            }
        }
        Ok(depths)
    }

    /// Nothing can be copied into a multisampled texture either, so each sample is drawn from a layer.
    fn upload_samples(&mut self, image: &Image, bytes: &[u8]) -> Result<TextureIndex, Failure> {
        let (TextureFormat::Colour(format), sample_count) = (image.format, image.extent.samples)
        else {
            return Err(Failure::unsupported(format!("{} is multisampled depth", image.name)));
        };
        let layers = Image { extent: Extent { samples: 1, ..image.extent }, ..*image };
        let layers = self.upload_texture(&layers, bytes)?;
        self.add_usage(layers, &[TextureUsage::TextureBinding]);
        let extent = Extent::flat(image.extent.width, image.extent.height);
        let target = Image { extent, sample_count, ..*image };
        let target = self.texture(&target, [TextureUsage::RenderAttachment])?;
        let (scalar, sample_type) = match format.encoding() {
            Encoding::Uint => ("u32", TextureSampleType::Uint),
            Encoding::Sint => ("i32", TextureSampleType::Sint),
            _ => ("f32", TextureSampleType::UnfilterableFloat),
        };
        let code = format!("alias Scalar = {scalar};{SAMPLES_FROM_LAYERS}");
        let source = (sample_type, Dimension::D2Array);
        let pipeline = self.copying_pipeline(&code, source, Some(format), sample_count);
        self.submission.passes.push(Pass {
            pipeline,
            groups: vec![vec![vec![Resource::View(layers.view(Dimension::D2Array))]]],
            colours: vec![Some(target.view(Dimension::D2))],
            depth: None,
            work: Work::Draw { vertices: None, count: 3 },
        });
        Ok(target)
    }

    /// Runs the `copy` of this code over a whole target: of this format, or else of depths.
    fn copying_pipeline(
        &mut self,
        code: &str,
        (sample_type, view_dimension): (TextureSampleType, Dimension),
        format: Option<Format>,
        sample_count: u32,
    ) -> PipelineIndex {
        let module = |entry: &str| Module {
            code: format!("{code}{COVER}"),
            entry_point: entry.into(),
            is_made_up: true,
        };
        let source = LayoutEntry {
            label: "source".into(),
            binding: 0,
            visibility: vec![PipelineStage::Fragment],
            count: None,
            layout: BindingLayout::Texture { sample_type, view_dimension, multisampled: false },
        };
        let state = RenderState {
            geometry: Geometry::Vertex { module: module("cover"), buffer: None },
            topology: Topology::Triangles,
            fragment: Some(module("copy")),
            targets: format
                .iter()
                .map(|&format| Some(Target { format, has_two_sources: false }))
                .collect(),
            depth_compare: format.is_none().then_some(Comparison::Always),
            sample_count,
        };
        self.pipeline(vec![vec![source]], PipelineKind::Render(Box::new(state)))
    }

    pub fn download(&mut self, texture: TextureIndex) -> Result<Download, Failure> {
        self.add_usage(texture, &[TextureUsage::CopySrc]);
        let Texture { ref label, format, size: [width, height, depth], .. } =
            self.submission.textures[texture.0];
        let row_bytes = width * format.bytes();
        let bytes_per_row = row_bytes.next_multiple_of(ROW_ALIGNMENT);
        let size = u64::from(bytes_per_row) * u64::from(height) * u64::from(depth);
        self.adapter.check_limit(label, "maxBufferSize", size)?;
        let buffer = self.buffer(&[], size, BufferUsage::CopyDst);
        self.read_back(buffer);
        self.submission.copies.push(TextureCopy { texture, buffer, bytes_per_row });
        Ok(Download { buffer, row_bytes: row_bytes as usize, pitch: bytes_per_row as usize })
    }
}
