//! `dxlens diff`, and the cost in `info`.

use super::*;

const MARCH: &str = "fixtures/diff/march.dxil";
const ONE_LINE: &str = "fixtures/diff/march-one-line.dxil";

#[test]
fn equal_builds_print_nothing_and_one_more_line_prints_at_most_20() {
    for target in ["dxil", "wgsl"] {
        assert_eq!(run(&format!("diff {MARCH} {MARCH} --target {target}")).exits(0).stdout, "");
        let ran = run(&format!("diff {MARCH} {ONE_LINE} --target {target}")).exits(1);
        let ran = ran.prints(&format!("--- {MARCH}\n+++ {ONE_LINE}\n@@ -"));
        let changed = ran.stdout.lines().filter(|line| line.starts_with(['-', '+']));
        assert!(changed.count() <= 20, "{}", ran.stdout);
        ran.says("transcendental 12 to 13 (+1)");
    }
}

#[test]
fn one_file_of_hlsl_is_compared_under_other_arguments() {
    let line = "diff fixtures/diff/march.hlsl --dxc scripts/dxc";
    run(&format!("{line} --new-arg -DFALLOFF=0.625")).exits(1).prints(", 0.625\n");
    run(&format!("{line} --new-arg -DUNUSED")).exits(0);
    run(line).exits(2).says("<NEW>");
    run(&format!("diff {MARCH} --old-arg -DA")).exits(2).says("compiled already");
}

#[test]
fn a_refused_translation_is_never_called_the_same() {
    let line = format!("diff {WIDE_ATOMICS} {WIDE_ATOMICS} --profile browser --target");
    run(&format!("{line} wgsl")).exits(1).says("cannot compare all of `main`");
    run(&format!("{line} msl")).exits(1).says("cannot compare all of `main`");
    run(&format!("diff {MARCH} no-such-file")).exits(2).says("cannot read no-such-file");
}

#[test]
fn the_entry_points_of_libraries_are_paired_by_name() {
    run(&format!("diff {TWO_ENTRIES} {TWO_ENTRIES} --target wgsl")).exits(0);
    let ran = run(&format!("diff {TWO_ENTRIES} {NO_ENTRIES} --target wgsl")).exits(1);
    assert_eq!(ran.stdout.matches("\n+++ ").count(), 2);
}

#[test]
fn info_gives_the_cost_and_says_what_it_is_of() {
    let info = run("info fixtures/diff/counted.dxil --json").exits(0).json();
    let entry = &info[0]["entries"][0];
    assert_eq!(
        ["alu", "texture", "peak_live"].map(|it| entry["cost"][it].as_u64()),
        [9, 3, 5].map(Some)
    );
    let line = entry["peak_live_at"]["line"].as_u64().unwrap() as usize;
    let listing = run("dis fixtures/diff/counted.dxil").stdout;
    assert!(listing.lines().nth(line - 1).unwrap().contains("%23 = icmp"));
    run("info fixtures/diff/counted.dxil").prints("not that of a GPU's code");
}
