//! Outsized input is refused by the name of its limit, and names from a file stay text.

use std::fs::File;

use super::forms::{Files, bytes_of, container_of};
use super::*;

const ODD_NAMES: &str = "fixtures/limits/odd-names.dxil";

#[test]
fn outsized_files_are_refused_unread_and_passed_over_in_a_folder() {
    let files = Files::new();
    let cases: [(&[u8], u64, &str); 3] = [
        (b"PAK\0", (4 << 30) + 1, "the limit of 4 GiB"),
        (b"BC\xC0\xDE\x21", (256 << 20) + 1, "the limit of 256 MiB"),
        (&[b' '; 4096], (64 << 20) + 1, "the limit of 64 MiB"),
    ];
    for (start, length, limit) in cases {
        let path = files.write("large", start);
        File::options().write(true).open(&path).unwrap().set_len(length).unwrap();
        dxlens_with("info", &[&path]).exits(2).says(limit);
    }
    files.write("shader", bytes_of(SCALE));
    dxlens_with("check", &[files.path()]).exits(0).says("1 too large to search");
}

#[test]
fn too_many_containers_are_refused() {
    let files = Files::new();
    let path = files.write("cache", container_of(b"DXIL", &[]).repeat((1 << 18) + 1));
    dxlens_with("check", &[&path]).exits(2).says("the limit of 262144 containers");
}

#[test]
fn shaders_that_would_grow_without_bound_are_refused() {
    for (name, limit) in [
        ("multiplying-calls", "over 2000000 instructions"),
        ("recursion", "calls recurse"),
        ("huge-array", "over 1048576 scalars"),
    ] {
        let ran = run(&format!("translate fixtures/limits/{name}.dxil"));
        ran.exits(1).says("error[too-large]").says(limit);
    }
}

#[test]
fn outsized_descriptions_are_refused() {
    let files = Files::new();
    let start = "Shaders: [{Stage: Compute, Entry: main}]\nDescriptorSets: []\n";
    for (rest, limit) in [
        ("Buffers: &a []\nResults: *a".to_owned(), "aliases"),
        (format!("Buffers: {}", "[".repeat(100)) + &"]".repeat(100), "more than 32 deep"),
        (format!("Buffers: []\n#{}", " ".repeat(16 << 20)), "over 16 MiB"),
        ("Buffers: [{Name: A, Format: UInt32, FillSize: 4000000000}]".to_owned(), "256 MiB"),
        (
            "Buffers: []\nDispatchParameters: {DispatchGroupCount: [65536, 1, 1]}".to_owned(),
            "65535",
        ),
    ] {
        let path = files.write("inputs.yaml", start.to_owned() + &rest);
        dxlens_with(&format!("run {SCALE} --engine cpu --inputs"), &[&path]).exits(2).says(limit);
    }
}

#[test]
fn names_stay_text_in_code_and_in_messages() {
    let is_plain = |text: &str| !text.contains(['\x1b', '\u{202e}']) && !text.contains("\n@bad");
    for target in ["wgsl", "spirv", "msl", "hlsl", "glsl"] {
        let code = run(&format!("translate {ODD_NAMES} --target {target}")).exits(0).stdout;
        assert!(is_plain(&code) && code.contains("bad") && !code.contains("@bad"), "{code}");
    }
    for line in
        ["dis", "info", "info --json", "check", "run --engine cpu", "run --engine cpu --json"]
    {
        let ran = run(&format!("{line} {ODD_NAMES}")).exits(0);
        assert!(is_plain(&ran.stdout) && is_plain(&ran.stderr), "{line}: {ran:?}");
    }
    let info = run(&format!("info --json {ODD_NAMES}")).json();
    assert_eq!(info[0]["resources"][0]["name"], "\"\\\n@bad \x1b[2J\u{202e}");
}

#[cfg(unix)]
#[test]
fn a_files_own_name_stays_text() {
    let files = Files::new();
    files.write("a\x1b[2J\nb.cache", [bytes_of(SCALE), bytes_of(WIDE_ATOMICS)].concat());
    let out = files.path().join("out");
    let ran = dxlens_with("check --profile browser --emit", &[&out, files.path()]).exits(1);
    assert!(ran.stdout.lines().count() == 2 && !(ran.stdout + &ran.stderr).contains('\x1b'));
    assert!(out.join("a_[2J_b.0x0.main.wgsl").is_file());
}
