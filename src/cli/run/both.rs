//! `--engine both`

use serde::Serialize;

use super::inputs::Inputs;
use super::record::{Record, Standing};
use super::{cpu, stages};
use crate::cli::arguments::Run;
use crate::cli::terminal::counted;
use crate::document::{self, Comparison};
use crate::inputs::{Agreement, Outputs, Setup, Sheet, Tolerance, Verdict};
use crate::interp::{Report, Settings};

#[derive(Serialize)]
pub struct ComparisonRecord {
    pub summary: String,
    wave_size: u32,
    buffers: Agreement,
    causes: Vec<CauseRecord>,
}

#[derive(Serialize)]
struct CauseRecord {
    kind: &'static str,
    message: String,
}

/// Holds the GPU's `outputs` against the interpreter's. Gives what the interpreter has to say.
pub fn compare(
    arguments: &Run,
    (inputs, setup): (&Inputs, &Setup),
    (outputs, adapter_wave_size): (&Outputs, u32),
    record: &mut Record,
) -> Vec<Report> {
    let stages: Vec<_> = inputs.stages.iter().map(stages::Stage::shader).collect();
    let sheets = Sheet::all(setup, &document::survey(&stages));
    let shaders: Vec<_> =
        stages.iter().map(|(document, entry)| document.for_interpreter(entry)).collect();
    let wave_size = arguments.wave_size.or(Comparison::wave_size(&shaders, adapter_wave_size));
    let settings = Settings { wave_size, ..cpu::settings(arguments) };
    let tolerance = Tolerance(arguments.tolerance);
    let reports = match Comparison::new(&shaders, (setup, &sheets), outputs, &settings, tolerance) {
        Ok(comparison) => {
            record.status = match (comparison.agreement.verdict(), record.status) {
                (Verdict::Differ, _) => Standing::Differ,
                (Verdict::Inconclusive, Standing::Passed) => Standing::Inconclusive,
                (_, by_results) => by_results,
            };
            let cause =
                |it: &document::Cause| CauseRecord { kind: it.name(), message: it.to_string() };
            record.comparison = Some(ComparisonRecord {
                summary: comparison.summary(),
                wave_size: comparison.run.wave_size,
                causes: comparison.causes.iter().map(cause).collect(),
                buffers: comparison.agreement,
            });
            comparison.run.reports
        }
        Err(report) => {
            record.status = Standing::Stopped;
            vec![report]
        }
    };
    reports
}

impl ComparisonRecord {
    pub fn lines(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for buffer in &self.buffers.0 {
            let (name, listed) = (&buffer.buffer, buffer.differences.len());
            let verdict = match (buffer.differing, buffer.written) {
                (0, 0) => "unchanged",
                (0, _) => "agree",
                _ => "differ",
            };
            let nans = if buffer.nans > 0 {
                format!(", {} of them NaN", buffer.nans)
            } else {
                String::new()
            };
            let written = format!(" ({} written{nans})", counted(buffer.written, "number"));
            lines.push(format!(
                "{verdict:<10} {name}{}",
                if buffer.written > 0 { &written } else { "" }
            ));
            lines.extend(buffer.differences.iter().map(|it| format!("  {name}{it}")));
            lines.extend(
                (buffer.differing > listed)
                    .then(|| format!("  and {} more", buffer.differing - listed)),
            );
        }
        lines.extend(self.causes.iter().map(|it| format!("{:<10} {}", "hint", it.message)));
        lines
    }
}
