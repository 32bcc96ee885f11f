//! `TraceRay`: the search, with its intersection and any-hit shaders, and then the hit or the miss.

use super::record::Record;
use super::{Invocation, Nesting, Pipeline, entry};
use crate::dxil::{Register, ResourceClass, Stage};
use crate::gpu::Failure;
use crate::inputs::{Candidate, HitGroup, Ray, ShaderTable, StageIndex, View};
use crate::interface::{HEAP_SPACE, RayOutcome, Source};

const FRONT_FACE: u32 = 0xfe;
const BACK_FACE: u32 = 0xff;

struct Search<'a> {
    call: Record<'a>,
    /// It ends at the closest hit so far.
    ray: Ray,
    payload: Vec<u32>,
    /// The nearest last.
    candidates: Vec<Candidate<'a>>,
    closest: Option<Hit<'a>>,
}

/// A candidate, with what its shaders are told.
#[derive(Clone)]
struct Hit<'a> {
    /// Its any-hit shader is left out where the primitive is opaque.
    group: HitGroup,
    values: Record<'a>,
}

impl<'a> Pipeline<'a> {
    /// Gives the final payload of each call.
    pub(super) fn trace(
        &mut self,
        calls: Vec<Record<'a>>,
        nesting: Nesting,
    ) -> Result<Vec<Vec<u32>>, Failure> {
        let searches = calls.into_iter().map(|call| self.begin(call));
        let mut searches = searches.collect::<Result<Vec<_>, _>>()?;
        loop {
            let (mut triangles, mut boxes) = (Vec::new(), Vec::new());
            for (at, search) in searches.iter_mut().enumerate() {
                match search.next_to_judge(self.table)? {
                    Some((Some(shader), hit)) => boxes.push((at, shader, hit)),
                    Some((None, hit)) => triangles.push((at, hit)),
                    None => {}
                }
            }
            if triangles.is_empty() && boxes.is_empty() {
                break;
            }
            self.judge(&mut searches, triangles, nesting)?;
            self.intersect(&mut searches, &boxes, nesting)?;
        }
        let mut last = Vec::new();
        for (at, search) in searches.iter().enumerate() {
            last.extend(search.last_shader(self.table)?.map(|invocation| (at, invocation)));
        }
        self.run_on_payloads(&mut searches, last, nesting)?;
        Ok(searches.into_iter().map(|search| search.payload).collect())
    }

