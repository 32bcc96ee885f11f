//! Keeps the manual current. `DXLENS_BLESS=1` rewrites the generated page.

use std::fmt::Write;
use std::fs;

use dxlens::{Code, Severity};

use crate::support::{dxlens, root};

const FINDINGS_INTRODUCTION: &str = "\
# Findings

<!-- Generated from src/finding/codes.rs: DXLENS_BLESS=1 cargo test --test it manual -->

A finding says what dxlens refused, changed or guessed, and where. Its code is stable. Only errors
refuse a shader, and one run reports them all. `--allow CODE`, or a tick under **Allow** in the window,
accepts an error of class `approximated` and makes it a warning.

| Class | Meaning |
|---|---|
| `malformed` | The input breaks DXIL's rules. |
| `target-limit` | The target cannot express this. |
| `not-implemented` | The target could express this, but dxlens does not translate it. |
| `approximated` | Results may differ from Direct3D's. |
| `emulated` | Results are exact, at some cost in speed. |
| `assumed` | The shader does not say, so a default was chosen. |
| `bug` | A fault in dxlens. |
";

fn findings_page() -> String {
    let mut codes = Code::ALL.to_vec();
    codes.sort_by_key(|code| code.name());
    let cell = |text: &str| text.replace('|', "\\|");
    let mut page = FINDINGS_INTRODUCTION.to_owned();
    for (severity, heading) in
        [(Severity::Error, "Errors"), (Severity::Warning, "Warnings"), (Severity::Note, "Notes")]
    {
        write!(page, "\n## {heading}\n\n| Code | Class | Meaning | Remedy |\n|---|---|---|---|\n")
            .unwrap();
        for code in codes.iter().filter(|code| code.severity() == severity) {
            let (name, class) = (code.name(), code.class().name());
            let (meaning, remedy) = (cell(code.meaning()), cell(code.remedy().unwrap_or_default()));
            writeln!(page, "| `{name}` | {class} | {meaning} | {remedy} |").unwrap();
        }
    }
    page
}

#[test]
fn the_findings_page_is_current() {
    let (path, page) = (root().join("docs/reference/findings.md"), findings_page());
    if std::env::var_os("DXLENS_BLESS").is_some_and(|value| value == "1") {
        fs::write(&path, &page).unwrap();
    }
    let written = fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    assert!(
        written == page,
        "docs/reference/findings.md is out of date: run this test with DXLENS_BLESS=1"
    );
}

#[test]
fn no_two_codes_share_a_name() {
    let names: std::collections::BTreeSet<_> = Code::ALL.iter().map(|code| code.name()).collect();
    assert_eq!(names.len(), Code::ALL.len());
}

#[test]
fn every_flag_is_in_the_manual() {
    let page = fs::read_to_string(root().join("docs/reference/command-line.md")).unwrap();
    for command in [
        None,
        Some("dis"),
        Some("info"),
        Some("translate"),
        Some("check"),
        Some("run"),
        Some("diff"),
        Some("verify"),
    ] {
        let help = dxlens(command.into_iter().chain(["-h"])).exits(0).stdout;
        let words = help.split(|c: char| !c.is_alphanumeric() && c != '-');
        for flag in words.filter(|word| word.starts_with("--")) {
            assert!(page.contains(flag), "docs/reference/command-line.md lacks {flag}");
        }
    }
}
