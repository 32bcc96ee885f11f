//! Findings, verdicts, and the options that change them.

use super::*;
use crate::app::model::Notice;
use crate::finding::{InstructionId, Severity};
use crate::gpu::{Problem, Verdict};
use crate::profile::Profile;

#[test]
fn a_finding_selects_its_instruction() {
    let options = Options { profile: Profile::Browser, ..Options::default() };
    let mut window =
        Window::with(&["fixtures/cli/wide-atomics.dxil"], options, |_| Choice::NoDialog);
    assert!(window.shows("translation refused") && window.shows("pipeline not tried"));
    let notices = window.file().build.notices().to_vec();
    let row =
        notices.iter().rposition(|it| it.severity == Severity::Error && it.instruction().is_some());
    let row = row.unwrap();

    for _ in 0..=row {
        window.press(Modifiers::NONE, Key::F8);
    }
    assert_eq!(window.file().selection.main(), notices[row].instruction());
    window.press(Modifiers::NONE, Key::Escape);
    window.click(&notices[row].text());
    assert_eq!(window.file().selection.main(), notices[row].instruction());
    assert!(window.highlighted("DXIL").contains("AtomicBinOp("));

    window.click("Profile");
    window.click("native");
    assert!(window.shows("translation ok") && window.shows("naga valid"));
    assert!(!window.shows("error["));
}

#[test]
fn a_format_and_a_bound_size_change_the_translation() {
    let mut window = Window::open(&[SCALE]);
    let assumed =
        window.file().build.notices().iter().find(|it| it.code == "assumed-format").cloned();
    window.click(&assumed.unwrap().text());
    assert!(window.highlighted("WGSL").contains("colours"));

    window.click("Format of u0,space1");
    window.click("rgba8unorm");
    assert!(window.wgsl().contains("pack4x8unorm") && !window.shows("[assumed-format]"));

    window.click("Bound size of b0");
    window.send(Event::Text("160".to_owned()));
    window.press(Modifiers::NONE, Key::Enter);
    assert!(window.wgsl().contains(", 10>"), "{}", window.wgsl());
}

#[test]
fn without_an_adapter_the_other_verdicts_still_come() {
    let window = Window::open(&[SCALE]);
    for verdict in ["no adapter", "translation ok", "naga valid", "pipeline unavailable"] {
        assert!(window.shows(verdict), "{verdict}");
    }
}

#[test]
fn a_complaint_of_wgpu_keeps_both_of_its_places() {
    let instruction = Some(InstructionId { function: 0, index: 3 });
    let problem = Problem { message: "no".to_owned(), wgsl: Some(4..9), instruction };
    let notice = Notice::from_pipeline(Verdict::Failed, &problem);
    assert_eq!(
        (notice.instruction(), notice.severity, notice.wgsl),
        (instruction, Severity::Error, Some(4..9))
    );
}
