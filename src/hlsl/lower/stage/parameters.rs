//! Declares what each stage takes and gives.

use super::{Head, Home, Homes, Stage, attributes};
use crate::dxil::{
    self, GeometryState, InputPrimitive, MeshState, SignatureElement, StageState, StreamTopology,
    SystemValue,
};
use crate::hlsl::lower::signatures::{self, Record};
use crate::hlsl::lower::{Context, local, opaque};
use crate::hlsl::names::is_identifier;
use crate::ir::*;
use crate::lift::Root;

/// With more inputs, a struct reads better than parameters.
const MAX_LOOSE_INPUTS: usize = 3;

struct Declarer<'d, 'a, 'c> {
    cx: &'d mut Context<'c>,
    module: &'d mut Module,
    stage: Stage<'a>,
}

fn homes(record: &Record, global: GlobalId, is_indexed: bool) -> Homes {
    (0..)
        .zip(&record.ids)
        .map(|(member, &id)| (id, Home { global, is_indexed, member: Some(member) }))
        .collect()
}

impl Context<'_> {
    pub(in crate::hlsl::lower) fn enter_stage<'a>(
        &mut self,
        module: &mut Module,
        function: &Function,
        root: Root<'a>,
    ) -> Stage<'a> {
        let (entry, is_in_library) = (root.entry, self.input.program.is_library());
        self.learn_names(entry);
        let mut head = Head { name: function.name.clone(), ..Head::default() };
        if !root.is_patch_constants {
            let previous = self.out.heads.last().map_or("", |it| &it.name);
            head.attributes = attributes::of(entry, is_in_library, previous);
            // A game asks a library for its shaders by name.
            if is_in_library && entry.name.split("::").all(is_identifier) {
                head.namespaces = entry.name.split("::").map(str::to_owned).collect();
                head.name = head.namespaces.pop().unwrap_or_default();
            }
        }
        let (inputs, outputs, patch_constants, system_values, streams) = Default::default();
        let stage = Stage {
            root,
            head,
            inputs,
            outputs,
            patch_constants,
            system_values,
            streams,
            indices: None,
            result: None,
        };
        let mut declarer = Declarer { cx: self, module, stage };
        declarer.declare();
        declarer.stage
    }

    pub(super) fn parameter(
        &mut self,
        module: &mut Module,
        hint: &str,
        ty: Type,
        space: AddressSpace,
    ) -> GlobalId {
        let name = self.parameter_name(module, hint);
        let global = module.add_global(Global::new(name, ty, space, Origin::NONE));
        self.out.parameters.insert(global);
        global
    }
}

