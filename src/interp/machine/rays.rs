//! Ray queries. Candidates come nearest first, which is one of the orders that a device may take.

use super::Machine;
use crate::dxil::DxOp;
use crate::interp::Mask;
use crate::interp::code::Op;
use crate::interp::report::{Fault, Outcome};
use crate::pipeline::{Ray, TriangleHit};
use crate::run::{Transform, View};

#[derive(Clone)]
struct Hit {
    t: f32,
    instance_index: u32,
    instance_id: u32,
    hit_group_offset: u32,
    geometry_index: u32,
    primitive_index: u32,
    is_opaque: bool,
    /// `None` for a box.
    triangle: Option<TriangleHit>,
    object_to_world: Transform,
    world_to_object: Transform,
    object_origin: [f32; 3],
    object_direction: [f32; 3],
}

pub struct Query {
    declared_flags: u32,
    ray: Ray,
    /// The nearest is the last.
    remaining: Vec<Hit>,
    candidate: Option<Hit>,
    committed: Option<Hit>,
}

impl Query {
    fn new(declared_flags: u32) -> Self {
        let ray = Ray {
            origin: [0.0; 3],
            direction: [0.0; 3],
            t_min: 0.0,
            t_max: 0.0,
            flags: 0,
            mask: 0,
        };
        Self { declared_flags, ray, remaining: Vec::new(), candidate: None, committed: None }
    }

    fn end(&self) -> f32 {
        self.committed.as_ref().map_or(self.ray.t_max, |hit| hit.t)
    }

    fn commit(&mut self, hit: Option<Hit>) {
        if hit.is_some() && self.ray.has(Ray::END_AT_FIRST_HIT) {
            self.remaining.clear();
        }
        self.committed = hit.or(self.committed.take());
    }

    fn proceed(&mut self) -> bool {
        self.candidate = None;
        while let Some(hit) = self.remaining.pop() {
            match hit.triangle {
                Some(_) if hit.t >= self.end() => {}
                Some(_) if hit.is_opaque => self.commit(Some(hit)),
                _ => {
                    self.candidate = Some(hit);
                    return true;
                }
            }
        }
        false
    }

    /// `None` where there is no such hit, so that the answer is undefined.
    fn answer(&self, dx: DxOp, [first, second]: [usize; 2]) -> Option<u32> {
        let float = |values: &[f32], index: usize| values.get(index).map(|it| it.to_bits());
        let (hit, property) = match dx {
            DxOp::RayQuery_RayFlags => return Some(self.ray.flags),
            DxOp::RayQuery_WorldRayOrigin => return float(&self.ray.origin, first),
            DxOp::RayQuery_WorldRayDirection => return float(&self.ray.direction, first),
            DxOp::RayQuery_RayTMin => return Some(self.ray.t_min.to_bits()),
            DxOp::RayQuery_CommittedRayT => return Some(self.end().to_bits()),
            DxOp::RayQuery_CommittedStatus => {
                return Some(
                    self.committed.as_ref().map_or(0, |it| 1 + u32::from(it.triangle.is_none())),
                );
            }
            _ => match dx.name().strip_prefix("RayQuery_Committed") {
                Some(property) => (self.committed.as_ref()?, property),
                None => (self.candidate.as_ref()?, dx.name().strip_prefix("RayQuery_Candidate")?),
            },
        };
        match property {
            "Type" => Some(hit.triangle.is_none().into()),
            "ObjectToWorld3x4" => float(&hit.object_to_world, 4 * first + second),
            "WorldToObject3x4" => float(&hit.world_to_object, 4 * first + second),
            "ProceduralPrimitiveNonOpaque" => Some((!hit.is_opaque).into()),
            "TriangleFrontFace" => Some(hit.triangle?.is_front.into()),
            "TriangleBarycentrics" => float(&hit.triangle?.barycentrics, first),
            "TriangleRayT" => Some(hit.triangle?.t.to_bits()),
            "InstanceIndex" => Some(hit.instance_index),
            "InstanceID" => Some(hit.instance_id),
            "GeometryIndex" => Some(hit.geometry_index),
            "PrimitiveIndex" => Some(hit.primitive_index),
            "ObjectRayOrigin" => float(&hit.object_origin, first),
            "ObjectRayDirection" => float(&hit.object_direction, first),
            "InstanceContributionToHitGroupIndex" => Some(hit.hit_group_offset),
            _ => None,
        }
    }
}

