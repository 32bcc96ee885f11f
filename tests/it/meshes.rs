//! Mesh and amplification shaders in the interpreter, and generated inputs for the stages between
//! the vertex and the pixel shader.

use std::fs;
use std::path::Path;

use crate::support::{Ran, dxlens_with};

const AMPLIFICATION: &str = "fixtures/mesh/draw.as_6_5.dxil";
const MESH: &str = "fixtures/mesh/draw.ms_6_5.dxil";
const PIXEL: &str = "fixtures/mesh/draw.ps_6_5.dxil";
const HULL: &str = "fixtures/harness/tessellated.hs_6_0.dxil";
const DOMAIN: &str = "fixtures/harness/tessellated.ds_6_0.dxil";
const GEOMETRY: &str = "fixtures/harness/draw.gs_6_0.dxil";

fn run_on(arguments: &str, description: &str) -> Ran {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("inputs.yaml");
    fs::write(&path, description).unwrap();
    dxlens_with(&format!("run {arguments} --engine cpu --inputs"), &[&path])
}

/// The rows of one output of a run on generated inputs, without the heading and the row numbers.
fn table(shaders: &str, name: &str) -> Vec<Vec<f64>> {
    let folder = tempfile::tempdir().unwrap();
    let line = format!("run {shaders} --engine cpu --save-as csv --save");
    dxlens_with(&line, &[folder.path()]).exits(0);
    let text = fs::read_to_string(folder.path().join(name).with_extension("csv")).unwrap();
    let row = |line: &str| line.split(',').skip(1).map(|it| it.trim().parse().unwrap()).collect();
    text.lines().skip(1).map(row).collect()
}

fn with_mistake(mistake: u32, flags: &str) -> Ran {
    let description = format!(
        "Shaders: [{{ Stage: Mesh, Entry: main }}]
Buffers:
  - {{ Name: Given, Format: UInt32, Data: [{mistake}] }}
  - {{ Name: Vertices, Format: Hex32, FillSize: 0 }}
  - {{ Name: Triangles, Format: Hex32, FillSize: 0 }}
Bindings: {{ Payload: Given, VertexOutputs: Vertices, PrimitiveOutputs: Triangles }}
DescriptorSets: []"
    );
    run_on(&format!("fixtures/mesh/mistakes.dxil {flags}"), &description).exits(0)
}

#[test]
fn a_groupshared_payload_reaches_the_pixels_at_any_wave_size() {
    let description = "\
Shaders: [{ Stage: Amplification, Entry: main }, { Stage: Mesh, Entry: main }, { Stage: Pixel, Entry: main }]
Buffers:
  - { Name: Target, Format: Float32, Channels: 4, FillSize: 64, OutputProps: { Width: 4, Height: 1, Depth: 1 } }
  - { Name: Expected, Format: Float32, Data: [0.5, 4, 289, 40,  0, 0, 0, 0,  4, 0.5, 361, 42,  0, 0, 0, 0] }
Bindings: { RenderTarget: Target }
Results: [{ Result: Pixels, Rule: BufferExact, Actual: Target, Expected: Expected }]
DescriptorSets: []";
    for size in [4, 32] {
        let ran =
            run_on(&format!("{AMPLIFICATION} {MESH} {PIXEL} --wave-size {size}"), description);
        let ran = ran.exits(0).prints("1 of 1 result passed");
        assert!(
            !ran.stderr.contains("race") && !ran.stderr.contains("undefined"),
            "{}",
            ran.stderr
        );
    }
}

#[test]
fn a_culled_primitive_is_listed_and_not_drawn() {
    let description = "\
Shaders: [{ Stage: Mesh, Entry: main }]
Buffers:
  - { Name: Depth, Format: Float32, FillSize: 16, OutputProps: { Width: 4, Height: 1, Depth: 1 } }
  - { Name: Triangles, Format: UInt32, FillSize: 0 }
DispatchParameters: { DispatchGroupCount: [2, 1, 1] }
Bindings: { DepthBuffer: Depth, PrimitiveOutputs: Triangles }
DescriptorSets: []";
    run_on("fixtures/mesh/culled.dxil", description)
        .exits(0)
        .prints("[0] group 0; index 0; thread 2; vertices 0, 1, 2; SV_CullPrimitive 0")
        .prints("[1] group 1; index 0; thread 2; vertices 0, 1, 2; SV_CullPrimitive 1");
    let drawn = |mistake: u32| {
        let description = format!(
            "Shaders: [{{ Stage: Mesh, Entry: main }}]
Buffers:
  - {{ Name: Given, Format: UInt32, Data: [{mistake}] }}
  - {{ Name: Depth, Format: Float32, FillSize: 8, OutputProps: {{ Width: 1, Height: 2, Depth: 1 }} }}
  - {{ Name: Expected, Format: Float32, Data: [0, 1] }}
Bindings: {{ Payload: Given, DepthBuffer: Depth }}
Results: [{{ Result: Depths, Rule: BufferExact, Actual: Depth, Expected: Expected }}]
DescriptorSets: []"
        );
        run_on("fixtures/mesh/mistakes.dxil", &description)
    };
    drawn(0).exits(0);
    drawn(5).exits(1).prints("mismatch");
}

