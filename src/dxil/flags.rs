//! The module's summary of what it uses.

/// Each flag's name, by bit.
const NAMES: [&str; 39] = [
    "optimisations disabled",
    "math refactoring disabled",
    "doubles",
    "early depth and stencil",
    "raw and structured buffers",
    "low precision",
    "double extensions",
    "msad",
    "all resources bound",
    "viewport and layer index before the geometry stage",
    "inner coverage",
    "stencil reference output",
    "tiled resources",
    "typed UAV loads of additional formats",
    "level 9 comparison filtering",
    "64 UAV slots",
    "UAVs at every stage",
    "raw and structured buffers on Shader Model 4",
    "rasterizer-ordered views",
    "wave operations",
    "64-bit integers",
    "view instancing",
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
    "64-bit atomics on heap resources",
    "resources do not alias",
    "advanced texture operations",
    "writable multisampled textures",
    "wave matrices",
    "comparison sampling with gradients or bias",
    "extended command information",
];

/// The shader flags word.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ShaderFlags(pub u64);

impl ShaderFlags {
    fn bit(self, position: usize) -> bool {
        self.0 >> position & 1 != 0
    }

    pub fn early_depth_stencil(self) -> bool {
        self.bit(3)
    }

    /// Whether `half` and `i16` are exactly 16 bits. Otherwise they mean "at least 16 bits", and
    /// take 32 in memory.
    pub fn native_low_precision(self) -> bool {
        self.bit(23)
    }

    pub fn all_resources_bound(self) -> bool {
        self.bit(8)
    }

    /// Recorded from Shader Model 6.7, for a shader with writable resources.
    pub fn resources_do_not_alias(self) -> bool {
        self.bit(33)
    }

    /// A few words for each flag that is set.
    pub fn names(self) -> impl Iterator<Item = &'static str> {
        NAMES.into_iter().enumerate().filter(move |(at, _)| self.bit(*at)).map(|(_, name)| name)
    }
}
