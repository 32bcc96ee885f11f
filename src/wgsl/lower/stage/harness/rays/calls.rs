//! `TraceRay`, `CallShader` and `ReportHit`: the harness logs each, and the host has its answer.

use super::super::records::{Buffers, RecordArray};
use super::{State, layout, private, word};
use crate::dxil::{DxOp, Stage};
use crate::interface::{HEAP_SPACE, RayOutcome, Records, Source, Unit};
use crate::ir::*;
use crate::wgsl::lower::ray_queries::operand;

pub struct Calls {
    state: State,
    pub invocation: GlobalId,
    /// The helper that logs a call and gives its answer.
    log: CalleeId,
    call: Type,
    /// Room for the largest payload or attributes of any call.
    words: u32,
    data: Type,
}

/// The part of a variable that a call's last operand points to.
struct Pointee {
    variable: VariableId,
    first: Value,
    words: u32,
}

impl Pointee {
    /// The lifter puts the size in words after the op's own operands.
    fn of(function: &Function, inst: &Inst, stage: Stage) -> Option<Self> {
        let op = match (inst.op, stage) {
            (Op::Dx(op @ DxOp::ReportHit), Stage::Intersection) => op,
            (_, Stage::Intersection) => return None,
            (Op::Dx(op @ (DxOp::TraceRay | DxOp::CallShader)), _) => op,
            _ => return None,
        };
        let count = op.operands().len();
        let pointer = &function[inst.arg(count - 1)];
        let Op::VariableAddress(variable) = pointer.op else { return None };
        let words = function.const_bits(inst.arg(count))? as u32;
        Some(Self { variable, first: pointer.arg(0), words })
    }

    /// The type of its cells, and the index of each. A cell narrower than a word takes a whole one.
    fn cells(&self, b: &mut Builder<'_>) -> (Scalar, Vec<Value>) {
        let cell = b.module[self.variable].cell;
        let steps = 0..self.words / cell.bits().div_ceil(32);
        (cell, steps.map(|step| b.math_with(Math::IAdd, self.first, step.into())).collect())
    }

    fn load(&self, b: &mut Builder<'_>) -> Vec<Value> {
        let ((cell, indices), mut words) = (self.cells(b), Vec::new());
        for index in indices {
            let value = b.emit(Op::VariableLoad(self.variable), Type::Scalar(cell), &[index]);
            if cell.bits() == 64 {
                words.extend(b.split_words(value));
            } else {
                let bits = b.bitcast(cell.as_bits(), value);
                words.push(b.convert(Math::UResize, Scalar::U32, bits));
            }
        }
        words
    }

    fn store(&self, b: &mut Builder<'_>, data: Value) {
        let (cell, indices) = self.cells(b);
        let word = |b: &mut Builder<'_>, position: u32| {
            let position = b.u32(position);
            word(b, data, position)
        };
        for (position, index) in (0..).zip(indices) {
            let value = if cell.bits() == 64 {
                let words = [0, 1].map(|half| word(b, 2 * position + half));
                b.join_words(cell, words)
            } else {
                let word = word(b, position);
                let bits = b.convert(Math::UResize, cell.as_bits(), word);
                b.bitcast(cell, bits)
            };
            b.emit(Op::VariableStore(self.variable), Type::Void, &[index, value]);
        }
    }
}

/// In words; `None` for a shader that makes no call.
pub fn largest_payload(module: &Module, stage: Stage) -> Option<u32> {
    let pointees = module.insts().filter_map(|(function, inst)| Pointee::of(function, inst, stage));
    pointees.map(|pointee| pointee.words.max(1)).max()
}

