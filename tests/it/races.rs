//! The races that the interpreter finds.

use crate::support::dxlens_with;

/// Each finding as "code: message". Each names a second instruction.
fn findings(name: &str, flags: &str) -> Vec<String> {
    let line = format!("run fixtures/races/{name}.dxil --engine cpu --size 64 --json {flags}");
    let record = dxlens_with(&line, &[]).exits(0).json().remove(0);
    let spell = |it: &serde_json::Value| {
        assert!(it["bit"].is_u64() && it["related"][0].is_object(), "{it}");
        format!("{}: {}", it["code"].as_str().unwrap(), it["message"].as_str().unwrap())
    };
    record["findings"].as_array().unwrap().iter().map(spell).collect()
}

#[test]
fn each_planted_race_is_reported_once_with_both_threads() {
    for (name, message) in [
        (
            "missing-barrier",
            "thread (32, 0, 0) writes byte 128 of `row`, which thread (31, 0, 0) reads, with no \
             barrier for groupshared memory between",
        ),
        (
            "write-after-read",
            "thread (32, 0, 0) writes byte 128 of `row`, which thread (0, 0, 0) reads, with no \
             barrier for groupshared memory between",
        ),
        (
            "collision",
            "thread (8, 0, 0) writes element 0 of u0, which thread (0, 0, 0) writes in another group",
        ),
        (
            "wrong-fence",
            "thread (0, 0, 0) reads element 32 of u1, which thread (32, 0, 0) writes, with no \
             barrier for device memory between",
        ),
    ] {
        assert_eq!(findings(name, ""), [format!("data-race: {message}")], "{name}");
    }
}

#[test]
fn a_race_shows_both_instructions() {
    let ran = dxlens_with("run fixtures/races/write-after-read.dxil --engine cpu", &[]).exits(0);
    ran.says("warning[data-race]").says("store i32 100").says("= load i32").says("reads it here");
}

#[test]
fn what_barriers_order_and_what_is_atomic_is_no_race() {
    for size in [4, 32, 128] {
        assert_eq!(findings("ordered", &format!("--wave-size {size}")), [""; 0]);
    }
}

#[test]
fn equal_writes_and_races_within_a_wave_are_milder() {
    let codes = |flags| {
        let all = findings("mild", flags).into_iter();
        all.map(|it| it.split(':').next().unwrap().to_owned()).collect::<Vec<_>>()
    };
    assert!(codes("").contains(&"wave-race".to_owned()));
    assert!(codes("").contains(&"equal-writes".to_owned()));
    assert!(!codes("").contains(&"data-race".to_owned()));
    // Smaller waves part the neighbours.
    assert!(codes("--wave-size 4").contains(&"data-race".to_owned()));
}

#[test]
fn a_mild_race_does_not_hide_a_grave_one() {
    let all = findings("hidden-by-equal-writes", "");
    for name in ["`last`", "`first`", "`flag`"] {
        assert!(all.iter().any(|it| it.starts_with("data-race") && it.contains(name)), "{all:#?}");
    }
}
