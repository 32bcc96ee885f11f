//! `translate`, and the flags that shape a translation.

use std::fs;

use super::*;
use crate::support::root;

#[test]
fn wgsl_goes_to_standard_output_or_to_a_file() {
    let wgsl = run(&format!("translate {SCALE}")).exits(0).prints("@compute").stdout;
    naga::front::wgsl::parse_str(&wgsl).unwrap();
    assert_eq!(run(&format!("translate {SCALE} --target wgsl -o -")).exits(0).stdout, wgsl);

    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("out.wgsl");
    assert_eq!(dxlens_with(&format!("translate {SCALE} -o"), &[&out]).exits(0).stdout, "");
    assert_eq!(fs::read_to_string(out).unwrap(), wgsl);
}

#[test]
fn a_repeated_refusal_is_said_once_with_its_lines_and_writes_no_code() {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("out.wgsl");
    fs::write(&out, "precious").unwrap();
    let line = format!("translate {WIDE_ATOMICS} --profile browser");
    dxlens_with(&format!("{line} -o"), &[&out]).exits(1);
    assert_eq!(fs::read_to_string(out).unwrap(), "precious");

    let ran =
        run(&line).exits(1).says("wide-atomics.dxil (listing):").says("^^^ at bit ").says("help: ");
    assert_eq!(ran.stdout, "");
    let listing = run(&format!("dis {WIDE_ATOMICS}")).stdout;
    let is_atomic = |line: &&str| line.contains("call i64 @dx.op.atomicBinOp");
    let atomics: Vec<_> = (1..).zip(listing.lines()).filter(|(_, line)| is_atomic(line)).collect();
    let [(first, text), (second, _)] = atomics[..] else { panic!("{atomics:?}") };
    assert_eq!(ran.stderr.matches("error[no-int64-atomics]").count(), 1);
    ran.says("(2 times)")
        .says(&format!("{first} | {text}"))
        .says(&format!("also at line {second}"));
}

#[test]
fn the_incomplete_text_is_given_on_request_and_says_so() {
    let line = format!("translate {WIDE_ATOMICS} --profile browser --incomplete");
    run(&line).exits(1).prints("3333").prints("// Incomplete");
}

#[test]
fn a_library_needs_an_entry_point_chosen() {
    let line = format!("translate {TWO_ENTRIES}");
    run(&line).exits(2).says("--entry").says("first (compute), second (compute)");
    run(&format!("{line} --entry third")).exits(2).says("no entry point named `third`");
    let second = run(&format!("{line} --entry second")).exits(0).prints("2222");
    assert!(!second.stdout.contains("1111"));
    run(&format!("translate {NO_ENTRIES}")).exits(2).says("no entry points");
}

#[test]
fn output_that_cannot_be_written_loses_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let missing = folder.path().join("no/such/folder.wgsl");
    dxlens_with(&format!("translate {SCALE} -o"), &[&missing]).exits(2).says("cannot write");

    let shader = folder.path().join("a.dxil");
    fs::copy(root().join(SCALE), &shader).unwrap();
    dxlens_with("translate -o", &[&shader, &shader]).exits(2).says("overwrite the input");
    assert_eq!(fs::read(shader).unwrap(), fs::read(root().join(SCALE)).unwrap());
}

#[test]
fn bound_and_format_change_the_bindings() {
    let info = |flags: &str| run(&format!("info {SCALE} {flags}")).exits(0);
    info("").prints("constants, 32 bytes").prints("assumed-format");
    let told = info("--bound b0=256 --format u0,space1=rgba8unorm");
    let told = told.prints("constants, 256 bytes").prints("rgba8unorm");
    assert!(!told.stdout.contains("assumed-format") && told.stderr.is_empty(), "{told:?}");
}

#[test]
fn a_register_that_means_nothing_to_the_shader_gets_a_warning() {
    let line = format!("translate {SCALE}");
    run(&format!("{line} --bound b3=16")).exits(0).says("the shader has nothing at b3");
    let structured = run(&format!("{line} --format u1=r32uint")).exits(0);
    structured.says("RWStructuredBuffer").says("applies to u0,space1");

    let batch = run(&format!("check {SCALE} {TWO_ENTRIES} --bound b0=64 --bound b3=16")).exits(0);
    assert!(!batch.says("--bound b3 has no effect").stderr.contains("--bound b0"));
}

#[test]
fn no_emulation_refuses_what_a_browser_lacks() {
    let line = "translate fixtures/cases/int64.dxil --profile browser";
    run(line).exits(0);
    run(&format!("{line} --no-emulation")).exits(1);
}

#[test]
fn plain_output_is_valid_too() {
    let plain =
        run("translate assets/examples/lit-pixel.dxil --plain").exits(0).prints("@fragment");
    naga::front::wgsl::parse_str(&plain.stdout).unwrap();
}
