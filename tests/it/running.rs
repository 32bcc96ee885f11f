//! `dxlens run`, `check --pipeline` and the GPU process behind them.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::support::{Ran, command, dxlens_with, fixture};

const BUFFERS: &str = "fixtures/running/awkward-buffers.dxil";
const DRAW: &str = "fixtures/running/draw.ps_6_0.dxil fixtures/running/draw.vs_6_0.dxil";
const SPIN: &str = "\
Shaders: [{ Stage: Compute, Entry: main }]
Buffers: [{ Name: Data, Format: UInt32, Data: [4000000000, 1] }]
DispatchParameters: { DispatchGroupCount: [65535, 1000, 1] }
DescriptorSets:
  - Resources: [{ Name: Data, Kind: RWStructuredBuffer, DirectXBinding: { Register: 0, Space: 0 } }]
";

fn run_on(arguments: &str, description: &str) -> Ran {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("inputs.yaml");
    fs::write(&path, description).unwrap();
    dxlens_with(&format!("run {arguments} --inputs"), &[&path])
}

/// A fixture's description with one change.
fn edited(name: &str, from: &str, to: &str) -> String {
    let text = fs::read_to_string(fixture(&format!("running/{name}.yaml"))).unwrap();
    assert!(text.contains(from), "{from}");
    text.replacen(from, to, 1)
}

#[test]
fn a_mismatch_names_the_buffer_the_element_and_both_values() {
    let description = edited("awkward-buffers", "[50, 107, 9]", "[50, 108, 9]");
    let ran = run_on(BUFFERS, &description).exits(1);
    ran.prints("Twice[1] is 107, expected 108")
        .prints("passed     Short")
        .prints("1 of 2 results passed");
    let record = run_on(&format!("{BUFFERS} --json"), &description).exits(1).json().remove(0);
    assert_eq!(record["status"], "mismatch");
    assert_eq!(record["results"][0]["mismatches"][0]["element"], 1);
}

#[test]
fn final_bytes_and_counters_are_saved() {
    let folder = tempfile::tempdir().unwrap();
    let line = format!("run {BUFFERS} --inputs fixtures/running/awkward-buffers.yaml --save");
    let ran = dxlens_with(&line, &[folder.path()]).exits(0).prints("Twice is 2");
    ran.says("Short is padded with zeros from 6 to 8 bytes");
    let saved = |name| fs::read(folder.path().join(name)).unwrap();
    assert_eq!(saved("Short.bin"), [1, 0, 2, 0, 3, 0]);
    assert_eq!(saved("Twice.counter.bin"), [2, 0, 0, 0]);
    assert!(saved("Empty.bin").is_empty());
}

#[test]
fn a_description_that_does_not_fit_its_shaders_names_the_line() {
    for (files, name, from, to, message) in [
        (
            BUFFERS,
            "awkward-buffers",
            "Format: UInt16, ",
            "",
            "inputs.yaml:7: Buffers: `Format` is missing",
        ),
        (
            BUFFERS,
            "awkward-buffers",
            "Register: 1",
            "Register: 2",
            "inputs.yaml:17: DescriptorSets: t1 is missing",
        ),
        (
            BUFFERS,
            "awkward-buffers",
            "HasCounter: true, ",
            "",
            "inputs.yaml:21: the shader needs u0 to be a buffer with `HasCounter",
        ),
        (DRAW, "draw", "Name: TAG", "Name: TAG1", "VertexAttributes: `TAG0` is missing"),
        (BUFFERS, "draw", "", "", "inputs.yaml:3: a vertex shader is missing"),
    ] {
        run_on(files, &edited(name, from, to)).exits(2).says(message);
    }
}

#[test]
fn a_format_flag_wins_over_the_description() {
    let description = edited("awkward-buffers", "[1, 2, 0]", "[0x0201, 0, 0]");
    let ran = run_on(&format!("{BUFFERS} --format u1=r8uint"), &description).exits(1);
    ran.prints("Short[1] is 3, expected 2");
}

#[test]
fn sampler_state_that_webgpu_lacks_is_applied_in_code() {
    let description = "\
Shaders: [{ Stage: Compute, Entry: main }]
Buffers:
  - { Name: Ramp, Format: Float32, Data: [1], OutputProps: { Width: 1, Height: 1, Depth: 1 } }
  - { Name: Out, Format: Float32, FillSize: 4 }
Samplers: [{ Name: Odd, STATE }]
DescriptorSets:
  - Resources:
    - { Name: Ramp, Kind: Texture2D, DirectXBinding: { Register: 0, Space: 0 } }
    - { Name: Odd, Kind: Sampler, DirectXBinding: { Register: 0, Space: 0 } }
    - { Name: Out, Kind: RWBuffer, DirectXBinding: { Register: 0, Space: 0 } }
";
    let run = |state| {
        run_on(
            "fixtures/running/sample.dxil --profile browser",
            &description.replace("STATE", state),
        )
    };
    run("MinFilter: Nearest, MagFilter: Nearest").exits(0).prints("no Results");
    for state in ["MipLODBias: 1", "Address: MirrorOnce", "Address: Border"] {
        let line = "fixtures/running/sample.dxil --profile browser --engine both";
        run_on(line, &description.replace("STATE", state)).exits(0).prints("the engines agree");
    }
}

#[test]
fn a_shader_that_hangs_costs_one_verdict() {
    let ran = run_on("fixtures/running/spin.dxil --time-limit 0.5", SPIN).exits(1);
    ran.says("time limit of 0.5 s").prints("the run failed");
}

