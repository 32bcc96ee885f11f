//! The entry point of a vertex, pixel, mesh or amplification shader.
//!
//! Direct3D links stages by register, and an input layout by semantic. naga's entry point has
//! neither right, and gives a pixel shader w where WGSL has 1/w. So naga writes the shader as a
//! plain function, and an entry point with the original's signature calls it.

mod registers;
mod signature;

use std::fmt::Write;

use naga::valid::{GlobalUse, ModuleInfo};
use naga::{
    AddressSpace, Binding, BuiltIn, EntryPoint, Function, Handle, Module, ShaderStage, Span, Type,
    TypeInner,
};

use crate::targets::Input;
use signature::{Place, Signature, vector_name};

// No name from a file starts like these; see `names`.
const SHADER: &str = "dxlens_shader";
const MESH: &str = "dxlens_mesh";
const PAYLOAD: &str = "dxlens_payload";
const INPUT: &str = "dxlens_input";
const OUTPUT: &str = "dxlens_output";
const PRIMITIVE: &str = "dxlens_primitive";

/// An entry point that has become a function.
pub struct Detached {
    /// With the bindings, but without the code.
    entry: EntryPoint,
    /// naga passes a mesh shader its payload, if it reads any.
    takes_payload: bool,
}

/// A value that the shader returns or leaves in groupshared memory.
struct Made {
    text: String,
    binding: Binding,
    lanes: u32,
}

/// Leaves an empty entry point, so that naga keeps its name free. A compute shader stays as it is.
/// The module's types must not be made anew after this.
pub fn detach(module: &mut Module, info: &ModuleInfo) -> Option<Detached> {
    let placeholder =
        module.entry_points.first_mut().filter(|it| it.stage != ShaderStage::Compute)?;
    let mut function = std::mem::take(&mut placeholder.function);
    let mut entry = placeholder.clone();
    (entry.function.arguments, entry.function.result) =
        (function.arguments.clone(), function.result.clone());
    *placeholder = EntryPoint {
        stage: ShaderStage::Compute,
        workgroup_size: [1; 3],
        early_depth_test: None,
        mesh_info: None,
        task_payload: None,
        ..placeholder.clone()
    };
    function.arguments.iter_mut().for_each(|argument| argument.binding = None);
    function.result.iter_mut().for_each(|result| result.binding = None);
    module
        .functions
        .append(Function { name: Some(SHADER.to_owned()), ..function }, Span::UNDEFINED);

    let mut takes_payload = false;
    if let Some(payload) = entry.task_payload {
        let variable = &mut module.global_variables[payload];
        variable.name = Some(PAYLOAD.to_owned());
        match entry.stage {
            ShaderStage::Task => variable.space = AddressSpace::WorkGroup,
            _ => takes_payload = info.get_entry_point(0)[payload].contains(GlobalUse::READ),
        }
    }
    if let Some(mesh) = &entry.mesh_info {
        module.global_variables[mesh.output_variable].name = Some(MESH.to_owned());
    }
    Some(Detached { entry, takes_payload })
}

impl Detached {
    /// Replaces the empty entry point `name` at the end of `code`. `None` if the shader has an input
    /// or an output that the original lacks, or naga's text has an unknown form.
    pub fn attach(
        &self,
        code: &str,
        name: &str,
        module: &Module,
        input: Input<'_>,
    ) -> Option<String> {
        let (code, _) = code.rsplit_once("[numthreads(")?;
        let (signatures, interface) = (&input.entry.signatures, input.interface);
        let mut inputs = Signature::new("input", &signatures.input, &interface.inputs)
            .packed(interface.packs_registers && self.entry.stage == ShaderStage::Fragment);
        let (mut arguments, mut body) = (Vec::new(), String::new());
        for (position, argument) in self.entry.function.arguments.iter().enumerate() {
            let (binding, ty) = (argument.binding.as_ref()?, &module.types[argument.ty].inner);
            // Only an input that is read at each vertex is an array.
            let TypeInner::Array { base, .. } = *ty else {
                arguments.push(read(&mut inputs, binding, ty)?);
                continue;
            };
            let (ty, input) = (type_name(&module.types[base].inner)?, inputs.input(binding)?.text);
            let corners = [0, 1, 2].map(|corner| {
                let at_corner = |input: &str| format!("GetAttributeAtVertex({input}, {corner})");
                match inputs.register(binding) {
                    Some(rows) => registers::gather(&rows, true, at_corner),
                    None => at_corner(&input),
                }
            });
            let _ = writeln!(body, "    {ty} corners{position}[3] = {{ {} }};", corners.join(", "));
            arguments.push(format!("corners{position}"));
        }
        arguments.extend(self.takes_payload.then(|| "payload_in".to_owned()));
        let mut writer = Writer {
            detached: self,
            module,
            input,
            code,
            call: format!("{SHADER}({})", arguments.join(", ")),
            structs: String::new(),
            attributes: String::new(),
            parameters: Vec::new(),
            body,
        };
        let result = match self.entry.stage {
            ShaderStage::Mesh => writer.mesh(&mut inputs).map(|()| "void")?,
            ShaderStage::Task => writer.amplification(),
            _ => writer.vertex_or_pixel()?,
        };
        if !inputs.is_empty() {
            writer.structs.insert_str(0, &inputs.declare(INPUT, input.has_16_bit_types, None));
            writer.parameters.insert(0, format!("{INPUT} input"));
        }
        let Writer { structs, attributes, parameters, body, .. } = writer;
        let (code, parameters) = (without_semantics(code), parameters.join(", "));
        Some(format!("{code}{structs}{attributes}{result} {name}({parameters})\n{{\n{body}}}\n"))
    }
}

