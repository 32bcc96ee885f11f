//! Replaces DXIL's operations with HLSL's members, methods and intrinsics, and declares what they use.

mod addresses;
mod buffers;
mod lane_stores;
mod layouts;
mod named;
mod numbers;
mod rays;
mod resources;
mod signatures;
mod stage;
mod textures;
mod variables;
mod waves;

use rustc_hash::{FxHashMap, FxHashSet};

use super::types::{Types, opaque};
use super::{Input, passes};
use crate::dxil::debug::ElementNames;
use crate::dxil::{DxOp, Family, Layout, SignatureElement};
use crate::finding::{Code, Findings};
use crate::ir::*;
use crate::lift::Whole;

pub use named::{Precise, name_what_needs_a_variable};
pub use numbers::Helper;
pub use resources::{Binding, Reference};
pub use stage::Head;

/// All that the printer needs beside the module.
#[derive(Default)]
pub struct Declarations {
    pub types: Types,
    /// The text of each resource that has a register.
    pub resources: Vec<String>,
    pub declared: Vec<super::DeclaredResource>,
    /// Indexed by the module's resources.
    pub bindings: Vec<Binding>,
    /// One for each of the first functions.
    pub heads: Vec<Head>,
    /// Globals that a head declares.
    pub parameters: FxHashSet<GlobalId>,
    /// Each with the name that it got.
    pub helpers: Vec<(Helper, String)>,
}

struct Context<'a> {
    input: Input<'a>,
    findings: &'a mut Findings,
    out: Declarations,
    /// Each variable's global, with its layout unless it is a plain array of cells.
    variables: FxHashMap<VariableId, (GlobalId, Option<Layout>)>,
    /// A resource of each type that a phi or a select passes on.
    resource_of_type: FxHashMap<Type, ResourceId>,
    /// What each parameter is called, in whichever function.
    parameter_names: FxHashMap<String, String>,
    /// From debug info, for the entry point that is being lowered.
    element_names: ElementNames,
    source_names: Vec<(SignatureElement, String)>,
    status: Option<GlobalId>,
}

/// What is known of a function's values before any is lowered.
struct Survey {
    /// A bit for each lane that is read.
    used_lanes: Vec<u8>,
    /// The accesses whose residency is asked for.
    has_status: FxHashSet<Value>,
    raw_loads: buffers::RawLoads,
}

/// Why an instruction has no HLSL.
struct Refusal(String);

type Outcome<T = Value> = Result<T, Refusal>;

fn refuse<T>(reason: impl Into<String>) -> Outcome<T> {
    Err(Refusal(reason.into()))
}

pub fn lower(
    input: Input<'_>,
    whole: Whole<'_>,
    findings: &mut Findings,
) -> (Module, Declarations) {
    let Whole { mut module, roots, variable_types, declared } = whole;
    passes::run(passes::CLEAN_UP, &mut module);
    addresses::unfold(&mut module);
    let types = Types::new(input.program.flags.native_low_precision());
    let mut cx = Context {
        input,
        findings,
        out: Declarations { types, ..Declarations::default() },
        variables: FxHashMap::default(),
        resource_of_type: FxHashMap::default(),
        parameter_names: FxHashMap::default(),
        element_names: ElementNames::default(),
        source_names: Vec::new(),
        status: None,
    };
    cx.declare_resources(&mut module, &declared);
    variables::declare_aggregates(&mut module);
    cx.declare_variables(&mut module, &variable_types);
    for (id, root) in (0..).map(FunctionId).zip(roots) {
        module.with_function(id, |module, function| {
            let mut stage = cx.enter_stage(module, function, root);
            let survey = Survey::of(module, function);
            function.rewrite_each(module, |b, value, inst| {
                cx.instruction(b, &mut stage, (&survey, value), inst).transpose().map(|outcome| {
                    outcome.unwrap_or_else(|Refusal(reason)| {
                        cx.findings.report(Code::NotImplemented, b.site(), reason);
                        b.emit(Op::StandIn, inst.ty, &[])
                    })
                })
            });
            lane_stores::join(module, function, &cx.out.types);
            cx.out.heads.push(stage.finish(module, function));
        });
    }
    passes::run(&[crate::opt::SIMPLIFY, crate::opt::DEAD_CODE], &mut module);
    cx.lower_numbers(&mut module);
    (module, cx.out)
}

