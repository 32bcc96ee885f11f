//! The table of a folder, and of a file with several containers.

use std::fs;

use super::*;

fn game() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("sub")).unwrap();
    for (name, fixture) in [
        ("a.cso", SCALE),
        ("b.cso", WIDE_ATOMICS),
        ("c.cso", "fixtures/waves/votes.dxil"),
        ("d.cso", "fixtures/waves/reductions.dxil"),
        ("sub/library.bin", "fixtures/cli/two-entries.dxil"),
    ] {
        fs::copy(path(fixture), folder.path().join(name)).unwrap();
    }
    fs::write(folder.path().join("e.dxil"), &fs::read(path(SCALE)).unwrap()[..100]).unwrap();
    fs::write(folder.path().join("notes.txt"), "no shader").unwrap();
    folder
}

/// The cells of each row in view.
fn table(window: &Window) -> Vec<Vec<String>> {
    let rows = window.texts().into_iter().filter(|(text, _)| text.contains(" | "));
    rows.map(|(text, _)| text.split(" | ").map(str::to_owned).collect()).collect()
}

/// The first letter of each row in view.
fn initials(window: &Window) -> String {
    table(window).iter().map(|cells| &cells[0][..1]).collect()
}

fn search(window: &mut Window, query: &str) -> String {
    window.press(Modifiers::COMMAND, Key::F);
    window.press(Modifiers::COMMAND, Key::A);
    window.send(Event::Text(query.to_owned()));
    initials(window)
}

#[test]
fn a_folder_fills_a_table_that_sorts() {
    let folder = game();
    let mut window = Window::open(&[folder.path().to_str().unwrap()]);
    let (rows, bytes) = (table(&window), fs::read(path(WIDE_ATOMICS)).unwrap().len().to_string());
    let facts = ["b.cso", "main", "compute", "6.6", &bytes, "9"];
    assert_eq!(rows[1], [&facts[..], &["ok", "refused", "refused", "no-int64-atomics"]].concat());
    assert!(rows[4][6] == "unreadable" && rows[4][9].contains("at byte 100"), "{:?}", rows[4]);
    assert_eq!(initials(&window), "abcdess");
    assert!(window.shows("7 shaders, 1 unreadable. 1 other file passed over"));

    window.click("Sort by Bytes");
    let sizes: Vec<u32> = table(&window).iter().map(|it| it[4].parse().unwrap_or(0)).collect();
    assert!(sizes.is_sorted_by(|a, b| a >= b), "{sizes:?}");
    window.click("Sort by browser core");
    assert_eq!(initials(&window), "ebcdass");
    window.click("Sort by browser core");
    assert_eq!(initials(&window), "assbcde");
}

#[test]
fn the_search_and_the_summary_narrow_the_table() {
    let folder = game();
    let mut window = Window::open(&[folder.path().to_str().unwrap()]);
    let bars = window.texts().into_iter().map(|(text, _)| text);
    let bars: Vec<_> = bars.filter(|text| text.contains(": ") && !text.contains('|')).collect();
    let expected = [
        "native: 6 of 7",
        "browser all: 5 of 7",
        "browser core: 3 of 7",
        "missing-feature: subgroups: 2 shaders",
        "no-int64-atomics: 1 shader",
        "unreadable: 1 shader",
    ];
    assert!(bars.windows(6).any(|run| run == expected), "{bars:?}");
    window.click("missing-feature: subgroups: 2 shaders");
    assert!(initials(&window) == "cd" && window.shows("2 of 7 shaders shown"));
    window.click("missing-feature: subgroups: 2 shaders");
    window.click("unreadable: 1 shader");
    assert_eq!(initials(&window), "e");
    window.click("unreadable: 1 shader");
    window.click("browser all: 5 of 7");
    assert!(!window.shows("missing-feature"));

    assert_eq!(search(&mut window, "op:WaveActiveBallot votes"), "");
    assert!(window.shows("No shader matches"));
    assert_eq!(search(&mut window, "op:WaveAnyTrue"), "c");
    assert_eq!(search(&mut window, "resource:colours"), "a");
    assert_eq!(search(&mut window, "finding:no-int64-atomics"), "b");
    search(&mut window, "op:Nonsense");
    assert!(window.shows("no op is named like `nonsense`"));
}

#[test]
fn a_row_opens_at_its_entry_point_and_the_table_keeps_its_place() {
    let folder = game();
    let mut window = Window::open(&[folder.path().to_str().unwrap()]);
    window.press(Modifiers::NONE, Key::End);
    window.press(Modifiers::NONE, Key::Enter);
    assert!(window.wgsl().contains("2222"));
    window.press(Modifiers::ALT, Key::ArrowLeft);
    window.press(Modifiers::NONE, Key::ArrowUp);
    window.press(Modifiers::NONE, Key::Enter);
    assert!(window.wgsl().contains("1111") && window.shows("Files (2)"));
    window.press(Modifiers::COMMAND, Key::W);
    assert_eq!(initials(&window), "abcdess");
}

