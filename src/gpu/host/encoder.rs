//! Builds a submission that stays within an adapter's limits.

use std::collections::BTreeSet;

use crate::gpu::submission::*;
use crate::gpu::{Adapter, Failure};
use crate::interface::Dimension;
use crate::run::{Bytes, Extent};

pub const ONE_TEXEL: Extent = Extent::flat(1, 1);

pub struct Encoder<'a> {
    pub adapter: &'a Adapter,
    pub submission: Submission,
}

/// A texture to be made.
#[derive(Clone, Copy)]
pub struct Image<'a> {
    pub name: &'a str,
    pub format: TextureFormat,
    pub extent: Extent,
    pub is_volume: bool,
    pub sample_count: u32,
}

impl<'a> Image<'a> {
    /// One that is no volume, and has one sample.
    pub fn flat(name: &'a str, format: TextureFormat, extent: Extent) -> Self {
        Self { name, format, extent, is_volume: false, sample_count: 1 }
    }
}

impl<'a> Encoder<'a> {
    pub fn new(adapter: &'a Adapter) -> Self {
        Self { adapter, submission: Submission::default() }
    }

    /// Zeros pad the buffer to `min_size` and to a whole number of words.
    pub fn buffer(&mut self, bytes: &[u8], min_size: u64, usage: BufferUsage) -> BufferIndex {
        let size = min_size.max(bytes.len() as u64).max(1).next_multiple_of(4);
        let data = Bytes(bytes.to_vec());
        self.submission.buffers.push(Buffer { size, data, usage, is_read_back: false });
        BufferIndex(self.submission.buffers.len() - 1)
    }

    pub fn size_of(&self, buffer: BufferIndex) -> u64 {
        self.submission.buffers[buffer.0].size
    }

    pub fn read_back(&mut self, buffer: BufferIndex) {
        self.submission.buffers[buffer.0].is_read_back = true;
    }

    /// It holds zeros.
    pub fn texture(
        &mut self,
        image: &Image,
        usage: impl IntoIterator<Item = TextureUsage>,
    ) -> Result<TextureIndex, Failure> {
        let &Image { name, format, extent, is_volume, sample_count } = image;
        let Extent { width, height, depth, mip_levels, .. } = extent;
        if let TextureFormat::Colour(format) = format {
            self.adapter.check_format(format)?;
        }
        let (dimension, side_limit, depth_limit) = match is_volume {
            true => (Dimension::D3, "maxTextureDimension3D", "maxTextureDimension3D"),
            false => (Dimension::D2, "maxTextureDimension2D", "maxTextureArrayLayers"),
        };
        self.adapter.check_limit(name, side_limit, width.max(height).into())?;
        self.adapter.check_limit(name, depth_limit, depth.into())?;
        self.submission.textures.push(Texture {
            label: name.to_owned(),
            format,
            dimension,
            size: [width, height, depth],
            mip_level_count: mip_levels,
            sample_count,
            usage: BTreeSet::from_iter(usage),
            levels: Vec::new(),
        });
        Ok(TextureIndex(self.submission.textures.len() - 1))
    }

    pub fn add_usage(&mut self, texture: TextureIndex, usage: &[TextureUsage]) {
        self.submission.textures[texture.0].usage.extend(usage);
    }

    pub fn sampler(&mut self, sampler: Sampler) -> SamplerIndex {
        self.submission.samplers.push(sampler);
        SamplerIndex(self.submission.samplers.len() - 1)
    }

    pub fn pipeline(&mut self, layout: Vec<Vec<LayoutEntry>>, kind: PipelineKind) -> PipelineIndex {
        self.submission.pipelines.push(Pipeline { layout, kind });
        PipelineIndex(self.submission.pipelines.len() - 1)
    }

    pub fn dispatch(&mut self, module: Module, bindings: Bindings, counts: [u32; 3]) {
        let pipeline = self.pipeline(bindings.layout, PipelineKind::Compute(module));
        let (groups, work) = (bindings.groups, Work::Dispatch(counts));
        self.submission.passes.push(Pass { pipeline, groups, colours: vec![], depth: None, work });
    }

    /// Draws into new textures of this extent, and gives them: the colours, and then the depth.
    pub fn draw(
        &mut self,
        state: RenderState,
        bindings: Bindings,
        extent: Extent,
        work: Work,
    ) -> Result<(Vec<Option<TextureIndex>>, Option<TextureIndex>), Failure> {
        let mut attachment = |name, format| {
            let image =
                Image { sample_count: state.sample_count, ..Image::flat(name, format, extent) };
            self.texture(&image, [TextureUsage::RenderAttachment])
        };
        let colours = state.targets.iter().map(|target| {
            target.map(|it| attachment("a target", TextureFormat::Colour(it.format))).transpose()
        });
        let colours = colours.collect::<Result<Vec<_>, _>>()?;
        let depth =
            state.depth_compare.map(|_| attachment("the depth target", TextureFormat::Depth));
        let depth = depth.transpose()?;
        let view = |texture: Option<TextureIndex>| texture.map(|it| it.view(Dimension::D2));
        let pass = Pass {
            pipeline: self.pipeline(bindings.layout, PipelineKind::Render(Box::new(state))),
            groups: bindings.groups,
            colours: colours.iter().copied().map(view).collect(),
            depth: view(depth),
            work,
        };
        self.submission.passes.push(pass);
        Ok((colours, depth))
    }
}

/// A pipeline's layout, and what one pass binds to it.
pub struct Bindings {
    pub layout: Vec<Vec<LayoutEntry>>,
    pub groups: Vec<Vec<Vec<Resource>>>,
}
