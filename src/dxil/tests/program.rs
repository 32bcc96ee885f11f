use super::*;
use crate::bitcode::{ConstKind, Constant, InstKind, Metadata, MetadataId, Operand};

#[test]
fn a_pixel_shader_has_its_signatures() {
    let pixel = Fixture::open("pixel");
    let entry = pixel.entry("main");
    assert_eq!((pixel.program.target.as_str(), entry.stage), ("ps_6_6", Stage::Pixel));
    assert!(entry.early_depth_stencil);

    let uv = SignatureElement {
        id: 0,
        semantic: "TEXCOORD".into(),
        semantic_indices: vec![3, 4],
        system_value: None,
        component: ComponentType::F32,
        interpolation: Interpolation::NoPerspectiveCentroid,
        rows: 2,
        columns: 2,
        start_row: Some(0),
        start_column: Some(0),
        stream: 0,
    };
    assert_eq!(entry.signatures.input[0], uv);
    let outputs = entry.signatures.output.iter();
    let mut outputs: Vec<_> =
        outputs.map(|e| (e.system_value, e.start_row, e.start_column)).collect();
    outputs.sort();
    let coverage = (Some(SystemValue::Coverage), None, None);
    assert_eq!(outputs, [coverage, (Some(SystemValue::Target), Some(1), Some(0))]);
}

#[test]
fn a_register_finds_the_range_that_holds_it() {
    let pixel = Fixture::open("pixel");
    for (register, expected) in [
        ("t0", Some("Texture2DMS<int2, 4>")),
        ("t3", None),
        ("t2,space1", None),
        ("t9000,space1", Some("Texture2D<float4>")),
        ("s2", Some("SamplerComparisonState")),
        ("u1", Some("RWStructuredBuffer")),
        ("u2", Some("RasterizerOrderedTexture2D<uint>")),
        ("u5", Some("RWBuffer<uint2>")),
        ("u6", None),
    ] {
        let found = pixel.at(register).map(|resource| resource.shape.to_string());
        assert_eq!(found.as_deref(), expected, "{register}");
    }
    let (points, totals) = (pixel.at("u1").unwrap(), pixel.at("u4").unwrap());
    assert_eq!((points.shape.stride, points.shape.has_counter), (Some(12), true));
    assert!(totals.shape.globally_coherent && totals.has_64_bit_atomics);
    assert_eq!(pixel.at("t3,space1").unwrap().count, None);
    assert_eq!(pixel.at("b0").unwrap().shape.size, Some(12));
}

fn calls(module: &Module) -> impl Iterator<Item = &InstKind> {
    let bodies = module.functions.iter().filter_map(|function| function.body.as_ref());
    let kinds = bodies.flat_map(|body| &body.insts).map(|inst| &inst.kind);
    kinds.filter(|kind| dx_call(module, kind).is_some())
}

#[test]
fn annotations_agree_with_declarations() {
    let Fixture { module, program, .. } = &Fixture::open("pixel");
    let annotated: Vec<_> = calls(module)
        .filter_map(|call| match dx_call(module, call)?.unwrap() {
            (DxOp::AnnotateHandle, &[_, properties]) => {
                let word = |at| module.const_member(properties, at).unwrap() as u32;
                ResourceShape::from_properties([word(0), word(1)])
            }
            _ => None,
        })
        .collect();
    assert_eq!(program.resources.len(), 7);
    for (_, resource) in program.resources.iter().filter(|(_, r)| !r.has_64_bit_atomics) {
        assert!(
            annotated.contains(&resource.shape),
            "{:?} is not in {annotated:?}",
            resource.shape
        );
    }
}

#[test]
fn a_call_is_checked_against_the_table() {
    let mut module = Fixture::open("geometry").module;
    let is_emit =
        |call: &&InstKind| matches!(dx_call(&module, call), Some(Ok((DxOp::EmitStream, _))));
    let call = calls(&module).find(is_emit).unwrap().clone();
    let Some(Operand::Const(opcode)) = call.operands().next() else { panic!("no opcode") };
    for (kind, error) in [
        (ConstKind::Int(54), DxCallError::WrongArity { op: DxOp::Dot2, found: 1 }),
        (ConstKind::Int(226), DxCallError::UnknownOpcode(226)),
        (ConstKind::Int(5000), DxCallError::UnknownOpcode(5000)),
        (ConstKind::Undef, DxCallError::NoOpcode),
    ] {
        module.constants[opcode.index()].kind = kind;
        assert_eq!(dx_call(&module, &call), Some(Err(error)));
    }
}

