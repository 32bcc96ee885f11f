use std::fs;

use super::{SCALE, run};
use crate::support::{Ran, dxlens_with, fixture};

/// Against the source of `SCALE`, edited.
fn verify(flags: &str, edit: impl Fn(String) -> String) -> Ran {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("edited.hlsl");
    fs::write(&path, edit(fs::read_to_string(fixture("cli/scale.hlsl")).unwrap())).unwrap();
    dxlens_with(&format!("verify --dxc scripts/dxc {flags} {SCALE}"), &[&path])
}

#[test]
fn the_status_is_the_verdict() {
    verify("", |it| format!("\u{feff}{}", it.replace('\n', "\r\n")))
        .exits(0)
        .prints("verdict: same");
    let spoil = |it: String| it.replace("scales[", "-scales[").replacen("-scales[", "scales[", 1);
    let ran = verify("--json", spoil).exits(1);
    assert_eq!(ran.json()[0]["entries"][0]["verdict"], "differs");
    verify("--interface-only", spoil).exits(0);
    verify("--time-limit 0.000000001", spoil).exits(3).prints("verdict: inconclusive");
    verify("--interface-only", |it| it.replace("(b0)", "(b1)"))
        .exits(1)
        .prints("binding b1 is new");
    verify("", |it| it + "?").exits(2).says("dxc cannot compile it");
    run(&format!("verify --entry absent {SCALE} {SCALE}")).exits(2).says("`absent`");
}

#[test]
fn info_tells_the_digest() {
    run(&format!("info {SCALE}")).exits(0).prints("Digest: unsigned");
    let compiled = run("info --json --dxc scripts/dxc fixtures/cli/scale.hlsl").exits(0);
    assert_eq!(compiled.json()[0]["digest"], "valid");
}
