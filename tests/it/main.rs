//! The integration tests: one binary, since each one would link wgpu.

// A failed step of a test's set-up should end that test.
#![allow(clippy::unwrap_used)]

mod support;

mod approximations;
#[cfg(feature = "gpu")]
mod arithmetic;
mod binding;
mod cli;
#[cfg(feature = "gpu")]
mod comparing;
mod descriptions;
mod examples;
mod fixtures;
mod generated_rays;
mod generating;
mod harnesses;
mod interpreter;
mod judges;
mod layering;
mod library;
mod linking;
#[cfg(feature = "gpu")]
mod long_functions;
mod manual;
mod meshes;
#[cfg(feature = "gpu")]
mod pipeline;
mod port;
mod porting;
mod project;
mod races;
mod rays;
#[cfg(feature = "gpu")]
mod running;
mod stages;
mod targets;
mod textures;
mod tint;
mod uniformity;
#[cfg(all(feature = "gui", target_os = "linux"))]
mod window;
