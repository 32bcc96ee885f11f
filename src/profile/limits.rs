//! The limits of a WebGPU device that a shader can pass.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

macro_rules! limits {
    ($($variant:ident $name:literal $default:literal $desktop:literal;)*) => {
        /// One of `GPUSupportedLimits`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[non_exhaustive]
        pub enum Limit {
            $(#[serde(rename = $name)] $variant,)*
        }

        impl Limit {
            pub const ALL: &'static [Self] = &[$(Self::$variant,)*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            /// What every WebGPU device has.
            pub fn default_value(self) -> u32 {
                match self { $(Self::$variant => $default,)* }
            }

            fn desktop_value(self) -> u32 {
                match self { $(Self::$variant => $desktop,)* }
            }
        }
    };
}

// variant, name, default, desktop
limits! {
    BindGroups "maxBindGroups" 4 4;
    BindingsPerGroup "maxBindingsPerBindGroup" 1000 1000;
    SampledTextures "maxSampledTexturesPerShaderStage" 16 48;
    Samplers "maxSamplersPerShaderStage" 16 16;
    StorageBuffers "maxStorageBuffersPerShaderStage" 8 10;
    VertexStorageBuffers "maxStorageBuffersInVertexStage" 8 10;
    FragmentStorageBuffers "maxStorageBuffersInFragmentStage" 8 10;
    StorageTextures "maxStorageTexturesPerShaderStage" 4 8;
    VertexStorageTextures "maxStorageTexturesInVertexStage" 4 8;
    FragmentStorageTextures "maxStorageTexturesInFragmentStage" 4 8;
    UniformBuffers "maxUniformBuffersPerShaderStage" 12 12;
    UniformSize "maxUniformBufferBindingSize" 65536 65536;
    VertexAttributes "maxVertexAttributes" 16 30;
    Varyings "maxInterStageShaderVariables" 16 28;
    Targets "maxColorAttachments" 8 8;
    BytesPerSample "maxColorAttachmentBytesPerSample" 32 128;
    WorkgroupStorage "maxComputeWorkgroupStorageSize" 16384 32768;
    Invocations "maxComputeInvocationsPerWorkgroup" 256 1024;
    WorkgroupX "maxComputeWorkgroupSizeX" 256 1024;
    WorkgroupY "maxComputeWorkgroupSizeY" 256 1024;
    WorkgroupZ "maxComputeWorkgroupSizeZ" 64 64;
}

/// What a browser's device allows. The default is what every device has.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Limits(BTreeMap<Limit, u32>);

/// Text that is no `GPUSupportedLimits` as JSON.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LimitsError {
    #[error("it is no JSON object: {0}")]
    Syntax(#[from] serde_json::Error),
    #[error("{0} must be a whole number")]
    NotANumber(&'static str),
    #[error("it names none of WebGPU's limits, such as maxBindGroups")]
    Empty,
}

impl Limits {
    /// What Chrome offers on a typical desktop GPU.
    pub fn desktop() -> Self {
        Self(Limit::ALL.iter().map(|&it| (it, it.desktop_value())).collect())
    }

    /// Reads a `GPUSupportedLimits`. What it leaves out keeps its default.
    pub fn from_json(bytes: &[u8]) -> Result<Self, LimitsError> {
        let (text, ..) = encoding_rs::UTF_8.decode(bytes);
        let given: BTreeMap<String, serde_json::Value> = serde_json::from_str(&text)?;
        let mut limits = Self::default();
        for (name, value) in given {
            if let Some(&limit) = Limit::ALL.iter().find(|it| it.name().eq_ignore_ascii_case(&name))
            {
                let value = value.as_u64().ok_or(LimitsError::NotANumber(limit.name()))?;
                limits.set(limit, value.try_into().unwrap_or(u32::MAX));
            }
        }
        if limits.0.is_empty() { Err(LimitsError::Empty) } else { Ok(limits) }
    }

    pub fn get(&self, limit: Limit) -> u32 {
        use Limit::*;
        match (self.0.get(&limit), limit) {
            (Some(&value), _) => value,
            // A browser without a limit for each stage applies the common one.
            (None, VertexStorageBuffers | FragmentStorageBuffers) => self.get(StorageBuffers),
            (None, VertexStorageTextures | FragmentStorageTextures) => self.get(StorageTextures),
            (None, _) => limit.default_value(),
        }
    }

    pub fn set(&mut self, limit: Limit, value: u32) {
        self.0.insert(limit, value);
    }
}
