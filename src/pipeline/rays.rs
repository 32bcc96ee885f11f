//! One `TraceRay`, as Direct3D runs it: which shader sees which hit, and with what values.
//!
//! A [`Trace`] waits between steps, so an engine may run each shader at once or in batches.

use super::{Candidate, Fault, FaultKind, Ray};
use crate::dxil::{DxOp, Stage};
use crate::interface::{RAY_VALUES, RayOutcome};
use crate::run::{HitGroup, SceneId, Setup, ShaderTable, StageIndex};

/// Direct3D limits callable shaders only by a stack size.
const MAX_NESTING: u32 = 64;
const FRONT_FACE: u32 = 0xfe;
const BACK_FACE: u32 = 0xff;

/// The words of the first few of [`RAY_VALUES`]: as many as a stage has.
#[derive(Clone, Debug, PartialEq)]
pub struct SystemValues(pub Vec<u32>);

impl SystemValues {
    fn start_of(op: DxOp) -> usize {
        RAY_VALUES.iter().take_while(|it| it.0 != op).map(|it| it.3 as usize).sum()
    }

    pub fn word(&self, op: DxOp, component: usize) -> Option<u32> {
        self.0.get(Self::start_of(op).checked_add(component)?).copied()
    }

    pub fn set(&mut self, op: DxOp, word: u32) {
        self.0.get_mut(Self::start_of(op)).into_iter().for_each(|it| *it = word);
    }

    /// Only the ray's index and the size of the dispatch, which every stage has.
    fn of_dispatch(&self) -> Self {
        Self(self.0.iter().copied().take(Self::start_of(DxOp::RayFlags)).collect())
    }
}

/// A shader to run, with all that it is given.
#[derive(Clone, Debug)]
pub struct Call {
    pub shader: StageIndex,
    pub values: SystemValues,
    pub payload: Vec<u32>,
    pub attributes: Vec<u32>,
}

impl Call {
    pub fn ray_generation(shader: StageIndex, index: [u32; 3], size: [u32; 3]) -> Self {
        Self::new(shader, SystemValues([index, size].concat()), Vec::new())
    }

    /// `None` for a null record.
    pub fn callable(
        table: &ShaderTable,
        index: u32,
        caller: &SystemValues,
        parameter: Vec<u32>,
    ) -> Result<Option<Self>, Fault> {
        let shader = record(table, &table.callables, index, "Callable")?;
        Ok(shader.map(|it| Self::new(it, caller.of_dispatch(), parameter)))
    }

    fn new(shader: StageIndex, values: SystemValues, payload: Vec<u32>) -> Self {
        Self { shader, values, payload, attributes: Vec::new() }
    }
}

/// How many calls are under way.
#[derive(Clone, Copy, Default)]
pub struct Nesting {
    rays: u32,
    calls: u32,
}

impl Nesting {
    /// Says that a call from here returns at once, if it does.
    pub fn cut_off(self, table: &ShaderTable) -> Option<String> {
        (table.is_lenient && self.calls >= table.max_depth).then(|| {
            format!("rays and calls that nest over {} deep return at once", table.max_depth)
        })
    }

    pub fn inside_ray(self, table: &ShaderTable) -> Result<Self, Fault> {
        if self.rays >= table.max_depth {
            return Err(invalid(format!(
                "rays nest deeper than the MaxTraceRecursionDepth of {}",
                table.max_depth
            )));
        }
        Self { rays: self.rays + 1, ..self }.inside_call()
    }

    pub fn inside_call(self) -> Result<Self, Fault> {
        if self.calls >= MAX_NESTING {
            let message = format!("shaders call each other over {MAX_NESTING} deep");
            return Err(Fault::new(Stage::RayGeneration, FaultKind::TooLarge, message));
        }
        Ok(Self { calls: self.calls + 1, ..self })
    }
}

