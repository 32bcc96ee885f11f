//! Passes that each replace one family of Direct3D's operations with what WGSL can say.

pub mod aggregates;
pub mod barriers;
pub mod bindings;
pub mod buffers;
pub mod constant_buffers;
pub mod denormals;
pub mod derivatives;
pub mod discard;
pub mod emulate;
mod expand;
pub mod groupshared;
pub mod guards;
pub mod handles;
mod layout;
mod overrun;
pub mod pools;
pub mod ray_queries;
mod rows;
pub mod stage;
mod storage;
pub mod textures;
pub mod variables;
pub mod waves;
mod words;
