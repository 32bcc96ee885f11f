//! The ray-tracing pipeline that is made up around one shader of a library.

use std::array::from_fn;
use std::time::{Duration, Instant};

use crate::document::{Document, Entry, Prepared, Stages};
use crate::dxil::{DxOp, Stage};
use crate::interp::{self, Settings};
use crate::pipeline::Ray;
use crate::profile::Options;
use crate::run::{CENTRE, Description, RADIUS, RayUse, SceneId, Scenes, Sender, Size, Transform};

const MAX_OF_A_STAGE: usize = 8;
const TRIAL_SIZE: Size = Size::square(12);
const TRIAL_STEPS: u64 = 200_000;
const TRIAL_TIME: Duration = Duration::from_secs(10);
/// The scene is moved if fewer than one ray in this many hits it.
const POOR_AIM: usize = 8;

impl Document {
    /// What keeps a shader from running on either engine, whatever its inputs.
    pub(crate) fn why_it_cannot_run(&self, entry: &Entry) -> Option<String> {
        let (name, point) = (entry.name(), self.entry_point(entry));
        if entry.stage() == Stage::Node {
            return Some(format!(
                "{name} is a node of a work graph, and dxlens has no scheduler to give it records"
            ));
        }
        RayUse::new(self.module(), self.reflection(), point).uses_hit_objects.then(|| {
            format!("{name} uses hit objects or thread reordering, which neither engine has")
        })
    }

    /// The stages to generate inputs for, so that `entry` runs: itself, and after a ray-tracing
    /// shader those of its library that it may call or be called by.
    pub fn stages_around<'a>(&'a self, entry: &'a Entry) -> Vec<&'a Entry> {
        let mut cast = vec![entry];
        if !entry.stage().is_ray_tracing() {
            return cast;
        }
        let usage =
            |it: &Entry| RayUse::new(self.module(), self.reflection(), self.entry_point(it));
        let others = self.entries().iter().filter(|it| it.stage().is_ray_tracing() && *it != entry);
        let (leaders, mut waiting): (Vec<_>, Vec<_>) =
            others.map(|it| (it, usage(it))).partition(|it| it.0.stage() == Stage::RayGeneration);
        let mut uses = vec![usage(entry)];
        let sends_it = |it: &RayUse| it.calls.iter().any(|it| it.parcel.is_like(&uses[0].payload));
        let leaders =
            leaders.into_iter().filter(|it| !it.1.calls.is_empty() && !it.1.uses_hit_objects);
        if let Some((leader, own)) = leaders.min_by_key(|it| !sends_it(&it.1))
            && entry.stage() != Stage::RayGeneration
        {
            cast.push(leader);
            uses.push(own);
        }
        let is_wanted = |(it, own): &(&Entry, RayUse), cast: &[&Entry], uses: &[RayUse]| {
            let stage = it.stage();
            let op = if stage == Stage::Callable { DxOp::CallShader } else { DxOp::TraceRay };
            let mut sent = uses.iter().flat_map(|it| it.calls_of(op));
            let is_called =
                sent.any(|it| stage == Stage::Intersection || it.parcel.is_like(&own.payload));
            let feeds = |from: &RayUse, to: &RayUse| {
                from.calls_of(DxOp::ReportHit).any(|it| it.parcel == to.attributes)
            };
            let shares_a_ray = ![stage, entry.stage()].contains(&Stage::Callable)
                && (own.payload.bytes > 0 && own.payload == uses[0].payload
                    || feeds(own, &uses[0])
                    || feeds(&uses[0], own));
            (is_called || shares_a_ray)
                && cast.iter().filter(|it| it.stage() == stage).count() < MAX_OF_A_STAGE
        };
        while let Some(at) = waiting.iter().position(|it| is_wanted(it, &cast, &uses)) {
            let (it, own) = waiting.remove(at);
            cast.push(it);
            uses.push(own);
        }
        cast
    }
}

/// How the first of the stages gets to run, as small trial runs show.
pub(super) struct Staging {
    pub sender: Sender,
    /// Puts the scene where the shader's rays go.
    placement: Option<Transform>,
}

impl Staging {
    const PLAIN: Self = Self { sender: Sender::Library, placement: None };

