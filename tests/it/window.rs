//! The real window, on an X server of its own. The views are tested in `src/app/tests`.

use std::collections::HashSet;
use std::process::Command;

use crate::support::{BINARY, Ran, command, fixture};

#[test]
fn a_screenshot_shows_highlighted_code_and_three_good_verdicts() {
    let folder = tempfile::tempdir().unwrap();
    let picture = folder.path().join("window.png");
    let mut xvfb = Command::new("xvfb-run");
    xvfb.args(["--auto-servernum", "--server-args=-screen 0 1600x940x24", BINARY, "--screenshot"]);
    xvfb.arg(&picture).arg(fixture("cli/scale.dxil")).env_remove("WAYLAND_DISPLAY");
    Ran::from(xvfb.output().expect("xvfb-run is installed")).exits(0);

    let picture = image::open(picture).unwrap().into_rgb8();
    let (width, height) = picture.dimensions();
    assert!(width >= 1000 && height >= 600, "{width} x {height}");
    let columns = |tenths: std::ops::Range<u32>| width * tenths.start / 10..width * tenths.end / 10;
    for (pane, tenths) in [("DXIL", 2..4), ("WGSL", 7..10)] {
        let points = columns(tenths).flat_map(|x| (80..height / 3).map(move |y| (x, y)));
        let colours: HashSet<_> = points.map(|point| picture[point]).collect();
        assert!(colours.len() > 50, "the {pane} pane is blank");
    }

    // Each good verdict is a green tick in the status bar.
    let is_green = |[r, g, b]: [u8; 3]| g > r.saturating_add(30) && g > b.saturating_add(15);
    let has_green = |x| (height - 24..height).any(|y| is_green(picture[(x, y)].0));
    let green: Vec<_> = columns(5..10).filter(|&x| has_green(x)).collect();
    assert_eq!(green.chunk_by(|left, right| right - left < 20).count(), 3);
}

#[test]
fn without_a_display_it_points_to_the_commands() {
    let mut bare = command();
    for name in ["DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET"] {
        bare.env_remove(name);
    }
    Ran::from(bare.output().unwrap()).exits(2).says("no display").says("translate");
}
