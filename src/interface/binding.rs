//! The resources that a translated shader binds.

use serde::{Deserialize, Serialize};

use super::{Lookup, Records};
use crate::dxil::Register;
use crate::profile::Format;
use crate::profile::sampler::Sampler;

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
    pub lookup: Lookup,
    /// The name under which options such as a format apply to this binding alone.
    pub resource: String,
    /// The state to bind, where the root signature or a run gives it.
    pub(crate) sampler: Option<Sampler>,
}

impl Binding {
    /// One that no Direct3D view stands behind.
    pub(crate) fn of_host(name: String, slot: Slot, kind: BindingKind, lookup: Lookup) -> Self {
        let resource = name.clone();
        Self {
            name,
            slot,
            source: Source::Host,
            kind,
            count: None,
            lookup,
            resource,
            sampler: None,
        }
    }

    /// The members of a pool, or else the binding itself.
    pub fn members(&self) -> &[Self] {
        match &self.lookup {
            Lookup::Pool(members) => members,
            _ => std::slice::from_ref(self),
        }
    }

    /// The format of a typed buffer or a storage texture.
    pub fn format(&self) -> Option<Format> {
        match self.kind {
            BindingKind::StorageTexture { format, .. }
            | BindingKind::Storage {
                contents: Contents::Typed(format) | Contents::Texture { format, .. },
                ..
            } => Some(format),
            _ => None,
        }
    }

    pub(crate) fn is_counter(&self) -> bool {
        matches!(self.kind, BindingKind::Storage { contents: Contents::Counter, .. })
    }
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
    /// The inverse of [`Self::offset`].
    pub fn after(self, first: Self) -> Option<u32> {
        let index = |source| match source {
            Self::Register(Register { index, .. })
            | Self::ResourceHeap(index)
            | Self::SamplerHeap(index) => index,
            Self::Host => 0,
        };
        index(self).checked_sub(index(first)).filter(|&step| first.offset(step) == Some(self))
    }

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
    Uniform {
        size: u32,
        contents: Contents,
    },
    Storage {
        is_writable: bool,
        min_size: u32,
        contents: Contents,
    },
    Texture {
        shape: TextureShape,
        sample: SampleType,
    },
    StorageTexture {
        shape: TextureShape,
        format: Format,
        access: Access,
    },
    /// One that `is_nearest` meets texels that WebGPU cannot filter. It takes a copy of its state with
    /// nearest filters.
    Sampler {
        is_comparison: bool,
        is_nearest: bool,
    },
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
    /// What the binding's [`Lookup`] says.
    FromHost,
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
