//! Has other programs judge the output, through `scripts/run-suites`: the real DXC, `spirv-val`,
//! glslang, Mesa's OpenGL and Dawn. They need Python.

use std::process::Command;
use std::sync::Mutex;

use crate::support::{BINARY, Ran, root};

const RANDOM: &str = "--suite random --count 24";

/// Each run uses every core, and the first fetches DXC.
static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());

/// Fails on a wrong value, a rejected output or a panic.
fn judge(arguments: &str) -> Ran {
    let _turn = ONE_AT_A_TIME.lock();
    let mut command = Command::new(root().join("scripts/run-suites"));
    let ran: Ran = command.arg(BINARY).args(arguments.split(' ')).output().unwrap().into();
    ran.exits(0)
}

/// A refusal is no failure, so the count shows that there was something to judge.
#[track_caller]
fn assert_at_least(ran: &Ran, row: &str, column: &str, least: u32) {
    let lines = || ran.stdout.lines().map(|line| line.split(" | "));
    let position = lines().find_map(|mut cells| cells.position(|cell| cell == column)).unwrap();
    let line = ran.stdout.lines().find(|line| line.starts_with(&format!("| {row} |"))).unwrap();
    let count: u32 = line.split(" | ").nth(position).unwrap().parse().unwrap();
    assert!(count >= least, "{row}: {column} is {count}\n{}", ran.stdout);
}

#[test]
fn the_compilers_accept_each_target_of_the_fixtures_and_examples() {
    let ran = judge("--suite fixtures --suite examples --table targets --no-fxc");
    for target in ["spirv", "msl", "hlsl", "glsl"] {
        assert_at_least(&ran, &format!("{target} | native"), "Called good", 150);
        assert_at_least(&ran, &format!("{target} | browser"), "Called good", 150);
    }
}

#[test]
fn the_fixtures_give_their_results_through_hlsl_and_glsl() {
    let ran = judge("--suite fixtures --table run --engine hlsl --engine glsl");
    assert_at_least(&ran, "hlsl | compute", "pass", 80);
    assert_at_least(&ran, "hlsl | vertex + pixel", "pass", 12);
    assert_at_least(&ran, "glsl | compute", "pass", 60);
}

#[test]
fn random_shaders_agree_with_the_interpreter_through_hlsl_and_glsl() {
    let engines = "--engine hlsl --engine glsl";
    let ran = judge(&format!("{RANDOM} --table run {engines} --table targets --target spirv"));
    assert_at_least(&ran, "hlsl | compute", "pass", 22);
    assert_at_least(&ran, "glsl | compute", "pass", 22);
    assert_at_least(&ran, "spirv | native", "Given", 22);
}

#[cfg(feature = "gpu")]
#[test]
#[ignore = "needs an adapter with every number type: run under scripts/with-lavapipe"]
fn random_shaders_agree_with_the_interpreter_under_both_profiles() {
    let ran = judge(&format!("{RANDOM} --table run --engine native --engine browser"));
    assert_at_least(&ran, "native | compute", "pass", 22);
    assert_at_least(&ran, "browser | compute", "pass", 22);
}
