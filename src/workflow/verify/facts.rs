//! All that a container promises its host, as words that can be compared.

use super::ChangeKind;
use crate::container::{FourCc, RootSignature, Subobject};
use crate::document::Document;
use crate::dxil::{
    ComponentType, DenormalMode, ElementType, EntryPoint, InputPrimitive, Resource, ResourceShape,
    SignatureElement, StageState,
};

pub struct Fact {
    pub kind: ChangeKind,
    /// What it is about. Two containers' facts are paired by this.
    pub subject: String,
    pub value: String,
    /// The subject that it details. It is compared only where the two agree on that one.
    pub parent: Option<String>,
    /// Whether it is compared only where both state it.
    pub is_optional: bool,
}

#[derive(Default)]
struct Facts {
    all: Vec<Fact>,
    parent: Option<String>,
}

impl Facts {
    fn add(&mut self, kind: ChangeKind, subject: impl ToString, value: impl ToString) -> &mut Fact {
        let (subject, value, parent) =
            (subject.to_string(), value.to_string(), self.parent.clone());
        self.all.push_mut(Fact { kind, subject, value, parent, is_optional: false })
    }
}

pub fn of(document: &Document) -> Vec<Fact> {
    let (program, container) = (document.program(), document.container());
    let mut facts = Facts::default();
    let stage = program.stage.map_or("library", |it| it.name());
    facts.add(ChangeKind::Stage, "stage", stage);
    facts.add(ChangeKind::ShaderModel, "shader model", program.shader_model);
    for entry in &program.entry_points {
        let mut owner = String::new();
        facts.parent = Some("stage".into());
        if program.is_library() {
            let subject = format!("entry point {}", entry.name);
            facts.add(ChangeKind::Export, &subject, entry.stage);
            (facts.parent, owner) = (Some(subject), format!(" of {}", entry.name));
        }
        signatures(&mut facts, entry, &owner, program.flags.native_low_precision());
        for (name, value) in attributes(entry) {
            facts.add(ChangeKind::Attribute, format!("{name}{owner}"), value);
        }
    }
    facts.parent = None;
    for export in &program.exports {
        // Libraries link by the mangled name, which holds the parameters' types.
        let symbol = document.module()[export.function].name.trim_start_matches('\x01');
        facts.add(ChangeKind::Export, format!("exported function {}", export.name), symbol);
    }
    for (id, resource) in program.resources.iter() {
        binding(&mut facts, resource, document.reflection()[id].name.as_deref());
    }
    match container.part(FourCc::RDAT).map(Subobject::all) {
        Some(Ok(all)) => all.iter().for_each(|it| {
            let value = format!("{} {{ {} }}", it.kind, it.members.join(", "));
            facts.add(ChangeKind::Export, format!("subobject {}", it.name), value);
        }),
        Some(Err(error)) => {
            facts.add(ChangeKind::Export, "subobjects", format!("unreadable: {}", error.cause));
        }
        None => {}
    }
    let features = container.part(FourCc(*b"SFI0")).and_then(|it| it.summary().ok());
    if let Some(row) = features.as_ref().and_then(|it| it.first()) {
        facts.add(ChangeKind::Features, "required features", &row.value).is_optional = true;
    }
    match container.part(FourCc::RTS0).map(RootSignature::parse) {
        Some(Ok(signature)) => root_signature(&mut facts, &signature),
        Some(Err(error)) => {
            facts.add(ChangeKind::RootSignature, ROOT, format!("unreadable: {}", error.cause));
        }
        None => {}
    }
    facts.all
}

const ROOT: &str = "root signature";

fn root_signature(facts: &mut Facts, signature: &RootSignature) {
    let kind = ChangeKind::RootSignature;
    facts.add(kind, ROOT, "present");
    facts.parent = Some(ROOT.into());
    facts.add(kind, "root signature version", signature.version);
    let mut clauses = signature.to_hlsl();
    let samplers = clauses.split_off(clauses.len() - signature.samplers.len());
    let parameters = clauses.split_off(clauses.len() - signature.parameters.len());
    for flags in clauses {
        facts.add(kind, "root flags", flags);
    }
    for (name, clauses) in [("root parameter", parameters), ("static sampler", samplers)] {
        for (index, clause) in clauses.into_iter().enumerate() {
            facts.add(kind, format!("{name} {index}"), clause);
        }
    }
}

/// Direct3D links by rows, and ignores the case of semantics.
fn signatures(facts: &mut Facts, entry: &EntryPoint, owner: &str, is_native: bool) {
    let all = &entry.signatures;
    let third = if matches!(entry.state, StageState::Mesh(_)) { "primitive" } else { "patch" };
    for (name, elements) in
        [("input", &all.input), ("output", &all.output), (third, &all.patch_constant)]
    {
        let mut order = Vec::new();
        for element in elements {
            for (row, index) in (0..element.rows).zip(&element.semantic_indices) {
                let semantic = match element.system_value {
                    Some(value) => format!("{value}{index}"),
                    None => format!("{}{index}", element.semantic.to_ascii_uppercase()),
                };
                let value = describe_row(element, row, is_native);
                facts.add(ChangeKind::Signature, format!("{name} {semantic}{owner}"), value);
                order.extend(element.start_row.map(|_| semantic));
            }
        }
        // An order is news only among the same elements.
        let mut members = order.clone();
        members.sort();
        let subject = format!("order of {name} {}{owner}", members.join(", "));
        facts.add(ChangeKind::Signature, subject, order.join(", ")).is_optional = true;
    }
}