#[test]
fn a_refresh_keeps_the_search_the_order_and_the_selection() {
    let folder = game();
    let at = |name| folder.path().join(name);
    let mut window = Window::open(&[folder.path().to_str().unwrap()]);
    window.click("Sort by Shader");
    assert_eq!(search(&mut window, ".cso"), "dcba");
    window.press(Modifiers::NONE, Key::ArrowDown);
    window.press(Modifiers::NONE, Key::ArrowDown);

    // The number of files stays the same.
    fs::rename(at("a.cso"), at("z.cso")).unwrap();
    window.press(Modifiers::NONE, Key::F5);
    assert_eq!(initials(&window), "zdcb");
    fs::remove_file(at("d.cso")).unwrap();
    window.click("Refresh");
    assert!(initials(&window) == "zcb" && window.shows("3 of 6 shaders shown"));
    window.press(Modifiers::NONE, Key::Enter);
    assert_eq!(window.file().source.name(), "c.cso");
}

#[test]
fn a_scan_can_be_cancelled_and_draws_only_the_rows_in_view() {
    const FILES: usize = 3000;
    let (folder, bytes) = (tempfile::tempdir().unwrap(), fs::read(path(PARTICLES)).unwrap());
    let first = folder.path().join("first");
    fs::write(&first, bytes).unwrap();
    for index in 1..FILES {
        fs::hard_link(&first, folder.path().join(index.to_string())).unwrap();
    }
    let mut window = Window::open(&[]);
    let source = Source::Path(folder.path().to_owned());
    window.harness.state_mut().as_mut().unwrap().open([source], &Choices::default());
    while table(&window).len() < 30 {
        window.harness.step();
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    assert!(window.shows(&format!(" of {FILES}")));
    window.click("Cancel");
    assert!(window.shows("cancelled after ") && !window.shows(&format!("{FILES} shaders")));
    assert!((30..40).contains(&table(&window).len()));
}

#[test]
fn a_file_with_several_containers_lists_each_with_its_offset() {
    let folder = tempfile::tempdir().unwrap();
    let [first, second] = [SCALE, PARTICLES].map(|name| fs::read(path(name)).unwrap());
    let cache = folder.path().join("cache.bin");
    fs::write(&cache, [&[7; 64][..], &first, &[7; 16], &second].concat()).unwrap();
    let mut window = Window::open(&[cache.to_str().unwrap()]);
    let names: Vec<_> = table(&window).into_iter().map(|mut cells| cells.remove(0)).collect();
    assert_eq!(names, ["cache.bin@0x40".to_owned(), format!("cache.bin@{:#x}", 80 + first.len())]);
    window.press(Modifiers::NONE, Key::End);
    window.press(Modifiers::NONE, Key::Enter);
    assert!(window.wgsl().contains("atomicAdd") && window.shows("embedded container"));
}

#[test]
fn a_container_that_moves_in_its_cache_is_followed() {
    let folder = tempfile::tempdir().unwrap();
    let [first, second] = [SCALE, PARTICLES].map(|name| fs::read(path(name)).unwrap());
    let cache = folder.path().join("cache.bin");
    let rebuild = |gap: usize| fs::write(&cache, [&first[..], &vec![7; gap], &second].concat());
    for is_from_table in [true, false] {
        rebuild(0).unwrap();
        let place = if is_from_table { String::new() } else { format!("@{}", first.len()) };
        let mut window = Window::open(&[&format!("{}{place}", cache.display())]);
        if is_from_table {
            window.press(Modifiers::NONE, Key::End);
            window.press(Modifiers::NONE, Key::Enter);
        }
        for gap in [16, 48] {
            rebuild(gap).unwrap();
            window.wait_for(&format!("{:#x}", first.len() + gap));
            assert!(window.wgsl().contains("atomicAdd"));
        }
    }
}

#[test]
fn hlsl_asks_for_the_entry_point_and_the_stage_that_it_cannot_guess() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("a.hlsl");
    fs::write(&file, "float4 shade() : COLOUR { return 1; }").unwrap();
    let mut window = Window::open(&[file.to_str().unwrap()]);
    assert!(window.shows("Compile with dxc") && window.shows("no function `main`"));
    window.click("Entry function");
    window.send(Event::Text("shade".to_owned()));
    window.press(Modifiers::NONE, Key::Enter);
    assert!(window.shows("does not show the stage of `shade`"));
    window.pick("Stage", "vs");
    assert_eq!(window.file().choices.model, "vs_6_6".parse().ok());
    assert!(!window.shows("does not show the stage"));
}

#[test]
fn the_cost_columns_sort_too() {
    let folder = game();
    fs::copy(path("fixtures/diff/counted.dxil"), folder.path().join("f.cso")).unwrap();
    let mut window = Window::open(&[folder.path().to_str().unwrap()]);
    window.click("Cost");
    window.click("Sort by texture");
    let figures = ["9", "1", "3", "3", "1", "0", "0", "2", "5"];
    assert_eq!(table(&window)[0], [&["f.cso", "main", "compute"][..], &figures].concat());
}

#[test]
fn a_blocked_row_opens_under_the_profile_that_blocks_it() {
    let folder = game();
    let mut window = Window::open(&[folder.path().to_str().unwrap()]);
    window.click("no-int64-atomics: 1 shader");
    let (_, row) = window.texts().into_iter().find(|it| it.0.starts_with("b.cso | ")).unwrap();
    window.click_at(row.center());
    window.press(Modifiers::NONE, Key::Enter);
    assert!(window.shows("translation refused") && window.shows("error[no-int64-atomics]"));
}
