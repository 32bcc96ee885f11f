//! Reads compiled Direct3D shaders (DXIL) and translates them to WGSL.

// Folders follow the data: each imports only from those above it.
mod finding;

mod container;

mod bitcode;

mod dxil;

mod structure;

mod profile;

mod interface;

mod ir;

mod lift;

mod passes;

mod emit;