struct Writer<'a> {
    detached: &'a Detached,
    module: &'a Module,
    input: Input<'a>,
    code: &'a str,
    call: String,
    structs: String,
    attributes: String,
    parameters: Vec<String>,
    body: String,
}

impl<'a> Writer<'a> {
    /// Returns the entry point's type.
    fn vertex_or_pixel(&mut self) -> Option<&'static str> {
        if self.input.entry.early_depth_stencil {
            self.attributes += "[earlydepthstencil]\n";
        }
        let mut outputs = Signature::new(
            "output",
            &self.input.entry.signatures.output,
            &self.input.interface.outputs,
        )
        .packed(
            self.input.interface.packs_registers
                && self.detached.entry.stage == ShaderStage::Vertex,
        );
        let Some(result) = &self.detached.entry.function.result else {
            let _ = writeln!(self.body, "    {};", self.call);
            return Some("void");
        };
        let ty = type_before(self.code, &format!(" {SHADER}("))?;
        let made = match &result.binding {
            Some(binding) => {
                let lanes = lanes(&self.module.types[result.ty].inner);
                vec![Made { text: "result".to_owned(), binding: binding.clone(), lanes }]
            }
            None => self.members("result", ty, result.ty)?,
        };
        let stores = stores(&outputs, &made);
        // Every other output takes a register, and so must stay though nothing sets it.
        if self.detached.entry.stage == ShaderStage::Fragment {
            outputs.retain(&stores.iter().map(|(place, _)| place.element).collect::<Vec<_>>());
        }
        if outputs.is_empty() {
            let _ = writeln!(self.body, "    {};", self.call);
            return Some("void");
        }
        let invariant = BuiltIn::Position { invariant: true };
        let is_precise = made.iter().any(|it| it.binding == Binding::BuiltIn(invariant));
        let precise = outputs.built_in(invariant).filter(|_| is_precise).map(|it| it.element);
        self.structs += &outputs.declare(OUTPUT, self.input.has_16_bit_types, precise);
        let _ = writeln!(
            self.body,
            "    {ty} result = {};\n    {OUTPUT} output = ({OUTPUT})0;",
            self.call
        );
        for (_, store) in stores {
            let _ = writeln!(self.body, "    {store}");
        }
        self.body += "    return output;\n";
        Some(OUTPUT)
    }

    fn amplification(&mut self) -> &'static str {
        self.group_size();
        let _ = writeln!(self.body, "    uint3 groups = {};", self.call);
        let _ = writeln!(self.body, "    DispatchMesh(groups.x, groups.y, groups.z, {PAYLOAD});");
        "void"
    }

    /// The shader leaves its vertices and primitives in groupshared memory, and the group copies them.
    fn mesh(&mut self, inputs: &mut Signature<'_>) -> Option<()> {
        let (entry, signatures) = (&self.detached.entry, &self.input.entry.signatures);
        let (mesh, outputs) = (entry.mesh_info.as_ref()?, self.input.interface.mesh.as_ref()?);
        let threads = self.group_size();
        let (topology, corners) = if outputs.makes_lines { ("line", 2) } else { ("triangle", 3) };
        let _ = writeln!(self.attributes, "[outputtopology(\"{topology}\")]");
        if entry.task_payload.is_some() {
            let ty = type_before(self.code, &format!(" {PAYLOAD};"))?;
            self.parameters.push(format!("in payload {ty} payload_in"));
        }
        self.parameters.push(format!("out indices uint{corners} corners[{}]", mesh.max_primitives));

        let shared = self.module.global_variables[mesh.output_variable].ty;
        let shared_name = type_before(self.code, &format!(" {MESH};"))?;
        let (shared, shared_struct) =
            (self.members(MESH, shared_name, shared)?, self.struct_body(shared_name)?);
        let part =
            |wanted| Some(&shared.iter().find(|it| it.binding == Binding::BuiltIn(wanted))?.text);
        let counts = [part(BuiltIn::VertexCount)?, part(BuiltIn::PrimitiveCount)?];
        let _ = writeln!(self.body, "    {};\n    GroupMemoryBarrierWithGroupSync();", self.call);
        let _ = writeln!(
            self.body,
            "    SetMeshOutputCounts({}, {});\n    uint i;",
            counts[0], counts[1]
        );
        let first = inputs.input(&Binding::BuiltIn(BuiltIn::LocalInvocationIndex))?.text;

        let vertices =
            Signature::new("vertex_list[i]", &signatures.output, &self.input.interface.outputs)
                .packed(self.input.interface.packs_registers);
        let primitives =
            Signature::new("primitive_list[i]", &signatures.patch_constant, &outputs.per_primitive);
        let lists = [
            (
                BuiltIn::Vertices,
                mesh.vertex_output_type,
                vertices,
                OUTPUT,
                "vertices",
                "vertex_list",
                mesh.max_vertices,
            ),
            (
                BuiltIn::Primitives,
                mesh.primitive_output_type,
                primitives,
                PRIMITIVE,
                "primitives",
                "primitive_list",
                mesh.max_primitives,
            ),
        ];
        for ((list, ty, signature, name, keyword, parameter, length), count) in
            lists.into_iter().zip(counts)
        {
            let (_, member) = part(list)?.split_once('.')?;
            let record = type_before(shared_struct, &format!(" {member}["))?;
            let made = self.members(&format!("{MESH}.{member}[i]"), record, ty)?;
            let _ = writeln!(self.body, "    for (i = {first}; i < {count}; i += {threads}) {{");
            if !signature.is_empty() {
                self.structs += &signature.declare(name, self.input.has_16_bit_types, None);
                self.parameters.push(format!("out {keyword} {name} {parameter}[{length}]"));
                let _ = writeln!(self.body, "        {parameter}[i] = ({name})0;");
            }
            let indices = [BuiltIn::LineIndices, BuiltIn::TriangleIndices].map(Binding::BuiltIn);
            let corners = made.iter().filter(|it| indices.contains(&it.binding));
            let corners = corners.map(|it| format!("corners[i] = {};", it.text));
            for store in
                corners.chain(stores(&signature, &made).into_iter().map(|(_, store)| store))
            {
                let _ = writeln!(self.body, "        {store}");
            }
            self.body += "    }\n";
        }
        Some(())
    }

    /// Writes the attribute, and returns the number of threads.
    fn group_size(&mut self) -> u32 {
        let [x, y, z] = self.detached.entry.workgroup_size;
        let _ = writeln!(self.attributes, "[numthreads({x}, {y}, {z})]");
        x * y * z
    }

    /// The text from the first member of a struct on.
    fn struct_body(&self, name: &str) -> Option<&'a str> {
        Some(self.code.split_once(&format!("struct {name} {{\n"))?.1)
    }

    /// The members of `variable`, whose type is `ty` and has `name` in the text.
    fn members(&self, variable: &str, name: &str, ty: Handle<Type>) -> Option<Vec<Made>> {
        let TypeInner::Struct { members, .. } = &self.module.types[ty].inner else { return None };
        let made = members.iter().zip(self.struct_body(name)?.lines()).map(|(member, line)| {
            let name = line.split([':', '[', ';']).next()?.split_whitespace().next_back()?;
            let lanes = lanes(&self.module.types[member.ty].inner);
            Some(Made {
                text: format!("{variable}.{name}"),
                binding: member.binding.clone()?,
                lanes,
            })
        });
        made.collect()
    }
}

