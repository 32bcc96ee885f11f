//! `--engine both`

use serde::Serialize;

use super::record::{Record, Standing};
use crate::cli::terminal::counted;
use crate::interp::Report;
use crate::run::{Agreement, Verdict};
use crate::workflow::{Cause, Comparison};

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

/// Records how the engines compared. Gives what the interpreter has to say.
pub fn record(comparison: Result<Comparison, Report>, record: &mut Record) -> Vec<Report> {
    match comparison {
        Ok(comparison) => {
            record.status = match (comparison.agreement.verdict(), record.status) {
                (Verdict::Differ, _) => Standing::Differ,
                (Verdict::Inconclusive, Standing::Passed) => Standing::Inconclusive,
                (_, by_results) => by_results,
            };
            let cause = |it: &Cause| CauseRecord { kind: it.name(), message: it.to_string() };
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
    }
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
