//! Sampler state, as Direct3D has it.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq)]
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

impl Sampler {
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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Address {
    Repeat,
    Mirror,
    Clamp,
    Border,
    MirrorOnce,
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

/// In the order of Direct3D's codes, which start at 1.
pub(super) const ADDRESSES: [(&str, Address); 5] = [
    ("Repeat", Address::Repeat),
    ("Mirror", Address::Mirror),
    ("Clamp", Address::Clamp),
    ("Border", Address::Border),
    ("MirrorOnce", Address::MirrorOnce),
];

/// In the order of Direct3D's codes, which start at 1.
pub(super) const COMPARISONS: [(&str, Comparison); 8] = [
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
pub(super) fn finite(lod: f32) -> f32 {
    if lod.is_nan() { 0.0 } else { lod.clamp(f32::MIN, f32::MAX) }
}