/// Whichever driver this is, the results are right, or the run says why it has none.
fn is_right_or_refused(ran: Ran, cause: &str) {
    if ran.status != Some(0) {
        ran.exits(1).prints("not run: unsupported").says(cause);
    }
}

#[test]
fn a_loop_that_the_driver_cuts_short_is_no_success() {
    let ran = run_on("fixtures/running/long-loop.dxil", &edited("long-loop", "", ""));
    is_right_or_refused(ran, "ends a shader's loops");
    let stages =
        "fixtures/running/loop-shapes.vs_6_0.dxil fixtures/running/loop-shapes.ps_6_0.dxil";
    let run = |turns| run_on(stages, &edited("loop-shapes", "5, 6, 7, 8", turns));
    for turns in ["70000, 6, 7, 8", "5, 300, 7, 8", "5, 6, 70000, 8", "5, 6, 7, 70000"] {
        is_right_or_refused(run(turns), "ends a shader's loops");
    }
    run("65000, 200, 10000, 10000").exits(0);
}

#[test]
fn a_branch_that_the_driver_loses_track_of_is_no_success() {
    for (case, sum) in [(0, 1000), (20, 1020), (99, 1099), (200, 7)] {
        let description = edited("many-cases", "[50, 0]", &format!("[{case}, 0]"));
        let description = description.replace("[50, 1050]", &format!("[{case}, {sum}]"));
        is_right_or_refused(
            run_on("fixtures/running/many-cases.dxil", &description),
            "nest about 80",
        );
    }
}

#[test]
fn a_helper_lane_that_the_driver_takes_for_a_pixel_is_no_success() {
    let stages =
        "fixtures/running/draw.vs_6_0.dxil fixtures/running/edge-helpers.dxil --engine both";
    let run = |size| dxlens_with(&format!("run {stages} --size {size}"), &[]);
    is_right_or_refused(run(16), "gives helper lanes coverage");
    // Alone, it gets a triangle that covers the target, so its only helpers are from clipping.
    dxlens_with("run fixtures/running/edge-helpers.dxil --engine both --size 16", &[]).exits(0);
    let rounded = "run fixtures/running/helper-halves.dxil --engine both --tolerance 0.01";
    dxlens_with(rounded, &[]).exits(0);
}

#[cfg(target_os = "linux")]
#[test]
fn opengl_runs_only_when_it_is_named() {
    let without_vulkan = |flags: &str, backend: Option<&str>| -> Ran {
        let line = format!("run {BUFFERS} --inputs fixtures/running/awkward-buffers.yaml {flags}");
        let mut command = command();
        command.envs(["VK_DRIVER_FILES", "VK_ICD_FILENAMES"].map(|name| (name, "no-such-driver")));
        command.envs(backend.map(|name| ("WGPU_BACKEND", name)));
        command.args(line.split_whitespace()).output().unwrap().into()
    };
    without_vulkan("--engine gpu", None).exits(2).says("no graphics adapter");
    let (unasked, asked) = (without_vulkan("", None), without_vulkan("", Some("gl")));
    if asked.stdout.contains(" on gl") {
        unasked.exits(0).says("the WGSL was not run").prints("2 results passed (interpreter");
    } else {
        unasked.exits(2).says("no graphics adapter");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_known_fault_of_the_back_end_fails_the_run() {
    let name = "fixtures/targets/signed-remainder";
    let mut command = command();
    command.args(["run", &format!("{name}.dxil"), "--inputs", &format!("{name}.yaml")]);
    let ran: Ran = command.env("WGPU_BACKEND", "gl").output().unwrap().into();
    ran.exits(1).prints("not run: unsupported").says("on OpenGL, wgpu leaves `%`");
}

#[test]
fn a_batch_goes_on_after_the_time_limit() {
    let line = format!("check {DRAW} --pipeline --time-limit 0.000001 --jobs 1 --json");
    let records = dxlens_with(&line, &[]).exits(1).json();
    assert_eq!(records.len(), 2);
    for record in records {
        assert_eq!((&record["status"], &record["pipeline"]), (&"ok".into(), &"failed".into()));
        assert!(record["findings"].to_string().contains("time limit"), "{record}");
    }
}

#[test]
fn every_example_creates_a_pipeline_and_the_driver_stays_quiet() {
    let ran =
        dxlens_with("check assets/examples --pipeline --json", &[]).exits(0).says("adapter: ");
    assert_eq!(ran.stderr.lines().count(), 2, "{}", ran.stderr);
    for record in ran.json() {
        assert_eq!(record["pipeline"], "created", "{record}");
        assert!(record["findings"].to_string().contains("assumed-pipeline"), "{record}");
    }
}

#[test]
fn only_gpu_work_needs_an_adapter() {
    let without_adapter = |line: String| -> Ran {
        command()
            .args(line.split(' '))
            .env("WGPU_ADAPTER_NAME", "no such adapter")
            .output()
            .unwrap()
            .into()
    };
    without_adapter(format!("check {BUFFERS}")).exits(0);
    without_adapter(format!("check {BUFFERS} --pipeline")).exits(2).says("no graphics adapter");
    let line = format!("run {BUFFERS} --inputs fixtures/running/awkward-buffers.yaml");
    without_adapter(line).exits(2).says("no graphics adapter");
}

#[test]
fn the_gpu_process_ends_with_its_parent() {
    let mut command = command();
    command.arg("gpu-worker").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut worker = command.spawn().unwrap();
    let mut lines = BufReader::new(worker.stdout.take().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap().contains(r#"{"Opened":{"Ok""#)));
    // A parent that dies closes the pipe in the same way.
    drop(worker.stdin.take());
    assert!(worker.wait().unwrap().success());
}
