//! A whole ray-tracing pipeline, in which each shader runs as soon as it is called.

use super::Ending;
use crate::dxil::{DxOp, Stage};
use crate::interface::RayOutcome;
use crate::interp::Report;
use crate::interp::code::Code;
use crate::interp::machine::Request;
use crate::interp::stages::compute::unflatten;
use crate::interp::stages::runner::{Runner, not_run};
use crate::pipeline::rays::{self, Call, Hit, Nesting, SystemValues, Trace};
use crate::pipeline::{Fault, FaultKind, Ray};
use crate::run::{ShaderTable, View};

#[derive(Clone, Copy)]
struct Caller<'c, 'a> {
    codes: &'c [Code<'a>],
    table: &'c ShaderTable,
    nesting: Nesting,
}

impl<'c, 'a> Caller<'c, 'a> {
    fn code(self, call: &Call) -> Result<&'c Code<'a>, Fault> {
        let missing = || Fault::invalid(Stage::RayGeneration, "a shader of the table is missing");
        self.codes.get(call.shader.0).ok_or_else(missing)
    }

    fn call(self, runner: &mut Runner<'a>, call: &Call) -> Result<Ending, Report> {
        let (code, arguments) = (self.code(call)?, [&call.payload[..], &call.attributes]);
        runner.invoke(code, call.values.clone(), &arguments, &mut |runner, request| {
            let payload = match request.op {
                DxOp::TraceRay => {
                    let inner = Self { nesting: self.nesting.inside_ray(self.table)?, ..self };
                    Some(inner.trace(runner, &call.values, request)?)
                }
                DxOp::CallShader => {
                    let inner = Self { nesting: self.nesting.inside_call()?, ..self };
                    let called = Call::callable(
                        self.table,
                        request.operands[0],
                        &call.values,
                        request.words.clone(),
                    )?;
                    inner.call(runner, &called)?.payload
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

    fn trace(
        self,
        runner: &mut Runner<'a>,
        caller: &SystemValues,
        request: &Request,
    ) -> Result<Vec<u32>, Report> {
        let mut trace = Trace::new(runner.setup, self.table, caller, operands(runner, request)?);
        while let Some(hit) = trace.next_hit()? {
            let Some(call) = hit.intersection() else {
                self.judge(runner, &mut trace, hit)?;
                continue;
            };
            let code = self.code(&call)?;
            runner.invoke(code, call.values, &[], &mut |runner, request| {
                if request.op != DxOp::ReportHit {
                    return Err(not_run(
                        code,
                        format!("{} is not for an intersection shader", request.op),
                    ));
                }
                let reported =
                    hit.reported(request.operands[0], request.operands[1], &request.words);
                Ok(Ending { outcome: self.judge(runner, &mut trace, reported)?, payload: None })
            })?;
        }
        if let Some(call) = trace.last_call()? {
            self.call_on_payload(runner, &mut trace, &call)?;
        }
        Ok(trace.into_payload())
    }

    fn judge(
        self,
        runner: &mut Runner<'a>,
        trace: &mut Trace<'_>,
        hit: Hit,
    ) -> Result<RayOutcome, Report> {
        let outcome = trace
            .any_hit(&hit)
            .map(|call| self.call_on_payload(runner, trace, &call))
            .transpose()?;
        Ok(trace.settle(hit, outcome.unwrap_or(RayOutcome::Returned)))
    }

    fn call_on_payload(
        self,
        runner: &mut Runner<'a>,
        trace: &mut Trace<'_>,
        call: &Call,
    ) -> Result<RayOutcome, Report> {
        let Ending { outcome, payload } = self.call(runner, call)?;
        trace.keep_payload(&payload.unwrap_or_default());
        Ok(outcome)
    }
}

fn operands(runner: &mut Runner<'_>, request: &Request) -> Result<rays::Request, Fault> {
    let scene = match request.scene.and_then(|it| runner.world.resources.view(it)) {
        Some(View::Scene(scene)) => Some(*scene),
        _ if let Some(scene) = request.scene.filter(|it| it.handle.is_required) => {
            let message =
                format!("the shader needs {} to be an AccelerationStructure", scene.handle.source);
            return Err(Fault::new(Stage::RayGeneration, FaultKind::MissingInput, message));
        }
        _ => None,
    };
    let given = &request.operands;
    let float = |index: usize| f32::from_bits(given[index]);
    let ray = Ray {
        flags: given[1],
        mask: given[2],
        origin: [6, 7, 8].map(float),
        t_min: float(9),
        direction: [10, 11, 12].map(float),
        t_max: float(13),
    };
    let payload = request.words.clone();
    Ok(rays::Request {
        scene,
        ray,
        hit_group_offset: given[3],
        geometry_stride: given[4],
        miss_index: given[5],
        payload,
    })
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
            let call = Call::ray_generation(table, unflatten(index, size), size);
            Caller { codes, table, nesting: Nesting::default() }.call(self, &call)?;
        }
        Ok(())
    }
}
