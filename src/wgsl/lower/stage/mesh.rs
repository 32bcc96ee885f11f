//! The mesh stage, through wgpu's extension: the outputs are one variable that the group shares.

use super::amplification::{declare_payload, enable_meshes, payload_words};
use super::built_ins::VEC4F;
use super::compute::lower_thread_ids;
use super::varyings::{Component, Row, Varyings, fit, variable_type};
use crate::dxil::{DxOp, MeshState, MeshTopology, SignatureElement, SystemValue};
use crate::finding::{Code, Site};
use crate::interface::{MeshOutputs, PipelineStage, Varying};
use crate::ir::*;
use crate::profile::Feature;
use crate::wgsl::Context;

// The members of the output variable.
const VERTICES: u32 = 0;
const PRIMITIVES: u32 = 1;
const VERTEX_COUNT: u32 = 2;
const PRIMITIVE_COUNT: u32 = 3;

/// Where a signature element lies in a vertex or a primitive.
#[derive(Clone, Copy)]
enum Home {
    /// One of its rows, from a component of a member on.
    Row { row: u32, member: u32, first: u32 },
    /// In an array, row by row, from a cell on.
    Cells { member: u32, first: u32 },
}

/// The struct of a vertex or a primitive.
struct Record {
    members: Vec<Member>,
    names: Names,
    /// Indexed by element. A clip distance is both a varying and a built-in, and what WGSL lacks has none.
    homes: Vec<Vec<Home>>,
}

struct MeshStage {
    output: GlobalId,
    vertex: Record,
    primitive: Record,
    corners: usize,
    payload: Option<GlobalId>,
}

pub fn lower(module: &mut Module, cx: &mut Context<'_>, state: MeshState) {
    cx.interface.stage = PipelineStage::Mesh;
    enable_meshes(module, cx, "a mesh shader");
    let size = lower_thread_ids(module, cx);
    let corners = if state.topology == MeshTopology::Line { 2 } else { 3 };
    let vertex = Record::vertex(module, cx);
    let primitive = Record::primitive(module, cx, corners);
    if cx.interface.mesh.as_ref().is_some_and(|it| it.has_primitive_id) {
        cx.require(Feature::PrimitiveIndex, Site::Module, "SV_PrimitiveID");
        module.enable(Extension::PrimitiveIndex);
    }
    let mut output = Record::new(0);
    for (list, type_name, record, count) in [
        (BuiltInValue::Vertices, "MeshVertex", &vertex, state.max_vertices),
        (BuiltInValue::Primitives, "MeshPrimitive", &primitive, state.max_primitives),
    ] {
        let element = module.declare_struct(type_name, record.members.clone());
        let ty = module.declare(TypeDecl::Array { element, count: Some(count.max(1)) });
        output.add_built_in(list, ty);
    }
    output.add_built_in(BuiltInValue::VertexCount, Type::U32);
    output.add_built_in(BuiltInValue::PrimitiveCount, Type::U32);
    let (ty, name) =
        (module.declare_struct("MeshOutput", output.members), module.names.claim("mesh"));
    let output = module.add_global(Global::new(name, ty, AddressSpace::Workgroup, Origin::NONE));

    let words =
        module.variables.iter().find(|it| it.kind == VariableKind::Argument(0)).map(|it| it.cells);
    let payload = words.map(|words| declare_payload(module, cx, words));
    let stage = MeshStage { output, vertex, primitive, corners, payload };
    module.with_function(Module::ENTRY, |module, function| {
        function.entry = Some(EntryAttributes {
            workgroup_size: Some(size),
            payload,
            mesh_output: Some(output),
            ..EntryAttributes::of(PipelineStage::Mesh)
        });
        function.rewrite(module, |b, inst| Some(stage.replace(b, cx, inst)?.unwrap_or_else(|v| v)));
    });
}

impl Record {
    fn new(elements: usize) -> Self {
        Self {
            members: Vec::new(),
            names: crate::wgsl::names::of_struct(),
            homes: vec![Vec::new(); elements],
        }
    }