#[test]
fn a_geometry_shader_has_its_streams() {
    let geometry = Fixture::open("geometry");
    let entry = geometry.entry("main");
    let state = GeometryState {
        input: InputPrimitive::LineWithAdjacency,
        max_vertices: 5,
        stream_mask: 0b11,
        topology: Some(StreamTopology::PointList),
        instances: 2,
    };
    assert_eq!(entry.state, StageState::Geometry(state));
    assert_eq!(entry.signatures.output.iter().map(|e| e.stream).collect::<Vec<_>>(), [0, 1]);
}

#[test]
fn each_shader_of_a_library_has_its_properties() {
    let library = Fixture::open("library");
    assert!(library.program.is_library());
    assert_eq!(library.program.entry_points.len(), 7);
    let exports: Vec<_> = library.program.exports.iter().map(|export| &export.name).collect();
    assert_eq!(exports, ["twice"]);

    let hit = library.entry("hit");
    assert!(hit.raw_name.starts_with("\x01?hit@@"));
    assert_eq!(
        (hit.stage, hit.payload_size, hit.attribute_size),
        (Stage::ClosestHit, Some(12), Some(8))
    );

    let count = library.entry("count");
    assert_eq!(count.thread_group, Some([8, 4, 2]));
    assert_eq!(count.wave_size, Some(WaveSize { min: 8, max: 32, preferred: Some(16) }));

    let StageState::Hull(hull) = library.entry("hull").state else { panic!("no hull state") };
    assert_eq!(demangle(&library.module[hull.patch_constant_function].name), "factors");
    assert_eq!((hull.input_control_points, hull.output_control_points), (4, 3));
    assert_eq!(hull.partitioning, Partitioning::FractionalOdd);
    assert_eq!(hull.output_primitive, TessellatorOutput::TriangleCounterclockwise);
    assert_eq!(hull.max_tessellation_factor, 9.0);

    let domain = DomainState { domain: TessellatorDomain::Triangle, input_control_points: 3 };
    assert_eq!(library.entry("tessellated").state, StageState::Domain(domain));

    let (amplify, mesh) = (library.entry("amplify"), library.entry("mesh"));
    assert_eq!((amplify.thread_group, amplify.payload_size), (Some([2, 1, 1]), Some(8)));
    assert_eq!((mesh.thread_group, mesh.payload_size), (Some([3, 1, 1]), Some(8)));
    let state = MeshState { max_vertices: 6, max_primitives: 7, topology: MeshTopology::Line };
    assert_eq!(mesh.state, StageState::Mesh(state));
    assert_eq!(mesh.signatures.patch_constant[0].semantic, "ID");

    let node = NodeState { launch: NodeLaunch::Coalescing, is_program_entry: true };
    assert_eq!(library.entry("node").state, StageState::Node(node));
}

#[test]
fn a_library_finds_its_resources_by_variable() {
    let library = Fixture::open("library");
    let resources = &library.program.resources;
    for (name, register) in [("bound", Some("u2,space3")), ("unbound", None)] {
        let id = library.named(name);
        assert_eq!(resources.by_global(resources[id].global.unwrap()), Some(id));
        assert_eq!(resources[id].register(), register.map(|text| text.parse().unwrap()));
    }
}

#[test]
fn a_module_that_is_not_dxil_is_refused() {
    let error = Program::read(&Module::default()).unwrap_err();
    assert_eq!(error.to_string(), "the module has no dx.shaderModel, so it is not DXIL");
}

/// Damages each piece of metadata and each integer in turn.
#[test]
fn damaged_metadata_is_an_error_or_a_program_within_its_limits() {
    let mut errors = 0;
    let mut check = |module: &Module| match Program::read(module) {
        Err(_) => errors += 1,
        Ok(program) => {
            for element in program.entry_points.iter().flat_map(|entry| &entry.signatures.input) {
                assert!(element.start_row.unwrap_or(0) + element.rows <= 32);
                assert_eq!(element.semantic_indices.len(), element.rows as usize);
            }
        }
    };
    for name in ["pixel", "library"] {
        let mut module = Fixture::open(name).module;
        for at in 0..module.metadata.len() {
            let start = module.tuple_operands.len() as u32;
            module.tuple_operands.extend([Some(MetadataId(at as u32)); 12]);
            let operands = bitcode::TupleOperands { start, end: start + 12 };
            let cycle = Metadata::Node { operands, distinct: false };
            let original = module.metadata[at].clone();
            for damage in [Metadata::String(Default::default()), cycle, original] {
                module.metadata[at] = damage;
                check(&module);
            }
        }
        for at in 0..module.constants.len() {
            let Constant { kind: ConstKind::Int(original), .. } = module.constants[at] else {
                continue;
            };
            for value in [0, 0x7f, 0xffff_fffe, original] {
                module.constants[at].kind = ConstKind::Int(value);
                check(&module);
            }
        }
    }
    assert!(errors > 100, "{errors}");
}
