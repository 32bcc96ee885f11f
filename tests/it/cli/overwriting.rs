//! No output replaces an input, however the two are spelled.

use std::fs;
use std::path::Path;

use super::*;
use crate::support::{command, root};

/// Runs `line` in `folder`, and expects it to refuse and to leave `input` as it was.
#[track_caller]
fn keeps(folder: &Path, input: &str, line: &str) {
    let before = fs::read(folder.join(input)).unwrap();
    run_in(folder, line).exits(2).says("would overwrite the input");
    assert_eq!(fs::read(folder.join(input)).unwrap(), before, "{line}");
}

fn run_in(folder: &Path, line: &str) -> Ran {
    command().current_dir(folder).args(line.split(' ')).output().unwrap().into()
}

fn folder_with(files: &[(&str, &str)]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("sub")).unwrap();
    for (name, fixture) in files {
        fs::copy(root().join(fixture), folder.path().join(name)).unwrap();
    }
    folder
}

#[test]
fn a_shader_is_kept_by_any_spelling_and_through_links() {
    let folder = folder_with(&[("a.dxil", SCALE)]);
    let at = |name: &str| folder.path().join(name);
    fs::hard_link(at("a.dxil"), at("hard")).unwrap();
    let mut spellings = vec!["a.dxil", "./sub/../a.dxil", "hard"];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("a.dxil", at("soft")).unwrap();
        std::os::unix::fs::symlink(".", at("here")).unwrap();
        spellings.extend(["soft", "here/a.dxil"]);
    }
    for output in spellings {
        keeps(folder.path(), "a.dxil", &format!("translate a.dxil@0 -o {output}"));
        keeps(folder.path(), "a.dxil", &format!("run a.dxil --engine cpu --save-inputs {output}"));
    }
}

#[test]
fn a_description_is_kept() {
    let folder = folder_with(&[
        ("a.dxil", "fixtures/running/awkward-buffers.dxil"),
        ("Short.bin", "fixtures/running/awkward-buffers.yaml"),
    ]);
    for output in ["--save-inputs ./Short.bin", "--save ."] {
        let line = format!("run a.dxil --engine cpu --inputs Short.bin {output}");
        keeps(folder.path(), "Short.bin", &line);
    }
}

#[test]
fn emitting_keeps_a_later_input_but_replaces_an_earlier_output() {
    let folder = folder_with(&[("a.dxil", SCALE), ("a.main.wgsl", SCALE)]);
    for inputs in [".", "a.dxil a.main.wgsl"] {
        keeps(folder.path(), "a.main.wgsl", &format!("check {inputs} --jobs 1 --emit ."));
    }
    fs::remove_file(folder.path().join("a.main.wgsl")).unwrap();
    for target in ["wgsl", "wgsl", "hlsl", "hlsl", "spirv", "spirv"] {
        run_in(folder.path(), &format!("check . --emit . --target {target}")).exits(0);
    }
}

#[test]
#[cfg(unix)]
fn a_link_to_a_missing_shader_is_reported() {
    let folder = folder_with(&[("a.dxil", SCALE)]);
    for name in ["lost.dxil", "notes.txt"] {
        std::os::unix::fs::symlink("gone", folder.path().join(name)).unwrap();
    }
    let ran = run_in(folder.path(), "check .").exits(2).says("lost.dxil: it is a link to gone");
    assert_eq!(ran.stdout.lines().count(), 2, "{}", ran.stdout);
}
