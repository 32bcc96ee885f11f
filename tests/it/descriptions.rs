//! Descriptions as files: what `--save-inputs` writes, what a release wrote, and what is rejected.

use std::fs;
use std::path::Path;

use crate::support::{Ran, dxlens_with, files_under, fixture};

const OWN_REGISTERS: &str =
    "fixtures/linking/own-registers.vs_6_0.dxil fixtures/linking/own-registers.ps_6_0.dxil";

/// Runs on the interpreter, and gives the name and bytes of each output.
fn outputs(arguments: &str, path: &Path) -> (Ran, Vec<(String, Vec<u8>)>) {
    let folder = tempfile::tempdir().unwrap();
    let line = format!("run --engine cpu --save {} {arguments}", folder.path().display());
    let ran = dxlens_with(&line, &[path]).exits(0);
    let read =
        |path: &Path| (path.file_name().unwrap().display().to_string(), fs::read(path).unwrap());
    (ran, files_under(folder.path(), "bin").iter().map(|path| read(path)).collect())
}

/// Saves generated inputs, and checks that they give the same outputs when they are loaded.
fn saved(shaders: &str) -> (Ran, String) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("inputs.yaml");
    let (ran, generated) = outputs(&format!("{shaders} --size 4 --save-inputs"), &path);
    assert!(!generated.is_empty());
    let loaded = outputs(&format!("{shaders} --inputs"), &path).1;
    for (name, bytes) in generated {
        // Root constants lose the padding of their last row.
        let kept = if name == "Constants.bin" { &bytes[..4] } else { &bytes };
        assert!(loaded.contains(&(name.clone(), kept.to_vec())), "{name}");
    }
    (ran, fs::read_to_string(path).unwrap())
}

#[test]
fn inputs_for_a_root_signature_are_saved_in_the_suites_dialect() {
    for (name, has_parameters) in [("one-table", false), ("root-parameters", true)] {
        let (ran, text) = saved(&format!("fixtures/generated/{name}.dxil"));
        assert!(!text.contains("BindByRegister") && !ran.stderr.contains("cannot"), "{text}");
        assert_eq!(text.contains("RootParameters"), has_parameters, "{text}");
    }
}

#[test]
fn each_stage_gets_generated_inputs_of_its_own() {
    let (ran, text) = saved(OWN_REGISTERS);
    ran.says("the offload suite cannot run it, since it has `Visibility`");
    let counts = ["Visibility: Vertex", "Visibility: Pixel", "Name: Shared, Kind"];
    assert_eq!(counts.map(|it| text.matches(it).count()), [2, 2, 1], "{text}");
}

#[test]
fn a_kind_or_a_stride_that_contradicts_the_shader_is_rejected() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("inputs.yaml");
    let extent = "OutputProps: { Width: 2, Height: 1, Depth: 1 }";
    for (buffer, kind, message) in [
        (extent, "RWTexture2D", "`Kind: RWTexture2D`, but the compute shader declares u0"),
        ("Channels: 1", "RWBuffer", "`Kind: RWBuffer`, but"),
        ("Stride: 8", "RWStructuredBuffer", "`Stride: 8`, but"),
    ] {
        let text = format!(
            "Shaders: [{{ Stage: Compute, Entry: main }}]
Buffers: [{{ Name: Out, Format: UInt32, FillSize: 8, {buffer} }}]
DescriptorSets:
  - Resources: [{{ Name: Out, Kind: {kind}, DirectXBinding: {{ Register: 0, Space: 0 }} }}]"
        );
        fs::write(&path, text).unwrap();
        for engine in ["cpu", "gpu"].iter().take(1 + usize::from(cfg!(feature = "gpu"))) {
            let line = format!("run fixtures/generated/one-table.dxil --engine {engine} --inputs");
            dxlens_with(&line, &[&path]).exits(2).says("inputs.yaml:4").says(message);
        }
    }
}

/// Each was written by `run --size 4 --save-inputs` of version 0.1.0, and its outputs by `--save`.
#[test]
fn descriptions_that_a_release_saved_give_the_same_outputs() {
    for (name, shaders) in [
        ("root-parameters", "fixtures/generated/root-parameters.dxil"),
        ("heaps", "fixtures/generated/heaps.dxil"),
        ("fitted", "fixtures/linking/fitted.vs_6_0.dxil fixtures/linking/fitted.ps_6_0.dxil"),
    ] {
        let folder = fixture("released").join(name);
        let (_, found) = outputs(&format!("{shaders} --inputs"), &folder.join("inputs.yml"));
        assert_eq!(found.len(), files_under(&folder, "bin").len());
        for (file, bytes) in found {
            assert_eq!(bytes, fs::read(folder.join(&file)).unwrap(), "{name}/{file}");
        }
    }
}
