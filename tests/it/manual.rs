//! Keeps the manual current. `DXLENS_BLESS=1` rewrites the generated page.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use dxlens::{Code, Severity};

use crate::support::{BINARY, Ran, dxlens, files_under, root};

/// For the guides and the reference together, counted as `wc -w` counts.
const MAX_WORDS: usize = 20_000;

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
        Some("decompile"),
        Some("verify"),
    ] {
        let help = dxlens(command.into_iter().chain(["-h"])).exits(0).stdout;
        let words = help.split(|c: char| !c.is_alphanumeric() && c != '-');
        for flag in words.filter(|word| word.starts_with("--")) {
            assert!(page.contains(flag), "docs/reference/command-line.md lacks {flag}");
        }
    }
}

/// The pages in and below a folder of the repository, each with its text.
fn pages(folder: &str) -> Vec<(PathBuf, String)> {
    let paths = files_under(&root().join(folder), "md");
    assert!(!paths.is_empty(), "{folder} has no pages");
    paths.into_iter().map(with_text).collect()
}

fn with_text(path: PathBuf) -> (PathBuf, String) {
    let text = fs::read_to_string(&path).unwrap();
    (path, text)
}

/// Each line of a page, with the language of the code block that it is in.
fn lines_of(page: &str) -> Vec<(Option<&str>, &str)> {
    let (mut block, mut lines) = (None, Vec::new());
    for line in page.lines() {
        match line.trim_start().strip_prefix("```") {
            Some(language) => block = block.is_none().then_some(language),
            None => lines.push((block, line)),
        }
    }
    lines
}

fn prose_of(page: &str) -> impl Iterator<Item = &str> {
    lines_of(page).into_iter().filter_map(|(block, line)| block.is_none().then_some(line))
}

#[test]
fn the_guides_and_the_reference_stay_short() {
    let all = [pages("docs/guides"), pages("docs/reference")].concat();
    let words: usize = all.iter().map(|(_, text)| text.split_whitespace().count()).sum();
    assert!(words < MAX_WORDS, "the guides and the reference have {words} words");
}

/// The anchors that GitHub gives a page's headings.
fn anchors_of(page: &str) -> Vec<String> {
    let anchor = |heading: &str| {
        let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.replace(|c: char| !c.is_alphanumeric() && c != '-' && c != '_', "")
    };
    prose_of(page).filter(|line| line.starts_with('#')).map(anchor).collect()
}

/// The targets of a page's links and images.
fn links_of(page: &str) -> Vec<&str> {
    let outside_code = prose_of(page).flat_map(|line| line.split('`').step_by(2));
    let starts = outside_code.flat_map(|text| text.split("](").skip(1));
    starts.filter_map(|rest| Some(rest.split_once(')')?.0)).collect()
}

fn resolves(page: &Path, link: &str) -> bool {
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let target = if file.is_empty() { page.to_owned() } else { page.parent().unwrap().join(file) };
    target.exists()
        && (anchor.is_empty() || anchors_of(&with_text(target).1).iter().any(|it| it == anchor))
}

#[test]
fn every_relative_link_and_anchor_resolves() {
    let mut all = pages("docs");
    all.extend(["README.md", "CHANGELOG.md"].map(|name| with_text(root().join(name))));
    let mut broken = Vec::new();
    for (path, text) in &all {
        let relative = links_of(text).into_iter().filter(|link| !link.contains("://"));
        let dead = relative.filter(|link| !resolves(path, link));
        broken.extend(dead.map(|link| format!("{}: {link}", path.display())));
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn the_readme_links_to_every_page() {
    let (_, readme) = with_text(root().join("README.md"));
    let linked: Vec<_> = links_of(&readme).into_iter().map(|link| root().join(link)).collect();
    for (path, _) in pages("docs") {
        assert!(linked.contains(&path), "the README lacks {}", path.display());
    }
}

/// A folder with the files that the guides name, in which they may write.
fn copy_of_the_checkout() -> tempfile::TempDir {
    let copy = tempfile::tempdir().unwrap();
    for folder in ["assets", "fixtures"] {
        for entry in walkdir::WalkDir::new(root().join(folder)) {
            let from = entry.unwrap().into_path();
            let to = copy.path().join(from.strip_prefix(root()).unwrap());
            if from.is_dir() {
                fs::create_dir(to).unwrap();
            } else {
                fs::copy(from, to).unwrap();
            }
        }
    }
    copy
}

/// Splits at spaces, except between double quotes.
fn words_of(command: &str) -> Vec<&str> {
    let mut words = Vec::new();
    for (index, part) in command.split('"').enumerate() {
        if index % 2 == 0 {
            words.extend(part.split_whitespace());
        } else {
            words.push(part);
        }
    }
    words
}

/// Runs a guide's command, checks its exit status, and returns all that it printed.
fn run_in(folder: &Path, line: &str) -> String {
    println!("$ {line}");
    let (command, status) = line.split_once("# exits with ").unwrap_or((line, "0"));
    let (words, dxc) = (words_of(command), root().join("scripts/dxc"));
    let mut process = match words[0] {
        "dxlens" => Command::new(BINARY),
        "dxc" => Command::new(&dxc),
        other => panic!("a guide cannot run `{other}`"),
    };
    process.args(&words[1..]).current_dir(folder).env("DXC", dxc);
    let ran = Ran::from(process.output().unwrap()).exits(status.parse().unwrap());
    ran.stdout + &ran.stderr
}

#[test]
fn the_guides_commands_do_what_they_show() {
    for (path, text) in pages("docs/guides") {
        let (folder, guide) = (copy_of_the_checkout(), path.display());
        let mut printed = None;
        for (block, line) in lines_of(&text) {
            assert_ne!(block, Some("sh"), "{guide} has commands outside a `console` block");
            if block != Some("console") {
                continue;
            }
            if let Some(command) = line.strip_prefix("$ ") {
                printed = Some(run_in(folder.path(), command));
            } else {
                let printed = printed.as_deref().unwrap_or_default();
                assert!(printed.contains(line), "{guide} shows `{line}`, but got:\n{printed}");
            }
        }
        assert!(printed.is_some(), "{guide} has no commands");
    }
}
