//! Changes to a naga module that more than one back end needs.

pub mod draw_start;
pub mod hazards;
pub mod mesh_counts;
pub mod names;
pub mod overrides;
pub mod padding;
pub mod storage_textures;
pub mod whole_stores;
