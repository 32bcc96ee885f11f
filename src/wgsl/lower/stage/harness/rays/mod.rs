//! The six ray-tracing stages. A thread is one invocation: the harness copies its input record to a
//! private variable, calls the shader, and copies another to its output record.

mod calls;
mod layout;

use super::entry::{WORKGROUP_SIZE, finish, thread};
use super::records::{Buffers, RecordArray};
use crate::dxil::{DxOp, Stage};
use crate::interface::{Harness, HarnessedStage, RayOutcome, Records, Unit};
use crate::ir::*;
use crate::opt::dead_code;
use crate::wgsl::Context;
use crate::wgsl::lower::expand::{expand, return_if};
use crate::wgsl::lower::stage::varyings::fit;
use calls::Calls;
use layout::{COLUMNS, OUTCOME, OUTPUT_PAYLOAD};

/// The private copies of an invocation's records.
#[derive(Clone, Copy)]
struct State {
    stage: Stage,
    input: GlobalId,
    output: GlobalId,
}

pub fn lower(module: &mut Module, cx: &mut Context<'_>) {
    let stage = cx.entry.stage;
    let mut entry = super::new_entry(module, cx);
    let cells = |position| {
        let kind = VariableKind::Argument(position);
        module.variables.iter().find(|it| it.kind == kind).map(|it| it.cells)
    };
    let arguments: Vec<u32> = (0..2).map_while(cells).collect();
    let payload = arguments.first().copied();
    let call_words = calls::largest_payload(module, stage);

    let mut buffers =
        Buffers { b: Builder::new(module, &mut entry, BlockId::ENTRY), cx, listed: Vec::new() };
    let each = (1, Unit::Invocation);
    let inputs = buffers.bind(Records::RayInputs, false, each, layout::input(stage, &arguments));
    let reported = call_words.filter(|_| stage == Stage::Intersection);
    let outputs = buffers.bind(Records::RayOutputs, true, each, layout::output(payload, reported));
    let [input, output] = [("ray_in", &inputs), ("ray_out", &outputs)]
        .map(|(name, array)| private(buffers.b.module, name, array.record));
    let state = State { stage, input, output };
    let calls = call_words.map(|words| Calls::new(&mut buffers, state, &inputs, words));
    let Buffers { listed, .. } = buffers;
    cx.interface.harness = Some(Harness {
        stage: HarnessedStage::RayTracing,
        buffers: listed,
        threads: 1,
        corners: 0,
        tessellation: None,
    });

    module.with_function(Module::ENTRY, |module, function| {
        expand(module, function, |b, inst| state.end_early(b, calls.as_ref(), inst));
        function.rewrite(module, |b, inst| state.access(b, inst));
    });
    // No address of a payload is left, so its variable can become values.
    dead_code::remove(module);

    let own = std::mem::replace(&mut module.functions[Module::ENTRY.index()], entry);
    let own = module.add_function(own);
    let shader = module.callee_for(own, Effect::Write);
    module.with_function(Module::ENTRY, |module, function| {
        let b = &mut Builder::new(module, function, BlockId::ENTRY);
        let index = thread(b, cx);
        finish(b, cx, WORKGROUP_SIZE, (index, &inputs), |b| {
            let [input, output] = [input, output].map(|it| b.global(it));
            let record = |b: &mut Builder<'_>, array: &RecordArray| {
                let array = b.global(array.global);
                b.index(array, index)
            };
            let given = record(b, &inputs);
            copy(b, input, given);
            if payload.is_some() {
                let from = b.member(input, layout::argument_member(stage, 0));
                let to = b.member(output, OUTPUT_PAYLOAD);
                copy(b, to, from);
            }
            if let Some(calls) = &calls {
                let invocation = b.global(calls.invocation);
                b.store(invocation, index, Value::ABSENT);
            }
            b.call(shader, &[]);
            let result = record(b, &outputs);
            copy(b, result, output);
        });
    });
}

fn private(module: &mut Module, name_hint: &str, ty: Type) -> GlobalId {
    let name = module.names.claim(name_hint);
    module.add_global(Global::new(name, ty, AddressSpace::Private, Origin::NONE))
}

fn copy(b: &mut Builder<'_>, to: Value, from: Value) {
    let value = b.read(from);
    b.store(to, value, Value::ABSENT);
}

/// A word of a field. A field of one word is no array.
fn word(b: &mut Builder<'_>, field: Value, index: Value) -> Value {
    if b.ty(field).scalar().is_some() { field } else { b.index(field, index) }
}

impl State {
    /// Replaces the ops that may end the shader.
    fn end_early(self, b: &mut Builder<'_>, calls: Option<&Calls>, inst: &Inst) -> Option<Value> {
        let outcome = |b: &mut Builder<'_>| {
            let output = b.global(self.output);
            b.member(output, OUTCOME)
        };
        let reason = match (inst.op, self.stage) {
            (Op::Dx(DxOp::IgnoreHit), Stage::AnyHit) => RayOutcome::Ignored,
            (Op::Dx(DxOp::AcceptHitAndEndSearch), Stage::AnyHit) => RayOutcome::EndedSearch,
            (Op::Dx(op @ (DxOp::ReportHit | DxOp::TraceRay | DxOp::CallShader)), _) => {
                let result = match op {
                    DxOp::ReportHit => calls?.report(b, inst)?,
                    _ => calls?.call(b, inst)?,
                };
                let place = outcome(b);
                let outcome = b.read(place);
                let has_ended = b.math_with(Math::INe, outcome, RayOutcome::Returned as u64);
                return_if(b, has_ended);
                return Some(result);
            }
            _ => return None,
        };
        let (place, reason) = (outcome(b), b.u32(reason as u32));
        b.store(place, reason, Value::ABSENT);
        return_if(b, Value::ABSENT);
        Some(Value::ABSENT)
    }

    /// Replaces a read of a system value, or an access to the payload or the attributes.
    fn access(self, b: &mut Builder<'_>, inst: &Inst) -> Option<Value> {
        let (global, member, index) = match inst.op {
            Op::VariableLoad(id) | Op::VariableStore(id) => match b.module[id].kind {
                VariableKind::Argument(0) => (self.output, OUTPUT_PAYLOAD, inst.arg(0)),
                VariableKind::Argument(1) => {
                    (self.input, layout::argument_member(self.stage, 1), inst.arg(0))
                }
                _ => return None,
            },
            Op::Dx(op) => {
                let member = layout::member_read_by(op, self.stage)?;
                let mut index = fit(b, inst.arg(0), Scalar::U32);
                if let [_, column] = inst.args[..] {
                    let first = b.math_with(Math::IMul, index, COLUMNS.into());
                    let column = fit(b, column, Scalar::U32);
                    index = b.math(Math::IAdd, &[first, column]);
                }
                (self.input, member, index)
            }
            _ => return None,
        };
        let record = b.global(global);
        let field = b.member(record, member);
        if b.ty(field) == Type::Void {
            return None;
        }
        let place = word(b, field, index);
        if let Op::VariableStore(_) = inst.op {
            return Some(b.store(place, inst.arg(1), Value::ABSENT));
        }
        let value = b.read(place);
        Some(fit(b, value, inst.ty.scalar()?))
    }
}