    fn add_built_in(&mut self, value: BuiltInValue, ty: Type) -> u32 {
        self.members.push(Member::with_port(
            self.names.claim(value.name()),
            ty,
            Port::BuiltIn(value),
        ));
        self.members.len() as u32 - 1
    }

    /// Lists them with their final names.
    fn add_varyings(
        &mut self,
        elements: &[SignatureElement],
        mut varyings: Varyings,
        is_per_primitive: bool,
    ) -> Vec<Varying> {
        let first = self.members.len();
        for element in elements {
            let home = |(row, place): (u32, &Row)| Home::Row {
                row,
                member: (first + place.variable) as u32,
                first: place.column as u32,
            };
            self.homes[element.id as usize].extend((0..).zip(varyings.rows_of(element)).map(home));
        }
        for varying in &mut varyings.variables {
            varying.name = self.names.claim(&varying.name);
            let port = Port::of_varying(varying, true, is_per_primitive);
            self.members.push(Member::with_port(
                varying.name.clone(),
                variable_type(varying),
                port,
            ));
        }
        varyings.variables
    }

    fn vertex(module: &mut Module, cx: &mut Context<'_>) -> Self {
        let elements = &cx.entry.signatures.output;
        let all = |wanted| elements.iter().filter(move |it| it.system_value == Some(wanted));
        let mut record = Self::new(elements.len());
        let position = record.add_built_in(BuiltInValue::Position, VEC4F);
        match all(SystemValue::Position).next() {
            Some(element) => {
                record.homes[element.id as usize].push(Home::Cells { member: position, first: 0 })
            }
            None => {
                let message = "the shader writes no SV_Position, so it gets one of zero";
                cx.findings.report(Code::AssumedPosition, Site::Module, message);
            }
        }
        cx.interface.outputs = record.add_varyings(
            elements,
            Varyings::between_stages(elements, cx).named(&module.element_names.output),
            false,
        );
        let mut planes = 0;
        for element in all(SystemValue::ClipDistance) {
            let member = record.members.len() as u32;
            record.homes[element.id as usize].push(Home::Cells { member, first: planes });
            planes += element.rows * element.columns;
        }
        if planes > 0 {
            cx.require(Feature::ClipDistances, Site::Module, "SV_ClipDistance");
            module.enable(Extension::ClipDistances);
            let ty = module.declare(TypeDecl::Array { element: Type::F32, count: Some(planes) });
            record.add_built_in(BuiltInValue::ClipDistances, ty);
        }
        record
    }

    /// Its varyings take the lowest locations that those of the vertices leave.
    fn primitive(module: &Module, cx: &mut Context<'_>, corners: usize) -> Self {
        let elements = &cx.entry.signatures.patch_constant;
        let mut record = Self::new(elements.len());
        let makes_lines = corners == 2;
        let indices =
            if makes_lines { BuiltInValue::LineIndices } else { BuiltInValue::TriangleIndices };
        record.add_built_in(indices, Type::of(Scalar::U32, corners));
        let mut outputs =
            MeshOutputs { makes_lines, per_primitive: Vec::new(), has_primitive_id: false };
        let mut has_cull = false;
        for element in elements {
            let member = match element.system_value {
                Some(SystemValue::CullPrimitive) if !has_cull => {
                    has_cull = true;
                    record.add_built_in(BuiltInValue::CullPrimitive, Type::BOOL)
                }
                Some(SystemValue::PrimitiveId) if !outputs.has_primitive_id => {
                    outputs.has_primitive_id = true;
                    record.add_built_in(BuiltInValue::PrimitiveIndex, Type::U32)
                }
                _ => continue,
            };
            record.homes[element.id as usize].push(Home::Cells { member, first: 0 });
        }
        let varyings = Varyings::per_primitive(elements, &cx.interface.outputs)
            .named(&module.element_names.patch_constant);
        outputs.per_primitive = record.add_varyings(elements, varyings, true);
        if !cx.options.is_linked && !cx.interface.outputs.is_empty() {
            let message = "the pixel shader is taken to declare these outputs in the same order";
            cx.findings.report(Code::AssumedMeshLink, Site::Module, message);
        }
        cx.interface.mesh = Some(outputs);
        record
    }
}

