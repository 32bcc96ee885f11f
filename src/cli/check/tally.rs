//! The counts behind a batch's summary line and exit status.

use std::collections::BTreeMap;
use std::fmt;

use super::record::{Record, Standing};
use crate::cli::Exit;
use crate::cli::pipeline::Verdict;
use crate::cli::terminal::counted;

#[derive(Default)]
pub struct Tally {
    files: usize,
    passed_over: usize,
    standings: BTreeMap<Standing, usize>,
    /// `None` where no pipelines were asked for.
    created: Option<usize>,
    tried: usize,
    exit: Exit,
}

impl Tally {
    pub fn new(has_pipelines: bool) -> Self {
        Self { created: has_pipelines.then_some(0), ..Self::default() }
    }

    pub fn count_file(&mut self) {
        self.files += 1;
    }

    pub fn count_passed_over(&mut self) {
        self.passed_over += 1;
    }

    pub fn count(&mut self, record: &Record) {
        *self.standings.entry(record.status).or_default() += 1;
        self.tried += usize::from(record.pipeline != Verdict::NotTried);
        if let Some(created) = &mut self.created {
            *created += usize::from(record.pipeline == Verdict::Created);
        }
        self.exit = self.exit.max(record.exit());
    }

    pub fn is_empty(&self) -> bool {
        self.standings.is_empty()
    }

    pub fn has_files(&self) -> bool {
        self.files > 0
    }

    pub fn passed_over(&self) -> String {
        format!("{} passed over", counted(self.passed_over, "other file"))
    }

    pub fn exit(&self) -> Exit {
        self.exit
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let standings: Vec<_> = (self.standings.iter())
            .map(|(&standing, count)| format!("{count} {}", <&str>::from(standing)))
            .collect();
        write!(f, "checked {}: {}", counted(self.files, "file"), standings.join(", "))?;
        if let Some(created) = self.created {
            write!(f, "; {created} of {} created", counted(self.tried, "pipeline"))?;
        }
        if self.passed_over > 0 {
            write!(f, "; {}", self.passed_over())?;
        }
        Ok(())
    }
}
