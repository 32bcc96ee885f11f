//! Values that enter or leave a stage at a location.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum NumberKind {
    Float,
    Sint,
    Uint,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Interpolation {
    #[default]
    Perspective,
    Linear,
    Flat,
    PerVertex,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Sampling {
    #[default]
    Center,
    Centroid,
    Sample,
}

/// A WGSL variable with a location, whose components are always 32 bits wide. It holds one row of a
/// signature element; between stages that are translated apart, all the rows in one register.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Varying {
    /// Its name in the WGSL.
    pub name: String,
    /// That of the first row that it holds.
    pub semantic: String,
    pub semantic_index: u32,
    pub location: u32,
    pub kind: NumberKind,
    pub components: u8,
    pub interpolation: Interpolation,
    pub sampling: Sampling,
}

impl Varying {
    pub fn wgsl_type(&self) -> String {
        let (scalar, suffix) = match self.kind {
            NumberKind::Float => ("f32", 'f'),
            NumberKind::Sint => ("i32", 'i'),
            NumberKind::Uint => ("u32", 'u'),
        };
        match self.components {
            1 => scalar.to_owned(),
            count => format!("vec{count}{suffix}"),
        }
    }

    /// Its attributes, for a value that passes between stages or one that does not.
    pub fn wgsl_attributes(&self, is_interpolated: bool) -> String {
        match is_interpolated {
            true => location_attributes(self.location, self.interpolation, self.sampling),
            false => location_attributes(self.location, Default::default(), Default::default()),
        }
    }
}

pub fn location_attributes(
    location: u32,
    interpolation: Interpolation,
    sampling: Sampling,
) -> String {
    let mode = match interpolation {
        Interpolation::Perspective => "perspective",
        Interpolation::Linear => "linear",
        Interpolation::Flat => "flat",
        Interpolation::PerVertex => "per_vertex",
    };
    let sampling = match sampling {
        Sampling::Center => "",
        Sampling::Centroid => ", centroid",
        Sampling::Sample => ", sample",
    };
    if interpolation == Interpolation::Perspective && sampling.is_empty() {
        format!("@location({location})")
    } else {
        format!("@location({location}) @interpolate({mode}{sampling})")
    }
}
