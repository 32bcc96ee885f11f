//! The acceleration structures of a description.

use serde::{Deserialize, Serialize};

use super::Bytes;

/// Three rows of four floats, all finite.
pub type Transform = [f32; 12];

/// A place in [`Scenes::tops`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct SceneId(pub usize);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Scenes {
    pub bottoms: Vec<Bottom>,
    /// The instances of each top-level structure.
    pub tops: Vec<Vec<Instance>>,
}

/// A bottom-level structure.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bottom {
    pub primitive: Primitive,
    pub geometries: Vec<Geometry>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Primitive {
    Triangle,
    Box,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Geometry {
    /// Points of three floats: a triangle's corners, or a box's lowest and highest.
    pub points: Bytes,
    pub is_opaque: bool,
}

impl Geometry {
    pub const POINT_BYTES: u32 = 12;
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Instance {
    /// A place in [`Scenes::bottoms`].
    pub bottom: usize,
    pub transform: Transform,
    pub id: u32,
    pub mask: u8,
    pub hit_group_offset: u32,
    /// Overrides that of its geometries.
    pub is_opaque: Option<bool>,
    pub disables_culling: bool,
    pub is_front_counterclockwise: bool,
}
