//! The programs in `examples`, which see the library's public names alone.

#[expect(dead_code, reason = "its `main` reads the command line")]
#[path = "../../examples/build-script.rs"]
mod build_script;
#[cfg(feature = "gpu")]
#[path = "../../examples/dispatch.rs"]
mod dispatch;

use std::fs;

use crate::support::{dxlens_with, files_under, fixture, root};

#[test]
fn the_build_script_writes_what_the_program_does_and_fails_on_a_refusal() {
    let (from, to) = (root().join("assets/examples"), tempfile::tempdir().unwrap());
    build_script::translate_folder(&from, to.path()).unwrap();
    assert!(files_under(to.path(), "wgsl").len() >= files_under(&from, "dxil").len());
    let printed = dxlens_with(
        "translate assets/examples/blur-compute.dxil --profile browser --feature all",
        &[],
    );
    assert_eq!(
        fs::read_to_string(to.path().join("blur-compute.main.wgsl")).unwrap(),
        printed.stdout
    );

    fs::copy(fixture("cli/wide-atomics.dxil"), to.path().join("refused.dxil")).unwrap();
    assert!(build_script::translate_folder(to.path(), to.path()).is_err());
}

#[cfg(feature = "gpu")]
#[test]
fn the_wgpu_program_gets_the_right_numbers() {
    dispatch::main().unwrap();
}
