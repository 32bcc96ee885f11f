//! Shows how time and memory grow when a function is ten times larger.
//!
//! `cargo bench --bench scaling`. It compiles its shaders with `scripts/dxc`.

use std::error::Error;
use std::fmt::Write;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use dxlens::{Document, Options};
use peakmem_alloc::{PeakMemAlloc, PeakMemAllocTrait};

/// As in the program.
#[global_allocator]
static MEMORY: PeakMemAlloc<mimalloc::MiMalloc> = PeakMemAlloc::new(mimalloc::MiMalloc);

/// The time from bytes to WGSL, and the most bytes in use on the way.
type Cost = (Duration, usize);

const ROUNDS: usize = 30;
const STATEMENTS: usize = 200;
const FACTOR: usize = 10;

/// Each is repeated, with `#` standing for a number that differs.
const SHAPES: [(&str, &str); 3] = [
    ("straight-line", "v = v.yzwx * data[i + #] + sin(v);"),
    ("branchy", "[branch] if (v.x > #) { v *= data[i + #]; } else { data[#] = v; v += 1; }"),
    ("deep in exits", "[branch] if (v.x > #) { data[#] = v; return; } v = v.yzwx * data[i + #];"),
];

fn compile(statement: &str, count: usize, folder: &Path) -> Result<Vec<u8>, Box<dyn Error>> {
    let mut hlsl = "RWStructuredBuffer<float4> data;\n[numthreads(64, 1, 1)]\n\
        void main(uint i : SV_DispatchThreadID) {\nfloat4 v = data[i];\n"
        .to_owned();
    for number in 1..=count {
        writeln!(hlsl, "{}", statement.replace('#', &number.to_string()))?;
    }
    let (source, container) = (folder.join("shader.hlsl"), folder.join("shader.dxil"));
    std::fs::write(&source, hlsl + "data[i] = v;\n}\n")?;
    let mut dxc = Command::new(Path::new(env!("CARGO_MANIFEST_DIR")).join("scripts/dxc"));
    dxc.args(["-T", "cs_6_0", "-Vd"]).arg(source).arg("-Fo").arg(&container);
    if !dxc.status()?.success() {
        return Err("dxc failed".into());
    }
    Ok(std::fs::read(container)?)
}

/// The time is the mean of `runs`.
fn measure(bytes: &[u8], runs: usize, options: &Options) -> Result<Cost, Box<dyn Error>> {
    MEMORY.reset_peak_memory();
    let start = Instant::now();
    for _ in 0..runs {
        let document = Document::from_bytes(bytes)?;
        let entry = document.entries().first().ok_or("the shader has no entry point")?;
        document.translate(entry, options).wgsl().ok_or("the shader was refused")?;
    }
    Ok((start.elapsed() / runs as u32, MEMORY.get_peak_memory()))
}

/// The least time of each shape's small and large shader, with their memory. All take turns of equal
/// work, so that a machine whose speed drifts treats them alike.
fn compare(shaders: &[[Vec<u8>; 2]], options: &Options) -> Result<Vec<[Cost; 2]>, Box<dyn Error>> {
    let mut results = vec![[(Duration::MAX, 0); 2]; shaders.len()];
    for _ in 0..ROUNDS {
        for ([small, large], least) in shaders.iter().zip(&mut results) {
            *least = [
                least[0].min(measure(small, FACTOR, options)?),
                least[1].min(measure(large, 1, options)?),
            ];
        }
    }
    Ok(results)
}

fn main() -> Result<(), Box<dyn Error>> {
    let (folder, mut shaders) = (tempfile::tempdir()?, Vec::new());
    for (_, statement) in SHAPES {
        let small = compile(statement, STATEMENTS, folder.path())?;
        shaders.push([small, compile(statement, FACTOR * STATEMENTS, folder.path())?]);
    }
    let mut options = Options::default();
    for (title, validate) in [("With naga's verdict", true), ("Without it", false)] {
        options.validate = validate;
        println!("\n{title}:\n");
        print_table(compare(&shaders, &options)?);
    }
    Ok(())
}

fn print_table(results: Vec<[Cost; 2]>) {
    println!("| Shape | Time | Growth | Memory | Growth |\n|---|---|---|---|---|");
    for ((name, _), result) in SHAPES.into_iter().zip(results) {
        let [(small_ms, small_mb), (large_ms, large_mb)] =
            result.map(|(time, bytes)| (time.as_secs_f64() * 1e3, bytes as f64 / 1e6));
        println!(
            "| {name} | {small_ms:.1} to {large_ms:.1} ms | {:.1} | {small_mb:.1} to {large_mb:.1} MB | {:.1} |",
            large_ms / small_ms,
            large_mb / small_mb
        );
    }
}