/// The word before the first `declarator`: the name that naga gave to its type.
fn type_before<'a>(code: &'a str, declarator: &str) -> Option<&'a str> {
    code.split_once(declarator)?.0.rsplit([' ', '\n']).next()
}

/// The argument for one of the shader's parameters.
fn read(inputs: &mut Signature<'_>, binding: &Binding, ty: &TypeInner) -> Option<String> {
    match binding {
        Binding::BuiltIn(BuiltIn::SubgroupSize) => return Some("WaveGetLaneCount()".to_owned()),
        Binding::BuiltIn(BuiltIn::SubgroupInvocationId) => {
            return Some("WaveGetLaneIndex()".to_owned());
        }
        _ => {}
    }
    if let Some(rows) = inputs.register(binding) {
        return Some(registers::gather(&rows, is_flat(binding), str::to_owned));
    }
    let Place { text, columns, .. } = inputs.input(binding)?;
    Some(match binding {
        Binding::BuiltIn(BuiltIn::Position { .. }) if columns == 4 => {
            format!("float4({text}.xyz, 1.0f / {text}.w)")
        }
        _ if lanes(ty) > columns => {
            format!("{}({text}{})", type_name(ty)?, ", 0".repeat((lanes(ty) - columns) as usize))
        }
        _ => first_lanes(&text, columns, lanes(ty)),
    })
}

