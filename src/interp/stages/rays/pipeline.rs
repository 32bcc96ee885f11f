//! A whole ray-tracing pipeline: the search of the scene, and the shaders that it calls.

use super::{Ending, Values};
use crate::dxil::{DxOp, Stage};
use crate::finding::Code as FindingCode;
use crate::inputs::{Candidate, HitGroup, Ray, ShaderTable, StageIndex, View};
use crate::interface::RayOutcome;
use crate::interp::Report;
use crate::interp::code::Code;
use crate::interp::machine::Request;
use crate::interp::stages::runner::{Runner, not_run};

/// Of all shaders, since Direct3D limits callable ones only by a stack size.
const MAX_NESTING: u32 = 64;
const FRONT_FACE: u32 = 0xfe;
const BACK_FACE: u32 = 0xff;

/// What an invocation passes on to the shaders that it calls.
#[derive(Clone, Copy)]
struct Caller<'c, 'a> {
    codes: &'c [Code<'a>],
    table: &'c ShaderTable,
    /// The ray's index, and the size of the dispatch.
    dispatch: [[u32; 3]; 2],
    rays: u32,
    nesting: u32,
}

/// A hit that has been accepted.
struct Hit {
    values: Values,
    attributes: Vec<u32>,
    group: HitGroup,
}

/// One ray's search.
struct Search {
    ray: Ray,
    payload: Vec<u32>,
    nearest: Option<Hit>,
    has_ended: bool,
}

impl Search {
    fn end(&self) -> f32 {
        let nearest = self.nearest.as_ref().and_then(|it| it.values.word(DxOp::RayTCurrent, 0));
        nearest.map_or(self.ray.t_max, f32::from_bits)
    }

    fn values(&self, caller: Caller, candidate: Option<&Candidate>) -> Values {
        let ray = &self.ray;
        let mut words = [caller.dispatch.as_flattened(), &[ray.flags]].concat();
        words.extend(
            [&ray.origin[..], &[ray.t_min], &ray.direction, &[self.end()]]
                .concat()
                .into_iter()
                .map(f32::to_bits),
        );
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
        Values(words)
    }
}

