//! Ray-tracing shaders and ray queries.

use super::{Context, Outcome, call, gather, immediate, local, method, opaque, pick, refuse};
use crate::dxil::DxOp;
use crate::ir::*;

const RAY_FLAGS: [&str; 11] = [
    "FORCE_OPAQUE",
    "FORCE_NON_OPAQUE",
    "ACCEPT_FIRST_HIT_AND_END_SEARCH",
    "SKIP_CLOSEST_HIT_SHADER",
    "CULL_BACK_FACING_TRIANGLES",
    "CULL_FRONT_FACING_TRIANGLES",
    "CULL_OPAQUE",
    "CULL_NON_OPAQUE",
    "SKIP_TRIANGLES",
    "SKIP_PROCEDURAL_PRIMITIVES",
    "FORCE_OMM_2_STATE",
];

/// Three rows of four.
const TRANSFORM: Type = Type::Matrix { columns: 3, rows: 4 };

fn flag_names(flags: u64) -> String {
    let names = (0..).zip(RAY_FLAGS).filter(|it| flags >> it.0 & 1 != 0);
    match flags {
        0 => "RAY_FLAG_NONE".to_owned(),
        _ if flags >> RAY_FLAGS.len() != 0 => format!("{flags:#x}"),
        _ => names.map(|it| format!("RAY_FLAG_{}", it.1)).collect::<Vec<_>>().join(" | "),
    }
}

/// From the eight operands at `start`.
fn ray(b: &mut Builder<'_>, inst: &Inst, start: usize) -> Value {
    let parts = [(0, 3), (3, 1), (4, 3), (7, 1)]
        .map(|(at, count)| gather(b, inst, start + at, count, Scalar::F32));
    let names = ["Origin", "TMin", "Direction", "TMax"];
    let members =
        names.iter().zip(parts).map(|(name, part)| Member::new(*name, b.ty(part))).collect();
    let ty = b.module.declare(TypeDecl::Struct {
        name: "RayDesc".to_owned(),
        members,
        is_predeclared: true,
    });
    b.emit(Op::Compose, ty, &parts)
}

fn words(b: &mut Builder<'_>, values: &[Value]) -> Vec<Value> {
    values.iter().map(|&it| b.or_zero(it, Type::U32)).collect()
}

/// The type of all that an op reads one entry of; `positions` say which.
fn whole_type(op: DxOp, entry: Type, positions: usize) -> Type {
    use DxOp::*;
    let is_pair = matches!(
        op,
        RayQuery_CandidateTriangleBarycentrics | RayQuery_CommittedTriangleBarycentrics
    );
    match (positions, entry.scalar()) {
        (1, Some(scalar)) => Type::Vector(scalar, if is_pair { 2 } else { 3 }),
        (2, _) => TRANSFORM,
        _ => entry,
    }
}

impl Context<'_> {
    pub(super) fn ray_op(&self, b: &mut Builder<'_>, op: DxOp, inst: &Inst) -> Outcome {
        let mut args = match op {
            DxOp::TraceRay => {
                let mut args = words(b, inst.args.get(..6).unwrap_or_default());
                args.push(ray(b, inst, 6));
                args
            }
            DxOp::ReportHit => {
                vec![b.or_zero(inst.arg(0), Type::F32), b.or_zero(inst.arg(1), Type::U32)]
            }
            DxOp::CallShader => words(b, &[inst.arg(0)]),
            _ => {
                let suffix = if inst.args.len() == 2 { "3x4" } else { "" };
                let ty = whole_type(op, inst.ty, inst.args.len());
                let whole = call(b, &format!("{op}{suffix}"), op.effect(), ty, &[]);
                return Ok(inst.args.iter().fold(whole, |whole, &at| pick(b, whole, at)));
            }
        };
        args.push(self.payload(b, inst)?);
        Ok(call(b, op.name(), op.effect(), inst.ty, &args))
    }

    pub(super) fn query_op(&self, b: &mut Builder<'_>, op: DxOp, inst: &Inst) -> Outcome {
        if matches!(op, DxOp::AllocateRayQuery | DxOp::AllocateRayQuery2) {
            let more = b.const_bits(inst.arg(1)).map(|it| format!(", {it}")).unwrap_or_default();
            let ty = opaque(
                b.module,
                format!("RayQuery<{}{more}>", flag_names(immediate(b, inst.arg(0))?)),
            );
            let query = local(b.module, "query", ty);
            return Ok(b.global(query));
        }
        if !matches!(b[inst.arg(0)].op, Op::Global(_)) {
            return refuse("a ray query is chosen at run time");
        }
        let (name, rest) = (op.name().trim_start_matches("RayQuery_"), &inst.args[1..]);
        Ok(match op {
            DxOp::RayQuery_TraceRayInline => {
                let mut args = words(b, inst.args.get(..4).unwrap_or_default());
                args.push(ray(b, inst, 4));
                method(b, name, op.effect(), inst.ty, &args)
            }
            DxOp::RayQuery_CommitProceduralPrimitiveHit => {
                let distance = b.or_zero(inst.arg(1), Type::F32);
                method(b, name, op.effect(), inst.ty, &[inst.arg(0), distance])
            }
            _ => {
                let whole = method(
                    b,
                    name,
                    op.effect(),
                    whole_type(op, inst.ty, rest.len()),
                    &[inst.arg(0)],
                );
                rest.iter().fold(whole, |whole, &at| pick(b, whole, at))
            }
        })
    }
}
