//! `dxlens verify`, and the report that `decompile --verify` shares.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;

use super::arguments::{parse_seconds, parse_share};
use super::reading::Reading;
use super::setup::Setup;
use super::terminal::{self, counted, printable};
use super::{Exit, Failure};
use crate::files;
use crate::workflow::{Inputs, Verdict, Verification, VerifyError, VerifyOptions};

#[derive(Debug, Args)]
pub struct Verify {
    /// The original shader
    pub first: PathBuf,
    /// What is to take its place: a compiled shader, or HLSL
    pub second: PathBuf,
    /// Compare the interfaces, and run nothing
    #[arg(long, conflicts_with = "inputs")]
    pub interface_only: bool,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub trying: Trying,
    #[command(flatten)]
    pub reading: Reading,
}

/// The flags that say how two shaders are run.
#[derive(Debug, Args)]
#[command(next_help_heading = "Verifying")]
pub struct Trying {
    /// Run both on this pipeline YAML [default: generated inputs]
    #[arg(long, value_name = "YAML")]
    inputs: Option<PathBuf>,
    /// How many sets of inputs are generated, before they are varied
    #[arg(long, value_name = "N", default_value_t = VerifyOptions::default().seeds)]
    #[arg(conflicts_with = "inputs", value_parser = clap::value_parser!(u32).range(1..=1000))]
    seeds: u32,
    /// The share of their size by which two floats may differ
    #[arg(long, value_name = "SHARE", default_value_t = VerifyOptions::default().tolerance)]
    #[arg(value_parser = parse_share)]
    tolerance: f64,
    /// How much of each shader the runs must reach for `same` [default: 90]
    #[arg(long, value_name = "PERCENT", value_parser = clap::value_parser!(u8).range(..=100))]
    min_coverage: Option<u8>,
    /// How many seconds the runs of one entry point may take [default: 60]
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    time_limit: Option<Duration>,
}

impl Trying {
    pub fn options(&self, entry: Option<&str>) -> Result<VerifyOptions, Failure> {
        let read = self.inputs.as_deref().map(files::read_description).transpose();
        let usual = VerifyOptions::default();
        Ok(VerifyOptions {
            entry: entry.map(str::to_owned),
            inputs: read.map_err(Failure::new)?.map(|it| Inputs(it.0.into())),
            seeds: self.seeds,
            tolerance: self.tolerance,
            min_coverage: self.min_coverage.map_or(usual.min_coverage, |it| f64::from(it) / 100.0),
            time_limit: self.time_limit.unwrap_or(usual.time_limit),
            cancel: None,
        })
    }

    pub fn failure(&self, error: VerifyError) -> Failure {
        match (error, &self.inputs) {
            (VerifyError::Inputs(error), Some(path)) => {
                let line = error.line.unwrap_or(1);
                Failure::new(format!("{}:{line}: {}", path.display(), error.message))
            }
            (error, _) => Failure::new(error),
        }
    }
}

impl From<Verdict> for Exit {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Same => Self::Well,
            Verdict::Inconclusive => Self::Inconclusive,
            Verdict::Differs => Self::Refused,
        }
    }
}

pub fn run(arguments: &Verify, setup: &Setup, entry: Option<&str>) -> Result<Exit, Failure> {
    let choices = arguments.reading.choices(entry);
    let first = setup.open(&arguments.first, &choices)?;
    let second = setup.open(&arguments.second, &choices)?;
    let verification = match arguments.interface_only {
        true => Verification::of_interfaces(&first, &second),
        false => Verification::new(&first, &second, &arguments.trying.options(entry)?)
            .map_err(|it| arguments.trying.failure(it))?,
    };
    terminal::print(&match arguments.json {
        true => terminal::json_line(&verification)?,
        false => report(&verification),
    })?;
    Ok(verification.verdict.into())
}

/// Whole lines, made printable. The last is `verdict: WORD`.
pub fn report(verification: &Verification) -> String {
    let Verification { verdict, interface, entries, untested } = verification;
    let row = |verdict: Verdict, text: &str| format!("{:<13} {text}", verdict.name());
    let is_kept = interface.iter().all(|it| !it.matters);
    let mut lines = vec![row(if is_kept { Verdict::Same } else { Verdict::Differs }, "interface")];
    lines.extend(
        interface.iter().map(|it| format!("  {}{it}", if it.matters { "" } else { "note: " })),
    );
    for entry in entries {
        let [first, second] = entry.coverage.map(|it| format!("{}% of {}", it.percent(), it.total));
        let runs = match entry.runs {
            0 => String::new(),
            runs => format!(
                ": {} reached {first} and {second} instructions",
                counted(runs as usize, "run")
            ),
        };
        lines.push(row(entry.verdict, &format!("{} ({}){runs}", entry.name, entry.stage)));
        lines.extend(entry.reasons.iter().map(|it| format!("  {it}")));
        lines.extend(entry.notes.iter().map(|it| format!("  note: {it}")));
    }
    lines.extend(untested.iter().map(|it| row(Verdict::Inconclusive, it)));
    lines.push(format!("verdict: {}", verdict.name()));
    lines.iter().map(|it| printable(it) + "\n").collect()
}