#[test]
fn a_mesh_shaders_mistakes_are_flagged() {
    for flags in ["--wave-size 4", "--wave-size 128"] {
        let ran = with_mistake(0, flags).prints("64 vertices, 62 triangles");
        assert_eq!(ran.prints("[2] group 0; index 2; thread 2; SV_Position -0.9375, 1").stderr, "");
    }
    with_mistake(1, "").says("[data-race]").says("of `heights`, which thread");
    with_mistake(2, "")
        .says("thread 0 of group 0 sets the vertex count to 65, and there is room for 64");
    with_mistake(3, "")
        .says("thread 63 of group 0 writes vertex 63, and SetMeshOutputCounts gave 63")
        .says("thread 61 of group 0 makes a primitive of vertex 63")
        .prints("63 vertices, 61 triangles");
    with_mistake(4, "").says("primitive 60 of group 0 is left out").prints("60 triangles");
}

#[test]
fn a_lone_amplification_shader_lists_its_launches_with_their_payloads() {
    let launches = table("fixtures/mesh/local-payload.dxil", "Launches");
    assert_eq!(launches.len(), 8);
    assert_eq!(launches[7], [3.0, 1.0, 0.0, 1.0, 2.0, 3.0, 3.0, 2f64.powi(40)]);
    let squares = (0..20).map(|it| f64::from(it * it));
    let launch = [0.0, 0.0, 0.0, 3.0, 1.0, 1.0].into_iter().chain(squares).chain([0.5]);
    assert_eq!(table(AMPLIFICATION, "Launches"), [Vec::from_iter(launch)]);
}

#[test]
fn a_mesh_shader_gets_its_payload_from_its_amplification_shader_or_a_generated_one() {
    let both = table(&format!("{AMPLIFICATION} {MESH}"), "MeshPrimitives");
    let row = |group, square| vec![group, 0.0, 0.0, 0.0, 1.0, 2.0, square, 40.0 + group];
    assert_eq!(both, [row(0.0, 289.0), row(2.0, 361.0)]);
    assert_eq!(table(MESH, "MeshPrimitives")[..2], [row(0.0, 17.0), row(2.0, 19.0)]);
}

#[test]
fn lone_tessellation_shaders_get_patches() {
    let constants = table(HULL, "patch_data");
    assert_eq!(constants.len(), 128);
    assert_eq!(constants[5], [10.0, 2.0, 2.0, 2.0, 2.0, 2.0, 8.0]);
    // The fourth patch's second point, of 25.
    let point = &table(DOMAIN, "output_vertices")[76];
    assert_eq!([point[2], point[4], point[6]], [1.5, 0.25, 3.0]);
    dxlens_with(&format!("run {DOMAIN} --engine cpu"), &[])
        .prints("output_vertices: 3200 vertices, 4096 triangles");
}

#[test]
fn positions_are_saved_as_a_picture() {
    for (shader, name) in [(MESH, "MeshVertices"), (GEOMETRY, "stream0")] {
        let folder = tempfile::tempdir().unwrap();
        let line = format!("run {shader} --engine cpu --save-as png --save");
        dxlens_with(&line, &[folder.path()]).exits(0);
        let picture =
            image::open(folder.path().join(name).with_extension("png")).unwrap().to_rgb8();
        let lit = picture.pixels().filter(|it| it.0[2] > 50).count();
        assert!(lit > 1000, "{shader}: {lit}");
    }
}

#[test]
fn generated_inputs_give_the_same_outputs_once_saved() {
    let pipeline = format!("{AMPLIFICATION} {MESH} {PIXEL}");
    for shaders in [AMPLIFICATION, MESH, &pipeline, HULL, DOMAIN, GEOMETRY] {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("inputs.yaml");
        let run = |flag: &str, path: &Path| {
            dxlens_with(&format!("run {shaders} --engine cpu {flag}"), &[path]).exits(0).stdout
        };
        assert_eq!(run("--save-inputs", &path), run("--inputs", &path), "{shaders}");
    }
}

#[cfg(feature = "gpu")]
#[test]
fn both_engines_agree_on_generated_primitives() {
    for shader in [HULL, DOMAIN, GEOMETRY] {
        dxlens_with(&format!("run {shader} --engine both"), &[]).exits(0).prints("agree");
    }
}