impl MeshStage {
    fn replace(
        &self,
        b: &mut Builder<'_>,
        cx: &mut Context<'_>,
        inst: &Inst,
    ) -> Option<Result<Value, Value>> {
        let word = |b: &mut Builder<'_>, at| fit(b, inst.arg(at), Scalar::U32);
        Some(Ok(match inst.op {
            Op::VariableLoad(id) if b.module[id].kind == VariableKind::Argument(0) => {
                let payload = payload_words(b, self.payload?);
                let place = b.index(payload, inst.arg(0));
                b.read(place)
            }
            Op::VariableStore(id) if b.module[id].kind == VariableKind::Argument(0) => cx.refuse(
                b,
                inst,
                Code::MalformedInstruction,
                "a mesh shader only reads its payload",
            ),
            Op::Dx(DxOp::SetMeshOutputCounts) => {
                for (at, member) in [VERTEX_COUNT, PRIMITIVE_COUNT].into_iter().enumerate() {
                    let (count, output) = (word(b, at), b.global(self.output));
                    let place = b.member(output, member);
                    b.store(place, count, Value::ABSENT);
                }
                Value::ABSENT
            }
            Op::Dx(DxOp::EmitIndices) => {
                let corners: Vec<_> = (1..=self.corners).map(|at| word(b, at)).collect();
                let (indices, place) =
                    (b.compose(&corners), self.place(b, PRIMITIVES, inst.arg(0), 0));
                b.store(place, indices, Value::ABSENT)
            }
            Op::Dx(DxOp::StoreVertexOutput) => return Some(self.store(b, cx, VERTICES, inst)),
            Op::Dx(DxOp::StorePrimitiveOutput) => return Some(self.store(b, cx, PRIMITIVES, inst)),
            _ => return None,
        }))
    }

    /// A member of one of the vertices or primitives.
    fn place(&self, b: &mut Builder<'_>, list: u32, index: Value, member: u32) -> Value {
        let (output, index) = (b.global(self.output), fit(b, index, Scalar::U32));
        let records = b.member(output, list);
        let record = b.index(records, index);
        b.member(record, member)
    }

    fn store(
        &self,
        b: &mut Builder<'_>,
        cx: &mut Context<'_>,
        list: u32,
        inst: &Inst,
    ) -> Result<Value, Value> {
        use SystemValue::*;
        let (record, elements) = match list {
            VERTICES => (&self.vertex, &cx.entry.signatures.output),
            _ => (&self.primitive, &cx.entry.signatures.patch_constant),
        };
        let component = Component::of(b, cx, elements, inst)?;
        let (element, value) = (component.element, inst.arg(3));
        let homes = &record.homes[element.id as usize];
        match element.system_value {
            Some(RenderTargetArrayIndex | ViewportArrayIndex | ShadingRate)
                if b.const_bits(value) == Some(0) => {}
            Some(ShadingRate) => cx.report(
                b,
                Code::DroppedOutput,
                "WGSL has no SV_ShadingRate, and can only shade every pixel",
            ),
            Some(other) if homes.is_empty() || other == CullDistance => {
                let message = format!("WGSL has no output like {other}");
                return Err(cx.refuse(b, inst, Code::NoSystemValue, message));
            }
            _ => {}
        }
        // One component at a time, since other threads may be writing the rest of a vector.
        let write = |b: &mut Builder<'_>, member, cell, only_if| {
            let mut place = self.place(b, list, inst.arg(4), member);
            if !matches!(b.ty(place), Type::Scalar(_)) {
                place = b.index(place, cell);
            }
            let value = fit(b, value, b.ty(place).scalar().unwrap_or(Scalar::F32));
            b.store(place, value, only_if);
        };
        for &home in homes {
            match home {
                Home::Cells { member, first } => {
                    let cell = component.cell(b);
                    let cell = b.math_with(Math::IAdd, cell, first.into());
                    write(b, member, cell, Value::ABSENT);
                }
                Home::Row { row, member, first } => {
                    let is_meant = b.math_with(Math::IEq, component.row, row.into());
                    let column = b.u32(first + component.column as u32);
                    write(b, member, column, is_meant);
                }
            }
        }
        Ok(Value::ABSENT)
    }
}
