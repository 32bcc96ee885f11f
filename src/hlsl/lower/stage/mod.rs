//! An entry point's parameters and result, and the ops that read and write them.

mod attributes;
mod parameters;

use rustc_hash::FxHashMap;

use super::{Context, Outcome, call, gather, immediate, method, pick, refuse, unknown};
use crate::dxil::{self, DxOp, StageState, SystemValue};
use crate::ir::*;
use crate::lift::Root;

/// All of an entry point that stands before its body.
#[derive(Clone, Debug, Default)]
pub struct Head {
    pub namespaces: Vec<String>,
    pub attributes: Vec<String>,
    pub name: String,
    pub parameters: Vec<String>,
    /// Of a result that is no struct.
    pub semantic: Option<String>,
}

/// Where an element of a signature is.
#[derive(Clone, Copy, Debug)]
struct Home {
    global: GlobalId,
    /// The global has one of them for each vertex or primitive.
    is_indexed: bool,
    member: Option<u32>,
}

/// Keyed by the element's id.
type Homes = FxHashMap<u32, Home>;

pub struct Stage<'a> {
    root: Root<'a>,
    head: Head,
    inputs: Homes,
    outputs: Homes,
    patch_constants: Homes,
    system_values: FxHashMap<SystemValue, GlobalId>,
    /// A geometry shader's streams, each with the variable that it appends.
    streams: FxHashMap<u64, [GlobalId; 2]>,
    indices: Option<GlobalId>,
    /// The variable that it returns.
    result: Option<GlobalId>,
}

fn system_value_of(op: DxOp) -> Option<(SystemValue, &'static str, Type)> {
    use SystemValue as S;
    let triple = Type::Vector(Scalar::U32, 3);
    Some(match op {
        DxOp::ThreadId => (S::DispatchThreadId, "id", triple),
        DxOp::GroupId => (S::GroupId, "groupId", triple),
        DxOp::ThreadIdInGroup => (S::GroupThreadId, "threadId", triple),
        DxOp::FlattenedThreadIdInGroup => (S::GroupIndex, "groupIndex", Type::U32),
        DxOp::SampleIndex => (S::SampleIndex, "sampleIndex", Type::U32),
        DxOp::Coverage => (S::Coverage, "coverage", Type::U32),
        DxOp::InnerCoverage => (S::InnerCoverage, "innerCoverage", Type::U32),
        DxOp::GSInstanceID => (S::GsInstanceId, "instance", Type::U32),
        DxOp::DomainLocation => (S::DomainLocation, "location", Type::Vector(Scalar::F32, 2)),
        DxOp::OutputControlPointID => (S::OutputControlPointId, "pointId", Type::U32),
        DxOp::PrimitiveID => (S::PrimitiveId, "primitiveId", Type::U32),
        DxOp::ViewID => (S::ViewId, "viewId", Type::U32),
        DxOp::StartVertexLocation => (S::StartVertexLocation, "startVertex", Type::I32),
        DxOp::StartInstanceLocation => (S::StartInstanceLocation, "startInstance", Type::U32),
        _ => return None,
    })
}

/// The row of an element. The first two operands name both.
fn row(b: &mut Builder<'_>, homes: &Homes, inst: &Inst, index: Value) -> Outcome {
    let Some(home) = homes.get(&(immediate(b, inst.arg(0))? as u32)) else {
        return refuse("the signature has no such element");
    };
    let mut place = b.global(home.global);
    if home.is_indexed {
        let index = b.or_zero(index, Type::U32);
        place = b.index(place, index);
    }
    place = home.member.map_or(place, |member| b.member(place, member));
    let row = b.or_zero(inst.arg(1), Type::U32);
    Ok(if b.ty(place).scalar().is_some() { place } else { b.index(place, row) })
}

/// The component that the third operand names, as the type that the op gives.
fn component(b: &mut Builder<'_>, row: Value, inst: &Inst) -> Value {
    let column = b.or_zero(inst.arg(2), Type::U32);
    let value = pick(b, row, column);
    b.coerce(value, inst.ty.scalar().unwrap_or(Scalar::U32))
}

fn load(b: &mut Builder<'_>, homes: &Homes, inst: &Inst) -> Outcome {
    let row = row(b, homes, inst, inst.arg(3))?;
    let row = b.read(row);
    Ok(component(b, row, inst))
}

fn store(b: &mut Builder<'_>, homes: &Homes, inst: &Inst) -> Outcome {
    if inst.arg(3) == Value::ABSENT {
        return Ok(Value::ABSENT);
    }
    let (row, column) = (row(b, homes, inst, inst.arg(4))?, b.or_zero(inst.arg(2), Type::U32));
    let place = if b.ty(row).lanes() > 1 { b.index(row, column) } else { row };
    let scalar = b.ty(place).scalar().unwrap_or(Scalar::U32);
    let value = b.coerce(inst.arg(3), scalar);
    Ok(b.store(place, value, Value::ABSENT))
}

