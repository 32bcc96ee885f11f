//! Pins how the output reads. Review changes with `cargo insta review`.

use super::FIXTURES;
use crate::Options;

const COLUMNS: usize = 100;

fn wgsl_of(document: &crate::Document) -> String {
    let translation = document.translate(&document.entries()[0], &Options::default());
    translation.wgsl().unwrap_or_else(|| panic!("{:#?}", translation.findings())).to_owned()
}

#[test]
fn output_reads_as_pinned() {
    let pinned = FIXTURES.iter().filter_map(|(path, document)| {
        Some((path.strip_prefix("fixtures/readable/")?.strip_suffix(".dxil")?, document))
    });
    let pinned: Vec<_> = pinned.collect();
    assert!(pinned.len() >= 12);
    for (name, document) in pinned {
        let wgsl = wgsl_of(document);
        assert!(wgsl.lines().all(|line| line.len() <= COLUMNS), "{name} has a long line");
        insta::with_settings!({ snapshot_path => "../../../fixtures/readable", prepend_module_to_snapshot => false, omit_expression => true }, {
            insta::assert_snapshot!(name, wgsl);
        });
    }
}
