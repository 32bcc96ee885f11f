//! `check`: its JSON, its order, its files and its exit status.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use super::forms::{Files, bytes_of};
use super::*;
use crate::support::{files_under, root};

fn copy(fixture: &str, to: &Path) {
    fs::create_dir_all(to.parent().unwrap()).unwrap();
    fs::copy(root().join(fixture), to).unwrap();
}

fn column(lines: &[Value], field: &str) -> Vec<Value> {
    lines.iter().map(|line| line[field].clone()).collect()
}

#[test]
fn json_has_a_line_for_each_entry_point_and_one_for_a_file_without_any() {
    let line = |file: &str, entry: Value, stage: Value| {
        json!({"file": file, "offset": null, "array": null, "entry": entry, "stage": stage, "status": "ok",
            "pipeline": "not-tried", "findings": [], "requirements": [], "emitted": null,
            "manifest": null, "harnessed": false, "link": null, "known": false})
    };
    let expected = [
        line(TWO_ENTRIES, json!("first"), json!("compute")),
        line(TWO_ENTRIES, json!("second"), json!("compute")),
        line(NO_ENTRIES, Value::Null, Value::Null),
    ];
    for flags in ["", "--no-validate"] {
        let ran = run(&format!("check {TWO_ENTRIES} {NO_ENTRIES} --json {flags}")).exits(0);
        assert_eq!(ran.json(), expected);
        assert_eq!(ran.stderr, "checked 3 shaders in 2 files: 3 ok\n");
    }
}

#[test]
fn each_refused_instruction_has_its_own_bit() {
    let lines = run(&format!("check {WIDE_ATOMICS} --profile browser --json")).exits(1).json();
    assert_eq!(lines[0]["status"], "refused");
    let findings = lines[0]["findings"].as_array().unwrap().iter();
    let errors: Vec<_> = findings.filter(|finding| finding["severity"] == "error").collect();
    for error in &errors {
        assert_eq!(error["class"], "target-limit");
        assert!(error["code"].is_string() && error["message"].is_string(), "{error}");
    }
    let bits: Vec<_> = errors.iter().filter_map(|error| error["bit"].as_u64()).collect();
    assert!(bits.len() >= 2 && bits.first() < bits.last(), "{bits:?}");
}

#[test]
fn the_exit_status_is_the_worst_of_the_batch() {
    let line = format!("check --profile browser {TWO_ENTRIES}");
    run(&line).exits(0).prints("first (compute)");
    run(&format!("{line} {WIDE_ATOMICS}")).exits(1).says("at bit ").says("2 ok, 1 refused");
    let ran = run(&format!("{line} absent.dxil {WIDE_ATOMICS} --json")).exits(2);
    assert_eq!(column(&ran.json(), "status"), ["ok", "ok", "unreadable", "refused"]);
}

#[test]
fn entry_narrows_a_batch_to_the_files_that_have_it() {
    let ran = run(&format!("check {SCALE} {TWO_ENTRIES} --entry second --json")).exits(0);
    assert_eq!(column(&ran.json(), "entry"), ["second"]);
}

#[test]
fn folders_are_searched_by_content_and_in_order() {
    let folder = tempfile::tempdir().unwrap();
    let at = |name: &str| folder.path().join(name);
    dxlens_with("check", &[folder.path()]).exits(2).says("found no DXIL shader");
    dxlens_with("translate", &[folder.path()]).exits(2).says("dxlens check FOLDER --emit");

    copy(SCALE, &at("b/deep/shader.bin"));
    copy(SCALE, &at("a.dxil"));
    copy("README.md", &at("notes.md"));
    let ran =
        dxlens_with("check --json", &[folder.path()]).exits(0).says("1 other file passed over");
    let files = column(&ran.json(), "file");
    let files: Vec<_> = files.iter().map(|file| Path::new(file.as_str().unwrap())).collect();
    assert_eq!(files, [at("a.dxil"), at("b/deep/shader.bin")]);

    dxlens_with("check", &[&at("notes.md")]).exits(2).says("no DXIL container");
    fs::write(at("empty.dxil"), "").unwrap();
    dxlens_with("check", &[folder.path()]).exits(2).says("the file is empty");
}

