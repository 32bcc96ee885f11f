//! Truncated and damaged files.

use std::fs;

use super::*;
use crate::support::root;

#[test]
fn every_command_names_the_offset_and_the_cause() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("cut.dxil");
    fs::write(&path, &fs::read(root().join(SCALE)).unwrap()[..100]).unwrap();
    for name in ["dis", "info", "translate", "check"] {
        dxlens_with(name, &[&path]).exits(2).says("cut.dxil: at byte 100").says("cut short");
        run(&format!("{name} absent.dxil")).exits(2).says("cannot read absent.dxil");
    }
    run("dis fixtures").exits(2).says("this is a folder");
}

#[test]
fn a_file_cut_anywhere_is_unreadable() {
    let (folder, bytes) = (tempfile::tempdir().unwrap(), fs::read(root().join(SCALE)).unwrap());
    let lengths: Vec<_> = (0..bytes.len()).step_by(37).collect();
    for &length in &lengths {
        fs::write(folder.path().join(format!("{length}.dxil")), &bytes[..length]).unwrap();
    }
    let lines = dxlens_with("check --json", &[folder.path()]).exits(2).json();
    assert_eq!(lines.len(), lengths.len());
    for line in lines {
        assert_eq!((&line["status"], &line["entry"]), (&"unreadable".into(), &None::<u8>.into()));
        assert!(line["findings"][0]["message"].as_str().unwrap().starts_with("at byte "), "{line}");
    }
}

#[test]
fn a_damaged_byte_costs_one_verdict_and_no_panic() {
    let (folder, bytes) = (tempfile::tempdir().unwrap(), fs::read(root().join(SCALE)).unwrap());
    let offsets: Vec<_> = (0..bytes.len()).step_by(13).collect();
    for &offset in &offsets {
        let mut damaged = bytes.clone();
        damaged[offset] ^= 0x5a;
        fs::write(folder.path().join(format!("{offset}.dxil")), damaged).unwrap();
    }
    let lines = dxlens_with("check --json", &[folder.path()]).exits(2).json();
    assert!(lines.len() >= offsets.len() - 1, "only a renamed DXIL part is passed over");
    for line in lines {
        assert!(line["status"] != "bug" && !line.to_string().contains("fault in dxlens"), "{line}");
    }
}

#[test]
fn a_result_from_an_op_that_has_none_is_malformed() {
    let ran = run("check fixtures/limits/result-of-a-barrier.dxil").exits(1);
    ran.says("error[malformed-instruction]: Barrier has no result");
}