impl Calls {
    pub fn new(
        buffers: &mut Buffers<'_, '_, '_>,
        state: State,
        inputs: &RecordArray,
        words: u32,
    ) -> Self {
        let (call, answer) = match state.stage {
            Stage::Intersection => (layout::reported_hit(words), layout::hit_answer()),
            _ => (layout::call(words), layout::call_answer(words)),
        };
        let last = call.len() as u32 - 1;
        let calls = buffers.bind(Records::RayCalls, true, (1, Unit::Call), call);
        let answers = buffers.bind(Records::RayAnswers, false, (1, Unit::Call), answer);
        let module = &mut *buffers.b.module;
        let invocation = private(module, "invocation", Type::U32);
        let log = module.helper("log_call", Effect::Write, Origin::NONE, |w| {
            let signature = w.signature(&[("call", calls.record)], answers.record);
            let answer = w.ty(answers.record);
            let [inputs, calls, answers, output, invocation] =
                [inputs.global, calls.global, answers.global, state.output, invocation]
                    .map(|global| w.global(global));
            let waiting = RayOutcome::Waiting as u32;
            format!(
                "// The invocations share the log equally. A call past its share is only counted.
{signature} {{
    let count = arrayLength(&{calls}) / arrayLength(&{inputs});
    let index = {output}.call_count;
    {output}.call_count += 1u;
    if index >= count {{
        return {answer}();
    }}
    let slot = {invocation} * count + index;
    {calls}[slot] = call;
    if {answers}[slot].outcome == {waiting}u {{
        {output}.outcome = {waiting}u;
    }}
    return {answers}[slot];
}}"
            )
        });
        let data = module.part_type(calls.record, last);
        Self { state, invocation, log, call: calls.record, words, data }
    }

    fn pack(&self, b: &mut Builder<'_>, pointee: &Pointee) -> Value {
        let mut words = pointee.load(b);
        words.resize(self.words as usize, b.u32(0));
        if let [only] = words[..] { only } else { b.emit(Op::Compose, self.data, &words) }
    }

    /// Replaces `TraceRay` and `CallShader`, but for the end of the shader that may follow.
    pub fn call(&self, b: &mut Builder<'_>, inst: &Inst) -> Option<Value> {
        let pointee = Pointee::of(b.function, inst, self.state.stage)?;
        let (name_hint, mut args) = match inst.op {
            Op::Dx(DxOp::TraceRay) => ("trace_ray", trace_arguments(b, inst)?),
            Op::Dx(DxOp::CallShader) => ("call_shader", vec![operand(b, inst, 0, Type::U32)?]),
            _ => return None,
        };
        args.push(self.pack(b, &pointee));
        let types: Vec<_> = args.iter().map(|&arg| b.ty(arg).with_sign(false)).collect();
        let answer = b.call_helper(name_hint, Effect::Write, &args, |w| {
            let (log, call) = (w.helper(self.log), w.ty(self.call));
            let (names, fields): (&[&str], _) = match inst.op {
                Op::Dx(DxOp::TraceRay) => (
                    &["scene", "flags", "mask", "table", "ray", "data"],
                    "1u, scene.x, scene.y, flags, mask & 0xffu, table.x & 0xfu, table.y & 0xfu,
        table.z & 0xffffu, array(ray.origin.x, ray.origin.y, ray.origin.z), ray.t_min,
        array(ray.direction.x, ray.direction.y, ray.direction.z), ray.t_max",
                ),
                _ => (
                    &["index", "data"],
                    "2u, 0u, 0u, 0u, 0u, 0u, 0u, index, array<f32, 3>(), 0.0, array<f32, 3>(), 0.0",
                ),
            };
            let params: Vec<_> = names.iter().copied().zip(types).collect();
            let signature = w.signature(&params, self.data);
            format!(
                "{signature} {{
    let answer = {log}({call}(
        {fields}, data));
    if answer.has_payload == 0u {{
        return data;
    }}
    return answer.payload;
}}"
            )
        });
        pointee.store(b, answer);
        Some(Value::ABSENT)
    }

    /// Replaces `ReportHit`, but for the end of the shader that may follow.
    pub fn report(&self, b: &mut Builder<'_>, inst: &Inst) -> Option<Value> {
        let pointee = Pointee::of(b.function, inst, self.state.stage)?;
        let (t, kind) = (operand(b, inst, 0, Type::F32)?, operand(b, inst, 1, Type::U32)?);
        let args = [t, kind, self.pack(b, &pointee)];
        Some(b.call_helper("report_hit", Effect::Write, &args, |w| {
            let (log, call) = (w.helper(self.log), w.ty(self.call));
            let [input, output] = [self.state.input, self.state.output].map(|it| w.global(it));
            let params = [("t", Type::F32), ("kind", Type::U32), ("data", self.data)];
            let signature = w.signature(&params, Type::BOOL);
            let [ignored, ended] = [RayOutcome::Ignored, RayOutcome::EndedSearch].map(|it| it as u32);
            let waiting = RayOutcome::Waiting as u32;
            format!(
                "// The host answers for the any-hit shader. Ray flag 4 ends the search at the first hit.
{signature} {{
    if !(t >= {input}.t_min && t <= {input}.t_current) {{
        return false;
    }}
    let answer = {log}({call}(t, kind, data));
    if answer.outcome == {ignored}u || answer.outcome == {waiting}u {{
        return false;
    }}
    {input}.t_current = t;
    {output}.accepted_count += 1u;
    {output}.t = t;
    {output}.hit_kind = kind;
    {output}.attributes = data;
    if answer.outcome == {ended}u || ({input}.flags & 4u) != 0u {{
        {output}.outcome = {ended}u;
    }}
    return true;
}}"
            )
        }))
    }
}