    pub fn find(stages: Stages, generate: impl Fn(Size) -> Option<Description>) -> Self {
        if stages.iter().all(|it| it.1.stage() != Stage::RayGeneration) {
            return Self::PLAIN;
        }
        let Some(mut description) = generate(TRIAL_SIZE) else { return Self::PLAIN };
        let mut sighting = sight(stages, &description);
        let placement = placement(&description.scenes, &sighting.rays);
        let staging = Self { sender: Sender::Library, placement };
        if placement.is_some() {
            staging.place(&mut description.scenes);
            sighting = sight(stages, &description);
        }
        match sighting.runs > 0 || stages[0].1.stage() == Stage::RayGeneration {
            true => staging,
            false => Self { sender: Sender::Camera, placement: None },
        }
    }

    pub fn place(&self, scenes: &mut Scenes) {
        let Some(outer) = self.placement else { return };
        for instance in scenes.tops.iter_mut().flatten() {
            let inner = instance.transform;
            instance.transform = from_fn(|at| {
                let (row, column) = (at / 4 * 4, at % 4);
                let shift = if column == 3 { outer[row + 3] } else { 0.0 };
                (0..3).map(|it| outer[row + it] * inner[4 * it + column]).sum::<f32>() + shift
            });
        }
    }
}

fn sight(stages: Stages, description: &Description) -> interp::Sighting {
    let shaders: Vec<_> = stages.iter().map(|(it, entry)| it.for_interpreter(entry)).collect();
    let settings = Settings {
        max_steps: TRIAL_STEPS,
        deadline: Some(Instant::now() + TRIAL_TIME),
        ..Settings::default()
    };
    let setup = Prepared::untranslated(description, stages, &Options::default());
    setup.map(|it| interp::sight(&shaders, &it, &settings)).unwrap_or_default()
}

type Vector = [f32; 3];

fn length(vector: Vector) -> f32 {
    vector.iter().map(|it| it * it).sum::<f32>().sqrt()
}

fn unit_cross(a: Vector, b: Vector) -> Vector {
    let across = from_fn(|i| a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3]);
    across.map(|it| it / length(across))
}

/// Turns the scene to face the middle ray, as large as the rays are spread. `None` if they see it
/// as it is.
fn placement(scenes: &Scenes, rays: &[Ray]) -> Option<Transform> {
    let is_sound = |it: &&Ray| {
        length(it.direction).is_normal() && length(it.origin).is_finite() && it.t_min < it.t_max
    };
    let rays: Vec<_> = rays.iter().filter(is_sound).collect();
    let hits = rays.iter().filter(|it| !scenes.candidates(SceneId(0), it).is_empty()).count();
    if hits * POOR_AIM >= rays.len() {
        return None;
    }
    let reach = |it: &Ray| ((it.t_max - it.t_min) / 2.0).min(2.5 / length(it.direction));
    let aim = |it: &Ray| -> Vector {
        from_fn(|axis| it.origin[axis] + (it.t_min + reach(it)) * it.direction[axis])
    };
    let distance = |a: Vector, b: Vector| length(from_fn(|axis| a[axis] - b[axis]));
    let mean = from_fn(|axis| rays.iter().map(|it| aim(it)[axis]).sum::<f32>() / rays.len() as f32);
    let middle =
        rays.iter().min_by(|a, b| distance(aim(a), mean).total_cmp(&distance(aim(b), mean)))?;
    let mut spread: Vec<_> = rays.iter().map(|it| distance(aim(it), aim(middle))).collect();
    spread.sort_by(f32::total_cmp);
    // The middle ray must start outside the largest object.
    let largest = 0.8 * reach(middle) * length(middle.direction) / RADIUS;
    let scale = Some(1.25 * spread[spread.len() / 2]).filter(|it| *it > largest / 1024.0);
    let scale = scale.unwrap_or(largest / 2.0).min(largest);
    let z = middle.direction.map(|it| it / length(middle.direction));
    let x = unit_cross(if z[1].abs() < 0.9 { [0.0, 1.0, 0.0] } else { [0.0, 0.0, 1.0] }, z);
    let axes = [x, unit_cross(z, x), z].map(|axis| axis.map(|it| it * scale));
    let transform: Transform = from_fn(|at| match (at / 4, at % 4) {
        (row, 3) => aim(middle)[row] - (0..3).map(|it| axes[it][row] * CENTRE[it]).sum::<f32>(),
        (row, column) => axes[column][row],
    });
    transform.iter().all(|it| it.is_finite()).then_some(transform)
}
