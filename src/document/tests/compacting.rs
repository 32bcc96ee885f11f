//! No fixture is large enough for the `compact` pass, so this pads them with dead values.

use super::{FIXTURES, unvalidated};
use crate::finding::Findings;
use crate::{Document, Entry, ir, wgsl};

const PADDING: usize = 20_000;

/// The WGSL, and how often the entry point was left with its padding dropped.
fn translate(document: &Document, entry: &Entry, pads: bool) -> (wgsl::Wgsl, usize) {
    let (options, findings, mut compactions) = (unvalidated(), &mut Findings::default(), 0);
    let dead = ir::Inst::new(ir::Op::Param, ir::Type::Void, &[], ir::Origin::NONE);
    let mut observe = |pass: &'static str, module: &mut ir::Module| match pass {
        "textures" | "vectorise" if pads => {
            module
                .functions
                .iter_mut()
                .for_each(|it| it.values.extend(vec![dead.clone(); PADDING]));
        }
        "compact" => compactions += usize::from(module.functions[0].values.len() < PADDING),
        _ => {}
    };
    let (mut module, _) = document.lower(entry, &options, findings, &mut observe);
    let plans = wgsl::enforce_uniformity(&mut module, &options, findings);
    (wgsl::print(module, plans, &|id| Some(id.index), findings), compactions)
}

#[test]
fn compacting_changes_neither_the_text_nor_its_links() {
    for (name, document) in FIXTURES.iter() {
        for entry in document.entries() {
            let (small, _) = translate(document, entry, false);
            let (compacted, compactions) = translate(document, entry, true);
            assert_eq!(compactions, 2, "{name}");
            assert_eq!(small.text, compacted.text, "{name}");
            assert!(small.map.spans().eq(compacted.map.spans()), "{name}");
        }
    }
}
