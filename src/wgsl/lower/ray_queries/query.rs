//! The ops of one query.

use rustc_hash::FxHashMap;

use super::RayFlags;
use super::choice::Allocation;
use super::fields::{Field, Hit, Kind, field_of, intersection_type, ray_type};
use super::progress::{self, Caution, Uses};
use crate::dxil::DxOp;
use crate::finding::Code;
use crate::ir::*;
use crate::wgsl::Context;

/// Cells of a query's ray, which is kept in the order of `TraceRayInline`'s operands.
const ORIGIN: u32 = 0;
const T_MIN: u32 = 3;
const DIRECTION: u32 = 4;
const T_MAX: u32 = 7;
const RAY_CELLS: u32 = 8;
const FIRST_RAY_OPERAND: usize = 4;

pub struct Query {
    global: GlobalId,
    ray: VariableId,
    flags: VariableId,
    fixed_flags: RayFlags,
    /// Those that each of its rays is known to have.
    sure_flags: RayFlags,
    cautions: FxHashMap<Value, Caution>,
    /// The last hit that the shader committed, where something reads it during the search.
    own_hit: Option<GlobalId>,
}

impl Query {
    pub fn declare(
        module: &mut Module,
        function: &Function,
        &Allocation { flags: fixed_flags, origin }: &Allocation,
        uses: &Uses,
    ) -> Self {
        let traces = uses.values().flatten().filter(|it| it.1 == DxOp::RayQuery_TraceRayInline);
        let given = traces.map(|it| function.const_bits(function[it.0].arg(2)).unwrap_or(0) as u32);
        let sure_flags = RayFlags(fixed_flags.0 | given.reduce(|a, b| a & b).unwrap_or(0));
        let has_candidates = !(sure_flags.has_any(RayFlags::ALL_OPAQUE)
            && sure_flags.has_any(RayFlags::SKIP_PROCEDURAL));
        let cautions = progress::cautions(function, uses, has_candidates);

        let name = module.names.claim("query");
        let mut variable = |part: &str, cell, cells| {
            let (name, kind) = (format!("{name}_{part}"), VariableKind::Local);
            module.add_variable(Variable { name, kind, cell, cells, initializer: None, origin })
        };
        let (ray, flags) =
            (variable("ray", Scalar::F32, RAY_CELLS), variable("flags", Scalar::U32, 1));
        let own_hit = cautions.values().any(|&it| it == Caution::MidSearch).then(|| {
            let (name, ty) =
                (module.names.claim(&format!("{name}_hit")), intersection_type(module));
            module.add_global(Global::new(name, ty, AddressSpace::Function, origin))
        });
        let ty = module.declare(TypeDecl::RayQuery);
        let global = module.add_global(Global::new(name, ty, AddressSpace::Function, origin));
        Self { global, ray, flags, fixed_flags, sure_flags, cautions, own_hit }
    }

    pub fn trace(&self, b: &mut Builder<'_>, scene: Value, inst: &Inst) -> Option<Value> {
        let (given, mask) = (operand(b, inst, 2, Type::U32)?, operand(b, inst, 3, Type::U32)?);
        let flags = match self.fixed_flags.0 {
            0 => given,
            fixed => b.math_with(Math::Or, given, fixed.into()),
        };
        store_cell(b, self.flags, 0, flags);
        let mut ray = Vec::new();
        for cell in 0..RAY_CELLS {
            let value = operand(b, inst, FIRST_RAY_OPERAND + cell as usize, Type::F32)?;
            store_cell(b, self.ray, cell, value);
            ray.push(value);
        }
        let (t_min, t_max) = (ray[T_MIN as usize], ray[T_MAX as usize]);
        let [origin, direction] = [ORIGIN, DIRECTION].map(|at| b.compose(&ray[at as usize..][..3]));
        let flags = b.math_with(Math::And, flags, RayFlags::KNOWN.into());
        let ty = ray_type(b.module);
        let ray = b.emit(Op::Compose, ty, &[flags, mask, t_min, t_max, origin, direction]);
        let nothing = self.own_hit.map(|_| intersection_type(b.module)).map(|ty| b.zero(ty));
        nothing.inspect(|&hit| self.keep_hit(b, hit, None));
        Some(self.call(b, BuiltIn::RayQueryInitialize, Type::Void, &[scene, ray]))
    }