impl<'a> Caller<'_, 'a> {
    fn fault(self, message: String) -> Report {
        not_run(self.codes.get(self.table.ray_generation.0).unwrap_or(&self.codes[0]), message)
    }

    fn entry<T: Copy>(self, list: &[T], index: u32, name: &str) -> Result<T, Report> {
        let missing = || self.fault(format!("the shader table has no {name} {index}"));
        list.get(index as usize).copied().ok_or_else(missing)
    }

    fn call(
        self,
        runner: &mut Runner<'a>,
        stage: StageIndex,
        values: Values,
        arguments: &[&[u32]],
    ) -> Result<Ending, Report> {
        if self.nesting >= MAX_NESTING {
            return Err(self.fault(format!("shaders call each other over {MAX_NESTING} deep")));
        }
        let (code, inner) = (self.code(stage)?, Self { nesting: self.nesting + 1, ..self });
        runner.invoke(code, values, arguments, &mut |runner, request| {
            let payload = match request.op {
                DxOp::TraceRay => {
                    Some(Self { rays: inner.rays + 1, ..inner }.trace(runner, request)?)
                }
                DxOp::CallShader => {
                    let callable = inner.entry(
                        &inner.table.callables,
                        request.operands[0],
                        "callable shader",
                    )?;
                    let values = Values(inner.dispatch.as_flattened().to_vec());
                    inner.call(runner, callable, values, &[&request.words])?.payload
                }
                op => {
                    return Err(not_run(
                        code,
                        format!("{op} is not for a {} shader", code.stage()),
                    ));
                }
            };
            Ok(Ending { outcome: RayOutcome::Returned, payload })
        })
    }

    fn trace(self, runner: &mut Runner<'a>, request: &Request) -> Result<Vec<u32>, Report> {
        if self.rays > self.table.max_depth {
            let most = self.table.max_depth;
            return Err(
                self.fault(format!("rays nest deeper than the MaxTraceRecursionDepth of {most}"))
            );
        }
        let (given, setup) = (&request.operands, runner.setup);
        let float = |index: usize| f32::from_bits(given[index]);
        let ray = Ray {
            flags: given[1] | self.table.flags,
            mask: given[2],
            origin: [6, 7, 8].map(float),
            t_min: float(9),
            direction: [10, 11, 12].map(float),
            t_max: float(13),
        };
        let candidates = match request.scene.and_then(|it| runner.world.resources.view(it)) {
            Some(View::Scene(scene)) => setup.scenes.candidates(*scene, &ray),
            _ if let Some(scene) = request.scene.filter(|it| it.handle.is_required) => {
                let message = format!(
                    "the shader needs {} to be an AccelerationStructure",
                    scene.handle.source
                );
                return Err(Report::general(
                    Stage::RayGeneration,
                    FindingCode::MissingInput,
                    message,
                ));
            }
            _ => Vec::new(),
        };
        let mut search =
            Search { ray, payload: request.words.clone(), nearest: None, has_ended: false };
        for candidate in &candidates {
            if search.has_ended || candidate.triangle.is_some_and(|hit| hit.t >= search.end()) {
                continue;
            }
            let index = ((given[3] & 15) + candidate.instance.hit_group_offset)
                .wrapping_add((given[4] & 15).wrapping_mul(candidate.geometry_index));
            let group = self.entry(&self.table.hit_groups, index, "hit group")?;
            self.meet(runner, &mut search, candidate, group)?;
        }

        let values = search.values(self, None);
        let ending = match search.nearest {
            None => {
                let miss = self.entry(&self.table.misses, given[5] & 0xffff, "miss shader")?;
                Some(self.call(runner, miss, values, &[&search.payload])?)
            }
            Some(Hit { values, attributes, group }) => {
                let shader = group.closest_hit.filter(|_| !ray.has(Ray::SKIP_CLOSEST_HIT));
                shader
                    .map(|it| self.call(runner, it, values, &[&search.payload, &attributes]))
                    .transpose()?
            }
        };
        Ok(ending.and_then(|it| it.payload).unwrap_or(search.payload))
    }

    fn meet(
        self,
        runner: &mut Runner<'a>,
        search: &mut Search,
        candidate: &Candidate,
        group: HitGroup,
    ) -> Result<(), Report> {
        let values = search.values(self, Some(candidate));
        let mut offer = |runner: &mut Runner<'a>, t: u32, kind: u32, attributes: &[u32]| {
            let mut hit = Hit { values: values.clone(), attributes: attributes.to_vec(), group };
            hit.values.set(DxOp::RayTCurrent, t);
            hit.values.set(DxOp::HitKind, kind);
            let mut outcome = RayOutcome::Returned;
            if let Some(any_hit) = group.any_hit.filter(|_| !candidate.is_opaque) {
                let ending =
                    self.call(runner, any_hit, hit.values.clone(), &[&search.payload, attributes])?;
                outcome = ending.outcome;
                ending.payload.into_iter().for_each(|payload| search.payload = payload);
            }
            if outcome != RayOutcome::Ignored {
                search.nearest = Some(hit);
                search.has_ended =
                    outcome == RayOutcome::EndedSearch || search.ray.has(Ray::END_AT_FIRST_HIT);
            }
            Ok(Ending {
                outcome: if search.has_ended { RayOutcome::EndedSearch } else { outcome },
                payload: None,
            })
        };
        match (candidate.triangle, group.intersection) {
            (Some(hit), _) => {
                let kind = if hit.is_front { FRONT_FACE } else { BACK_FACE };
                offer(runner, hit.t.to_bits(), kind, &hit.barycentrics.map(f32::to_bits)).map(drop)
            }
            (None, Some(intersection)) => {
                let code = self.code(intersection)?;
                let ending =
                    runner.invoke(
                        code,
                        values.clone(),
                        &[],
                        &mut |runner, request| match request.op {
                            DxOp::ReportHit => offer(
                                runner,
                                request.operands[0],
                                request.operands[1],
                                &request.words,
                            ),
                            op => Err(not_run(
                                code,
                                format!("{op} is not for an intersection shader"),
                            )),
                        },
                    );
                ending.map(drop)
            }
            (None, None) => Ok(()),
        }
    }
}

impl<'c, 'a> Caller<'c, 'a> {
    fn code(self, stage: StageIndex) -> Result<&'c Code<'a>, Report> {
        self.codes.get(stage.0).ok_or_else(|| self.fault("a shader of the table is missing".into()))
    }
}

impl<'a> Runner<'a> {
    /// `codes` are in the order of the description's shaders.
    pub fn dispatch_rays(
        &mut self,
        codes: &[Code<'a>],
        size: [u32; 3],
        table: &ShaderTable,
    ) -> Result<(), Report> {
        let count = size.iter().fold(1usize, |count, &it| count.saturating_mul(it as usize));
        for index in self.world.in_order(count) {
            let dispatch = [crate::interp::stages::compute::unflatten(index, size), size];
            let caller = Caller { codes, table, dispatch, rays: 0, nesting: 0 };
            caller.call(
                self,
                table.ray_generation,
                Values(dispatch.as_flattened().to_vec()),
                &[],
            )?;
        }
        Ok(())
    }
}
