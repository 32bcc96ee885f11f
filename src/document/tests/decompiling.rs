//! What the decompiler makes of the fixtures. Review changes with `cargo insta review`.

use super::FIXTURES;
use crate::Code;

#[test]
fn every_fixture_is_decompiled_or_refused_with_a_reason() {
    let mut decompiled = 0;
    for (path, document) in FIXTURES.iter() {
        match document.decompile() {
            Ok(hlsl) => {
                assert!(hlsl.text.starts_with("// dxc -T "), "{path}");
                assert_eq!(hlsl.line_origins().len(), hlsl.text.lines().count(), "{path}");
                decompiled += 1;
            }
            Err(refusal) => {
                let is_fault = refusal.findings.iter().any(|it| it.code == Code::Internal);
                assert!(!is_fault && !refusal.to_string().is_empty(), "{path}: {refusal}");
            }
        }
    }
    assert!(decompiled * 100 >= FIXTURES.len() * 95, "{decompiled} of {}", FIXTURES.len());
}

#[test]
fn hlsl_reads_as_pinned() {
    let pinned = FIXTURES.iter().filter_map(|(path, document)| {
        Some((path.strip_prefix("fixtures/readable/")?.strip_suffix(".dxil")?, document))
    });
    let pinned: Vec<_> = pinned.collect();
    assert!(pinned.len() >= 12);
    for (name, document) in pinned {
        let hlsl = document.decompile().unwrap().text;
        insta::with_settings!({ snapshot_path => "../../../fixtures/readable/decompiled", prepend_module_to_snapshot => false, omit_expression => true }, {
            insta::assert_snapshot!(name, hlsl);
        });
    }
}
