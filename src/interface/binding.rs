//! The resources that a translated shader binds.

use serde::{Deserialize, Serialize};

use super::Records;
use crate::dxil::Register;
use crate::profile::Format;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Slot {
    pub group: u32,
    pub binding: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Binding {
    /// Its name in the WGSL.
    pub name: String,
    pub slot: Slot,
    pub source: Source,
    pub kind: BindingKind,
    /// The length of a `binding_array`, whose elements follow on from `source`.
    pub count: Option<u32>,
}

/// The Direct3D view that a binding stands for. One view may have several bindings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Source {
    Register(Register),
    /// An index into `ResourceDescriptorHeap`.
    ResourceHeap(u32),
    /// An index into `SamplerDescriptorHeap`.
    SamplerHeap(u32),
    /// No view: the translation added it, and the kind says what the host must put there.
    Host,
}

impl Source {
    /// The view that is `step` further on, as the elements of an array are.
    pub fn offset(self, step: u32) -> Option<Self> {
        Some(match self {
            Self::Register(it) => {
                Self::Register(Register { index: it.index.checked_add(step)?, ..it })
            }
            Self::ResourceHeap(index) => Self::ResourceHeap(index.checked_add(step)?),
            Self::SamplerHeap(index) => Self::SamplerHeap(index.checked_add(step)?),
            Self::Host => Self::Host,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum BindingKind {
    Uniform { size: u32, contents: Contents },
    Storage { is_writable: bool, min_size: u32, contents: Contents },
    Texture { shape: TextureShape, sample: SampleType },
    StorageTexture { shape: TextureShape, format: Format, access: Access },
    Sampler { is_comparison: bool },
    AccelerationStructure,
}

/// What precedes the texels of [`Contents::Texture`].
pub const TEXTURE_HEADER_BYTES: u32 = 16;

/// What a buffer binding holds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Contents {
    Constants,
    Raw,
    Structured {
        stride: u32,
    },
    Typed(Format),
    /// A texture's first mip level: a header of four words (width, height, depth or layers, and
    /// samples, each at least 1), then the texels without padding. Samples vary fastest, then x.
    Texture {
        shape: TextureShape,
        format: Format,
    },
    /// The view's hidden counter, one word.
    Counter,
    /// One of the buffers of [`super::Harness`].
    Records(Records),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct TextureShape {
    pub dimension: Dimension,
    pub is_multisampled: bool,
    /// A 1D texture in Direct3D, which the host binds as a 2D one of height 1.
    pub is_promoted: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Dimension {
    #[serde(rename = "2d")]
    D2,
    #[serde(rename = "2d-array")]
    D2Array,
    #[serde(rename = "3d")]
    D3,
    #[serde(rename = "cube")]
    Cube,
    #[serde(rename = "cube-array")]
    CubeArray,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SampleType {
    Float,
    Depth,
    Sint,
    Uint,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Access {
    Read,
    Write,
    ReadWrite,
    Atomic,
}