    fn begin(&self, call: Record<'a>) -> Result<Search<'a>, Failure> {
        self.job.queue.check_time()?;
        let (setup, index) = (self.job.setup, call.word("scene_register"));
        let source = match call.word("scene_space") {
            HEAP_SPACE => Source::ResourceHeap(index),
            space => Source::Register(Register { class: ResourceClass::Srv, space, index }),
        };
        let Some((_, &View::Scene(scene))) = setup.view(source, Stage::RayGeneration) else {
            let message = format!("a shader traces {source}, which is no AccelerationStructure");
            return Err(Failure::failed(message));
        };
        let ([t_min], [t_max]) = (call.floats("t_min"), call.floats("t_max"));
        let ray = Ray {
            origin: call.floats("origin"),
            direction: call.floats("direction"),
            t_min,
            t_max,
            flags: call.word("flags") | self.table.flags,
            mask: call.word("mask"),
        };
        let mut candidates = setup.scenes.candidates(scene, &ray);
        candidates.reverse();
        Ok(Search { payload: call.get("payload").to_vec(), call, ray, candidates, closest: None })
    }

    /// Runs each shader on its search's payload, and gives how it ended.
    fn run_on_payloads(
        &mut self,
        searches: &mut [Search<'a>],
        shaders: Vec<(usize, Invocation<'a>)>,
        nesting: Nesting,
    ) -> Result<Vec<RayOutcome>, Failure> {
        let with_payload = |(at, (shader, values)): (usize, Invocation<'a>)| {
            (at, (shader, values.with("payload", &searches[at].payload)))
        };
        let (places, invocations): (Vec<_>, Vec<_>) = shaders.into_iter().map(with_payload).unzip();
        let outputs = self.run(&invocations, nesting)?;
        for (&at, output) in places.iter().zip(&outputs) {
            let words = searches[at].payload.iter_mut().zip(output.get("payload"));
            words.for_each(|(word, &new)| *word = new);
        }
        Ok(outputs.iter().map(Record::outcome).collect())
    }

    /// Puts each hit to its any-hit shader, if it has one, and commits those that are accepted.
    fn judge(
        &mut self,
        searches: &mut [Search<'a>],
        hits: Vec<(usize, Hit<'a>)>,
        nesting: Nesting,
    ) -> Result<Vec<RayOutcome>, Failure> {
        let asked = hits
            .iter()
            .filter_map(|(at, hit)| Some((*at, (hit.group.any_hit?, hit.values.clone()))));
        let mut said = self.run_on_payloads(searches, asked.collect(), nesting)?.into_iter();
        let settle = |(at, hit): (usize, Hit<'a>)| {
            let outcome = hit.group.any_hit.and_then(|_| said.next());
            let outcome = outcome.unwrap_or(RayOutcome::Returned);
            searches[at].settle(hit, outcome);
            outcome
        };
        Ok(hits.into_iter().map(settle).collect())
    }

    fn intersect(
        &mut self,
        searches: &mut [Search<'a>],
        boxes: &[(usize, StageIndex, Hit<'a>)],
        nesting: Nesting,
    ) -> Result<(), Failure> {
        let all: Vec<_> =
            boxes.iter().map(|(_, shader, hit)| (*shader, hit.values.clone())).collect();
        let answered = self.invoke(&all, &mut |this, waiting| {
            let reported = waiting.into_iter().map(|(place, call)| {
                let (at, _, Hit { group, values }) = boxes[place].clone();
                let values = values
                    .with("t_current", call.get("t"))
                    .with("hit_kind", call.get("hit_kind"))
                    .with("attributes", call.get("attributes"));
                (at, Hit { group, values })
            });
            let outcomes = this.judge(searches, reported.collect(), nesting)?;
            Ok(outcomes.into_iter().map(Record::answer).collect())
        });
        answered.map(drop)
    }
}

impl<'a> Search<'a> {
    /// Goes on to the next candidate that needs a shader. A box comes with its intersection shader.
    fn next_to_judge(
        &mut self,
        table: &ShaderTable,
    ) -> Result<Option<(Option<StageIndex>, Hit<'a>)>, Failure> {
        while let Some(candidate) = self.candidates.pop() {
            if candidate.triangle.is_some_and(|it| it.t >= self.ray.t_max) {
                continue;
            }
            let index = (self.call.word("geometry_stride") * candidate.geometry_index)
                + self.call.word("hit_group_offset")
                + candidate.instance.hit_group_offset;
            let mut group = *entry(&table.hit_groups, index, "HitGroup")?;
            group.any_hit = group.any_hit.filter(|_| !candidate.is_opaque);
            if group.intersection.is_some() == candidate.triangle.is_some() {
                let message =
                    format!("HitGroup record {index} has the wrong Type for its geometry");
                return Err(Failure::failed(message));
            }
            let hit = Hit { group, values: self.hit_values(&candidate) };
            if group.any_hit.or(group.intersection).is_some() {
                return Ok(Some((group.intersection, hit)));
            }
            self.settle(hit, RayOutcome::Returned);
        }
        Ok(None)
    }

    fn settle(&mut self, hit: Hit<'a>, outcome: RayOutcome) {
        if outcome == RayOutcome::Ignored {
            return;
        }
        [self.ray.t_max] = hit.values.floats("t_current");
        self.closest = Some(hit);
        if outcome == RayOutcome::EndedSearch || self.ray.has(Ray::END_AT_FIRST_HIT) {
            self.candidates.clear();
        }
    }

    fn last_shader(&self, table: &ShaderTable) -> Result<Option<Invocation<'a>>, Failure> {
        let Some(hit) = &self.closest else {
            let miss = entry(&table.misses, self.call.word("shader_index"), "Miss")?;
            return Ok(Some((*miss, self.ray_values())));
        };
        let shader = hit.group.closest_hit.filter(|_| !self.ray.has(Ray::SKIP_CLOSEST_HIT));
        Ok(shader.map(|shader| (shader, hit.values.clone())))
    }

    fn ray_values(&self) -> Record<'a> {
        Record::default()
            .with("dispatch_index", self.call.get("dispatch_index"))
            .with("dispatch_size", self.call.get("dispatch_size"))
            .with("flags", self.call.get("flags"))
            .with_floats("world_origin", &self.ray.origin)
            .with_floats("world_direction", &self.ray.direction)
            .with_floats("t_min", &[self.ray.t_min])
            .with_floats("t_current", &[self.ray.t_max])
    }

    fn hit_values(&self, candidate: &Candidate<'_>) -> Record<'a> {
        let values = self
            .ray_values()
            .with("instance_index", &[candidate.instance_index])
            .with("instance_id", &[candidate.instance.id])
            .with("geometry_index", &[candidate.geometry_index])
            .with("primitive_index", &[candidate.primitive_index])
            .with_floats("object_origin", &candidate.object_origin)
            .with_floats("object_direction", &candidate.object_direction)
            .with_floats("object_to_world", &candidate.instance.transform)
            .with_floats("world_to_object", &candidate.world_to_object);
        let Some(hit) = candidate.triangle else { return values };
        values
            .with_floats("t_current", &[hit.t])
            .with("hit_kind", &[if hit.is_front { FRONT_FACE } else { BACK_FACE }])
            .with_floats("attributes", &hit.barycentrics)
    }
}
