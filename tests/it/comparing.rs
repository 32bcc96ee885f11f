//! `dxlens run` on generated inputs, and `--engine both`.

use std::fs;

use crate::support::{Ran, dxlens_with};

fn both(arguments: &str) -> Ran {
    dxlens_with(&format!("run --engine both --profile adapter {arguments}"), &[])
}

fn floats(bytes: &[u8]) -> Vec<f32> {
    bytes.as_chunks().0.iter().map(|&word| f32::from_le_bytes(word)).collect()
}

#[test]
fn the_engines_agree_on_each_kind_of_pipeline() {
    for (files, output) in [
        ("assets/examples/blur-compute.dxil", "blurred (1024 numbers written)"),
        ("assets/examples/particles-compute.dxil", "survivors"),
        ("assets/examples/lit-pixel.dxil", "Target0 (1024 numbers written)"),
        ("assets/examples/skinned-vertex.dxil", "VertexOutputs"),
        ("assets/examples/skinned-vertex.dxil assets/examples/lit-pixel.dxil", "Target0"),
        ("fixtures/generated/roles.dxil", "u0 (1024 numbers written)"),
        ("fixtures/generated/heaps.dxil", "result (8 numbers written)"),
        ("fixtures/operations/sampler-from-resource-heap.dxil", ""),
    ] {
        let ran = both(&format!("--size 16 {files}")).exits(0);
        assert!(!ran.stderr.contains("out-of-bounds"), "{files}: {}", ran.stderr);
        ran.prints(&format!("agree      {output}")).prints("the engines agree");
    }
}

#[test]
fn a_lone_pixel_shader_fills_each_target_and_the_depth() {
    for engine in ["gpu", "cpu"] {
        let folder = tempfile::tempdir().unwrap();
        let line = format!("run fixtures/generated/targets.dxil --engine {engine} --save");
        dxlens_with(&line, &[folder.path()]).exits(0);
        let saved = |name: &str| fs::read(folder.path().join(name)).unwrap();
        let (drawn, discarded) = (32 * 7 + 3, 32 * 20 + 20);
        let (colours, depths) = (floats(&saved("Target0.bin")), floats(&saved("Depth.bin")));
        assert_eq!(colours[4 * drawn..][..4], [3.5 / 32.0, 7.5 / 32.0, 0.25, 0.0], "{engine}");
        assert_eq!(saved("Target2.bin")[8 * drawn..][..8], [103, 0, 0, 0, 107, 0, 0, 0]);
        assert_eq!(
            [depths[drawn], depths[discarded], colours[4 * discarded]],
            [7.5 / 32.0, 1.0, 0.0]
        );
    }
}

#[test]
fn a_run_that_writes_nothing_is_inconclusive() {
    both("fixtures/generated/idle.dxil").exits(1).prints("inconclusive: the run changed nothing");
    let record = both("fixtures/generated/idle.dxil --json").exits(1).json().remove(0);
    assert_eq!(record["status"], "inconclusive");
}

#[test]
fn a_difference_names_the_buffer_the_element_and_both_values() {
    // The adapter's waves cannot have both sizes.
    let runs = [4, 128]
        .map(|size| both(&format!("fixtures/generated/lanes.dxil --wave-size {size} --json")));
    let ran = runs.into_iter().find(|ran| ran.status != Some(0)).unwrap().exits(1);
    let record = ran.json().remove(0);
    let buffer = &record["comparison"]["buffers"][0];
    assert_eq!([&record["status"], &buffer["buffer"]], ["differ", "result"]);
    assert_eq!(buffer["differences"][0]["element"], "[0].lanes");
    assert_eq!(buffer["differences"][0]["cpu"], record["comparison"]["wave_size"].to_string());
    assert_eq!(record["comparison"]["causes"], serde_json::json!([]));
}

#[test]
fn saved_inputs_give_the_same_results_as_their_seed() {
    let folder = tempfile::tempdir().unwrap();
    let [inputs, first, second, third] =
        ["inputs.yaml", "a", "b", "c"].map(|it| folder.path().join(it));
    let run = "run assets/examples/blur-compute.dxil --engine cpu";
    let [save, load] = ["--save-inputs", "--inputs"].map(std::path::Path::new);
    dxlens_with(&format!("{run} --size 8 --seed 7 --save"), &[&first, save, &inputs]).exits(0);
    dxlens_with(&format!("{run} --save"), &[&second, load, &inputs]).exits(0);
    dxlens_with(&format!("{run} --size 8 --seed 8 --save"), &[&third]).exits(0);
    let [first, second, third] =
        [first, second, third].map(|it| fs::read(it.join("blurred.bin")).unwrap());
    assert!(first == second && first != third);

    dxlens_with(&format!("{run} --seed 7 --inputs"), &[&inputs]).exits(2);
    dxlens_with(&format!("{run} --save-inputs"), &[folder.path()]).exits(2).says("cannot write");
}

#[test]
fn shaders_that_make_no_pipeline_get_no_inputs() {
    let ran = both("fixtures/generated/idle.dxil fixtures/generated/shade.dxil").exits(2);
    ran.says("not for pixel + compute").says("--inputs");
}