/// The operands of a `TraceRay`.
pub struct Request {
    /// `None` for a null descriptor, which every ray misses.
    pub scene: Option<SceneId>,
    pub ray: Ray,
    pub hit_group_offset: u32,
    pub geometry_stride: u32,
    pub miss_index: u32,
    pub payload: Vec<u32>,
}

/// A triangle that the ray hits, a box that it enters, or a hit that is reported in such a box.
#[derive(Clone)]
pub struct Hit {
    /// Its any-hit shader is left out where the primitive is opaque.
    group: HitGroup,
    values: SystemValues,
    attributes: Vec<u32>,
}

impl Hit {
    /// For a box, its intersection shader.
    pub fn intersection(&self) -> Option<Call> {
        Some(Call::new(self.group.intersection?, self.values.clone(), Vec::new()))
    }

    #[must_use]
    pub fn reported(&self, t: u32, kind: u32, attributes: &[u32]) -> Self {
        let mut hit = Self { attributes: attributes.to_vec(), ..self.clone() };
        hit.values.set(DxOp::RayTCurrent, t);
        hit.values.set(DxOp::HitKind, kind);
        hit
    }
}

pub struct Trace<'a> {
    table: &'a ShaderTable,
    dispatch: SystemValues,
    /// Its ray ends at the closest hit so far.
    request: Request,
    /// The nearest comes last.
    candidates: Vec<Candidate<'a>>,
    closest: Option<Hit>,
    /// Whether the result tells of the closest hit too.
    is_of_camera: bool,
    /// In place of barycentrics.
    attributes: Option<Vec<u32>>,
}

impl<'a> Trace<'a> {
    pub fn new(
        setup: &'a Setup,
        table: &'a ShaderTable,
        caller: &SystemValues,
        request: Request,
    ) -> Self {
        let ray = Ray { flags: request.ray.flags | table.flags, ..request.ray };
        let mut candidates =
            request.scene.map(|it| setup.scenes.candidates(it, &ray)).unwrap_or_default();
        candidates.reverse();
        Self {
            table,
            dispatch: caller.of_dispatch(),
            request,
            candidates,
            closest: None,
            is_of_camera: false,
            attributes: None,
        }
    }

    #[must_use]
    pub(super) fn of_camera(self, attributes: Option<Vec<u32>>) -> Self {
        Self { is_of_camera: true, attributes, ..self }
    }

    /// Goes on to the next hit that needs an intersection or an any-hit shader.
    pub fn next_hit(&mut self) -> Result<Option<Hit>, Fault> {
        while let Some(candidate) = self.candidates.pop() {
            if candidate.triangle.is_some_and(|it| it.t >= self.request.ray.t_max) {
                continue;
            }
            let index = ((self.request.hit_group_offset & 0xf)
                + candidate.instance.hit_group_offset)
                .wrapping_add(
                    (self.request.geometry_stride & 0xf).wrapping_mul(candidate.geometry_index),
                );
            let mut group = record(self.table, &self.table.hit_groups, index, "HitGroup")?;
            group.any_hit = group.any_hit.filter(|_| !candidate.is_opaque);
            if group.intersection.is_some() == candidate.triangle.is_some() {
                return Err(invalid(format!(
                    "HitGroup record {index} has the wrong Type for its geometry"
                )));
            }
            let mut hit =
                Hit { group, values: self.values(Some(&candidate)), attributes: Vec::new() };
            if let Some(at) = candidate.triangle {
                let kind = if at.is_front { FRONT_FACE } else { BACK_FACE };
                let barycentrics = at.barycentrics.map(f32::to_bits);
                hit = hit.reported(
                    at.t.to_bits(),
                    kind,
                    self.attributes.as_deref().unwrap_or(&barycentrics),
                );
            }
            if group.any_hit.or(group.intersection).is_some() {
                return Ok(Some(hit));
            }
            self.settle(hit, RayOutcome::Returned);
        }
        Ok(None)
    }

    pub fn any_hit(&self, hit: &Hit) -> Option<Call> {
        Some(self.call(hit.group.any_hit?, hit))
    }

