//! The interpreter's warnings in the window, and who wrote what.

use eframe::egui::{Key, Modifiers};

use super::Window;
use crate::gpu::Gpu;

#[test]
fn each_planted_race_is_reached_by_its_count() {
    for (name, thread, other, instruction) in [
        ("missing-barrier", 32, 31, "store float"),
        ("write-after-read", 32, 0, "store i32 100"),
        ("collision", 8, 0, "Store("),
        ("wrong-fence", 0, 32, "Load("),
    ] {
        let mut window = Window::debug(&format!("fixtures/races/{name}.dxil"), None);
        window.click_row("Debug", " data-race");
        window.expect(&format!("thread ({thread}, 0, 0); "));
        window.row("Debug", "It ");
        assert!(window.selected()[0].contains(instruction), "{:?}", window.selected());
        window.click("Other access");
        window.expect(&format!("thread ({other}, 0, 0); "));
    }
}

#[test]
fn a_run_on_the_gpu_shows_the_interpreter_s_warnings() {
    let gpu = || Some(Gpu::in_this_process(str::to_owned));
    let window = Window::debug("fixtures/races/collision.dxil", gpu());
    window.expect("Ran on the GPU");
    window.expect("8 data-race");
    assert!(!Window::debug("fixtures/races/ordered.dxil", gpu()).shows("data-race"));
}

#[test]
fn a_texel_leads_to_the_thread_and_the_store_that_wrote_it() {
    let mut window = Window::debug("fixtures/races/mirror.dxil", None);
    window.click("1 NaN");
    window.expect("1 write to Out(58, 9)");
    window.expect("thread (5, 9, 0); ");
    assert!(window.selected()[0].contains("TextureStore"));
    window.key(Key::F7);
    window.expect("A NaN arises here");
}

#[test]
fn an_element_lists_its_earlier_writers() {
    let mut window = Window::debug("fixtures/races/collision.dxil", None);
    window.click_row("Debug", "Out[1]:");
    window.expect("2 writes to Out[1]");
    window.expect("thread (9, 0, 0); ");
    window.click("thread (1, 0, 0) stored 1");
    window.expect("thread (1, 0, 0); ");
}

#[test]
fn a_load_leads_to_the_store_that_it_read() {
    let mut window = Window::debug("fixtures/races/missing-barrier.dxil", None);
    window.click("Pick a thread");
    window.press(Modifiers::COMMAND, Key::F12);
    window.expect("has read no groupshared memory");
    // Thread 67 is the fourth of its group, and reads its mirror's cell too early.
    window.type_number("thread x", "67");
    window.key(Key::F5);
    window.press(Modifiers::COMMAND, Key::F12);
    window.expect("1 write to byte 240 of `row` before thread (67, 0, 0) read it");
    window.expect("thread (124, 0, 0) stored 0.0 at missing-barrier.hlsl:9");
    window.expect("thread (124, 0, 0); ");
    assert!(window.selected()[0].contains("store float 0"), "{:?}", window.selected());
    window.click("Back to the load");
    window.expect("thread (67, 0, 0); ");
    assert!(window.selected()[0].contains("load float"));
}
