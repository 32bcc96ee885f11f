//! The stages that WGSL lacks. The harnesses' values are checked by `fixtures/harness`.

use crate::support::dxlens_with;

const MESH_DRAW: &str =
    "fixtures/mesh/draw.as_6_5.dxil fixtures/mesh/draw.ms_6_5.dxil fixtures/mesh/draw.ps_6_5.dxil";

#[test]
fn a_harness_is_labelled_and_calls_a_plain_function() {
    dxlens_with("translate fixtures/harness/hull.dxil --profile browser", &[])
        .exits(0)
        .says("note[harness]")
        .prints("// A harness: WGSL has no hull stage")
        .prints("fn main(primitive: u32, control_point: u32) {")
        .prints("@compute @workgroup_size(3)");
}

#[test]
fn info_gives_the_layout_of_each_buffer() {
    dxlens_with("info fixtures/harness/hull.dxil", &[])
        .exits(0)
        .prints("Harness input input_vertices: 2 records of 16 bytes for each primitive")
        .prints("byte 8  int KEY[2]");
    let info = dxlens_with("info fixtures/harness/strips.dxil --json", &[]).exits(0).json();
    let stream = &info[0]["entries"][0]["harness_buffers"][3];
    assert_eq!(stream["name"], "stream0");
    assert_eq!(stream["records"], 8);
    assert_eq!(stream["fields"][0]["columns"], 2);
}

#[test]
fn mesh_stages_validate_natively_and_are_refused_for_browsers() {
    dxlens_with("check fixtures/mesh", &[]).exits(0);
    dxlens_with("check fixtures/mesh --plain", &[]).exits(0);
    dxlens_with("translate fixtures/mesh/lines.dxil", &[]).prints("@builtin(line_indices)");
    dxlens_with("translate fixtures/mesh/culled.dxil", &[])
        .prints(".cull_primitive = group_id.x == 1;");
    // A half and a 64-bit integer.
    dxlens_with("translate fixtures/mesh/local-payload.dxil", &[])
        .prints("struct TaskData { words: array<u32, 3> }");
    dxlens_with(&format!("check {MESH_DRAW} --profile browser --feature all --json"), &[])
        .exits(1)
        .prints("mesh-shader");
}

#[cfg(feature = "gpu")]
mod running {
    use std::fs;

    use super::*;
    use crate::support::{Ran, fixture};

    fn run_on(shaders: &str, description: &str) -> Ran {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("inputs.yaml");
        fs::write(&path, description).unwrap();
        dxlens_with(&format!("run {shaders} --inputs"), &[&path])
    }

    #[test]
    fn buffers_that_do_not_fit_the_harness_are_named() {
        let text = fs::read_to_string(fixture("harness/domain.yaml")).unwrap();
        for (from, to, message) in [
            ("Data: [1, 0, 1]", "Data: [1, 0]", "has 8 bytes, but needs 4 for each domain point"),
            ("Data: [1, 0, 1]", "Data: [1, 0, 2]", "names patch 2, but the last is 1"),
            (
                "Name: patch_data",
                "Name: other",
                "must hold 1 record of 16 bytes for each primitive",
            ),
            (
                "Buffers:",
                "DispatchParameters: { DispatchGroupCount: [1, 1, 1] }\nBuffers:",
                "from Buffers alone",
            ),
        ] {
            run_on("fixtures/harness/domain.dxil", &text.replacen(from, to, 1))
                .exits(2)
                .says(message);
        }
    }

    #[test]
    #[ignore = "needs an adapter with mesh shaders: run under scripts/with-lavapipe"]
    fn a_mesh_pipeline_draws_its_payload() {
        let description = "\
Shaders:
  - { Stage: Amplification, Entry: main }
  - { Stage: Mesh, Entry: main }
  - { Stage: Pixel, Entry: main }
Buffers:
  - { Name: Target, Format: Float32, Channels: 4, FillSize: 64, OutputProps: { Width: 4, Height: 1, Depth: 1 } }
  - Name: Expected
    Format: Float32
    Data: [0.5, 4, 289, 40,  0, 0, 0, 0,  4, 0.5, 361, 42,  0, 0, 0, 0]
Bindings: { RenderTarget: Target }
Results: [{ Result: Pixels, Rule: BufferExact, Actual: Target, Expected: Expected }]
DescriptorSets: []
";
        run_on(MESH_DRAW, description).exits(0).prints("1 of 1 result passed");
        dxlens_with("check fixtures/mesh --pipeline", &[]).exits(0);
    }
}
