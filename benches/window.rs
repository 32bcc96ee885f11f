//! The CPU time that the window's thread spends on a frame, with a huge shader and a huge folder.
//!
//! `cargo bench --bench window [-- PATH...]`. Without paths it makes its own inputs, which needs
//! `dxc` on the PATH or else `scripts/dxc`.

use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use cpu_time::ThreadTime;
use dxlens::Headless;
use eframe::egui::{
    Event, Key, Modifiers, MouseWheelSource, MouseWheelUnit, PointerButton, Pos2, RawInput, Rect,
    TouchPhase, pos2, vec2,
};

/// As in the program.
#[cfg(feature = "mimalloc")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

type Failure = Box<dyn Error>;

const FRAMES: usize = 120;
/// Each opens a new window, so a cost that only a first frame has comes back in all of them.
const REPLAYS: usize = 3;
const FRAME: Duration = Duration::from_micros(16_667);
const FOLDER_ROWS: usize = 20_000;
const SIZE: Pos2 = pos2(1600.0, 940.0);
/// Where the layout for reading has its columns at this size.
const PANES: [(&str, f32, &[Key]); 3] = [
    ("DXIL", 420.0, &[Key::PageDown]),
    // The second block is the largest.
    ("graph", 945.0, &[Key::Escape, Key::ArrowDown, Key::ArrowDown]),
    ("WGSL", 1220.0, &[Key::PageDown]),
];

/// The frames of one action, in order.
struct Action {
    name: String,
    times: Vec<Duration>,
    most_selected: usize,
}

struct Driver {
    window: Headless,
    start: Instant,
    actions: Vec<Action>,
}

impl Driver {
    fn open(path: &Path) -> Self {
        let window = Headless::new(env!("CARGO_BIN_EXE_dxlens").into());
        let mut driver = Self { window, start: Instant::now(), actions: Vec::new() };
        driver.run_until(Headless::is_settled);
        driver.window.open(path.to_owned());
        driver.start = Instant::now();
        driver
    }

    /// Background work gets the rest of the frame, as it does in the real window.
    fn frame(&mut self, events: Vec<Event>) -> Duration {
        let screen_rect = Some(Rect::from_min_max(Pos2::ZERO, SIZE));
        let input = RawInput { screen_rect, events, ..RawInput::default() };
        let (wall, cpu) = (Instant::now(), ThreadTime::now());
        std::hint::black_box(self.window.frame(input));
        let spent = cpu.elapsed();
        std::thread::sleep(FRAME.saturating_sub(wall.elapsed()));
        spent
    }

    /// Also ends when all work has.
    fn run_until(&mut self, is_reached: fn(&Headless) -> bool) -> Vec<Duration> {
        let mut times = vec![self.frame(Vec::new())];
        while !is_reached(&self.window) && !self.window.is_settled() {
            times.push(self.frame(Vec::new()));
        }
        times
    }

    fn milestone(&mut self, name: &str, is_reached: fn(&Headless) -> bool) -> Vec<Duration> {
        let times = self.run_until(is_reached);
        match is_reached(&self.window) {
            true => println!("  {name:<28} after {:.2} s", self.start.elapsed().as_secs_f64()),
            false => println!("  {name:<28} never"),
        }
        times
    }

    fn measure(&mut self, name: &str, events: impl Fn(usize) -> Vec<Event>) {
        let (mut times, mut most_selected) = (Vec::new(), 0);
        for frame in 0..FRAMES {
            times.push(self.frame(events(frame)));
            most_selected = most_selected.max(self.window.selected());
        }
        self.actions.push(Action { name: name.to_owned(), times, most_selected });
    }

    fn scroll_and_click(&mut self, name: &str, x: f32, keys: &[Key]) {
        self.measure(&format!("scrolling the {name}"), |_| {
            let (unit, phase, modifiers) =
                (MouseWheelUnit::Point, TouchPhase::Move, Modifiers::NONE);
            let (delta, source) = (vec2(0.0, -240.0), MouseWheelSource::Wheel);
            let wheel = Event::MouseWheel { unit, delta, phase, source, modifiers };
            vec![Event::PointerMoved(pos2(x, 400.0)), wheel]
        });
        self.measure(&format!("clicking in the {name}"), |frame| {
            let pos = pos2(x, 140.0 + (frame / 2 * 53 % 500) as f32);
            let (button, pressed) = (PointerButton::Primary, frame % 2 == 0);
            let click = Event::PointerButton { pos, button, pressed, modifiers: Modifiers::NONE };
            vec![Event::PointerMoved(pos), click]
        });
        self.measure(&format!("keys in the {name}"), |frame| {
            press(keys[frame % keys.len()], Modifiers::NONE)
        });
    }
}

fn press(key: Key, modifiers: Modifiers) -> Vec<Event> {
    let event = |pressed| Event::Key { key, physical_key: None, pressed, repeat: false, modifiers };
    vec![event(true), event(false)]
}

fn spread(mut times: Vec<Duration>) -> String {
    times.sort_unstable();
    let at = |percent: usize| times[(times.len() - 1) * percent / 100].as_secs_f64() * 1e3;
    format!("median {:5.2}, 95% {:5.2}, most {:5.2} ms", at(50), at(95), at(100))
}

