//! What holds for the IR of every fixture.

use super::{FIXTURES, unvalidated};
use crate::finding::Findings;
use crate::ir::{self, Math, Module, Names, Op, Type};
use crate::wgsl::tests::helpers::assert_uses_are_declared;
use crate::{Options, Profile, opt, wgsl};

fn assert_parses_back(module: &Module, context: &str) {
    let text = module.full_text();
    let parsed = Module::parse(&text).unwrap_or_else(|error| panic!("{context}: {error}"));
    assert_eq!(parsed.full_text(), text, "{context}");
    assert_eq!(ir::verify(&parsed), Ok(()), "{context}");
}

#[test]
fn the_text_parses_back_and_helpers_declare_what_they_use() {
    for (name, document) in FIXTURES.iter() {
        for (entry, profile) in
            document.entries().iter().flat_map(|it| [(it, Profile::Native), (it, Profile::Browser)])
        {
            let (options, findings) =
                (Options { profile, ..unvalidated() }, &mut Findings::default());
            let mut observe = |pass: &'static str, module: &mut Module| {
                if pass == "lift" && profile == Profile::Native {
                    assert_parses_back(module, name);
                }
            };
            let (mut module, _) = document.lower(entry, &options, findings, &mut observe);
            assert_parses_back(&module, name);
            wgsl::enforce_uniformity(&mut module, &options, findings);
            assert_uses_are_declared(&module, name);
        }
    }
}

#[test]
fn the_neutral_passes_run_before_any_lowering() {
    let mut matrix_products = 0;
    for (name, document) in FIXTURES.iter() {
        for entry in document.entries() {
            let mut module =
                document.lift(entry, &Names::default(), false, &mut Findings::default());
            for pass in opt::TO_SOURCE {
                (pass.run)(&mut module);
                assert_eq!(ir::verify(&module), Ok(()), "{name}, after {}", pass.name);
            }
            assert!(
                module.globals.iter().all(|it| it.slot.is_none())
                    && module.callees.iter().all(|it| it.helper().is_none()),
                "{name}"
            );
            let has_product = module.insts().any(|(function, inst)| {
                let is_matrix = |&arg: &ir::Value| matches!(function[arg].ty, Type::Matrix { .. });
                inst.op == Op::Math(Math::FMul) && inst.args.iter().any(is_matrix)
            });
            matrix_products += usize::from(has_product);
        }
    }
    assert!(matrix_products >= 5, "only {matrix_products} shaders have a matrix product");
}
