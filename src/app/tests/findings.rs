//! Findings, verdicts, and the options that change them.

use super::*;
use crate::app::model::Notice;
use crate::finding::{InstructionId, Severity};
use crate::gpu::{Problem, Verdict};
use crate::interface::{self, BindingKind, Contents};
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
fn a_tick_accepts_an_approximation() {
    let mut window = Window::open(&["fixtures/approximated/stencil-ref.dxil"]);
    assert!(window.shows("translation refused") && window.shows("error[dropped-output]"));
    window.click("Allow");
    window.click("dropped-output");
    assert!(window.shows("translation ok") && window.shows("warning[dropped-output]"));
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
    assert!(window.wgsl().contains("to_unorm(") && !window.shows("[assumed-format]"));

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

/// The tooltip of the gutter beside a row of the DXIL.
fn mark_beside(window: &mut Window, part: &str) -> Option<String> {
    let (row, pane) = (window.row("DXIL", part).1, window.pane("DXIL"));
    window.hover(pane.left_top());
    let before = window.texts();
    window.hover(egui::pos2(pane.left() + 12.0, row.center().y));
    let mut new = window.texts().into_iter().filter(|it| !before.contains(it));
    new.find(|(text, _)| text.contains("]: ")).map(|(text, _)| text)
}

#[test]
fn gutter_marks_give_reason_and_remedy_and_follow_the_profile() {
    let mut window = Window::open(&[WIDE_ATOMICS]);
    assert_eq!(mark_beside(&mut window, "AtomicBinOp("), None);
    window.pick("Profile", "browser");
    let mark = mark_beside(&mut window, "AtomicBinOp(").unwrap();
    assert!(mark.starts_with("error[") && mark.contains("\nhelp: "), "{mark}");
    window.pick("Profile", "native");
    assert_eq!(mark_beside(&mut window, "AtomicBinOp("), None);
}

#[test]
fn features_emulation_and_plain_each_translate_again() {
    let mut window = Window::open(&["fixtures/waves/votes.dxil", "fixtures/cases/int64.dxil"]);
    assert!(window.shows("subgroups") && window.shows("for "), "the requirement and its cause");
    window.pick("Profile", "browser");
    assert!(window.shows("error[missing-feature]"));
    window.pick("Features: none", "subgroups");
    assert!(window.shows("translation ok") && !window.shows("error["));
    window.press(Modifiers::NONE, Key::Escape);

    window.click("int64.dxil");
    assert!(window.shows("translation ok") && window.shows("note[emulated-type]"));
    let readable = window.wgsl().to_owned();
    window.pick("Features: 1", "Plain: skip the readability passes");
    assert_ne!(window.wgsl(), readable);
    window.click("Emulate missing number types");
    assert!(window.shows("translation refused") && window.shows("no emulation, plain"));
}

#[test]
fn the_list_filters_groups_and_steps_through_what_is_left() {
    let options = Options { profile: Profile::Browser, ..Options::default() };
    let mut window = Window::with(&[WIDE_ATOMICS], options, |_| Choice::NoDialog);
    let notices = window.file().build.notices().to_vec();
    let (code, site) = (notices[0].code, notices.iter().rfind(|it| it.instruction().is_some()));
    let (count, site) = (notices.iter().filter(|it| it.code == code).count(), site.unwrap());
    let listed = |window: &Window| {
        window.rows("Findings").into_iter().filter(|(text, _)| text.contains("]: ")).count()
    };
    let all = listed(&window);
    assert!(all > 1);

    window.click("Group by code");
    window.click_row("Findings", &format!("{code}: {count} finding"));
    assert!(!window.shows(&format!("[{code}]")), "the group is folded");
    window.press(Modifiers::NONE, Key::F8);
    window.press(Modifiers::SHIFT, Key::F8);
    window.click("Group by code");

    window.click("Filter the findings");
    let place = site.place(window.file().shader().done().unwrap()).to_owned();
    window.send(Event::Text(format!("{} {place}", site.code.to_uppercase())));
    assert!(window.shows(&format!("1 of {} shown", notices.len())) && listed(&window) == 1);
    for _ in 0..2 {
        window.press(Modifiers::NONE, Key::F8);
        assert_eq!(window.file().selection.main(), site.instruction());
    }
    window.click("1 note");
    assert_eq!(listed(&window), 0);
}

#[test]
fn a_refused_barrier_is_selected_with_its_branch() {
    let options = Options { profile: Profile::Browser, ..Options::default() };
    let mut window =
        Window::with(&["fixtures/uniformity/divergent.dxil"], options, |_| Choice::NoDialog);
    window.press(Modifiers::NONE, Key::F8);
    let selected = window.selected();
    let is_both =
        |branch: &str, barrier: &str| branch.starts_with("br ") && barrier.starts_with("Barrier");
    assert!(matches!(&selected[..], [first, second] if is_both(first, second)), "{selected:?}");
}

#[test]
fn a_texture_that_went_into_a_buffer_has_a_format_picker() {
    let options = Options { profile: Profile::Browser, ..Options::default() };
    let mut window =
        Window::with(&["fixtures/textures/atomics.dxil"], options, |_| Choice::NoDialog);
    let bindings = &window.file().build.output().unwrap().translation.interface().bindings;
    let in_buffer = bindings.iter().find_map(|binding| match (binding.source, &binding.kind) {
        (
            interface::Source::Register(register),
            BindingKind::Storage { contents: Contents::Texture { .. }, .. },
        ) => Some(register),
        _ => None,
    });
    let register = in_buffer.unwrap();
    window.pick(&format!("Format of {register}"), "rgba8unorm");
    assert_eq!(window.file().overrides.formats[&register].name(), "rgba8unorm");
}