    /// Any other op; `None` for one with the wrong operands.
    pub fn lower(
        &self,
        b: &mut Builder<'_>,
        cx: &mut Context<'_>,
        op: DxOp,
        inst: &Inst,
    ) -> Option<Value> {
        Some(match op {
            DxOp::RayQuery_Proceed => self.call(b, BuiltIn::RayQueryProceed, Type::BOOL, &[]),
            DxOp::RayQuery_Abort => {
                if self.cautions.contains_key(&b.visited) {
                    let message = "an Abort before the first Proceed would not stop the search";
                    cx.report(b, Code::ApproximateQuery, message);
                }
                self.call(b, BuiltIn::RayQueryTerminate, Type::Void, &[])
            }
            DxOp::RayQuery_CommitNonOpaqueTriangleHit => {
                self.keep_candidate(b, None);
                self.call(b, BuiltIn::RayQueryConfirmIntersection, Type::Void, &[])
            }
            DxOp::RayQuery_CommitProceduralPrimitiveHit => {
                let t = operand(b, inst, 1, Type::F32)?;
                self.keep_candidate(b, Some(t));
                self.call(b, BuiltIn::RayQueryGenerateIntersection, Type::Void, &[t])
            }
            DxOp::RayQuery_RayFlags => load_cell(b, self.flags, 0),
            DxOp::RayQuery_RayTMin => load_cell(b, self.ray, T_MIN),
            DxOp::RayQuery_WorldRayOrigin | DxOp::RayQuery_WorldRayDirection => {
                let first = if op == DxOp::RayQuery_WorldRayOrigin { ORIGIN } else { DIRECTION };
                let vector = self.vector(b, first);
                part(b, vector, inst.arg(1))?
            }
            DxOp::RayQuery_CandidateProceduralPrimitiveNonOpaque => {
                if !self.sure_flags.has_any(RayFlags::ALL_OPAQUE | RayFlags::NONE_OPAQUE) {
                    let message =
                        "a box counts as not opaque unless the ray's flags make it opaque";
                    cx.report(b, Code::ApproximateQuery, message);
                }
                let flags = load_cell(b, self.flags, 0);
                let opaque = b.math_with(Math::And, flags, RayFlags::ALL_OPAQUE.into());
                b.math_with(Math::IEq, opaque, 0)
            }
            _ => return self.read(b, cx, field_of(op)?, inst),
        })
    }

