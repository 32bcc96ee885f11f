//! What WGSL can only approximate is refused until it is allowed, and its exact neighbours are not.

use std::fs;

use dxlens::{
    Allowed, Class, Code, Document, Features, Options, Profile, Severity, Status, Translation,
};

use crate::support::{dxlens_with, fixture};

fn open(name: &str) -> Document {
    Document::from_bytes(fs::read(fixture(&format!("{name}.dxil"))).unwrap()).unwrap()
}

fn browser() -> Options {
    let mut options = Options::default();
    (options.profile, options.features) = (Profile::Browser, Features::webgpu());
    options
}

/// The codes of its findings that are no notes, each once.
fn complaints(translation: &Translation) -> Vec<&'static str> {
    let findings = translation.findings().iter().filter(|it| it.severity() != Severity::Note);
    let mut codes: Vec<_> = findings.map(|it| it.code.name()).collect();
    codes.dedup();
    codes
}

#[track_caller]
fn assert_refused_until_allowed(document: &Document, at: usize, mut options: Options, code: Code) {
    let entry = &document.entries()[at];
    for status in [Status::Refused, Status::Ok] {
        let translation = document.translate(entry, &options);
        let found = (translation.status(), complaints(&translation));
        assert_eq!(found, (status, vec![code.name()]), "{}", entry.name());
        options.allow = Allowed::from_iter([code]);
    }
}

#[test]
fn each_entry_point_gets_the_finding_that_it_is_named_after() {
    for (name, count) in [("approximated/pixels", 18), ("approximated/groups", 10)] {
        let document = open(name);
        assert_eq!(document.entries().len(), count);
        for (at, entry) in document.entries().iter().enumerate() {
            let name = entry.name().replace('_', "-");
            match Code::ALL.iter().find(|code| name.starts_with(code.name())) {
                Some(&code) => assert_refused_until_allowed(&document, at, browser(), code),
                None => {
                    let translation = document.translate(entry, &browser());
                    let found = complaints(&translation);
                    assert!(name.starts_with("exact") && found.is_empty(), "{name}: {found:?}");
                }
            }
        }
    }
}

#[test]
fn the_native_profile_refuses_them_too() {
    for (name, code) in [
        ("approximated/compare-at-level-1", Code::ComparisonMipLevel),
        ("approximated/stencil-ref", Code::DroppedOutput),
        ("approximated/denormals", Code::UnkeptDenormals),
        ("approximated/early-abort", Code::ApproximateQuery),
        ("stages/extensions", Code::ApproximateInput),
    ] {
        assert_refused_until_allowed(&open(name), 0, Options::default(), code);
    }
}

#[test]
fn the_command_line_allows_approximations_and_nothing_else() {
    let check = |flags| {
        dxlens_with(&format!("check {flags}"), &[&fixture("approximated/stencil-ref.dxil")])
    };
    check("").exits(1).says("error[dropped-output]").says("--allow dropped-output");
    check("--allow dropped-fence").exits(1);
    check("--allow dropped-output").exits(0).says("warning[dropped-output]");
    check("--allow no-work-graphs").exits(2).says("no-work-graphs");
}

#[test]
fn precise_arithmetic_needs_emulation() {
    let mut options = Options::default();
    options.emulation = false;
    assert_refused_until_allowed(
        &open("arithmetic/precise-two-sum"),
        0,
        options,
        Code::UnkeptPrecise,
    );
}

#[test]
fn an_approximation_is_a_warning_only_where_the_device_decides_in_direct3d_too() {
    let approximations = Code::ALL.iter().filter(|it| it.class() == Class::Approximated);
    let warnings: Vec<_> = approximations.filter(|it| !it.is_allowable()).collect();
    // The user asks for the first by name.
    assert_eq!(warnings, [&Code::Relaxed, &Code::LateOpaqueHits]);
}
