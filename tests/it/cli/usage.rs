//! Help, wrong usage, and manners towards terminals and pipes.

use std::process::Stdio;

use super::*;
use crate::support::command;

#[test]
fn every_command_has_help_with_examples() {
    for name in ["", "dis", "info", "translate", "check"] {
        run(&format!("{name} --help")).exits(0).prints("Examples:").prints("--profile");
    }
    run("--version").exits(0).prints(env!("CARGO_PKG_VERSION"));
}

#[test]
fn wrong_usage_is_status_2_with_a_reason() {
    for (flags, reason) in [
        ("--profile phone", "browser"),
        ("--feature warp-drive", "shader-f16"),
        ("--profile browser --feature shader-f64", "no browser has"),
        ("--bound b0", "b0=256"),
        ("--bound t0=0", "from 1 to 1000000"),
        ("--limits huge", "`default`, `desktop` or a JSON file"),
        ("--limits README.md", "gives no limits"),
        ("--root-signature README.md", "gives no root signature"),
        ("--bound b0=0", "from 1 to 65536"),
        ("--bound b0=65537", "from 1 to 65536"),
        ("--format x0,space1=r32uint", "not a register"),
        ("--format s0=r32uint", "s0 is a sampler"),
        ("--format u0=purple", "rgba8unorm"),
        ("--jobs 0", "--jobs"),
        ("--entry absent", "no file has an entry point named `absent`"),
        ("--pipeline --no-validate", "cannot be used with"),
    ] {
        let ran = run(&format!("check {SCALE} {flags}")).exits(2).says(reason);
        assert_eq!(ran.stdout, "");
    }
    run("check").exits(2).says("<PATH>");
    run(&format!("chek {SCALE}")).exits(2).says("`chek` is neither a command nor a file");
    run("absent.dxil").exits(2).says("cannot read absent.dxil");
    run(&format!("--screenshot a.png dis {SCALE}")).exits(2).says("takes no command");
}

#[test]
fn a_closed_pipe_ends_a_command_quietly() {
    for name in ["dis", "info", "translate", "check"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = command();
        command.args([name, TWO_ENTRIES, "--entry", "first"]).stdout(Stdio::from(writer));
        assert_eq!(Ran::from(command.output().unwrap()).exits(0).stderr, "");
    }
}

#[test]
fn a_name_from_a_file_reaches_the_terminal_without_controls() {
    for line in
        ["dis", "info", "info --json", "translate", "translate --entry x", "check", "check --json"]
    {
        let ran = run(&format!("{line} {ODD_NAME}"));
        let text = ran.stdout + &ran.stderr;
        assert!(!text.is_empty() && !text.contains('\x1b'), "{line}: {text:?}");
    }
    assert_eq!(run(&format!("check --json {ODD_NAME}")).exits(0).json()[0]["entry"], "../\x1b[2J");
}
