//! Target panes, the matrix and the diff.

use std::fs;

use super::files::type_path;
use super::*;

#[test]
fn each_target_follows_the_selection_and_leads_back() {
    let mut window = Window::open(&[PARTICLES]);
    window.click("Close Control flow");
    window.find("DXIL", "BufferUpdateCounter");
    for (title, atomic) in [
        ("SPIR-V", "OpAtomicIAdd"),
        ("MSL", "atomic_fetch_add"),
        ("HLSL for wgpu", "InterlockedAdd"),
        ("GLSL", "atomicAdd"),
    ] {
        window.click_row("DXIL", "= BufferUpdateCounter");
        window.pick("Add target", title);
        assert!(window.shows(&format!("{title} is ok")));
        assert!(window.highlighted(title).contains(atomic), "{title}");

        let (_, row) = window.row(title, atomic);
        window.press(Modifiers::NONE, Key::Escape);
        window.click_at(row.center());
        assert!(window.selected().iter().any(|it| it.contains("BufferUpdateCounter")), "{title}");
        window.click(&format!("Close {title}"));
        assert!(!window.has_pane(title));
    }
}

#[test]
fn a_pane_has_its_own_profile_and_verdict() {
    let mut window = Window::open(&[WIDE_ATOMICS]);
    window.pick("Add target", "SPIR-V");
    assert!(window.shows("SPIR-V is ok"));
    window.pick("Profile of SPIR-V", "browser core");
    assert!(window.shows("SPIR-V is refused") && window.shows("WGSL is ok"));
    window.row("SPIR-V", "error[");
    window.click("Show the instruction");
    assert!(window.selected()[0].contains("Atomic"));

    window.pick("Target of SPIR-V", "WGSL");
    assert!(window.shows("WGSL is refused") && window.shows("WGSL is ok"));
    assert!(window.shows("translation ok"), "the status bar is of the toolbar's profile");
}

#[test]
fn spirv_exports_as_a_binary_or_as_text() {
    let folder = tempfile::tempdir().unwrap();
    let mut window = Window::open(&[SCALE]);
    window.pick("Target of WGSL", "SPIR-V");
    for (name, start) in [("a.spv", &0x0723_0203_u32.to_le_bytes()[..]), ("a.spvasm", b"; SPIR-V")]
    {
        window.click("Export SPIR-V");
        type_path(&mut window, &folder.path().join(name));
        assert!(fs::read(folder.path().join(name)).unwrap().starts_with(start), "{name}");
    }
}

#[test]
fn the_matrix_judges_every_profile_and_target() {
    let mut window = Window::open(&["fixtures/waves/votes.dxil"]);
    window.press(Modifiers::COMMAND, Key::M);
    for cell in [
        "WGSL under native: ok",
        "SPIR-V under browser all: ok",
        "MSL under browser core: refused",
        "adapter: no adapter",
    ] {
        window.row("Matrix", cell);
    }
    let (label, cell) = window.row("Matrix", "of missing-feature");
    assert!(label.starts_with("WGSL under browser core: "), "{label}");
    window.click_at(cell.center());
    assert!(window.selected().iter().any(|text| text.contains("Wave")));
    window.click("MSL under browser core: refused");
    assert!(window.has_pane("MSL") && window.shows("MSL is refused"));
}

#[test]
fn the_diff_compares_two_profiles_or_two_shaders() {
    let mut window = Window::open(&["fixtures/cases/int64.dxil", SCALE]);
    window.press(Modifiers::COMMAND, Key::E);
    window.row("Diff", "+++ int64.dxil (browser core)");
    window.press(Modifiers::COMMAND, Key::S);
    let folder = tempfile::tempdir().unwrap();
    type_path(&mut window, &folder.path().join("a.diff"));
    let patch = fs::read_to_string(folder.path().join("a.diff")).unwrap();
    let removed: Vec<_> = patch.lines().skip(2).filter_map(|it| it.strip_prefix('-')).collect();
    assert!(removed.iter().any(|line| line.contains("u64")));
    assert!(removed.iter().all(|line| window.wgsl().contains(line)));
    assert!(window.shows(&format!("{} removed", removed.len())));

    window.pick("Second profile", "native");
    window.row("Diff", "No difference");
    window.pick("Shader to compare with", "scale.dxil");
    window.row("Diff", "+++ scale.dxil (native)");
    window.pick("Language to compare", "DXIL");
    let mut rows = window.rows("Diff").into_iter();
    let (text, row) = rows.find(|(text, _)| text.starts_with("-  %")).unwrap();
    window.click_at(row.center());
    assert!(matches!(&window.selected()[..], [one] if text[1..].trim().starts_with(one)), "{text}");
}

#[test]
fn the_diff_differs_from_the_toolbar_until_a_profile_is_picked() {
    let mut window = Window::open(&["fixtures/cases/int64.dxil"]);
    window.pick("Profile", "browser");
    window.press(Modifiers::COMMAND, Key::E);
    window.row("Diff", "+++ int64.dxil (native)");
    window.pick("Second profile", "browser all");
    window.pick("Profile", "native");
    window.row("Diff", "+++ int64.dxil (browser all)");
}
