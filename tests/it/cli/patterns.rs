//! Patterns in the names of inputs, as Windows' shells pass them on.

use std::fs;

use super::SCALE;
use crate::support::{Ran, command, root};

const FILES: [&str; 4] = ["blur.dxil", "blur2.dxil", "a b[1]/sky.dxil", "a b[1]/deep/sea.dxil"];

fn folder() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir_all(folder.path().join("a b[1]/deep")).unwrap();
    for name in FILES {
        fs::copy(root().join(SCALE), folder.path().join(name)).unwrap();
    }
    folder
}

fn run_in(folder: &tempfile::TempDir, arguments: &[&str]) -> Ran {
    command().current_dir(folder).args(arguments).output().unwrap().into()
}

#[test]
fn a_pattern_stands_for_the_files_that_it_matches() {
    let folder = folder();
    for (pattern, expected) in [
        ("*.dxil", &FILES[..2]),
        ("blur?.dxil", &FILES[1..2]),
        ("a b[1]/*.dxil", &FILES[2..3]),
        ("*[1]/**/se*", &FILES[3..]),
    ] {
        let records = run_in(&folder, &["check", "--json", pattern]).exits(0).json();
        let files: Vec<_> = records.iter().filter_map(|it| it["file"].as_str()).collect();
        assert_eq!(files, expected);
    }
    run_in(&folder, &["check", "*.cso"]).exits(2).says("no file matches *.cso");
}

#[test]
fn a_command_for_one_file_needs_one_match() {
    let folder = folder();
    run_in(&folder, &["translate", "*2.dxil"]).exits(0).prints("@compute");
    run_in(&folder, &["translate", "blur*"]).exits(2).says("blur* matches 2 files");
}

#[test]
fn the_value_of_an_option_is_no_pattern() {
    let folder = folder();
    run_in(&folder, &["translate", "blur2.dxil", "-o", "blur.*"]);
    let kept = fs::read(folder.path().join("blur.dxil")).unwrap();
    assert_eq!(kept, fs::read(root().join(SCALE)).unwrap());
}
