//! Times `dxlens run` of three examples on the interpreter, beside the default adapter.
//!
//! `cargo bench --bench engines`

use std::error::Error;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

const EXAMPLES: [&str; 3] = ["lit-pixel", "ray-march-pixel", "blur-compute"];
const ENGINES: [&str; 2] = ["cpu", "gpu"];
/// Each time is the median of this many, with the engines taking turns.
const ROUNDS: usize = 9;

fn time(example: &str, engine: &str) -> Result<Duration, Box<dyn Error>> {
    let path = format!("{}/assets/examples/{example}.dxil", env!("CARGO_MANIFEST_DIR"));
    let mut command = Command::new(env!("CARGO_BIN_EXE_dxlens"));
    command.args(["run", &path, "--engine", engine, "--size", "512"]).stdout(Stdio::null());
    let start = Instant::now();
    match command.status()? {
        status if status.success() => Ok(start.elapsed()),
        status => Err(format!("{example} on the {engine} ended with {status}").into()),
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut totals = [0.0; 2];
    for example in EXAMPLES {
        let mut times = [Vec::new(), Vec::new()];
        for _ in 0..ROUNDS {
            for (engine, times) in ENGINES.iter().zip(&mut times) {
                times.push(time(example, engine)?);
            }
        }
        let [cpu, gpu] =
            times.map(|mut times| times.select_nth_unstable(ROUNDS / 2).1.as_secs_f64());
        println!("{example:16} cpu {cpu:.2} s, gpu {gpu:.2} s");
        totals = [totals[0] + cpu, totals[1] + gpu];
    }
    let [cpu, gpu] = totals;
    println!("{:16} cpu {cpu:.2} s, gpu {gpu:.2} s, ratio {:.2}", "all", cpu / gpu);
    Ok(())
}
