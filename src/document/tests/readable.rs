//! Pins how the output reads. Review changes with `cargo insta review`.

use super::FIXTURES;
use crate::Options;

const COLUMNS: usize = 100;

fn wgsl_of(document: &crate::Document) -> String {
    let translation = document.translate(&document.entries()[0], &Options::default());
    translation.wgsl().unwrap_or_else(|| panic!("{:#?}", translation.findings())).to_owned()
}

fn wgsl_of_fixture(name: &str) -> String {
    wgsl_of(&FIXTURES.iter().find(|(path, _)| path.ends_with(name)).unwrap().1)
}

#[test]
fn a_shared_vector_is_declared_only_if_every_store_is_whole() {
    let wgsl = wgsl_of_fixture("memory/vectors-in-memory.dxil");
    assert!(wgsl.contains("var<workgroup> tile: array<vec3u, 4>;"), "{wgsl}");
    assert!(wgsl.contains("struct Lanes_element { x: u32, y: u32, z: u32, w: u32 }"), "{wgsl}");
}

#[test]
fn a_constant_buffer_stays_a_struct_however_far_an_index_may_go() {
    let wgsl = wgsl_of_fixture("memory/constants-far-past-an-array.dxil");
    assert!(wgsl.contains("var<uniform> frame: Frame;"), "{wgsl}");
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