    fn read(
        &self,
        b: &mut Builder<'_>,
        cx: &mut Context<'_>,
        (which, field): (Hit, Field),
        inst: &Inst,
    ) -> Option<Value> {
        let hit = match which {
            Hit::Candidate => self.intersection(b, which),
            Hit::Committed => self.committed(b, cx),
        };
        let is_kind = |b: &mut Builder<'_>, wanted: Kind| {
            let kind = Field::Kind.of(b, hit);
            b.math_with(Math::IEq, kind, wanted as u64)
        };
        match (which, field) {
            (Hit::Candidate, Field::Kind) => {
                let is_box = is_kind(b, Kind::Box);
                Some(b.convert(Math::UResize, Scalar::U32, is_box))
            }
            (Hit::Committed, Field::T) => {
                let (is_miss, t_max) = (is_kind(b, Kind::Nothing), load_cell(b, self.ray, T_MAX));
                let t = field.of(b, hit);
                Some(b.select(is_miss, t_max, t))
            }
            (_, Field::Barycentrics) => {
                let vector = field.of(b, hit);
                part(b, vector, inst.arg(1))
            }
            (_, Field::ObjectToWorld | Field::WorldToObject) => {
                let matrix = field.of(b, hit);
                let column = part(b, matrix, inst.arg(2))?;
                part(b, column, inst.arg(1))
            }
            (_, Field::ObjectOrigin | Field::ObjectDirection) => {
                let (first, w) =
                    if field == Field::ObjectOrigin { (ORIGIN, 1.0) } else { (DIRECTION, 0.0) };
                let parts = [self.vector(b, first), b.f32(w)];
                let args = [hit, b.compose(&parts)];
                let params = [("hit", b.ty(hit)), ("world", b.ty(args[1]))];
                let vector = b.call_helper("in_object_space", Effect::Pure, &args, |w| {
                    let signature = w.signature(&params, Type::Vector(Scalar::F32, 3));
                    format!("{signature} {{\n    return hit.world_to_object * world;\n}}")
                });
                part(b, vector, inst.arg(1))
            }
            _ => Some(field.of(b, hit)),
        }
    }

    fn committed(&self, b: &mut Builder<'_>, cx: &mut Context<'_>) -> Value {
        let caution = self.cautions.get(&b.visited).copied();
        if caution == Some(Caution::EndSearch) {
            self.call(b, BuiltIn::RayQueryTerminate, Type::Void, &[]);
            self.call(b, BuiltIn::RayQueryProceed, Type::BOOL, &[]);
        }
        let hit = self.intersection(b, Hit::Committed);
        let (Some(Caution::MidSearch), Some(own)) = (caution, self.own_hit) else { return hit };
        if !self.sure_flags.has_any(RayFlags::NONE_OPAQUE | RayFlags::SKIP_TRIANGLES) {
            let message = "until the search ends, this does not show hits on opaque triangles";
            cx.report(b, Code::LateOpaqueHits, message);
        }
        let own = b.global(own);
        let args = [hit, b.read(own)];
        let ty = b.ty(hit);
        b.call_helper("hit_so_far", Effect::Pure, &args, |w| {
            let signature = w.signature(&[("shown", ty), ("own", ty)], ty);
            format!(
                "// A query shows no committed hit until its search has ended.\n\
                 {signature} {{\n    \
                 if shown.kind == RAY_QUERY_INTERSECTION_NONE {{\n        return own;\n    }}\n    \
                 return shown;\n}}"
            )
        })
    }

    fn keep_candidate(&self, b: &mut Builder<'_>, procedural_t: Option<Value>) {
        if self.own_hit.is_some() {
            let hit = self.intersection(b, Hit::Candidate);
            self.keep_hit(b, hit, procedural_t);
        }
    }

    fn keep_hit(&self, b: &mut Builder<'_>, hit: Value, procedural_t: Option<Value>) {
        let Some(own) = self.own_hit.map(|own| b.global(own)) else { return };
        b.store(own, hit, Value::ABSENT);
        let Some(t) = procedural_t else { return };
        for (field, value) in [(Field::Kind, b.u32(Kind::Procedural as u32)), (Field::T, t)] {
            let place = field.of(b, own);
            b.store(place, value, Value::ABSENT);
        }
    }

    fn intersection(&self, b: &mut Builder<'_>, which: Hit) -> Value {
        let (built_in, hint) = match which {
            Hit::Candidate => (BuiltIn::RayQueryGetCandidateIntersection, "candidate"),
            Hit::Committed => (BuiltIn::RayQueryGetCommittedIntersection, "hit"),
        };
        let (query, ty) = (self.address(b), intersection_type(b.module));
        let hit = b.built_in(built_in, ty, &[query]);
        b.function.names.insert(hit, hint.to_owned());
        hit
    }

    fn call(&self, b: &mut Builder<'_>, built_in: BuiltIn, ty: Type, rest: &[Value]) -> Value {
        let args: Args = std::iter::once(self.address(b)).chain(rest.iter().copied()).collect();
        b.built_in(built_in, ty, &args)
    }

    fn address(&self, b: &mut Builder<'_>) -> Value {
        let place = b.global(self.global);
        b.address_of(place)
    }

    fn vector(&self, b: &mut Builder<'_>, first: u32) -> Value {
        let lanes = [0, 1, 2].map(|lane| load_cell(b, self.ray, first + lane));
        b.compose(&lanes)
    }
}

/// The operand at `position`, if it has that type. An undefined one is zero.
pub fn operand(b: &mut Builder<'_>, inst: &Inst, position: usize, ty: Type) -> Option<Value> {
    let value = b.or_zero(inst.arg(position), ty);
    b.ty(value).matches(ty).then_some(value)
}

/// A vector's lane or a matrix's column.
fn part(b: &mut Builder<'_>, whole: Value, index: Value) -> Option<Value> {
    match (b.ty(whole), b.const_bits(index)) {
        _ if !b.ty(index).matches(Type::U32) => None,
        (Type::Vector(_, count) | Type::Matrix { columns: count, .. }, Some(at))
            if at >= count.into() =>
        {
            None
        }
        (Type::Vector(..), Some(lane)) => Some(b.lane(whole, lane as usize)),
        _ => Some(b.index(whole, index)),
    }
}

fn load_cell(b: &mut Builder<'_>, variable: VariableId, cell: u32) -> Value {
    let cell = b.u32(cell);
    b.emit(Op::VariableLoad(variable), Type::Scalar(b.module[variable].cell), &[cell])
}

fn store_cell(b: &mut Builder<'_>, variable: VariableId, cell: u32, value: Value) {
    let cell = b.u32(cell);
    b.emit(Op::VariableStore(variable), Type::Void, &[cell, value]);
}
