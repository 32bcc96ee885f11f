//! SFI0: the optional hardware features that a shader needs.

use std::fmt;

/// By bit, from 0.
const NAMES: &[&str] = &[
    "doubles",
    "raw and structured buffers",
    "unordered-access views at every stage",
    "64 unordered-access views",
    "minimum precision",
    "double extensions",
    "11.1 shader extensions",
    "level 9 comparison filtering",
    "tiled resources",
    "stencil reference",
    "inner coverage",
    "typed loads of more formats",
    "rasterizer-ordered views",
    "viewport and layer index from any stage",
    "wave ops",
    "64-bit integers",
    "view id",
    "barycentrics",
    "native 16-bit types",
    "shading rate",
    "ray tracing tier 1.1",
    "sampler feedback",
    "64-bit atomics on typed resources",
    "64-bit atomics on groupshared memory",
    "derivatives in mesh and amplification shaders",
    "resource heap indexing",
    "sampler heap indexing",
    "",
    "64-bit atomics on heap resources",
    "advanced texture ops",
    "writable multisampled textures",
    "comparison sampling with gradient or bias",
    "extended command info",
];

#[derive(Clone, Copy, Debug)]
pub struct Features(pub u64);

impl Features {
    /// A library function's flags go on, from bit 40, with notes on what it uses.
    pub fn of_function(flags: u64) -> Self {
        Features(flags & ((1 << 40) - 1))
    }
}

impl fmt::Display for Features {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&super::flag_names(self.0, NAMES))
    }
}
