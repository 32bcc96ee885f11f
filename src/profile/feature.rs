//! Optional features, under their WebGPU names or, for wgpu's own, names in the same style.

use std::str::FromStr;

use naga::valid::Capabilities;
use serde::{Deserialize, Serialize};

use super::UnknownName;

macro_rules! features {
    ($($variant:ident $name:literal $in_webgpu:literal [$($capability:ident)*];)*) => {
        /// Something beyond core WebGPU that a shader may need.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[non_exhaustive]
        pub enum Feature {
            $(#[serde(rename = $name)] $variant,)*
        }

        impl Feature {
            pub const ALL: &'static [Self] = &[$(Self::$variant,)*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            /// Whether a browser can offer it. The others are wgpu's extensions.
            pub fn is_in_webgpu(self) -> bool {
                match self { $(Self::$variant => $in_webgpu,)* }
            }

            fn capabilities(self) -> Capabilities {
                match self { $(Self::$variant => Capabilities::empty() $(| Capabilities::$capability)*,)* }
            }
        }
    };
}

// variant, name, in WebGPU, naga's capabilities
features! {
    ShaderF16 "shader-f16" true [SHADER_FLOAT16];
    Subgroups "subgroups" true [SUBGROUP];
    PrimitiveIndex "primitive-index" true [PRIMITIVE_INDEX];
    ClipDistances "clip-distances" true [CLIP_DISTANCES];
    DualSourceBlending "dual-source-blending" true [DUAL_SOURCE_BLENDING];
    Bgra8UnormStorage "bgra8unorm-storage" true [];
    TextureFormatsTier1 "texture-formats-tier1" true [STORAGE_TEXTURE_16BIT_NORM_FORMATS];
    TextureFormatsTier2 "texture-formats-tier2" true [STORAGE_TEXTURE_16BIT_NORM_FORMATS];
    Float32Filterable "float32-filterable" true [];
    SubgroupSizeControl "subgroup-size-control" true [];
    AdapterFormats "adapter-specific-formats" false [STORAGE_TEXTURE_16BIT_NORM_FORMATS];
    ShaderF64 "shader-f64" false [FLOAT64];
    ShaderInt16 "shader-int16" false [SHADER_INT16];
    ShaderInt64 "shader-int64" false [SHADER_INT64];
    Int64Atomics "int64-atomics" false [SHADER_INT64_ATOMIC_ALL_OPS SHADER_INT64_ATOMIC_MIN_MAX];
    TextureAtomics "texture-atomics" false [TEXTURE_ATOMIC];
    TextureInt64Atomics "texture-int64-atomics" false [TEXTURE_INT64_ATOMIC];
    CoherentMemory "coherent-memory" false [MEMORY_DECORATION_COHERENT];
    VertexSubgroups "vertex-subgroups" false [SUBGROUP_VERTEX_STAGE];
    VertexWritableStorage "vertex-writable-storage" false [];
    TextureArrays "texture-binding-arrays" false [TEXTURE_AND_SAMPLER_BINDING_ARRAY TEXTURE_AND_SAMPLER_BINDING_ARRAY_NON_UNIFORM_INDEXING];
    StorageTextureArrays "storage-texture-binding-arrays" false [STORAGE_TEXTURE_BINDING_ARRAY STORAGE_TEXTURE_BINDING_ARRAY_NON_UNIFORM_INDEXING];
    StorageBufferArrays "storage-buffer-binding-arrays" false [STORAGE_BUFFER_BINDING_ARRAY STORAGE_BUFFER_BINDING_ARRAY_NON_UNIFORM_INDEXING];
    MultisampledArrays "multisampled-arrays" false [];
    EarlyDepthTest "early-depth-test" false [EARLY_DEPTH_TEST];
    Multiview "multiview" false [MULTIVIEW];
    Barycentrics "barycentrics" false [SHADER_BARYCENTRICS];
    PerVertex "per-vertex-inputs" false [PER_VERTEX];
    RayQuery "ray-query" false [RAY_QUERY];
    MeshShader "mesh-shader" false [MESH_SHADER MESH_SHADER_POINT_TOPOLOGY];
}

impl FromStr for Feature {
    type Err = UnknownName;

    fn from_str(name: &str) -> Result<Self, UnknownName> {
        UnknownName::look_up("feature", name, Self::ALL, |feature| feature.name())
    }
}

/// A set of [`Feature`]s.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(from = "Vec<Feature>", into = "Vec<Feature>")]
pub struct Features(u64);

impl Features {
    pub fn all() -> Self {
        Feature::ALL.iter().copied().collect()
    }

    /// Every optional feature that a browser can offer.
    pub fn webgpu() -> Self {
        Self::all().iter().filter(|feature| feature.is_in_webgpu()).collect()
    }

    pub fn contains(self, feature: Feature) -> bool {
        self.0 >> feature as u32 & 1 == 1
    }

    pub fn set(&mut self, feature: Feature, is_on: bool) {
        self.0 = self.0 & !(1 << feature as u32) | u64::from(is_on) << feature as u32;
    }

    pub fn iter(self) -> impl Iterator<Item = Feature> {
        Feature::ALL.iter().copied().filter(move |&feature| self.contains(feature))
    }

    /// What naga may accept: core WebGPU and these features, no more.
    pub(crate) fn capabilities(self) -> Capabilities {
        let core = Capabilities::MULTISAMPLED_SHADING
            | Capabilities::CUBE_ARRAY_TEXTURES
            | Capabilities::SHADER_FLOAT16_IN_FLOAT32;
        self.iter().fold(core, |all, feature| all | feature.capabilities())
    }
}

impl FromIterator<Feature> for Features {
    fn from_iter<I: IntoIterator<Item = Feature>>(features: I) -> Self {
        Self(features.into_iter().fold(0, |bits, feature| bits | 1 << feature as u32))
    }
}

impl From<Vec<Feature>> for Features {
    fn from(features: Vec<Feature>) -> Self {
        features.into_iter().collect()
    }
}

impl From<Features> for Vec<Feature> {
    fn from(features: Features) -> Self {
        features.iter().collect()
    }
}
