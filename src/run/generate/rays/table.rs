//! Guesses a shader table. A library does not say which record holds which shader, so each call
//! gets the shaders that take its payload, in the order of the source.

use crate::dxil::{DxOp, Stage};
use crate::run::survey::{Parcel, RayCall, Survey};
use crate::run::{DataFormat, HitGroup, StageIndex};

/// What `TraceRay` can add to a hit group's index.
const RAY_TYPES: u32 = 16;
/// A larger index wraps round.
const MAX_RECORDS: u32 = 64;
const MAX_MATERIALS: usize = 4;

pub struct Guess {
    pub misses: Vec<Option<StageIndex>>,
    pub callables: Vec<Option<StageIndex>>,
    /// For each kind of object, its hit group for each type of ray. Triangles come first.
    pub materials: Vec<Vec<HitGroup>>,
}

#[derive(Clone, Copy)]
pub struct Library<'a>(pub &'a [&'a Survey]);

impl<'a> Library<'a> {
    pub fn at(self, shader: StageIndex) -> &'a Survey {
        self.0[shader.0]
    }

    pub fn of_stage(self, stage: Stage) -> Vec<StageIndex> {
        let all = (0..self.0.len()).map(StageIndex);
        let mut found: Vec<_> = all.filter(|&it| self.at(it).stage == stage).collect();
        found.sort_by_key(|&it| self.at(it).rays.rank);
        found
    }

    /// Those that take this very type, or else one like it.
    pub fn taking(self, stage: Stage, payload: &Parcel) -> Vec<StageIndex> {
        let mut found = self.of_stage(stage);
        found.retain(|&it| self.at(it).rays.payload.is_like(payload));
        let is_named = |it: &StageIndex| self.at(*it).rays.payload.name == payload.name;
        if self.0.iter().any(|it| it.rays.payload.name == payload.name) {
            found.retain(is_named);
        }
        found
    }

    pub fn calls(self, op: DxOp) -> impl Iterator<Item = &'a RayCall> {
        self.0.iter().flat_map(move |it| it.rays.calls_of(op))
    }

    /// Whether an intersection shader reports the attributes that a hit shader takes.
    pub fn feeds(self, intersection: StageIndex, hit: StageIndex) -> bool {
        let mut reports = self.at(intersection).rays.calls_of(DxOp::ReportHit);
        reports.any(|it| it.parcel == self.at(hit).rays.attributes)
    }

    pub fn suits_triangles(self, hit: StageIndex) -> bool {
        let attributes = &self.at(hit).rays.attributes;
        let is_reported = self.of_stage(Stage::Intersection).iter().any(|&it| self.feeds(it, hit));
        attributes.name.starts_with("BuiltIn") || attributes.holds_barycentrics() && !is_reported
    }

    /// The group of a ray that carries `payload`, with the first shaders that suit it.
    pub fn group(self, payload: &Parcel, intersection: Option<StageIndex>) -> HitGroup {
        let [closest_hit, any_hit] = [Stage::ClosestHit, Stage::AnyHit].map(|stage| {
            self.taking(stage, payload).into_iter().find(|&hit| match intersection {
                Some(it) => self.feeds(it, hit),
                None => self.suits_triangles(hit),
            })
        });
        HitGroup { closest_hit, any_hit, intersection, painted_words: 0 }
    }

    /// The payload that each record is called with. A computed index may reach any of `reach`.
    fn payloads(
        self,
        op: DxOp,
        index: fn(&RayCall) -> Option<u32>,
        reach: impl Fn(&Parcel) -> usize,
    ) -> Vec<Option<&'a Parcel>> {
        let end = |it: &RayCall| {
            index(it).map_or_else(|| reach(&it.parcel) as u32, |it| it.saturating_add(1))
        };
        let count = self.calls(op).map(end).max().unwrap_or(0).clamp(1, MAX_RECORDS);
        let payload = |record| {
            let fixed = self.calls(op).find(|it| index(it).map(|it| it % count) == Some(record));
            Some(&fixed.or_else(|| self.calls(op).find(|it| index(it).is_none()))?.parcel)
        };
        (0..count).map(payload).collect()
    }

    fn records(self, op: DxOp, stage: Stage) -> Vec<Option<StageIndex>> {
        let payloads = self.payloads(op, |it| it.shader, |it| self.taking(stage, it).len());
        let record =
            |at: usize| share(&payloads, at, self.taking(stage, payloads[at]?)).first().copied();
        (0..payloads.len()).map(record).collect()
    }

    pub fn guess(self) -> Guess {
        let payloads = self.payloads(DxOp::TraceRay, |it| it.hit_group, |_| RAY_TYPES as usize);
        // The triangle shaders of each type of ray.
        let [closest, any] = [Stage::ClosestHit, Stage::AnyHit].map(|stage| {
            let shaders = |at: usize| {
                let mut all = payloads[at].map(|it| self.taking(stage, it)).unwrap_or_default();
                all.retain(|&it| self.suits_triangles(it));
                share(&payloads, at, all)
            };
            (0..payloads.len()).map(shaders).collect::<Vec<_>>()
        });
        let count = closest.iter().chain(&any).map(Vec::len).max().unwrap_or(0);
        let triangles = (0..count.clamp(1, MAX_MATERIALS)).map(|material| {
            let pick = |all: &[StageIndex]| all.get(material % all.len().max(1)).copied();
            let group = |at: usize| HitGroup {
                closest_hit: pick(&closest[at]),
                any_hit: pick(&any[at]),
                intersection: None,
                painted_words: payloads[at].map_or(0, |it| self.painted_words(it)),
            };
            (0..payloads.len()).map(group).collect()
        });
        let boxes = self.of_stage(Stage::Intersection).into_iter().take(MAX_MATERIALS).map(|it| {
            let none = Parcel::default();
            payloads.iter().map(|payload| self.group(payload.unwrap_or(&none), Some(it))).collect()
        });
        Guess {
            misses: self.records(DxOp::TraceRay, Stage::Miss),
            callables: self.records(DxOp::CallShader, Stage::Callable),
            materials: triangles.chain(boxes).collect(),
        }
    }

    /// Where no shader takes a payload, its floats show the hit.
    fn painted_words(self, payload: &Parcel) -> u32 {
        let stages = [Stage::ClosestHit, Stage::AnyHit, Stage::Miss];
        let is_taken = stages.into_iter().any(|it| !self.taking(it, payload).is_empty());
        let floats = payload.scalars().filter(|it| it.1 == DataFormat::FLOAT && !is_taken);
        floats.filter_map(|(byte, _)| 1u32.checked_shl(byte / 4)).sum()
    }
}

/// Deals `shaders` out among the records that have the same payload, and gives one record's hand.
fn share(payloads: &[Option<&Parcel>], record: usize, shaders: Vec<StageIndex>) -> Vec<StageIndex> {
    let among = |all: &[Option<&Parcel>]| all.iter().filter(|it| **it == payloads[record]).count();
    let first = among(&payloads[..record]) % shaders.len().max(1);
    shaders.into_iter().skip(first).step_by(among(payloads).max(1)).collect()
}
