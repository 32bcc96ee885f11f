//! The library, through its public names alone.

use dxlens::{Class, Document, Options, Profile, Site, Stage, Status};

use crate::support::fixture;

fn open(name: &str) -> Document {
    Document::from_bytes(std::fs::read(fixture(name)).unwrap()).unwrap()
}

#[test]
fn a_translation_maps_registers_to_bindings() {
    let document = open("cli/scale.dxil");
    let entry = document.entry("main").unwrap();
    assert_eq!(entry.stage(), Stage::Compute);

    let translation = document.translate(entry, &Options::default());
    assert!(translation.wgsl().unwrap().contains(&format!("fn {}(", translation.entry_name())));
    let marks = translation.bindings().find(|bound| bound.register == "u1".parse().ok()).unwrap();
    assert_eq!((marks.name, marks.group, marks.binding), ("marks", 3, 1));
}

#[test]
fn a_refused_translation_has_text_to_read_but_no_wgsl_to_run() {
    let document = open("cli/wide-atomics.dxil");
    let mut options = Options::default();
    options.profile = Profile::Browser;
    let translation = document.translate(&document.entries()[0], &options);
    assert_eq!((translation.status(), translation.wgsl()), (Status::Refused, None));
    assert!(translation.text().contains("3333"));
    assert_eq!(translation.findings()[0].class(), Class::TargetLimit);
    for finding in translation.findings() {
        assert_eq!(finding.bit.is_some(), matches!(finding.site, Site::Instruction(_)));
    }
}

#[test]
fn an_entry_of_another_document_is_a_finding_not_a_translation() {
    let (library, other) = (open("cli/two-entries.dxil"), open("cli/scale.dxil"));
    for entry in library.entries() {
        assert_eq!(other.translate(entry, &Options::default()).status(), Status::Bug);
    }
}

#[test]
fn a_read_error_has_the_offset_and_the_cause() {
    let bytes = std::fs::read(fixture("cli/scale.dxil")).unwrap();
    let error = Document::from_bytes(&bytes[..200]).unwrap_err();
    assert_eq!(error.offset, 200);
    assert!(error.cause.contains("cut short"), "{error}");
}
