//! Has Tint, the WGSL compiler of Chrome, judge all that the browser profile accepts. Needs Node.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::support::{Ran, dxlens_with, files_under, root};

pub fn tint(folder: &Path) -> Ran {
    let script = root().join("scripts/tint-check");
    Command::new("node").arg(script).arg(folder).output().expect("Node is needed").into()
}

#[test]
fn tint_accepts_every_fixture_and_example_and_rejects_a_split_barrier() {
    let folder = tempfile::tempdir().unwrap();
    for flags in ["", "--plain"] {
        let line =
            format!("check fixtures assets/examples --profile browser --feature all {flags}");
        let emitted = folder.path().join(format!("wgsl{flags}"));
        let ran = dxlens_with(&format!("{line} --json --emit"), &[&emitted]);
        let count = ran.json().iter().filter(|record| record["emitted"].is_string()).count();
        assert!(count > 50, "only {count} were translated:\n{}", ran.stderr);
        assert_eq!(files_under(&emitted, "wgsl").len(), count);

        let split = "@compute @workgroup_size(2) fn f(@builtin(local_invocation_index) i: u32) \
            { if i == 0 { workgroupBarrier(); } }";
        fs::write(emitted.join("control.wgsl"), split).unwrap();
        let judged = tint(&emitted).exits(1).prints("fail control.wgsl");
        let (passed, failed): (Vec<_>, Vec<_>) =
            judged.stdout.lines().partition(|line| line.starts_with("ok "));
        assert_eq!(passed.len(), count, "{flags}\n{}", failed.join("\n"));
    }
}
