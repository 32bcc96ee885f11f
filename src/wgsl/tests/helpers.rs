//! Analyses trust what a helper declares, so these tests hold each declaration to the helper's text.

use crate::ir::{BuiltIn, Effect, Flow, Module, TypeDecl, uniformity};
use crate::wgsl::library::Library;

/// The identifiers outside comments, without those of members, and whether each is called.
fn words(source: &str) -> Vec<(&str, bool)> {
    let mut found = Vec::new();
    for line in source.lines().map(|line| line.split("//").next().unwrap_or_default()) {
        let mut is_member = false;
        for piece in line.split_inclusive(|it: char| !it.is_alphanumeric() && it != '_') {
            let word = piece.trim_end_matches(|it: char| !it.is_alphanumeric() && it != '_');
            found.extend((!is_member && !word.is_empty()).then_some((word, piece.ends_with('('))));
            is_member = piece.ends_with('.');
        }
    }
    found
}

/// Panics if a helper of `module` uses something that it does not declare.
pub fn assert_uses_are_declared(module: &Module, context: &str) {
    let traits = uniformity::traits_of_callees(module);
    for (callee, traits) in module.callees.iter().zip(&traits) {
        let Some(helper) = callee.helper() else { continue };
        let (uses, words) = (&helper.uses, words(&helper.source));
        let is_called = |name: &str| name != callee.name && words.contains(&(name, true));
        let is_named = |name: &str| words.contains(&(name, false));
        let context = format!("{context}: {}", helper.source);
        for built_in in BuiltIn::ALL.iter().filter(|it| it.effect() != Effect::Pure) {
            assert_eq!(is_called(built_in.name()), uses.built_ins.contains(built_in), "{context}");
        }
        for (at, other) in module.callees.iter().enumerate().filter(|it| it.1.helper().is_some()) {
            assert_eq!(
                is_called(&other.name),
                uses.helpers.iter().any(|it| it.index() == at),
                "{context}"
            );
        }
        // A helper that mentions no global may give its variables any name.
        for (at, global) in module.globals.iter().enumerate().filter(|_| !uses.globals.is_empty()) {
            let is_declared = uses.globals.iter().any(|it| it.index() == at);
            assert_eq!(is_named(&global.name), is_declared, "{context}");
        }
        for (at, decl) in module.types.iter().enumerate() {
            if let TypeDecl::Struct { name, .. } = decl
                && is_called(name)
            {
                assert!(uses.types.iter().any(|it| it.index() == at), "{context}");
            }
        }
        let branches = ["if", "switch", "for", "while"].into_iter().any(is_named)
            || ["&&", "||"].iter().any(|it| helper.source.contains(it));
        let is_under_a_rule = uniformity::Rule::ALL.into_iter().any(|rule| traits.is_under(rule));
        assert_eq!(branches && is_under_a_rule, uses.flow == Flow::Branches, "{context}");
        assert!(!is_under_a_rule || callee.effect != Effect::Pure, "{context}");
    }
}

#[test]
fn each_library_function_is_what_its_row_says() {
    let mut module = Module::default();
    for function in Library::ALL {
        let id = function.declare(&mut module);
        let helper = module[id].helper().unwrap();
        let header = helper.source.split_once("fn ").unwrap().1.split_once(" {").unwrap().0;
        let (params, result) = header.split_once(") -> ").unwrap();
        let types = params.split(", ").filter_map(|param| Some(param.split_once(": ")?.1));
        assert!(types.eq(helper.params.iter().map(|ty| ty.name().unwrap())), "{header}");
        assert_eq!(Some(result), helper.result.name(), "{header}");
    }
    assert_uses_are_declared(&module, "the library");
}
