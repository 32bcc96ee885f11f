//! No fixture is large enough for the `compact` pass, so this does its work for it.

use super::{FIXTURES, unvalidated};
use crate::finding::Findings;
use crate::{Document, Entry, emit, ir};

/// The WGSL, and how many values were dropped on the way.
fn translate(document: &Document, entry: &Entry, compacts: bool) -> (emit::Wgsl, usize) {
    let (options, findings, mut dropped) = (unvalidated(), &mut Findings::default(), 0);
    let mut observe = |pass: &'static str, module: &mut ir::Module| {
        for function in module.functions.iter_mut().filter(|_| compacts && pass == "compact") {
            let before = function.values.len();
            function.compact();
            dropped += before - function.values.len();
        }
    };
    let (mut module, _) = document.lower(entry, &options, None, findings, &mut observe);
    let plans = emit::enforce_uniformity(&mut module, &options, findings);
    (emit::print(module, plans, &|id| Some(id.index), findings), dropped)
}

#[test]
fn compacting_changes_neither_the_text_nor_its_links() {
    let mut all_dropped = 0;
    for (name, document) in FIXTURES.iter() {
        for entry in document.entries() {
            let (plain, _) = translate(document, entry, false);
            let (compacted, dropped) = translate(document, entry, true);
            assert_eq!(plain.text, compacted.text, "{name}");
            assert!(plain.map.spans().eq(compacted.map.spans()), "{name}");
            all_dropped += dropped;
        }
    }
    assert!(all_dropped > 1000, "only {all_dropped} values were dropped");
}
