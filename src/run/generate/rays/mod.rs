//! A ray-tracing pipeline around one shader of a library: a shader `table`, a `scene`, and a
//! `camera` where no ray-generation shader leads to it.

mod camera;
mod scene;
mod table;

use std::collections::BTreeSet;

pub use scene::{CENTRE, RADIUS};

use self::table::Library;
use super::GenerateError;
use super::random::Random;
use super::resources::unnamed;
use crate::dxil::Stage;
use crate::interface::Declarations;
use crate::run::survey::Survey;
use crate::run::{Buffer, DataFormat, Description, ShaderTable, StageIndex, Start, Work};

/// How deep generated rays and calls nest.
const MAX_DEPTH: u32 = 4;

/// What sends the rays for a shader that is not itself for ray generation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sender {
    /// The ray-generation shader among the stages, if there is one.
    Library,
    Camera,
}

impl Description {
    /// What was made up for a ray-tracing pipeline, in a sentence.
    pub fn account_of_rays(&self) -> Option<String> {
        let Work::Rays { size: [width, height, _], table } = &self.work else { return None };
        let name = |it: &StageIndex| self.shaders.get(it.0).map(|it| it.entry.as_str());
        let groups = table.hit_groups.iter();
        let groups = groups.flat_map(|it| [&it.intersection, &it.any_hit, &it.closest_hit]);
        let called: BTreeSet<_> =
            groups.chain(&table.misses).chain(&table.callables).flatten().collect();
        let called: Vec<_> = called.into_iter().filter_map(name).collect();
        let sender = match &table.start {
            Start::Shader(it) => name(it)?,
            Start::Camera(_) => "a stand-in camera",
        };
        let mut text = format!("{sender} runs {width} by {height} times");
        if !called.is_empty() {
            text += &format!(", on a guessed shader table with {}", called.join(", "));
        }
        if table.hit_groups.iter().any(|it| it.painted_words != 0) {
            text +=
                "; a hit that has no shader leaves its barycentrics and t in the payload's floats";
        }
        Some(text)
    }

    /// The first of `shaders` is the one that is to be seen.
    pub(super) fn add_rays(
        &mut self,
        (stages, shaders): (&[&Survey], &[Declarations]),
        [width, height]: [u32; 2],
        sender: Sender,
        random: Random,
    ) -> Result<Work, GenerateError> {
        let library = Library(stages);
        let subject = stages.iter().position(|it| {
            shaders
                .first()
                .is_some_and(|own| (own.entry.stage, &own.entry.name) == (it.stage, &it.entry))
        });
        let subject = StageIndex(subject.unwrap_or(0));
        let leader = match library.at(subject).stage {
            Stage::RayGeneration => Some(subject),
            _ if sender == Sender::Camera => None,
            _ => library.of_stage(Stage::RayGeneration).first().copied(),
        };
        // Along an axis that the shaders ignore, the rays would all write the same places.
        let is_heard = |it: &&&Survey| leader.is_some() || it.stage != Stage::RayGeneration;
        let uses = |axis: usize| stages.iter().filter(is_heard).any(|it| it.rays.uses_axis[axis]);
        let size = match (uses(0), uses(1)) {
            (true, false) => [2 * width, 1, 1],
            (false, false) if leader.is_some() => [1; 3],
            _ => [width, height, 1],
        };
        let mut guess = library.guess();
        let (start, first) = match leader {
            Some(shader) => {
                let runs = |groups: &Vec<crate::run::HitGroup>| {
                    let mut all =
                        groups.iter().flat_map(|it| [it.closest_hit, it.any_hit, it.intersection]);
                    all.any(|it| it.is_some())
                };
                (Start::Shader(shader), guess.materials.iter().position(runs).unwrap_or(0))
            }
            None => {
                let (camera, first) =
                    self.add_camera((library, subject), &mut guess, size, random)?;
                (Start::Camera(camera), first)
            }
        };
        self.scenes = scene::scene(&guess.materials, first);
        for (at, name) in scene::MESH_NAMES.into_iter().enumerate() {
            let points = self.scenes.bottoms[at].geometries[0].points.0.clone();
            self.add(Buffer {
                name: name.into(),
                channels: 3,
                ..unnamed(DataFormat::FLOAT, points)
            });
        }
        let table = ShaderTable {
            start,
            misses: guess.misses,
            hit_groups: guess.materials.concat(),
            callables: guess.callables,
            max_depth: MAX_DEPTH,
            flags: 0,
            is_lenient: true,
        };
        Ok(Work::Rays { size, table })
    }
}
