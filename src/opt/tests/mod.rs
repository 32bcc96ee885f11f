//! Each file of `cases` is named after a pass, and holds IR before and after it.
//!
//! A case starts with `=== TITLE`. After `---` come the functions as the pass must leave them, or
//! the word `unchanged`.

use std::collections::HashMap;
use std::path::Path;

use super::*;
use crate::ir::verify;

/// The functions, with their values numbered in the order of first mention.
fn renumbered(text: &str) -> String {
    let (mut numbers, mut parts) = (HashMap::new(), text.split('%'));
    let mut result = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let rest = part.trim_start_matches(|letter: char| letter.is_ascii_digit());
        let next = numbers.len() + 1;
        result +=
            &format!("%{}{rest}", numbers.entry(&part[..part.len() - rest.len()]).or_insert(next));
    }
    result.trim().to_owned()
}

/// Whether the pass was to change anything.
fn check(pass: Pass, case: &str, faults: &mut Vec<String>) -> bool {
    let (title, rest) = case.split_once('\n').unwrap();
    let (before, after) = rest.split_once("\n---\n").unwrap();
    let mut module = Module::parse(before).unwrap_or_else(|error| panic!("{title}: {error}"));
    assert_eq!(verify(&module), Ok(()), "{title}");
    let changes = after.trim() != "unchanged";
    let expected = renumbered(&if changes { after.to_owned() } else { module.functions_text() });
    (pass.run)(&mut module);
    assert_eq!(verify(&module), Ok(()), "{title}");
    let found = renumbered(&module.functions_text());
    if found != expected {
        faults.push(format!("{}: {title}\n{found}\n", pass.name));
    }
    changes
}

#[test]
fn each_pass_changes_what_it_should_and_nothing_else() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/opt/tests/cases");
    let mut faults = Vec::new();
    // Compacting only renumbers, which these cases cannot see. It has tests of its own.
    for &pass in TO_SOURCE.iter().filter(|pass| pass.name != COMPACT.name) {
        let text =
            std::fs::read_to_string(folder.join(pass.name.replace(' ', "-") + ".ir")).unwrap();
        let kinds: Vec<_> =
            text.split("=== ").skip(1).map(|case| check(pass, case, &mut faults)).collect();
        assert!(
            kinds.contains(&true) && kinds.contains(&false),
            "{} lacks a kind of case",
            pass.name
        );
    }
    faults.dedup();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn the_verifier_refuses_a_call_that_does_not_fit() {
    let helper = r#"callee {"name":"twice","effect":"Pure","wants":["Any"],"body":{"Helper":{"source":"","params":[{"Scalar":"F32"}],"result":{"Scalar":"F32"},"uses":{"built_ins":[],"helpers":[],"globals":[],"types":[],"flow":"Straight"}}}}"#;
    let barrier = r#"callee {"name":"wait","effect":"Barrier","wants":[],"body":{"BuiltIn":"WorkgroupBarrier"}}"#;
    let is_valid = |call: &str| {
        verify(
            &Module::parse(&format!("{helper}\n{barrier}\nfn main\nb0():\n{call}\nreturn"))
                .unwrap(),
        )
        .is_ok()
    };
    assert!(is_valid("%1: f32 = call twice(1.0)") && is_valid("call wait()"));
    for call in [
        "%1: f32 = call twice(1)",
        "%1: f32 = call twice(1.0, 2.0)",
        "%1: u32 = call twice(1.0)",
        "call wait(1)",
        "%1: u32 = call wait()",
    ] {
        assert!(!is_valid(call), "{call}");
    }
}
