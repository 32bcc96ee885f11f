//! Each folder of `src` imports only from those above it in `lib.rs`.

use std::fs;

use crate::support::{files_under, root};

fn word(text: &str) -> &str {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default()
}

/// The first segment of each path after `prefix`, through `prefix{a::b, c}` too.
fn first_segments<'a>(code: &'a str, prefix: &str) -> Vec<&'a str> {
    let mut found = Vec::new();
    for (start, _) in code.match_indices(prefix) {
        let before = code[..start].chars().next_back();
        if before.is_some_and(|c| c == ':' || c == '_' || c.is_alphanumeric()) {
            continue;
        }
        let rest = &code[start + prefix.len()..];
        if !rest.starts_with('{') {
            found.push(word(rest));
            continue;
        }
        let mut depth = 0;
        for (at, c) in rest.char_indices() {
            depth += i32::from(c == '{') - i32::from(c == '}');
            match (depth, c) {
                (0, _) => break,
                (1, '{' | ',') => found.push(word(rest[at + 1..].trim_start())),
                _ => {}
            }
        }
    }
    found.retain(|segment| !segment.is_empty());
    found
}

#[test]
fn paths_are_found_in_every_form() {
    let code =
        "use crate::a::X; use crate::{b::{c, d},\n e,}; fn f() { crate::g::h(); my_crate::i }";
    assert_eq!(first_segments(code, "crate::"), ["a", "b", "e", "g"]);
}

#[test]
fn folders_import_only_from_those_above() {
    let source = root().join("src");
    let lib = fs::read_to_string(source.join("lib.rs")).unwrap();
    let declared = lib.lines().filter(|line| !line.starts_with("//"));
    let folders: Vec<_> =
        declared.filter_map(|line| line.split_once("mod ")).map(|(_, rest)| word(rest)).collect();
    assert!(folders.len() > 10, "{folders:?}");

    let mut faults = Vec::new();
    for (place, folder) in folders.iter().enumerate() {
        for path in files_under(&source.join(folder), "rs") {
            let text = fs::read_to_string(&path).unwrap();
            let lines = text.lines().filter(|line| !line.trim_start().starts_with("//"));
            let code = lines.collect::<Vec<_>>().join("\n");
            // The crate's re-exports would hide where a name lives, so only tests may use them.
            let is_test = path.parent().is_some_and(|folder| folder.ends_with("tests"));
            for name in first_segments(&code, "crate::") {
                let is_allowed_export = is_test && !folders.contains(&name);
                if !folders[..=place].contains(&name) && !is_allowed_export {
                    faults.push(format!("{} uses crate::{name}", path.display()));
                }
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn the_debugger_knows_no_other_pane() {
    for folder in ["debug", "stepping"] {
        for path in files_under(&root().join("src/app").join(folder), "rs") {
            assert!(!fs::read_to_string(&path).unwrap().contains("panes::"), "{}", path.display());
        }
    }
}