/// A statement for each place that one of `made` goes to.
fn stores(outputs: &Signature<'_>, made: &[Made]) -> Vec<(Place, String)> {
    let places = |made: &Made| match made.binding {
        _ if let Some(rows) = outputs.register(&made.binding) => {
            let part = |row: signature::Packed| {
                let (value, lanes) =
                    (registers::pick(&made.text, &row, is_flat(&made.binding)), row.place.columns);
                (row.place, value, lanes)
            };
            rows.into_iter().map(part).collect()
        }
        Binding::BuiltIn(BuiltIn::ClipDistances) => {
            let cells = outputs.clip_distances().into_iter().enumerate();
            cells.map(|(cell, place)| (place, format!("{}[{cell}]", made.text), 1)).collect()
        }
        Binding::BuiltIn(built_in) => {
            Vec::from_iter(outputs.built_in(built_in).map(|it| (it, made.text.clone(), made.lanes)))
        }
        Binding::Location { location, .. } => {
            Vec::from_iter(outputs.varying(location).map(|it| (it, made.text.clone(), made.lanes)))
        }
    };
    let store = |(place, value, lanes): (Place, String, u32)| {
        let (to, from) = (
            first_lanes(&place.text, place.columns, lanes),
            first_lanes(&value, lanes, place.columns),
        );
        (place, format!("{to} = {from};"))
    };
    made.iter().flat_map(places).map(store).collect()
}

fn is_flat(binding: &Binding) -> bool {
    matches!(binding, Binding::Location { interpolation: Some(naga::Interpolation::Flat), .. })
}

/// At most `wanted` of the `lanes` of a vector.
fn first_lanes(vector: &str, lanes: u32, wanted: u32) -> String {
    let swizzle = "xyzw".get(..wanted as usize).filter(|_| wanted < lanes);
    swizzle.map_or_else(|| vector.to_owned(), |swizzle| format!("{vector}.{swizzle}"))
}

fn type_name(number: &TypeInner) -> Option<String> {
    let scalar = match number.scalar_kind()? {
        naga::ScalarKind::Sint => "int",
        naga::ScalarKind::Uint => "uint",
        _ => "float",
    };
    Some(vector_name(scalar, lanes(number)))
}

fn lanes(ty: &TypeInner) -> u32 {
    ty.components().unwrap_or(1)
}

/// naga's structs of outputs are no longer those of an entry point.
fn without_semantics(code: &str) -> String {
    let mut is_in_struct = false;
    let plain = |line: &str| {
        is_in_struct = line.starts_with("struct ") || is_in_struct && line.starts_with(' ');
        match line.split_once(" : ").filter(|_| is_in_struct) {
            Some((declaration, _)) => {
                let mut words = declaration.split_whitespace().rev();
                let (name, ty) =
                    (words.next().unwrap_or_default(), words.next().unwrap_or_default());
                format!("    {ty} {name};\n")
            }
            None => format!("{line}\n"),
        }
    };
    code.lines().map(plain).collect()
}