impl Survey {
    fn of(module: &Module, function: &Function) -> Self {
        let (mut used_lanes, mut has_status) =
            (vec![0; function.values.len()], FxHashSet::default());
        for block in &function.blocks {
            for inst in block.insts.iter().map(|&it| &function[it]) {
                let lanes = match inst.op {
                    Op::Swizzle(lanes) => {
                        lanes.as_slice().iter().fold(0, |all, lane| all | 1 << lane)
                    }
                    _ => u8::MAX,
                };
                inst.args.iter().for_each(|arg| used_lanes[arg.index()] |= lanes);
                has_status.extend((inst.op == Op::Mapped).then_some(inst.arg(0)));
            }
            let passed = block.terminator.edges().flat_map(|edge| edge.args.iter().copied());
            passed
                .chain([block.terminator.operand()])
                .for_each(|it| used_lanes[it.index()] = u8::MAX);
        }
        Self { used_lanes, has_status, raw_loads: buffers::RawLoads::of(module, function) }
    }
}

/// What the code does with the result of the instruction that is being lowered.
#[derive(Clone, Copy)]
struct Use {
    lanes: u8,
    /// The variable that gets the status of the access, if that is asked for.
    status: Option<Value>,
}

impl Context<'_> {
    /// `None` keeps it as it is.
    fn instruction(
        &mut self,
        b: &mut Builder<'_>,
        stage: &mut stage::Stage<'_>,
        (survey, value): (&Survey, Value),
        inst: &Inst,
    ) -> Outcome<Option<Value>> {
        let status = survey.has_status.contains(&value).then(|| self.status(b));
        let used = Use { lanes: survey.used_lanes[value.index()], status };
        Ok(Some(match inst.op {
            Op::ConstantLoad | Op::BufferLoad => {
                self.buffer_load(b, inst, used, survey.raw_loads.around(value))?
            }
            Op::BufferStore => self.buffer_store(b, inst)?,
            Op::BufferAtomic(atomic) => self.buffer_atomic(b, atomic, inst, used)?,
            Op::BufferSize => self.buffer_size(b, inst)?,
            Op::VariableLoad(_) | Op::VariableStore(_) | Op::VariableAtomic(..) => {
                self.variable_access(b, inst, used)?
            }
            Op::Mapped => {
                let status = self.status(b);
                let status = b.emit(Op::Load, Type::U32, &[status]);
                call(b, "CheckAccessFullyMapped", Effect::Pure, Type::BOOL, &[status])
            }
            Op::Dx(op) => match op.family() {
                Family::Resource | Family::Sampling | Family::SamplerFeedback => {
                    self.texture_op(b, op, inst, used)?
                }
                Family::Wave | Family::Quad | Family::Derivative => waves::lower(b, op, inst)?,
                Family::Barrier => waves::barrier(b, op, inst)?,
                _ if op == DxOp::DispatchMesh => self.dispatch_mesh(b, inst)?,
                Family::RayTracing => self.ray_op(b, op, inst)?,
                Family::RayQuery => self.query_op(b, op, inst)?,
                Family::Signature
                | Family::SystemValue
                | Family::Pixel
                | Family::Geometry
                | Family::Mesh => stage.lower(b, op, inst, self)?,
                _ => return unknown(op),
            },
            _ => return Ok(None),
        }))
    }

    fn status(&mut self, b: &mut Builder<'_>) -> Value {
        let id = *self.status.get_or_insert_with(|| local(b.module, "status", Type::U32));
        b.global(id)
    }
}

fn unknown<T>(op: DxOp) -> Outcome<T> {
    refuse(format!("{op} is not decompiled yet"))
}

fn local(module: &mut Module, name: &str, ty: Type) -> GlobalId {
    let name = module.names.claim(name);
    module.add_global(Global::new(name, ty, AddressSpace::Function, Origin::NONE))
}

fn immediate(b: &Builder<'_>, value: Value) -> Outcome<u64> {
    b.const_bits(value).map_or_else(|| refuse("an operand must be a constant"), Ok)
}

/// The operands of an intrinsic that converts them as it needs.
fn as_they_are(args: &[Value]) -> Vec<(Value, Want)> {
    args.iter().map(|&it| (it, Want::Any)).collect()
}

fn call(b: &mut Builder<'_>, name: &str, effect: Effect, ty: Type, args: &[Value]) -> Value {
    b.intrinsic((name, Intrinsic::Function), effect, ty, &as_they_are(args))
}

