//! The counts behind a batch's summary and exit status.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

use super::examine::Report;
use super::record::{Record, Standing};
use crate::cli::Exit;
use crate::cli::terminal::counted;
use crate::files::{Blockers, PassedOver};
use crate::workflow::PipelineStatus;

const MAX_BLOCKERS_SHOWN: usize = 10;

#[derive(Default)]
pub struct Tally {
    files: usize,
    /// Of the last report, if more containers of that file may follow.
    open_file: Option<PathBuf>,
    pub passed_over: PassedOver,
    unmatched: usize,
    blockers: Blockers,
    standings: BTreeMap<Standing, usize>,
    /// Of those that are `ok`.
    harnessed: usize,
    known: usize,
    /// `None` where no pipelines were asked for.
    created: Option<usize>,
    tried: usize,
    exit: Exit,
}

impl Tally {
    pub fn new(has_pipelines: bool) -> Self {
        Self { created: has_pipelines.then_some(0), ..Self::default() }
    }

    pub fn count_report(&mut self, report: &Report) {
        let origin = &report.origin;
        let is_new = report.link.is_none() && self.open_file.as_ref() != Some(&origin.path);
        self.files += usize::from(is_new);
        self.open_file = origin.place.as_ref().map(|_| origin.path.clone());
        self.unmatched += report.unmatched;
    }

    pub fn count(&mut self, record: &Record) {
        self.blockers.add(&record.errors);
        self.harnessed += usize::from(record.harnessed && record.status == Standing::Ok);
        self.known += usize::from(record.known);
        *self.standings.entry(record.status).or_default() += 1;
        self.tried += usize::from(record.pipeline != PipelineStatus::NotTried);
        if let Some(created) = &mut self.created {
            *created += usize::from(record.pipeline == PipelineStatus::Created);
        }
        self.exit = self.exit.max(record.exit());
    }

    pub fn is_empty(&self) -> bool {
        self.standings.is_empty() && self.unmatched == 0
    }

    pub fn has_files(&self) -> bool {
        self.files > 0
    }

    /// The lines that rank what blocks the most shaders. One shader's findings speak for themselves.
    pub fn ranking(&self) -> Vec<String> {
        let ranked = self.blockers.ranked();
        if ranked.is_empty() || self.standings.values().sum::<usize>() < 2 {
            return Vec::new();
        }
        let mut lines = vec!["shaders  by it alone  blocked by".to_owned()];
        lines.extend(ranked.iter().take(MAX_BLOCKERS_SHOWN).map(|blocker| {
            let remedy =
                blocker.cause.code.remedy().map(|it| format!(": {it}")).unwrap_or_default();
            format!("{:>7}  {:>11}  {}{remedy}", blocker.shaders, blocker.alone, blocker.cause)
        }));
        if let Some(more @ 1..) = ranked.len().checked_sub(MAX_BLOCKERS_SHOWN) {
            lines.push(format!("{:22}and {}", "", counted(more, "rarer cause")));
        }
        lines
    }

    pub fn exit(&self) -> Exit {
        self.exit
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let standings: Vec<_> = (self.standings.iter())
            .flat_map(|(&standing, &count)| {
                let harnessed = if standing == Standing::Ok { self.harnessed } else { 0 };
                [(count - harnessed, standing.into()), (harnessed, "ok in a harness")]
            })
            .filter(|&(count, _)| count > 0)
            .map(|(count, words)| format!("{count} {words}"))
            .chain((self.unmatched > 0).then(|| format!("{} not matching", self.unmatched)))
            .collect();
        f.write_str("checked ")?;
        let shaders = self.standings.values().sum::<usize>() + self.unmatched;
        if shaders != self.files {
            write!(f, "{} in ", counted(shaders, "shader"))?;
        }
        write!(f, "{}: {}", counted(self.files, "file"), standings.join(", "))?;
        if self.known > 0 {
            write!(f, "; {} in the baseline", self.known)?;
        }
        if let Some(created) = self.created {
            write!(f, "; {created} of {} created", counted(self.tried, "pipeline"))?;
        }
        if self.passed_over.total() > 0 {
            write!(f, "; {}", self.passed_over)?;
        }
        Ok(())
    }
}