impl Stage<'_> {
    pub(super) fn lower(
        &mut self,
        b: &mut Builder<'_>,
        op: DxOp,
        inst: &Inst,
        cx: &mut Context<'_>,
    ) -> Outcome {
        use DxOp::*;
        if let Some((value, name, ty)) = system_value_of(op) {
            let whole = self.system_value(b, value, name, ty, cx);
            let lane = b.or_zero(inst.arg(0), Type::U32);
            // A quad has no third coordinate.
            let is_beyond = b.const_bits(lane).is_some_and(|it| it >= b.ty(whole).lanes() as u64);
            return Ok(if is_beyond { b.zero(inst.ty) } else { pick(b, whole, lane) });
        }
        Ok(match op {
            LoadInput => load(b, &self.inputs, inst)?,
            LoadOutputControlPoint => load(b, &self.outputs, inst)?,
            LoadPatchConstant => load(b, &self.patch_constants, inst)?,
            StoreOutput | StoreVertexOutput => store(b, &self.outputs, inst)?,
            StorePatchConstant | StorePrimitiveOutput => store(b, &self.patch_constants, inst)?,
            EvalSnapped | EvalSampleIndex | EvalCentroid | AttributeAtVertex => {
                let row = row(b, &self.inputs, inst, Value::ABSENT)?;
                let (name, count) = match op {
                    EvalSnapped => ("EvaluateAttributeSnapped", 2),
                    EvalSampleIndex => ("EvaluateAttributeAtSample", 1),
                    EvalCentroid => ("EvaluateAttributeCentroid", 0),
                    _ => ("GetAttributeAtVertex", 1),
                };
                let mut operands = vec![(row, Want::Any)];
                let want = if count == 2 { Want::Signed } else { Want::Any };
                operands
                    .extend((count > 0).then(|| (gather(b, inst, 3, count, Scalar::U32), want)));
                let value =
                    b.intrinsic((name, Intrinsic::Function), Effect::Pure, b.ty(row), &operands);
                component(b, value, inst)
            }
            RenderTargetGetSamplePosition => {
                call(b, "GetRenderTargetSamplePosition", op.effect(), inst.ty, &inst.args)
            }
            RenderTargetGetSampleCount => {
                call(b, "GetRenderTargetSampleCount", op.effect(), inst.ty, &[])
            }
            IsHelperLane | SetMeshOutputCounts => {
                call(b, op.name(), op.effect(), inst.ty, &inst.args)
            }
            EmitStream | CutStream | EmitThenCutStream => {
                let Some(&globals) = self.streams.get(&immediate(b, inst.arg(0))?) else {
                    return refuse("the shader has no such stream");
                };
                let [stream, vertex] = globals.map(|it| b.global(it));
                if op != CutStream {
                    method(b, "Append", Effect::Write, Type::Void, &[stream, vertex]);
                }
                if op != EmitStream {
                    method(b, "RestartStrip", Effect::Write, Type::Void, &[stream]);
                }
                Value::ABSENT
            }
            EmitIndices => {
                let Some(all) = self.indices.map(|it| b.global(it)) else { return unknown(op) };
                let primitive = b.or_zero(inst.arg(0), Type::U32);
                let place = b.index(all, primitive);
                let corners = gather(b, inst, 1, b.ty(place).lanes(), Scalar::U32);
                b.store(place, corners, Value::ABSENT)
            }
            _ => return unknown(op),
        })
    }

    /// From the signature if that lists it, or else from a parameter of its own.
    fn system_value(
        &mut self,
        b: &mut Builder<'_>,
        value: SystemValue,
        name: &str,
        ty: Type,
        cx: &mut Context<'_>,
    ) -> Value {
        let entry = self.root.entry;
        let listed = entry.signatures.input.iter().find(|it| it.system_value == Some(value));
        if let Some(home) =
            listed.and_then(|it| self.inputs.get(&it.id)).filter(|it| !it.is_indexed)
        {
            let whole = b.global(home.global);
            return home.member.map_or(whole, |member| b.member(whole, member));
        }
        let is_triangle = matches!(entry.state, StageState::Domain(it) if it.domain == dxil::TessellatorDomain::Triangle);
        let ty = if value == SystemValue::DomainLocation && is_triangle {
            Type::Vector(Scalar::F32, 3)
        } else {
            ty
        };
        let global = *self.system_values.entry(value).or_insert_with(|| {
            let name = cx
                .element_names
                .of_system_value(value)
                .filter(|it| !cx.parameter_names.contains_key(*it))
                .unwrap_or(name)
                .to_owned();
            let global = cx.parameter(b.module, &name, ty, AddressSpace::Uniform);
            let declaration = cx.out.types.spell(b.module, ty).declare(&b.module[global].name);
            self.head.parameters.push(format!("{declaration} : {value}"));
            global
        });
        b.global(global)
    }

    /// Returns the result, without a variable where each path stores it whole as its last act.
    pub(super) fn finish(self, module: &mut Module, function: &mut Function) -> Head {
        let Some(result) = self.result else { return self.head };
        function.result = Some(module[result].ty);
        let variable = Builder::new(module, function, BlockId::ENTRY).global(result);
        let returning =
            |&block: &BlockId| matches!(function[block].terminator, Terminator::Return(_));
        let exits: Vec<_> = function.block_ids().filter(returning).collect();
        let last_store = |&block: &BlockId| {
            let last = function[block]
                .insts
                .iter()
                .rposition(|&it| module.effect(function[it].op) != Effect::Pure)?;
            let inst = &function[function[block].insts[last]];
            (inst.op == Op::Store && inst.arg(0) == variable).then_some(last)
        };
        let stores: Option<Vec<_>> = exits.iter().map(last_store).collect();
        for (position, block) in exits.into_iter().enumerate() {
            let value = match &stores {
                Some(stores) => {
                    let store = function[block].insts.remove(stores[position]);
                    function[block].origin =
                        module.origins.join(function[store].origin, function[block].origin);
                    function[store].arg(1)
                }
                None => variable,
            };
            function[block].terminator = Terminator::Return(value);
        }
        self.head
    }
}
