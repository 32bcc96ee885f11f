//! `dxlens run --engine cpu`, which needs no adapter.

use std::fs;
use std::path::Path;

use rayon::prelude::*;

use crate::support::{Ran, command, dxlens_with, files_under, fixture, stages_of};

const UNDEFINED: &str = "fixtures/interpreter/undefined.dxil";

/// Runs a shader on one buffer of 128 words that all start as `fill`, and gives their end.
fn run_on_words(arguments: &str, fill: u32) -> (Ran, Vec<u32>) {
    let folder = tempfile::tempdir().unwrap();
    let inputs = folder.path().join("inputs.yaml");
    let description = format!(
        "Shaders: [{{ Stage: Compute, Entry: main }}]
Buffers: [{{ Name: Out, Format: UInt32, Stride: 4, FillSize: 512, FillValue: {fill} }}]
DescriptorSets:
  - Resources: [{{ Name: Out, Kind: RWStructuredBuffer, DirectXBinding: {{ Register: 0, Space: 0 }} }}]"
    );
    fs::write(&inputs, description).unwrap();
    let paths = [&inputs, Path::new("--save"), folder.path()];
    let ran = dxlens_with(&format!("run {arguments} --engine cpu --inputs"), &paths);
    let bytes = fs::read(folder.path().join("Out.bin")).unwrap_or_default();
    (ran, bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect())
}

#[test]
fn every_fixture_gives_its_results_at_several_wave_sizes() {
    let shaders = files_under(&fixture(""), "dxil");
    let descriptions = files_under(&fixture(""), "yaml");
    assert!(descriptions.len() > 80);
    let failure = |(description, size): (&Path, &str)| {
        let mut command = command();
        command.arg("run").args(stages_of(description, &shaders)).arg("--inputs").arg(description);
        command.args(["--engine", "cpu", "--wave-size", size]).env("WGPU_ADAPTER_NAME", "none");
        let ran: Ran = command.output().unwrap().into();
        let is_right = ran.status == Some(0) && !ran.stderr.contains("undefined-value");
        (!is_right)
            .then(|| format!("{} with {size}\n{}{}", description.display(), ran.stderr, ran.stdout))
    };
    let runs =
        descriptions.par_iter().flat_map_iter(|it| ["8", "128"].map(|size| (it.as_path(), size)));
    let failures: Vec<_> = runs.filter_map(failure).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn lanes_part_and_meet_again_at_every_wave_size() {
    for size in [4, 8, 16, 32, 64] {
        let (ran, words) =
            run_on_words(&format!("fixtures/interpreter/reconvergence.dxil --wave-size {size}"), 0);
        ran.exits(0).prints(&format!("waves of {size}"));
        // Each count is a multiple of the number of quads.
        let expected = [[1, 1, 1, 1], [0, 2, 0, 4], [2, 2, 10, 0], [4, 4, 4, 4]];
        let expected = expected.map(|it| it.map(|count| count * size.min(32) / 4).repeat(8));
        assert_eq!(words, expected.concat(), "{size}");
    }
}

#[test]
fn an_undefined_value_that_nothing_uses_is_not_flagged() {
    let (ran, words) = run_on_words(UNDEFINED, 0);
    assert_eq!(ran.exits(0).stderr, "");
    assert_eq!(words[8..12], [0, 1, 2, 7]);
}

#[test]
fn a_mistake_is_flagged_at_its_instruction_with_its_cause() {
    for (mistake, message, cause) in [
        (
            1,
            "[undefined-value]: thread (3, 0, 0) writes to a resource with an undefined",
            "= load i32",
        ),
        (2, "[undefined-value]: thread (0, 0, 0) writes", "waveReadLaneAt"),
        (
            3,
            "[out-of-bounds]: thread (3, 0, 0) writes byte 512 of u0, which has 512",
            "bufferStore",
        ),
        (4, "[undefined-value]: thread (0, 0, 0) writes", "= sdiv i32"),
    ] {
        let ran = run_on_words(UNDEFINED, mistake)
            .0
            .exits(0)
            .says(message)
            .says(cause)
            .says("bufferStore");
        assert_eq!(ran.stderr.matches("warning[").count(), 1, "{}", ran.stderr);
    }
}

#[test]
fn an_endless_loop_ends_at_the_step_budget_or_the_time_limit() {
    let (ran, words) = run_on_words(&format!("{UNDEFINED} --max-steps 1000"), 5);
    ran.exits(1).says("[step-budget]: thread (0, 0, 0) is still running after 1000 steps");
    assert!(words.is_empty());
    let flags = "--max-steps 1000000000000 --time-limit 0.05 --json";
    let record = run_on_words(&format!("{UNDEFINED} {flags}"), 5).0.exits(1).json().remove(0);
    assert_eq!(
        (&record["status"], &record["findings"][0]["code"]),
        (&"failed".into(), &"step-budget".into())
    );
}

#[test]
fn what_the_shader_needs_and_is_not_given_is_named() {
    run_on_words("fixtures/cases/phi-swap.dxil", 0)
        .0
        .exits(2)
        .says("the shader needs t0 to be a StructuredBuffer");
    run_on_words(&format!("{UNDEFINED} --wave-size 12"), 0).0.exits(2).says("expected 4, 8, 16");
}

#[test]
fn it_runs_a_shader_that_the_profile_refuses() {
    let line = "run fixtures/cli/wide-atomics.dxil --profile browser";
    dxlens_with(line, &[]).exits(1).says("no-int64-atomics");
    dxlens_with(&format!("{line} --engine cpu"), &[]).exits(0).prints("interpreter");
}
