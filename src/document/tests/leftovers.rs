//! What a pass drops or replaces leaves no trace in the output.

use super::FIXTURES;
use crate::{Document, Options, Profile};

fn wgsl_of(name: &str, profile: Profile) -> (&'static Document, String) {
    let (_, document) = FIXTURES.iter().find(|(path, _)| path.ends_with(name)).unwrap();
    let options = Options { profile, ..Options::default() };
    let translation = document.translate(&document.entries()[0], &options);
    (document, translation.wgsl().unwrap().to_owned())
}

#[test]
fn an_unused_wave_operation_asks_for_no_feature() {
    let (document, wgsl) = wgsl_of("waves/unused-result.dxil", Profile::Browser);
    assert!(document.disassembly().contains("call i32 @dx.op.waveActiveOp"));
    assert!(!wgsl.contains("subgroup"), "{wgsl}");
}

#[test]
fn an_index_into_a_heap_gets_no_zero_added() {
    let (_, wgsl) = wgsl_of("memory/heap-index.dxil", Profile::Native);
    assert!(wgsl.contains("+ 1") && !wgsl.contains("+ 0"), "{wgsl}");
}
