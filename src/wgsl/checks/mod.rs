//! Passes that change no code. Each refuses what WGSL cannot do, or lists what a device must have.

pub mod coherence;
pub mod divergence;
pub mod leftovers;
pub mod limits;
pub mod linking;
pub mod requirements;