/// The scene, the flags, the mask, the three numbers for the shader table, and the ray.
fn trace_arguments(b: &mut Builder<'_>, inst: &Inst) -> Option<Vec<Value>> {
    let scene = scene(b, inst)?;
    let mut operands = |range: std::ops::Range<usize>, ty| {
        range.map(|position| operand(b, inst, position, ty)).collect::<Option<Vec<_>>>()
    };
    let (numbers, floats) = (operands(1..6, Type::U32)?, operands(6..14, Type::F32)?);
    let [table, origin, direction] =
        [&numbers[2..], &floats[..3], &floats[4..7]].map(|lanes| b.compose(lanes));
    let parts =
        [("origin", origin), ("t_min", floats[3]), ("direction", direction), ("t_max", floats[7])];
    let members = parts.map(|(name, part)| Member::new(name, b.ty(part)));
    let ty = b.module.declare_struct("Ray", members.into());
    let ray = b.emit(Op::Compose, ty, &parts.map(|(_, part)| part));
    Some(vec![scene, numbers[0], numbers[1], table, ray])
}

/// The scene's space and register. Where it is one of several, they follow the payload's size.
fn scene(b: &mut Builder<'_>, inst: &Inst) -> Option<Value> {
    let options = inst.args.get(DxOp::TraceRay.operands().len() + 1..).unwrap_or_default();
    let Some((&last, others)) = options.split_last() else { return address(b, inst.arg(0)) };
    let mut chosen = address(b, last)?;
    for (number, &option) in (0..).zip(others) {
        let (is_it, option) = (b.math_with(Math::IEq, inst.arg(0), number), address(b, option)?);
        chosen = b.select(is_it, option, chosen);
    }
    Some(chosen)
}

fn address(b: &mut Builder<'_>, handle: Value) -> Option<Value> {
    let (resource, element) = b.handle(handle)?;
    let (space, first) = match b.module[resource].source {
        Source::Register(register) => (register.space, register.index),
        Source::ResourceHeap(index) => (HEAP_SPACE, index),
        Source::SamplerHeap(_) | Source::Host => return None,
    };
    b.absorb(handle);
    let element = b.or_zero(element, Type::U32);
    let lanes = [b.u32(space), b.math_with(Math::IAdd, element, first.into())];
    Some(b.compose(&lanes))
}
