//! Times bytes to WGSL text on one thread, beside dxil-spirv's bytes to SPIR-V.
//!
//! `DXLENS_CORPUS=DIR cargo bench --bench speed --features compare-dxil-spirv [-- SUITE...]`

use std::error::Error;
use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use dxlens::{Document, Options};

/// As in the program.
#[cfg(feature = "mimalloc")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Each shader's time is the least of this many, which leaves out what else the machine did.
const ROUNDS: usize = 40;
const SUITES: [&str; 3] = ["miniengine", "wicked", "dxil-spirv"];
/// Names the one shader that a child process tries.
const TRIAL: &str = "DXLENS_TRIAL";

/// Whether it accepts the shader.
type Translator = fn(&[u8]) -> bool;

const TRANSLATORS: &[(&str, Translator)] = &[
    ("dxlens", |bytes| to_wgsl(bytes, false)),
    ("with naga's verdict", |bytes| to_wgsl(bytes, true)),
    #[cfg(feature = "compare-dxil-spirv")]
    ("dxil-spirv", to_spirv),
];

fn to_wgsl(bytes: &[u8], validate: bool) -> bool {
    let mut options = Options::default();
    options.validate = validate;
    let Ok(document) = Document::from_bytes(bytes) else { return false };
    let entry = document.entries().first();
    entry.is_some_and(|entry| black_box(document.translate(entry, &options).wgsl()).is_some())
}

#[cfg(feature = "compare-dxil-spirv")]
fn to_spirv(bytes: &[u8]) -> bool {
    // Its arena allocator, which is how Proton calls it.
    let _arena = dxil_spirv::ThreadAllocatorContext::begin();
    black_box(dxil_spirv::convert_to_spirv(bytes)).is_ok()
}

/// Their harnesses are not like for like.
fn is_library(bytes: &[u8]) -> bool {
    bytes.windows(4).any(|word| word == b"RDAT")
}

/// It asks a process of its own, since dxil-spirv crashes on some shaders.
fn all_accept(path: &Path) -> std::io::Result<bool> {
    let status = Command::new(std::env::current_exe()?).env(TRIAL, path).output()?.status;
    if status.code().is_none() {
        println!("{} is left out: {status}", path.display());
    }
    Ok(status.success())
}

/// The containers that every translator accepts.
fn accepted_in(folder: &Path) -> Result<Vec<Vec<u8>>, Box<dyn Error>> {
    let mut shaders = Vec::new();
    for entry in walkdir::WalkDir::new(folder).sort_by_file_name() {
        let path = entry?.into_path();
        if path.extension().is_some_and(|extension| extension == "dxil") {
            let bytes = std::fs::read(&path)?;
            // dxlens goes first, in this process, so that a crash of its own ends the benchmark.
            if !is_library(&bytes) && to_wgsl(&bytes, true) && all_accept(&path)? {
                shaders.push(bytes);
            }
        }
    }
    Ok(shaders)
}

/// Each translator's mean time for a shader, in milliseconds.
fn mean_times(shaders: &[Vec<u8>]) -> Vec<f64> {
    let mut least = vec![vec![Duration::MAX; shaders.len()]; TRANSLATORS.len()];
    for _ in 0..ROUNDS {
        for ((_, translate), times) in TRANSLATORS.iter().zip(&mut least) {
            for (bytes, time) in shaders.iter().zip(times) {
                let start = Instant::now();
                translate(bytes);
                *time = start.elapsed().min(*time);
            }
        }
    }
    let mean = |times: &Vec<Duration>| times.iter().sum::<Duration>() / times.len() as u32;
    least.iter().map(|times| mean(times).as_secs_f64() * 1e3).collect()
}

fn main() -> Result<(), Box<dyn Error>> {
    if let Some(path) = std::env::var_os(TRIAL) {
        let bytes = std::fs::read(path)?;
        let is_accepted = TRANSLATORS.iter().all(|(_, translate)| translate(&bytes));
        return is_accepted.then_some(()).ok_or("it is refused".into());
    }
    let corpus = std::env::var_os("DXLENS_CORPUS").map(PathBuf::from);
    let corpus = corpus.ok_or("set DXLENS_CORPUS to the folder that holds the suites")?;
    let mut suites: Vec<_> = std::env::args().skip(1).filter(|it| !it.starts_with('-')).collect();
    if suites.is_empty() {
        suites.extend(SUITES.map(str::to_owned));
    }
    #[cfg(feature = "compare-dxil-spirv")]
    dxil_spirv::set_thread_log_callback(Some(|_, _: &str| ()));
    for suite in suites {
        let shaders = accepted_in(&corpus.join(&suite))?;
        if shaders.is_empty() {
            return Err(format!("no shader of {suite} is accepted").into());
        }
        let times = mean_times(&shaders);
        print!("{suite}: {} shaders", shaders.len());
        for ((name, _), time) in TRANSLATORS.iter().zip(&times) {
            print!(", {name} {time:.3} ms");
        }
        if let [ours, validated, theirs] = times[..] {
            print!(", ratio {:.2}, with the verdict {:.2}", ours / theirs, validated / theirs);
        }
        println!();
    }
    Ok(())
}
