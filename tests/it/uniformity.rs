//! What WGSL's uniformity rules add and refuse. `fixtures` runs the repairs, and `tint` judges them.

use std::fs;

use dxlens::{Code, Document, Options, Profile, Site, Status, Translation};

use crate::support::{dxlens_with, fixture};

fn open(name: &str) -> Document {
    Document::from_bytes(fs::read(fixture(&format!("uniformity/{name}.dxil"))).unwrap()).unwrap()
}

fn browser() -> Options {
    let mut options = Options::default();
    options.profile = Profile::Browser;
    options.features = dxlens::Features::webgpu();
    options
}

fn count(translation: &Translation, code: Code) -> usize {
    translation.findings().iter().filter(|finding| finding.code == code).count()
}

#[test]
fn filters_are_added_only_where_threads_may_split() {
    let document = open("filters");
    assert_eq!(document.entries().len(), 6);
    for entry in document.entries() {
        let translation = document.translate(entry, &browser());
        let (name, text) = (entry.name(), translation.wgsl().unwrap());
        let filters: Vec<_> = text.lines().filter(|line| line.starts_with("diagnostic")).collect();
        let expected: &[&str] = match name {
            "split_wave" => &["diagnostic(off, subgroup_uniformity);"],
            _ if name.starts_with("split") => &["diagnostic(off, derivative_uniformity);"],
            _ => &[],
        };
        assert_eq!(filters, expected, "{name}");
    }
}

#[test]
fn a_browser_gets_a_broadcast_for_each_condition_that_it_cannot_prove() {
    for (name, broadcasts) in [
        ("conditions-from-memory", 4),
        ("condition-from-a-wave", 2),
        ("count-read-again-by-some-threads", 4),
        ("id-along-a-flat-axis", 1),
        ("threads-split-before-a-break", 0),
    ] {
        let document = open(name);
        let translate = |options: &Options| document.translate(&document.entries()[0], options);
        let repaired = translate(&browser());
        assert_eq!(repaired.status(), Status::Ok, "{name}: {:?}", repaired.findings());
        assert_eq!(count(&repaired, Code::BroadcastCondition), broadcasts, "{name}");

        let native = translate(&Options::default());
        assert!(!native.text().contains("workgroupUniformLoad"), "{name}");
        assert_eq!(count(&native, Code::UndefinedBarrier), 0, "{name}");

        let mut options = browser();
        options.emulation = false;
        assert_eq!(
            count(&translate(&options), Code::UnprovenBarrier) > 0,
            broadcasts > 0,
            "{name}"
        );
    }
}

#[test]
fn a_selector_that_split_threads_set_is_broadcast_without_the_provable_conditions() {
    let document = open("selector-set-by-split-threads");
    let translation = document.translate(&document.entries()[0], &browser());
    let text = translation.wgsl().unwrap();
    assert!(text.contains("uniform_bool(is_taken") && !text.contains("agreed"), "{text}");
}

#[test]
fn a_barrier_that_depends_on_the_thread_is_refused_or_warned_of() {
    let document = open("divergent");
    assert_eq!(document.entries().len(), 7);
    for entry in document.entries() {
        for (options, code, status) in [
            (browser(), Code::DivergentBarrier, Status::Refused),
            (Options::default(), Code::UndefinedBarrier, Status::Ok),
        ] {
            let (name, translation) = (entry.name(), document.translate(entry, &options));
            assert_eq!((translation.status(), count(&translation, code)), (status, 1), "{name}");
            let finding = translation.findings().iter().find(|it| it.code == code).unwrap();
            assert!(matches!(finding.related[..], [(Site::Instruction(_), _)]), "{name}");
        }
    }
}

#[test]
fn the_refusal_quotes_the_barrier_and_the_branch() {
    let line = "check fixtures/uniformity/divergent.dxil --entry early_return --profile browser";
    dxlens_with(line, &[]).exits(1).says("@dx.op.barrier(").says("br i1 ");
    let record = &dxlens_with(&format!("{line} --json"), &[]).json()[0];
    let finding = &record["findings"][0];
    assert_eq!(finding["class"], "target-limit");
    assert!(finding["related"][0]["bit"].as_u64().unwrap() < finding["bit"].as_u64().unwrap());
}
