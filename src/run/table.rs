//! The shader table of a ray-tracing pipeline.

/// A place among a description's shaders.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct StageIndex(pub usize);

#[derive(Clone, Debug, PartialEq)]
pub struct ShaderTable {
    pub ray_generation: StageIndex,
    pub misses: Vec<StageIndex>,
    pub hit_groups: Vec<HitGroup>,
    pub callables: Vec<StageIndex>,
    /// How deep `TraceRay` may nest.
    pub max_depth: u32,
    /// Ray flags that every ray has.
    pub flags: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HitGroup {
    pub closest_hit: Option<StageIndex>,
    pub any_hit: Option<StageIndex>,
    pub intersection: Option<StageIndex>,
}
