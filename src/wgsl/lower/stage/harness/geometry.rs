//! A geometry shader's output streams. Each invocation owns as many slots as it may emit vertices.

use super::records::{Buffers, RecordArray, field};
use crate::dxil::{DxOp, GeometryState};
use crate::interface::{NumberKind, Records, Unit};
use crate::ir::*;
use crate::wgsl::Context;
use crate::wgsl::lower::stage::outputs::Outputs;
use crate::wgsl::lower::stage::varyings::Component;

const STREAM_COUNT: u32 = 4;

pub struct Streams {
    pub instances: u32,
    max_vertices: u32,
    outputs: Outputs,
    /// Absent for a shader that may emit nothing.
    emitted: Option<RecordArray>,
    /// Indexed by stream; absent for one with no elements.
    vertices: Vec<Option<RecordArray>>,
    next_slot: GlobalId,
    last_slot: GlobalId,
    /// Indexed by stream, the vertices of its current strip.
    strip_lengths: GlobalId,
}

impl Streams {
    pub fn new(buffers: &mut Buffers<'_, '_, '_>, state: GeometryState) -> Self {
        let (instances, elements) = (state.instances.max(1), &buffers.cx.entry.signatures.output);
        let amount = (instances * state.max_vertices, Unit::Primitive);
        let fields = ["stream", "strip_length"].map(|name| field(name, NumberKind::Uint, 1));
        let emitted =
            (amount.0 > 0).then(|| buffers.bind(Records::Emitted, true, amount, fields.into()));
        let vertices = (0..STREAM_COUNT).map(|stream| {
            let own = elements.iter().filter(|element| element.stream == stream);
            buffers.signature(Records::Stream(stream), true, amount, own)
        });
        let vertices = vertices.collect();
        let module = &mut *buffers.b.module;
        let lengths =
            module.declare(TypeDecl::Array { element: Type::U32, count: Some(STREAM_COUNT) });
        let [next_slot, last_slot, strip_lengths] =
            [("next_slot", Type::U32), ("last_slot", Type::U32), ("strip_lengths", lengths)].map(
                |(name_hint, ty)| {
                    let name = module.names.claim(name_hint);
                    module.add_global(Global::new(name, ty, AddressSpace::Private, Origin::NONE))
                },
            );
        let (max_vertices, outputs) = (state.max_vertices, Outputs::new(module, elements));
        Self {
            instances,
            max_vertices,
            outputs,
            emitted,
            vertices,
            next_slot,
            last_slot,
            strip_lengths,
        }
    }

    /// Claims an invocation's slots, and marks them as unused.
    pub fn begin(&self, b: &mut Builder<'_>, invocation: Value) {
        let Some(emitted) = &self.emitted else { return };
        b.call_helper("begin_streams", Effect::Write, &[invocation], |w| {
            let [next, last, slots] = [self.next_slot, self.last_slot, emitted.global].map(|id| w.global(id));
            let (count, record) = (self.max_vertices, w.ty(emitted.record));
            let signature = w.signature(&[("index", Type::U32)], Type::Void);
            format!(
                "{signature} {{\n    \
                     {next} = index * {count};\n    \
                     {last} = {next} + {};\n    \
                     for (var slot = {next}; slot <= {last}; slot++) {{ {slots}[slot] = {record}(); }}\n\
                 }}",
                count - 1
            )
        });
    }

    pub fn store(
        &self,
        b: &mut Builder<'_>,
        cx: &mut Context<'_>,
        inst: &Inst,
    ) -> Result<Value, Value> {
        let component = Component::of(b, cx, &cx.entry.signatures.output, inst)?;
        Ok(self.outputs.store(b, component, inst.arg(3)))
    }

    /// `None` where the operand names no stream.
    pub fn emit_or_cut(&self, b: &mut Builder<'_>, op: DxOp, inst: &Inst) -> Option<Value> {
        let stream = b.const_bits(inst.arg(0)).filter(|&it| it < STREAM_COUNT.into())? as u32;
        let Some(emitted) = &self.emitted else { return Some(Value::ABSENT) };
        if op != DxOp::CutStream {
            self.emit(b, stream, emitted);
        }
        if op != DxOp::EmitStream {
            b.call_helper(&format!("cut_stream{stream}"), Effect::Write, &[], |w| {
                let (signature, lengths) =
                    (w.signature(&[], Type::Void), w.global(self.strip_lengths));
                format!("{signature} {{ {lengths}[{stream}] = 0; }}")
            });
        }
        Some(Value::ABSENT)
    }

    fn emit(&self, b: &mut Builder<'_>, stream: u32, emitted: &RecordArray) {
        let vertices = self.vertices[stream as usize].as_ref();
        let vertex = vertices.map(|array| {
            let members = (0..).zip(&array.elements).map(|(member, &element)| {
                let ty = b.module.part_type(array.record, member);
                self.outputs.read_element(b, element, ty)
            });
            let members: Vec<_> = members.collect();
            b.emit(Op::Compose, array.record, &members)
        });
        b.call_helper(&format!("emit_stream{stream}"), Effect::Write, vertex.as_slice(), |w| {
            let [next, last, lengths, slots] =
                [self.next_slot, self.last_slot, self.strip_lengths, emitted.global]
                    .map(|id| w.global(id));
            let record = w.ty(emitted.record);
            let signature =
                w.signature(vertices.map(|it| ("value", it.record)).as_slice(), Type::Void);
            let store = vertices
                .map(|it| format!("{}[{next}] = value;\n    ", w.global(it.global)))
                .unwrap_or_default();
            format!(
                "{signature} {{\n    \
                     if {next} > {last} {{ return; }}\n    \
                     {lengths}[{stream}]++;\n    \
                     {slots}[{next}] = {record}({stream}, {lengths}[{stream}]);\n    \
                     {store}{next}++;\n\
                 }}"
            )
        });
    }
}