fn method(b: &mut Builder<'_>, name: &str, effect: Effect, ty: Type, args: &[Value]) -> Value {
    b.intrinsic((name, Intrinsic::Method), effect, ty, &as_they_are(args))
}

/// A vector of the first `count` operands from `start`, with zeros for those that are left out.
fn gather(b: &mut Builder<'_>, inst: &Inst, start: usize, count: usize, scalar: Scalar) -> Value {
    let lane = |at| {
        let value = b.or_zero(inst.arg(at), Type::Scalar(scalar));
        b.coerce(value, scalar)
    };
    let lanes: Args = (start..start + count).map(lane).collect();
    b.compose(&lanes)
}

/// One lane of a vector, or one column of a matrix.
fn pick(b: &mut Builder<'_>, whole: Value, position: Value) -> Value {
    match (b.const_bits(position), b.ty(whole)) {
        (_, Type::Scalar(_)) => whole,
        (Some(lane), Type::Vector(_, lanes)) => {
            b.lane(whole, lane.min(u64::from(lanes) - 1) as usize)
        }
        _ => b.index(whole, position),
    }
}

/// `value` as the type that the DXIL expects: of its scalar, and with zeros for the lanes it lacks.
fn as_result(b: &mut Builder<'_>, value: Value, ty: Type) -> Value {
    let (Some(scalar), own) = (ty.scalar(), b.ty(value)) else { return value };
    if own.matches(ty) {
        return value;
    }
    let lane = |lane| {
        let part = if lane < own.lanes() { b.lane(value, lane) } else { b.constant(scalar, 0) };
        b.coerce(part, scalar)
    };
    let lanes: Args = (0..ty.lanes()).map(lane).collect();
    b.compose(&lanes)
}

/// `InterlockedAdd` and its kin. The `target` is a place, or a raw buffer and an address.
fn interlocked(
    b: &mut Builder<'_>,
    atomic: Atomic,
    (target, held): (&[Value], Scalar),
    [value, comparand]: [Value; 2],
    used: Use,
) -> Outcome {
    let (is_raw, is_used) = (target.len() > 1, used.lanes != 0);
    let (name, is_signed) = match atomic {
        Atomic::Add | Atomic::Sub => ("Add", None),
        Atomic::And => ("And", None),
        Atomic::Or => ("Or", None),
        Atomic::Xor => ("Xor", None),
        Atomic::SMin | Atomic::UMin => ("Min", Some(atomic == Atomic::SMin)),
        Atomic::SMax | Atomic::UMax => ("Max", Some(atomic == Atomic::SMax)),
        Atomic::Exchange => ("Exchange", None),
        Atomic::CompareExchange if is_used => ("CompareExchange", None),
        Atomic::CompareExchange => ("CompareStore", None),
    };
    let own = b.ty(value).scalar().unwrap_or(held);
    let held = if is_raw { own.with_sign(is_signed == Some(true)) } else { held };
    let is_exchange = matches!(atomic, Atomic::Exchange | Atomic::CompareExchange);
    if held.bits() != own.bits()
        || held.is_float() && !is_exchange
        || is_signed.is_some_and(|it| it != held.is_signed())
    {
        return refuse(format!(
            "HLSL has no such Interlocked{name} on memory of type {}",
            held.name()
        ));
    }
    let suffix = match atomic {
        Atomic::CompareExchange if held.is_float() => "FloatBitwise",
        _ if is_raw && held.bits() == 64 => "64",
        _ => "",
    };
    let value = if atomic == Atomic::Sub { b.math(Math::INeg, &[value]) } else { value };
    let (ty, mut operands) = (Type::Scalar(held), as_they_are(target));
    for operand in [comparand, value].into_iter().filter(|&it| it != Value::ABSENT) {
        operands.push((b.bitcast(held, operand), Want::of(ty)));
    }
    let has_out = is_used || atomic == Atomic::Exchange;
    let intrinsic = match (is_raw, has_out) {
        (true, true) => Intrinsic::MethodWithOut,
        (true, false) => Intrinsic::Method,
        (false, true) => Intrinsic::FunctionWithOut,
        (false, false) => Intrinsic::Function,
    };
    let name = format!("Interlocked{name}{suffix}");
    let old = b.intrinsic(
        (&name, intrinsic),
        Effect::Write,
        if has_out { ty } else { Type::Void },
        &operands,
    );
    Ok(if is_used { b.bitcast(own, old) } else { old })
}