#[test]
fn the_number_of_jobs_changes_nothing() {
    let with = |jobs: u32| run(&format!("check fixtures/cli assets/examples --jobs {jobs}"));
    let (one, many) = (with(1), with(5));
    assert!(one.stdout.lines().count() > 10);
    assert_eq!((one.stdout, one.stderr), (many.stdout, many.stderr));
}

#[test]
fn emit_writes_each_ok_entry_under_a_safe_name_of_its_own() {
    let folder = tempfile::tempdir().unwrap();
    let (shaders, out) = (folder.path().join("in"), folder.path().join("out/new"));
    copy(TWO_ENTRIES, &shaders.join("a/lib.dxil"));
    copy(TWO_ENTRIES, &shaders.join("b/lib.dxil"));
    copy(ODD_NAME, &shaders.join("odd.dxil"));
    copy(WIDE_ATOMICS, &shaders.join("refused.dxil"));
    let ran = dxlens_with("check --profile browser --json --emit", &[&out, &shaders]).exits(1);

    let names = ["lib.first.2", "lib.first", "lib.second.2", "lib.second", "odd._____2J"];
    assert_eq!(files_under(folder.path(), "wgsl"), names.map(|n| out.join(format!("{n}.wgsl"))));
    let second = run(&format!("translate {TWO_ENTRIES} --profile browser --entry second")).stdout;
    let emitted = column(&ran.json(), "emitted");
    assert_eq!(fs::read_to_string(emitted[3].as_str().unwrap()).unwrap(), second);
    assert_eq!(emitted[5], Value::Null);
}

#[test]
fn a_large_cache_keeps_its_order_and_each_output_its_own_name() {
    let (files, pair) = (Files::new(), [bytes_of(SCALE), bytes_of(TWO_ENTRIES)].concat());
    files.write("b.cache", pair.repeat(10));
    files.write("c.dxil", bytes_of(SCALE));
    let out = files.path().join("out");
    let ran = dxlens_with("check --jobs 4 --json --emit", &[&out, files.path()]);
    let lines = ran.exits(0).says("checked 31 shaders in 2 files: 31 ok\n").json();
    assert_eq!(column(&lines[..30], "entry"), ["main", "first", "second"].repeat(10));
    assert!(column(&lines[..30], "offset").is_sorted_by_key(Value::as_u64));
    assert_eq!(files_under(&out, "wgsl").len(), 31);
}

#[test]
fn the_summary_ranks_what_blocks_the_most_shaders() {
    let line =
        format!("check --profile browser absent {WIDE_ATOMICS} {SCALE} {WIDE_ATOMICS} --json");
    let ran = run(&line).exits(2);
    let rows: Vec<Vec<_>> =
        ran.stderr.lines().map(|line| line.split_whitespace().take(3).collect()).collect();
    assert_eq!(
        rows[rows.len() - 3..][..2],
        [["2", "2", "no-int64-atomics:"], ["1", "1", "unreadable"]]
    );
}

#[test]
fn find_searches_by_op_resource_and_finding() {
    let found = |terms: &str| {
        let line = format!("check {SCALE} {WIDE_ATOMICS} --profile browser --json {terms}");
        column(&run(&line).json(), "file")
    };
    assert_eq!(found("--find op:atomicbinop"), [WIDE_ATOMICS]);
    assert_eq!(found("--find op:add"), [SCALE]);
    assert_eq!(found("--find finding:int64"), [WIDE_ATOMICS]);
    assert_eq!(found("--find resource:u1"), [SCALE, WIDE_ATOMICS]);
    assert_eq!(found("--find resource:u1 --find resource:b0"), [SCALE]);
    assert_eq!(found("--find wide"), [WIDE_ATOMICS]);
    run(&format!("check {SCALE} --find resource:u0")).exits(0).says("1 not matching");
    run(&format!("check {SCALE} --find op:Smaple")).exits(2).says("no op is named like `smaple`");
}
