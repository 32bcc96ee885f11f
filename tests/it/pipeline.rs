//! Both engines go through one fixed-function pipeline, so they refuse the same mistakes.

use std::fs;

use crate::support::{dxlens_with, fixture};

const ENGINES: [&str; 2] = ["cpu", "gpu"];

#[test]
fn a_semantic_that_the_stage_before_lacks_fails() {
    let later = "fixtures/harness/adjacency.gs_6_0.dxil fixtures/harness/adjacency.ps_6_0.dxil";
    for engine in ENGINES {
        let line = format!("run fixtures/library/unshaded.dxil {later} --engine {engine} --inputs");
        dxlens_with(&line, &[&fixture("harness/adjacency.yaml")])
            .exits(1)
            .says("the geometry shader takes SHADE0, which the stage before it does not write");
    }
}

#[test]
fn a_hit_group_of_the_wrong_type_fails() {
    let (text, folder) =
        (fs::read_to_string(fixture("rays/pipeline.yaml")).unwrap(), tempfile::tempdir().unwrap());
    let path = folder.path().join("inputs.yaml");
    fs::write(
        &path,
        text.replacen(
            "[{ ShaderName: Crates }, { ShaderName: Sheets }",
            "[{ ShaderName: Sheets }, { ShaderName: Crates }",
            1,
        ),
    )
    .unwrap();
    for engine in ENGINES {
        dxlens_with(
            &format!("run fixtures/rays/pipeline.dxil --engine {engine} --inputs"),
            &[&path],
        )
        .exits(1)
        .says("has the wrong Type for its geometry");
    }
}
