//! The pass view.

use super::*;

const PASSES: &str = "Passes";
const UNOPTIMISED: &str = "fixtures/debug/unoptimised.dxil";

#[test]
fn a_vanished_instruction_leads_to_the_diff_that_removes_it() {
    let mut window = Window::open(&[UNOPTIMISED]);
    window.find("DXIL", "Sin(");
    window.click_row("DXIL", "= Sin(");
    window.hover(window.row("DXIL", "= Sin(").1.center());
    window.settle();
    assert!(window.shows("Removed by the dead code pass"));

    window.hover(Pos2::ZERO);
    window.click(PASSES);
    window.click("Removed by the dead code pass");
    assert!(window.row(PASSES, "Sin(").0.starts_with('-'));
    window.click("Before");
    window.row(PASSES, "Sin(");
    window.click("After");
    window.click("Copy all Passes");
    assert!(window.clipboard.contains("dx.Sample(") && !window.clipboard.contains("Sin("));
}

#[test]
fn the_passes_are_listed_and_their_lines_lead_to_the_dxil() {
    let mut window = Window::open(&[SCALE]);
    assert!(!window.shows("Pass 1 lift"));
    window.click(PASSES);
    assert!(window.shows("Pass 1 lift: +") && window.shows(": no change"));
    window.click("Next pass with a change");
    window.click("Previous pass with a change");
    window.find(PASSES, "IAdd(");
    window.click_row(PASSES, "= IAdd(");
    assert!(
        window.selected().iter().any(|text| text.contains("= add ")),
        "{:?}",
        window.selected()
    );

    window.click_row(PASSES, ": no change");
    assert!(window.shows("This pass changed no code"));
}
