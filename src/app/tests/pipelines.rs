//! A vertex and a pixel shader as one pipeline.

use super::*;

const VERTEX: &str = "fixtures/linking/fitted.vs_6_0.dxil";
const PIXEL: &str = "fixtures/linking/fitted.ps_6_0.dxil";
const STRANGER: &str = "fixtures/linking/stranger.dxil";

#[test]
fn two_stages_opened_together_are_linked_and_both_explain_it() {
    let mut window = Window::open(&[VERTEX, PIXEL]);
    let linked = window.wgsl().to_owned();
    for section in ["Linked pixel shader", "Linked vertex shader"] {
        assert!(window.shows(section) && window.shows("linked pipeline unavailable"));
        window.row("Findings", "warning[link-components]: the vertex shader writes ROW1");
        window.press(Modifiers::COMMAND, Key::PageDown);
    }
    window.pick("Link with", "none");
    assert!(!window.shows("[link-") && !window.shows("linked pipeline"));
    assert_ne!(window.wgsl(), linked);
}

#[test]
fn among_more_files_the_user_chooses_and_a_mismatch_refuses() {
    let mut window = Window::open(&[VERTEX, PIXEL, STRANGER]);
    assert!(!window.shows("linked pipeline"));
    window.pick("Link with", "stranger.dxil");
    window.row("Findings", "reads OTHER0, which the vertex shader does not write");
    assert!(window.shows("translation refused"));

    window.press(Modifiers::COMMAND, Key::PageUp);
    window.row("Findings", "error[link-missing]");
    assert!(window.shows("translation ok") && window.shows("linked pipeline not tried"));
    window.press(Modifiers::COMMAND, Key::W);
    window.click("fitted.vs_6_0.dxil");
    assert!(window.shows("translation ok") && !window.shows("linked pipeline"));
}
