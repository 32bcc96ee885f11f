//! Reads compiled Direct3D shaders (DXIL) and translates them to WGSL.
//!
//! A [`Document`] is one parsed container. [`Document::translate`] makes a [`Translation`] of one
//! of its entry points: the WGSL, its bindings, and [`Finding`]s on whatever was refused,
//! approximated or assumed. None of that does I/O or needs a GPU.
//!
//! [`interface`] has what a pipeline needs, and [`reflection`] what the shader declares. [`workflow`]
//! links stages, and runs them in the interpreter or on wgpu.
//!
//! ```
//! use dxlens::{Document, Options, Profile, Stage};
//!
//! let document = Document::from_bytes(std::fs::read("assets/examples/blur-compute.dxil")?)?;
//! let mut options = Options::default();
//! options.profile = Profile::Browser;
//!
//! let entry = &document.entries()[0];
//! assert_eq!(entry.stage(), Stage::Compute);
//! let translation = document.translate(entry, &options);
//! for finding in translation.findings() {
//!     eprintln!("{}: {}", finding.code.name(), finding.message);
//! }
//! let wgsl = translation.wgsl().ok_or("the shader was refused")?;
//! assert!(wgsl.contains("@compute"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The default feature `gui` serves the `dxlens` program, and `gpu` adds wgpu. Turn them off to leave
//! out eframe and wgpu.

// Some of the lower folders serve the window alone. The default build finds what nothing uses.
#![cfg_attr(not(feature = "gui"), allow(dead_code, unused_imports))]

// Folders follow the data: each imports only from those above it.
mod finding;

mod container;

mod bitcode;

mod dxil;

mod cost;

mod diff;

mod structure;

mod profile;

pub mod interface;

mod run;

mod pipeline;

mod interp;

mod ir;

mod lift;

mod opt;

mod plan;

mod print;

mod wgsl;

mod hlsl;

mod targets;

mod document;

pub mod reflection;

mod files;

// Public only so that the targets in `fuzz` can reach it.
#[cfg(any(fuzzing, test))]
pub mod fuzzing;

#[cfg(feature = "gpu")]
mod gpu;

pub mod workflow;

#[cfg(feature = "gui")]
mod app;

// Public only so that the binary can reach it.
#[doc(hidden)]
pub mod cli;

// Public only so that a benchmark can reach it.
#[cfg(feature = "gui")]
#[doc(hidden)]
pub use app::Headless;
pub use container::{Digest, ReadError, sign};
pub use document::{
    BoundResource, DecompileError, Decompiled, Document, Entry, Output, SourceLocation, Status,
    TRANSLATOR_VERSION, Translation,
};
pub use dxil::{ParseRegisterError, Register, ResourceClass, Stage};
pub use finding::{Allowed, Class, Code, Finding, InstructionId, NotAllowable, Severity, Site};
pub use profile::{
    Feature, Features, Format, Limit, Limits, LimitsError, Options, Profile, UnknownName,
};
pub use targets::Target;
/// The version of wgpu that the layouts are for.
#[cfg(feature = "gpu")]
pub use wgpu;
