//! GPU work as plain WebGPU data, with every rule of Direct3D's already applied.
//!
//! wgpu executes it in `device`, and Dawn in `scripts/dawn-worker`. Wherever WebGPU has a
//! descriptor, the JSON is that descriptor.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

pub use crate::interface::layout::{
    BindingLayout, BufferType, LayoutEntry, SamplerType, StorageAccess, TextureSampleType,
};
use crate::interface::{Dimension, NumberKind, PipelineStage};
use crate::profile::Format;
use crate::run::{Border, Bytes, Comparison, Filter, SceneId, Scenes};

/// Objects that are made afresh, and the commands that use them.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Submission {
    pub buffers: Vec<Buffer>,
    pub textures: Vec<Texture>,
    pub samplers: Vec<Sampler>,
    pub scenes: Scenes,
    pub pipelines: Vec<Pipeline>,
    pub passes: Vec<Pass>,
    /// They follow the passes.
    pub copies: Vec<TextureCopy>,
}

/// The final bytes of each buffer, which are empty unless it is read back.
#[derive(Debug, Serialize, Deserialize)]
pub struct Readback(pub Vec<Bytes>);

impl Readback {
    pub fn bytes(&self, id: BufferIndex) -> &[u8] {
        self.0.get(id.0).map_or(&[], |it| &it.0)
    }

    pub fn words(&self, id: BufferIndex) -> Vec<u32> {
        self.bytes(id).as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct BufferIndex(pub usize);

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct TextureIndex(pub usize);

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct SamplerIndex(pub usize);

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct PipelineIndex(pub usize);

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Buffer {
    /// A whole number of words. Zeros follow `data`.
    pub size: u64,
    pub data: Bytes,
    pub usage: BufferUsage,
    pub is_read_back: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum BufferUsage {
    Uniform,
    Storage,
    Vertex,
    CopyDst,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum TextureFormat {
    #[serde(rename = "depth32float")]
    Depth,
    #[serde(untagged)]
    Colour(Format),
}

impl TextureFormat {
    pub fn name(self) -> &'static str {
        match self {
            Self::Depth => "depth32float",
            Self::Colour(format) => format.name(),
        }
    }

    /// The size of one texel.
    pub fn bytes(self) -> u32 {
        match self {
            Self::Depth => 4,
            Self::Colour(format) => format.bytes(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum TextureUsage {
    CopySrc,
    CopyDst,
    TextureBinding,
    StorageBinding,
    /// wgpu's own.
    StorageAtomic,
    RenderAttachment,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Texture {
    pub label: String,
    pub format: TextureFormat,
    /// `D2` or `D3`.
    pub dimension: Dimension,
    pub size: [u32; 3],
    pub mip_level_count: u32,
    pub sample_count: u32,
    pub usage: BTreeSet<TextureUsage>,
    /// What its first mip levels hold. The others hold zeros.
    pub levels: Vec<MipLevel>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct MipLevel {
    pub size: [u32; 3],
    pub bytes_per_row: u32,
    pub data: Bytes,
}

/// Copies a texture's first mip level.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TextureCopy {
    pub texture: TextureIndex,
    pub buffer: BufferIndex,
    pub bytes_per_row: u32,
}

/// A count of `None` takes all that follow.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TextureView {
    pub texture: TextureIndex,
    pub dimension: Dimension,
    pub base_mip_level: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mip_level_count: Option<u32>,
    pub base_array_layer: u32,
}

impl TextureIndex {
    pub fn view(self, dimension: Dimension) -> TextureView {
        TextureView {
            texture: self,
            dimension,
            base_mip_level: 0,
            mip_level_count: None,
            base_array_layer: 0,
        }
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum AddressMode {
    Repeat,
    MirrorRepeat,
    ClampToEdge,
    /// wgpu's own.
    ClampToBorder,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Sampler {
    pub address_modes: [AddressMode; 3],
    pub border: Option<Border>,
    pub mag_filter: Filter,
    pub min_filter: Filter,
    pub mipmap_filter: Filter,
    pub lod_min_clamp: f32,
    pub lod_max_clamp: f32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub compare: Option<Comparison>,
    pub max_anisotropy: u16,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pipeline {
    /// The entries of each bind group.
    pub layout: Vec<Vec<LayoutEntry>>,
    #[serde(flatten)]
    pub kind: PipelineKind,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum PipelineKind {
    Compute(Module),
    Render(Box<RenderState>),
}

impl PipelineKind {
    pub fn modules(&mut self) -> impl Iterator<Item = (PipelineStage, &mut Module)> {
        use PipelineStage::*;
        let stages = match self {
            Self::Compute(module) => vec![(Compute, Some(module))],
            Self::Render(state) => match (&mut state.geometry, state.fragment.as_mut()) {
                (Geometry::Vertex { module, .. }, last) => {
                    vec![(Vertex, Some(module)), (Fragment, last)]
                }
                (Geometry::Mesh { task, module }, last) => {
                    vec![(Task, task.as_mut()), (Mesh, Some(module)), (Fragment, last)]
                }
            },
        };
        stages.into_iter().filter_map(|(stage, module)| Some((stage, module?)))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Module {
    pub code: String,
    pub entry_point: String,
    /// Whether it is a text that the user does not see, so that an error has no place in it.
    pub is_made_up: bool,
}

/// Nothing is culled, and front faces are counter-clockwise.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RenderState {
    #[serde(flatten)]
    pub geometry: Geometry,
    pub topology: Topology,
    pub fragment: Option<Module>,
    pub targets: Vec<Option<Target>>,
    /// With a depth target, which is also written.
    pub depth_compare: Option<Comparison>,
    pub sample_count: u32,
}

/// The stages before the rasteriser.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Geometry {
    Vertex {
        module: Module,
        buffer: Option<VertexLayout>,
    },
    /// wgpu's own.
    Mesh {
        task: Option<Module>,
        module: Module,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Topology {
    #[serde(rename = "point-list")]
    Points,
    #[serde(rename = "line-list")]
    Lines,
    #[serde(rename = "triangle-list")]
    Triangles,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct VertexLayout {
    pub array_stride: u32,
    pub attributes: Vec<VertexAttribute>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct VertexAttribute {
    pub kind: NumberKind,
    /// Of a channel: 32, or 16 unless there are three.
    pub bits: u32,
    pub channels: u32,
    pub offset: u32,
    pub shader_location: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Target {
    pub format: Format,
    /// Adds the first source to the target times the second. No other target blends.
    pub has_two_sources: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Pass {
    pub pipeline: PipelineIndex,
    /// For each entry of the pipeline's layout, its elements.
    pub groups: Vec<Vec<Vec<Resource>>>,
    /// They start as zeros, and the depth as 1.
    pub colours: Vec<Option<TextureView>>,
    pub depth: Option<TextureView>,
    #[serde(flatten)]
    pub work: Work,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Resource {
    Buffer(BufferIndex),
    View(TextureView),
    Sampler(SamplerIndex),
    /// `None` has no instances.
    Scene(Option<SceneId>),
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Work {
    Dispatch([u32; 3]),
    Draw { vertices: Option<BufferIndex>, count: u32 },
    DrawMeshes([u32; 3]),
}
