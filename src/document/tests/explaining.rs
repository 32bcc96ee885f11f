//! Intrinsic annotations, and the trace of the passes.

use std::collections::BTreeSet;

use super::debug::{fixture, instructions_with};
use crate::Options;
use crate::document::{Detail, Fate};

const FLOAT_INTRINSICS: &str =
    "pow normalize length lerp clamp smoothstep cross reflect fmod mul D3DCOLORtoUBYTE4 exp log";
const OTHER_INTRINSICS: &str = "firstbithigh AddUint64 NonUniformResourceIndex \
    DeviceMemoryBarrier DeviceMemoryBarrierWithGroupSync GroupMemoryBarrier \
    GroupMemoryBarrierWithGroupSync AllMemoryBarrier AllMemoryBarrierWithGroupSync";

/// The compiler's own line table says which instructions each call became.
#[test]
fn each_line_is_annotated_with_the_intrinsic_that_it_calls_and_no_other() {
    for (name, intrinsics) in [
        ("fast", FLOAT_INTRINSICS),
        ("precise", FLOAT_INTRINSICS),
        ("unoptimised", FLOAT_INTRINSICS),
        ("others", OTHER_INTRINSICS),
    ] {
        let document = fixture(&format!("intrinsics/{name}"));
        let lines = &document.debug_info().lines;
        let found: BTreeSet<_> = (document.intrinsics(document.entries().first()).into_iter())
            .map(|(id, name)| (lines.locations(id).next().unwrap().line, name))
            .collect();
        let mut called = BTreeSet::new();
        for (line, text) in (1..).zip(lines.files.last().unwrap().text.lines()) {
            let is_called = |name: &&str| text.contains(&format!("{name}("));
            called.extend(intrinsics.split(' ').filter(is_called).map(|name| (line, name)));
        }
        assert!(intrinsics.split(' ').all(|name| called.iter().any(|it| it.1 == name)));
        assert_eq!(found, called, "{name}");
    }
}

#[test]
fn an_annotation_covers_the_whole_spelling() {
    let count = |file: &str, wanted: &str| {
        let document = fixture(&format!("intrinsics/{file}"));
        let names = document.intrinsics(document.entries().first());
        names.values().filter(|&&name| name == wanted).count()
    };
    assert_eq!((count("others", "firstbithigh"), count("others", "AddUint64")), (8, 5));
    for file in ["fast", "precise"] {
        let counts = ["normalize", "cross", "lerp", "mul"].map(|name| count(file, name));
        assert_eq!(counts, [5, 9, 9, 50], "{file}");
    }
}

#[test]
fn precise_code_is_annotated_but_not_rewritten() {
    for (file, is_rewritten) in [("fast", true), ("precise", false)] {
        let document = fixture(&format!("intrinsics/{file}"));
        let translation = document.translate(&document.entries()[0], &Options::default());
        assert_eq!(translation.text().contains("precise_vec3f("), !is_rewritten, "{file}");
        for call in ["normalize(", "lerp_vec3f(", "cross(", "reflect(", "length("] {
            assert_eq!(translation.text().contains(call), is_rewritten, "{file}: {call}");
        }
    }
}

#[test]
fn the_trace_names_the_pass_in_which_an_instruction_vanished() {
    let document = fixture("debug/unoptimised");
    for detail in [Detail::Fates, Detail::FatesAndText] {
        let trace = document.trace(&document.entries()[0], &Options::default(), detail);
        let fate = |text| trace.fate(instructions_with(document, text)[0]);
        let name = |step: usize| trace.steps[step].name;
        let dead = fate("; Sin(");
        assert!(matches!(dead, Some(Fate::Removed(step)) if name(step) == "dead code"), "{dead:?}");
        let log = fate("; Log(");
        assert!(matches!(log, Some(Fate::Merged(step)) if name(step) == "intrinsics"), "{log:?}");
        assert_eq!(fate("; Sample("), None);
        let has_text = detail == Detail::FatesAndText;
        assert!(trace.steps.iter().all(|step| step.after.is_some() == has_text));
    }
}

#[test]
fn each_line_of_a_step_leads_to_its_instruction() {
    let document = fixture("debug/unoptimised");
    let trace = document.trace(&document.entries()[0], &Options::default(), Detail::FatesAndText);
    let sample = instructions_with(document, "; Sample(")[0];
    for step in &trace.steps {
        let after = step.after.as_ref().unwrap();
        assert_eq!(after.text.lines().count(), after.origins.len(), "{}", step.name);
        let is_sample = |line: &str| line.contains("dx.Sample(") || line.contains("textureSample(");
        let line = after.text.lines().position(is_sample).unwrap();
        assert_eq!(trace.origins.main(after.origins[line]), Some(sample), "{}", step.name);
    }
}
