//! The shader table of a ray-tracing pipeline.

use super::description::NamedShader;
use super::{BufferId, DataFormat, Field, Notation};
use crate::interface::Declarations;

/// A place among a description's shaders.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct StageIndex(pub usize);

#[derive(Clone, Debug, PartialEq)]
pub struct ShaderTable {
    pub start: Start,
    /// `None` is a null record, which runs nothing.
    pub misses: Vec<Option<StageIndex>>,
    pub hit_groups: Vec<HitGroup>,
    pub callables: Vec<Option<StageIndex>>,
    /// How deep `TraceRay` may nest.
    pub max_depth: u32,
    /// Ray flags that every ray has.
    pub flags: u32,
    /// Of a table that only guesses at the application's: an index past the end wraps round, and
    /// a call that would nest too deep returns at once.
    pub is_lenient: bool,
}

/// What sends the first rays.
#[derive(Clone, Debug, PartialEq)]
pub enum Start {
    Shader(StageIndex),
    Camera(Camera),
}

/// Stands in for a ray-generation shader. Its records have two words for a 64-bit scalar, and one
/// for any other.
#[derive(Clone, Debug, PartialEq)]
pub struct Camera {
    /// Laid out as [`Camera::lens_fields`]. Without one, it calls a callable shader.
    pub lens: Option<BufferId>,
    /// Of the hit group and the miss shader, or of the callable shader.
    pub index: u32,
    /// The rays take its records in turn.
    pub payloads: Option<BufferId>,
    /// What hit shaders get in place of a triangle's barycentrics.
    pub attributes: Option<BufferId>,
    /// Their channels take, in order, the final payload, and the closest hit's t, kind and attributes.
    pub targets: Vec<BufferId>,
}

impl Camera {
    pub const LENS_WORDS: usize = 16;

    pub fn lens_fields() -> Vec<Field> {
        let (float, integer) = (DataFormat::FLOAT, DataFormat::new(Notation::Unsigned, 4));
        let rows = [
            ("origin", "t_min", float),
            ("forward", "t_max", float),
            ("right", "flags", integer),
            ("up", "mask", integer),
        ];
        let row = |((vector, scalar, format), row): ((&str, &str, _), u32)| {
            [
                Field::vector(vector.into(), float, 16 * row, 3),
                Field::vector(scalar.into(), format, 16 * row + 12, 1),
            ]
        };
        rows.into_iter().zip(0..).flat_map(row).collect()
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct HitGroup {
    pub closest_hit: Option<StageIndex>,
    pub any_hit: Option<StageIndex>,
    pub intersection: Option<StageIndex>,
    /// A bit for each word of the payload that takes the hit's barycentrics and t, in turn.
    pub painted_words: u32,
}

impl ShaderTable {
    pub fn camera(&self) -> Option<&Camera> {
        if let Start::Camera(camera) = &self.start { Some(camera) } else { None }
    }

    /// Makes its indices those of the `given` shaders, if they have all the names that are `described`.
    pub(super) fn follow(&mut self, described: &[NamedShader], given: &[Declarations]) {
        let place = |named: &NamedShader| {
            given
                .iter()
                .position(|it| (it.entry.stage, &it.entry.name) == (named.stage, &named.entry))
        };
        let Some(places) = described.iter().map(place).collect::<Option<Vec<_>>>() else { return };
        let start = if let Start::Shader(shader) = &mut self.start { Some(shader) } else { None };
        let groups = self.hit_groups.iter_mut();
        let groups =
            groups.flat_map(|it| [&mut it.closest_hit, &mut it.any_hit, &mut it.intersection]);
        let records = self.misses.iter_mut().chain(&mut self.callables).chain(groups);
        for shader in start.into_iter().chain(records.flatten()) {
            shader.0 = places.get(shader.0).copied().unwrap_or(shader.0);
        }
    }
}
