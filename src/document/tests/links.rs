//! Every emitted expression links to DXIL instructions.

use super::{FIXTURES, unvalidated};
use crate::{Options, Status};

#[test]
fn every_expression_links_to_its_instructions() {
    let (mut checked, mut unlinked) = (0, Vec::new());
    for (name, document) in FIXTURES.iter() {
        for options in [unvalidated(), Options { plain: true, ..unvalidated() }] {
            // A pass-through hull shader has no instruction to link to.
            let has_code = |entry: &&_| document.entry_point(entry).function.is_some();
            for entry in document.entries().iter().filter(has_code) {
                let translation = document.translate(entry, &options);
                if translation.status() != Status::Ok {
                    continue;
                }
                // naga finds the expressions, so that none escapes by having no span of ours.
                let text = translation.naga_text();
                let module = naga::front::wgsl::parse_str(&text).unwrap();
                let own = module.functions.iter().map(|pair| pair.1).filter(|function| {
                    let entry = &translation.interface().entry;
                    function.name.as_ref().is_some_and(|name| {
                        name != entry && document.entries().iter().any(|one| one.name() == name)
                    })
                });
                // A harness's entry point only moves data, and stands for no instruction.
                let own: Vec<_> = own.collect();
                let functions = if own.is_empty() {
                    module.entry_points.iter().map(|entry| &entry.function).collect()
                } else {
                    own
                };
                for function in functions {
                    for (handle, expression) in function.expressions.iter() {
                        let span = function.expressions.get_span(handle).to_range();
                        let Some(span) = span.filter(|_| is_written_out(expression)) else {
                            continue;
                        };
                        let linked = translation
                            .source_map()
                            .at(span.start)
                            .map(|found| found.1)
                            .unwrap_or_default();
                        checked += 1;
                        if linked.is_empty()
                            || linked.iter().any(|&id| document.bit_of(id).is_none())
                        {
                            unlinked.push(format!("{name}: {}", &text[span]));
                        }
                    }
                }
            }
        }
    }
    unlinked.dedup();
    assert!(checked > 10_000, "only {checked} expressions were found");
    assert!(
        unlinked.is_empty(),
        "{} expressions have no link:\n{}",
        unlinked.len(),
        unlinked.join("\n")
    );
}

/// naga gives these the place of their declaration.
fn is_written_out(expression: &naga::Expression) -> bool {
    use naga::Expression::*;
    !matches!(
        expression,
        FunctionArgument(_) | GlobalVariable(_) | LocalVariable(_) | Constant(_) | Override(_)
    )
}
