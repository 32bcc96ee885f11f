//! Sampler state, as Direct3D has it.

use std::hash::{Hash, Hasher};

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sampler {
    pub name: String,
    pub min_filter: Filter,
    pub mag_filter: Filter,
    pub mip_filter: Filter,
    /// For u, v and w.
    pub address: [Address; 3],
    pub border: Border,
    /// Always finite, as is the bias.
    pub lod_range: [f32; 2],
    pub lod_bias: f32,
    /// 1 for none.
    pub anisotropy: u32,
    pub comparison: Option<Comparison>,
    /// Whether it takes the least or greatest texel in place of their average.
    pub is_min_max: bool,
}

// Its floats are never NaN.
impl Eq for Sampler {}

impl Hash for Sampler {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

impl Sampler {
    pub fn filters(&self) -> bool {
        [self.min_filter, self.mag_filter, self.mip_filter].contains(&Filter::Linear)
    }

    /// The same without what WebGPU's samplers lack, which the translation does in code.
    pub fn for_webgpu(&self) -> Self {
        let address = self.address.map(|it| if it.is_in_webgpu() { it } else { Address::Clamp });
        Self { address, lod_bias: 0.0, is_min_max: false, ..self.clone() }
    }

    /// The same with nearest filters, for texels that WebGPU cannot filter.
    pub fn unfiltered(&self) -> Self {
        let (min_filter, mag_filter, mip_filter) =
            (Filter::Nearest, Filter::Nearest, Filter::Nearest);
        Self { min_filter, mag_filter, mip_filter, anisotropy: 1, ..self.clone() }
    }

    /// As a description has it when it gives only a name.
    pub fn plain(name: String) -> Self {
        Self {
            name,
            min_filter: Filter::Linear,
            mag_filter: Filter::Linear,
            mip_filter: Filter::Nearest,
            address: [Address::Clamp; 3],
            border: Border::Transparent,
            lod_range: [0.0, f32::MAX],
            lod_bias: 0.0,
            anisotropy: 1,
            comparison: None,
            is_min_max: false,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Filter {
    Nearest,
    Linear,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Address {
    Repeat,
    Mirror,
    Clamp,
    Border,
    MirrorOnce,
}

impl Address {
    pub fn is_in_webgpu(self) -> bool {
        !matches!(self, Self::Border | Self::MirrorOnce)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Border {
    Transparent,
    Black,
    White,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Comparison {
    Never,
    Less,
    Equal,
    LessEqual,
    Greater,
    NotEqual,
    GreaterEqual,
    Always,
}

pub const FILTERS: [(&str, Filter); 2] = [("Nearest", Filter::Nearest), ("Linear", Filter::Linear)];

pub const BORDERS: [(&str, Border); 3] =
    [("Transparent", Border::Transparent), ("Black", Border::Black), ("White", Border::White)];

/// In the order of Direct3D's codes, which start at 1.
pub const ADDRESSES: [(&str, Address); 5] = [
    ("Repeat", Address::Repeat),
    ("Mirror", Address::Mirror),
    ("Clamp", Address::Clamp),
    ("Border", Address::Border),
    ("MirrorOnce", Address::MirrorOnce),
];

/// In the order of Direct3D's codes, which start at 1.
pub const COMPARISONS: [(&str, Comparison); 8] = [
    ("Never", Comparison::Never),
    ("Less", Comparison::Less),
    ("Equal", Comparison::Equal),
    ("LessEqual", Comparison::LessEqual),
    ("Greater", Comparison::Greater),
    ("NotEqual", Comparison::NotEqual),
    ("GreaterEqual", Comparison::GreaterEqual),
    ("Always", Comparison::Always),
];

/// The nearest finite level of detail.
pub fn finite(lod: f32) -> f32 {
    if lod.is_nan() { 0.0 } else { lod.clamp(f32::MIN, f32::MAX) }
}