    /// Commits the hit unless its any-hit shader ignored it. Gives the answer for `ReportHit`.
    pub fn settle(&mut self, hit: Hit, outcome: RayOutcome) -> RayOutcome {
        if outcome == RayOutcome::Ignored {
            return outcome;
        }
        self.request.ray.t_max = f32::from_bits(hit.values.word(DxOp::RayTCurrent, 0).unwrap_or(0));
        self.closest = Some(hit);
        if outcome == RayOutcome::EndedSearch || self.request.ray.has(Ray::END_AT_FIRST_HIT) {
            self.candidates.clear();
            return RayOutcome::EndedSearch;
        }
        outcome
    }

    /// The miss or closest-hit shader, once the search has ended.
    pub fn last_call(&self) -> Result<Option<Call>, Fault> {
        let Some(hit) = &self.closest else {
            let miss =
                record(self.table, &self.table.misses, self.request.miss_index & 0xffff, "Miss")?;
            return Ok(
                miss.map(|it| Call::new(it, self.values(None), self.request.payload.clone()))
            );
        };
        let shader = hit.group.closest_hit.filter(|_| !self.request.ray.has(Ray::SKIP_CLOSEST_HIT));
        Ok(shader.map(|shader| self.call(shader, hit)))
    }

    /// Takes what a shader left in the payload, which it may declare shorter than its caller does.
    pub fn keep_payload(&mut self, words: &[u32]) {
        self.request.payload.iter_mut().zip(words).for_each(|(word, new)| *word = *new);
    }

    pub fn into_payload(self) -> Vec<u32> {
        let mut words = self.request.payload;
        let Some(Hit { group, values, attributes }) = self.closest else { return words };
        let [t, kind] =
            [DxOp::RayTCurrent, DxOp::HitKind].map(|it| values.word(it, 0).unwrap_or(0));
        if let [u, v, ..] = attributes[..] {
            let colours = [u, v, (1.0 - f32::from_bits(u) - f32::from_bits(v)).to_bits(), t];
            let painted = words
                .iter_mut()
                .zip(0..u32::BITS)
                .filter(|it| group.painted_words >> it.1 & 1 == 1);
            painted.zip(colours.into_iter().cycle()).for_each(|((word, _), it)| *word = it);
        }
        if self.is_of_camera {
            words.extend([t, kind].into_iter().chain(attributes));
        }
        words
    }

    fn call(&self, shader: StageIndex, hit: &Hit) -> Call {
        Call {
            attributes: hit.attributes.clone(),
            ..Call::new(shader, hit.values.clone(), self.request.payload.clone())
        }
    }

    fn values(&self, candidate: Option<&Candidate<'_>>) -> SystemValues {
        let (ray, mut words) = (&self.request.ray, self.dispatch.0.clone());
        words.push(ray.flags);
        let floats = [&ray.origin[..], &[ray.t_min], &ray.direction, &[ray.t_max]].concat();
        words.extend(floats.into_iter().map(f32::to_bits));
        if let Some(it) = candidate {
            words.extend([
                it.instance_index,
                it.instance.id,
                it.geometry_index,
                it.primitive_index,
            ]);
            let floats = [
                &it.object_origin[..],
                &it.object_direction,
                &it.instance.transform,
                &it.world_to_object,
            ];
            words.extend(floats.concat().into_iter().map(f32::to_bits).chain([0]));
        }
        SystemValues(words)
    }
}

fn invalid(message: String) -> Fault {
    Fault::invalid(Stage::RayGeneration, message)
}

fn record<T: Copy>(table: &ShaderTable, records: &[T], index: u32, name: &str) -> Result<T, Fault> {
    let count = records.len();
    let index = if table.is_lenient { index % count.max(1) as u32 } else { index };
    let missing = || {
        invalid(format!(
            "a shader asks for {name} record {index}, but the ShaderBindingTable has {count}"
        ))
    };
    records.get(index as usize).copied().ok_or_else(missing)
}