impl Declarer<'_, '_, '_> {
    fn declare(&mut self) {
        let entry = self.stage.root.entry;
        let dxil::Signatures { input, output, patch_constant } = &entry.signatures;
        match entry.state {
            StageState::Hull(_) if entry.function.is_none() => {
                self.cx.report("the hull shader has no function for its control points")
            }
            StageState::Hull(state) => {
                self.stage.inputs =
                    self.patch("InputPatch", ("Input", "input"), input, state.input_control_points);
                if self.stage.root.is_patch_constants {
                    self.stage.outputs = self.patch(
                        "OutputPatch",
                        ("Output", "points"),
                        output,
                        state.output_control_points,
                    );
                    self.stage.patch_constants =
                        self.result(("PatchConstants", "patch"), patch_constant);
                } else {
                    self.stage.outputs = self.result(("Output", "output"), output);
                }
            }
            StageState::Domain(state) => {
                self.stage.patch_constants =
                    self.structure(("PatchConstants", "patch"), patch_constant);
                self.stage.inputs = self.patch(
                    "OutputPatch",
                    ("Input", "input"),
                    input,
                    state.input_control_points,
                );
                self.stage.outputs = self.result(("Output", "output"), output);
            }
            StageState::Geometry(state) => self.geometry(state),
            StageState::Mesh(state) => self.mesh(state),
            StageState::Node(_) => self.cx.report("work graphs are not decompiled yet"),
            StageState::None => {
                self.arguments();
                if input.len() > MAX_LOOSE_INPUTS {
                    self.stage.inputs = self.structure(("Input", "input"), input);
                } else {
                    input.iter().for_each(|element| self.loose(element));
                }
                self.stage.outputs = self.result(("Output", "output"), output);
            }
        }
    }

    /// `spell` gives the declaration around the name that it got.
    fn add(
        &mut self,
        hint: &str,
        ty: Type,
        space: AddressSpace,
        spell: impl FnOnce(&str) -> String,
    ) -> GlobalId {
        let global = self.cx.parameter(self.module, hint, ty, space);
        self.stage.head.parameters.push(spell(&self.module[global].name));
        global
    }

    fn array(&mut self, element: Type, count: u32) -> Type {
        self.module.declare(TypeDecl::Array { element, count: Some(count.max(1)) })
    }

    fn loose(&mut self, element: &SignatureElement) {
        // Two elements can share a name, in different letter case.
        let mut hint = self.cx.member_name(element);
        while self
            .stage
            .inputs
            .values()
            .any(|it| self.cx.parameter_names.get(&hint) == Some(&self.module[it.global].name))
        {
            hint += &element.id.to_string();
        }
        let name = self.cx.parameter_name(self.module, &hint);
        let (line, ty) = self.cx.element_line(self.module, element, &name);
        let global = self.add(&hint, ty, AddressSpace::Uniform, |_| line);
        self.stage.inputs.insert(element.id, Home { global, is_indexed: false, member: None });
    }

    fn structure(&mut self, (ty, hint): (&str, &str), elements: &[SignatureElement]) -> Homes {
        let record = self.cx.record(self.module, ty, elements.iter());
        let global = self.add(hint, record.spelled.ty, AddressSpace::Uniform, |name| {
            record.spelled.declare(name)
        });
        homes(&record, global, false)
    }

    fn patch(
        &mut self,
        kind: &str,
        (ty, hint): (&str, &str),
        elements: &[SignatureElement],
        count: u32,
    ) -> Homes {
        if count == 0 {
            return Homes::default();
        }
        let record = self.cx.record(self.module, ty, elements.iter());
        let ty = self.array(record.spelled.ty, count);
        let global = self.add(hint, ty, AddressSpace::Uniform, |name| {
            format!("{kind}<{}, {count}> {name}", record.spelled.base)
        });
        homes(&record, global, true)
    }

    /// A variable of the function, with a name that every function may use.
    fn variable(&mut self, hint: &str, ty: Type) -> GlobalId {
        let name = self.cx.parameter_name(self.module, hint);
        self.module.add_global(Global::new(name, ty, AddressSpace::Function, Origin::NONE))
    }

    fn result(&mut self, (ty, hint): (&str, &str), elements: &[SignatureElement]) -> Homes {
        let is_alone =
            matches!(self.stage.root.entry.stage, dxil::Stage::Pixel | dxil::Stage::Vertex);
        match elements {
            [] => Homes::default(),
            [only] if is_alone && only.rows == 1 && signatures::interpolation(only).is_empty() => {
                let (_, ty) = self.cx.element_line(self.module, only, hint);
                let global = self.variable(hint, ty);
                (self.stage.result, self.stage.head.semantic) =
                    (Some(global), Some(signatures::semantic(only)));
                Homes::from_iter([(only.id, Home { global, is_indexed: false, member: None })])
            }
            _ => {
                let record = self.cx.record(self.module, ty, elements.iter());
                let global = self.variable(hint, record.spelled.ty);
                self.stage.result = Some(global);
                homes(&record, global, false)
            }
        }
    }

    /// The payload and the attributes of a ray-tracing shader, or the payload of a mesh shader.
    fn arguments(&mut self) {
        for (position, id) in self.stage.root.arguments.iter().enumerate() {
            let Some(&(global, _)) = self.cx.variables.get(id) else { continue };
            let modifier = match (self.stage.root.entry.stage, position) {
                (dxil::Stage::Mesh, _) => "in payload",
                (_, 0) => "inout",
                _ => "in",
            };
            let Global { name, ty, .. } = &self.module[global];
            self.stage.head.parameters.push(format!(
                "{modifier} {}",
                self.cx.out.types.spell(self.module, *ty).declare(name)
            ));
        }
    }

    fn geometry(&mut self, state: GeometryState) {
        let dxil::Signatures { input, output, .. } = &self.stage.root.entry.signatures;
        // The primitive's number is no part of a vertex, but keeps its place in the signature.
        let is_own = |it: &SignatureElement| it.system_value == Some(SystemValue::PrimitiveId);
        let is_first = input.len() > 1 && input.first().is_some_and(is_own);
        input.iter().filter(|it| is_first && is_own(it)).for_each(|it| self.loose(it));
        let record = self.cx.record(self.module, "Input", input.iter().filter(|it| !is_own(it)));
        let (count, base) = (state.input.vertex_count(), &record.spelled.base);
        let ty = self.array(record.spelled.ty, count);
        let global = self.add("input", ty, AddressSpace::Uniform, |name| {
            let primitive = match state.input {
                InputPrimitive::Point => "point",
                InputPrimitive::Line => "line",
                InputPrimitive::Triangle => "triangle",
                InputPrimitive::LineWithAdjacency => "lineadj",
                InputPrimitive::TriangleWithAdjacency => "triangleadj",
                InputPrimitive::Patch(_) => return format!("InputPatch<{base}, {count}> {name}"),
            };
            format!("{primitive} {base} {name}[{count}]")
        });
        self.stage.inputs.extend(homes(&record, global, true));
        input.iter().filter(|it| !is_first && is_own(it)).for_each(|it| self.loose(it));
        let kind = match state.topology {
            None => return,
            Some(StreamTopology::PointList) => "PointStream",
            Some(StreamTopology::LineList | StreamTopology::LineStrip) => "LineStream",
            Some(_) => "TriangleStream",
        };
        for number in 0..=state.stream_mask.checked_ilog2().unwrap_or(0) {
            let suffix = if state.stream_mask > 1 { number.to_string() } else { String::new() };
            let record = self.cx.record(
                self.module,
                &format!("Output{suffix}"),
                output.iter().filter(|it| it.stream == number),
            );
            let spelled = format!("{kind}<{}>", record.spelled.base);
            let ty = opaque(self.module, spelled.clone());
            let stream = self.add(&format!("stream{suffix}"), ty, AddressSpace::Private, |name| {
                format!("inout {spelled} {name}")
            });
            let vertex = local(self.module, &format!("output{suffix}"), record.spelled.ty);
            self.stage.outputs.extend(homes(&record, vertex, false));
            self.stage.streams.insert(number.into(), [stream, vertex]);
        }
    }

    fn mesh(&mut self, state: MeshState) {
        let entry = self.stage.root.entry;
        self.arguments();
        if let (true, Some(size @ 1..)) = (self.stage.root.arguments.is_empty(), entry.payload_size)
        {
            let (ty, count) =
                if size % 4 == 0 { ("uint", size / 4) } else { ("uint16_t", size / 2) };
            let member = (format!("{ty} unused[{count}]"), Member::new("unused", Type::U32));
            let payload = self.cx.out.types.declare_struct(self.module, "Payload", vec![member]);
            self.add("payload", payload.ty, AddressSpace::Uniform, |name| {
                format!("in payload {}", payload.declare(name))
            });
        }
        if state.max_vertices > 0 {
            self.stage.outputs = self.mesh_outputs(
                "vertices",
                ("Vertex", "verts"),
                &entry.signatures.output,
                state.max_vertices,
            );
        }
        if !entry.signatures.patch_constant.is_empty() {
            self.stage.patch_constants = self.mesh_outputs(
                "primitives",
                ("Primitive", "prims"),
                &entry.signatures.patch_constant,
                state.max_primitives,
            );
        }
        if state.max_primitives > 0 {
            let (corners, count) = (state.topology.corners(), state.max_primitives);
            let ty = self.array(Type::Vector(Scalar::U32, corners as u8), count);
            let hint = format!("{}s", state.topology);
            self.stage.indices = Some(self.add(&hint, ty, AddressSpace::Private, |name| {
                format!("out indices uint{corners} {name}[{count}]")
            }));
        }
    }

    fn mesh_outputs(
        &mut self,
        modifier: &str,
        (ty, hint): (&str, &str),
        elements: &[SignatureElement],
        count: u32,
    ) -> Homes {
        let record = self.cx.record(self.module, ty, elements.iter());
        let ty = self.array(record.spelled.ty, count);
        let global = self.add(hint, ty, AddressSpace::Private, |name| {
            format!("out {modifier} {} {name}[{count}]", record.spelled.base)
        });
        homes(&record, global, true)
    }
}