/// Other programs on the machine slow single frames at random. A frame's least time over the replays
/// leaves that out.
fn report(replays: &[Vec<Action>]) {
    for (at, action) in replays[0].iter().enumerate() {
        let runs = || replays.iter().map(|actions| &actions[at].times);
        let least = (0..FRAMES).filter_map(|frame| runs().map(|times| times[frame]).min());
        println!(
            "  {:<28} {}; slowest in every replay {:5.2} ms; {} selected",
            action.name,
            spread(runs().flatten().copied().collect()),
            least.max().unwrap_or_default().as_secs_f64() * 1e3,
            action.most_selected
        );
    }
}

fn shader(path: &Path) -> Result<Vec<Action>, Failure> {
    let mut driver = Driver::open(path);
    let mut times = driver.milestone("the DXIL shows", |window| window.instructions().is_some());
    let count = driver.window.instructions().ok_or("the shader cannot be read")?;
    times.extend(driver.milestone("the WGSL shows", Headless::shows_wgsl));
    times.extend(driver.milestone("naga's verdict shows", Headless::has_naga_verdict));
    println!("  {:<28} {}", format!("opening {count} instructions"), spread(times));
    for (name, x, keys) in PANES {
        driver.scroll_and_click(name, x, keys);
    }
    driver.frame(press(Key::Z, Modifiers::ALT));
    driver.frame(press(Key::B, Modifiers::ALT));
    driver.run_until(Headless::is_settled);
    for (name, x, keys) in [PANES[0], PANES[2]] {
        driver.scroll_and_click(&format!("wrapped, sliced {name}"), x, keys);
    }
    Ok(driver.actions)
}

fn folder(path: &Path) -> Vec<Action> {
    let mut driver = Driver::open(path);
    let mut times = driver.milestone("the first rows show", |window| window.rows() > 0);
    times.extend(driver.milestone("the scan ends", Headless::is_settled));
    println!("  {:<28} {}", format!("filling {} rows", driver.window.rows()), spread(times));
    driver.scroll_and_click("table", 500.0, &[Key::PageDown]);
    driver.frame(press(Key::F, Modifiers::COMMAND));
    driver.measure("typing a search", |frame| match frame % 2 {
        0 => vec![Event::Text("1".to_owned())],
        _ => press(Key::Backspace, Modifiers::NONE),
    });
    driver.actions
}

/// About 50,000 instructions: `blocks` branches, each with `steps` of arithmetic.
fn make_shader(folder: &Path, blocks: usize, steps: usize) -> Result<PathBuf, Failure> {
    let mut text = "RWStructuredBuffer<float4> data;\n[numthreads(64, 1, 1)]\n".to_owned();
    text += "void main(uint id : SV_DispatchThreadID) {\nfloat4 v = data[id];\n";
    for block in 0..blocks {
        writeln!(text, "[branch] if (v.x < {block}.5) {{")?;
        for step in 0..steps {
            writeln!(text, "v = sin(v.yzwx) * {block}.{step}1 + v; data[id + {step}] = v;")?;
        }
        text += "}\n";
    }
    let source = folder.join(format!("{blocks}-branches.hlsl"));
    std::fs::write(&source, text + "}\n")?;
    let output = source.with_extension("dxil");
    let run = |dxc: &str| {
        Command::new(dxc).args(["-T", "cs_6_0"]).arg(&source).arg("-Fo").arg(&output).status()
    };
    let status =
        run("dxc").or_else(|_| run(concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/dxc")))?;
    if status.success() { Ok(output) } else { Err("dxc failed".into()) }
}

fn make_folder(parent: &Path) -> Result<PathBuf, Failure> {
    let (folder, fixtures) =
        (parent.join("folder"), Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures"));
    std::fs::create_dir(&folder)?;
    let names = ["cli/scale", "cli/wide-atomics", "waves/votes", "linking/fitted.ps_6_0"];
    for (index, name) in names.iter().cycle().take(FOLDER_ROWS).enumerate() {
        std::fs::copy(fixtures.join(format!("{name}.dxil")), folder.join(format!("{index}.dxil")))?;
    }
    Ok(folder)
}

fn main() -> Result<(), Failure> {
    let named = std::env::args().skip(1).filter(|argument| !argument.starts_with("--"));
    let (mut paths, scratch): (Vec<_>, _) =
        (named.map(PathBuf::from).collect(), tempfile::tempdir()?);
    if paths.is_empty() {
        let scratch = scratch.path();
        paths = vec![
            make_shader(scratch, 1, 3600)?,
            make_shader(scratch, 800, 4)?,
            make_folder(scratch)?,
        ];
    }
    for path in paths {
        println!("{}", path.file_name().unwrap_or_default().display());
        let replay = |_| if path.is_dir() { Ok(folder(&path)) } else { shader(&path) };
        report(&(0..REPLAYS).map(replay).collect::<Result<Vec<_>, _>>()?);
    }
    Ok(())
}