impl Machine<'_, '_> {
    pub(super) fn ray_query(&mut self, op: &Op, dx: DxOp) -> Outcome {
        use DxOp as D;
        self.demand(op, op.args.iter().flat_map(|span| span.slots()), "gives a ray query");
        for lane in self.wave.active.lanes() {
            let name = self.word(op, 0, lane);
            if matches!(dx, D::AllocateRayQuery | D::AllocateRayQuery2) {
                let (flags, name) = (name, self.wave.position as u32);
                self.wave.queries.insert((lane, name), Query::new(flags));
                self.put(op, 0, lane, name.into());
                continue;
            }
            let query = self.wave.queries.remove(&(lane, name));
            let mut query =
                query.ok_or_else(|| Fault::malformed("the ray query was never made"))?;
            match dx {
                D::RayQuery_TraceRayInline => query = self.cast(op, lane, query.declared_flags)?,
                D::RayQuery_Proceed => self.put(op, 0, lane, query.proceed().into()),
                D::RayQuery_Abort => query.remaining.clear(),
                D::RayQuery_CommitNonOpaqueTriangleHit => {
                    query.commit(query.candidate.clone().filter(|hit| hit.triangle.is_some()));
                }
                D::RayQuery_CommitProceduralPrimitiveHit => {
                    let t = self.float(op, 1, lane);
                    let is_valid = (query.ray.t_min..=query.end()).contains(&t);
                    let hit =
                        query.candidate.clone().filter(|hit| is_valid && hit.triangle.is_none());
                    query.commit(hit.map(|hit| Hit { t, ..hit }));
                }
                _ => {
                    let answer =
                        query.answer(dx, [1, 2].map(|it| self.word(op, it, lane) as usize));
                    self.put(op, 0, lane, answer.unwrap_or(0).into());
                    self.spoil(op, 0, Mask::lane(lane).filter(|_| answer.is_none()));
                }
            }
            self.wave.queries.insert((lane, name), query);
        }
        Ok(())
    }

    fn cast(&mut self, op: &Op, lane: usize, declared_flags: u32) -> Outcome<Query> {
        let (scene, _) = self.bound(op, 1, lane)?;
        let float = |arg| self.float(op, arg, lane);
        let ray = Ray {
            origin: [4, 5, 6].map(float),
            t_min: float(7),
            direction: [8, 9, 10].map(float),
            t_max: float(11),
            flags: declared_flags | self.word(op, 2, lane),
            mask: self.word(op, 3, lane),
        };
        let candidates = match self.world.resources.view(scene) {
            Some(View::Scene(id)) => self.world.resources.setup.scenes.candidates(*id, &ray),
            _ => Vec::new(),
        };
        let remaining = candidates.into_iter().rev().map(|it| Hit {
            t: it.triangle.map_or(ray.t_min, |hit| hit.t),
            instance_index: it.instance_index,
            instance_id: it.instance.id,
            hit_group_offset: it.instance.hit_group_offset,
            geometry_index: it.geometry_index,
            primitive_index: it.primitive_index,
            is_opaque: it.is_opaque,
            triangle: it.triangle,
            object_to_world: it.instance.transform,
            world_to_object: it.world_to_object,
            object_origin: it.object_origin,
            object_direction: it.object_direction,
        });
        Ok(Query { ray, remaining: remaining.collect(), ..Query::new(declared_flags) })
    }
}
