//! The library, through its public names alone.

use dxlens::interface::{BindingKind, Contents};
use dxlens::reflection::Layout;
use dxlens::workflow::{Inputs, Linked, Run, RunError};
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

#[test]
fn a_translation_tells_what_a_pipeline_needs_and_a_document_what_it_declares() {
    let document = Document::open(fixture("cli/scale.dxil")).unwrap();
    let translation = document.translate(&document.entries()[0], &Options::default());
    let interface = translation.interface();
    assert_eq!(interface.workgroup_size, Some([4, 2, 1]));
    let colours = interface.bindings.iter().find(|it| it.name == "colours").unwrap();
    let BindingKind::Storage { contents: Contents::Typed(format), .. } = colours.kind else {
        panic!("{colours:?}")
    };
    assert_eq!(format.name(), "rgba32float");

    let scales = document.resources().find(|it| it.name == Some("Scales")).unwrap();
    let Some(Layout::Struct { members, .. }) = scales.layout else { panic!("{scales:?}") };
    assert_eq!((members[0].name.as_str(), members[0].layout.size()), ("scales", 32));
}

#[test]
fn a_finding_leads_to_its_listing_line_and_its_source_line() {
    let document = open("library/wave-sum.dxil");
    let mut options = Options::default();
    options.profile = Profile::Browser;
    let translation = document.translate(&document.entries()[0], &options);
    let site = &translation.findings()[0].site;
    let line =
        document.disassembly().lines().nth(document.listing_line(site).unwrap() - 1).unwrap();
    assert!(line.contains("waveActiveOp"), "{line}");
    let source = document.source_location(site).unwrap();
    assert_eq!((source.file.ends_with("wave-sum.hlsl"), source.line, source.column), (true, 6, 16));
    assert_eq!(document.source_location(&Site::Module), None);
}

#[test]
fn two_stages_link() {
    let [vertex, pixel] = ["vs", "ps"].map(|it| open(&format!("stages/derivatives.{it}_6_0.dxil")));
    let linked = Linked::new(
        (&vertex, &vertex.entries()[0]),
        (&pixel, &pixel.entries()[0]),
        &Options::default(),
    );
    assert_eq!(linked.status(), Status::Ok);
    let [written, read] = [&linked.vertex.interface().outputs, &linked.pixel.interface().inputs];
    assert!(written.iter().map(|it| it.location).eq(read.iter().map(|it| it.location)));
}

#[test]
fn generated_inputs_can_be_changed_and_run() {
    let (document, options) = (open("library/scale-and-count.dxil"), Options::default());
    let stages = [(&document, &document.entries()[0])];
    let mut inputs = Inputs::generate(&stages, 1, 8).unwrap();
    inputs.buffer_mut("Settings").unwrap()[..4].copy_from_slice(&3f32.to_le_bytes());
    inputs.buffer_mut("numbers").unwrap()[4..8].copy_from_slice(&5f32.to_le_bytes());
    let run = Run::new(&stages, &inputs, &options).unwrap();
    assert_eq!(run.interpret().unwrap().buffer("numbers").unwrap()[4..8], 16f32.to_le_bytes());
    #[cfg(feature = "gpu")]
    {
        let results = run.on_gpu(&dxlens::workflow::Gpu::open().unwrap()).unwrap();
        assert_eq!(results.buffer("numbers").unwrap()[4..8], 16f32.to_le_bytes());
    }
}

#[test]
fn inputs_that_lack_a_resource_are_an_error() {
    let (document, options) = (open("library/scale-and-count.dxil"), Options::default());
    let inputs = Inputs::parse(
        "Shaders: [{ Stage: Compute, Entry: main }]\nBuffers: []\nDescriptorSets: []\n",
    )
    .unwrap();
    let run = Run::new(&[(&document, &document.entries()[0])], &inputs, &options).unwrap();
    assert!(matches!(run.interpret(), Err(RunError::Inputs(_))));
}