fn describe_row(element: &SignatureElement, row: u32, is_native: bool) -> String {
    let scalar = match element.component {
        ComponentType::Bool => "uint",
        ComponentType::F16 if !is_native => "min16float",
        ComponentType::I16 if !is_native => "min16int",
        ComponentType::U16 if !is_native => "min16uint",
        other => other.name(),
    };
    let mut notes = vec![match element.columns {
        1 => scalar.to_owned(),
        columns => format!("{scalar}{columns}"),
    }];
    if let Some(first) = element.start_row {
        let lanes = "xyzw".chars().skip(element.start_column.unwrap_or(0) as usize);
        let mask: String = lanes.take(element.columns as usize).collect();
        notes.push(format!("register {}.{mask}", first.saturating_add(row)));
    }
    notes.extend(Some(element.interpolation.to_string()).filter(|it| !it.is_empty()));
    notes.extend((element.stream != 0).then(|| format!("stream {}", element.stream)));
    notes.join(", ")
}

fn binding(facts: &mut Facts, resource: &Resource, name: Option<&str>) {
    let subject = match resource.register() {
        Some(register) => format!("binding {register}"),
        None => format!("unbound resource {}", name.unwrap_or(&resource.name)),
    };
    let shape = resource.shape;
    // A stripped shader may no longer say how many components an element has.
    let element = shape.element.map(|it| ElementType { count: None, ..it });
    let notes = [
        Some(ResourceShape { element, ..shape }.to_string()),
        match resource.count {
            Some(1) => None,
            Some(count) => Some(format!("array of {count}")),
            None => Some("unbounded array".to_owned()),
        },
        shape.stride.map(|it| format!("stride {it}")),
        shape.size.map(|it| format!("{it} bytes")),
        shape.has_counter.then(|| "with a counter".to_owned()),
        shape.globally_coherent.then(|| "globallycoherent".to_owned()),
    ];
    facts.add(
        ChangeKind::Binding,
        &subject,
        notes.into_iter().flatten().collect::<Vec<_>>().join(", "),
    );
    if let Some(element) = shape.element.filter(|it| it.count.is_some()) {
        let fact = facts.add(ChangeKind::Binding, format!("element of {subject}"), element);
        (fact.parent, fact.is_optional) = (Some(subject), true);
    }
}

/// What an entry point declares, such as its threads or its tessellation, by name.
pub fn attributes(entry: &EntryPoint) -> Vec<(&'static str, String)> {
    let flag = |is_set: bool| is_set.then(|| "set".to_owned());
    let bytes = |size: Option<u32>| size.map(|it| format!("{it} bytes"));
    let waves = entry.wave_size.map(|it| match it.preferred {
        _ if it.min == it.max => it.min.to_string(),
        Some(preferred) => format!("{} to {}, best {preferred}", it.min, it.max),
        None => format!("{} to {}", it.min, it.max),
    });
    let denormals = match entry.denormals {
        DenormalMode::Any => None,
        DenormalMode::Preserve => Some("preserved".to_owned()),
        DenormalMode::Flush => Some("flushed".to_owned()),
    };
    let common = [
        ("threads", entry.thread_group.map(|[x, y, z]| format!("{x} x {y} x {z}"))),
        ("wave size", waves),
        ("early depth and stencil", flag(entry.early_depth_stencil)),
        ("helper lanes in wave operations", flag(entry.waves_include_helper_lanes)),
        ("payload", bytes(entry.payload_size)),
        ("hit attributes", bytes(entry.attribute_size)),
        ("denormals", denormals),
    ];
    let stated = common.into_iter().filter_map(|(name, value)| Some((name, value?)));
    stated.chain(stage_attributes(entry.state)).collect()
}

fn stage_attributes(state: StageState) -> Vec<(&'static str, String)> {
    match state {
        StageState::None => Vec::new(),
        StageState::Geometry(it) => vec![
            ("input primitive", primitive(it.input)),
            ("most vertices", it.max_vertices.to_string()),
            ("streams", format!("{:#06b}", it.stream_mask)),
            ("output topology", it.topology.map_or("none", |it| it.name()).to_owned()),
            ("instances", it.instances.to_string()),
        ],
        StageState::Hull(it) => vec![
            ("input control points", it.input_control_points.to_string()),
            ("output control points", it.output_control_points.to_string()),
            ("domain", it.domain.to_string()),
            ("partitioning", it.partitioning.to_string()),
            ("output topology", it.output_primitive.to_string()),
            ("largest tessellation factor", it.max_tessellation_factor.to_string()),
        ],
        StageState::Domain(it) => vec![
            ("input control points", it.input_control_points.to_string()),
            ("domain", it.domain.to_string()),
        ],
        StageState::Mesh(it) => vec![
            ("most vertices", it.max_vertices.to_string()),
            ("most primitives", it.max_primitives.to_string()),
            ("output topology", it.topology.to_string()),
        ],
        StageState::Node(it) => vec![
            ("launch", it.launch.to_string()),
            ("program entry", it.is_program_entry.to_string()),
        ],
    }
}

fn primitive(input: InputPrimitive) -> String {
    match input {
        InputPrimitive::Point => "point".into(),
        InputPrimitive::Line => "line".into(),
        InputPrimitive::Triangle => "triangle".into(),
        InputPrimitive::LineWithAdjacency => "lineadj".into(),
        InputPrimitive::TriangleWithAdjacency => "triangleadj".into(),
        InputPrimitive::Patch(points) => format!("patch of {points}"),
    }
}
