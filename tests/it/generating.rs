//! Generated inputs are valid for their shader: no index strays, and no two threads meet by our doing.

use crate::support::dxlens_with;

fn assert_no_warning(name: &str, options: &str) {
    for seed in 1..4 {
        let line = format!("run fixtures/generated/{name}.dxil --seed {seed} {options} --json");
        let record = dxlens_with(&line, &[]).exits(0).json().remove(0);
        let findings = record["findings"].as_array().unwrap();
        let is_alarm = |code: &str| {
            ["race", "equal-writes", "out-of-bounds"].iter().any(|it| code.ends_with(it))
        };
        assert!(
            !findings.iter().any(|it| is_alarm(it["code"].as_str().unwrap())),
            "{line}: {findings:#?}"
        );
    }
}

#[test]
fn each_index_names_an_element_of_the_right_type() {
    let engine = if cfg!(feature = "gpu") { "both" } else { "cpu" };
    for name in ["heap-with-depth", "short-array", "offset-indices", "few-slots", "listed-corners"]
    {
        for profile in ["adapter", "browser"] {
            assert_no_warning(name, &format!("--size 8 --engine {engine} --profile {profile}"));
        }
    }
}

#[test]
fn no_tile_is_written_by_two_groups() {
    for name in ["tile-queue", "flat-group"] {
        for size in ["16", "32", "64x16"] {
            assert_no_warning(name, &format!("--engine cpu --size {size}"));
        }
    }
}

#[test]
fn stored_offsets_links_and_keys_keep_threads_apart() {
    assert_no_warning("stored-addresses", "--engine cpu --size 32");
}
